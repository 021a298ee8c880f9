/*
 * A machine that the daemon knows only through its transports, in virtual time: a drive that obeys
 * `valid`, a force sensor, and a client. The daemon's side is its real tick, device sessions and
 * retained state; only the threads, the sockets and the clock are missing.
 */
#pragma once

#include "engine/axis/signals.h"
#include "rt/tick.h"
#include "support/random.h"
#include "transport/device/session.h"

#define TOP_SPEED 0.25 /* no tuning in a scenario allows more */
#define TOP_ACCELERATION 2.0
#define DEAD_ZONE 0.5

/* Fixed for one scenario. */
struct setup {
    bool guarded, limits_acceleration, has_follower;
    bool polls_drive;   /* else the client passes the setpoint on, as a PLC does */
    bool reports;       /* the drive's position reaches referencePVA/position */
    bool run_is_enable; /* else the client writes run */
    bool polls_sensor;  /* else the client writes the force */
    bool uses_shm;      /* else Modbus */
    int poll_ms;
    double home; /* where the machine stands at first, and startPosition */
    double bias; /* what the sensor reads when nobody pushes */
};

/* What a retune or an edit of the file can change. */
struct tuning_knobs {
    double speed, damping, dead_zone, travel, notch, offset;
    int other_axes; /* bit 0: one before x; bit 1: one after it */
};

enum cable {
    CABLE_GOOD,
    CABLE_PULLED,
    CABLE_LOSES_REPLIES,
    CABLE_REFUSES_WRITES,
};

struct drive_model {
    enum cable cable;
    bool enabled;
    double position;
    bool valid;
    double setpoint, velocity; /* its registers */
    int64_t written_at;
    int smooth_writes; /* in a row, all valid and on time */
    double last_step, last_dt, last_state;
    double excused; /* for each time that it has been apart from its setpoint */
    double unasked; /* motion since nobody has pushed */
};

struct client_model {
    bool is_silent, is_attached, gives_offset;
    bool run;
    double offset;
    struct modbus_inputs *modbus;
    struct shm_inputs *block;
    uint64_t writes, run_rises;
    bool wrote_run;
};

struct plant {
    uint64_t seed;
    struct setup setup;
    struct tuning_knobs knobs;
    struct buffer story; /* what has happened, for the failure's message */
    const char *folder;
    int64_t now, pushed_at;
    double hand;
    bool sensor_is_dead;
    struct drive_model drive;
    struct client_model client;

    /* The daemon, while it runs. */
    bool is_up;
    int axis;
    struct config *first, *running, *next;
    struct exchange *exchange;
    struct engine *engine;
    struct retained *retained;
    struct tick *tick;
    struct device_session *sessions; /* the drive's, then the sensor's */
    int64_t next_tick, next_poll;
};

extern struct plant plant;

/* drive.c */

extern const struct device_driver drive_driver, sensor_driver;
/* The drive gets new registers; this checks what it sees. */
void drive_take(bool valid, const double *position, double velocity);
void drive_enable(bool enabled);
double drive_tolerance(void);

/* client.c */

void client_connect(void);
void client_leave(void);
void client_cycle(void);

/* host.c */

void plant_note(const char *format, ...) PRINTF_LIKE(1, 2);
void plant_require(bool holds, const char *format, ...) PRINTF_LIKE(2, 3);
void plant_wait(double seconds);
double plant_signal(int slot);

void daemon_start(void);
void daemon_end(bool orderly);
void daemon_retune(void);
/* As admitctl would; false if it is refused. */
bool daemon_command(enum unit_command command);
