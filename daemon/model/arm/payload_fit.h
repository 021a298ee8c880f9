/* Finds the payload and the sensor's bias from readings at rest. Pure, but not for the tick. */
#pragma once

#include "model/arm/model.h"
#include "model/arm/signals.h"

struct payload_sample {
    struct vec3 gravity;  /* in flange axes, m/s² */
    struct screw reading; /* measuredWrench */
};

/* From the reference and the wrench. False if a reference pose's quaternion has no length. */
bool payload_sample_of(const struct arm_model *model, const struct arm_inputs *inputs,
                       struct payload_sample *sample);

enum payload_doubt {
    DOUBT_SIGN = 1 << 0,     /* the sensor seems to report minus the load */
    DOUBT_ROTATION = 1 << 1, /* it seems to be mounted as `likely_rpy` says */
    DOUBT_CENTER = 1 << 2,   /* the centre is so far out that the torque may be in another unit */
    DOUBT_RESIDUAL = 1 << 3, /* the fit is poor for some other reason */
};

struct payload_fit {
    int poses_lacking;  /* 0 if the poses can tell; else only it and `advice` are set */
    double mass;        /* kg; 0 if it is lost in the noise, and negative with DOUBT_SIGN alone */
    struct vec3 center; /* m, in the sensor frame */
    struct screw bias;  /* for sensor/bias */
    double force_residual, torque_residual; /* N and N m: the root mean square of the vectors */
    int worst_sample;                       /* the index of the one whose force fits least */
    unsigned doubts;
    struct vec3 likely_rpy;
    char advice[512]; /* what pose to add, or the doubts, in words; empty if all is well */
};

/* The model gives the sensor's rotation and scale, and must take a raw wrench. */
void payload_fit(const struct arm_model *model, const struct payload_sample *samples, int count,
                 struct payload_fit *fit);
