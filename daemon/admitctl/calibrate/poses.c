#include "admitctl/calibrate/poses.h"

#include "base/memory.h"

void poses_add(struct poses *poses, struct payload_sample sample)
{
    if (poses->count == poses->room) {
        poses->room = 2 * poses->room + 16;
        poses->at = reallocate(poses->at, poses->room, sizeof sample);
    }
    poses->at[poses->count++] = sample;
}

double tilt_between(const struct payload_sample *a, const struct payload_sample *b)
{
    return atan2(vec3_length(vec3_cross(a->gravity, b->gravity)), vec3_dot(a->gravity, b->gravity));
}
