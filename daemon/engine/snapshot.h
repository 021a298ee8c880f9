/* An engine's state as named parts, so that a later release can load what an earlier one saved. */
#pragma once

#include "engine/engine.h"

/* For looking at a struct of 8-byte members as words. */
typedef uint64_t state_word __attribute__((may_alias));
#define WORDS_IN(thing) (sizeof(thing) / sizeof(uint64_t))

enum part_home {
    PART_OF_AXIS,
    PART_OF_CANCELLER, /* these two histories are saved only when in use */
    PART_OF_WORLD,
    HOME_COUNT,
};

/*
 * Recordings hold these names. A part may grow at its end, and a new one may be added, as long as
 * zero is a sound value for whatever is new. The signals are no part: each has a name of its own.
 */
struct state_part {
    const char *name;
    enum part_home home;
    size_t offset, size; /* within its home */
};

extern const struct state_part state_parts[];
extern const int state_part_count;

/*
 * Saving has two steps, so that the tick only copies a few large blocks. The first hands them over
 * as an image, and is real-time safe if `put` is. The second turns an image into words: for each
 * axis its signals, then each part as a count and that many words. It returns how many it wrote.
 */
typedef void snapshot_sink(void *context, const void *bytes, size_t size);
void snapshot_copy(const struct engine *engine, snapshot_sink *put, void *context);
size_t snapshot_encode(const void *image, uint64_t *words);
/* The most bytes that either step can give, whatever a retune brings. */
size_t snapshot_size_limit(const struct engine_config *config);

/* Into a new engine. Words beyond the part's size are left out. */
void snapshot_load_part(struct engine *engine, int axis, const struct state_part *part,
                        const uint64_t *words, size_t count);
/* False for a loaded state that no engine can have been in. */
bool snapshot_is_sound(const struct engine *engine);

/* As engine_retune, but in full force at once. For what-if replays only: it may step. */
void snapshot_adopt_tuning(struct engine *engine, const struct engine_config *next);
