#include "model/arm/signals.h"

#include "schema/param.h"
#include "schema/warning.h"

/* clang-format off */
/* One row for each member of a vector, named PREFIXx to PREFIXz. The rest is a row's fields. */
#define VECTOR_ROWS(start, prefix, member, ...)                                                    \
    {start(prefix "x", NUMBER, member.x), __VA_ARGS__},                                            \
    {start(prefix "y", NUMBER, member.y), __VA_ARGS__},                                            \
    {start(prefix "z", NUMBER, member.z), __VA_ARGS__}
#define POSE_ROWS(start, prefix, member, ...)                                                      \
    VECTOR_ROWS(start, prefix, member.position, .unit = "m", __VA_ARGS__),                         \
    VECTOR_ROWS(start, prefix "q", member.orientation, __VA_ARGS__),                               \
    {start(prefix "qw", NUMBER, member.orientation.w), __VA_ARGS__}
#define TWIST_ROWS(start, prefix, member, ...)                                                     \
    VECTOR_ROWS(start, prefix, member.linear, .unit = "m/s", __VA_ARGS__),                         \
    VECTOR_ROWS(start, prefix "r", member.angular, .unit = "rad/s", __VA_ARGS__)
#define WRENCH_ROWS(start, prefix, member, ...)                                                    \
    VECTOR_ROWS(start, prefix "f", member.linear, .unit = "N", __VA_ARGS__),                       \
    VECTOR_ROWS(start, prefix "t", member.angular, .unit = "N m", __VA_ARGS__)
/* clang-format on */

#define INPUT(name, kind, member) SIGNAL(name, kind, struct arm_inputs, member)
const struct signal arm_input_rows[] = {
    WRENCH_ROWS(INPUT, "measuredWrench/", measured_wrench,
                .flags = ZERO_WHEN_BAD | PERISHABLE | FEEDS_WATCHDOG, .warning = WARNING(BAD_FORCE),
                .help = "The load on the tool, as the sensor reads it"),
    TWIST_ROWS(INPUT, "jog/", jog, .flags = HELD | PERISHABLE, .warning = WARNING(BAD_JOG),
               .help = "A twist that is added, in the axes of frame"),
    POSE_ROWS(INPUT, "target/", target, .flags = HELD | PERISHABLE, .warning = WARNING(BAD_OFFSET),
              .help = "The pose that the spring pulls toward. A quaternion of zeros is no target"),
    {INPUT("actuatorVirtualMass", NUMBER, virtual_mass), .unit = "kg",
     .warning = WARNING(BAD_VIRTUAL_MASS), .help = "The input of both massLookup tables"},
    {INPUT("externalMassFactor", NUMBER, mass_factor), .initial = 1, RANGE(0.1, 100),
     .warning = WARNING(BAD_MASS_FACTOR), .help = "Scales both masses; 0.1 to 100, at first 1"},
    {INPUT("externalDampingFactor", NUMBER, damping_factor), .initial = 1, RANGE(0.1, 100),
     .warning = WARNING(BAD_DAMPING_FACTOR),
     .help = "Scales both dampings; 0.1 to 100, at first 1"},
    POSE_ROWS(INPUT, "referencePose/", reference_pose, .flags = PERISHABLE | WHEREABOUTS,
              .warning = WARNING(BAD_REFERENCE_POSITION),
              .help = "With no URDF: where the tool point is, in the base frame"),
    {0},
};

const struct signal arm_joint_input_rows[] = {
    {SIGNAL("referencePosition", NUMBER, struct arm_joint_inputs, reference_position),
     .unit = "rad", .flags = PERISHABLE | WHEREABOUTS, .warning = WARNING(BAD_REFERENCE_POSITION),
     .help = "Where the joint is: for the start, the following error and the direction of gravity"},
    {0},
};

#define OUTPUT(name, kind, member) SIGNAL(name, kind, struct arm_outputs, member)
const struct signal arm_output_rows[] = {
    POSE_ROWS(OUTPUT, "pose/", pose, .flags = POSITION,
              .help = "The tool point's setpoint, in the base frame"),
    TWIST_ROWS(OUTPUT, "twist/", twist, .help = "The tool point's velocity, in base axes"),
    WRENCH_ROWS(OUTPUT, "sensedWrench/", sensed_wrench,
                .help = "What acts at the tool point, in base axes, without the payload"),
    {OUTPUT("sensedForce", NUMBER, sensed_force), .unit = "N",
     .help = "The length of that force, before the low-pass"},
    {OUTPUT("sensedTorque", NUMBER, sensed_torque), .unit = "N m",
     .help = "The length of that torque, before the low-pass"},
    {OUTPUT("followingError", NUMBER, following_error), .unit = "rad",
     .help = "The most that a joint is from its setpoint; with no URDF the tool point, in m"},
    {OUTPUT("followingAngle", NUMBER, following_angle), .unit = "rad",
     .help = "With no URDF: how far the tool is turned from its setpoint"},
    {OUTPUT("dexterity", NUMBER, dexterity), .unit = "m",
     .help = "About the least that the tool moves for a radian of the joints; 0 at a singularity"},
    {OUTPUT("heldByJoints", U16, held_by_joints),
     .help = "A bit for each joint whose end of travel holds the arm back; bit 0 is joint 1"},
    {OUTPUT("heldByWalls", U16, held_by_walls),
     .help = "A bit for each wall that holds it back: min x, y, z, max x, y, z, the half-spaces"},
    {OUTPUT("heldBySingularity", FLAG, held_by_singularity),
     .help = "The stand-off from a singularity holds it back"},
    {OUTPUT("taring", FLAG, taring), .help = "A tare is under way, and the arm stands for it"},
    {0},
};

#define JOINT_OUTPUT(name, member) SIGNAL(name, NUMBER, struct arm_joint_outputs, member)
const struct signal arm_joint_output_rows[] = {
    {JOINT_OUTPUT("outputPVA/position", position), .unit = "rad", .flags = POSITION | HAS_RATES,
     .help = "The position setpoint"},
    {JOINT_OUTPUT("outputPVA/velocity", velocity), .unit = "rad/s",
     .help = "The change of that position over the tick"},
    {JOINT_OUTPUT("outputPVA/acceleration", acceleration), .unit = "rad/s²",
     .help = "The change of that velocity over the tick"},
    {0},
};
