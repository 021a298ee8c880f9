/* How fast a position signal may move, for whoever must bring a drive to it. */
#pragma once

#include "engine/axis_config.h"

struct motion_limits {
    struct range velocity; /* per second; infinite where there is no limit */
    double acceleration;   /* per second squared, either way; infinite where there is no limit */
    double stop_time, sample_time; /* seconds */
    double max_step;               /* NaN: by default */
};

/* For a signal that is flagged POSITION. Real-time safe. */
struct motion_limits motion_limits_of(const struct engine_config *config,
                                      struct signal_ref position);

/* The input that says where the machine of this position is. False if there is none. */
bool whereabouts_of(const struct engine_config *config, struct signal_ref position,
                    struct signal_ref *input);
