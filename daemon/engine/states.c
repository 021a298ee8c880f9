#include "engine/states.h"

const char *const state_names[STATE_COUNT] = {"waiting", "running", "stopping", "faulted", "idle"};

const char *const fault_names[FAULT_COUNT] = {
    "none",
    "stale input",
    "overrun",
    "restarted",
    "force over range",
    "following error",
    "oscillation",
    "connected or grouped unit",
    "shutdown",
    "numeric",
    "drive elsewhere",
    "no contact",
    "device",
};

const char *const refusal_words[REFUSAL_COUNT] = {
    [REFUSAL_NONE] = "done",
    [REFUSAL_NO_ADMITTANCE] = "the axis has no admittance model",
    [REFUSAL_NOT_STARTED] = "it is still waiting, and will start at its reference position",
    [REFUSAL_MAY_BE_MOVING] = "it works only when the axis or arm is idle, faulted or disabled",
    [REFUSAL_NO_REFERENCE] = "no good reference position has been written",
    [REFUSAL_NO_FAULT] = "no fault is latched",
    [REFUSAL_STILL_STOPPING] = "it or one of its group is still stopping",
    [REFUSAL_CAUSE_REMAINS] = "the cause of the fault is still there",
    [REFUSAL_OTHER_UNIT] =
        "an axis or arm that it is grouped or connected with cannot be cleared yet",
    [REFUSAL_REFERENCE_SILENT] =
        "the source of the reference position is silent, so it may be stale",
    [REFUSAL_NO_FORCE] = "no good force has been written",
    [REFUSAL_FORCE_SILENT] = "the source of the force is silent, so it may be stale",
    [REFUSAL_PRESSING] = "it is pressing; set forceTarget to 0 and leave the surface first",
    [REFUSAL_SENSOR_ZEROED] = "the sensor may have zeroed itself meanwhile",
};

enum unit_state state_after(enum unit_state state, struct conditions now)
{
    switch (state) {
    case STATE_WAITING:
        return now.run && now.may_start ? STATE_RUNNING : STATE_WAITING;
    case STATE_RUNNING:
        return now.run && !now.fault ? STATE_RUNNING : STATE_STOPPING;
    case STATE_STOPPING:
        if (!now.at_rest)
            return STATE_STOPPING;
        return now.fault ? STATE_FAULTED : STATE_IDLE;
    case STATE_IDLE:
        if (now.fault)
            return STATE_FAULTED;
        return now.run && now.may_start ? STATE_RUNNING : STATE_IDLE;
    default:
        return now.fault ? STATE_FAULTED : STATE_IDLE;
    }
}
