/*
 * All that an arm remembers: 8-byte words and no pointers. All zero is an arm that has not been
 * placed, which stands and has no setpoint. Recordings store words by position, so add at the end.
 */
#pragma once

#include "model/arm/model.h"

#define HALT_TERMS 6

/* Each joint's way is end + (1 - u)³·Σ terms[k]·uᵏ, with u = done/ticks. See halt.h. */
struct arm_halt {
    int64_t ticks, done;
    int64_t is_dated; /* it was checked against the limits before a retune */
    double end[MAX_JOINTS], terms[HALT_TERMS][MAX_JOINTS];
};

/* Twists are the tool point's, in base axes. */
struct arm_motion {
    int64_t placed;
    double position[MAX_JOINTS];
    struct pose pose;
    double velocity[MAX_JOINTS]; /* the joints'; with no URDF, the twist */
    struct kinematics kinematics;
    struct screw twist;        /* as achieved, jog included */
    struct screw jog;          /* the part of that which is not the virtual mass's */
    struct screw acceleration; /* for the jerk limit */
    struct screw curvature;    /* J·velocity, less the motion that the last tick really made */
    struct screw lock_error;   /* the way back in the locked directions, in the locks' axes */
    struct arm_locks locks;    /* in force; a retune's wait until the arm stands */
    double dexterity;
    double
        bend_load; /* the share of a joint's acceleration limit that the course has taken of late */
    double joint_acceleration[MAX_JOINTS]; /* of `velocity` */
    int64_t settles; /* it has just come to rest, and stays there for a tick */
    /* The share of a step that is given up for the halt's, as steps have failed of late. */
    double doubt;
    double leeways[MAX_WALLS]; /* how far each wall is moved out, for a tool that began past it */
    struct arm_halt reserve;   /* with a jerk limit; of no ticks otherwise, and at rest */
};

struct arm_sensing {
    struct screw tare; /* a measuredWrench with no load, in place of sensor/bias; all 0 is none */
    struct screw tare_sum;
    int64_t tare_count, tare_ticks_left;
    struct screw filtered;
    int64_t filter_started;
};

/* As last used, for each direction. */
struct arm_coefficients {
    struct screw of[ARM_TABLE_COUNT];
    double mass_factor, damping_factor;
    double spring_load[SCREW_PARTS]; /* the length of its force and of its torque */
    int64_t started;
};

struct arm_stop {
    int64_t ticks_left; /* stays at 1 for as long as the limits need */
    int64_t lenient;    /* a retune found the arm too fast for its new limits, so these hold */
    struct arm_agility agility;
};

/* What a retune found. */
struct arm_glide {
    int64_t ticks, ticks_left;
    int64_t unchecked; /* whether the arm can still brake for its new limits */
    struct arm_gains gains;
    struct arm_ceilings ceilings;
    struct arm_coefficients coefficients;
    struct arm_fading_zone {
        struct arm_dead_zone zone;
        double share;
    } zones[SCREW_PARTS];
};

struct arm_pressing {
    int64_t active; /* a bit for each direction that has a target, or rests on a surface */
    struct arm_press {
        double held_up; /* s for which a wall has kept the search from going on */
        struct force_control_state control;
    } directions[6];
};

struct arm_calming {
    int64_t is_active;   /* it watches, or what it has added is still fading */
    struct screw travel; /* the twist in the frame's axes, summed up */
    struct stabilizer_state directions[6];
};

/* The input payloadMass on its glide, in kg. */
struct arm_load {
    double mass, goal;
    int64_t ticks_left;
};

struct arm_state {
    struct arm_motion motion;
    struct arm_sensing sensing;
    struct arm_coefficients coefficients;
    struct arm_stop stop;
    struct arm_glide glide;
    struct arm_pressing pressing;
    struct arm_calming calming;
    struct arm_load load;
};
