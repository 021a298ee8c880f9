/*
 * An arm's model on a machine that KDL simulates: it follows its setpoints exactly, and its sensor
 * reads the hand and the payload. Every tick asserts what must always hold: the pose is KDL's
 * forward kinematics, and no joint passes its position, speed or acceleration limit.
 */
#pragma once

#include "base/macros.h"
#include "kdl/twin.h"
#include "model/arm/arm.h"
#include "support/arm_params.h"
#include "support/random.h"

#define BED_PERIOD 0.002
#define BED_RETUNE_TICKS 100

struct bed {
    double period;
    struct arm_params *params;
    struct arm_model model;
    struct arm_state state;
    struct arm_inputs inputs;
    struct arm_conditions conditions;
    struct arm_outputs outputs;
    uint64_t warnings;

    struct kdl_arm *twin;
    double weight[3], center[3]; /* of the real payload, which a retune leaves alone */
    struct screw hand;           /* on the tool point, in base axes */
    struct screw bias;
    bool reads_by_itself; /* the test writes measured_wrench */
    bool tool_changed;    /* so the pose is no longer that of the twin */

    /* As KDL sees the setpoints. */
    struct kdl_frame tool, mark;
    struct screw twist, acceleration, jerk;
    double hand_work, least_hand_work; /* J, since the start */
    int64_t ticks;

    /* The limits that are asserted. After a retune the looser ones hold for a while. */
    struct arm_model limits;
    int64_t settling_ticks, settled_at;
};

/* Placed at its startPosition, and running. Settings are those of arm_params_create. */
struct bed *bed_create(const char *format, ...) PRINTF_LIKE(1, 2);
/* Before the first tick. */
void bed_set_period(struct bed *bed, double period);
void bed_destroy(struct bed *bed);
void bed_place(struct bed *bed, const double *position);
void bed_retune(struct bed *bed, const char *format, ...) PRINTF_LIKE(2, 3);

void bed_tick(struct bed *bed);
void bed_run(struct bed *bed, struct screw hand, double seconds);

/* How far the tool has moved and turned since the start or the last mark, in base axes. */
struct screw bed_moved(const struct bed *bed);
void bed_mark(struct bed *bed);
struct vec3 bed_point(const struct bed *bed);
struct rotation bed_axes(const struct kdl_frame *frame);

/* Arms of 6, 7, no and 3 joints, each with GUIDING, and JOINT_LIMITS if it has joints. */
extern const char *const bed_arms[];
#define FULL_ARMS 2 /* the first, which have joints for all six directions */
#define NIMBLE_ARMS 3
#define ALL_ARMS 4
/* Three joints turn the tool as they swing, which must not resist if a push alone is to count. */
#define LIGHT_ROTATION "rotation/massLookup/y=1e-5; rotation/dampingLookup/y=0;"

struct screw push(double x, double y, double z);
struct screw twist(double x, double y, double z);
struct vec3 random_direction(struct random *random);
/* Of `force` N, with a torque of up to `torque` N m. */
struct screw random_load(struct random *random, double force, double torque);
double degrees_between(struct vec3 a, struct vec3 b);
