#include "engine/held.h"

struct held_axis engine_hold(const struct engine *engine, int axis)
{
    const struct axis_outputs *out = &engine->axes[axis].signals.out;
    return (struct held_axis){.valid = out->valid,
                              .position = out->admittance.setpoint.position,
                              .anchor = out->admittance.spring_reference,
                              .spring_connected = out->admittance.spring_connected,
                              .actuator_position = out->actuator.position,
                              .tare = engine->axes[axis].sensor.tare};
}

bool held_axis_fits(const struct axis_config *config, const struct held_axis *held)
{
    if (!isfinite(held->position + held->anchor + held->actuator_position + held->tare))
        return false;
    return !held->valid || !config->actuator.present ||
           (held->actuator_position >= config->plan.actuator.min &&
            held->actuator_position <= config->plan.actuator.max);
}

void engine_restore(struct engine *engine, int index, const struct held_axis *held)
{
    struct axis *axis = &engine->axes[index];
    axis->sensor.tare = held->tare;
    if (!held->valid)
        return;

    axis->supervisor.state = STATE_FAULTED;
    axis->supervisor.fault = FAULT_RESTARTED;
    admittance_place(&axis->admittance, held->position);
    axis->admittance.motion.anchor = held->anchor;
    axis->signals.in.admittance.connect_spring = held->spring_connected != 0;
    axis->signals.out.valid = 1;
    axis->signals.out.admittance.setpoint.position = held->position;
    axis->signals.out.admittance.spring_reference = held->anchor;
    axis->signals.out.admittance.spring_connected = held->spring_connected != 0;
    axis->actuator.next.position = held->actuator_position;
    axis->signals.in.actuator.demand = held->actuator_position;
    axis->signals.out.actuator.position = held->actuator_position;
}
