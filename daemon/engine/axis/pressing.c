#include "engine/axis/pressing.h"

#include "engine/axis/sensing.h"

static bool is_free_to_press(const struct axis_tick *tick, const struct admittance_tick *step)
{
    const struct admittance_inputs *in = &tick->signals->in.admittance;
    const struct admittance_state *model = &tick->axis->admittance;
    return step->running && !admittance_is_stopping(model) && tick->plan->admittance.enable &&
           !in->disable && !in->disable_dynamics && !model->catching_up;
}

/* A held axis may still be leaning on the surface, or may have been moved off it. */
static void pause_pressing(const struct axis_tick *tick, double target, double force)
{
    struct force_control_state *control = &tick->axis->force_control;
    double touch = lesser(tick->plan->force_control.contact_force, fabs(target));
    bool has_left = force_is_usable(tick) && -control->direction * force < touch / 2;
    if (target * control->direction <= 0 || (control->in_contact && has_left))
        *control = (struct force_control_state){0};
    control->surface_speed = 0;
}

/* What the axis had beyond approachSpeed goes as in a stop, but never on into the surface. */
static double leftover_speed(const struct axis_tick *tick)
{
    struct contact_state *state = &tick->axis->contact;
    const struct force_control_state *control = &tick->axis->force_control;
    if (!state->is_pressing) {
        double velocity = tick->axis->admittance.motion.setpoint_velocity;
        double most = tick->plan->force_control.approach_speed;
        state->leftover_speed = velocity - clamp(velocity, -most, most);
        state->leftover_ticks = tick->config->unit.plan.stop_ticks;
    }
    if (state->leftover_ticks <= 1 ||
        (control->in_contact && state->leftover_speed * control->direction > 0))
        state->leftover_speed = 0;
    else
        state->leftover_speed -= state->leftover_speed / (double)state->leftover_ticks--;
    return state->leftover_speed;
}

void pressing_prepare_step(const struct axis_tick *tick, struct admittance_tick *step)
{
    struct axis *axis = tick->axis;
    double target = tick->signals->in.contact.force_target;
    if (target != 0 && !tick->config->force_control.present) {
        tick->unit->warnings |= WARNING(NO_FORCE_CONTROL);
        target = 0;
    }
    double sign = force_sign(tick), force = sign * (step->force - step->noise);
    bool presses = target != 0 && is_free_to_press(tick, step);
    if (presses) {
        /* A force that is missing, or whose sign is being retuned, would read as no contact. */
        if (force_is_usable(tick) && fabs(sign) == 1)
            step->contact.velocity =
                force_control_step(&tick->plan->force_control, &axis->force_control, target, force,
                                   axis->admittance.motion.setpoint_velocity);
        step->contact.velocity += leftover_speed(tick);
    } else {
        pause_pressing(tick, target, force);
        if (axis->contact.is_pressing)
            axis->admittance.jog_ease_ticks_left = tick->config->unit.plan.stop_ticks;
    }
    step->contact.presses = presses;
    axis->contact.is_pressing = presses;
    axis->admittance.stops_at_once = presses && axis->contact.leftover_speed == 0;
}

static bool is_at_end_ahead(const struct axis_tick *tick, const struct admittance_tick *step)
{
    struct range travel = tick->plan->admittance.position;
    double x = tick->axis->admittance.motion.position, above = travel.max - x,
           below = x - travel.min;
    return (step->warnings & WARNING(POSITION_LIMIT)) &&
           (tick->axis->force_control.direction > 0 ? above < below : below < above);
}

void pressing_finish_step(const struct axis_tick *tick, const struct admittance_tick *step)
{
    const struct force_control_state *control = &tick->axis->force_control;
    if (step->contact.presses && control->direction != 0 && !control->in_contact &&
        (force_control_gives_up(&tick->plan->force_control, control) ||
         is_at_end_ahead(tick, step)))
        unit_fault(&tick->common, FAULT_NO_CONTACT, control->searched);
}
