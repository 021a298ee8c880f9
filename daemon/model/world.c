#include "model/world.h"

#include "base/hash.h"

#define OWNER struct wall_params
static const struct param wall_rows[] = {
    {ROW("position", NUMBER, OWNER, position), .unit = "m", .fallback = "0", ANY_VALUE,
     .help = "Where its face is"},
    {ROW("side", CHOICE, OWNER, side), .fallback = "above",
     .choices = (const char *const[]){"above", "below", NULL},
     .help = "Whether it fills the positions above its face or below"},
    {ROW("stiffness", NUMBER, OWNER, stiffness), .unit = "N/m", .fallback = "0", NOT_NEGATIVE,
     .help = "0 is no wall"},
    {ROW("damping", NUMBER, OWNER, damping), .unit = "N s/m", .fallback = "0", NOT_NEGATIVE,
     .help = "Acts only in contact"},
    {0},
};
#undef OWNER

#define OWNER struct world_params
const struct param world_rows[] = {
    {TABLE_ROW("hand", OWNER, hand, 0), .unit = "N",
     .help = "The hand's push, against seconds since the axis started; positive pushes toward "
             "rising positions. Omitted: 0"},
    {ROW("repeat", DURATION, OWNER, repeat), .fallback = "0", RANGE(0, 86400),
     .help = "The hand's script starts again after this long; 0 is never"},
    {ROW("wall", GROUP, OWNER, wall), .members = wall_rows, .help = "Something to run into"},
    {ROW("noise", NUMBER, OWNER, noise), .unit = "N", .fallback = "0", NOT_NEGATIVE,
     .help = "The standard deviation of the sensor's noise"},
    {ROW("delay", DURATION, OWNER, delay), .fallback = "0", RANGE(0, 1000),
     .help = "How late the sensor is; rounded to ticks, at most 1023 of them"},
    {ROW("seed", INTEGER, OWNER, seed), .fallback = "1", NOT_NEGATIVE,
     .help = "The same seed gives the same noise"},
    {0},
};

void world_prepare(struct world_model *model, const struct world_params *params, double dt)
{
    *model = (struct world_model){.dt = dt,
                                  .noise = params->noise,
                                  .repeat_ticks = llround(params->repeat / dt),
                                  .delay_ticks = llround(params->delay / dt),
                                  .seed = hash_scramble((uint64_t)params->seed),
                                  .wall = params->wall};
    lookup_prepare(&model->hand, &params->hand);
}

static double wall_force(const struct wall_params *wall, double position, double velocity)
{
    double inward = wall->side ? -1 : 1;
    double depth = inward * (position - wall->position);
    if (depth <= 0 || wall->stiffness == 0)
        return 0;
    /* A wall never pulls. */
    return -inward * greater(wall->stiffness * depth + wall->damping * inward * velocity, 0);
}

/* Four uniform numbers added up: bell-shaped, bounded, and of variance 1. */
static double unit_noise(uint64_t counter)
{
    uint64_t bits = hash_scramble(counter);
    double sum = 0;
    for (int i = 0; i < 4; i++, bits >>= 16)
        sum += (double)(bits & 0xffff) / 65535 - 0.5;
    return sum * sqrt(3);
}

double world_step(const struct world_model *model, struct world_state *state, double position,
                  double velocity, double hand_input)
{
    uint64_t tick = (uint64_t)state->ticks++;
    uint64_t script_tick = model->repeat_ticks ? tick % (uint64_t)model->repeat_ticks : tick;
    double hand =
        lookup_at(&model->hand, model->hand.driven ? hand_input : (double)script_tick * model->dt);

    state->past_forces[tick & WORLD_MAX_DELAY_TICKS] =
        hand + wall_force(&model->wall, position, velocity);
    return state->past_forces[(tick - (uint64_t)model->delay_ticks) & WORLD_MAX_DELAY_TICKS] +
           model->noise * unit_noise(model->seed + tick);
}
