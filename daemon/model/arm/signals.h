/* An arm's own inputs and outputs. All are doubles, and the joints' come last. */
#pragma once

#include "model/arm/params.h"
#include "schema/signal.h"

struct arm_joint_inputs {
    double reference_position;
};

struct arm_inputs {
    struct screw measured_wrench;
    struct screw jog;
    struct pose target;
    double virtual_mass, mass_factor, damping_factor;
    struct screw force_target;
    double payload_mass;
    struct screw slow[2];       /* slowPositive, then slowNegative */
    struct pose reference_pose; /* only with no URDF */
    struct arm_joint_inputs joints[MAX_JOINTS];
};

/* What only the caller knows about a tick. */
struct arm_conditions {
    bool running;       /* otherwise the arm senses and tares, but only finishes a stop */
    bool wrench_usable; /* all six were written, and are good; otherwise no load acts */
    bool has_reference; /* every joint's reference, or the pose; otherwise the setpoint stands in */
    double table_inputs[SCREW_PARTS][ARM_TABLE_COUNT]; /* for tables with an `input` */
    unsigned untold_target; /* a bit for each of target/x, y and z that nobody has written */
    int64_t load_ticks;     /* of payloadMass's glide */
};

struct arm_joint_outputs {
    double position, velocity, acceleration;
};

struct arm_outputs {
    struct pose pose;
    struct screw twist, sensed_wrench;
    double sensed_force, sensed_torque;
    double following_error, following_angle;
    double dexterity;
    double held_by_joints, held_by_walls, held_by_singularity;
    double taring;
    struct screw tare_offset;
    double in_contact, contact_directions;
    double added_damping[SCREW_PARTS], payload_mass;
    struct arm_joint_outputs joints[MAX_JOINTS];
};

/* Offsets are within the structs above. The joints' paths start with jointN/, N from 1, and
 * their registers are joint 1's. The pose's rows are only for an arm with no URDF. */
extern const struct signal arm_input_rows[], arm_joint_input_rows[];
extern const struct signal arm_pose_input_rows[], arm_pose_output_rows[];
extern const struct signal arm_output_rows[], arm_joint_output_rows[];

#define ARM_FIRST_OUTPUT_REGISTER 200
