#include "engine/tick.h"
#include "model/admittance/glide.h"

#define FORCE_SLOT SLOT(in.admittance.measured_torque)
/* With a watchdog up to this short, a tare waits to hear from its source once more. */
#define CONFIRMED_WITHIN_SECONDS 1.0

/* The world's sensor has whichever sign makes the axis give way to the hand. */
static double world_reading(const struct axis_tick *tick, double hand_input)
{
    const struct axis *axis = tick->axis;
    /* What this tick will publish: between two samples, `next` lies in the future. */
    struct actuator_motion machine = axis->actuator.next;
    if (axis->actuator.ticks_to_sample > 0)
        machine = (struct actuator_motion){axis->signals.out.actuator.position,
                                           axis->signals.out.actuator.velocity};
    if (!tick->config->actuator.present)
        machine = (struct actuator_motion){axis->admittance.motion.position,
                                           axis->admittance.motion.setpoint_velocity};
    double sign = glide_gains(&axis->admittance.glide, &tick->plan->admittance.gains).force_sign;
    return copysign(1, sign) * world_step(&tick->plan->world,
                                          &tick->engine->histories[tick->index].world,
                                          machine.position, machine.velocity, hand_input);
}

/* A waiting axis has no setpoint yet, but a tare there must take the same load off. */
static double machine_position(const struct axis_tick *tick)
{
    if (!axis_is(tick->axis, STATE_WAITING))
        return tick->axis->admittance.motion.position;
    if (reference_is_known(tick) || isnan(tick->config->start_position))
        return tick->axis->signals.in.admittance.reference.position;
    return tick->config->start_position;
}

/* A force that nobody has written is no reading of 0, which an offset would turn into a push. */
static bool force_is_usable(const struct axis_tick *tick)
{
    return !(tick->axis->warnings & WARNING(BAD_FORCE)) &&
           (tick->plan->has_world || input_is_given(tick, FORCE_SLOT));
}

double table_input(const struct axis_tick *tick, int which)
{
    bool driven = tick->plan->driven & BIT(which);
    return driven ? engine_signal(tick->engine, tick->plan->drivers[which]) : 0;
}

static bool force_is_live(const struct axis_tick *tick)
{
    return tick->plan->has_world || input_is_live(tick, FORCE_SLOT);
}

static void begin_tare(const struct axis_tick *tick)
{
    if (!force_is_usable(tick) || !force_is_live(tick)) {
        axis_refuse(tick, EVENT_TARE,
                    force_is_usable(tick) ? REFUSAL_FORCE_SILENT : REFUSAL_NO_FORCE);
        return;
    }
    int source = tick->plan->routes[FORCE_SLOT].source;
    double timeout = tick->config->watchdog.timeout;
    bool has_commanded = source == tick->plan->source && !(tick->frame->events & EVENT_BY_OPERATOR);
    tick->axis->tare_is_unconfirmed = !has_commanded && source != SOURCE_NONE &&
                                      !tick->plan->has_world && timeout > 0 &&
                                      timeout <= CONFIRMED_WITHIN_SECONDS;
    sensor_tare(&tick->plan->sensor, &tick->axis->sensor);
}

/* Before the reading is averaged in. */
static void watch_tare(const struct axis_tick *tick)
{
    struct axis *axis = tick->axis;
    struct sensor_state *sensor = &axis->sensor;
    if (!admittance_is_stopping(&axis->admittance))
        admittance_stop(&tick->plan->admittance, &axis->admittance, tick->plan->stop_ticks);
    /* A machine that is still braking loads the sensor with its own inertia. */
    if (admittance_is_stopping(&axis->admittance)) {
        sensor_tare(&tick->plan->sensor, sensor);
        sensor->tare_ticks_left++;
    }

    if (tick->frame->fed & BIT(tick->plan->routes[FORCE_SLOT].source))
        axis->tare_is_unconfirmed = false;
    if (sensor->tare_ticks_left > 1)
        return;
    bool has_reading = sensor->tare_count || force_is_usable(tick);
    if (!has_reading || (axis->tare_is_unconfirmed && !force_is_live(tick))) {
        sensor_abandon_tare(sensor);
        axis_refuse(tick, EVENT_TARE, has_reading ? REFUSAL_FORCE_SILENT : REFUSAL_NO_FORCE);
    } else if (axis->tare_is_unconfirmed) {
        sensor->tare_ticks_left++;
    }
}

double sense_force(const struct axis_tick *tick)
{
    struct axis *axis = tick->axis;
    const struct sensor_model *sensor = &tick->plan->sensor;
    double *reading = &axis->signals.in.admittance.measured_torque;
    double load_input =
        sensor->load.driven ? table_input(tick, LOAD_DRIVER) : machine_position(tick);
    if (tick->plan->has_world && !axis_is(axis, STATE_WAITING))
        *reading = clamp(*reading + world_reading(tick, table_input(tick, HAND_DRIVER)), -LARGEST,
                         LARGEST);
    if (tick->frame->events & EVENT_TARE)
        begin_tare(tick);
    bool was_taring = axis->sensor.tare_ticks_left;
    if (was_taring)
        watch_tare(tick);

    axis->supervisor.calibrated_force =
        sensor_calibrate(sensor, &axis->sensor, *reading, force_is_usable(tick), load_input);
    double force = sensor_filter(sensor, &axis->sensor, axis->supervisor.calibrated_force);
    if (was_taring && !axis->sensor.tare_ticks_left)
        canceller_restart(&tick->engine->histories[tick->index].canceller);
    axis->signals.out.sensor = (struct sensor_outputs){axis->sensor.tare_ticks_left > 0,
                                                       sensor->scale * axis->sensor.tare + 0.0};

    /* A reading too large to use counts as 0 for the model, but it is over any range. */
    double raw = input_peek(tick, FORCE_SLOT);
    if (fabs(raw) > LARGEST)
        axis->supervisor.calibrated_force = clamp(raw, -NO_LIMIT, NO_LIMIT);
    return force;
}
