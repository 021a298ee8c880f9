/* Vectors in space, and pairs of them. Like all of this folder, pure and real-time safe. */
#pragma once

#include "model/numeric.h"

struct vec3 {
    double x, y, z;
};

static inline struct vec3 vec3_add(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vec3 vec3_sub(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vec3 vec3_scale(double factor, struct vec3 a)
{
    return (struct vec3){factor * a.x, factor * a.y, factor * a.z};
}

/* a + factor·b */
static inline struct vec3 vec3_step(struct vec3 a, double factor, struct vec3 b)
{
    return vec3_add(a, vec3_scale(factor, b));
}

static inline double vec3_dot(struct vec3 a, struct vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vec3 vec3_cross(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(struct vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

/* `a` must have a length. */
static inline struct vec3 vec3_unit(struct vec3 a)
{
    double length = vec3_length(a);
    return (struct vec3){a.x / length, a.y / length, a.z / length};
}

/* The factor, at most 1, that brings `a` within a length. */
static inline double vec3_share_within(struct vec3 a, double length)
{
    return vec3_dot(a, a) > length * length ? length / vec3_length(a) : 1;
}

static inline struct vec3 vec3_within(struct vec3 a, double length)
{
    return vec3_scale(vec3_share_within(a, length), a);
}

enum screw_part {
    LINEAR,
    ANGULAR,
    SCREW_PARTS,
};

/* A twist (m/s, rad/s), a wrench (N, N m), or any other value for each of the six directions. */
struct screw {
    union {
        struct {
            struct vec3 linear, angular;
        };
        struct vec3 part[SCREW_PARTS];
        double at[6];
    };
};

static inline struct screw screw_of(struct vec3 linear, struct vec3 angular)
{
    return (struct screw){.linear = linear, .angular = angular};
}

static inline struct screw screw_add(struct screw a, struct screw b)
{
    return screw_of(vec3_add(a.linear, b.linear), vec3_add(a.angular, b.angular));
}

static inline struct screw screw_sub(struct screw a, struct screw b)
{
    return screw_of(vec3_sub(a.linear, b.linear), vec3_sub(a.angular, b.angular));
}

static inline struct screw screw_scale(double factor, struct screw a)
{
    return screw_of(vec3_scale(factor, a.linear), vec3_scale(factor, a.angular));
}

/* a + factor·b */
static inline struct screw screw_step(struct screw a, double factor, struct screw b)
{
    return screw_add(a, screw_scale(factor, b));
}

/* Direction by direction. */
static inline struct screw screw_times(struct screw a, struct screw b)
{
    return (struct screw){.at = {a.at[0] * b.at[0], a.at[1] * b.at[1], a.at[2] * b.at[2],
                                 a.at[3] * b.at[3], a.at[4] * b.at[4], a.at[5] * b.at[5]}};
}

/* Summed as two halves, which one vector register holds side by side. */
static inline double screw_dot(const struct screw *a, const struct screw *b)
{
    typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
    const pair *left = (const pair *)a->at, *right = (const pair *)b->at;
    pair sum = left[0] * right[0] + left[1] * right[1] + left[2] * right[2];
    return sum[0] + sum[1];
}

static inline bool screw_is_zero(const struct screw *a)
{
    return screw_dot(a, a) == 0;
}

/* The same load, with its torque taken about a point that lies `offset` further on. */
static inline struct screw wrench_about(struct screw wrench, struct vec3 offset)
{
    return screw_of(wrench.linear, vec3_add(wrench.angular, vec3_cross(wrench.linear, offset)));
}
