/*
 * An axis's work in contact: the force target, the stabilizer, the payload and the slow inputs.
 * An axis that uses none of it, nor a jerk limit, skips all of this and is stepped in its lane.
 */
#pragma once

#include "engine/axis/axis.h"
#include "model/admittance/job.h"

static inline bool contact_is_in_use(const struct axis_tick *tick)
{
    uint64_t any = tick->plan->always_in_contact_step | tick->axis->contact.is_in_use;
    for (int slot = SLOT(in.contact); slot < CONTACT_INPUTS_END; slot++)
        any |= bits_of(tick->common.frame->value[slot]);
    return any;
}

/* In this order: before the force is sensed, before the model's scalar step, and after it. */
void contact_take_inputs(const struct axis_tick *tick);
void contact_prepare_step(const struct axis_tick *tick, struct admittance_tick *step);
void contact_finish_step(const struct axis_tick *tick, struct admittance_tick *step);
