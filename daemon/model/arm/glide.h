/* How a retuned arm gets from its old values to its new ones. Private to this folder. */
#pragma once

#include "model/arm/state.h"

/* 1 just before a glide's first tick, 0 from its last on. */
static inline double arm_glide_remaining(const struct arm_glide *glide)
{
    return glide->ticks_left ? (double)glide->ticks_left / (double)glide->ticks : 0;
}

/* As they stand. */
struct arm_gains arm_glide_gains(const struct arm_glide *glide, const struct arm_model *model);
struct arm_ceilings arm_glide_ceilings(const struct arm_glide *glide,
                                       const struct arm_model *model);

void arm_glide_begin(const struct arm_model *old, const struct arm_model *new,
                     struct arm_state *state, int64_t ticks);

/* A struct of doubles, word by word. */
#define DOUBLES(value) ((double *)&(value))
#define DOUBLE_COUNT(value) (sizeof(value) / (sizeof(double)))
