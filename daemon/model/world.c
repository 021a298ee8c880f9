#include "model/world.h"

#include "base/hash.h"

/* The offsets of these two groups count from the start of the world's. */
#define OWNER struct world_params
static const struct param wall_rows[] = {
    {ROW("position", NUMBER, OWNER, wall.position), .unit = "m", .fallback = "0", ANY_VALUE,
     .help = "Where its face is"},
    {ROW("side", CHOICE, OWNER, wall.side), .fallback = "above",
     .choices = (const char *const[]){"above", "below", NULL},
     .help = "Whether it fills the positions above its face or below"},
    {ROW("stiffness", NUMBER, OWNER, wall.stiffness), .unit = "N/m", .fallback = "0", NOT_NEGATIVE,
     .help = "0 is no wall"},
    {ROW("damping", NUMBER, OWNER, wall.damping), .unit = "N s/m", .fallback = "0", NOT_NEGATIVE,
     .help = "Acts only in contact"},
    {TABLE_ROW("motion", OWNER, scripts[WALL_SCRIPT], 0), .unit = "m",
     .help = "How far its face has moved from position, against seconds. Omitted: 0"},
    {0},
};

static const struct param grip_rows[] = {
    {ROW("stiffness", NUMBER, OWNER, grip.stiffness), .unit = "N/m", .fallback = "0", NOT_NEGATIVE,
     .help = "Pulls toward the goal"},
    {ROW("damping", NUMBER, OWNER, grip.damping), .unit = "N s/m", .fallback = "0", NOT_NEGATIVE,
     .help = "Acts on the velocity relative to the goal's"},
    {TABLE_ROW("goal", OWNER, scripts[GOAL_SCRIPT], 0), .unit = "m",
     .help = "Where the hand wants the machine, against seconds. Omitted: 0"},
    {TABLE_ROW("firmness", OWNER, scripts[FIRMNESS_SCRIPT], 0), .member_default = {"y", "1"},
     .help = "Scales the grip's force, against seconds; at 0 the hand has let go. Omitted: 1"},
    {0},
};

const struct param world_rows[] = {
    {TABLE_ROW("hand", OWNER, scripts[HAND_SCRIPT], 0), .unit = "N",
     .help = "The hand's push, against seconds since the axis started; positive pushes toward "
             "rising positions. Omitted: 0"},
    {ROW("repeat", DURATION, OWNER, repeat), .fallback = "0", RANGE(0, 86400),
     .help = "The scripts start again after this long; 0 is never"},
    {.key = "wall", .type = PARAM_GROUP, .members = wall_rows, .help = "Something to run into"},
    {ROW("noise", NUMBER, OWNER, noise), .unit = "N", .fallback = "0", NOT_NEGATIVE,
     .help = "The standard deviation of the sensor's noise"},
    {ROW("delay", DURATION, OWNER, delay), .fallback = "0", RANGE(0, 1000),
     .help = "How late the sensor is; rounded to ticks, at most 1023 of them"},
    {ROW("seed", INTEGER, OWNER, seed), .fallback = "1", NOT_NEGATIVE,
     .help = "The same seed gives the same noise"},
    {.key = "grip",
     .type = PARAM_GROUP,
     .members = grip_rows,
     .help = "A hand that holds on, as a spring and a damper"},
    {TABLE_ROW("load", OWNER, scripts[LOAD_SCRIPT], 0), .unit = "kg",
     .help = "What hangs on the sensor, against seconds; it weighs in the axis's gravity. "
             "Omitted: 0"},
    {0},
};

void world_prepare(struct world_model *model, const struct world_params *params, double gravity,
                   double dt)
{
    *model = (struct world_model){.dt = dt,
                                  .noise = params->noise,
                                  .gravity = gravity,
                                  .grip = params->grip,
                                  .repeat_ticks = llround(params->repeat / dt),
                                  .delay_ticks = llround(params->delay / dt),
                                  .seed = hash_scramble((uint64_t)params->seed),
                                  .wall = params->wall};
    for (int i = 0; i < WORLD_SCRIPT_COUNT; i++)
        lookup_prepare(&model->scripts[i], &params->scripts[i]);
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

struct moment {
    const struct world_model *model;
    const double *drivers;
    double time; /* s, into the scripts */
};

static double script_value(const struct moment *now, enum world_script which)
{
    const struct lookup *script = &now->model->scripts[which];
    return lookup_at(script, script->driven ? now->drivers[which] : now->time);
}

/* Per second. One that another signal drives counts as standing still. */
static double script_rate(const struct moment *now, enum world_script which)
{
    const struct lookup *script = &now->model->scripts[which];
    return script->varies && !script->driven ? lookup_piece_at(script, now->time).slope : 0;
}

static double grip_force(const struct moment *now, double position, double velocity)
{
    const struct grip_params *grip = &now->model->grip;
    return greater(script_value(now, FIRMNESS_SCRIPT), 0) *
           (grip->stiffness * (script_value(now, GOAL_SCRIPT) - position) +
            grip->damping * (script_rate(now, GOAL_SCRIPT) - velocity));
}

double world_step(const struct world_model *model, struct world_state *state, double position,
                  double velocity, const double *drivers)
{
    uint64_t tick = (uint64_t)state->ticks++;
    uint64_t script_tick = model->repeat_ticks ? tick % (uint64_t)model->repeat_ticks : tick;
    struct moment now = {model, drivers, (double)script_tick * model->dt};

    state->past_forces[tick & WORLD_MAX_DELAY_TICKS] =
        script_value(&now, HAND_SCRIPT) +
        wall_force(&model->wall, position - script_value(&now, WALL_SCRIPT),
                   velocity - script_rate(&now, WALL_SCRIPT)) +
        grip_force(&now, position, velocity) + model->gravity * script_value(&now, LOAD_SCRIPT);
    return state->past_forces[(tick - (uint64_t)model->delay_ticks) & WORLD_MAX_DELAY_TICKS] +
           model->noise * unit_noise(model->seed + tick);
}
