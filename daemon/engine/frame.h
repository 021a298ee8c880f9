/* Everything from outside that one tick depends on. Recordings store these, word by word. */
#pragma once

#include "engine/unit_config.h"

/* Only ever add at the end. In recordings of version 1, the lowest three bits are the commands. */
enum frame_event {
    EVENT_HALF_WRITTEN = 1 << 3, /* half of a 32-bit value was left alone for too long */
    EVENT_WORD_ORDER = 1 << 4,
    EVENT_WRITER_GONE = 1 << 5, /* the shared-memory writer closed or died */
    EVENT_BRAKE = 1 << 6, /* while set, the setpoint ramps to rest and stays there, still running */
    EVENT_BY_OPERATOR = 1 << 7, /* a command is admitctl's, so no sign that the client lives */
    EVENT_RUN_ROSE = 1 << 8,
    EVENT_DRIVE_BLOCKED = 1 << 9, /* a gate has kept the running setpoint from its drive */
    EVENT_DRIVE_KNOWN = 1 << 10,  /* drive_position holds */
    EVENT_SLOW_CLOCK = 1 << 11,
    EVENT_SENSOR_ZEROED = 1 << 12,       /* the force's source has zeroed itself */
    EVENT_SENSOR_MAYBE_ZEROED = 1 << 13, /* it may have, unseen */
};

struct unit_frame {
    slot_mask given;           /* the slots that have been written */
    uint64_t commands;         /* bit per command that has risen */
    uint64_t events;           /* enum frame_event */
    uint64_t fed;              /* bit per source that fed the watchdog since the last tick */
    uint64_t drives_elsewhere; /* bit per source whose gate is closed */
    double drive_position;     /* for a reset: what a drive that does not report last confirmed */
    uint64_t alarms;           /* bit per source that calls for a stop */
    double value[MAX_INPUTS];  /* unchecked; only the kind's inputs are used */
};

#define FRAME_HEAD_WORDS ((int)(offsetof(struct unit_frame, value) / sizeof(uint64_t)))

struct input_frame {
    double elapsed;  /* seconds on the wall clock since the last tick, for the watchdog */
    double lateness; /* of this wake-up, in seconds */
    uint64_t shutdown;
    struct unit_frame units[MAX_UNITS];
};

/* Every input at its initial value, on time, nothing given. */
void frame_init(struct input_frame *frame, const struct engine_config *config);
