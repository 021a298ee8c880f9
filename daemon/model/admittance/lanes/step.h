/* One tick of a bank. */
#pragma once

#include "model/admittance/lanes/coefficients.h"
#include "model/admittance/lanes/modes.h"

/* Gives the lanes whose spring is connected. */
VECTOR_FUNCTION mask connect_spring(struct work *work)
{
    mask requested = IN(connect_spring) != 0;
    mask connected = requested & ~is_set(STATE(spring_blocked));
    STATE(spring_blocked) = only(requested, STATE(spring_blocked));
    STATE(spring_connected) = as_flag(connected);
    MOTION(anchor) = choose(connected, MOTION(anchor), MOTION(position));
    return connected;
}

VECTOR_FUNCTION void publish_forces(struct work *work, const struct step_problem *problem,
                                    mask acting)
{
    const struct spring *spring = &problem->spring;
    const struct damper *damper = &problem->damper;
    struct velocity_tables tables = read_velocity_tables(work->bank, MOTION(velocity));
    OUT(damping) = damper_coefficient(damper, tables).value;
    STATE(filtered[DAMPING_TABLE_FILTER]) = flushed(filtered_damping(damper, tables.damping.value));
    STATE(push_back) = spring->bias + push_back_from_ends(work->bank, MOTION(position)).value;

    vector pull = spring->stiffness * (MOTION(position) - MOTION(anchor)) + STATE(push_back);
    vector drag = OUT(damping) * MOTION(velocity);
    WARN(SPRING_LIMIT, acting & (abs_of(pull) > spring->limit));
    WARN(DAMPER_LIMIT, acting & (abs_of(drag) > damper->limit));
    OUT(spring_force) = only(acting, clamped(pull, -spring->limit, spring->limit) + 0.0);
    OUT(damper_force) = only(acting, clamped(drag, -damper->limit, damper->limit) + 0.0);
    OUT(output_torque) = OUT(spring_force) + OUT(damper_force);
    OUT(acceleration_torque) = problem->force - OUT(output_torque) + 0.0;
}

VECTOR_FUNCTION void step_lanes(struct work *work, mask enable)
{
    struct step_problem problem;
    mask connected = connect_spring(work);
    find_coefficients(work, &problem);
    problem.force = find_force(work);

    vector velocity_before = MOTION(setpoint_velocity);
    mask running = is_set(TICK(running)), stopping = is_set(STATE(stop_ticks_left));
    STATE(catching_up) = only(running & is_set(TICK(tracks_reference)), STATE(catching_up));
    mask enabled = enable & (IN(disable) == 0) & ~is_set(STATE(catching_up));
    mask free = running & ~stopping & enabled, disabled = running & ~stopping & ~enabled;
    STATE(jog_withheld) = as_flag(is_set(TICK(waits_for_retune)));
    STATE(jog_ease_ticks_left) = only(running & ~disabled, STATE(jog_ease_ticks_left));
    if (__builtin_expect(any(free), 1))
        move_freely(work, &problem, free);
    if (rarely_any(disabled))
        stay_disabled(work, disabled);
    if (rarely_any(stopping))
        ramp_down(work, stopping);
    MOTION(anchor) = choose(connected, MOTION(anchor), MOTION(position));

    /* A held axis gives no force, or its loaded spring would drive the next of a chain for ever. */
    mask held = ~running & ~is_set(STATE(stop_ticks_left)) & ~is_set(TICK(waits_for_retune));
    publish_forces(work, &problem, enabled & ~held & (IN(disable_dynamics) == 0));
    OUT(setpoint.position) = MOTION(position);
    OUT(setpoint.velocity) = MOTION(setpoint_velocity);
    OUT(setpoint.acceleration) = filter(work, ACCELERATION_FILTER,
                                        (MOTION(setpoint_velocity) - velocity_before) / MODEL(dt));
    OUT(spring_reference) = MOTION(anchor);
    OUT(spring_connected) = only(connected, SPREAD(1));
    OUT(enabled) = only(enabled, SPREAD(1));

    STATE(filters_started) = as_flag(ALL_LANES);
    STATE(glide.unmeasured) = SPREAD(0);
    STATE(glide.ticks_left) = counted_down(STATE(glide.ticks_left));
}

VECTOR_FUNCTION void take_in(struct work *work, struct bank *bank)
{
    work->bank = bank;
    work->gains = &MODEL(gains);
    work->warnings = work->gliding = (mask){0};
    GATHER(state);
    GATHER(inputs);
    GATHER(tick);
}

VECTOR_FUNCTION void hand_out_results(struct work *work)
{
    SCATTER(outputs, 0, COUNT_OF(work->outputs));
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        work->bank->jobs[lane].tick->warnings = work->warnings[lane];
}

RARE_FUNCTION void step_in_any_mode(struct bank *bank)
{
    struct work room, *work = &room;
    vector gliding_gains[WORDS(gains)];
    take_in(work, bank);
    work->gliding = is_set(STATE(glide.ticks_left));
    if (any(work->gliding))
        use_gliding_gains(work, gliding_gains);
    step_lanes(work, bank->enable);
    SCATTER(state, 0, COUNT_OF(work->state));
    hand_out_results(work);
}

/* Takes a word to have its usual value, and gives the lanes where it has not. */
VECTOR_FUNCTION mask assume(vector *word, int64_t usual)
{
    mask difference = (mask)*word ^ usual;
    *word = (vector)((mask){0} + usual);
    return difference;
}

/* In most ticks every axis just moves freely. Told so, the compiler leaves the other modes out. */
static TARGET void step_bank(void *lanes)
{
    struct bank *bank = lanes;
    if (__builtin_expect(bank->driven, 0))
        read_driven_tables(bank);

    struct work room, *work = &room;
    take_in(work, bank);
    mask unusual = ~bank->enable | assume(&TICK(running), 1) | assume(&IN(disable), 0) |
                   assume(&IN(disable_dynamics), 0) | assume(&STATE(filters_started), 1) |
                   assume(&STATE(absorbs_offset), 0) | assume(&STATE(pinned), 0) |
                   assume(&STATE(catching_up), 0) | assume(&STATE(stop_ticks_left), 0) |
                   assume(&TICK(waits_for_retune), 0) | assume(&STATE(jog_withheld), 0) |
                   assume(&STATE(jog_ease_ticks_left), 0) | assume(&STATE(glide.ticks_left), 0) |
                   assume(&STATE(glide.unmeasured), 0);
    if (rarely_any(unusual != 0)) {
        step_in_any_mode(bank);
        return;
    }
    step_lanes(work, ALL_LANES);
    /* The words that were assumed to be 0 still are. */
    SCATTER(state, 0, WORD(state, absorbs_offset));
    SCATTER(state, WORD(state, jog_ease_ticks_left) + 1, WORD(state, glide));
    hand_out_results(work);
}
