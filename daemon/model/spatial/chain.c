#include "model/spatial/chain.h"

#include "base/macros.h"
#include "model/spatial/trig.h"

void chain_add_fixed(struct chain *chain, const struct transform *offset)
{
    chain->end = transform_times(&chain->end, offset);
}

void chain_add_joint(struct chain *chain, struct vec3 axis, bool slides)
{
    struct transform onto_axis = {rotation_with_z(vec3_unit(axis)), {0, 0, 0}};
    chain->joints[chain->count++] =
        (struct chain_joint){transform_times(&chain->end, &onto_axis), slides};
    chain->end = transform_inverse(&onto_axis);
}

/* Ahead of the walk along the chain, where each would hold up the next joint. */
ALWAYS_INLINE void find_turns(const struct chain *chain, const double *positions,
                              struct sine_cosine *turns)
{
    for (int i = 0; i < chain->count; i++)
        turns[i] = sine_cosine(chain->joints[i].slides ? 0 : positions[i]);
}

ALWAYS_INLINE struct rotation turn_about_z(struct rotation r, struct sine_cosine turn)
{
    return (struct rotation){vec3_step(vec3_scale(turn.cosine, r.x), turn.sine, r.y),
                             vec3_step(vec3_scale(turn.cosine, r.y), -turn.sine, r.x), r.z};
}

void chain_kinematics(const struct chain *chain, const double *positions,
                      const struct transform *tip, struct kinematics *kinematics)
{
    struct sine_cosine turns[MAX_JOINTS];
    struct vec3 origins[MAX_JOINTS], axes[MAX_JOINTS];
    int count = chain->count;
    find_turns(chain, positions, turns);

    struct transform frame = NO_TRANSFORM;
    for (int i = 0; i < count; i++) {
        frame = transform_times(&frame, &chain->joints[i].from_previous);
        frame.rotation = turn_about_z(frame.rotation, turns[i]);
        if (chain->joints[i].slides)
            frame.origin = vec3_step(frame.origin, positions[i], frame.rotation.z);
        origins[i] = frame.origin;
        axes[i] = frame.rotation.z;
    }
    struct transform end = transform_times(&chain->end, tip);
    kinematics->tip = frame = transform_times(&frame, &end);

    for (int i = 0; i < count; i++)
        kinematics->jacobian[i] =
            chain->joints[i].slides
                ? screw_of(axes[i], (struct vec3){0})
                : screw_of(vec3_cross(axes[i], vec3_sub(frame.origin, origins[i])), axes[i]);
}

struct rotation chain_flange_rotation(const struct chain *chain, const double *positions)
{
    struct sine_cosine turns[MAX_JOINTS];
    int count = chain->count;
    find_turns(chain, positions, turns);
    struct rotation frame = NO_ROTATION;
    for (int i = 0; i < count; i++)
        frame = turn_about_z(rotation_times(&frame, &chain->joints[i].from_previous.rotation),
                             turns[i]);
    return rotation_times(&frame, &chain->end.rotation);
}
