#include "support/random.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"

struct random random_seeded(uint64_t seed)
{
    const char *shift = getenv("TEST_SEED");
    return (struct random){hash_scramble(seed + (shift ? strtoull(shift, NULL, 10) << 32 : 0))};
}

uint64_t random_bits(struct random *random)
{
    return hash_scramble(random->state++);
}

int random_below(struct random *random, int count)
{
    return (int)(random_bits(random) % (uint64_t)count);
}

bool random_chance(struct random *random, double probability)
{
    return random_between(random, 0, 1) < probability;
}

double random_between(struct random *random, double low, double high)
{
    return low + (high - low) * (double)(random_bits(random) >> 11) * 0x1p-53;
}

double random_magnitude(struct random *random, double low, double high)
{
    return exp(random_between(random, log(low), log(high)));
}
