/* The poses that a calibration has so far, and which of an arm's inputs make one. */
#pragma once

#include "config/config.h"
#include "engine/arm/config.h"
#include "model/arm/payload_fit.h"

#define MAX_POSE_INPUTS (6 + MAX_JOINTS)

struct calibrated_arm {
    const struct config *config;
    const struct arm_config *arm;
    int unit;
};

/* The wrench, and where the machine is. */
static inline slot_mask pose_inputs(const struct calibrated_arm *subject)
{
    return subject->arm->unit.plan.forces | subject->arm->unit.plan.whereabouts;
}

static inline double *signal_at(struct arm_signals *signals, int slot)
{
    return (double *)signals + slot;
}

/* Start from {0}, and free `at`. */
struct poses {
    struct payload_sample *at;
    int count, room;
};

void poses_add(struct poses *poses, struct payload_sample sample);

/* In rad: how differently gravity meets the flange. */
double tilt_between(const struct payload_sample *a, const struct payload_sample *b);
