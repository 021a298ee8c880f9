#include "transport/device/ur/leash.h"

#include <string.h>

/* Of max_lead. The rest of it is room for the setpoint to brake in. */
#define TAUT_SHARE 0.25
#define SLACK_SHARE 0.2
/* A robot stands if it moves less than the first in that time, with a target beyond the second. */
#define STANDING_MOTION 0.001
#define STANDING_LEAD 0.01
#define STANDING_SECONDS 0.5

static int furthest_joint(const double *one, const double *other)
{
    int furthest = 0;
    for (int i = 1; i < ROBOT_JOINTS; i++)
        if (fabs(one[i] - other[i]) > fabs(one[furthest] - other[furthest]))
            furthest = i;
    return furthest;
}

bool leash_holds(struct leash *leash, const struct ur_state *state, double max_lead,
                 struct error *error)
{
    int joint = furthest_joint(leash->target, state->joints);
    double lead = leash->has_target ? fabs(leash->target[joint] - state->joints[joint]) : 0;
    leash->is_taut = lead > max_lead * (leash->is_taut ? SLACK_SHARE : TAUT_SHARE);
    if (lead > max_lead)
        return FAIL(error,
                    "the robot does not keep up: joint %d is more than %g rad (maxLead) behind its "
                    "setpoint, at a speed scaled to %.0f%%",
                    joint + 1, max_lead, 100 * state->speed_scale);

    int mover = furthest_joint(leash->anchor, state->joints);
    if (!leash->anchored_at || (lead < STANDING_LEAD && !leash->is_taut) ||
        fabs(leash->anchor[mover] - state->joints[mover]) > STANDING_MOTION) {
        memcpy(leash->anchor, state->joints, sizeof leash->anchor);
        leash->anchored_at = state->time;
    }
    return state->time - leash->anchored_at <= STANDING_SECONDS ||
           FAIL(error,
                "the robot stands, with joint %d %.3f rad from its setpoint; its program must run "
                "admitd's loop, on the same registers",
                joint + 1, lead);
}
