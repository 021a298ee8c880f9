/* Seeded randomness. A failing test names its seed; TEST_SEED shifts every seed to explore more. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct random {
    uint64_t state;
};

struct random random_seeded(uint64_t seed);
uint64_t random_bits(struct random *random);
/* 0 to count - 1. */
int random_below(struct random *random, int count);
bool random_chance(struct random *random, double probability);
double random_between(struct random *random, double low, double high);
/* Every decade between two positive bounds is equally likely. */
double random_magnitude(struct random *random, double low, double high);
