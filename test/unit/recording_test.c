/* The tap, the scribe and the reader together, with an engine that runs in virtual time. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/kinds.h"
#include "config/load.h"
#include "engine/axis/kind.h"
#include "record/backlog.h"
#include "record/recording.h"
#include "record/scribe.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "recording";

#define YAML                                                                                       \
    "version: 1\nperiod: 1ms\nretuneTime: 50ms\naxes:\n"                                           \
    "- name: x\n  startPosition: 0\n  supervision: {maxForce: 50}\n"                               \
    "  connect: {actuator/demand: x/admittance/outputPVA/position}\n"                              \
    "  world: {hand: 3, noise: 0.1, delay: 20ms}\n"                                                \
    "  admittance: {anc: {enable: true}, massLookup: 2, dampingLookup: %d}\n"                      \
    "  actuator: {naturalFrequency: 150, dampingRatio: 0.7}\n"                                     \
    "- name: y\n  startPosition: 0.1\n  admittance: {massLookup: 1, dampingLookup: 20}\n"

struct rig {
    struct config *first, *config; /* the trace borrows the first */
    struct engine *engine;
    struct input_frame frame;
    struct trace trace;
    struct scribe scribe;
    uint64_t tick, generation;
    struct buffer file;
    struct trace_alarm alarm;
};

static struct config *config_with_damping(int damping)
{
    struct error error;
    struct buffer text = {0};
    buffer_printf(&text, YAML, damping);
    struct config *config = config_load(
        &(struct config_source){
            .name = "test", .text = text.data, .size = text.size, .strictness = FOR_SIMULATION},
        &error);
    ck_assert_msg(config, "%s", error.text);
    buffer_free(&text);
    return config;
}

static struct rig *rig_create(void)
{
    struct rig *rig = allocate(1, sizeof *rig);
    rig->first = config_with_damping(40);
    rig->config = config_with_damping(40);
    rig->engine = engine_create(&rig->config->engine, false);
    rig->generation = 1;
    frame_init(&rig->frame, &rig->config->engine);
    trace_init(&rig->trace, &rig->first->engine);
    scribe_init(&rig->scribe, &rig->trace, rig->config);
    rig->trace.enabled = true;
    chunk_put_preamble(&rig->file, &rig->config->engine);
    return rig;
}

static void rig_destroy(struct rig *rig)
{
    scribe_free(&rig->scribe);
    trace_free(&rig->trace);
    engine_destroy(rig->engine);
    config_free(rig->config);
    config_free(rig->first);
    buffer_free(&rig->file);
    free(rig);
}

static void rig_tick(struct rig *rig, int count, double force)
{
    for (int i = 0; i < count; i++) {
        rig->frame.units[0].value[SLOT(in.admittance.measured_torque)] =
            force + 2 * sin((double)rig->tick * 0.25);
        rig->frame.units[0].given = BIT(SLOT(in.admittance.measured_torque));
        trace_before_step(&rig->trace, rig->engine, &rig->frame, ++rig->tick, rig->generation);
        engine_step(rig->engine, &rig->frame);
        trace_after_step(&rig->trace, rig->engine, &rig->frame, rig->tick, 0);
    }
}

static void rig_drain(struct rig *rig)
{
    while (scribe_next(&rig->scribe)) {
        buffer_append(&rig->file, rig->scribe.chunks.data, rig->scribe.chunks.size);
        if (rig->scribe.message.alarm.fault)
            rig->alarm = rig->scribe.message.alarm;
    }
}

static void rig_retune(struct rig *rig, int damping)
{
    struct config *next = config_with_damping(damping);
    scribe_expect(&rig->scribe, next);
    engine_retune(rig->engine, &next->engine);
    config_free(rig->config);
    rig->config = next;
    rig->generation++;
    rig_tick(rig, 1, 0);
}

static void rig_finish(struct rig *rig)
{
    rig_drain(rig);
    chunk_put_text(&rig->file, CHUNK_END, "");
}

/* A segment with a retune and eight ticks. */
static struct rig *small_rig(void)
{
    struct rig *rig = rig_create();
    rig_tick(rig, 4, 0);
    rig_retune(rig, 60);
    rig_tick(rig, 3, 0);
    rig_finish(rig);
    return rig;
}

struct outcome {
    enum recording_item ending;
    int ticks, segments, retunes, differences;
    uint64_t first_tick, last_tick, given;
    struct axis_signals last;
    struct error error;
};

static void replay_item(struct recording *recording, struct engine **engine,
                        struct outcome *outcome)
{
    if (outcome->ending == ITEM_SEGMENT) {
        engine_destroy(*engine);
        *engine = recording_restore(recording, &outcome->error);
        outcome->segments++;
        if (!*engine)
            outcome->ending = ITEM_ERROR;
    } else if (*engine && outcome->ending == ITEM_RETUNE) {
        engine_retune(*engine, &recording->config->engine);
        outcome->retunes++;
    } else if (*engine && outcome->ending == ITEM_TICK) {
        engine_step(*engine, &recording->frame);
        for (int i = 0; i < recording->config->engine.signal_count; i++)
            outcome->differences +=
                recording_has_signal(recording, (struct signal_ref){0, i % AXIS_SIGNAL_COUNT}) &&
                bits_of((*engine)->signals[i]) != bits_of(recording->signals[i]);
        outcome->first_tick = outcome->ticks++ ? outcome->first_tick : recording->clock.tick;
        outcome->last_tick = recording->clock.tick;
        outcome->given = recording->frame.units[0].given;
        outcome->last = *(struct axis_signals *)recording->signals;
    }
}

static struct outcome replay(char *bytes, size_t size)
{
    struct outcome outcome = {.ending = ITEM_ERROR};
    struct engine *engine = NULL;
    struct recording *recording =
        recording_open(fmemopen(bytes, size, "rb"), "test.rec", &outcome.error);
    for (bool more = recording; more; more = outcome.ending < ITEM_END) {
        outcome.ending = recording_next(recording, &outcome.error);
        replay_item(recording, &engine, &outcome);
    }
    engine_destroy(engine);
    recording_close(recording);
    return outcome;
}

static void assert_exact(const struct outcome *outcome, const struct rig *rig)
{
    ck_assert_msg(outcome->ending == ITEM_END, "%s", outcome->error.text);
    ck_assert_int_eq(outcome->differences, 0);
    ck_assert_uint_eq(outcome->last_tick, rig->tick);
    ck_assert_mem_eq(&outcome->last, rig->engine->signals, sizeof outcome->last);
}

/* What comes before the first part of a home is pointers, and what lasts only for a tick. */
static void assert_covered_once(const struct unit_kind *kind, int home, size_t size)
{
    int *parts = allocate(size, sizeof *parts);
    size_t first = size;
    const struct state_part *part;
    for (int p = 0; (part = state_part_at(kind, p)); p++) {
        ck_assert_uint_eq(part->size % sizeof(uint64_t), 0);
        for (size_t i = 0; part->home == home && i < part->size; i++)
            parts[part->offset + i]++;
        first = part->home == home && part->offset < first ? part->offset : first;
        for (int other = 0; other < p; other++)
            ck_assert_str_ne(part->name, state_part_at(kind, other)->name);
    }
    ck_assert_uint_le(first, home == COMMON_HOME ? offsetof(struct unit, start)
                             : home == 0         ? 2 * sizeof(void *)
                                                 : 0);
    for (size_t i = first; i < size; i++)
        if (parts[i] != 1)
            ck_abort_msg("%s: byte %zu of home %d is in %d parts", kind->name, i, home, parts[i]);
    free(parts);
}

START_TEST(the_parts_cover_the_state_exactly_once)
{
    for (const struct kind_row *row = unit_kinds; row->kind; row++) {
        assert_covered_once(row->kind, COMMON_HOME, sizeof(struct unit));
        for (int home = 0; home < MAX_HOMES && row->kind->home_sizes[home]; home++)
            assert_covered_once(row->kind, home, row->kind->home_sizes[home]);
    }
}
END_TEST

START_TEST(a_recording_begun_in_mid_glide_replays_exactly)
{
    struct rig *rig = rig_create();
    rig->trace.enabled = false;
    rig_tick(rig, 6000, 0);
    rig_retune(rig, 80);
    ck_assert_uint_eq(rig->trace.ring.written, 0);
    ck_assert(engine_axis(rig->engine, 0)->signals->out.admittance.noise_correction != 0);

    rig->trace.enabled = true;
    rig_tick(rig, 100, 0);
    rig_retune(rig, 30);
    rig_retune(rig, 50);
    rig_tick(rig, 20, 0);
    rig->trace.wants_snapshot = true;
    rig_retune(rig, 70);
    rig_tick(rig, 77, 60);
    rig_finish(rig);

    struct outcome outcome = replay(rig->file.data, rig->file.size);
    assert_exact(&outcome, rig);
    ck_assert_int_eq(outcome.ticks, 200);
    ck_assert_int_eq(outcome.segments, 2);
    ck_assert_int_eq(outcome.retunes, 2);
    ck_assert_int_eq(rig->alarm.fault, FAULT_FORCE);
    rig_destroy(rig);
}
END_TEST

START_TEST(an_overflow_leaves_a_gap_and_keeps_its_fault)
{
    struct rig *rig = rig_create();
    rig_tick(rig, 20000, 0);
    rig_retune(rig, 80);
    rig_tick(rig, 10, 60);
    rig_drain(rig);
    ck_assert_int_eq(rig->alarm.fault, FAULT_NONE);
    rig_tick(rig, 10, 0);
    rig_finish(rig);

    struct outcome outcome = replay(rig->file.data, rig->file.size);
    assert_exact(&outcome, rig);
    ck_assert_int_eq(outcome.segments, 2);
    ck_assert_int_lt(outcome.ticks, 20000);
    ck_assert_int_eq(rig->alarm.fault, FAULT_FORCE);
    rig_destroy(rig);
}
END_TEST

START_TEST(a_refused_configuration_is_not_recorded)
{
    struct rig *rig = rig_create();
    struct config *refused = config_with_damping(999);
    scribe_expect(&rig->scribe, refused);
    config_free(refused);
    rig_tick(rig, 5, 0);
    rig_retune(rig, 60);
    rig_tick(rig, 50, 0);
    rig_finish(rig);
    struct outcome outcome = replay(rig->file.data, rig->file.size);
    assert_exact(&outcome, rig);
    ck_assert_int_eq(outcome.retunes, 1);
    rig_destroy(rig);
}
END_TEST

START_TEST(a_cut_file_reads_up_to_its_last_whole_tick)
{
    struct rig *rig = small_rig();
    int ticks = 0;
    for (size_t size = 1; size < rig->file.size; size += size + 600 < rig->file.size ? 101 : 1) {
        struct outcome outcome = replay(rig->file.data, size);
        ck_assert(outcome.ending == ITEM_CUT ||
                  (outcome.ending == ITEM_ERROR && !outcome.segments));
        ck_assert_int_ge(outcome.ticks, ticks);
        ck_assert_int_eq(outcome.differences, 0);
        ticks = outcome.ticks;
    }
    ck_assert_int_eq(ticks, 8);
    rig_destroy(rig);
}
END_TEST

START_TEST(any_flipped_bit_is_an_error)
{
    struct rig *rig = small_rig();
    for (size_t at = 0; at<rig->file.size; at += at> 40 && at + 600 < rig->file.size ? 101 : 1) {
        unsigned char *byte = (unsigned char *)rig->file.data + at;
        *byte ^= 1 << at % 8;
        struct outcome outcome = replay(rig->file.data, rig->file.size);
        ck_assert_msg(outcome.ending == ITEM_ERROR, "byte %zu", at);
        ck_assert_ptr_nonnull(strstr(outcome.error.text, at < 8    ? "not a flight record"
                                                         : at < 16 ? "version"
                                                                   : "damaged at byte"));
        ck_assert_int_eq(outcome.differences, 0);
        *byte ^= 1 << at % 8;
    }
    rig_destroy(rig);
}
END_TEST

/* Passes each chunk through `edit`, which may change its words and their count, and seals it. */
typedef size_t chunk_edit(int kind, uint64_t *words, size_t count, int variant);
static struct outcome replay_edited(const struct buffer *file, chunk_edit *edit, int variant)
{
    struct buffer edited = {0};
    buffer_append(&edited, file->data, 2 * sizeof(uint64_t));
    for (const state_word *at = (state_word *)file->data + 2;
         (char *)at < file->data + file->size;) {
        size_t count = chunk_words_of(*at);
        uint64_t *words = allocate(count + 1, sizeof *words);
        memcpy(words, at + 1, count * sizeof *words);
        chunk_put_words(&edited, chunk_kind_of(*at), words,
                        edit(chunk_kind_of(*at), words, count, variant));
        free(words);
        at += count + 2;
    }
    struct outcome outcome = replay(edited.data, edited.size);
    buffer_free(&edited);
    return outcome;
}

static size_t misshape(int kind, uint64_t *words, size_t count, int variant)
{
    (void)words;
    if (kind != "LCSRT"[variant / 3])
        return count;
    /* Text is padded, so one more word of it does no harm. */
    size_t longer = kind == CHUNK_STATE || kind == CHUNK_TICK ? count + 1 : 1;
    return variant % 3 == 0 ? 0 : variant % 3 == 1 ? count - 1 : longer;
}

START_TEST(a_sealed_chunk_of_the_wrong_length_is_an_error)
{
    struct rig *rig = small_rig();
    struct outcome outcome = replay_edited(&rig->file, misshape, _i);
    ck_assert_int_eq(outcome.ending, ITEM_ERROR);
    ck_assert_ptr_nonnull(strstr(outcome.error.text, "damaged at byte"));
    rig_destroy(rig);
}
END_TEST

static size_t spoil_state(int kind, uint64_t *words, size_t count, int variant)
{
    if (kind == CHUNK_STATE)
        words[1 + AXIS_SIGNAL_COUNT + variant] = UINT64_MAX;
    return count;
}

START_TEST(an_impossible_state_is_an_error)
{
    struct rig *rig = small_rig();
    struct outcome outcome = replay_edited(&rig->file, spoil_state, _i);
    ck_assert_int_eq(outcome.ending, ITEM_ERROR);
    ck_assert_ptr_nonnull(strstr(outcome.error.text, "not a state"));
    rig_destroy(rig);
}
END_TEST

static void rename_line(uint64_t *words, const char *from, const char *to)
{
    char *line = strstr((char *)words, from);
    ck_assert_ptr_nonnull(line);
    for (size_t i = 0; to[i]; i++)
        line[i] = to[i];
}

static size_t other_release(int kind, uint64_t *words, size_t count, int variant)
{
    if (kind == CHUNK_LAYOUT && variant == 0) {
        rename_line(words, "signal inputAge", "signal whatever");
        rename_line(words, "part oscillation", "part unheard-of!");
        rename_line(words, "input heartbeat", "input something");
    } else if (kind == CHUNK_LAYOUT) {
        rename_line(words, "input admittance/measuredTorque", "input ?");
        rename_line(words, "input admittance/actuatorVirtualMass",
                    "input admittance/measuredTorque\n");
        rename_line(words, "input ?dmittance/measuredTorque", "input actuator/demand\n");
    }
    return count;
}

START_TEST(words_are_found_by_name)
{
    struct rig *rig = small_rig();
    struct outcome outcome = replay_edited(&rig->file, other_release, 0);
    ck_assert_int_eq(outcome.ending, ITEM_END);
    ck_assert_int_eq(outcome.differences, 0);
    ck_assert_int_eq(outcome.ticks, 8);
    ck_assert(isnan(outcome.last.out.unit.input_age));

    outcome = replay_edited(&rig->file, other_release, 1);
    ck_assert_uint_eq(outcome.given, BIT(SLOT(in.actuator.demand)));
    ck_assert_int_gt(outcome.differences, 0);
    rig_destroy(rig);
}
END_TEST

START_TEST(the_backlog_holds_the_newest_whole_segments)
{
    struct backlog backlog = {.limit = 1000};
    struct buffer all = {0};
    char held[1000];
    struct random random = random_seeded(1);
    for (int segment = 0; segment < 500; segment++) {
        backlog_begin_segment(&backlog, segment);
        for (int piece = 0, pieces = 1 + random_below(&random, 20); piece < pieces; piece++) {
            size_t before = all.size;
            buffer_printf(&all, "%c%*d", piece ? '-' : 'S', random_below(&random, 20), segment);
            ck_assert(backlog_add(&backlog, all.data + before, all.size - before));
        }
        if (segment % 50 == 49)
            backlog_keep_from(&backlog, segment - 1);
        size_t size = backlog_size(&backlog);
        ck_assert_uint_le(backlog.capacity, sizeof held);
        backlog_copy(&backlog, held);
        ck_assert_int_eq(held[0], 'S');
        ck_assert_mem_eq(held, buffer_text(&all) + all.size - size, size);
        if (segment % 50 == 49)
            ck_assert_int_eq(strtol(held + 1, NULL, 10), segment - 1);
    }
    ck_assert(!backlog_add(&backlog, all.data, 1001));
    ck_assert(!backlog_add(&backlog, all.data, 1));
    ck_assert_uint_eq(backlog_size(&backlog), 0);
    backlog_free(&backlog);
    buffer_free(&all);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_parts_cover_the_state_exactly_once);
    tcase_add_test(tests, a_recording_begun_in_mid_glide_replays_exactly);
    tcase_add_test(tests, an_overflow_leaves_a_gap_and_keeps_its_fault);
    tcase_add_test(tests, a_refused_configuration_is_not_recorded);
    tcase_add_test(tests, a_cut_file_reads_up_to_its_last_whole_tick);
    tcase_add_test(tests, any_flipped_bit_is_an_error);
    tcase_add_loop_test(tests, a_sealed_chunk_of_the_wrong_length_is_an_error, 0, 15);
    tcase_add_loop_test(tests, an_impossible_state_is_an_error, 0, 3);
    tcase_add_test(tests, words_are_found_by_name);
    tcase_add_test(tests, the_backlog_holds_the_newest_whole_segments);
}
