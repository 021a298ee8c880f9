#include "engine/axis/config.h"

#include "schema/digest.h"

#define OWNER struct axis_config
static const struct param supervision_rows[] = {
    {ROW("guardedStart", BOOL, OWNER, unit.supervision.guarded_start), .fallback = "false",
     .help = "run needs a rising edge after a start and after a cleared fault, the held setpoint "
             "outlasts a restart, and every start is at a live referencePVA/position"},
    UNIT_LIMIT_ROWS("m"),
    OSCILLATION_ROWS(OWNER),
    {ROW("trackReference", BOOL, OWNER, tracks_reference), .fallback = "false",
     .help = "While running but disabled, the setpoint follows referencePVA/position"},
    UNIT_GROUP_ROW,
    {0},
};

static struct param connect_rows[AXIS_INPUT_COUNT + 1];

__attribute__((constructor(SIGNAL_TABLE_PRIORITY + 1))) static void fill_connect_rows(void)
{
    connect_rows_fill(connect_rows, &axis_signal_table);
}

const struct param axis_rows[] = {
    UNIT_HEAD_ROWS(supervision_rows),
    {ROW("startPosition", NUMBER, OWNER, start_position), .unit = "m", ANY_VALUE,
     .help = "Where the machine is at the start, if no client writes referencePVA/position"},
    UNIT_TIMING_ROWS,
    UNIT_CONNECT_ROW(OWNER, connect_rows),
    {ROW("sensor", GROUP, OWNER, sensor), .members = sensor_rows,
     .help = "Conditions measuredTorque, ahead of the dead zone"},
    {ROW("admittance", GROUP, OWNER, admittance), .members = admittance_rows,
     .flags = OPTIONAL | IN_PRESETS, .help = "The admittance model"},
    {ROW("actuator", GROUP, OWNER, actuator), .members = actuator_rows, .flags = OPTIONAL,
     .help = "The actuator model"},
    {ROW("world", GROUP, OWNER, world), .members = world_rows, .flags = OPTIONAL,
     .help = "A simulated hand, wall and load, whose force is added to measuredTorque"},
    {ROW("gravity", NUMBER, OWNER, gravity), .unit = "m/s²", .fallback = "-9.81", ANY_VALUE,
     .help = "What a kilogram of payloadMass weighs, toward rising positions"},
    {ROW("forceControl", GROUP, OWNER, force_control), .members = force_control_rows,
     .flags = OPTIONAL | IN_PRESETS, .help = "How forceTarget finds a surface and presses on it"},
    {ROW("stabilizer", GROUP, OWNER, stabilizer), .members = stabilizer_rows, .flags = IN_PRESETS,
     .help = "Calms a swing against a stiff grip or surface"},
    {0},
};

static uint64_t hash_group(const struct param *group, const void *owner)
{
    return param_hash(group, param_field(group, owner));
}

void axis_prepare(struct axis_config *axis, double period, double default_retune_time)
{
    struct axis_plan *plan = &axis->plan;
    unit_prepare(&axis->unit,
                 (axis->admittance.present ? BIT(BLOCK_ADMITTANCE) : 0) |
                     (axis->actuator.present ? BIT(BLOCK_ACTUATOR) : 0),
                 period, default_retune_time);
    axis->unit.plan.has_start_position = !isnan(axis->start_position);
    axis->unit.plan.unused_homes = (axis->admittance.present ? 0 : BIT(HOME_CANCELLER)) |
                                   (axis->world.present ? 0 : BIT(HOME_WORLD));

    if (axis->admittance.present) {
        admittance_prepare(&plan->admittance, &axis->admittance, period);
        sensor_prepare(&plan->sensor, &axis->sensor, period);
        plan->canceller = axis->admittance.canceller;
        plan->canceller.slow_samples = (int)clamp(
            plan->canceller.slow_samples, CANCELLER_MIN_SLOW_SAMPLES, CANCELLER_MAX_SAMPLES);
        plan->admittance_hash = hash_group(param_find(axis_rows, "admittance"), axis);
        plan->sensor_hash = hash_group(param_find(axis_rows, "sensor"), axis);
        plan->canceller_hash = hash_group(param_find(admittance_rows, "anc"), &axis->admittance);
    }
    if (axis->actuator.present) {
        double wanted = axis->actuator.params.sampling_time;
        plan->sample_ticks = wanted > 0 ? llround(wanted / period) : 1;
        plan->sample_time = wanted > 0 ? wanted : period;
        plan->actuator = actuator_prepare(&axis->actuator.params, plan->sample_time);
    }
    plan->has_world = axis->world.present;
    if (axis->world.present)
        world_prepare(&plan->world, &axis->world, axis->gravity, period);
}

/* By how many seconds admitd itself makes a slowly changing force late. */
static double own_lag(const struct axis_config *axis, bool follows_itself)
{
    const struct axis_plan *plan = &axis->plan;
    double dt = plan->admittance.dt, lag = dt / greater(plan->sensor.lowpass_share, TINY) - dt;
    if (axis->sensor.notch_frequency > 0)
        lag += plan->sensor.notch_damping / (2 * M_PI * axis->sensor.notch_frequency);
    if (follows_itself)
        lag += plan->actuator.damping / plan->actuator.stiffness + plan->sample_time - dt;
    return lesser(lag, LARGEST);
}

void axis_prepare_contact(struct axis_config *axis, bool follows_itself)
{
    struct axis_plan *plan = &axis->plan;
    if (!axis->admittance.present)
        return;
    double lag = own_lag(axis, follows_itself), dt = plan->admittance.dt;
    if (axis->force_control.present)
        force_control_prepare(&plan->force_control, &axis->force_control, lag, dt);
    stabilizer_prepare(&plan->stabilizer, &axis->stabilizer, lag, dt);
    slot_mask inputs = low_bits(CONTACT_INPUTS_END) & ~low_bits(SLOT(in.contact));
    plan->always_in_contact_step = plan->admittance.max_jerk > 0 || axis->stabilizer.enable ||
                                   (axis->unit.plan.from_signals & inputs);
}
