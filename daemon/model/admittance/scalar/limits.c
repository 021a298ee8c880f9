#include "model/admittance/scalar/limits.h"

#include "schema/warning.h"

bool scalar_is_at_end(const struct admittance_job *job)
{
    double x = job->state->motion.position;
    return x >= job->model->position.max || x <= job->model->position.min;
}

/* The u with u dt + u^2 / (2 a) = distance: one more tick, and then full braking. */
static double braking_speed(double distance, double a, double dt)
{
    if (distance == INFINITY || a == INFINITY)
        return INFINITY;
    double twice_room = 2 * a * greater(distance, 0), step = a * dt;
    return twice_room > 0 ? twice_room / (sqrt(step * step + twice_room) + step) : 0;
}

static struct range with_room_to_brake(const struct admittance_model *model, double x,
                                       struct range speeds)
{
    double down = braking_speed(x - model->position.min, model->acceleration.max, model->dt);
    double up = braking_speed(model->position.max - x, -model->acceleration.min, model->dt);
    return (struct range){greater(speeds.min, -down), lesser(speeds.max, up)};
}

static struct range one_tick_from(const struct admittance_model *model, double velocity)
{
    return (struct range){velocity + model->acceleration.min * model->dt,
                          velocity + model->acceleration.max * model->dt};
}

/* Cutting at once a jog that the mass is working against would step their sum. */
static struct range jog_range(const struct admittance_motion *motion, struct range speeds,
                              double excess_kept)
{
    double excess = excess_kept * (motion->jog - within(motion->jog, speeds));
    if (excess * motion->velocity < 0)
        return (struct range){speeds.min + lesser(excess, 0), speeds.max + greater(excess, 0)};
    return speeds;
}

double scalar_offset_pending(struct admittance_motion *motion, double offset, struct range room)
{
    double pending = offset - motion->offset_taken;
    if (pending == 0)
        return 0;
    double given_back = within(pending, zero_to(-motion->offset_cut));
    double fits = within(pending - given_back, room);
    motion->offset_cut += pending - fits;
    motion->offset_taken += pending - fits;
    return fits;
}

/* Of mass and jog, one that points inward is kept, and the other just cancels it. */
static void stop_outward(struct admittance_motion *motion, double outward)
{
    if (!(motion->setpoint_velocity * outward > 0))
        return;
    if (motion->velocity * outward < 0)
        motion->jog = -motion->velocity;
    else if (motion->jog * outward < 0)
        motion->velocity = -motion->jog;
    else
        motion->velocity = motion->jog = 0;
    motion->setpoint_velocity = 0;
}

/* x += dt mean, and as much of the offset as the speed that is left allows. */
static void move_within_travel(const struct admittance_job *job, struct range speeds, double mean,
                               const struct wish *wish)
{
    struct admittance_motion *motion = &job->state->motion;
    double dt = job->model->dt, from = motion->position, unlimited = from + dt * mean;
    /* A setpoint that is already outside may only move inward. */
    struct range travel = {lesser(job->model->position.min, from),
                           greater(job->model->position.max, from)};
    double moved = within(unlimited, travel);
    if (moved != unlimited)
        mean = within((moved - from) / dt, zero_to(mean));

    double pending = scalar_offset_pending(motion, wish->offset,
                                           (struct range){travel.min - moved, travel.max - moved});
    double shift = clamp(pending, dt * greater(speeds.min - mean, wish->offset_rate.min),
                         dt * lesser(speeds.max - mean, wish->offset_rate.max));
    bool lags = shift != pending;
    motion->offset_taken = lags ? motion->offset_taken + shift : wish->offset;
    motion->offset_rate = lags ? shift / dt : 0;
    motion->position = within(flush_tiny(moved + shift), travel);
    warn_if(job, lags, WARNING(VELOCITY_LIMIT));

    if (motion->position >= travel.max)
        stop_outward(motion, 1);
    if (motion->position <= travel.min)
        stop_outward(motion, -1);
    warn_if(job, scalar_is_at_end(job), WARNING(POSITION_LIMIT));
    motion->anchor += dt * motion->jog + shift;
}

void scalar_advance(const struct admittance_job *job, struct range speeds, const struct wish *wish)
{
    const struct admittance_model *model = job->model;
    struct admittance_motion *motion = &job->state->motion;
    speeds = with_room_to_brake(model, motion->position, speeds);
    /* A steep taper or a lowered limit is approached no faster than the acceleration allows. */
    struct range reachable = one_tick_from(model, motion->setpoint_velocity);
    speeds = (struct range){lesser(speeds.min, reachable.max), greater(speeds.max, reachable.min)};

    /* The jog is limited on its own first, so that its excess never loads the virtual mass. */
    double allowed_jog = within(wish->jog, jog_range(motion, speeds, wish->jog_excess_kept));
    double jog = within(allowed_jog, one_tick_from(model, motion->jog));

    double wanted = wish->velocity + jog;
    double reached = within(wanted, reachable);
    double limited = within(reached, speeds);
    double mean = wish->mean_velocity + jog;
    if (reached != wanted)
        mean = motion->velocity + jog + wish->theta * (reached - jog - motion->velocity);
    warn_if(job, reached != wanted || jog != allowed_jog, WARNING(ACCELERATION_LIMIT));
    warn_if(job, limited != reached || allowed_jog != wish->jog, WARNING(VELOCITY_LIMIT));

    motion->jog = jog;
    motion->velocity = flush_tiny(limited == wanted ? wish->velocity : limited - jog);
    motion->setpoint_velocity = flush_tiny(limited);
    move_within_travel(job, speeds, within(mean, speeds), wish);
}
