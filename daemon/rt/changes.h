/* What has changed in runs of words since the last tick, as a recording stores it. */
#pragma once

#include "engine/snapshot.h"
#include "model/vector_variant.h"

/* Of at most 64 words, which share a mask. */
struct word_run {
    const state_word *words;
    size_t count;
};

/* Appends the runs that cover these words, and gives the place after them. */
struct word_run *word_runs_add(struct word_run *runs, const void *words, size_t count);

/*
 * For each run up to `end`, writes a mask of the words that differ from `previous` and then their
 * values, and brings `previous` up to date. Gives the end of what it wrote. Real-time safe.
 */
typedef uint64_t *change_encoding(const struct word_run *runs, const struct word_run *end,
                                  uint64_t *previous, uint64_t *out);

/* The CPU must support the variant. All write the same. */
change_encoding *change_encoding_for(enum vector_variant variant);
