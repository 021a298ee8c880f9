/* Everything from outside that one tick depends on. Recordings store these, word by word. */
#pragma once

#include "engine/axis_config.h"

/* Only ever add at the end. */
enum frame_event {
    EVENT_RESET = 1 << 0,
    EVENT_CLEAR_FAULT = 1 << 1,
    EVENT_TARE = 1 << 2,
    EVENT_HALF_WRITTEN = 1 << 3, /* half of a 32-bit value was left alone for too long */
    EVENT_WORD_ORDER = 1 << 4,
    EVENT_WRITER_GONE = 1 << 5, /* the shared-memory writer closed or died */
    EVENT_BRAKE = 1 << 6, /* while set, the setpoint ramps to rest and stays there, still running */
    EVENT_BY_OPERATOR = 1 << 7, /* a command is admitctl's, so no sign that the client lives */
    EVENT_RUN_ROSE = 1 << 8,
    EVENT_DRIVE_BLOCKED = 1 << 9, /* a gate has kept the running setpoint from its drive */
    EVENT_DRIVE_KNOWN = 1 << 10,  /* drive_position holds */
    EVENT_SLOW_CLOCK = 1 << 11,
};

#define COMMAND_COUNT 3
#define COMMAND_EVENTS (EVENT_RESET | EVENT_CLEAR_FAULT | EVENT_TARE)
_Static_assert(SLOT(in.tare) == SLOT(in.reset) + COMMAND_COUNT - 1,
               "command n is event bit n and slot reset + n");

struct axis_frame {
    double value[INPUT_COUNT]; /* unchecked */
    uint64_t given;            /* bit per slot that has ever been written */
    uint64_t events;           /* enum frame_event */
    uint64_t fed;              /* bit per source that fed the watchdog since the last tick */
    uint64_t drives_elsewhere; /* bit per source whose gate is closed */
    double drive_position;     /* for a reset: what a drive that does not report last confirmed */
};

struct input_frame {
    double elapsed;  /* seconds on the wall clock since the last tick, for the watchdog */
    double lateness; /* of this wake-up */
    uint64_t shutdown;
    struct axis_frame axes[MAX_AXES];
};

/* Every input at its initial value, on time, nothing given. */
void frame_init(struct input_frame *frame, const struct engine_config *config);
