/* What has changed in a run of words since the last tick, as a recording stores it. */
#pragma once

#include "engine/snapshot.h"
#include "model/vector_variant.h"

struct change_encoder {
    uint64_t *previous; /* the words as they last were, which it brings up to date */
    uint64_t *out;
};

/*
 * For every 64 words it writes a mask of those that changed, and then their values. Both pointers
 * move on. Real-time safe.
 */
typedef void change_encoding(struct change_encoder *encoder, const state_word *now, size_t count);

/* The CPU must support the variant. All write the same. */
change_encoding *change_encoding_for(enum vector_variant variant);
