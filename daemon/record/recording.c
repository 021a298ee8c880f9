#include "record/recording.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "config/kinds.h"
#include "config/listing.h"
#include "config/load.h"

#define WORD sizeof(uint64_t)
#define VERSION_1_COMMANDS 7 /* the bits of `events` that were */

/* The words of a chunk that are still to be read. */
struct cursor {
    const uint64_t *next, *end;
};

static const uint64_t *take(struct cursor *cursor, uint64_t count)
{
    if (count > (uint64_t)(cursor->end - cursor->next))
        return NULL;
    cursor->next += count;
    return cursor->next - count;
}

static struct cursor cursor_of(const struct recording *recording)
{
    return (struct cursor){recording->words, recording->words + recording->word_count};
}

static bool damaged(const struct recording *recording, const char *how, struct error *error)
{
    return FAIL(error, "%s: damaged at byte %ju: %s", recording->name, (uintmax_t)recording->offset,
                how);
}

static bool read_words(struct recording *recording, uint64_t *words, size_t count)
{
    if (fread(words, WORD, count, recording->in) != count)
        return false;
    buffer_append(&recording->bytes, words, count * WORD);
    for (size_t i = 0; i < count; i++)
        words[i] = le64toh(words[i]);
    return true;
}

static enum recording_item ended_early(const struct recording *recording, struct error *error)
{
    if (ferror(recording->in)) {
        error_set(error, "%s: cannot read it: %m", recording->name);
        return ITEM_ERROR;
    }
    error_set(error, "%s: cut short before its first tick", recording->name);
    return ITEM_CUT;
}

/* ITEM_OTHER for a whole, sound chunk. */
static enum recording_item read_chunk(struct recording *recording, int *kind, struct error *error)
{
    uint64_t head;
    recording->offset += recording->bytes.size;
    buffer_clear(&recording->bytes);
    if (!read_words(recording, &head, 1))
        return ended_early(recording, error);
    size_t count = recording->word_count = chunk_words_of(head);
    *kind = chunk_kind_of(head);
    if (head == chunk_head(*kind, count)) {
        if (count >= recording->word_capacity) {
            recording->word_capacity = count + 1;
            recording->words = reallocate(recording->words, count + 1, WORD);
        }
        if (!read_words(recording, recording->words, count + 1))
            return ended_early(recording, error);
        if (recording->words[count] == chunk_check(head, recording->words, count))
            return ITEM_OTHER;
    }
    damaged(recording, "a checksum is wrong", error);
    return ITEM_ERROR;
}

/* NULL if the chunk does not hold any. */
static const char *text_of(const struct recording *recording)
{
    const char *text = recording->bytes.data + WORD;
    return memchr(text, 0, recording->word_count * WORD) ? text : NULL;
}

static bool add_name(struct recording *recording, int kind, enum layout_group group,
                     const char *name)
{
    struct layout_map *map =
        group == LAYOUT_CLOCK ? &recording->clock_map : &recording->kinds[kind].maps[group];
    if (map->count == LAYOUT_MAX_NAMES)
        return false;
    int ours = 0;
    const char *known;
    while ((known = layout_name(unit_kinds[kind].kind, group, ours)) && strcmp(known, name) != 0)
        ours++;
    map->ours[map->count++] = known ? ours : -1;
    if (known && group == LAYOUT_SIGNAL)
        recording->kinds[kind].has_signal[ours] = true;
    return true;
}

static bool find_kind(const char *name, int *kind)
{
    for (*kind = 0; unit_kinds[*kind].kind; ++*kind)
        if (strcmp(unit_kinds[*kind].kind->name, name) == 0)
            return true;
    return false;
}

static const struct kind_layout *layout_of(const struct recording *recording, int unit)
{
    return &recording->kinds[kind_row_of(recording->config->engine.units[unit]) - unit_kinds];
}

bool recording_has_signal(const struct recording *recording, struct signal_ref signal)
{
    return layout_of(recording, signal.unit)->has_signal[signal.slot];
}

static bool read_layout(struct recording *recording, const char *text)
{
    char *lines = duplicate(text), *rest = NULL;
    bool ok = true;
    int kind = 0;
    for (char *value = strtok_r(lines, "\n", &rest); value && ok;
         value = strtok_r(NULL, "\n", &rest)) {
        const char *key = strsep(&value, " ");
        if (!value)
            continue;
        if (strcmp(key, "release") == 0)
            snprintf(recording->release, sizeof recording->release, "%s", value);
        if (strcmp(key, "units") == 0 || strcmp(key, "axes") == 0)
            recording->unit_count = (int)strtol(value, NULL, 10);
        if (strcmp(key, "kind") == 0)
            ok = find_kind(value, &kind);
        for (int group = 0; group < LAYOUT_GROUP_COUNT; group++)
            if (strcmp(key, layout_group_names[group]) == 0)
                ok = add_name(recording, kind, group, value);
    }
    free(lines);
    return ok;
}

static bool read_preamble(struct recording *recording, struct error *error)
{
    uint64_t start[2];
    if (!read_words(recording, start, 2) ||
        memcmp(recording->bytes.data, RECORDING_MAGIC, WORD) != 0)
        return ferror(recording->in)
                   ? FAIL(error, "%s: cannot read it: %m", recording->name)
                   : FAIL(error, "%s: not a flight record or a recording from 'record --full'",
                          recording->name);
    if (start[1] < 1 || start[1] > RECORDING_VERSION)
        return FAIL(
            error,
            "%s: its format is version %ju, and this admitctl reads version %d; use a newer one",
            recording->name, (uintmax_t)start[1], RECORDING_VERSION);
    recording->version = (int)start[1];

    int kind;
    if (read_chunk(recording, &kind, error) != ITEM_OTHER)
        return false;
    if (kind != CHUNK_LAYOUT || !text_of(recording) || !read_layout(recording, text_of(recording)))
        return damaged(recording, "the layout cannot be read", error);

    struct buffer whole = {0};
    buffer_append(&whole, (uint64_t[]){htole64(start[0]), htole64(start[1])}, sizeof start);
    buffer_append(&whole, recording->bytes.data, recording->bytes.size);
    buffer_free(&recording->bytes);
    recording->bytes = whole;
    recording->offset = 0;
    return true;
}

struct recording *recording_open(FILE *in, const char *name, struct error *error)
{
    struct recording *recording = allocate(1, sizeof *recording);
    recording->in = in;
    recording->name = name;
    if (read_preamble(recording, error))
        return recording;
    recording_close(recording);
    return NULL;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    fclose(recording->in);
    config_free(recording->config);
    config_free(recording->retired);
    buffer_free(&recording->bytes);
    buffer_free(&recording->config_text);
    free(recording->words);
    free(recording->signals);
    free(recording);
}

/* Most segments repeat the configuration, which then stays the same object. */
static bool read_config(struct recording *recording, struct error *error)
{
    const char *text = text_of(recording);
    if (!text)
        return damaged(recording, "a configuration is not text", error);
    if (recording->config && strcmp(text, recording->config_text.data) == 0)
        return true;
    struct config *config = config_load(&(struct config_source){.name = "its configuration",
                                                                .text = text,
                                                                .size = strlen(text),
                                                                .strictness = FOR_SIMULATION},
                                        error);
    if (!config) {
        error_prefix(error, "%s, made by admitd %s: ", recording->name, recording->release);
        return false;
    }
    if (config->engine.unit_count != recording->unit_count ||
        (recording->config && !config_allows_retune(recording->config, config, error))) {
        config_free(config);
        return damaged(recording, "a configuration does not fit the rest", error);
    }
    if (!recording->signals)
        recording->signals = allocate(config->engine.signal_count, sizeof *recording->signals);
    config_free(recording->retired);
    recording->retired = recording->config;
    recording->config = config;
    buffer_clear(&recording->config_text);
    buffer_printf(&recording->config_text, "%s", text);
    return true;
}

static void clear_run(const struct layout_map *map, state_word *to)
{
    for (int i = 0; i < map->count; i++)
        if (map->ours[i] >= 0)
            to[map->ours[i]] = 0;
}

/* A segment's first tick is stored as its changes from all zeros. */
static bool begin_segment(struct recording *recording, struct error *error)
{
    if (!recording->config || recording->word_count == 0)
        return damaged(recording, "a segment lacks its start", error);
    recording->unix_time_ns = (int64_t)recording->words[0];
    recording->clock = (struct trace_clock){0};
    frame_init(&recording->frame, &recording->config->engine);
    for (int unit = 0; unit < recording->unit_count; unit++) {
        recording->stored_given[unit] = 0;
        const struct unit_config *config = recording->config->engine.units[unit];
        const struct kind_layout *layout = layout_of(recording, unit);
        for (int slot = 0; slot < unit_table(config)->count; slot++)
            recording->signals[config->plan.first_signal + slot] =
                layout->has_signal[slot] ? 0 : NAN;
        clear_run(&layout->maps[LAYOUT_INPUT], (state_word *)&recording->frame.units[unit]);
    }
    recording->in_segment = true;
    return true;
}

static bool decode_run(struct cursor *cursor, const struct layout_map *map, state_word *to)
{
    for (int first = 0; first < map->count; first += 64) {
        const uint64_t *mask = take(cursor, 1);
        const uint64_t *values = mask ? take(cursor, __builtin_popcountll(*mask)) : NULL;
        if (!values || *mask & ~low_bits(map->count - first))
            return false;
        FOR_EACH_BIT (bit, *mask) {
            int ours = map->ours[first + bit];
            if (ours >= 0)
                to[ours] = *values;
            values++;
        }
    }
    return true;
}

/* From version 2 on they come before the inputs, of which run is the first. */
static int count_frame_words(const struct layout_map *map)
{
    int count = 0;
    while (count < map->count && map->ours[count] < FRAME_HEAD_WORDS)
        count++;
    return count;
}

/* The bits of `given` count the stored inputs, which may lie elsewhere in this release. */
static bool decode_inputs(struct recording *recording, struct cursor *cursor, int unit)
{
    const struct layout_map *map = &layout_of(recording, unit)->maps[LAYOUT_INPUT];
    struct unit_frame *frame = &recording->frame.units[unit];
    frame->given = recording->stored_given[unit];
    if (!decode_run(cursor, map, (state_word *)frame))
        return false;
    recording->stored_given[unit] = frame->given;
    frame->given = 0;
    int first = recording->version == 1 ? 0 : count_frame_words(map);
    FOR_EACH_BIT (stored, recording->stored_given[unit] & low_bits(map->count - first))
        if (map->ours[first + stored] >= FRAME_HEAD_WORDS)
            frame->given |= BIT(map->ours[first + stored] - FRAME_HEAD_WORDS);
    if (recording->version == 1)
        frame->commands = frame->events & VERSION_1_COMMANDS;
    return true;
}

static bool read_tick(struct recording *recording, struct error *error)
{
    struct cursor cursor = cursor_of(recording);
    struct trace_clock *clock = &recording->clock;
    bool ok =
        recording->in_segment && decode_run(&cursor, &recording->clock_map, (state_word *)clock);
    for (int unit = 0; ok && unit < recording->unit_count; unit++)
        ok = decode_inputs(recording, &cursor, unit) &&
             decode_run(&cursor, &layout_of(recording, unit)->maps[LAYOUT_SIGNAL],
                        (state_word *)recording->signals +
                            recording->config->engine.units[unit]->plan.first_signal);
    recording->frame.elapsed = clock->elapsed;
    recording->frame.lateness = clock->lateness;
    recording->frame.shutdown = clock->shutdown;
    return (ok && cursor.next == cursor.end) ||
           damaged(recording, "a tick does not fit the layout", error);
}

enum recording_item recording_next(struct recording *recording, struct error *error)
{
    int kind;
    enum recording_item item = read_chunk(recording, &kind, error);
    if (item != ITEM_OTHER)
        return item;
    switch (kind) {
    case CHUNK_CONFIG:
        recording->in_segment = false;
        return read_config(recording, error) ? ITEM_OTHER : ITEM_ERROR;
    case CHUNK_STATE:
        return begin_segment(recording, error) ? ITEM_SEGMENT : ITEM_ERROR;
    case CHUNK_RETUNE:
        return (recording->in_segment ||
                damaged(recording, "a retune lies outside a segment", error)) &&
                       read_config(recording, error)
                   ? ITEM_RETUNE
                   : ITEM_ERROR;
    case CHUNK_TICK:
        return read_tick(recording, error) ? ITEM_TICK : ITEM_ERROR;
    case CHUNK_END:
        if (!text_of(recording) || !*text_of(recording))
            return ITEM_END;
        error_set(error, "%s", text_of(recording));
        return ITEM_ERROR;
    default:
        return ITEM_OTHER;
    }
}

static bool restore_unit(const struct recording *recording, struct cursor *cursor,
                         struct engine *engine, int unit)
{
    const struct layout_map *signals = &layout_of(recording, unit)->maps[LAYOUT_SIGNAL],
                            *parts = &layout_of(recording, unit)->maps[LAYOUT_PART];
    const uint64_t *values = take(cursor, signals->count);
    for (int i = 0; values && i < signals->count; i++)
        if (signals->ours[i] >= 0)
            memcpy(&engine->units[unit].signals[signals->ours[i]], &values[i], WORD);
    for (int i = 0; values && i < parts->count; i++) {
        const uint64_t *count = take(cursor, 1);
        values = count ? take(cursor, *count) : NULL;
        if (values && parts->ours[i] >= 0)
            snapshot_load_part(&engine->units[unit],
                               state_part_at(engine->units[unit].config->kind, parts->ours[i]),
                               values, *count);
    }
    return values;
}

struct engine *recording_restore(const struct recording *recording, struct error *error)
{
    struct engine *engine = engine_create(&recording->config->engine, false);
    struct cursor cursor = cursor_of(recording);
    bool ok = take(&cursor, 1);
    for (int unit = 0; ok && unit < recording->unit_count; unit++)
        ok = restore_unit(recording, &cursor, engine, unit);
    if (ok && cursor.next == cursor.end && snapshot_finish(engine))
        return engine;
    engine_destroy(engine);
    damaged(recording, "a snapshot is not a state of these units", error);
    return NULL;
}
