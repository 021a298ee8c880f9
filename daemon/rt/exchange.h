/* Everything that passes between the tick and the other threads. The tick never waits for any. */
#pragma once

#include "engine/port.h"
#include "rt/board.h"
#include "rt/device_health.h"
#include "rt/drives.h"
#include "rt/histogram.h"
#include "rt/ring.h"
#include "rt/trace.h"
#include "rt/triple_buffer.h"

/* What all Modbus clients together have written. The tick gets each port cut to its port_size. */
struct modbus_inputs {
    uint64_t paces;            /* writes that included the first unit's heartbeat */
    struct input_port ports[]; /* one for each unit */
};

/* What a device last said. */
struct device_inputs {
    uint64_t good_polls; /* a rise feeds the watchdog of every unit that uses the device */
    uint64_t alarms;     /* a rise stops them, even if the alarm has ended since */
    uint64_t paces;      /* readings that were to trigger a tick */
    uint64_t zeroings, possible_zeroings; /* a rise outdates the tares of its force, or may */
    bool has_values, is_alarmed;
    bool is_behind;                  /* the units that it is sent must wait for it */
    double value[MAX_DEVICE_VALUES]; /* in the order of its read list, scaled */
};

/* A unit's link to its shared-memory writer. The server owns it in FREE, the tick otherwise. */
struct writer_link {
    _Atomic enum link_state {
        LINK_FREE,
        LINK_ATTACHED, /* set by the server, after `block` */
        LINK_LEAVING,  /* set by the server; the tick reads once more, then sets FREE */
    } state;
    struct shm_inputs *block;
};

/* A mailbox: one request at a time, from one thread. */
struct request {
    _Atomic enum request_state {
        REQUEST_NONE,
        REQUEST_POSTED,
        REQUEST_TAKEN,
        REQUEST_DONE, /* the tick that carried it out has been posted on the board */
    } state;
    const struct config *config; /* to retune to */
    int unit;
    enum unit_command command;

    int obstacle; /* from engine_retune_obstacle */
    enum refusal refusal;
};

#define NO_COMMAND (-1)

/* A change of a unit's state, fault or preset, or a command and what became of it. */
struct unit_news {
    int unit, state, fault, preset;
    int command, refusal; /* `command` is an enum unit_command, or NO_COMMAND */
    double fault_detail;
};

struct exchange {
    /* As at the start. Other threads may rely only on what needs a restart to change. */
    const struct config *config;

    /* To the tick. */
    struct triple_buffer modbus;
    struct doorbell modbus_doorbell;
    struct triple_buffer devices[MAX_DEVICES];
    struct doorbell device_doorbell;
    struct writer_link writers[MAX_UNITS];
    struct request retune, command; /* apart, as a retune may wait for a unit to brake */
    _Atomic bool shutdown;

    struct drives drives;

    /* From the tick. */
    struct board board;
    int paced_fd; /* an eventfd, written when a tick has used a new Modbus pace */
    _Atomic uint32_t answered_paces; /* a futex, for a pacing device that is written to */
    struct ring news;
    struct trace trace;
    _Atomic uint64_t warnings_seen[MAX_UNITS]; /* the reader clears them */
    struct histogram lateness, compute_time;
    _Atomic bool at_rest; /* after a shutdown request */

    /* Between the other threads. */
    struct device_health *device_health; /* one for each device */
    _Atomic bool is_realtime, reload_refused;
    _Atomic double watchdog_timeouts[MAX_UNITS]; /* of the running tuning */
};

struct exchange *exchange_create(const struct config *config, struct error *error);
void exchange_destroy(struct exchange *exchange);

/* With clock: input, a first unit on Modbus, and no device that paces. */
bool exchange_is_paced_by_modbus(const struct exchange *exchange);

/*
 * The Modbus thread's: hands its inputs to the next tick, and triggers that tick if the clock is
 * paced by Modbus and `paces` has risen. A view whose facts.paces has reached it is the answer.
 */
void exchange_publish_modbus(struct exchange *exchange, const struct modbus_inputs *inputs);

/* A device's thread's: the same, for the device that paces. */
void exchange_publish_device(struct exchange *exchange, int device,
                             const struct device_inputs *inputs);
/* Returns once the board holds the tick that used that pace, or after two periods. */
void exchange_await_answer(struct exchange *exchange, uint64_t paces);

/* As explain_fault, with the cause that a device has given. Not for the tick. */
void exchange_explain_fault(const struct exchange *exchange, int unit, int fault, double detail,
                            struct buffer *out);

/*
 * Both wait for a tick to carry the request out. Each has one calling thread, which may differ.
 * The old configuration may be freed once a retune has succeeded.
 */
bool exchange_retune(struct exchange *exchange, const struct config *next, struct error *error);
bool exchange_command(struct exchange *exchange, int unit, enum unit_command command,
                      struct error *error);
