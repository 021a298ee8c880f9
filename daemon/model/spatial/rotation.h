/* Rotations as matrices and as quaternions, and rigid transforms. Angles are in radians. */
#pragma once

#include "model/spatial/vector.h"

/* The turned frame's axes, which are the matrix's columns. */
struct rotation {
    struct vec3 x, y, z;
};

struct quaternion {
    double x, y, z, w;
};

/* Where a frame is, seen from another. */
struct transform {
    struct rotation rotation;
    struct vec3 origin;
};

/* The same, as signals carry it. */
struct pose {
    struct vec3 position;
    struct quaternion orientation;
};

#define NO_ROTATION ((struct rotation){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})
#define NO_TRANSFORM ((struct transform){NO_ROTATION, {0, 0, 0}})

/* R·v */
static inline struct vec3 rotate(const struct rotation *r, struct vec3 v)
{
    return vec3_step(vec3_step(vec3_scale(v.x, r->x), v.y, r->y), v.z, r->z);
}

/* Rᵀ·v */
static inline struct vec3 unrotate(const struct rotation *r, struct vec3 v)
{
    return (struct vec3){vec3_dot(r->x, v), vec3_dot(r->y, v), vec3_dot(r->z, v)};
}

static inline struct screw screw_rotate(const struct rotation *r, struct screw s)
{
    return screw_of(rotate(r, s.linear), rotate(r, s.angular));
}

static inline struct screw screw_unrotate(const struct rotation *r, struct screw s)
{
    return screw_of(unrotate(r, s.linear), unrotate(r, s.angular));
}

/* A·B */
static inline struct rotation rotation_times(const struct rotation *a, const struct rotation *b)
{
    return (struct rotation){rotate(a, b->x), rotate(a, b->y), rotate(a, b->z)};
}

static inline struct rotation rotation_inverse(const struct rotation *r)
{
    return (struct rotation){
        {r->x.x, r->y.x, r->z.x}, {r->x.y, r->y.y, r->z.y}, {r->x.z, r->y.z, r->z.z}};
}

/* The rotation vector from one to the other, in the outer frame, for up to about 0.1 rad. */
static inline struct vec3 rotation_small_step(const struct rotation *from,
                                              const struct rotation *to)
{
    struct vec3 sum = vec3_add(vec3_add(vec3_cross(from->x, to->x), vec3_cross(from->y, to->y)),
                               vec3_cross(from->z, to->z));
    return vec3_scale(0.5 + vec3_dot(sum, sum) * (1 / 48.), sum);
}

static inline struct transform transform_times(const struct transform *a, const struct transform *b)
{
    return (struct transform){rotation_times(&a->rotation, &b->rotation),
                              vec3_add(a->origin, rotate(&a->rotation, b->origin))};
}

static inline struct transform transform_inverse(const struct transform *t)
{
    return (struct transform){rotation_inverse(&t->rotation),
                              vec3_scale(-1, unrotate(&t->rotation, t->origin))};
}

static inline double quaternion_dot(struct quaternion a, struct quaternion b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline struct quaternion quaternion_scale(double factor, struct quaternion q)
{
    return (struct quaternion){factor * q.x, factor * q.y, factor * q.z, factor * q.w};
}

/* `q` must have a length. */
static inline struct quaternion quaternion_unit(struct quaternion q)
{
    return quaternion_scale(1 / sqrt(quaternion_dot(q, q)), q);
}

/* Of q and -q, which are one rotation, the one nearer to `near`. */
static inline struct quaternion quaternion_beside(struct quaternion q, struct quaternion near)
{
    return quaternion_scale(quaternion_dot(q, near) < 0 ? -1 : 1, q);
}

static inline struct quaternion quaternion_inverse(struct quaternion unit)
{
    return (struct quaternion){-unit.x, -unit.y, -unit.z, unit.w};
}

struct quaternion quaternion_times(struct quaternion a, struct quaternion b);

/* A rotation vector lies along the axis, and its length is the angle: at most pi in a result. */
struct quaternion quaternion_from_vector(struct vec3 turn);
struct vec3 quaternion_to_vector(struct quaternion q);

struct quaternion quaternion_from_rotation(const struct rotation *r);
struct rotation rotation_from_quaternion(struct quaternion unit);

/* As in URDF: roll about x, then pitch about y, then yaw about z, all fixed axes. */
struct rotation rotation_from_rpy(struct vec3 rpy);
struct vec3 rotation_to_rpy(const struct rotation *r);

/* Some rotation whose z is this unit vector. */
struct rotation rotation_with_z(struct vec3 z);
