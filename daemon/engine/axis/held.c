#include "engine/axis/held.h"

#include "engine/axis/actuation.h"

void axis_hold(const struct unit *unit, double *words)
{
    const struct axis *axis = unit->state;
    const struct axis_config *config = (const struct axis_config *)unit->config;
    const struct axis_outputs *out = &axis->signals->out;
    *(struct held_axis *)words =
        (struct held_axis){.position = out->admittance.setpoint.position,
                           .anchor = out->admittance.spring_reference,
                           .spring_connected = out->admittance.spring_connected,
                           .actuator_position = out->actuator.position,
                           .tare = axis->sensor.tare,
                           .tare_scale = config->plan.sensor.scale,
                           .tare_origin = config->unit.plan.force_origin,
                           .is_tared = axis->sensor.is_tared != 0,
                           .tare_load_input = axis->sensor.tare_load_input,
                           .tare_bias = axis->sensor.tare_bias};
}

bool axis_holds_tare(const double *words)
{
    return ((const struct held_axis *)words)->tare != 0;
}

const char *axis_restore_tare(struct unit *unit, const double *words)
{
    const struct held_axis *held = (const struct held_axis *)words;
    const struct sensor_model *model = &((const struct axis_config *)unit->config)->plan.sensor;
    struct sensor_state *sensor = &((struct axis *)unit->state)->sensor;
    if (held->tare != 0 && held->tare_scale != 0 &&
        (held->tare_scale != model->scale || held->tare_origin != unit->config->plan.force_origin))
        return "its tare is dropped, as the force's scale or source has changed; tare it again";
    sensor->tare = held->tare;
    sensor->is_tared = held->is_tared != 0 && model->scale != 0;
    sensor->tare_load_input = held->tare_load_input;
    sensor->tare_bias = held->tare_bias;
    sensor_keep_zero(model, sensor);
    return NULL;
}

const char *axis_restore(struct unit *unit, const double *words)
{
    const struct held_axis *held = (const struct held_axis *)words;
    const struct axis_config *config = (const struct axis_config *)unit->config;
    const struct actuator_coefficients *limits = &config->plan.actuator;
    /* A follower may stand beyond its limits, where the machine was at its start. */
    if (config->actuator.present && config->plan.leader < 0 &&
        (held->actuator_position < limits->min || held->actuator_position > limits->max))
        return "its position is not used, as it lies outside an actuator's limits";

    struct axis *axis = unit->state;
    struct axis_signals *signals = axis->signals;
    admittance_place(&axis->admittance, held->position);
    axis->admittance.motion.anchor = held->anchor;
    signals->in.admittance.connect_spring = held->spring_connected != 0;
    signals->out.admittance.setpoint.position = held->position;
    signals->out.admittance.spring_reference = held->anchor;
    signals->out.admittance.spring_connected = held->spring_connected != 0;
    actuator_state_place(&axis->actuator, limits,
                         (struct actuator_motion){held->actuator_position, 0});
    signals->in.actuator.demand = signals->out.actuator.position = held->actuator_position;
    return NULL;
}

/* The machine says where it is, and the force shows that no lost tare would push it. */
bool axis_needs_nothing_held(const struct unit_tick *common)
{
    struct axis_tick tick = axis_tick_of(*common);
    if (!axis_admits(tick.config))
        return tick.plan->leader >= 0;
    int slot = SLOT(in.admittance.measured_torque);
    double force = tick.plan->sensor.scale * input_peek(common, slot) + tick.axis->sensor.bias;
    return reference_is_known(common) && inputs_are_given(common, BIT(slot)) &&
           fabs(force) <= tick.plan->admittance.gains.dead_zone &&
           (!tick.config->actuator.present || tick.plan->leader >= 0);
}
