#include "model/arm/params.h"

#include <stdlib.h>

#include "base/macros.h"

#define POSITIVE_OR_NONE NOT_NEGATIVE, .flags = ABOVE_MIN | UNBOUNDED

const char *const joint_type_names[] = {"fixed", "revolute", "continuous", "prismatic", NULL};
const char *const direction_names[] = {"x", "y", "z", "rx", "ry", "rz", NULL};

#define XYZ_ROW(owner, placement)                                                                  \
    ROW("xyz", NUMBERS, owner, placement xyz), .unit = "m", RANGE(-1000, 1000),                    \
                                               .help = "Its origin, as [x, y, z]. Omitted: 0"
#define RPY_ROW(owner, placement)                                                                  \
    ROW("rpy", NUMBERS, owner, placement rpy),                                                     \
        .unit = "rad", RANGE(-1000, 1000), .flags = ARITHMETIC,                                    \
        .help = "Its roll, pitch and yaw about fixed axes, as in URDF. Omitted: 0"

static const struct param tool_rows[] = {
    {XYZ_ROW(struct placement_params, )},
    {RPY_ROW(struct placement_params, )},
    {0},
};

#define OWNER struct chain_entry
static const struct param chain_rows[] = {
    {TEXT_ROW("name", OWNER, name), .help = "The joint's name, for messages"},
    {ROW("type", CHOICE, OWNER, type), .flags = REQUIRED, .choices = joint_type_names,
     .help = "How it moves"},
    {XYZ_ROW(OWNER, origin.)},
    {RPY_ROW(OWNER, origin.)},
    {ROW("reversed", BOOL, OWNER, reversed), .fallback = "false",
     .help = "A fixed joint that is passed from its child to its parent"},
    {ROW("axis", NUMBERS, OWNER, axis), ANY_VALUE,
     .help = "What it turns about or slides along. Omitted: [1, 0, 0]"},
    {ROW("lower", NUMBER, OWNER, lower), .unit = "rad", ANY_VALUE, .help = "Its least position"},
    {ROW("upper", NUMBER, OWNER, upper), .unit = "rad", ANY_VALUE, .help = "Its greatest position"},
    {ROW("velocity", NUMBER, OWNER, velocity), .unit = "rad/s", NOT_NEGATIVE, .flags = ABOVE_MIN,
     .help = "Its speed limit"},
    {ROW("acceleration", NUMBER, OWNER, acceleration), .unit = "rad/s²", NOT_NEGATIVE,
     .flags = ABOVE_MIN, .help = "Its acceleration limit"},
    {0},
};
#undef OWNER

#define OWNER struct arm_sensor_params
static const struct param sensor_rows[] = {
    {XYZ_ROW(OWNER, placement.)},
    {RPY_ROW(OWNER, placement.)},
    {ROW("wrench", CHOICE, OWNER, form), .fallback = "raw", .flags = RESTART,
     .choices = (const char *const[]){"raw", "baseAtFlange", "baseAtTool", NULL},
     .help = "raw is in the sensor's frame, with the payload's weight. The others are in base "
             "axes with the payload taken out, and say what the torque is about"},
    {ROW("scale", NUMBERS, OWNER, scale), ANY_VALUE,
     .help = "Multiplies measuredWrench: one value or six, not 0. -1 is for a sensor that reports "
             "minus the load. Omitted: 1"},
    {ROW("bias", NUMBERS, OWNER, bias), .unit = "N, N m", ANY_VALUE,
     .help = "What measuredWrench reads with no load, before the scale: six values. A tare takes "
             "its place. Omitted: 0"},
    {ROW("tareTime", DURATION, OWNER, tare_time), .fallback = "100ms", RANGE(0, 60),
     .help = "How long tare averages, once the arm stands"},
    {ROW("lowPassOmega", NUMBER, OWNER, lowpass_omega), .unit = "rad/s", .fallback = "0",
     NOT_NEGATIVE, .help = "The corner of a first-order low-pass on sensedWrench; 0 is off"},
    {0},
};
#undef OWNER

#define OWNER struct payload_params
static const struct param payload_rows[] = {
    {ROW("mass", NUMBER, OWNER, mass), .unit = "kg", .fallback = "0", RANGE(0, 1e6),
     .help = "Its mass"},
    {ROW("center", NUMBERS, OWNER, center), .unit = "m", RANGE(-1000, 1000),
     .help = "Its centre of mass in the sensor frame, as [x, y, z]. Omitted: 0"},
    {ROW("loadCenter", NUMBERS, OWNER, load_center), .unit = "m", RANGE(-1000, 1000),
     .help = "The same for the load that the input payloadMass states. Omitted: the tool point"},
    {0},
};
#undef OWNER

/* A table's own rows, and one more. */
static struct param arm_table_rows[16] = {
    {ROW("perDirection", NUMBERS, struct arm_table_params, per_direction), NOT_NEGATIVE,
     .help = "Scales the table along x, y and z of frame. For three plain values, write the whole "
             "table as a list"},
};

/* Before the constructors with no priority, one of which counts these rows. */
__attribute__((constructor(101))) static void fill_arm_table_rows(void)
{
    struct param last = arm_table_rows[0];
    int count = 0;
    for (; table_rows[count].key; count++) {
        if (count + 2 == COUNT_OF(arm_table_rows))
            abort();
        arm_table_rows[count] = table_rows[count];
    }
    arm_table_rows[count] = last;
}

#define OWNER struct feel_params
#define FEEL_TABLE(name, index, more_flags)                                                        \
    ROW(name, GROUP, OWNER, tables[index]), .members = arm_table_rows, .flags = TABLE | (more_flags)
/* clang-format off */
#define FEEL_ROWS(length, load, mass, zone) {                                                      \
    {FEEL_TABLE("massLookup", ARM_MASS, REQUIRED), .unit = (mass),                                 \
     .help = "Mass against actuatorVirtualMass; above 0"},                                         \
    {FEEL_TABLE("dampingLookup", ARM_DAMPING, REQUIRED), .unit = load " s/" length,                \
     .help = "Damping against speed; not negative"},                                               \
    {FEEL_TABLE("stiffnessLookup", ARM_STIFFNESS, 0), .unit = load "/" length,                     \
     .help = "Stiffness against the distance from the target; not negative. Omitted: 0"},          \
    {ROW("measuredTorqueDeadZone", NUMBER, OWNER, dead_zone), .unit = (load), .fallback = (zone),  \
     NOT_NEGATIVE, .help = "A load whose vector is shorter counts as 0"},                          \
    {ROW("measuredTorqueDeadZoneMode", CHOICE, OWNER, dead_zone_subtracts), .fallback = "gate",    \
     .choices = dead_zone_modes,                                                                   \
     .help = "Outside the dead zone, gate passes the whole load and subtract takes the zone off"}, \
    {ROW("springTorqueLimit", NUMBER, OWNER, spring_limit), .unit = (load), .fallback = ".inf",    \
     POSITIVE_OR_NONE, .help = "The most that the spring pulls with"},                             \
    {ROW("maxVelocity", NUMBER, OWNER, max_velocity), .unit = length "/s", POSITIVE_OR_NONE,       \
     .help = "The tool's speed limit, in any direction. The daemon insists on it"},                \
    {ROW("maxAcceleration", NUMBER, OWNER, max_acceleration), .unit = length "/s²",                \
     .fallback = ".inf", POSITIVE_OR_NONE, .help = "The tool's acceleration limit"},               \
    {ROW("maxJerk", NUMBER, OWNER, max_jerk), .unit = length "/s³", .fallback = ".inf",            \
     POSITIVE_OR_NONE, .help = "The tool's jerk limit, which holds together with all other limits"},         \
    {0},                                                                                           \
}
/* clang-format on */
static const char *const dead_zone_modes[] = {"gate", "subtract", NULL};
static const struct param translation_rows[] = FEEL_ROWS("m", "N", "kg", "0.1");
static const struct param rotation_rows[] = FEEL_ROWS("rad", "N m", "kg m²", "0.01");
#undef OWNER

#define OWNER struct joint_limit_params
static const struct param joint_limit_rows[] = {
    {ROW("minPosition", NUMBERS, OWNER, min_position), .unit = "rad", ANY_VALUE,
     .flags = UNBOUNDED | ARITHMETIC, .help = "The lower ends of travel"},
    {ROW("maxPosition", NUMBERS, OWNER, max_position), .unit = "rad", ANY_VALUE,
     .flags = UNBOUNDED | ARITHMETIC, .help = "The upper ends of travel"},
    {ROW("maxVelocity", NUMBERS, OWNER, max_velocity), .unit = "rad/s", POSITIVE_OR_NONE,
     .help = "The speed limits. The daemon insists on one for each joint, here or in the URDF"},
    {ROW("maxAcceleration", NUMBERS, OWNER, max_acceleration), .unit = "rad/s²", POSITIVE_OR_NONE,
     .help = "The acceleration limits"},
    {0},
};
#undef OWNER

#define POINT_ROW(owner, face)                                                                     \
    ROW("point", NUMBERS, owner, face point), .unit = "m", ANY_VALUE,                              \
                                              .help = "A point on its face. Omitted: the origin"

static const struct param half_space_rows[] = {
    {POINT_ROW(struct half_space_params, )},
    {ROW("normal", NUMBERS, struct half_space_params, normal), ANY_VALUE, .flags = REQUIRED,
     .help = "Points to the side on which the tool point stays"},
    {0},
};

#define OWNER struct workspace_params
static const struct param workspace_rows[] = {
    {ROW("min", NUMBERS, OWNER, min), .unit = "m", ANY_VALUE, .flags = UNBOUNDED,
     .help = "The least x, y and z"},
    {ROW("max", NUMBERS, OWNER, max), .unit = "m", ANY_VALUE, .flags = UNBOUNDED,
     .help = "The greatest x, y and z"},
    {ROW("halfSpaces", LIST, OWNER, half_spaces), .members = half_space_rows,
     .size = sizeof(struct half_space_params), RANGE(0, MAX_HALF_SPACES),
     .help = "Walls at any angle"},
    {0},
};
#undef OWNER

#define DIRECTION_ROW(name, index, load, words)                                                    \
    TABLE_ROW(name, struct arm_directions_params, tables[index], 0), .unit = (load),               \
                                                                     .help = words ". Omitted: 0"
static const struct param hand_rows[] = {
    {DIRECTION_ROW("fx", 0, "N", "The push along x")},
    {DIRECTION_ROW("fy", 1, "N", "The push along y")},
    {DIRECTION_ROW("fz", 2, "N", "The push along z")},
    {DIRECTION_ROW("tx", 3, "N m", "The twist about x")},
    {DIRECTION_ROW("ty", 4, "N m", "The twist about y")},
    {DIRECTION_ROW("tz", 5, "N m", "The twist about z")},
    {0},
};

static const struct param goal_rows[] = {
    {DIRECTION_ROW("x", 0, "m", "The way along x")},
    {DIRECTION_ROW("y", 1, "m", "The way along y")},
    {DIRECTION_ROW("z", 2, "m", "The way along z")},
    {DIRECTION_ROW("rx", 3, "rad", "The turn about x")},
    {DIRECTION_ROW("ry", 4, "rad", "The turn about y")},
    {DIRECTION_ROW("rz", 5, "rad", "The turn about z")},
    {0},
};

#define OWNER struct arm_grip_params
static const struct param grip_rows[] = {
    {ROW("stiffness", NUMBER, OWNER, stiffness[LINEAR]), .unit = "N/m", .fallback = "0",
     NOT_NEGATIVE, .help = "Between the hand and the tool point"},
    {ROW("damping", NUMBER, OWNER, damping[LINEAR]), .unit = "N s/m", .fallback = "0", NOT_NEGATIVE,
     .help = "Likewise"},
    {ROW("rotationStiffness", NUMBER, OWNER, stiffness[ANGULAR]), .unit = "N m/rad",
     .fallback = "0", NOT_NEGATIVE, .help = "Against a turn of the tool in the hand"},
    {ROW("rotationDamping", NUMBER, OWNER, damping[ANGULAR]), .unit = "N m s/rad", .fallback = "0",
     NOT_NEGATIVE, .help = "Likewise"},
    {ROW("goal", GROUP, OWNER, goal), .members = goal_rows,
     .help = "Where the hand goes from where it took hold, in base axes, against seconds"},
    {TABLE_ROW("firmness", OWNER, firmness, 0),
     .help = "Scales the grip, against seconds. At 0 it has let go, and it takes hold again where "
             "the tool then is. Omitted: 1"},
    {0},
};
#undef OWNER

#define OWNER struct arm_plane_params
static const struct param plane_rows[] = {
    {POINT_ROW(OWNER, face.)},
    {ROW("normal", NUMBERS, OWNER, face.normal), ANY_VALUE,
     .help = "Points out of it. Omitted: [0, 0, 1]"},
    {ROW("stiffness", NUMBER, OWNER, stiffness), .unit = "N/m", .fallback = "0", NOT_NEGATIVE,
     .help = "0 is no plane"},
    {ROW("damping", NUMBER, OWNER, damping), .unit = "N s/m", .fallback = "0", NOT_NEGATIVE,
     .help = "Acts only in contact"},
    {TABLE_ROW("motion", OWNER, motion, 0), .unit = "m",
     .help = "How far it has moved along its normal, against seconds. Omitted: 0"},
    {0},
};
#undef OWNER

#define OWNER struct arm_world_params
static const struct param world_rows[] = {
    {ROW("hand", GROUP, OWNER, hand), .members = hand_rows,
     .help = "Its load on the tool point in base axes, against seconds since the arm started"},
    {ROW("repeat", DURATION, OWNER, repeat), .fallback = "0", RANGE(0, 86400),
     .help = "The script starts again after this long; 0 is never"},
    {ROW("plane", GROUP, OWNER, plane), .members = plane_rows,
     .help = "Something for the tool point to rest on, in the base frame"},
    {ROW("bias", NUMBERS, OWNER, bias), .unit = "N, N m", ANY_VALUE,
     .help = "Six values that the sensor is off by, beyond sensor/bias. Omitted: 0"},
    {ROW("noise", NUMBER, OWNER, noise), .unit = "N", .fallback = "0", NOT_NEGATIVE,
     .help = "The standard deviation of each force's noise"},
    {ROW("torqueNoise", NUMBER, OWNER, torque_noise), .unit = "N m", .fallback = "0", NOT_NEGATIVE,
     .help = "The same for each torque"},
    {ROW("delay", DURATION, OWNER, delay), .fallback = "0", RANGE(0, 1000),
     .help = "How late the hand, the grip and the plane are felt; rounded to ticks, at most 255 of "
             "them"},
    {ROW("seed", INTEGER, OWNER, seed), .fallback = "1", NOT_NEGATIVE,
     .help = "The same seed gives the same noise"},
    {ROW("grip", GROUP, OWNER, grip), .members = grip_rows,
     .help = "A hand that holds the tool like a spring and a damper, and moves toward a goal"},
    {TABLE_ROW("load", OWNER, load, 0), .unit = "kg",
     .help = "What the tool carries at payload/loadCenter, against seconds. Omitted: 0"},
    {0},
};
#undef OWNER

#define OWNER struct arm_params
const struct param arm_rows[] = {
    {TEXT_ROW("urdf", OWNER, urdf), .flags = RESTART,
     .help = "The robot's description, relative to this file. Omitted: the robot takes a pose"},
    {TEXT_ROW("base", OWNER, base), .flags = RESTART,
     .help = "The link that is the base frame. Omitted: the URDF's root"},
    {TEXT_ROW("flange", OWNER, flange), .flags = RESTART,
     .help = "The link that carries the sensor and the tool"},
    {ROW("chain", LIST, OWNER, chain), .members = chain_rows, .size = sizeof(struct chain_entry),
     RANGE(0, MAX_CHAIN_ENTRIES), .flags = RESTART,
     .help = "The joints from base to flange, as dump writes them. With it, urdf is not read"},
    {ROW("startPosition", NUMBERS, OWNER, start_position), .unit = "rad", ANY_VALUE,
     .flags = ARITHMETIC,
     .help = "Where the machine is at the start, if no client says so: a value for each joint, or "
             "with no URDF [x, y, z, qx, qy, qz, qw]"},
    {ROW("tool", GROUP, OWNER, tool), .members = tool_rows,
     .help = "The tool point, in the flange frame"},
    {ROW("sensor", GROUP, OWNER, sensor), .members = sensor_rows,
     .help = "The force sensor, in the flange frame"},
    {ROW("payload", GROUP, OWNER, payload), .members = payload_rows,
     .help = "All that hangs on the sensor"},
    {ROW("gravity", NUMBERS, OWNER, gravity), .unit = "m/s²", RANGE(-1000, 1000),
     .help = "In the base frame. Omitted: [0, 0, -9.80665]"},
    {ROW("frame", CHOICE, OWNER, in_tool_frame), .fallback = "base", .flags = IN_PRESETS,
     .choices = (const char *const[]){"base", "tool", NULL},
     .help = "The axes of free, perDirection, the jog, forceTarget, slowPositive and slowNegative"},
    {ROW("free", TEXTS, OWNER, free), .fallback = "all", .flags = IN_PRESETS,
     .help = "The directions that yield, of x, y, z, rx, ry and rz. The others are locked"},
    {ROW("translation", GROUP, OWNER, feel[LINEAR]), .members = translation_rows,
     .flags = REQUIRED | IN_PRESETS, .help = "How the tool point answers a force"},
    {ROW("rotation", GROUP, OWNER, feel[ANGULAR]), .members = rotation_rows, .flags = IN_PRESETS,
     .help = "How the tool answers a torque. It may be left out if rx, ry and rz are locked"},
    {ROW("joints", GROUP, OWNER, joints), .members = joint_limit_rows, .flags = IN_PRESETS,
     .help = "Limits, as one value or one for each joint, in m for a sliding one. The URDF's hold "
             "where they are tighter"},
    {ROW("workspace", GROUP, OWNER, workspace), .members = workspace_rows, .flags = IN_PRESETS,
     .help = "Walls for the tool point, in the base frame"},
    {ROW("singularityStandOff", NUMBER, OWNER, stand_off), .unit = "m", .fallback = "0.03",
     .flags = IN_PRESETS, RANGE(0, 10),
     .help = "The least dexterity that the arm can be pushed to; 0 is off"},
    {ROW("world", GROUP, OWNER, world), .members = world_rows, .flags = OPTIONAL,
     .help = "A simulated hand, plane and payload, whose load is added to measuredWrench"},
    {ROW("forceControl", GROUP, OWNER, force_control[LINEAR]), .members = force_control_rows,
     .flags = OPTIONAL | IN_PRESETS,
     .help = "How forceTarget/fx, fy and fz approach, touch and hold"},
    {ROW("torqueControl", GROUP, OWNER, force_control[ANGULAR]), .members = force_control_rows,
     .flags = OPTIONAL | IN_PRESETS,
     .help = "The same for tx, ty and tz, with rad for m and N m for N"},
    {ROW("stabilizer", GROUP, OWNER, stabilizer), .members = stabilizer_rows, .flags = IN_PRESETS,
     .help = "Calms a swing against a stiff grip or surface"},
    {0},
};

const struct table_params *arm_script_table(const struct arm_world_params *world, int script)
{
    if (script < SCRIPT_GRIP_GOAL)
        return &world->hand.tables[script];
    if (script < SCRIPT_GRIP_FIRMNESS)
        return &world->grip.goal.tables[script - SCRIPT_GRIP_GOAL];
    if (script == SCRIPT_GRIP_FIRMNESS)
        return &world->grip.firmness;
    return script == SCRIPT_PLANE_MOTION ? &world->plane.motion : &world->load;
}

int arm_joint_count(const struct arm_params *params)
{
    const struct chain_entry *entries = params->chain.items;
    int count = 0;
    for (int i = 0; i < params->chain.count; i++)
        count += entries[i].type != JOINT_FIXED;
    return count;
}

const struct chain_entry *arm_joint_entry(const struct arm_params *params, int joint)
{
    const struct chain_entry *entry = params->chain.items;
    while (entry->type == JOINT_FIXED || joint-- > 0)
        entry++;
    return entry;
}

struct transform placement_transform(const struct placement_params *placement)
{
    return (struct transform){rotation_from_rpy(numbers_vec3(&placement->rpy, 0)),
                              numbers_vec3(&placement->xyz, 0)};
}

struct vec3 arm_gravity(const struct arm_params *params)
{
    return params->gravity.count ? numbers_vec3(&params->gravity, 0)
                                 : (struct vec3){0, 0, -9.80665};
}
