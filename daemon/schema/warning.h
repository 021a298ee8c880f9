/* The bits of a unit's `warnings`. Clients decode them by number: only ever add at the end. */
#pragma once

#include <stdint.h>

enum warning {
    WARN_BAD_FORCE,
    WARN_BAD_DEMAND,
    WARN_BAD_FEED_FORWARD,
    WARN_BAD_VIRTUAL_MASS,
    WARN_BAD_OFFSET,
    WARN_BAD_JOG,
    WARN_BAD_INPUT_ACCELERATION,
    WARN_BAD_REFERENCE_POSITION,
    WARN_BAD_REFERENCE_VELOCITY,
    WARN_BAD_REFERENCE_ACCELERATION,
    WARN_BAD_MASS_FACTOR,
    WARN_BAD_DAMPING_FACTOR,
    WARN_DAMPER_LIMIT,
    WARN_SPRING_LIMIT,
    WARN_TORQUE_LIMITER,
    WARN_ACCELERATION_LIMIT,
    WARN_VELOCITY_LIMIT,
    WARN_POSITION_LIMIT,
    WARN_MASS_FLOOR,
    WARN_DEFLECTION_LIMIT,
    WARN_RATE_LIMIT,
    WARN_COMMAND_DROPPED,
    WARN_WORD_ORDER,
    WARN_NO_START_POSITION,
    WARN_SOURCE_SILENT,
    WARN_BAD_SWITCH,
    WARN_RUN_NEEDS_EDGE,
    WARN_DRIVE_ELSEWHERE,
    WARN_SLOW_CLOCK,
    WARN_NO_FORCE_CONTROL,
    WARN_BAD_FORCE_TARGET,
    WARN_BAD_PAYLOAD,
    WARN_BAD_SLOW,
    WARN_JERK_LIMIT,
    WARN_BAD_PRESET,
    WARN_TARE_DROPPED,
    WARN_TARE_IN_DOUBT,
    WARNING_COUNT,
};

#define WARNING(name) (UINT64_C(1) << WARN_##name)
_Static_assert(WARNING_COUNT <= 64, "warnings and moreWarnings hold 32 each");

struct warning_text {
    const char *name; /* for programs */
    const char *words;
};

extern const struct warning_text warning_texts[WARNING_COUNT];
