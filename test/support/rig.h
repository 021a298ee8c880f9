/*
 * The engine in virtual time, from YAML text, with one client for each axis. There is one rig at
 * a time: starting another ends the last.
 */
#pragma once

#include "config/config.h"
#include "engine/axis/kind.h"
#include "engine/engine.h"
#include "engine/port.h"
#include "schema/warning.h"
#include "support/suite.h"

/* For loops: unlike ck_assert it costs nothing while it holds. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg(__VA_ARGS__);                                                             \
    } while (0)

#define FORCE "x/admittance/measuredTorque"
#define OFFSET "x/admittance/inputPVA/position"
#define JOG "x/admittance/inputPVA/velocity"
#define REFERENCE "x/admittance/referencePVA/position"
#define SPRING "x/admittance/connectSpringReferencePosition"
#define DISABLE "x/admittance/disable"
#define DEMAND "x/actuator/demand"

/* Admittance keys, then axis keys. */
#define SPEED_LIMIT "velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}"
#define TRAVEL "positionIntegrator: {outputMin: -0.1, outputMax: 0.1}"
#define ACTUATOR                                                                                   \
    "actuator: {wn_fin: 150, z_fin: 0.7, fin_min: -1, fin_max: 1, fin_maxrate: 1, substeps: 4}"
#define FOLLOWER ACTUATOR ", connect: {actuator/demand: x/admittance/outputPVA/position}"

enum rig_mode {
    OFFLINE,   /* as simulate runs it: run is set from the start */
    AS_DAEMON, /* with a watchdog, and nothing written yet */
};

struct rig {
    struct config *config;
    struct engine *engine;
    struct input_frame frame;
    uint64_t silent; /* bit per axis whose client has stopped advancing its heartbeat */
    /* The first axis's outputs. */
    const struct unit_outputs *axis;
    const struct admittance_outputs *model;
    const struct pva *setpoint, *actuator;
};

extern struct rig rig;

void rig_start(enum rig_mode mode, const char *yaml);
void rig_start_file(enum rig_mode mode, const char *path);

/*
 * A list of axes at 1 ms, with Modbus. They may use *plain: M 4, D 80, no dead zone and no limits,
 * and a positive force moves the positive way.
 */
void rig_start_axes(enum rig_mode mode, const char *format, ...) PRINTF_LIKE(2, 3);
/* Axis x, with more keys for the axis and for its plain admittance model. */
void rig_start_axis(enum rig_mode mode, const char *axis_keys, const char *admittance_keys);
/* The same, offline and with no axis keys. */
void rig_start_model(const char *admittance_keys);
/* The same as the daemon runs it, and running at 0. */
void rig_start_running(const char *axis_keys, const char *admittance_keys);

void rig_write(const char *path, double value);
double rig_read(const char *path);
/* A rising edge, and the tick that takes it. */
void rig_command(const char *path);

void rig_tick(void);

struct motion_extremes {
    struct range position, velocity;
    double position_step, velocity_step; /* the largest in one tick, in size */
};

/* What the first axis did during a run. */
struct extremes {
    struct motion_extremes setpoint, actuator;
    uint64_t warnings;
};

struct extremes rig_run(int ticks);
/* Writes the first axis's force, and runs. */
struct extremes rig_push(double force, int ticks);
/* The ticks until the first axis has that state; fails after a virtual minute. */
int rig_run_until(enum unit_state state);

/* Both return false if an actuator lies outside its new limits. Settings add up. */
bool rig_reload(const char *yaml);
bool rig_set(const char *path, const char *value);

#define assert_near(value, expected, tolerance) ck_assert_double_eq_tol(value, expected, tolerance)
#define assert_exactly(value, expected) ck_assert_double_eq(value, expected)
#define assert_warns(name) ck_assert((UINT64_C(1) << WARN_##name) & warnings_in(rig.axis))
