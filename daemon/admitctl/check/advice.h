/* Traps that only check speaks of. The file is valid with them, and no other command warns. */
#pragma once

#include "config/config.h"
#include "engine/axis/config.h"

struct subject {
    const char *file;
    const struct config *config;
    const struct axis_config *axis;
    const char *preset;  /* the name of the one whose tuning `axis` is, or NULL */
    struct buffer *said; /* of the axis's own tuning, and not to be repeated for its presets */
};

/* Prints "FILE: AXIS/SECTION/KEY: warning: ..." to stderr. */
void advise(const struct subject *subject, const char *section, const char *key, const char *format,
            ...) PRINTF_LIKE(4, 5);

/* steps.c: tables that jump where no low-pass smooths them. */
void advise_on_steps(const struct subject *subject);

/* registers.c: registers that cannot carry the axis's positions. */
void advise_on_registers(const struct subject *subject);
