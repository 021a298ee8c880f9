#include "model/arm/signals.h"

#include "schema/param.h"
#include "schema/warning.h"

/* clang-format off */
/* A row for each member of a vector, named PREFIXx to PREFIXz, in float32 registers from `at` on. */
#define VECTOR_ROWS(start, prefix, member, at, flags, ...)                                         \
    {start(prefix "x", NUMBER, member.x), AT(at, flags), __VA_ARGS__},                             \
    {start(prefix "y", NUMBER, member.y), AT((at) + 2, flags), __VA_ARGS__},                       \
    {start(prefix "z", NUMBER, member.z), AT((at) + 4, flags), __VA_ARGS__}
#define POSE_ROWS(start, prefix, member, at, flags, ...)                                           \
    VECTOR_ROWS(start, prefix, member.position, at, flags, .unit = "m", __VA_ARGS__),              \
    VECTOR_ROWS(start, prefix "q", member.orientation, (at) + 6, flags, __VA_ARGS__),              \
    {start(prefix "qw", NUMBER, member.orientation.w), AT((at) + 12, flags), __VA_ARGS__}
#define TWIST_ROWS(start, prefix, member, at, flags, ...)                                          \
    VECTOR_ROWS(start, prefix, member.linear, at, flags, .unit = "m/s", __VA_ARGS__),              \
    VECTOR_ROWS(start, prefix "r", member.angular, (at) + 6, flags, .unit = "rad/s", __VA_ARGS__)
#define WRENCH_ROWS(start, prefix, member, at, flags, ...)                                         \
    VECTOR_ROWS(start, prefix "f", member.linear, at, flags, .unit = "N", __VA_ARGS__),            \
    VECTOR_ROWS(start, prefix "t", member.angular, (at) + 6, flags, .unit = "N m", __VA_ARGS__)
#define DIRECTION_ROWS(start, prefix, member, at, flags, ...)                                      \
    VECTOR_ROWS(start, prefix, member.linear, at, flags, __VA_ARGS__),                             \
    VECTOR_ROWS(start, prefix "r", member.angular, (at) + 6, flags, __VA_ARGS__)
/* clang-format on */

#define INPUT(name, kind, member) SIGNAL(name, kind, struct arm_inputs, member)
const struct signal arm_input_rows[] = {
    WRENCH_ROWS(INPUT, "measuredWrench/", measured_wrench, 2,
                ZERO_WHEN_BAD | PERISHABLE | FEEDS_WATCHDOG, .warning = WARNING(BAD_FORCE),
                .help = "The load on the tool, as the sensor reads it"),
    TWIST_ROWS(INPUT, "jog/", jog, 64, HELD | PERISHABLE, .warning = WARNING(BAD_JOG),
               .help =
                   "A twist that is added, in the axes of frame. A bad value makes all of it 0"),
    POSE_ROWS(INPUT, "target/", target, 76, HELD | PERISHABLE, .warning = WARNING(BAD_OFFSET),
              .help = "The pose that the spring pulls toward. A quaternion of zeros is no target"),
    {INPUT("actuatorVirtualMass", NUMBER, virtual_mass), AT(90, 0), .unit = "kg",
     .warning = WARNING(BAD_VIRTUAL_MASS), .help = "The input of both massLookup tables"},
    {INPUT("externalMassFactor", NUMBER, mass_factor), AT(92, MAY_BE_ZERO), .initial = 1,
     RANGE(0.1, 100), .warning = WARNING(BAD_MASS_FACTOR),
     .help = "Scales both masses; 0.1 to 100, or 0 for 1"},
    {INPUT("externalDampingFactor", NUMBER, damping_factor), AT(94, MAY_BE_ZERO), .initial = 1,
     RANGE(0.1, 100), .warning = WARNING(BAD_DAMPING_FACTOR),
     .help = "Scales both dampings; 0.1 to 100, or 0 for 1"},
    WRENCH_ROWS(INPUT, "forceTarget/", force_target, 96, ZERO_WHEN_BAD | PERISHABLE,
                .warning = WARNING(BAD_FORCE_TARGET),
                .help = "What the tool is to press with, in the axes of frame; 0 is off"),
    {INPUT("payloadMass", NUMBER, payload_mass), AT(108, 0), .unit = "kg", NOT_NEGATIVE,
     .warning = WARNING(BAD_PAYLOAD),
     .help = "What is being carried at payload/loadCenter, on top of the payload"},
    DIRECTION_ROWS(INPUT, "slowPositive/", slow[0], 110, 0, RANGE(0, 1),
                   .warning = WARNING(BAD_SLOW),
                   .help = "The share of maxVelocity to give up that way along frame's axis"),
    DIRECTION_ROWS(INPUT, "slowNegative/", slow[1], 122, 0, RANGE(0, 1),
                   .warning = WARNING(BAD_SLOW), .help = "The same for the other way"),
    {0},
};

const struct signal arm_pose_input_rows[] = {
    POSE_ROWS(INPUT, "referencePose/", reference_pose, 50, PERISHABLE | WHEREABOUTS,
              .warning = WARNING(BAD_REFERENCE_POSITION),
              .help = "With no URDF: where the tool point is, in the base frame"),
    {0},
};

const struct signal arm_joint_input_rows[] = {
    {SIGNAL("referencePosition", NUMBER, struct arm_joint_inputs, reference_position),
     .unit = "rad", AT(14, PERISHABLE | WHEREABOUTS), .warning = WARNING(BAD_REFERENCE_POSITION),
     .help = "Where the joint is: for the start, the following error and the direction of gravity"},
    {0},
};

#define OUT(offset) (ARM_FIRST_OUTPUT_REGISTER + (offset))
#define OUTPUT(name, kind, member) SIGNAL(name, kind, struct arm_outputs, member)
const struct signal arm_output_rows[] = {
    POSE_ROWS(OUTPUT, "pose/", pose, OUT(2), POSITION,
              .help = "The tool point's setpoint, in the base frame"),
    TWIST_ROWS(OUTPUT, "twist/", twist, OUT(16), RATE,
               .help = "The tool point's velocity, in base axes"),
    WRENCH_ROWS(OUTPUT, "sensedWrench/", sensed_wrench, OUT(122), 0,
                .help = "What acts at the tool point, in base axes, without the payload"),
    {OUTPUT("sensedForce", NUMBER, sensed_force), AT(OUT(36), 0), .unit = "N",
     .help = "The length of that force, before the low-pass"},
    {OUTPUT("sensedTorque", NUMBER, sensed_torque), AT(OUT(46), 0), .unit = "N m",
     .help = "The length of that torque, before the low-pass"},
    {OUTPUT("followingError", NUMBER, following_error), AT(OUT(42), 0), .unit = "rad",
     .help = "The most that a joint is from its setpoint; with no URDF the tool point, in m"},
    {OUTPUT("dexterity", NUMBER, dexterity), AT(OUT(40), 0), .unit = "m",
     .help = "About the least that the tool moves for a radian of the joints; 0 at a singularity"},
    {OUTPUT("heldByJoints", U16, held_by_joints), AT(OUT(34), 0),
     .help = "A bit for each joint whose end of travel holds the arm back; bit 0 is joint 1"},
    {OUTPUT("heldByWalls", U16, held_by_walls), AT(OUT(35), 0),
     .help = "A bit for each wall that holds it back: min x, y, z, max x, y, z, the half-spaces"},
    {OUTPUT("heldBySingularity", FLAG, held_by_singularity), AT_BIT(OUT(0), 15, 0),
     .help = "The stand-off from a singularity holds it back"},
    {OUTPUT("taring", FLAG, taring), AT_BIT(OUT(0), 6, 0),
     .help = "A tare is under way, and the arm stands for it"},
    WRENCH_ROWS(
        OUTPUT, "tareOffset/", tare_offset, OUT(134), 0,
        .help = "The bias that the tare has found, in place of sensor/bias; all 0 before a tare"),
    {OUTPUT("inContact", FLAG, in_contact), AT_BIT(OUT(0), 7, 0),
     .help = "A force target has found its surface"},
    {OUTPUT("contactDirections", U16, contact_directions), AT(OUT(146), 0),
     .help = "A bit for each force target that has; bit 0 is fx and bit 5 tz"},
    {OUTPUT("addedDamping", NUMBER, added_damping[LINEAR]), AT(OUT(148), 0), .unit = "N s/m",
     .help = "What the stabilizer has added to the translation's damping"},
    {OUTPUT("addedRotationDamping", NUMBER, added_damping[ANGULAR]), AT(OUT(150), 0),
     .unit = "N m s/rad", .help = "The same for the rotation"},
    {OUTPUT("carriedMass", NUMBER, payload_mass), AT(OUT(152), 0), .unit = "kg",
     .help = "The part of payloadMass whose weight is taken out by now"},
    {0},
};

const struct signal arm_pose_output_rows[] = {
    {OUTPUT("followingAngle", NUMBER, following_angle), AT(OUT(44), 0), .unit = "rad",
     .help = "With no URDF: how far the tool is turned from its setpoint"},
    {0},
};

#define JOINT_OUTPUT(name, member) SIGNAL(name, NUMBER, struct arm_joint_outputs, member)
const struct signal arm_joint_output_rows[] = {
    {JOINT_OUTPUT("outputPVA/position", position), .unit = "rad", AT(OUT(50), POSITION | HAS_RATES),
     .help = "The position setpoint"},
    {JOINT_OUTPUT("outputPVA/velocity", velocity), AT(OUT(52), 0), .unit = "rad/s",
     .help = "The change of that position over the tick"},
    {JOINT_OUTPUT("outputPVA/acceleration", acceleration), AT(OUT(54), 0), .unit = "rad/s²",
     .help = "The change of that velocity over the tick"},
    {0},
};
