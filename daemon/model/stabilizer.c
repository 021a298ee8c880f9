#include "model/stabilizer.h"

#include "model/lowpass.h"

#define INPUT_OMEGA 100
#define OUTPUT_OMEGA 50
#define SWING_SPEED 5e-3
#define TREMOR_SPEED 5e-4
#define LONGEST_SWING 1.0
#define HOLD_TIME 1.0
#define DECAY_TIME 3.0
/* It aims for this many times stiffness · T. */
#define CALM_MARGIN 2.5
/* And for at least this damping ratio, in a swing that is ringing out. */
#define RINGING_RATIO 0.3
/* Swings that differ by less than this share are more regular than a hand or noise makes them. */
#define ALIKE 0.03
/* Below this share of the tuned damping, nobody can feel what is added, and it ends. */
#define LEAST_SHARE 0.01

#define OWNER struct stabilizer_params
const struct param stabilizer_rows[] = {
    {ROW("enable", BOOL, OWNER, enable), .fallback = "false",
     .help = "Add damping while a stiff grip or contact makes the setpoint swing"},
    {ROW("delay", DURATION, OWNER, delay), .fallback = "10ms", RANGE(0, 10),
     .help = "From a setpoint to the force that it causes, without admitd's own filters"},
    {0},
};

void stabilizer_prepare(struct stabilizer_model *model, const struct stabilizer_params *params,
                        double filter_lag, double dt)
{
    *model = (struct stabilizer_model){.enable = params->enable,
                                       .dt = dt,
                                       .lag = params->delay + dt / 2 + filter_lag,
                                       .input_share = decayed_share(INPUT_OMEGA * dt),
                                       .output_share = decayed_share(OUTPUT_OMEGA * dt),
                                       .decay_share = decayed_share(dt / DECAY_TIME)};
}

static void begin_swing(struct swing *swing, const struct stabilizer_state *state, double direction)
{
    swing->direction = direction;
    swing->age = 0;
    swing->least_force = swing->most_force = state->force;
    swing->least_position = swing->most_position = state->position;
}

/* True if it has ended, by reaching `speed` the other way. */
static bool follow_swing(struct swing *swing, const struct stabilizer_state *state, double velocity,
                         double speed, double dt)
{
    swing->age += dt;
    swing->least_force = lesser(swing->least_force, state->force);
    swing->most_force = greater(swing->most_force, state->force);
    swing->least_position = lesser(swing->least_position, state->position);
    swing->most_position = greater(swing->most_position, state->position);
    if (fabs(velocity) < speed || velocity * swing->direction > 0)
        return false;
    if (swing->direction != 0)
        return true;
    begin_swing(swing, state, copysign(1, velocity));
    return false;
}

static double swing_stroke(const struct swing *swing)
{
    return swing->most_position - swing->least_position;
}

static double swing_stiffness(const struct swing *swing)
{
    double stroke = swing_stroke(swing);
    return stroke > TINY ? (swing->most_force - swing->least_force) / stroke : 0;
}

static double unlikeness(double a, double b)
{
    return fabs(a - b) / greater(greater(a, b), TINY);
}

static double unlikeness_to_last(const struct swing *swing)
{
    return greater(unlikeness(swing_stiffness(swing), swing->last_stiffness),
                   unlikeness(swing->age, swing->last_age));
}

static void end_swing(struct swing *swing, const struct stabilizer_state *state, int weight)
{
    bool rings =
        unlikeness_to_last(swing) < ALIKE && swing_stroke(swing) < 0.95 * swing->last_stroke;
    swing->ringing = rings ? swing->ringing + 1 : 0;
    swing->count = weight ? swing->count + weight : 0;
    swing->last_age = swing->age;
    swing->last_stiffness = swing_stiffness(swing);
    swing->last_stroke = swing_stroke(swing);
    begin_swing(swing, state, -swing->direction);
}

static bool is_alarming(const struct stabilizer_model *model, const struct swing *swing,
                        double damping)
{
    return swing->age < LONGEST_SWING &&
           STABILIZER_ALARM_MARGIN * swing_stiffness(swing) * model->lag > damping;
}

/* Noise makes tremors too, but not one like another, against the stiffness that is known. */
static int tremor_weight(const struct stabilizer_state *state)
{
    const struct swing *tremor = &state->tremor;
    double stiffness = swing_stiffness(tremor), unlike = unlikeness_to_last(tremor);
    if (state->stiffness == 0 || stiffness < state->stiffness / 2 || unlike > 0.2)
        return 0;
    return unlike < ALIKE ? 2 : 1;
}

/*
 * A heavy mass rings for long at a damping that is merely stable. It gets more, but only once its
 * swings shrink like those of a mass that nobody drives, so that guiding to and fro does not.
 */
static void damp(const struct stabilizer_model *model, struct stabilizer_state *state,
                 const struct swing *swing, double damping)
{
    double time = CALM_MARGIN * model->lag;
    if (swing->ringing >= 2)
        time = greater(time, model->lag + 2 * RINGING_RATIO * swing->last_age / M_PI);
    double stiffness = lesser(swing->last_stiffness, state->stiffness);
    double calm = lesser(stiffness * time, STABILIZER_MOST_FACTOR * damping);
    state->needed = greater(state->needed, calm - damping);
    state->hold_time = HOLD_TIME;
}

static void watch(const struct stabilizer_model *model, struct stabilizer_state *state,
                  struct stabilizer_input input)
{
    double share = state->is_watching ? model->input_share : 1;
    lowpass_step(&state->force, share, input.force);
    lowpass_step(&state->position, share, input.position);
    state->is_watching = true;

    struct swing *swing = &state->swing, *tremor = &state->tremor;
    if (follow_swing(swing, state, input.velocity, SWING_SPEED, model->dt)) {
        end_swing(swing, state, is_alarming(model, swing, input.damping));
        if (swing->count >= 2) {
            state->stiffness = swing->last_stiffness;
            damp(model, state, swing, input.damping);
        }
    }
    /* If the grip is still stiff as the damping fades, that shows long before anyone feels it. */
    if (follow_swing(tremor, state, input.velocity, TREMOR_SPEED, model->dt)) {
        end_swing(tremor, state,
                  is_alarming(model, tremor, input.damping) ? tremor_weight(state) : 0);
        if (tremor->count >= 4)
            damp(model, state, tremor, input.damping);
    }
}

static void fade(const struct stabilizer_model *model, struct stabilizer_state *state, double least)
{
    if (state->hold_time > 0)
        state->hold_time -= model->dt;
    else
        state->needed -= model->decay_share * state->needed;
    lowpass_step(&state->added, model->output_share, state->needed);
    if (state->hold_time <= 0 && state->added < least)
        state->needed = state->added = 0;
}

static void stop_watching(struct stabilizer_state *state)
{
    state->is_watching = false;
    state->swing = state->tremor = (struct swing){0};
}

void stabilizer_step(const struct stabilizer_model *model, struct stabilizer_state *state,
                     struct stabilizer_input input)
{
    if (model->enable)
        watch(model, state, input);
    else
        stop_watching(state);
    fade(model, state, greater(LEAST_SHARE * input.damping, 1e-9));
}

void stabilizer_rest(const struct stabilizer_model *model, struct stabilizer_state *state)
{
    stop_watching(state);
    fade(model, state,
         greater(LEAST_SHARE * state->stiffness * model->lag / STABILIZER_MOST_FACTOR, 1e-9));
}

struct stabilizer_factors stabilizer_factors(const struct stabilizer_state *state, double damping)
{
    double factor = damping > 0 ? lesser(1 + state->added / damping, STABILIZER_MOST_FACTOR) : 1;
    return (struct stabilizer_factors){factor, sqrt(sqrt(factor))};
}
