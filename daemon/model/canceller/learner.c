#include "model/canceller/learner.h"

#include "model/numeric.h"

/* Windows that make a model; one more must then agree with it. One tap reaches two windows. */
#define TRUSTED_RUN 3

/* Bounds on the distance between windows that agree, as shares of the squared amplitudes. */
#define LOOSEST_TOLERANCE 0.1
#define TIGHTEST_TOLERANCE 4e-6
#define TOLERANCE_PER_SCATTER 8

/* Agreeing windows after which one unusually calm window has lost its hold on the scatter. */
#define SCATTER_MEMORY 10

/* Turns by which a window may be ahead of the model or behind it. */
#define MAX_LEAD 0.05

/* The highest harmonic must stay below half the tick rate. */
#define MAX_RATE (1.0 / (2 * WAVE_HARMONICS + 1))

void learner_start(struct learner *learner, double period)
{
    *learner = (struct learner){.model.rate = 1 / period};
}

static void window_add(struct learner_window *window, double weight, double force,
                       const struct wave *basis)
{
    double weighted = weight * (force - window->baseline);
    window->weight += weight;
    window->sum += weighted;
    wave_add(&window->wave, weighted, basis);
}

static void misfit_add(struct learner_misfit *misfit, double left, double phase)
{
    double varying = left - misfit->baseline - misfit->trend * phase;
    misfit->total += left;
    misfit->sum += varying;
    misfit->squares += varying * varying;
}

/* Returns the variance of the cycle. */
static double misfit_close(struct learner_misfit *misfit, double ticks)
{
    double mean = misfit->total / ticks, offset = misfit->sum / ticks;
    double variance = misfit->squares / ticks - offset * offset;
    *misfit = (struct learner_misfit){.last_mean = mean, .trend = mean - misfit->last_mean};
    return variance;
}

/* A win needs a margin in both ratio and size, so that equally good models do not take turns. */
static void score_cycle(struct learner *learner)
{
    double own = misfit_close(&learner->own, learner->cycle_ticks);
    double rival = misfit_close(&learner->rival, learner->cycle_ticks);
    double power = wave_dot(&learner->model.wave, &learner->model.wave) / 2;
    bool won = own < power && 1.4 * own + 1e-3 * power < rival;
    learner->wins = won ? learner->wins + 1 : 0;
}

/*
 * Falls at once and rises only slowly, so it tells the sensor's noise from a push.
 * Returns the distance up to which this window agrees with the last.
 */
static double track_scatter(struct learner *learner, double distance, double size, double memory)
{
    double least = TIGHTEST_TOLERANCE / TOLERANCE_PER_SCATTER * size;
    double usual = learner->scatter > 0 ? learner->scatter : size;
    double tolerance = lesser(TOLERANCE_PER_SCATTER * usual, LOOSEST_TOLERANCE * size);
    double rise = 1 / (distance < tolerance ? lesser(memory, SCATTER_MEMORY) : memory);
    if (distance < LOOSEST_TOLERANCE * size)
        learner->scatter = greater(lesser(distance, usual * (1 + rise)), least);
    return tolerance;
}

/* Averages the wave, and fits a straight line to its phase, over the last `run` windows. */
static void refine_model(struct learner *learner, const struct wave *measured, double lead)
{
    struct oscillation *model = &learner->model;
    double run = learner->run;
    double phase_gain = (4 * run - 2) / (run * (run + 1)), rate_gain = 6 / (run * (run + 1));
    struct wave error = wave_advanced(measured, -lead);
    wave_add(&error, -1, &model->wave);
    wave_add(&model->wave, 1 / run, &error);
    /* The middle of the window is a cycle ago, so the error in the rate has acted once more. */
    model->wave = wave_advanced(&model->wave, (phase_gain + rate_gain) * lead);
    model->rate = lesser(model->rate * (1 + rate_gain * lead), MAX_RATE);
}

/* A window that differs from the one before it holds a push or a change, and ends the run. */
static bool learn_window(struct learner *learner, const struct wave *measured, double bend,
                         double memory, struct learner_offer *offer)
{
    struct wave last = wave_advanced(&learner->last_wave, wave_lead(measured, &learner->last_wave));
    /* A smooth push adds the same to each window: a twentieth of its bend. Count that double. */
    double distance = wave_distance(measured, &last) + bend * bend / 100;
    double size = lesser(wave_dot(measured, measured), wave_dot(&last, &last));
    double tolerance = track_scatter(learner, distance, size, memory);
    double lead = wave_lead(measured, &learner->model.wave);
    if (distance >= tolerance || fabs(lead) > MAX_LEAD) {
        learner->model.wave = *measured;
        learner->run = 1;
        return false;
    }

    bool trusted = learner->run >= TRUSTED_RUN;
    double winning_ticks = learner->wins >= 2 ? learner->wins / learner->model.rate : 0;
    if (trusted)
        *offer = (struct learner_offer){learner->model, winning_ticks};
    /* A disturbance that drifts away from the model needs a short memory. */
    if (wave_distance(measured, &learner->model.wave) > tolerance)
        memory = TRUSTED_RUN;
    learner->run = (int64_t)lesser(learner->run + 1, memory);
    refine_model(learner, measured, lead);
    return trusted;
}

static bool close_window(struct learner *learner, int memory_ticks, struct learner_offer *offer)
{
    const struct learner_window *window = &learner->falling;
    struct wave measured = {0};
    wave_add(&measured, 2 / window->weight, &window->wave);
    double mean = window->baseline + window->sum / window->weight;
    double trend = learner->cycles > 2 ? mean - learner->last_mean : 0;
    double bend = learner->cycles > 3 ? trend - learner->trend : 0;
    double memory = greater(memory_ticks * learner->model.rate, TRUSTED_RUN + 1);

    bool offered = learn_window(learner, &measured, bend, memory, offer);
    learner->last_wave = measured;
    learner->last_mean = mean;
    learner->trend = trend;
    return offered;
}

bool learner_step(struct learner *learner, double force, double rival, int memory_ticks,
                  struct learner_offer *offer)
{
    double phase = learner->model.phase;
    struct wave basis = wave_basis(phase);
    double predicted = wave_dot(&learner->model.wave, &basis);
    if (learner->cycle_ticks++ == 0) {
        learner->rising.baseline = force;
        learner->own.baseline = force - predicted;
        learner->rival.baseline = force - rival;
    }
    window_add(&learner->rising, phase, force, &basis);
    window_add(&learner->falling, 1 - phase, force, &basis);
    misfit_add(&learner->own, force - predicted, phase);
    misfit_add(&learner->rival, force - rival, phase);
    if (!oscillation_tick(&learner->model))
        return false;

    score_cycle(learner);
    bool offered = ++learner->cycles >= 2 && close_window(learner, memory_ticks, offer);
    learner->falling = learner->rising;
    learner->rising = (struct learner_window){0};
    learner->cycle_ticks = 0;
    return offered;
}
