/* The framing of a recording: a magic word, a version, then checked chunks of 64-bit words. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "engine/unit_config.h"

#define RECORDING_MAGIC "ADMITREC"
#define RECORDING_VERSION 2
#define RECORD_SOCKET "record.sock"

#define CHUNK_MAX_WORDS ((1 << 24) - 1)

/* A reader skips kinds that it does not know; one that it must know needs a new version. */
enum chunk_kind {
    CHUNK_LAYOUT = 'L', /* text: the names of the words in states and ticks */
    CHUNK_CONFIG = 'C', /* text: the configuration of the state that follows */
    CHUNK_STATE = 'S',  /* the time, then a snapshot */
    CHUNK_RETUNE = 'R', /* text: the configuration from the next tick on */
    CHUNK_TICK = 'T',
    CHUNK_END = 'E', /* text: empty, or why the daemon turned a reader away */
};

/* What the layout lists, a line a name, each after its group's word. All but the
 * clock's follow a line that names their kind of unit; in version 1 there are only axes. */
enum layout_group {
    LAYOUT_CLOCK,
    LAYOUT_INPUT,
    LAYOUT_SIGNAL,
    LAYOUT_PART,
    LAYOUT_GROUP_COUNT,
};

extern const char *const layout_group_names[LAYOUT_GROUP_COUNT];

/* This release's names, in the order of its structs. NULL past the last. */
const char *layout_name(const struct unit_kind *kind, enum layout_group group, int index);

/* Appends the magic word, the version and the layout. */
void chunk_put_preamble(struct buffer *out, const struct engine_config *config);
void chunk_put_words(struct buffer *out, enum chunk_kind kind, const uint64_t *words, size_t count);
/* Padded with at least one NUL. */
void chunk_put_text(struct buffer *out, enum chunk_kind kind, const char *text);

/* A chunk is its head, its words, and the check of them all. These take words in host order. */
uint64_t chunk_head(int kind, size_t count);
uint64_t chunk_check(uint64_t head, const uint64_t *words, size_t count);

static inline int chunk_kind_of(uint64_t head)
{
    return (int)(head & 0xff);
}

static inline size_t chunk_words_of(uint64_t head)
{
    return head >> 8 & CHUNK_MAX_WORDS;
}
