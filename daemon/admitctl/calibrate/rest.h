/*
 * Picks poses out of a stream of readings: one for each time that the arm stands. A hand may still
 * be on the tool for a part of that time, so the pose is the longest stretch with a steady force.
 */
#pragma once

#include "admitctl/calibrate/poses.h"

struct reading_sum {
    struct payload_sample sum;
    long count;
    int blocks;
};

/* Start from {0}. */
struct rest_finder {
    double position[MAX_JOINTS]; /* where this rest began */
    double block_start;
    struct reading_sum block, steady;
    int best_blocks;            /* 0 until this rest has given a pose */
    struct payload_sample pose; /* of this rest */
};

enum rest_news {
    REST_NOTHING,
    REST_NEW_POSE,
    REST_BETTER_POSE, /* it takes the place of the last one */
};

/* `time` is in s, and never goes back. */
enum rest_news rest_watch(struct rest_finder *finder, const struct arm_model *model, double time,
                          const struct arm_inputs *inputs);
