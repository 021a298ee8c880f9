/* The virtual clock, and the daemon's life in it. */
#include <stdlib.h>

#include "base/memory.h"
#include "config/load.h"
#include "plant/plant.h"
#include "support/suite.h"

#define PERIOD_NS NS_PER_MS

struct plant plant;

void plant_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_printf(&plant.story, "%.3f ", to_seconds(plant.now));
    buffer_vprintf(&plant.story, format, arguments);
    buffer_printf(&plant.story, "; ");
    va_end(arguments);
}

void plant_require(bool holds, const char *format, ...)
{
    if (holds)
        return;
    struct buffer what = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&what, format, arguments);
    va_end(arguments);
    ck_abort_msg("PLANT_SCENARIO=%ju at %.3f s: %s (state %g, fault %g, warnings %#jx). %.3000s",
                 (uintmax_t)plant.seed, to_seconds(plant.now), what.data,
                 plant_signal(SLOT(out.unit.state)), plant_signal(SLOT(out.unit.fault)),
                 (uintmax_t)plant_signal(SLOT(out.unit.warnings)), buffer_text(&plant.story));
}

double plant_signal(int slot)
{
    return plant.is_up ? engine_signal(plant.engine, (struct signal_ref){plant.axis, slot}) : NAN;
}

static void finish_retune(void)
{
    struct request *request = &plant.exchange->retune;
    if (!plant.next || atomic_load(&request->state) != REQUEST_DONE)
        return;
    struct config *unused = request->obstacle < 0 ? plant.running : plant.next;
    plant.running = request->obstacle < 0 ? plant.next : plant.running;
    plant.next = NULL;
    if (unused != plant.first)
        config_free(unused);
}

/* All but the drive's thread, which is the one that sleeps. */
static void run_until(int64_t end)
{
    for (; plant.next_tick <= end; plant.next_tick += PERIOD_NS) {
        plant.now = plant.next_tick;
        plant.pushed_at = plant.hand != 0 ? plant.now : plant.pushed_at;
        if (!plant.is_up)
            continue;
        struct error error;
        tick_run(plant.tick, &(struct wake){.time = plant.now, .elapsed = PERIOD_NS});
        finish_retune();
        ring_take(&plant.exchange->news, &(struct unit_news){0}, sizeof(struct unit_news));
        if (plant.now / PERIOD_NS % plant.setup.poll_ms != 0)
            continue;
        client_cycle();
        if (plant.setup.polls_sensor)
            device_session_poll(&plant.sessions[1], &error);
    }
    plant.now = end > plant.now ? end : plant.now;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
int __wrap_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *until,
                           struct timespec *left);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    *now = to_timespec(plant.now);
    return 0;
}

int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *until,
                           struct timespec *left)
{
    (void)clock, (void)flags, (void)left;
    run_until(until->tv_sec * NS_PER_S + until->tv_nsec);
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */

void plant_wait(double seconds)
{
    int64_t end = plant.now + to_ns(seconds), poll = plant.setup.poll_ms * NS_PER_MS;
    while (plant.is_up && plant.setup.polls_drive && plant.next_poll <= end) {
        struct error error;
        run_until(plant.next_poll);
        device_session_poll(&plant.sessions[0], &error);
        plant_require(!plant.sessions[0].writer.delivered_rest || plant.drive.velocity == 0,
                      "the daemon may exit with the drive at %g", plant.drive.velocity);
        plant.next_poll = (plant.now / poll + 1) * poll + PERIOD_NS / 2;
    }
    run_until(end);
}

static void describe_devices(struct buffer *yaml)
{
    const struct setup *setup = &plant.setup;
    const char *block = setup->has_follower ? "actuator" : "admittance/outputPVA";
    buffer_printf(yaml, "devices: [");
    if (setup->polls_drive)
        buffer_printf(
            yaml,
            "{name: drive, address: localhost, period: %dms, timeout: 50ms,\n"
            " read: [{name: position, address: 0, type: int32, scale: 1e-6}, {name: enabled}],\n"
            " write: [{signal: x/%s/position, address: 9, type: int32, scale: 1e-6},\n"
            "         {signal: x/%s/velocity}, {signal: x/valid}]},\n",
            setup->poll_ms, block, block);
    if (setup->polls_sensor)
        buffer_printf(
            yaml,
            "{name: sensor, address: localhost, period: %dms, read: [{name: force, address: 0}]}",
            setup->poll_ms);
    buffer_printf(yaml, "]\n");
}

static void describe_axis(struct buffer *yaml)
{
    const struct setup *setup = &plant.setup;
    const struct tuning_knobs *knobs = &plant.knobs;
    buffer_printf(yaml, "{name: x, startPosition: %.6f, supervision: {guardedStart: %d},\n",
                  setup->home, setup->guarded);
    buffer_printf(
        yaml, " connect: {%s%s%s%s},\n", setup->run_is_enable ? "run: drive/enabled, " : "",
        setup->polls_sensor ? "admittance/measuredTorque: sensor/force, " : "",
        setup->polls_drive && setup->reports ? "admittance/referencePVA/position: drive/position, "
                                             : "",
        setup->has_follower ? "actuator/demand: x/admittance/outputPVA/position" : "");
    if (setup->has_follower)
        buffer_printf(yaml, " actuator: {wn_fin: 150, z_fin: 1, fin_min: -9, fin_max: 9, "
                            "fin_act_0: 0, substeps: 2},\n");
    buffer_printf(yaml, " sensor: {notchFrequency: %g, offset: %g},\n", knobs->notch,
                  knobs->offset);
    buffer_printf(yaml,
                  " admittance: {massLookup: 2, dampingLookup: %g, measuredTorqueDeadZone: %g, "
                  "damperTorqueLimit: .inf,\n"
                  "  positionIntegrator: {outputMin: %g, outputMax: %g},\n"
                  "  velocityIntegrator: {outputMin: %g, outputMax: %g",
                  knobs->damping, knobs->dead_zone, -knobs->travel, knobs->travel, -knobs->speed,
                  knobs->speed);
    if (setup->limits_acceleration)
        buffer_printf(yaml, ", inputMin: %g, inputMax: %g", -TOP_ACCELERATION, TOP_ACCELERATION);
    buffer_printf(yaml, "}}},\n");
}

static struct config *load(int other_axes)
{
    struct buffer yaml = {0};
    buffer_printf(&yaml, "version: 1\nperiod: 1ms\nrecorder: {duration: 0}\n%s\n",
                  plant.setup.uses_shm ? "sharedMemory: {enable: true}" : "modbus: {}");
    describe_devices(&yaml);
    buffer_printf(&yaml, "axes: [%s", other_axes & 1 ? "{name: before, actuator: {}},\n" : "");
    describe_axis(&yaml);
    buffer_printf(&yaml, "%s]\n", other_axes & 2 ? "{name: after, actuator: {}}" : "");
    struct error error;
    struct config *config = config_load(
        &(struct config_source){.name = "plant", .text = yaml.data, .size = yaml.size}, &error);
    ck_assert_msg(config, "%s in\n%s", error.text, yaml.data);
    buffer_free(&yaml);
    return config;
}

void daemon_start(void)
{
    struct error error = {""};
    plant.first = plant.running = load(plant.knobs.other_axes);
    plant.axis = plant.knobs.other_axes & 1;
    plant.engine = engine_create(&plant.first->engine, false);
    plant.exchange = exchange_create(plant.first, &error);
    ck_assert_msg(plant.exchange, "%s", error.text);
    plant.retained =
        retained_open(plant.folder, plant.first, plant.engine, &plant.exchange->drives, &error);
    ck_assert_msg(plant.retained && retained_commit(plant.retained, &error), "%s", error.text);
    plant.tick = allocate(1, sizeof *plant.tick);
    tick_init(plant.tick, plant.exchange, plant.engine, plant.retained);
    tick_run(plant.tick, &(struct wake){.time = plant.now, .elapsed = PERIOD_NS});

    plant.sessions = allocate(2, sizeof *plant.sessions);
    if (plant.setup.polls_drive)
        device_session_open(&plant.sessions[0], plant.exchange, 0, &drive_driver, &error);
    if (plant.setup.polls_sensor)
        device_session_open(&plant.sessions[1], plant.exchange, plant.setup.polls_drive,
                            &sensor_driver, &error);
    int count = plant.first->engine.unit_count;
    plant.client.modbus =
        allocate(1, sizeof *plant.client.modbus + count * sizeof(struct input_port));
    for (int i = 0; i < count; i++)
        port_init(&plant.client.modbus->ports[i], &axis_signal_table);
    plant.next_poll = plant.now;
    plant.is_up = true;
    client_connect();
}

void daemon_end(bool orderly)
{
    atomic_store(&plant.exchange->shutdown, orderly);
    while (orderly && !atomic_load(&plant.exchange->at_rest))
        plant_wait(0.02);
    plant_wait(orderly ? 0.2 : 0);
    plant.is_up = false;
    /* A follower that a kill left short of its setpoint still gets there. */
    plant.drive.excused += drive_tolerance() + (plant.setup.has_follower ? TOP_SPEED * 2 / 150 : 0);
    client_leave();
    retained_close(plant.retained, orderly);
    for (int i = 0; i < 2; i++)
        if (plant.sessions[i].reader.handle)
            device_session_close(&plant.sessions[i]);
    free(plant.sessions);
    free(plant.client.modbus);
    tick_free(plant.tick);
    free(plant.tick);
    exchange_destroy(plant.exchange);
    engine_destroy(plant.engine);
    config_free(plant.next);
    if (plant.running != plant.first)
        config_free(plant.running);
    config_free(plant.first);
    plant.next = NULL;
}

void daemon_retune(void)
{
    while (plant.next)
        plant_wait(0.01);
    int count = plant.first->engine.unit_count;
    plant.exchange->retune.config = plant.next = load(plant.axis | (count > plant.axis + 1) << 1);
    atomic_store(&plant.exchange->retune.state, REQUEST_POSTED);
}

bool daemon_command(enum unit_command command)
{
    struct error error;
    return exchange_command(plant.exchange, plant.axis, command, &error);
}
