#include "model/admittance_motion.h"

#include "schema/warning.h"

/*
 * The speed u from which one more tick and then full braking just cover the distance:
 * u dt + u^2 / (2 a) = d. Under it the acceleration and position limits never conflict.
 */
static double braking_speed(double distance, double deceleration, double dt)
{
    if (deceleration == INFINITY || distance == INFINITY)
        return INFINITY;
    double twice_room = 2 * deceleration * greater(distance, 0), step = deceleration * dt;
    return twice_room > 0 ? twice_room / (sqrt(step * step + twice_room) + step) : 0;
}

static inline double taper_share(const struct lookup *taper, struct bookmark *mark, double distance,
                                 double taper_input)
{
    if (!taper->driven && distance == INFINITY)
        return 1;
    return clamp(lookup_sample(taper, mark, taper->driven ? taper_input : distance).value, 0, 1);
}

struct range motion_velocity_range(const struct admittance_model *model,
                                   struct admittance_bookmarks *marks, struct range limits,
                                   double position, double taper_input)
{
    const struct lookup *taper = &model->tables[TAPER_TABLE];
    return (struct range){limits.min * taper_share(taper, &marks->lower_taper,
                                                   position - model->position.min, taper_input),
                          limits.max * taper_share(taper, &marks->tables[TAPER_TABLE],
                                                   model->position.max - position, taper_input)};
}

static struct range with_room_to_brake(const struct admittance_model *model, struct range velocity,
                                       double position)
{
    double down = braking_speed(position - model->position.min, model->acceleration.max, model->dt);
    double up = braking_speed(model->position.max - position, -model->acceleration.min, model->dt);
    return (struct range){greater(velocity.min, -down), lesser(velocity.max, up)};
}

static double clamp_into(double value, struct range range)
{
    return clamp(value, range.min, range.max);
}

static struct range one_tick_from(double velocity, const struct admittance_model *model)
{
    return (struct range){velocity + model->acceleration.min * model->dt,
                          velocity + model->acceleration.max * model->dt};
}

/*
 * The part of the offset still to be applied. What would pass a position limit is cut rather than
 * kept waiting, and is the first to be given back, so the offset neither winds up nor shifts zero.
 */
static double offset_pending(struct admittance_motion *motion, double offset, struct range room)
{
    double pending = offset - motion->offset_taken;
    if (pending == 0)
        return 0;
    double given_back =
        clamp(pending, lesser(-motion->offset_cut, 0), greater(-motion->offset_cut, 0));
    double fits = clamp_into(pending - given_back, room);
    motion->offset_cut += pending - fits;
    motion->offset_taken += pending - fits;
    return fits;
}

static void stop_outward(struct admittance_motion *motion, double outward)
{
    if (motion->setpoint_velocity * outward <= 0)
        return;
    if (motion->velocity * outward >= 0 && motion->jog * outward >= 0)
        motion->velocity = motion->jog = 0;
    else if (motion->velocity * outward < 0)
        motion->jog = -motion->velocity;
    else
        motion->velocity = -motion->jog;
    motion->setpoint_velocity = 0;
}

static uint32_t move_within_travel(struct admittance_motion *motion,
                                   const struct admittance_model *model, struct range velocity,
                                   double mean, const struct motion_wish *wish)
{
    double dt = model->dt, from = motion->position;
    /* A setpoint that is already outside may only move inward. */
    struct range travel = {lesser(model->position.min, from), greater(model->position.max, from)};

    double moved = clamp_into(from + dt * mean, travel);
    /* Motion that a limit has kept out must not make room for the offset. */
    if (moved != from + dt * mean)
        mean = clamp((moved - from) / dt, lesser(mean, 0), greater(mean, 0));
    double pending = offset_pending(motion, wish->offset,
                                    (struct range){travel.min - moved, travel.max - moved});
    double shift = clamp(pending, dt * greater(velocity.min - mean, wish->offset_rate.min),
                         dt * lesser(velocity.max - mean, wish->offset_rate.max));
    motion->offset_taken = shift == pending ? wish->offset : motion->offset_taken + shift;
    motion->offset_rate = shift == pending ? 0 : shift / dt;
    motion->position = clamp_into(flush_tiny(moved + shift), travel);

    if (motion->position >= travel.max)
        stop_outward(motion, 1);
    if (motion->position <= travel.min)
        stop_outward(motion, -1);
    motion->anchor += dt * motion->jog + shift;

    bool at_limit =
        motion->position >= model->position.max || motion->position <= model->position.min;
    return (at_limit ? WARNING(POSITION_LIMIT) : 0) |
           (shift != pending ? WARNING(VELOCITY_LIMIT) : 0);
}

/* Cutting at once a jog that the mass is working against would step their sum. */
static struct range jog_range(const struct admittance_motion *motion, struct range velocity,
                              double excess_kept)
{
    double excess = excess_kept * (motion->jog - clamp_into(motion->jog, velocity));
    if (excess * motion->velocity >= 0)
        return velocity;
    return (struct range){velocity.min + lesser(excess, 0), velocity.max + greater(excess, 0)};
}

uint32_t motion_advance(struct admittance_motion *motion, const struct admittance_model *model,
                        struct range velocity, const struct motion_wish *wish)
{
    uint32_t warnings = 0;
    velocity = with_room_to_brake(model, velocity, motion->position);
    /* A steep taper or a lowered limit is approached no faster than the acceleration allows. */
    struct range reachable = one_tick_from(motion->setpoint_velocity, model);
    velocity.min = lesser(velocity.min, reachable.max);
    velocity.max = greater(velocity.max, reachable.min);

    /* The jog is limited on its own first, so that its excess never loads the virtual mass. */
    double allowed_jog = clamp_into(wish->jog, jog_range(motion, velocity, wish->jog_excess_kept));
    double jog = clamp_into(allowed_jog, one_tick_from(motion->jog, model));
    double wanted = wish->velocity + jog, mean = wish->mean_velocity + jog;

    double reached = clamp_into(wanted, reachable);
    if (reached != wanted)
        mean = motion->velocity + jog + wish->theta * (reached - jog - motion->velocity);
    if (reached != wanted || jog != allowed_jog)
        warnings |= WARNING(ACCELERATION_LIMIT);

    double limited = clamp_into(reached, velocity);
    if (limited != reached || allowed_jog != wish->jog)
        warnings |= WARNING(VELOCITY_LIMIT);

    motion->jog = jog;
    motion->velocity = flush_tiny(limited == wanted ? wish->velocity : limited - jog);
    motion->setpoint_velocity = flush_tiny(limited);
    return warnings | move_within_travel(motion, model, velocity, clamp_into(mean, velocity), wish);
}

uint32_t motion_pin(struct admittance_motion *motion, struct range velocity, double pinned)
{
    motion->velocity = motion->setpoint_velocity = clamp_into(pinned, velocity) + 0.0;
    motion->jog = motion->offset_rate = 0;
    return motion->velocity != pinned ? WARNING(VELOCITY_LIMIT) : 0;
}
