/* How a unit would answer a push, by the real engine in virtual time. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"

/* A simulated hand pushes in free space for the first half of the time, and then lets go. */
struct push {
    const char *hand; /* the path of the hand's table below the unit's `world` */
    double size;      /* in that table's units */
    double seconds;
    int preset;         /* 0 for the unit's own tuning */
    json_t *signals;    /* the paths of those to give */
    const double *live; /* the machine's flat array, for its position and inputs; may be NULL */
};

/* A new object, or NULL: `rows` of the time and the signals, and `notes` on limits and faults. */
json_t *predict(const struct buffer *yaml, const char *unit, const struct push *push,
                struct error *error);
