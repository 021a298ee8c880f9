#include "model/canceller.h"

#include <math.h>

#include "base/macros.h"

void canceller_restart(struct canceller_state *state)
{
    state->ticks = state->period = state->best_lag = 0;
}

static double past(const struct canceller_state *state, int64_t age)
{
    return state->history[(state->ticks - age) % COUNT_OF(state->history)];
}

/* Tries one lag a tick, and adopts the best at the end of each sweep. */
static void search(struct canceller_state *state, int longest)
{
    int64_t lag = state->ticks % longest + 1;
    double mismatch = 0;
    for (int age = 1; age <= longest; age++)
        mismatch += fabs(past(state, age) - past(state, age + lag));
    if (lag >= 20 && (!state->best_lag || mismatch < state->best_mismatch)) {
        state->best_lag = lag;
        state->best_mismatch = mismatch;
    }
    if (lag == longest) {
        state->period = state->best_lag;
        state->best_lag = 0;
    }
}

double canceller_step(struct canceller_state *state, const struct canceller_params *params,
                      double force)
{
    state->history[state->ticks++ % COUNT_OF(state->history)] = force;
    if (state->ticks <= 2 * (int64_t)params->fast_samples)
        return 0;
    search(state, params->fast_samples);
    if (!state->period)
        return 0;
    double mean = 0;
    for (int age = 1; age <= state->period; age++)
        mean += past(state, age) / (double)state->period;
    double now = force - mean, before = past(state, state->period + 1) - mean;
    return fabs(now - before) < fabs(now) ? before : 0;
}
