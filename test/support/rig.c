#include "support/rig.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "config/document.h"
#include "config/listing.h"
#include "config/load.h"
#include "config/paths.h"

#define PREAMBLE                                                                                   \
    "version: 1\nperiod: 1ms\nmodbus: {}\n"                                                        \
    "templates: &plain {massLookup: 4, dampingLookup: 80, positionCoefficientLookup: 1,\n"         \
    "  useNegativeCoefficients: true, measuredTorqueDeadZone: 0, springTorqueLimit: .inf,\n"       \
    "  damperTorqueLimit: .inf, velocityIntegrator: {outputMin: -.inf, outputMax: .inf}}\n"

struct rig rig;

static char *loaded_yaml;
static struct setting settings[16];
static int setting_count;
static struct client {
    struct input_port port;
    struct port_counts seen;
} clients[MAX_AXES];

static struct config *load(const char *yaml, enum rig_mode mode)
{
    char *copy = duplicate(yaml);
    free(loaded_yaml);
    loaded_yaml = copy;

    struct error error;
    struct config *config =
        config_load(&(struct config_source){"rig", copy, strlen(copy),
                                            mode == OFFLINE ? FOR_SIMULATION : FOR_MACHINE,
                                            settings, setting_count, NULL},
                    &error);
    REQUIRE(config, "%s in\n%.2000s", error.text, copy);
    return config;
}

static void write_slot(int axis, int slot, double value)
{
    double values[AXIS_INPUT_COUNT] = {0};
    values[slot] = value;
    port_write(&clients[axis].port, &axis_signal_table, values, BIT(slot),
               BIT(SLOT(in.admittance.measured_torque)));
}

void rig_start(enum rig_mode mode, const char *yaml)
{
    engine_destroy(rig.engine);
    config_free(rig.config);
    for (; setting_count; setting_count--) {
        free(settings[setting_count - 1].path);
        free(settings[setting_count - 1].value);
    }

    rig = (struct rig){.config = load(yaml, mode)};
    rig.engine = engine_create(&rig.config->engine, mode == OFFLINE);
    rig.axis = rig.engine->units[0].out;
    rig.model = &engine_axis(rig.engine, 0)->signals->out.admittance;
    rig.setpoint = &rig.model->setpoint;
    rig.actuator = &engine_axis(rig.engine, 0)->signals->out.actuator;
    frame_init(&rig.frame, &rig.config->engine);
    for (int axis = 0; axis < rig.config->engine.unit_count; axis++) {
        clients[axis] = (struct client){0};
        port_init(&clients[axis].port, &axis_signal_table);
        if (mode == OFFLINE)
            write_slot(axis, SLOT(in.unit.run), 1);
    }
}

void rig_start_file(enum rig_mode mode, const char *path)
{
    struct buffer yaml = {0};
    struct error error;
    REQUIRE(file_read(path, DOCUMENT_MAX_BYTES, &yaml, &error), "%s", error.text);
    rig_start(mode, buffer_text(&yaml));
    buffer_free(&yaml);
}

void rig_start_axes(enum rig_mode mode, const char *format, ...)
{
    struct buffer yaml = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_printf(&yaml, PREAMBLE "axes: [");
    buffer_vprintf(&yaml, format, arguments);
    buffer_printf(&yaml, "]\n");
    va_end(arguments);
    rig_start(mode, yaml.data);
    buffer_free(&yaml);
}

void rig_start_axis(enum rig_mode mode, const char *axis_keys, const char *admittance_keys)
{
    rig_start_axes(mode, "{name: x, admittance: {<<: *plain, %s}, %s}", admittance_keys, axis_keys);
}

void rig_start_model(const char *admittance_keys)
{
    rig_start_axis(OFFLINE, "", admittance_keys);
}

void rig_start_running(const char *axis_keys, const char *admittance_keys)
{
    rig_start_axis(AS_DAEMON, axis_keys, admittance_keys);
    rig_write(REFERENCE, 0);
    rig_write("x/run", 1);
    rig_tick();
    assert_exactly(rig.axis->state, STATE_RUNNING);
}

static struct signal_ref find_signal(const char *path)
{
    struct signal_ref signal;
    struct error error;
    REQUIRE(config_find_signal(rig.config, path, &signal, &error), "%s", error.text);
    return signal;
}

void rig_write(const char *path, double value)
{
    struct signal_ref signal = find_signal(path);
    REQUIRE(signal.slot < AXIS_INPUT_COUNT, "%s is an output", path);
    write_slot(signal.unit, signal.slot, value);
}

double rig_read(const char *path)
{
    return engine_signal(rig.engine, find_signal(path));
}

void rig_command(const char *path)
{
    rig_write(path, 0);
    rig_write(path, 1);
    rig_tick();
}

static void gather(int axis)
{
    const struct axis_config *config = axis_at(&rig.config->engine, axis);
    struct unit_frame *frame = &rig.frame.units[axis];
    struct client *client = &clients[axis];
    const struct port_counts *counts = &client->port.counts;
    if (!(rig.silent & BIT(axis)))
        write_slot(axis, SLOT(in.unit.heartbeat), client->port.value[SLOT(in.unit.heartbeat)] == 0);

    FOR_EACH_BIT (slot, client->port.given)
        frame->value[slot] = client->port.value[slot];
    frame->given = client->port.given;
    frame->commands |= port_commands(counts, &client->seen);
    bool fed = config->unit.watchdog.mode == WATCHDOG_WRITE ? counts->writes != client->seen.writes
                                                            : counts->beats != client->seen.beats;
    frame->fed = fed ? BIT(config->unit.plan.source) : 0;
    client->seen = *counts;
}

void rig_tick(void)
{
    for (int axis = 0; axis < rig.config->engine.unit_count; axis++)
        gather(axis);
    engine_step(rig.engine, &rig.frame);

    for (int axis = 0; axis < rig.config->engine.unit_count; axis++)
        rig.frame.units[axis].events = rig.frame.units[axis].commands = 0;
    rig.frame.elapsed = rig.config->period;
    rig.frame.lateness = 0;
}

static struct range including(struct range range, double value)
{
    return (struct range){lesser(range.min, value), greater(range.max, value)};
}

static void note_motion(struct motion_extremes *seen, struct pva before, struct pva now)
{
    seen->position = including(seen->position, now.position);
    seen->velocity = including(seen->velocity, now.velocity);
    seen->position_step = greater(seen->position_step, fabs(now.position - before.position));
    seen->velocity_step = greater(seen->velocity_step, fabs(now.velocity - before.velocity));
}

struct extremes rig_run(int ticks)
{
    struct motion_extremes none = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}, 0, 0};
    struct extremes seen = {none, none, 0};
    for (int i = 0; i < ticks; i++) {
        struct pva setpoint = *rig.setpoint, actuator = *rig.actuator;
        rig_tick();
        for (int slot = 0; slot < AXIS_SIGNAL_COUNT; slot++)
            REQUIRE(isfinite(rig.engine->units[0].signals[slot]), "%s is not finite",
                    axis_signal_table.at[slot].path);
        note_motion(&seen.setpoint, setpoint, *rig.setpoint);
        note_motion(&seen.actuator, actuator, *rig.actuator);
        seen.warnings |= warnings_in(rig.axis);
    }
    return seen;
}

struct extremes rig_push(double force, int ticks)
{
    write_slot(0, SLOT(in.admittance.measured_torque), force);
    return rig_run(ticks);
}

int rig_run_until(enum unit_state state)
{
    int ticks = 0;
    for (; rig.axis->state != state; ticks++) {
        REQUIRE(ticks * rig.config->period < 60, "never %s", state_names[state]);
        rig_tick();
    }
    return ticks;
}

bool rig_reload(const char *yaml)
{
    struct config *next = load(yaml, rig.engine->offline ? OFFLINE : AS_DAEMON);
    struct error error;
    REQUIRE(config_allows_retune(rig.config, next, &error), "%s", error.text);
    if (engine_retune_obstacle(rig.engine, &next->engine) >= 0) {
        config_free(next);
        return false;
    }
    engine_retune(rig.engine, &next->engine);
    config_free(rig.config);
    rig.config = next;
    return true;
}

bool rig_set(const char *path, const char *value)
{
    ck_assert_int_lt(setting_count, COUNT_OF(settings));
    settings[setting_count++] = (struct setting){duplicate(path), duplicate(value)};
    return rig_reload(loaded_yaml);
}
