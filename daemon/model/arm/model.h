/* An arm's parameters as the tick uses them. Constant once prepared, and has no pointers. */
#pragma once

#include "model/arm/params.h"

#define BOX_WALLS 6
#define MAX_WALLS (BOX_WALLS + MAX_HALF_SPACES)
/* The length, in m, at which a turn is weighed against a translation. */
#define TURN_LEVER 0.3

/* Doubles only: after a retune, each glides along a straight line. */
struct arm_gains {
    struct pose tool;        /* in the flange frame */
    struct transform sensor; /* likewise; in mid-glide its axes are not quite a rotation */
    struct screw scale, bias;
    double payload_mass;
    struct vec3 payload_moment; /* its mass times its centre in the flange frame */
    struct vec3 gravity;
    double stand_off;
    struct vec3 load_lever; /* from the tool point to what is carried, in flange axes */
};

/* Doubles only, above 0, and infinite where there is none. These glide in a way of their own. */
struct arm_ceilings {
    double joint_speed[MAX_JOINTS], speed[SCREW_PARTS], spring[SCREW_PARTS];
};

/* How hard the arm may brake. Doubles only, and infinite where there is no limit. */
struct arm_agility {
    double joint_acceleration[MAX_JOINTS], acceleration[SCREW_PARTS], jerk[SCREW_PARTS];
};

struct arm_dead_zone {
    double width;
    int64_t subtracts;
};

struct arm_locks {
    int64_t locked; /* a bit for each direction */
    int64_t in_tool_frame;
};

/* The tool point keeps outward·p ≤ offset. */
struct arm_wall {
    struct vec3 outward;
    double offset;
    int number; /* its bit in heldByWalls */
};

struct arm_model {
    double dt;
    struct chain chain; /* of no joints for a robot that takes a pose */
    unsigned endless_joints;
    double min_position[MAX_JOINTS], max_position[MAX_JOINTS];
    int wall_count;
    struct arm_wall walls[MAX_WALLS];
    double dexterity_lever;
    double best_dexterity; /* of the poses that were tried */

    struct arm_gains gains;
    struct transform tool; /* gains.tool again */
    struct arm_ceilings ceilings;
    struct arm_agility agility;
    struct arm_locks locks;
    struct arm_dead_zone dead_zones[SCREW_PARTS];

    enum wrench_form wrench_form;
    int64_t tare_ticks;
    double lowpass_share, factor_share;

    bool presses[SCREW_PARTS];
    struct force_control_model force_control[SCREW_PARTS];
    struct stabilizer_model stabilizer;

    struct screw per_direction[ARM_TABLE_COUNT];
    double damping_rise[SCREW_PARTS]; /* the most that speed·dD/dspeed reaches */
    struct lookup tables[SCREW_PARTS][ARM_TABLE_COUNT];
};

/* The parameters must have passed arm_check. `dt` is the period in s. Not for the tick. */
void arm_prepare(struct arm_model *model, const struct arm_params *params, double dt);

/* A bit for each direction that `free` does not name. */
int64_t arm_locked_directions(const struct arm_params *params);
