#include "model/oscillation.h"

#include "model/numeric.h"

/* Ringing that has lost more than this since the count began is dying down by itself. */
#define SUSTAINED_SHARE 0.7
/* So is ringing that loses this much in every swing, about 1% a cycle, for half of the count. */
#define SHRUNK_SHARE 0.995

static void end_swing(struct oscillation_state *state, int cycles)
{
    double span = state->swing_peak + state->last_peak;
    state->shrinking_swings =
        span < SHRUNK_SHARE * state->last_span ? state->shrinking_swings + 1 : 0;
    /* The first swing may be cut short, which spoils the first two spans. */
    int64_t needed = 2 * (int64_t)cycles;
    bool fades = state->swings + 1 >= needed &&
                 state->shrinking_swings >= (cycles < needed - 3 ? cycles : needed - 3);
    if (state->swings == 0 || span < SUSTAINED_SHARE * state->first_span || fades) {
        state->swings = 0;
        state->first_span = span;
    }
    if (state->swings <= 2)
        state->first_span = greater(state->first_span, span);
    state->swings++;
    state->last_peak = state->swing_peak;
    state->last_span = span;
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
            end_swing(state, params->cycles);
        state->direction = copysign(1, velocity);
        state->swing_age = state->swing_peak = 0;
    }
    state->swing_peak = greater(state->swing_peak, velocity * state->direction);
    return state->swings >= 2 * (int64_t)params->cycles;
}
