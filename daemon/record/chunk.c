#include "record/chunk.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "rt/trace.h"

const char *const layout_group_names[LAYOUT_GROUP_COUNT] = {"clock", "input", "signal", "part"};

static const char *const clock_names[] = {"tick", "missed", "elapsed", "lateness", "shutdown"};
static const char *const frame_names[] = {"@given",         "@givenHigh", "@commands",
                                          "@events",        "@fed",       "@drivesElsewhere",
                                          "@drivePosition", "@alarms"};
_Static_assert(COUNT_OF(clock_names) == WORDS_IN(struct trace_clock), "each word has a name");
_Static_assert(COUNT_OF(frame_names) == FRAME_HEAD_WORDS, "each word has a name");
_Static_assert(END_OF(struct input_frame, shutdown) == 3 * sizeof(uint64_t) &&
                   offsetof(struct input_frame, units) <= 4 * sizeof(uint64_t),
               "struct trace_clock carries all of a frame but its axes");

const char *layout_name(const struct unit_kind *kind, enum layout_group group, int index)
{
    switch (group) {
    case LAYOUT_CLOCK:
        return index < COUNT_OF(clock_names) ? clock_names[index] : NULL;
    case LAYOUT_INPUT:
        if (index < FRAME_HEAD_WORDS)
            return frame_names[index];
        index -= FRAME_HEAD_WORDS;
        return index < kind->signals->input_count ? kind->signals->at[index].path : NULL;
    case LAYOUT_SIGNAL:
        return index < kind->signals->count ? kind->signals->at[index].path : NULL;
    default:
        return state_part_at(kind, index) ? state_part_at(kind, index)->name : NULL;
    }
}

/* The head has a check of its own, so that a damaged length is not taken for a file cut short. */
uint64_t chunk_head(int kind, size_t count)
{
    uint64_t low = (uint64_t)kind | count << 8;
    return low | hash_scramble(low) << 32;
}

uint64_t chunk_check(uint64_t head, const uint64_t *words, size_t count)
{
    uint64_t check = head;
    for (size_t i = 0; i < count; i++) {
        check = (check ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        check ^= check >> 32;
    }
    return check;
}

static void put_little_endian(struct buffer *out, const uint64_t *words, size_t count)
{
#if BYTE_ORDER == LITTLE_ENDIAN
    buffer_append(out, words, count * sizeof *words);
#else
    for (size_t i = 0; i < count; i++)
        buffer_append(out, &(uint64_t){htole64(words[i])}, sizeof *words);
#endif
}

void chunk_put_words(struct buffer *out, enum chunk_kind kind, const uint64_t *words, size_t count)
{
    uint64_t head = chunk_head(kind, count), check = chunk_check(head, words, count);
    put_little_endian(out, &head, 1);
    put_little_endian(out, words, count);
    put_little_endian(out, &check, 1);
}

void chunk_put_text(struct buffer *out, enum chunk_kind kind, const char *text)
{
    size_t size = strlen(text) + 1, count = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    uint64_t *words = allocate(count, sizeof *words);
    memcpy(words, text, size);
    for (size_t i = 0; i < count; i++)
        words[i] = le64toh(words[i]);
    chunk_put_words(out, kind, words, count);
    free(words);
}

static void put_names(struct buffer *layout, const struct unit_kind *kind, enum layout_group group)
{
    for (int i = 0; layout_name(kind, group, i); i++)
        buffer_printf(layout, "%s %s\n", layout_group_names[group], layout_name(kind, group, i));
}

void chunk_put_preamble(struct buffer *out, const struct engine_config *config)
{
    buffer_printf(out, RECORDING_MAGIC);
    put_little_endian(out, &(uint64_t){RECORDING_VERSION}, 1);

    struct buffer layout = {0};
    buffer_printf(&layout, "release %s\nunits %d\n", ADMITD_VERSION, config->unit_count);
    put_names(&layout, NULL, LAYOUT_CLOCK);
    for (const struct unit_span *span = config->kinds; span < config->kinds + config->kind_count;
         span++) {
        if (!span->count)
            continue;
        buffer_printf(&layout, "kind %s\n", span->kind->name);
        for (int group = LAYOUT_INPUT; group < LAYOUT_GROUP_COUNT; group++)
            put_names(&layout, span->kind, group);
    }
    chunk_put_text(out, CHUNK_LAYOUT, layout.data);
    buffer_free(&layout);
}
