#include "model/oscillation.h"

#include "model/numeric.h"

/* Ringing that has lost more than this since the count began is dying down by itself. */
#define SUSTAINED_SHARE 0.7

static void end_swing(struct oscillation_state *state)
{
    double span = state->swing_peak + state->last_peak;
    if (state->swings == 0 || span < SUSTAINED_SHARE * state->first_span) {
        state->swings = 0;
        state->first_span = span;
    }
    state->swings++;
    state->last_peak = state->swing_peak;
}

bool oscillation_step(const struct oscillation_params *params, struct oscillation_state *state,
                      double velocity, double dt)
{
    /* Bouncing is lopsided, so one swing may take up most of the slowest cycle. */
    state->swing_age += dt;
    if (state->swing_age * params->min_frequency > 0.75)
        state->swings = 0;

    if (fabs(velocity) >= params->min_speed && velocity * state->direction <= 0) {
        if (state->direction != 0)
            end_swing(state);
        state->direction = copysign(1, velocity);
        state->swing_age = state->swing_peak = 0;
    }
    state->swing_peak = greater(state->swing_peak, velocity * state->direction);
    return state->swings >= 2 * (int64_t)params->cycles;
}
