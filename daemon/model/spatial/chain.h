/* A serial chain of joints: where its tip is, and how each joint moves the tip. */
#pragma once

#include "model/spatial/rotation.h"

#define MAX_JOINTS 12

/* Each joint turns about, or slides along, the z of its own frame. */
struct chain {
    int count;
    struct chain_joint {
        struct transform from_previous;
        bool slides;
    } joints[MAX_JOINTS];
    struct transform end; /* from the last joint to the flange */
};

/* At one set of joint positions. */
struct kinematics {
    struct transform tip;
    struct screw jacobian[MAX_JOINTS]; /* the tip's twist in base axes, for unit speed of a joint */
};

/* A chain is built from the base outward, starting with this one. */
#define EMPTY_CHAIN ((struct chain){.end = NO_TRANSFORM})
void chain_add_fixed(struct chain *chain, const struct transform *offset);
/* `axis` has a length, in the frame that the chain ends in so far. There must be room. */
void chain_add_joint(struct chain *chain, struct vec3 axis, bool slides);

/* `positions` are in rad or m. `tip` is given in the flange frame. */
void chain_kinematics(const struct chain *chain, const double *positions,
                      const struct transform *tip, struct kinematics *kinematics);

/* Only how the flange is turned, which costs less. */
struct rotation chain_flange_rotation(const struct chain *chain, const double *positions);

/* J·speeds */
static inline struct screw jacobian_times(const struct screw *jacobian, int count,
                                          const double *speeds)
{
    struct screw twist = {0};
    for (int i = 0; i < count; i++)
        twist = screw_step(twist, speeds[i], jacobian[i]);
    return twist;
}
