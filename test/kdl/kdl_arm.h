/* Orocos KDL's kinematics of an arm, built from its parameters with none of our own arithmetic. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

struct kdl_arm;

/* Rotations are row by row. */
struct kdl_frame {
    double rotation[9], position[3];
};

struct kdl_placement {
    double xyz[3], rpy[3];
};

enum kdl_joint {
    KDL_FIXED,
    KDL_FIXED_REVERSED,
    KDL_TURNS,
    KDL_SLIDES,
};

struct kdl_arm *kdl_create(void);
void kdl_add(struct kdl_arm *arm, enum kdl_joint type, const struct kdl_placement *origin,
             const double axis[3]);
/* After the last joint. The tip is the tool point from here on. */
void kdl_finish(struct kdl_arm *arm, const struct kdl_placement *tool,
                const struct kdl_placement *sensor);
void kdl_destroy(struct kdl_arm *arm);

struct kdl_frame kdl_forward(struct kdl_arm *arm, const double *positions);
/* From x, y, z, qx, qy, qz, qw. */
struct kdl_frame kdl_frame_of_pose(const double *pose);
/* Six values for each joint. */
void kdl_jacobian(struct kdl_arm *arm, const double *positions, double *columns);
/* With the rotation rows times `lever`. */
double kdl_least_singular_value(struct kdl_arm *arm, const double *positions, double lever);
/* The translation and the rotation vector from one to the other, in base axes. */
void kdl_difference(const struct kdl_frame *from, const struct kdl_frame *to, double difference[6]);

/* What the sensor reads under a load on the tool point, in base axes, and a payload's weight. */
void kdl_reading(const struct kdl_arm *arm, const struct kdl_frame *tool, const double load[6],
                 const double weight[3], const double center[3], double reading[6]);

/* The benchmark's baselines. Both do the forward kinematics, and give joint speeds for a twist. */
void kdl_solve_damped(struct kdl_arm *arm, const double *positions, const double twist[6],
                      double damping, double *speeds);
void kdl_solve_wdls(struct kdl_arm *arm, const double *positions, const double twist[6],
                    double *speeds);

#ifdef __cplusplus
}
#endif
