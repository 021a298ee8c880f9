/* An engine's state as named parts, so that a later release can load what an earlier one saved. */
#pragma once

#include "engine/unit.h"

/* For looking at a struct of 8-byte members as words. */
typedef uint64_t state_word __attribute__((may_alias));
#define WORDS_IN(thing) (sizeof(thing) / sizeof(uint64_t))

/* The home of the parts that all units have: struct unit itself. */
#define COMMON_HOME (-1)

/* For a kind's `parts`: a whole member; up to another; to the end of the member that holds it. */
#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))
/* clang-format off */
#define PART(name, home, type, first, end)                                                         \
    {name, home, offsetof(type, first), (end) - offsetof(type, first)}
/* clang-format on */
#define WHOLE_PART(name, home, type, member) PART(name, home, type, member, END_OF(type, member))
#define PART_UP_TO(name, home, type, first, next)                                                  \
    PART(name, home, type, first, offsetof(type, next))
#define PART_FROM(name, home, type, first, owner) PART(name, home, type, first, END_OF(type, owner))

/* The common parts, then the kind's; NULL past the last. Signals are no part: each has a name. */
const struct state_part *state_part_at(const struct unit_kind *kind, int index);

/*
 * Saving has two steps, so that the tick only copies whole blocks. The first hands them over as an
 * image, and is real-time safe if `put` is. The second, on any thread, turns an image into words:
 * for each unit its signals, then each part as a count and that many words. It returns how many it
 * wrote.
 */
typedef void snapshot_sink(void *context, const void *bytes, size_t size);
void snapshot_copy(const struct engine *engine, snapshot_sink *put, void *context);
size_t snapshot_encode(const struct engine_config *config, const void *image, uint64_t *words);
/* The most bytes that either step can give, whatever a retune brings. */
size_t snapshot_size_limit(const struct engine_config *config);

/* Into a new engine. Words beyond the part's size are left out. */
void snapshot_load_part(struct unit *unit, const struct state_part *part, const uint64_t *words,
                        size_t count);
/* Once all parts are loaded. False for a state that no engine can have been in. */
bool snapshot_finish(struct engine *engine);
