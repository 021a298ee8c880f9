/* This tick's mass, damper, spring and force, from the tables, their filters and any glide. */
#pragma once

#include "model/admittance/glide.h"
#include "model/admittance/lanes/forces.h"

VECTOR_FUNCTION vector table_at(const struct work *work, enum admittance_table table, vector input)
{
    return reader_sample(READER(table), input).value;
}

RARE_FUNCTION vector gliding_acceleration_share(const struct work *work)
{
    vector share = MODEL(filter_shares[ACCELERATION_FILTER]);
    FOR_EACH_LANE (lane, work->gliding)
        share[lane] = glide_acceleration_share(&work->bank->jobs[lane].state->glide, share[lane]);
    return share;
}

/* A filter starts at its first input, and again after a retune, whose glide bridges the gap. */
VECTOR_FUNCTION vector filter_share(const struct work *work, enum admittance_filter which)
{
    mask restarts = ~is_set(STATE(filters_started));
    if (which != ACCELERATION_FILTER)
        restarts |= is_set(STATE(glide.unmeasured));
    else if (rarely_any(work->gliding))
        return choose(restarts, 1, gliding_acceleration_share(work));
    return choose(restarts, 1, (&MODEL(filter_shares))[which]);
}

/* As lowpass_step. */
VECTOR_FUNCTION vector filter(struct work *work, enum admittance_filter which, vector input)
{
    vector share = filter_share(work, which), last = (&STATE(filtered))[which];
    return (&STATE(filtered))[which] =
               choose(share == 1, input, flushed(last + share * (input - last)));
}

/* `gains` is room for them. */
RARE_FUNCTION void use_gliding_gains(struct work *work, vector gains[WORDS(gains)])
{
    for (int word = 0; word < WORDS(gains); word++)
        gains[word] = work->gains[word];
    FOR_EACH_LANE (lane, work->gliding) {
        const struct admittance_job *job = &work->bank->jobs[lane];
        struct admittance_gains now = glide_gains(&job->state->glide, &job->model->gains);
        spread_words(gains, lane, &now, WORDS(gains));
    }
    work->gains = gains;
}

RARE_FUNCTION void glide_coefficients(struct work *work, struct step_problem *problem)
{
    vector damping = damper_coefficient(&problem->damper, problem->tables).value;
    FOR_EACH_LANE (lane, work->gliding) {
        const struct admittance_outputs *last = work->bank->jobs[lane].outputs;
        struct admittance_glide *glide = &work->bank->jobs[lane].state->glide;
        double remaining = glide_remaining(glide);
        if (glide->unmeasured) {
            glide->mass = carry_between(last->mass, OUT(mass)[lane]);
            glide->damping = carry_between(last->damping, damping[lane]);
            glide->stiffness = carry_between(last->stiffness, OUT(stiffness)[lane]);
            glide_measure_push_back(glide, STATE(push_back)[lane], problem->push_back.value[lane]);
        }
        OUT(mass)[lane] = carry_apply(glide->mass, remaining, OUT(mass)[lane]);
        OUT(stiffness)[lane] = carry_apply(glide->stiffness, remaining, OUT(stiffness)[lane]);
        problem->damper.scale[lane] *= 1 - remaining * glide->damping.shrink;
        problem->damper.extra[lane] = remaining * glide->damping.extra;
        problem->spring.bias[lane] = glide_push_back(glide, problem->push_back.value[lane]);
    }
}

VECTOR_FUNCTION void find_coefficients(struct work *work, struct step_problem *problem)
{
    problem->bank = work->bank;
    problem->dt = MODEL(dt);
    problem->position = MOTION(position);
    problem->velocity = MOTION(velocity);
    problem->deflection = MOTION(position) - MOTION(anchor);
    problem->jog = MOTION(jog);

    vector position_factor = max_of(table_at(work, POSITION_COEFFICIENT_TABLE, MOTION(position)),
                                    POSITION_COEFFICIENT_FLOOR);
    problem->tables = read_velocity_tables(work->bank, MOTION(velocity));
    vector mass = table_at(work, MASS_TABLE, IN(virtual_mass)) * position_factor *
                  problem->tables.coefficient.value * IN(mass_factor);
    mass = filter(work, MASS_FILTER, filter(work, MASS_TABLE_FILTER, mass));
    WARN(MASS_FLOOR, mass < MASS_FLOOR);
    OUT(mass) = max_of(mass, MASS_FLOOR);
    OUT(stiffness) = filter(work, STIFFNESS_TABLE_FILTER,
                            max_of(table_at(work, STIFFNESS_TABLE, problem->deflection), 0));

    vector share = filter_share(work, DAMPING_TABLE_FILTER);
    problem->damper = (struct damper){
        .extra = SPREAD(0),
        .scale = position_factor,
        .base = only(share != 1, STATE(filtered[DAMPING_TABLE_FILTER])),
        .share = share,
        .factor = IN(damping_factor),
        .limit = GAIN(damper_limit),
    };
    problem->spring.bias = SPREAD(0);
    problem->spring.limit = GAIN(spring_limit);
    problem->push_back = push_back_from_ends(work->bank, MOTION(position));
    if (rarely_any(work->gliding))
        glide_coefficients(work, problem);
    problem->mass = (1 - GAIN(mass_correction)) * OUT(mass);
    problem->spring.stiffness = only(is_set(STATE(spring_connected)), OUT(stiffness));
}

VECTOR_FUNCTION vector past_dead_zone(vector force, vector width, mask subtracts)
{
    return only(~(abs_of(force) < width),
                choose(subtracts, force - with_sign_of(width, force), force));
}

RARE_FUNCTION vector fade_old_dead_zone(const struct work *work, vector force, vector passed)
{
    FOR_EACH_LANE (lane, work->gliding) {
        struct admittance_glide *glide = &work->bank->jobs[lane].state->glide;
        glide->zone.force = TICK(force)[lane] - TICK(noise)[lane];
        passed[lane] = glide_dead_zone(glide, force[lane], passed[lane]);
    }
    return passed;
}

VECTOR_FUNCTION vector signed_force(const struct work *work, vector force)
{
    vector passed = past_dead_zone(force, GAIN(dead_zone), work->bank->subtracts_dead_zone);
    if (rarely_any(work->gliding))
        passed = fade_old_dead_zone(work, force, passed);
    return GAIN(force_sign) * passed + 0.0;
}

VECTOR_FUNCTION vector find_force(struct work *work)
{
    vector push = signed_force(work, TICK(force) - TICK(noise));
    mask cancels = TICK(noise) != 0;
    OUT(sensed_force) = TICK(force);
    OUT(noise_correction) =
        rarely_any(cancels) ? only(cancels, push - signed_force(work, TICK(force))) : SPREAD(0);
    return push + GAIN(feed_forward_gain) * IN(feed_forward_torque) +
           GAIN(mass_correction) * OUT(mass) * IN(input.acceleration);
}
