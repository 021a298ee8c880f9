/* Valid configurations at random, from the everyday to the extreme. */
#pragma once

#include "base/buffer.h"
#include "config/config.h"
#include "support/random.h"

#define RANDOM_MAX_AXES 6
#define RANDOM_MAX_STOP_TICKS 150

/* What cannot change without a restart. Axes are named a0, a1 and so on. */
struct config_shape {
    double period;
    int axis_count;
    struct axis_shape {
        bool admittance, actuator, world, grouped;
        int leader, force_from; /* an axis with an admittance model, or -1 */
        int sample_ticks;
        uint64_t driven_tables; /* bit per table, in the order that they are written */
    } axes[RANDOM_MAX_AXES];
};

struct config_shape random_shape(struct random *random);

/* Appends YAML. Any two configurations of one shape can be retuned into each other. */
void random_config(const struct config_shape *shape, struct random *random, struct buffer *yaml);
/* The same, loaded as by config_load. */
struct config *random_config_load(const struct config_shape *shape, struct random *random,
                                  struct error *error);
