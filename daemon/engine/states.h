/* A unit's states and faults. Clients know both by number. */
#pragma once

#include <stdbool.h>

enum unit_state {
    STATE_WAITING,
    STATE_RUNNING,
    STATE_STOPPING,
    STATE_FAULTED,
    STATE_IDLE,
    STATE_COUNT,
};

/* With what faultDetail holds. */
enum fault {
    FAULT_NONE,
    FAULT_STALE_INPUT,     /* the source, or HALF_WRITTEN_DETAIL */
    FAULT_OVERRUN,         /* the lateness */
    FAULT_RESTARTED,       /* - */
    FAULT_FORCE,           /* the force, or minus the size of an arm's torque */
    FAULT_FOLLOWING_ERROR, /* the error, or minus an arm's angle */
    FAULT_OSCILLATION,     /* an arm's direction, from 1 */
    FAULT_OTHER_UNIT,      /* its number */
    FAULT_SHUTDOWN,        /* - */
    FAULT_NUMERIC,         /* - */
    FAULT_DRIVE_ELSEWHERE, /* the device, as a source */
    FAULT_NO_CONTACT,      /* how far it searched */
    FAULT_DEVICE,          /* the device, as a source */
    FAULT_COUNT,
};

#define HALF_WRITTEN_DETAIL (-1)

/* Why a command was dropped. */
enum refusal {
    REFUSAL_NONE,
    REFUSAL_NO_ADMITTANCE,
    REFUSAL_NOT_STARTED,
    REFUSAL_MAY_BE_MOVING,
    REFUSAL_NO_REFERENCE,
    REFUSAL_NO_FAULT,
    REFUSAL_STILL_STOPPING,
    REFUSAL_CAUSE_REMAINS,
    REFUSAL_OTHER_UNIT,
    REFUSAL_REFERENCE_SILENT,
    REFUSAL_NO_FORCE,
    REFUSAL_FORCE_SILENT,
    REFUSAL_PRESSING,
    REFUSAL_SENSOR_ZEROED,
    REFUSAL_COUNT,
};

extern const char *const state_names[STATE_COUNT];
extern const char *const fault_names[FAULT_COUNT];
extern const char *const refusal_words[REFUSAL_COUNT];

struct conditions {
    bool run, fault;
    bool may_start; /* from waiting or idle */
    bool at_rest;
};

/* The whole state machine. */
enum unit_state state_after(enum unit_state state, struct conditions now);
