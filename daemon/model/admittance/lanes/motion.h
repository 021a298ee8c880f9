/* Carries the setpoint through one tick, inside its acceleration, velocity and position limits. */
#pragma once

#include "model/admittance/lanes/bank.h"

/* What the model would do with no limits. */
struct motion_wish {
    vector velocity;      /* at the end of the tick */
    vector mean_velocity; /* over the tick */
    vector theta;         /* where the mean lies between the old and the new velocity */
    vector jog, offset;
    struct span offset_rate;
    vector jog_excess_kept; /* the share of it that outlasts this tick, under a lowered limit */
};

/*
 * The speed u from which one more tick and then full braking just cover the distance:
 * u dt + u^2 / (2 a) = d. Under it the acceleration and position limits never conflict.
 */
VECTOR_FUNCTION vector braking_speed(vector distance, vector deceleration, vector dt)
{
    vector twice_room = 2 * deceleration * max_of(distance, 0), step = deceleration * dt;
    vector speed =
        only(twice_room > 0, twice_room / (vector_sqrt(step * step + twice_room) + step));
    return choose(max_of(deceleration, distance) == (double)INFINITY, (double)INFINITY, speed);
}

/* The velocity limits at this position, after the taper. */
VECTOR_FUNCTION struct span tapered_velocity(const struct work *work)
{
    const struct span *ends = &work->bank->ends;
    vector down = reader_sample(READER(LOWER_TAPER_TABLE), MOTION(position) - ends->min).value;
    vector up = reader_sample(READER(TAPER_TABLE), ends->max - MOTION(position)).value;
    return (struct span){GAIN(velocity.min) * clamped(down, 0, 1),
                         GAIN(velocity.max) * clamped(up, 0, 1)};
}

VECTOR_FUNCTION struct span with_room_to_brake(const struct work *work, struct span velocity)
{
    vector down =
        braking_speed(MOTION(position) - MODEL(position.min), MODEL(acceleration.max), MODEL(dt));
    vector up =
        braking_speed(MODEL(position.max) - MOTION(position), -MODEL(acceleration.min), MODEL(dt));
    return (struct span){max_of(velocity.min, -down), min_of(velocity.max, up)};
}

VECTOR_FUNCTION struct span one_tick_from(const struct work *work, vector velocity)
{
    return (struct span){velocity + MODEL(acceleration.min) * MODEL(dt),
                         velocity + MODEL(acceleration.max) * MODEL(dt)};
}

VECTOR_FUNCTION struct span zero_to(vector value)
{
    return (struct span){min_of(value, 0), max_of(value, 0)};
}

/*
 * The part of the offset still to be applied. What would pass a position limit is cut rather than
 * kept waiting, and is the first to be given back, so the offset neither winds up nor shifts zero.
 */
VECTOR_FUNCTION vector offset_pending(struct work *work, vector offset, struct span room)
{
    vector pending = offset - MOTION(offset_taken);
    mask changed = pending != 0;
    if (!rarely_any(changed))
        return SPREAD(0);
    vector fits = within(pending - within(pending, zero_to(-MOTION(offset_cut))), room);
    MOTION(offset_cut) = choose(changed, MOTION(offset_cut) + (pending - fits), MOTION(offset_cut));
    MOTION(offset_taken) =
        choose(changed, MOTION(offset_taken) + (pending - fits), MOTION(offset_taken));
    return only(changed, fits);
}

/* Of mass and jog, one that points inward is kept, and the other just cancels it. */
VECTOR_FUNCTION void stop_outward(struct work *work, mask at_end, double outward)
{
    vector velocity = MOTION(velocity), jog = MOTION(jog);
    mask stops = at_end & (MOTION(setpoint_velocity) * outward > 0);
    mask mass_inward = velocity * outward < 0, jog_inward = ~mass_inward & (jog * outward < 0);
    MOTION(velocity) = choose(stops & ~mass_inward, only(jog_inward, -jog), velocity);
    MOTION(jog) = choose(stops & ~jog_inward, only(mass_inward, -velocity), jog);
    MOTION(setpoint_velocity) = only(~stops, MOTION(setpoint_velocity));
}

VECTOR_FUNCTION mask is_at_limit(const struct work *work)
{
    return (MOTION(position) >= MODEL(position.max)) | (MOTION(position) <= MODEL(position.min));
}

VECTOR_FUNCTION void move_within_travel(struct work *work, struct span velocity, vector mean,
                                        const struct motion_wish *wish, mask lanes)
{
    vector dt = MODEL(dt), from = MOTION(position), unlimited = from + dt * mean;
    /* A setpoint that is already outside may only move inward. */
    struct span travel = {min_of(MODEL(position.min), from), max_of(MODEL(position.max), from)};

    vector moved = within(unlimited, travel);
    /* Motion that a limit has kept out must not make room for the offset. */
    if (rarely_any(moved != unlimited))
        mean = choose(moved != unlimited, within((moved - from) / dt, zero_to(mean)), mean);
    vector pending =
        offset_pending(work, wish->offset, (struct span){travel.min - moved, travel.max - moved});
    vector shift = clamped(pending, dt * max_of(velocity.min - mean, wish->offset_rate.min),
                           dt * min_of(velocity.max - mean, wish->offset_rate.max));
    mask lags = shift != pending;
    MOTION(offset_taken) = choose(lags, MOTION(offset_taken) + shift, wish->offset);
    MOTION(offset_rate) = rarely_any(lags) ? only(lags, shift / dt) : SPREAD(0);
    MOTION(position) = within(flushed(moved + shift), travel);
    WARN(VELOCITY_LIMIT, lanes & lags);

    if (rarely_any(is_at_limit(work))) {
        stop_outward(work, MOTION(position) >= travel.max, 1);
        stop_outward(work, MOTION(position) <= travel.min, -1);
        WARN(POSITION_LIMIT, lanes & is_at_limit(work));
    }
    MOTION(anchor) += dt * MOTION(jog) + shift;
}

/* Cutting at once a jog that the mass is working against would step their sum. */
VECTOR_FUNCTION struct span jog_range(const struct work *work, struct span velocity,
                                      vector excess_kept)
{
    vector excess = excess_kept * (MOTION(jog) - within(MOTION(jog), velocity));
    mask opposed = excess * MOTION(velocity) < 0;
    return (struct span){choose(opposed, velocity.min + min_of(excess, 0), velocity.min),
                         choose(opposed, velocity.max + max_of(excess, 0), velocity.max)};
}

/* It moves every lane and warns only for `lanes`: put the others back with motion_restore. */
VECTOR_FUNCTION void motion_advance(struct work *work, struct span velocity,
                                    const struct motion_wish *wish, mask lanes)
{
    velocity = with_room_to_brake(work, velocity);
    /* A steep taper or a lowered limit is approached no faster than the acceleration allows. */
    struct span reachable = one_tick_from(work, MOTION(setpoint_velocity));
    velocity.min = min_of(velocity.min, reachable.max);
    velocity.max = max_of(velocity.max, reachable.min);

    /* The jog is limited on its own first, so that its excess never loads the virtual mass. */
    vector allowed_jog = within(wish->jog, rarely_any(work->gliding)
                                               ? jog_range(work, velocity, wish->jog_excess_kept)
                                               : velocity);
    vector jog = within(allowed_jog, one_tick_from(work, MOTION(jog)));
    vector wanted = wish->velocity + jog, reached = within(wanted, reachable);
    vector mean = choose(reached != wanted,
                         MOTION(velocity) + jog + wish->theta * (reached - jog - MOTION(velocity)),
                         wish->mean_velocity + jog);
    WARN(ACCELERATION_LIMIT, lanes & ((reached != wanted) | (jog != allowed_jog)));

    vector limited = within(reached, velocity);
    WARN(VELOCITY_LIMIT, lanes & ((limited != reached) | (allowed_jog != wish->jog)));

    MOTION(jog) = jog;
    MOTION(velocity) = flushed(choose(limited == wanted, wish->velocity, limited - jog));
    MOTION(setpoint_velocity) = flushed(limited);
    move_within_travel(work, velocity, within(mean, velocity), wish, lanes);
}

/* Back to how the tick found them. */
RARE_FUNCTION void motion_restore(struct work *work, const vector *before, mask lanes)
{
    for (int word = 0; word < WORDS(motion); word++)
        (&STATE(motion))[word] = choose(lanes, before[word], (&STATE(motion))[word]);
}

/* The position is held while the velocity setpoint is pinned. */
VECTOR_FUNCTION void motion_pin(struct work *work, vector velocity, mask lanes)
{
    MOTION(velocity) = choose(lanes, velocity + 0.0, MOTION(velocity));
    MOTION(setpoint_velocity) = choose(lanes, velocity + 0.0, MOTION(setpoint_velocity));
    MOTION(jog) = only(~lanes, MOTION(jog));
    MOTION(offset_rate) = only(~lanes, MOTION(offset_rate));
}
