/*
 * In each octave a search finds a rough period and a learner turns it into a wave. The best wave
 * that has proved itself is played back. The force is never replayed, so a push cannot echo.
 */
#include "model/canceller/canceller.h"

#include <string.h>

#include "model/numeric.h"

/* One of two signals is clearly the calmer when its power is below this share of the other's. */
#define CALMER 0.6

/* When the playback is given up: cycles of doing harm, and slow windows of doing no clear good. */
#define MAX_HARMFUL_CYCLES 2
#define MAX_UNPROVEN_WINDOWS 5

void canceller_restart(struct canceller_state *state)
{
    memset(state, 0, sizeof *state);
}

/* The baseline is dragged to within `reach`, so a spike counts no more than a firm push. */
static void unrest_add(struct canceller_unrest *unrest, double value, double reach, double rate)
{
    double deviation = clamp(value - unrest->baseline, -reach, reach);
    unrest->baseline = flush_tiny(value - deviation * (1 - 8 * rate));
    unrest->power = flush_tiny(unrest->power + 2 * rate * (deviation * deviation - unrest->power));
}

/* A push stirs the force with and without the prediction alike; a wrong prediction only one. */
static void playback_watch(struct canceller_playback *playback, double force, double predicted)
{
    unrest_add(&playback->with, force - predicted, 4 * playback->size, playback->model.rate);
    unrest_add(&playback->without, force, 4 * playback->size, playback->model.rate);
    double with = playback->with.power, without = playback->without.power;
    /* The start of a push can look like the end of the disturbance, but not for long. */
    bool false_alarm = with <= without && playback->harmful_ticks * playback->model.rate < 0.5;
    playback->unproven_ticks = with < CALMER * without ? 0 : playback->unproven_ticks + 1;
    if (playback->unproven_ticks == 0 || false_alarm)
        playback->harmful_ticks = 0;
    else if (without < CALMER * with)
        playback->harmful_ticks++;
}

static bool playback_expired(const struct canceller_playback *playback, int slow_samples)
{
    double period = 1 / playback->model.rate;
    return playback->harmful_ticks > MAX_HARMFUL_CYCLES * period ||
           playback->unproven_ticks > MAX_UNPROVEN_WINDOWS * greater(slow_samples, period);
}

/* Returns the prediction for this tick, muted or not. */
static double playback_advance(struct canceller_playback *playback, double force)
{
    struct wave basis = wave_basis(playback->model.phase);
    double predicted = wave_dot(&playback->model.wave, &basis);
    oscillation_tick(&playback->model);
    playback_watch(playback, force, predicted);
    return predicted;
}

static double playback_step(struct canceller_state *state, int slow_samples, double force)
{
    struct canceller_playback *playback = &state->playback;
    if (playback->model.rate == 0)
        return 0;
    if (playback_expired(playback, slow_samples)) {
        *playback = (struct canceller_playback){0};
        /* The noise may have changed along with the disturbance. */
        for (int n = 0; n < CANCELLER_OCTAVES; n++)
            state->octaves[n].learner.scatter = 0;
        return 0;
    }
    return playback_advance(playback, force);
}

static void consider_offer(struct canceller_state *state, int n, const struct learner_offer *offer,
                           double force)
{
    struct canceller_playback *playback = &state->playback;
    /* A short wave can win for part of a longer one's cycle by luck. */
    double to_beat = playback->model.rate > 0 ? 1.5 / playback->model.rate : 0;
    bool takes_over = state->octaves[n].confirmed && offer->winning_ticks > to_beat;
    if (playback->source != n + 1 && !takes_over)
        return;
    if (playback->model.rate == 0)
        playback->with.baseline = playback->without.baseline = force;
    playback->model = offer->model;
    playback->source = n + 1;
    playback->size = sqrt(wave_dot(&offer->model.wave, &offer->model.wave));
    playback->unproven_ticks = 0;
}

/* Hands the search the mean of the last 2^n forces, and the learner any new period it finds. */
static void search_octave(struct canceller_state *state, int n, int fast_samples)
{
    struct canceller_octave *octave = &state->octaves[n];
    double stride = 1 << n, sample = octave->sum / stride;
    octave->sum = 0;
    if (!period_search_add(&octave->search, sample))
        return;

    double rate = octave->learner.model.rate, current = rate > 0 ? 1 / (rate * stride) : 0;
    double period = period_search_conclude(&octave->search, current, fast_samples / stride);
    octave->confirmed = period > 0;
    octave->dissents = period > 0 && period != current ? octave->dissents + 1 : 0;
    /* One block may hold a push, so it is not enough to unseat the learner in use. */
    bool in_use = state->playback.source == n + 1;
    if (octave->dissents < (in_use ? 2 : 1))
        return;
    learner_start(&octave->learner, period * stride);
    octave->dissents = 0;
    if (in_use)
        state->playback.source = 0;
}

/* Far below any sensor's resolution, and its powers stay far above the denormals. */
static double without_dust(double force)
{
    return fabs(force) < 1e-30 ? 0 : force;
}

double canceller_step(struct canceller_state *state, const struct canceller_params *params,
                      double force)
{
    force = without_dust(force);
    double predicted = playback_step(state, params->slow_samples, force);
    double estimate = state->playback.harmful_ticks ? 0 : predicted;

    /* Octave n is due every 2^n ticks, and no two above the first in the same tick. */
    int due = 1 + __builtin_ctzll(++state->ticks);
    for (int n = 0; n < CANCELLER_OCTAVES && SEARCH_SHORTEST << n <= params->fast_samples; n++) {
        struct canceller_octave *octave = &state->octaves[n];
        struct learner_offer offer;
        if (octave->learner.model.rate > 0 &&
            learner_step(&octave->learner, force, predicted, params->slow_samples, &offer))
            consider_offer(state, n, &offer, force);
        octave->sum += force;
        if (n == 0 || n == due)
            search_octave(state, n, params->fast_samples);
    }
    return estimate;
}

static bool is_audible(const struct canceller_playback *playback)
{
    return playback->model.rate > 0 && !playback->harmful_ticks;
}

static double share_left(const struct canceller_glide *glide, int64_t ticks_left)
{
    return ticks_left ? (double)ticks_left / (double)glide->ticks : 0;
}

void canceller_retune(struct canceller_state *state, struct canceller_glide *glide,
                      const struct canceller_params *params, int64_t ticks)
{
    double share =
        is_audible(&glide->old) ? glide->share * share_left(glide, glide->out_ticks_left) : 0;
    /* Two waves that are both heard describe one ripple, so the newer can stand for both. */
    if (is_audible(&state->playback)) {
        share += 1 - share_left(glide, glide->in_ticks_left);
        glide->old = state->playback;
    }
    glide->share = share;
    glide->ticks = ticks;
    glide->out_ticks_left = share > 0 ? ticks : 0;
    glide->in_ticks_left = params->enable ? ticks : 0;
    canceller_restart(state);
}

double canceller_glide_step(struct canceller_glide *glide, const struct canceller_state *state,
                            double force, double estimate)
{
    estimate *= 1 - share_left(glide, glide->in_ticks_left);
    if (glide->in_ticks_left && state->playback.model.rate > 0)
        glide->in_ticks_left--;
    if (!glide->out_ticks_left)
        return estimate;

    /* It is still watched, or a ripple that stops would be felt inverted to the glide's end. */
    double share = glide->share * share_left(glide, glide->out_ticks_left--);
    double predicted = playback_advance(&glide->old, without_dust(force));
    return glide->old.harmful_ticks ? estimate : estimate + share * predicted;
}
