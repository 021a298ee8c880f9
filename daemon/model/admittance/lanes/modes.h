/* The ways in which a setpoint moves: freely, while disabled, and in a stop. */
#pragma once

#include "model/admittance/glide.h"
#include "model/admittance/lanes/motion.h"
#include "model/admittance/lanes/solve.h"

RARE_FUNCTION void allow_for_glides(struct work *work, struct span *velocity, mask lanes)
{
    FOR_EACH_LANE (lane, lanes & work->gliding) {
        struct range limits =
            glide_velocity_range(&work->bank->jobs[lane].state->glide,
                                 (struct range){velocity->min[lane], velocity->max[lane]},
                                 MOTION(setpoint_velocity)[lane]);
        velocity->min[lane] = limits.min;
        velocity->max[lane] = limits.max;
    }
}

VECTOR_FUNCTION struct span velocity_range(struct work *work, mask lanes)
{
    struct span velocity = tapered_velocity(work);
    if (rarely_any(work->gliding))
        allow_for_glides(work, &velocity, lanes);
    return velocity;
}

/* At rest on an end of travel, with the net force outward, there is nothing to solve. */
VECTOR_FUNCTION mask is_pressed_on_limit(const struct work *work,
                                         const struct step_problem *problem)
{
    vector limit = problem->spring.limit;
    vector net = problem->force - clamped(spring_at_start(problem), -limit, limit);
    return (MOTION(velocity) == 0) & (MOTION(jog) == 0) & (IN(input.velocity) == 0) &
           (((MOTION(position) >= MODEL(position.max)) & (net > 0)) |
            ((MOTION(position) <= MODEL(position.min)) & (net < 0)));
}

VECTOR_FUNCTION void move_by_force(struct work *work, const struct step_problem *problem,
                                   struct motion_wish *wish, mask lanes)
{
    if (rarely_any(is_at_limit(work))) {
        mask pressed = lanes & is_pressed_on_limit(work, problem);
        wish->velocity = wish->mean_velocity = only(~pressed, wish->velocity);
        lanes &= ~pressed;
    }
    if (__builtin_expect(!any(lanes), 0))
        return;
    struct step_solution step = solve_step(problem, lanes);
    vector change = (step.mean_velocity - problem->velocity) / step.theta;
    vector per_force = problem->dt / problem->mass;
    vector allowed = clamped(change, MODEL(torque.min) * per_force, MODEL(torque.max) * per_force);
    WARN(TORQUE_LIMITER, lanes & (allowed != change));
    vector mean =
        choose(allowed != change, problem->velocity + step.theta * allowed, step.mean_velocity);
    wish->velocity = choose(lanes, problem->velocity + allowed, wish->velocity);
    wish->mean_velocity = choose(lanes, mean, wish->mean_velocity);
    wish->theta = choose(lanes, step.theta, wish->theta);
}

/* (n - 1)/n, for the lanes with n ticks left. */
RARE_FUNCTION vector share_kept(vector ticks_left, mask lanes)
{
    vector kept = SPREAD(0);
    FOR_EACH_LANE (lane, lanes) {
        double ticks = (double)((mask)ticks_left)[lane];
        kept[lane] = (ticks - 1) / ticks;
    }
    return kept;
}

/* The jog grows in a straight line to what it may be. Giving it up is never delayed. */
VECTOR_FUNCTION vector ease_jog_in(struct work *work, struct span velocity, mask lanes)
{
    vector ticks_left = STATE(jog_ease_ticks_left), target = within(IN(input.velocity), velocity);
    vector missing = target - within(MOTION(jog), zero_to(target));
    mask short_of_it = lanes & (missing != 0);
    STATE(jog_ease_ticks_left) =
        choose(lanes, only(short_of_it, counted_down(ticks_left)), ticks_left);
    return choose(short_of_it, target - share_kept(ticks_left, lanes) * missing,
                  IN(input.velocity));
}

VECTOR_FUNCTION void move_freely(struct work *work, const struct step_problem *problem, mask lanes)
{
    vector before[WORDS(motion)];
    if (rarely_any(~lanes))
        memcpy(before, &STATE(motion), sizeof before);
    MOTION(offset_taken) =
        choose(is_set(STATE(absorbs_offset)), IN(input.position), MOTION(offset_taken));
    STATE(absorbs_offset) = only(~lanes, STATE(absorbs_offset));
    STATE(pinned) = only(~lanes, STATE(pinned));

    struct motion_wish wish = {.velocity = IN(reference.velocity),
                               .mean_velocity = IN(reference.velocity),
                               .theta = SPREAD(1),
                               .jog = IN(input.velocity),
                               .offset = IN(input.position),
                               .offset_rate = ENDLESS_SPAN};
    if (rarely_any(work->gliding))
        wish.jog_excess_kept = share_kept(STATE(glide.ticks_left), work->gliding);
    move_by_force(work, problem, &wish, lanes & (IN(disable_dynamics) == 0));
    struct span velocity = velocity_range(work, lanes);
    mask eases = lanes & is_set(STATE(jog_ease_ticks_left));
    if (rarely_any(eases))
        wish.jog = ease_jog_in(work, velocity, eases);
    motion_advance(work, velocity, &wish, lanes);
    if (rarely_any(~lanes))
        motion_restore(work, before, ~lanes);
}

/* The anchor comes along, or the spring would pull the machine back as it is enabled. */
VECTOR_FUNCTION void track_reference(struct work *work, mask lanes)
{
    vector target = IN(reference.position), gap = target - MOTION(position);
    vector step = clamped(gap, GAIN(velocity.min) * MODEL(dt), GAIN(velocity.max) * MODEL(dt));
    STATE(catching_up) = choose(lanes, as_flag(step != gap), STATE(catching_up));
    MOTION(position) =
        choose(lanes, choose(step != gap, MOTION(position) + step, target), MOTION(position));
    MOTION(anchor) = choose(lanes, MOTION(anchor) + step, MOTION(anchor));
    STATE(absorbs_offset) = as_flag(lanes | is_set(STATE(absorbs_offset)));
}

RARE_FUNCTION void stay_disabled(struct work *work, mask lanes)
{
    struct span limits = {GAIN(velocity.min), GAIN(velocity.max)};
    allow_for_glides(work, &limits, lanes);
    STATE(pinned) = as_flag(lanes | is_set(STATE(pinned)));
    motion_pin(work, within(IN(reference.velocity), limits), lanes);
    WARN(VELOCITY_LIMIT, lanes & (MOTION(velocity) != IN(reference.velocity)));
    track_reference(work, lanes & is_set(TICK(tracks_reference)));
}

/* Mass and jog slow down as one: if a limit cut the jog alone, their sum could speed up. */
VECTOR_FUNCTION void slow_down(struct work *work, vector keep, mask lanes)
{
    vector before[WORDS(motion)];
    memcpy(before, &STATE(motion), sizeof before);
    vector jog = MOTION(jog), offset_rate = keep * MOTION(offset_rate);
    MOTION(velocity) = MOTION(setpoint_velocity);
    MOTION(jog) = SPREAD(0);
    struct motion_wish wish = {
        .velocity = keep * MOTION(velocity),
        .mean_velocity = (1 + keep) / 2 * MOTION(velocity),
        .theta = SPREAD(0.5),
        .offset = choose(offset_rate != 0, IN(input.position), MOTION(offset_taken)),
        .offset_rate = zero_to(offset_rate)};
    motion_advance(work, velocity_range(work, lanes), &wish, lanes);

    mask clear = ~is_at_limit(work);
    MOTION(jog) = choose(clear, keep * jog, MOTION(jog));
    MOTION(velocity) = choose(clear, MOTION(velocity) - MOTION(jog), MOTION(velocity));
    MOTION(anchor) =
        choose(clear, MOTION(anchor) + MODEL(dt) * (jog + MOTION(jog)) / 2, MOTION(anchor));
    motion_restore(work, before, ~lanes);
}

/* Each tick keeps (n - 1)/n of what is left, which is a straight line to zero. */
RARE_FUNCTION void ramp_down(struct work *work, mask lanes)
{
    vector keep = share_kept(STATE(stop_ticks_left), lanes);
    mask pinned = is_set(STATE(pinned));
    motion_pin(work, keep * MOTION(velocity), lanes & pinned);
    slow_down(work, keep, lanes & ~pinned);
    STATE(stop_ticks_left) = counted_down(STATE(stop_ticks_left));
    motion_pin(work, SPREAD(0), lanes & ~is_set(STATE(stop_ticks_left)));
}
