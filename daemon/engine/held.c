#include "engine/held.h"

#include "engine/tick.h"

struct held_axis engine_hold(const struct engine *engine, int index)
{
    const struct axis *axis = &engine->axes[index];
    const struct axis_plan *plan = &engine->config->axes[index].plan;
    const struct axis_outputs *out = &axis->signals.out;
    return (struct held_axis){.standing = axis->start.position_lost ? STANDING_LOST : out->valid,
                              .position = out->admittance.setpoint.position,
                              .anchor = out->admittance.spring_reference,
                              .spring_connected = out->admittance.spring_connected,
                              .actuator_position = out->actuator.position,
                              .tare = axis->sensor.tare,
                              .tare_scale = plan->sensor.scale,
                              .tare_origin = plan->force_origin,
                              .is_tared = axis->sensor.is_tared != 0,
                              .tare_load_input = axis->sensor.tare_load_input,
                              .tare_bias = axis->sensor.tare_bias,
                              .reference_has_moved = axis->start.reference_has_moved != 0,
                              .is_unchecked = axis->supervisor.fault == FAULT_RESTARTED};
}

bool held_axis_stop(const struct axis_config *config, struct held_axis *held)
{
    if (held->standing == STANDING_VALID)
        held->standing = STANDING_STOPPED;
    return held->tare != 0 || held->standing == STANDING_LOST ||
           (held->standing == STANDING_STOPPED && config->supervision.guarded_start);
}

void engine_lose_position(struct engine *engine, int index)
{
    engine->axes[index].start.needs_edge = engine->axes[index].start.position_lost = true;
}

static bool restore_tare(const struct axis_plan *plan, struct axis *axis,
                         const struct held_axis *held)
{
    if (held->tare != 0 && held->tare_scale != 0 &&
        (held->tare_scale != plan->sensor.scale || held->tare_origin != plan->force_origin))
        return false;
    axis->sensor.tare = held->tare;
    axis->sensor.is_tared = held->is_tared != 0;
    axis->sensor.tare_load_input = held->tare_load_input;
    axis->sensor.tare_bias = held->tare_bias;
    sensor_keep_zero(&plan->sensor, &axis->sensor);
    return true;
}

static void restore_setpoints(const struct axis_config *config, struct axis *axis,
                              const struct held_axis *held)
{
    bool was_stopped = held->standing == STANDING_STOPPED && held->is_unchecked == 0;
    axis->supervisor.state = was_stopped ? STATE_IDLE : STATE_FAULTED;
    axis->supervisor.fault = was_stopped ? FAULT_NONE : FAULT_RESTARTED;
    axis->start.resumes = was_stopped;
    admittance_place(&axis->admittance, held->position);
    axis->admittance.motion.anchor = held->anchor;
    axis->signals.in.admittance.connect_spring = held->spring_connected != 0;
    axis->signals.out.valid = 1;
    axis->signals.out.admittance.setpoint.position = held->position;
    axis->signals.out.admittance.spring_reference = held->anchor;
    axis->signals.out.admittance.spring_connected = held->spring_connected != 0;
    actuator_state_place(&axis->actuator, &config->plan.actuator,
                         (struct actuator_motion){held->actuator_position, 0});
    axis->signals.in.actuator.demand = held->actuator_position;
    axis->signals.out.actuator.position = held->actuator_position;
}

/* A follower may stand beyond its limits, where the machine was at its start. */
static bool actuator_fits(const struct axis_config *config, double position)
{
    return !config->actuator.present || config->plan.leader >= 0 ||
           (position >= config->plan.actuator.min && position <= config->plan.actuator.max);
}

const char *engine_restore(struct engine *engine, int index, const struct held_axis *held)
{
    const struct axis_config *config = &engine->config->axes[index];
    struct axis *axis = &engine->axes[index];
    const char *problem = NULL;
    if (!isfinite(held->position + held->anchor + held->actuator_position + held->tare +
                  held->tare_bias)) {
        engine_lose_position(engine, index);
        return "it is not used, as it is damaged";
    }
    axis->start.reference_has_moved = held->reference_has_moved != 0;
    if (!restore_tare(&config->plan, axis, held)) {
        axis->start.needs_edge = true; /* or the offset that was tared would push it */
        problem = "its tare is dropped, as the force's scale or source has changed; tare it again";
    }

    bool holds = held->standing == STANDING_VALID ||
                 (held->standing == STANDING_STOPPED && config->supervision.guarded_start);
    if (held->standing == STANDING_LOST) {
        engine_lose_position(engine, index);
    } else if (holds && !actuator_fits(config, held->actuator_position)) {
        engine_lose_position(engine, index);
        problem = "its position is not used, as it lies outside an actuator's limits";
    } else if (holds) {
        restore_setpoints(config, axis, held);
    }
    return problem;
}
