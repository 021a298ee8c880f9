#include "engine/axis/sensing.h"

#include "engine/commands.h"
#include "model/admittance/glide.h"

#define FORCE_SLOT SLOT(in.admittance.measured_torque)

double force_sign(const struct axis_tick *tick)
{
    const struct admittance_glide *glide = &tick->axis->admittance.glide;
    const struct admittance_gains *gains = &tick->plan->admittance.gains;
    return glide->ticks_left ? glide_gains(glide, gains).force_sign : gains->force_sign;
}

/* The world's sensor has whichever sign makes the axis give way to the hand. */
static double world_reading(const struct axis_tick *tick)
{
    const struct axis *axis = tick->axis;
    /* What this tick will publish: between two samples, `next` lies in the future. */
    struct actuator_motion machine = axis->actuator.next;
    if (axis->actuator.ticks_to_sample > 0)
        machine = (struct actuator_motion){tick->signals->out.actuator.position,
                                           tick->signals->out.actuator.velocity};
    if (!tick->config->actuator.present)
        machine = (struct actuator_motion){axis->admittance.motion.position,
                                           axis->admittance.motion.setpoint_velocity};
    double drivers[WORLD_SCRIPT_COUNT];
    for (int i = 0; i < WORLD_SCRIPT_COUNT; i++)
        drivers[i] = table_input(tick, FIRST_WORLD_TABLE + i);
    return copysign(1, force_sign(tick)) * world_step(&tick->plan->world,
                                                      &tick->axis->history->world, machine.position,
                                                      machine.velocity, drivers);
}

/* A waiting axis has no setpoint yet, but a tare there must take the same load off. */
static double machine_position(const struct axis_tick *tick)
{
    if (!unit_is(tick->unit, STATE_WAITING))
        return tick->axis->admittance.motion.position;
    if (reference_is_known(&tick->common) || isnan(tick->config->start_position))
        return tick->signals->in.admittance.reference.position;
    return tick->config->start_position;
}

double table_input(const struct axis_tick *tick, int which)
{
    bool driven = tick->plan->driven & BIT(which);
    return driven ? engine_signal(tick->common.engine, tick->plan->table_inputs[which]) : 0;
}

static void begin_tare(const struct axis_tick *tick)
{
    struct axis *axis = tick->axis;
    /* With the pressing force as its zero, it would press twice as hard. */
    if (axis->contact.is_pressing || axis->force_control.in_contact)
        unit_refuse(&tick->common, COMMAND_TARE, REFUSAL_PRESSING);
    else if (tare_is_accepted(&tick->common,
                              (struct tare_force){force_is_usable(tick), tick->plan->has_world}))
        sensor_tare(&tick->plan->sensor, &axis->sensor);
}

/* Before the reading is averaged in. */
static void watch_tare(const struct axis_tick *tick)
{
    struct axis *axis = tick->axis;
    struct sensor_state *sensor = &axis->sensor;
    if (!admittance_is_stopping(&axis->admittance))
        admittance_stop(&tick->plan->admittance, &axis->admittance,
                        tick->config->unit.plan.stop_ticks);
    /* A machine that is still braking loads the sensor with its own inertia. */
    if (admittance_is_stopping(&axis->admittance)) {
        sensor_tare(&tick->plan->sensor, sensor);
        sensor->tare_ticks_left++;
    }

    struct tare_force force = {sensor->tare_count || force_is_usable(tick), tick->plan->has_world};
    enum tare_verdict verdict = tare_watch(&tick->common, force, sensor->tare_ticks_left == 1);
    if (verdict == TARE_IS_DROPPED)
        sensor_abandon_tare(sensor);
    sensor->tare_ticks_left += verdict == TARE_WAITS;
}

bool axis_is_tared(const struct unit *unit)
{
    const struct sensor_state *sensor = &((const struct axis *)unit->state)->sensor;
    return sensor->is_tared || sensor->tare != 0;
}

void axis_drop_tare(struct unit *unit)
{
    struct axis *axis = unit->state;
    sensor_drop_tare(&axis->sensor);
    canceller_restart(&axis->history->canceller);
}

double sense_force(const struct axis_tick *tick)
{
    struct axis *axis = tick->axis;
    const struct sensor_model *sensor = &tick->plan->sensor;
    double *reading = &tick->signals->in.admittance.measured_torque;
    double load_input =
        sensor->load.driven ? table_input(tick, LOAD_TABLE) : machine_position(tick);
    if (tick->plan->has_world && !unit_is(tick->unit, STATE_WAITING))
        *reading = clamp(*reading + world_reading(tick), -LARGEST, LARGEST);
    if (unit_is_told(&tick->common, COMMAND_TARE))
        begin_tare(tick);
    bool was_taring = axis->sensor.tare_ticks_left;
    if (was_taring)
        watch_tare(tick);

    tick->unit->supervisor.calibrated_force =
        sensor_calibrate(sensor, &axis->sensor, *reading, force_is_usable(tick), load_input);
    double force = sensor_filter(sensor, &axis->sensor, tick->unit->supervisor.calibrated_force);
    if (was_taring && !axis->sensor.tare_ticks_left)
        canceller_restart(&tick->axis->history->canceller);
    tick->signals->out.sensor = (struct sensor_outputs){axis->sensor.tare_ticks_left > 0,
                                                        sensor->scale * axis->sensor.tare + 0.0};

    /* A reading too large to use counts as 0 for the model, but it is over any range. */
    double raw =
        tick->unit->warnings & WARNING(BAD_FORCE) ? input_peek(&tick->common, FORCE_SLOT) : 0;
    if (fabs(raw) > LARGEST)
        tick->unit->supervisor.calibrated_force = clamp(raw, -NO_LIMIT, NO_LIMIT);
    return force;
}
