/* A signal's one declaration. Every signal is a double. A list of rows ends with {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum signal_kind {
    SIGNAL_NUMBER,  /* float32 in the register map */
    SIGNAL_FLAG,    /* 0 or 1; one bit of a register */
    SIGNAL_COMMAND, /* a flag that acts on its rising edge */
    SIGNAL_U16,
    SIGNAL_U32,
};

enum signal_flag {
    IN_MAP = 1 << 0,         /* has a place in its unit's block of registers */
    ZERO_WHEN_BAD = 1 << 1,  /* a bad value counts as 0; otherwise the last good one stays */
    HELD = 1 << 2,           /* keeps its last value while the unit is not running */
    PERISHABLE = 1 << 3,     /* moves the machine or says where it is, so it dies with its writer */
    FEEDS_WATCHDOG = 1 << 4, /* a write in which it is not a number does not */
    WHEREABOUTS = 1 << 5,    /* says where the machine is */
    POSITION = 1 << 6,       /* a position that a drive may be sent to */
    HAS_RATES = 1 << 7,      /* ... whose velocity and acceleration are the next two signals */
    TELLS_STATUS = 1 << 8,   /* goes to a device even while the setpoints are not valid */
    WRAPS = 1 << 9,          /* a counter: in an integer register it wraps, and never saturates */
    ENABLES = 1 << 10,       /* while this output is 0, the setpoint stands whatever the state */
    PLACED_FIRST = 1 << 11,  /* at a start it has its value before any later unit is placed */
    RATE = 1 << 12, /* a velocity apart from its position: 0 to a drive that gets no position */
    MAY_BE_ZERO = 1 << 13, /* 0 is good too, outside the range, and means "as if not written" */
};

struct signal {
    const char *name;
    enum signal_kind kind;
    unsigned flags;
    size_t offset;
    const char *help;
    const char *unit; /* for a linear axis; a rotary one has rad for m and N m for N */
    int register_offset, bit;
    /* Inputs only. */
    double initial;
    double min, max;  /* both 0: anything up to LARGEST in size */
    uint64_t warning; /* raised by a bad value; 0 means WARNING(BAD_SWITCH) */
};

/* The start of a row: SIGNAL("name", NUMBER, struct thing, member), then its named fields. */
#define SIGNAL(text, type, owner, member)                                                          \
    .name = (text), .kind = SIGNAL_##type, .offset = offsetof(owner, member)
#define AT(word, more_flags) .register_offset = (word), .flags = IN_MAP | (more_flags)
#define AT_BIT(word, number, more_flags) AT(word, more_flags), .bit = (number)
