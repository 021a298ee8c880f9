#include "engine/axis_config.h"

#include "base/hash.h"
#include "schema/value.h"
#include "schema/walk.h"

#define OWNER struct watchdog_params
static const struct param watchdog_rows[] = {
    {ROW("timeout", DURATION, OWNER, timeout), .fallback = "250ms", RANGE(0, 86400),
     .help = "A source that is silent for longer is fault 1; 0 is off"},
    {ROW("mode", CHOICE, OWNER, mode), .fallback = "heartbeat",
     .choices = (const char *const[]){"heartbeat", "write", NULL},
     .help = "What feeds it: a changed heartbeat, or any write"},
    {0},
};
#undef OWNER

#define OWNER struct supervision_params
static const struct param supervision_rows[] = {
    {ROW("guardedStart", BOOL, OWNER, guarded_start), .fallback = "false",
     .help = "run needs a rising edge after a start and after a cleared fault, the held setpoint "
             "outlasts a restart, and every start is at a live referencePVA/position"},
    {ROW("maxStep", NUMBER, OWNER, max_step), .unit = "m", NOT_NEGATIVE,
     .flags = ABOVE_MIN | UNBOUNDED,
     .help = "How far from where a polled drive is a valid setpoint may begin. Omitted: what the "
             "axis can move in four polls"},
    {ROW("maxLateness", DURATION, OWNER, max_lateness), .fallback = "100ms", RANGE(0, 86400),
     .help = "A later wake-up is fault 2; 0 is off"},
    {ROW("maxForce", NUMBER, OWNER, max_force), .unit = "N", .fallback = "0", NOT_NEGATIVE,
     .flags = UNBOUNDED, .help = "A larger force, before the filters, is fault 4; 0 is off"},
    {ROW("maxFollowingError", NUMBER, OWNER, max_following_error), .unit = "m", .fallback = "0",
     NOT_NEGATIVE, .flags = UNBOUNDED,
     .help = "A setpoint further from referencePVA/position is fault 5; 0 is off"},
    {ROW("oscillation", BOOL, OWNER, watches_oscillation), .fallback = "false",
     .help = "Sustained oscillation of the setpoint is fault 6"},
    {ROW("oscillationFrequency", NUMBER, OWNER, oscillation.min_frequency), .unit = "Hz",
     .fallback = "2", NOT_NEGATIVE, .flags = ABOVE_MIN,
     .help = "Slower swinging is taken to be meant"},
    {ROW("oscillationSpeed", NUMBER, OWNER, oscillation.min_speed), .unit = "m/s",
     .fallback = "0.005", NOT_NEGATIVE, .flags = ABOVE_MIN,
     .help = "A swing counts once it is this fast"},
    {ROW("oscillationCycles", INTEGER, OWNER, oscillation.cycles), .fallback = "5", RANGE(2, 10000),
     .help = "How many cycles make it sustained"},
    {ROW("trackReference", BOOL, OWNER, tracks_reference), .fallback = "false",
     .help = "While running but disabled, the setpoint follows referencePVA/position"},
    {TEXT_ROW("group", OWNER, group), .flags = IDENTIFIER | RESTART,
     .help = "Axes with the same group name stop together on a fault, and clear together"},
    {0},
};
#undef OWNER

/* One row for each input that is a level: commands and the heartbeat belong to a transport. */
static struct param connect_rows[INPUT_COUNT + 1];

__attribute__((constructor(SIGNAL_TABLE_PRIORITY + 1))) static void fill_connect_rows(void)
{
    struct param *row = connect_rows;
    for (int slot = 0; slot < INPUT_COUNT; slot++)
        if (signal_table[slot].kind == SIGNAL_NUMBER || signal_table[slot].kind == SIGNAL_FLAG)
            *row++ = (struct param){.key = signal_table[slot].path,
                                    .type = PARAM_TEXT,
                                    .offset = (size_t)slot * PATH_SIZE,
                                    .size = PATH_SIZE,
                                    .help = "Where this input comes from"};
}

#define OWNER struct axis_config
const struct param axis_rows[] = {
    {TEXT_ROW("name", OWNER, name), .flags = REQUIRED | IDENTIFIER | RESTART,
     .help = "Starts the axis's paths: up to 31 letters, digits, _ or -"},
    {ROW("source", CHOICE, OWNER, source), .flags = RESTART,
     .choices = (const char *const[]){"modbus", "shm", "none", NULL},
     .help = "Who writes its inputs. Omitted: the only transport configured. With none, run is "
             "always set"},
    {ROW("watchdog", GROUP, OWNER, watchdog), .members = watchdog_rows,
     .help = "Stops the axis when a source falls silent"},
    {ROW("supervision", GROUP, OWNER, supervision), .members = supervision_rows,
     .help = "Other reasons to stop"},
    {ROW("startPosition", NUMBER, OWNER, start_position), .unit = "m", ANY_VALUE,
     .help = "Where the machine is at the start, if no client writes referencePVA/position"},
    {ROW("stopTime", DURATION, OWNER, stop_time), .fallback = "100ms", RANGE(0, 60),
     .flags = ABOVE_MIN, .help = "The length of a controlled stop"},
    {ROW("retuneTime", DURATION, OWNER, retune_time), RANGE(0, 3600),
     .help = "This axis's own retuneTime"},
    {ROW("connect", GROUP, OWNER, connect), .members = connect_rows, .flags = RESTART,
     .help = "For an input's path below the axis: a signal's path, modbus, shm or DEVICE/VALUE"},
    {ROW("sensor", GROUP, OWNER, sensor), .members = sensor_rows,
     .help = "Conditions measuredTorque, ahead of the dead zone"},
    {ROW("admittance", GROUP, OWNER, admittance), .members = admittance_rows, .flags = OPTIONAL,
     .help = "The admittance model"},
    {ROW("actuator", GROUP, OWNER, actuator), .members = actuator_rows, .flags = OPTIONAL,
     .help = "The actuator model"},
    {ROW("world", GROUP, OWNER, world), .members = world_rows, .flags = OPTIONAL,
     .help = "A simulated hand and wall, whose force is added to measuredTorque"},
    {0},
};

bool axis_has_block(const struct axis_config *axis, enum block block)
{
    return block == BLOCK_AXIS ||
           (block == BLOCK_ADMITTANCE ? axis->admittance.present : axis->actuator.present);
}

static void hash_leaf(const struct visit *visit, void *hash)
{
    if (!param_is_leaf(visit->param))
        return;
    struct buffer text = {0};
    value_format(visit->param, visit->field, &text);
    *(uint64_t *)hash = hash_bytes(*(uint64_t *)hash, text.data, text.size + 1);
    buffer_free(&text);
}

static uint64_t hash_group(const struct param *group, const void *owner)
{
    uint64_t hash = HASH_START;
    param_walk(group, param_field(group, owner), "", hash_leaf, &hash);
    return hash;
}

/* Rounds up, but 100ms / 1ms is 100 even where the quotient is 100.00000000000001. */
static int64_t ticks_in(double duration, double period)
{
    return (int64_t)ceil(duration / period - 1e-9);
}

void axis_prepare(struct axis_config *axis, double period, double default_retune_time)
{
    struct axis_plan *plan = &axis->plan;
    plan->stop_ticks = (int64_t)greater((double)ticks_in(axis->stop_time, period), 1);
    plan->retune_ticks =
        ticks_in(isnan(axis->retune_time) ? default_retune_time : axis->retune_time, period);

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
        plan->actuator = actuator_fold(&axis->actuator.params, plan->sample_time);
    }
    plan->has_world = axis->world.present;
    if (axis->world.present)
        world_prepare(&plan->world, &axis->world, period);
}
