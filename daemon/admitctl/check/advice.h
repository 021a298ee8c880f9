/* Traps that only check speaks of. The file is valid with them, and no other command warns. */
#pragma once

#include "config/config.h"
#include "engine/axis/config.h"

#define BOUNCY_DAMPING_RATIO 0.5

struct unit_words {
    const char *mass, *damping, *stiffness, *force, *speed, *position;
};

extern const struct unit_words linear_words, rotary_words;

struct subject {
    const char *file;
    const struct config *config;
    const struct unit_config *unit;
    const struct axis_config *axis; /* the same, or NULL for another kind */
    const char *preset;             /* the name of the one whose tuning `unit` is, or NULL */
    struct buffer *said; /* of the unit's own tuning, and not to be repeated for its presets */
};

/* Prints "FILE: UNIT/SECTION/KEY: warning: ..." to stderr. The section may be empty. */
void advise(const struct subject *subject, const char *section, const char *key, const char *format,
            ...) PRINTF_LIKE(4, 5);

/* steps.c: tables that jump where no low-pass smooths them. */
void advise_on_steps(const struct subject *subject);

/* registers.c: registers that cannot carry the unit's positions. */
void advise_on_registers(const struct subject *subject);
