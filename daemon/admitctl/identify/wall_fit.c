/*
 * A hand pushes too, and nobody knows how hard. So the fit is over short windows, in each of which
 * the hand may be any straight line. A window weighs less the more the model misses in it, which
 * leaves out those where the hand did something else.
 */
#include "admitctl/identify/wall_fit.h"

#include <math.h>

#include "admitctl/identify/noise.h"
#include "admitctl/identify/wall_search.h"

#define WINDOW_SECONDS 0.2
#define FEWEST_IN_WINDOW 12
#define WINDOWS_PER_SAMPLE 4
#define MOST_GUESSES 5
#define SETTLING_ROUNDS 4
#define LEAST_EVIDENCE 20
#define LEAST_AGREEMENT 0.8
/* In some window the wall's part has so many times the noise's power, or it is not there. */
#define LEAST_OVER_NOISE 4
#define SURE_AGREEMENT 0.98
/* A loss of evidence that three standard errors cost. */
#define TELLING_LOSS 4.5
/* With more doubt about the delay, in s, nothing ties the force to the position. */
#define MOST_DOUBT 0.015

struct problem {
    const struct stretch *stretch;
    int window;                     /* samples */
    double variance;                /* of the noise */
    double floor;                   /* a variance below which a closer fit means nothing */
    bool left_out[STRETCH_SAMPLES]; /* by the window's first sample */
};

enum term {
    ONE,
    TIME,
    DEPTH,
    TOUCH,
    FORCE,
    TERMS
};

struct window {
    int count;
    bool presses_in;
    double sum[TERMS][TERMS]; /* of products, with the best straight line taken out of each */
};

/* `start` is the first sample of the force. False if the wall has no part in the window. */
static bool sum_window(const struct problem *problem, const struct wall *wall, int start,
                       struct window *window)
{
    const double *x = problem->stretch->position, *force = problem->stretch->force;
    double first[TERMS] = {0}, least = INFINITY, rise = 0, most = 0;
    *window = (struct window){0};
    for (int k = start > wall->lag ? start : wall->lag;
         k < start + problem->window && k < problem->stretch->count; k++) {
        double depth = wall_depth(wall, x[k - wall->lag]);
        if (isnan(depth + force[k]))
            continue;
        if (!window->count++) {
            first[DEPTH] = depth;
            first[FORCE] = force[k];
        }
        least = depth < least ? depth : least;
        most = depth > most ? depth : most;
        rise = depth - least > rise ? depth - least : rise;
        double terms[] = {1, k - start, depth - first[DEPTH], depth > 0, force[k] - first[FORCE]};
        UNROLLED
        for (int i = 0; i < TERMS; i++) {
            UNROLLED
            for (int j = i; j < TERMS; j++)
                window->sum[i][j] += terms[i] * terms[j];
        }
    }
    if (window->count < FEWEST_IN_WINDOW || most == least)
        return false;
    window->presses_in = rise > (most - least) / 2;
    for (int line = ONE; line <= TIME; line++)
        for (int i = line + 1; i < TERMS; i++)
            for (int j = i; j < TERMS; j++)
                window->sum[i][j] -=
                    window->sum[line][i] * window->sum[line][j] / window->sum[line][line];
    return true;
}

/* Sums of squares: of the force, of the wall's part in it, and of their difference. */
struct shares {
    double whole, walls, missed;
};

static struct shares share_out(const struct window *window, double gain)
{
    double whole = fmax(window->sum[FORCE][FORCE], 0);
    double walls = fmax(gain * gain * window->sum[DEPTH][DEPTH], 0);
    return (struct shares){whole, walls,
                           fmax(whole - 2 * gain * window->sum[DEPTH][FORCE] + walls, 0)};
}

/* Rates the wall, and gives one Gauss-Newton step for its gain and face in `better`. */
static struct wall_fit rate(const struct problem *problem, struct wall wall, struct wall *better)
{
    struct wall_fit fit = {.wall = wall};
    double dd = 0, dt = 0, tt = 0, df = 0, tf = 0, predicted = 0, agreed = 0;
    bool stands_out = false;
    struct window window;
    for (int start = 0; start < problem->stretch->count;
         start += problem->window / WINDOWS_PER_SAMPLE) {
        if (problem->left_out[start] || !sum_window(problem, &wall, start, &window))
            continue;
        const double *depth = window.sum[DEPTH], *touch = window.sum[TOUCH];
        struct shares sums = share_out(&window, wall.gain);
        double floor = window.count * problem->floor, weight = 1 / (sums.missed + floor);
        fit.evidence +=
            log((sums.whole + floor) * weight) * window.count / (2 * WINDOWS_PER_SAMPLE);
        dd += weight * depth[DEPTH];
        dt += weight * depth[TOUCH];
        df += weight * depth[FORCE];
        tt += weight * touch[TOUCH];
        tf += weight * touch[FORCE];
        if (window.presses_in) {
            predicted += sums.walls;
            double noise = window.count * problem->variance;
            agreed += fmax(sums.walls - fmax(sums.missed - noise, 0), 0);
            stands_out |= sums.walls > LEAST_OVER_NOISE * noise;
        }
    }
    fit.agreement = stands_out ? agreed / predicted : 0;

    double determinant = dd * tt - dt * dt;
    bool has_face = determinant > 1e-9 * dd * tt;
    *better = wall;
    if (dd > 0)
        better->gain = has_face ? (df * tt - tf * dt) / determinant : df / dd;
    if (has_face && better->gain != 0)
        better->face -= wall.side * (tf * dd - df * dt) / determinant / better->gain;
    return fit;
}

static struct wall_fit settle(const struct problem *problem, struct wall wall)
{
    struct wall_fit best = rate(problem, wall, &wall);
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        struct wall_fit fit = rate(problem, wall, &wall);
        bool settled = fabs(fit.evidence - best.evidence) < 0.01;
        if (fit.evidence > best.evidence)
            best = fit;
        if (settled)
            break;
    }
    return best;
}

/* Moves the lag in ever smaller steps, for as long as the fit gets better. */
static struct wall_fit refine(const struct problem *problem, struct wall guess)
{
    struct wall_fit best = settle(problem, guess);
    for (int step = (problem->window + 49) / 50, moves = 0; step; step /= 2) {
        for (int way = -1; way <= 1; way += 2) {
            for (; moves < 30; moves++) {
                struct wall moved = best.wall;
                moved.lag += way * step;
                if (moved.lag < 0 || (moved.lag - 2) * problem->stretch->period > LONGEST_DELAY)
                    break;
                struct wall_fit fit = settle(problem, moved);
                if (!(fit.evidence > best.evidence))
                    break;
                best = fit;
            }
        }
    }
    return best;
}

static int lag_doubt(const struct problem *problem, const struct wall_fit *best)
{
    int doubt = 0;
    for (int way = -1; way <= 1; way += 2) {
        struct wall_fit moved = *best;
        for (int by = 1; doubt * problem->stretch->period <= MOST_DOUBT; by += (by + 2) / 3) {
            moved.wall.lag = best->wall.lag + way * by;
            if (moved.wall.lag < 0 ||
                (moved = settle(problem, moved.wall)).evidence < best->evidence - TELLING_LOSS)
                break;
            /* The lags that the next step skips may fit too. */
            doubt = doubt > by + (by - 1) / 3 ? doubt : by + (by - 1) / 3;
        }
    }
    return doubt;
}

/* Windows that the hand has spoilt still pull a little, so the last word goes to the others. */
static void polish(struct problem *problem, struct wall_fit *fit)
{
    struct wall_fit clean = *fit;
    struct window window;
    for (int round = 0; round < 2; round++) {
        double tolerance = 0.01 + 2 * (1 - clean.agreement);
        for (int start = 0; start < problem->stretch->count;
             start += problem->window / WINDOWS_PER_SAMPLE) {
            bool has_wall = sum_window(problem, &clean.wall, start, &window);
            struct shares sums = share_out(&window, clean.wall.gain);
            problem->left_out[start] =
                has_wall &&
                sums.missed > window.count * (1.5 * problem->variance + problem->floor) +
                                  tolerance * sums.walls;
        }
        clean = refine(problem, clean.wall);
    }
    fit->wall = clean.wall;
    fit->lag_doubt = lag_doubt(problem, &clean);
}

static void find_touches(const struct stretch *stretch, struct wall_fit *fit)
{
    double clearance = 0, deepest = 0;
    fit->from = NAN;
    for (int k = 0; k < stretch->count; k++) {
        double depth = fit->wall.side * (stretch->position[k] - fit->wall.face);
        clearance = fmax(clearance, -depth);
        deepest = fmax(deepest, depth);
        if (depth > 0) {
            fit->from = fmin(fit->from, stretch->time[k]);
            fit->to = stretch->time[k];
        }
    }
    fit->never_left = clearance < 0.02 * deepest;
}

bool wall_fit(const struct stretch *stretch, struct wall_fit *fit)
{
    double lowest = INFINITY, highest = -INFINITY;
    for (int k = 0; k < stretch->count; k++) {
        lowest = fmin(lowest, stretch->force[k]);
        highest = fmax(highest, stretch->force[k]);
    }
    struct problem problem = {
        .stretch = stretch,
        .window =
            (int)fmin(fmax(WINDOW_SECONDS / stretch->period, 2 * FEWEST_IN_WINDOW), stretch->count),
        .variance = pow(noise_level(stretch->force, stretch->force, stretch->count), 2),
        .floor = pow(1e-4 * (highest - lowest), 2),
    };
    *fit = (struct wall_fit){.evidence = LEAST_EVIDENCE};
    struct wall_search *search = wall_search_begin(stretch);
    struct wall guess;
    for (int i = 0;
         i < MOST_GUESSES && fit->agreement < SURE_AGREEMENT && wall_search_next(search, &guess);
         i++) {
        struct wall_fit refined = refine(&problem, guess);
        if (refined.evidence > fit->evidence && refined.agreement > LEAST_AGREEMENT)
            *fit = refined;
    }
    wall_search_end(search);
    if (!fit->wall.side)
        return false;
    polish(&problem, fit);
    find_touches(stretch, fit);
    return fit->lag_doubt * stretch->period <= MOST_DOUBT && !isnan(fit->from);
}

void wall_subtract(const struct stretch *stretch, const struct wall *wall, double *rest)
{
    for (int k = 0; k < stretch->count; k++)
        rest[k] = k < wall->lag
                      ? NAN
                      : stretch->force[k] -
                            wall->gain * wall_depth(wall, stretch->position[k - wall->lag]);
}
