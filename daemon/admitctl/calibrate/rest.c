#include "admitctl/calibrate/rest.h"

#include "model/arm/arm.h"

#define BLOCK_SECONDS 0.25
#define FEWEST_BLOCKS 2
/* In rad or m. It is above an encoder's jitter, and tilts 10 kg by 0.2 N. */
#define STANDING 2e-3
/* In N, between the means of two blocks. */
#define STEADY 0.5

static void add(struct reading_sum *to, struct reading_sum more)
{
    to->sum.gravity = vec3_add(to->sum.gravity, more.sum.gravity);
    to->sum.reading = screw_add(to->sum.reading, more.sum.reading);
    to->count += more.count;
    to->blocks += more.blocks;
}

static struct payload_sample mean_of(const struct reading_sum *readings)
{
    double share = 1 / (double)readings->count;
    return (struct payload_sample){vec3_scale(share, readings->sum.gravity),
                                   screw_scale(share, readings->sum.reading)};
}

static bool has_moved(const struct rest_finder *finder, const double *position, int count)
{
    for (int i = 0; i < count; i++)
        if (fabs(position[i] - finder->position[i]) > STANDING)
            return true;
    return false;
}

static enum rest_news end_block(struct rest_finder *finder, const struct arm_model *model)
{
    if (finder->steady.count) {
        struct screw change =
            screw_sub(mean_of(&finder->block).reading, mean_of(&finder->steady).reading);
        if (vec3_length(screw_times(model->gains.scale, change).linear) > STEADY)
            finder->steady = (struct reading_sum){0};
    }
    finder->block.blocks = 1;
    add(&finder->steady, finder->block);
    finder->block = (struct reading_sum){0};
    if (finder->steady.blocks < FEWEST_BLOCKS || finder->steady.blocks <= finder->best_blocks)
        return REST_NOTHING;
    enum rest_news news = finder->best_blocks ? REST_BETTER_POSE : REST_NEW_POSE;
    finder->best_blocks = finder->steady.blocks;
    finder->pose = mean_of(&finder->steady);
    return news;
}

enum rest_news rest_watch(struct rest_finder *finder, const struct arm_model *model, double time,
                          const struct arm_inputs *inputs)
{
    struct reading_sum one = {.count = 1};
    /* Six exact zeros are inputs that nobody has written yet. */
    if (screw_is_zero(&inputs->measured_wrench) || !payload_sample_of(model, inputs, &one.sum)) {
        *finder = (struct rest_finder){0};
        return REST_NOTHING;
    }
    const double *position = arm_reference(model, inputs);
    if (has_moved(finder, position, arm_position_count(model))) {
        *finder = (struct rest_finder){0};
        memcpy(finder->position, position, arm_position_count(model) * sizeof *position);
    }
    if (!finder->block.count)
        finder->block_start = time;
    add(&finder->block, one);
    return time - finder->block_start >= BLOCK_SECONDS ? end_block(finder, model) : REST_NOTHING;
}
