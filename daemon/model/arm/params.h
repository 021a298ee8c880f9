/* An arm's parameters, as the user writes them. A list of numbers that is left out has none. */
#pragma once

#include "model/force_control.h"
#include "model/lookup.h"
#include "model/spatial/chain.h"
#include "model/stabilizer.h"

#define LINK_NAME_SIZE 128
#define MAX_CHAIN_ENTRIES 64
#define MAX_HALF_SPACES 10

enum joint_type {
    JOINT_FIXED,
    JOINT_REVOLUTE,
    JOINT_CONTINUOUS,
    JOINT_PRISMATIC,
};

/* In that order, as URDF spells them. Ends with NULL. */
extern const char *const joint_type_names[];

struct placement_params {
    struct numbers xyz, rpy;
};

/* One URDF joint on the way from the base to the flange. A limit is NaN where there is none. */
struct chain_entry {
    char name[64];
    int type;
    bool reversed;
    struct placement_params origin;
    struct numbers axis;
    double lower, upper, velocity, acceleration;
};

enum wrench_form {
    WRENCH_RAW,
    WRENCH_BASE_AT_FLANGE,
    WRENCH_BASE_AT_TOOL,
};

struct arm_sensor_params {
    struct placement_params placement;
    int form;
    struct numbers scale, bias;
    double tare_time, lowpass_omega;
};

struct payload_params {
    double mass;
    struct numbers center, load_center;
};

enum arm_table {
    ARM_MASS,
    ARM_DAMPING,
    ARM_STIFFNESS,
    ARM_TABLE_COUNT,
};

struct arm_table_params {
    struct table_params table; /* first, as a TABLE row promises */
    struct numbers per_direction;
};

/* The translation's, or the rotation's. */
struct feel_params {
    struct arm_table_params tables[ARM_TABLE_COUNT];
    double dead_zone;
    int dead_zone_subtracts;
    double spring_limit, max_velocity, max_acceleration, max_jerk;
};

/* Each has one value for all joints, or one for each. */
struct joint_limit_params {
    struct numbers min_position, max_position, max_velocity, max_acceleration;
};

struct half_space_params {
    struct numbers point, normal;
};

struct workspace_params {
    struct numbers min, max;
    struct list half_spaces;
};

/* The tables of a world's script. */
enum arm_script {
    SCRIPT_HAND, /* six, as are the goal's */
    SCRIPT_GRIP_GOAL = SCRIPT_HAND + 6,
    SCRIPT_GRIP_FIRMNESS = SCRIPT_GRIP_GOAL + 6,
    SCRIPT_PLANE_MOTION,
    SCRIPT_LOAD,
    SCRIPT_COUNT,
};

struct arm_world_params {
    bool present;
    struct arm_directions_params {
        struct table_params tables[6];
    } hand;
    struct arm_grip_params {
        double stiffness[SCREW_PARTS], damping[SCREW_PARTS];
        struct arm_directions_params goal;
        struct table_params firmness;
    } grip;
    struct table_params load;
    struct arm_plane_params {
        struct half_space_params face;
        double stiffness, damping;
        struct table_params motion;
    } plane;
    struct numbers bias;
    double repeat, noise, torque_noise, delay;
    int seed;
};

struct arm_params {
    char urdf[256], base[LINK_NAME_SIZE], flange[LINK_NAME_SIZE];
    struct list chain; /* of struct chain_entry; empty for a robot that takes a pose */
    struct numbers start_position;
    struct placement_params tool;
    struct arm_sensor_params sensor;
    struct payload_params payload;
    struct numbers gravity;
    int in_tool_frame;
    struct texts free;
    struct feel_params feel[SCREW_PARTS];
    struct joint_limit_params joints;
    struct workspace_params workspace;
    double stand_off;
    struct arm_world_params world;
    struct force_control_params force_control[SCREW_PARTS];
    struct stabilizer_params stabilizer;
};

extern const struct param arm_rows[];

/* x, y, z, rx, ry, rz, then NULL. */
extern const char *const direction_names[];

const struct table_params *arm_script_table(const struct arm_world_params *world, int script);

/* The moving joints of the chain. */
int arm_joint_count(const struct arm_params *params);

/* The entry of a moving joint, counted from 0. */
const struct chain_entry *arm_joint_entry(const struct arm_params *params, int joint);

/* The value at an index, where one value stands for all and none for `omitted`. */
static inline double numbers_at(const struct numbers *numbers, int index, double omitted)
{
    return numbers->count == 0 ? omitted : numbers->at[numbers->count == 1 ? 0 : index];
}

static inline struct vec3 numbers_vec3(const struct numbers *numbers, double omitted)
{
    return (struct vec3){numbers_at(numbers, 0, omitted), numbers_at(numbers, 1, omitted),
                         numbers_at(numbers, 2, omitted)};
}

static inline struct screw numbers_screw(const struct numbers *numbers, double omitted)
{
    struct screw screw;
    for (int i = 0; i < 6; i++)
        screw.at[i] = numbers_at(numbers, i, omitted);
    return screw;
}

struct transform placement_transform(const struct placement_params *placement);

/* In the base frame, in m/s². */
struct vec3 arm_gravity(const struct arm_params *params);
