#include "admitctl/check/reach.h"

#include "base/hash.h"

#define STARTS 8
#define HALVINGS 12
#define MOST_SWEEPS 20

static double extent(const struct arm_model *model, const double *positions,
                     const struct vec3 *direction)
{
    struct kinematics kinematics;
    chain_kinematics(&model->chain, positions, &model->tool, &kinematics);
    return direction ? vec3_dot(*direction, kinematics.tip.origin)
                     : vec3_length(kinematics.tip.origin);
}

/* Moves one joint at a time, in ever smaller steps, for as long as that gets the tool further. */
static double climb(const struct arm_model *model, const struct vec3 *direction, int start)
{
    double positions[MAX_JOINTS] = {0}, spans[MAX_JOINTS] = {0};
    for (int i = 0; i < model->chain.count; i++) {
        double low = model->min_position[i], high = model->max_position[i];
        double share = (double)(hash_scramble(start * MAX_JOINTS + i) >> 11) * 0x1p-53;
        spans[i] = model->chain.joints[i].slides ? high - low : lesser(high - low, 2 * M_PI);
        if (isinf(spans[i]))
            return INFINITY;
        positions[i] = (isfinite(low) ? low : lesser(high, M_PI) - spans[i]) + share * spans[i];
    }
    double best = extent(model, positions, direction);
    for (int halving = 1, sweep = 0; halving <= HALVINGS;) {
        double before = best;
        for (int move = 0; move < 2 * model->chain.count; move++) {
            int i = move / 2;
            double kept = positions[i];
            positions[i] = clamp(kept + ldexp(move % 2 ? spans[i] : -spans[i], -halving),
                                 model->min_position[i], model->max_position[i]);
            double there = extent(model, positions, direction);
            positions[i] = there > best ? positions[i] : kept;
            best = greater(best, there);
        }
        if (best == before || ++sweep == MOST_SWEEPS) {
            halving++;
            sweep = 0;
        }
    }
    return best;
}

static double farthest(const struct arm_model *model, const struct vec3 *direction)
{
    double best = model->chain.count ? -INFINITY : INFINITY;
    for (int start = 0; start < STARTS && best < INFINITY; start++)
        best = greater(best, climb(model, direction, start));
    return best;
}

double arm_reach(const struct arm_model *model)
{
    return farthest(model, NULL);
}

double arm_reach_along(const struct arm_model *model, struct vec3 direction)
{
    return farthest(model, &direction);
}
