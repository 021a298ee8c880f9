#include "engine/axis/contact.h"

#include "engine/axis/pressing.h"
#include "engine/axis/sensing.h"

/* At rest a change lands at once, so that neither a start nor a tare meets half of it. */
static void carry_payload(const struct axis_tick *tick)
{
    struct payload_state *payload = &tick->axis->payload;
    double weight = tick->signals->in.contact.payload_mass * tick->config->gravity + 0.0;
    if (weight != payload->goal) {
        payload->goal = weight;
        payload->ticks_left = tick->config->unit.plan.retune_ticks;
    }
    bool was_held = !tick->unit->out->running || tick->axis->admittance.pinned;
    bool tares = tick->axis->sensor.tare_ticks_left || unit_is_told(&tick->common, COMMAND_TARE);
    if (was_held || tares || payload->ticks_left <= 1) {
        payload->weight = weight;
        payload->ticks_left = 0;
    } else {
        payload->weight += (weight - payload->weight) / (double)payload->ticks_left--;
    }
    tick->axis->sensor.carried = force_sign(tick) * payload->weight + 0.0;
}

void contact_take_inputs(const struct axis_tick *tick)
{
    /* A new writer that is silent on the load or a limit switch has not said that they went. */
    slot_mask slots = BIT(SLOT(in.contact.force_target));
    for (int slot = SLOT(in.contact); slot < CONTACT_INPUTS_END; slot++)
        slots |= inputs_are_given(&tick->common, BIT(slot)) ? BIT(slot) : 0;
    inputs_take_slots(&tick->common, SLOT(in.contact), (uint64_t)(slots >> SLOT(in.contact)), true);
    carry_payload(tick);
}

/* All of the limit takes stopTime to go or to come back. What is not being used goes at once. */
static double slowed(const struct axis_tick *tick, double share, double asked, double side)
{
    const struct admittance_motion *motion = &tick->axis->admittance.motion;
    struct range limits = tick->plan->admittance.gains.velocity;
    double limit = side > 0 ? limits.max : -limits.min;
    double speed = greater(side * motion->setpoint_velocity, side * motion->jog);
    double unused = speed <= 0 ? 1 : speed < limit ? 1 - speed / limit : 0;
    double step = 1 / greater((double)tick->config->unit.plan.stop_ticks, 1);
    return clamp(asked, share - step, greater(share, unused) + step);
}

void contact_prepare_step(const struct axis_tick *tick, struct admittance_tick *step)
{
    struct contact_state *state = &tick->axis->contact;
    const struct contact_inputs *in = &tick->signals->in.contact;
    state->slow_positive = slowed(tick, state->slow_positive, in->slow_positive, 1);
    state->slow_negative = slowed(tick, state->slow_negative, in->slow_negative, -1);
    step->contact = (struct admittance_contact){.slow_positive = state->slow_positive,
                                                .slow_negative = state->slow_negative,
                                                .added_damping = tick->axis->stabilizer.added};
    pressing_prepare_step(tick, step);
}

static void stabilize(const struct axis_tick *tick, const struct admittance_tick *step)
{
    struct axis *axis = tick->axis;
    const struct admittance_motion *motion = &axis->admittance.motion;
    if (step->contact.moved_by_force && force_is_usable(tick))
        stabilizer_step(&tick->plan->stabilizer, &axis->stabilizer,
                        (struct stabilizer_input){step->force - step->noise, motion->position,
                                                  motion->velocity, step->contact.tuned_damping});
    else
        stabilizer_rest(&tick->plan->stabilizer, &axis->stabilizer);
}

static bool has_anything_left(const struct axis *axis)
{
    const struct contact_inputs *in = &axis->signals->in.contact;
    return in->force_target != 0 || in->payload_mass != 0 || in->slow_positive != 0 ||
           in->slow_negative != 0 || axis->contact.slow_positive != 0 ||
           axis->contact.slow_negative != 0 || axis->payload.weight != 0 ||
           axis->stabilizer.needed != 0 || axis->signals->out.contact.added_damping != 0;
}

void contact_finish_step(const struct axis_tick *tick, struct admittance_tick *step)
{
    struct axis *axis = tick->axis;
    pressing_finish_step(tick, step);
    tick->signals->out.contact = (struct contact_outputs){
        .in_contact = (double)axis->force_control.in_contact,
        .added_damping = step->contact.added_damping,
    };
    stabilize(tick, step);
    axis->contact.is_in_use = has_anything_left(axis);
    step->contact = (struct admittance_contact){0};
}
