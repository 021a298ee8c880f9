#include "model/arm/last_resort.h"

/* In m/s. */
#define TOLERATED_SLIP 1e-4

static bool is_finite(const struct follower *follower, const double *x)
{
    double sum = 0;
    for (int i = 0; i < follower->count; i++)
        sum += x[i];
    return isfinite(sum);
}

/* The stop that the walls have planned for, and so what is left when nothing else fits. */
static void brake_straight(const struct follower *follower, double *x)
{
    double time = follower->walls.stop_time, dt = follower->work->dt;
    struct polytope bounds;
    struct contacts contacts;
    bounds.face_count = 0;
    /* It is the joints that must slow down, even where the same twist would take them more. */
    double share =
        time > dt ? (1 - dt / time) / greater(follower_growth(follower, follower->course), 1) : 0;
    for (int i = 0; i < follower->count; i++) {
        x[i] = share * follower->course[i];
        bounds.low[i] = -INFINITY;
        bounds.high[i] = INFINITY;
    }
    arm_joint_bounds(follower->work, &bounds);
    if (!polytope_project(&bounds, &follower->metric, x, &contacts) || !is_finite(follower, x))
        memset(x, 0, (size_t)follower->count * sizeof *x);
    for (int i = 0; i < follower->count; i++)
        x[i] = clamp(x[i], bounds.low[i], bounds.high[i]);
}

/* How fast the locked directions would give way, in m/s. */
static double lock_slip(const struct follower *follower, const double *x)
{
    struct screw twist = follower_twist(follower, x);
    struct screw slip = screw_sub(twist, free_part(follower->work, twist));
    return vec3_length(slip.linear) + TURN_LEVER * vec3_length(slip.angular);
}

static double energy_of(const struct follower *follower, struct screw twist)
{
    twist = to_frame(follower->motion, free_part(follower->work, twist));
    struct screw momentum = screw_times(follower->inertia, twist);
    return screw_dot(&momentum, &twist);
}

/* Bounds that are hard to meet together may be met by speeding up, which no wall should cause. */
static bool speeds_up(const struct follower *follower, const double *asked, const double *x)
{
    struct screw twist = follower_twist(follower, x), last = follower->motion->twist;
    for (int part = 0; part < SCREW_PARTS; part++)
        if (vec3_length(twist.part[part]) >
            greater(follower->work->ceilings->speed[part] * 1.001, vec3_length(last.part[part])))
            return true;
    return energy_of(follower, twist) >
           greater(energy_of(follower, follower_twist(follower, asked)), energy_of(follower, last));
}

void follower_enforce_limits(struct follower *follower, double *x)
{
    struct polytope *bounds = &follower->bounds;
    struct contacts contacts = {0};
    size_t size = (size_t)follower->count * sizeof *x;
    double asked[MAX_JOINTS], straight[MAX_JOINTS];
    memcpy(asked, x, size);
    arm_joint_bounds(follower->work, bounds);
    bool fits =
        follower_stands(follower, x) ||
        (polytope_project(bounds, &follower->metric, x, &contacts) && is_finite(follower, x));
    for (int i = 0; i < follower->count; i++)
        x[i] = clamp(x[i], bounds->low[i], bounds->high[i]);
    if (fits && !contacts.faces && !contacts.coordinates)
        return;

    /* Bounds outweigh even the locks, which a stop may keep better. */
    fits = fits && !speeds_up(follower, asked, x);
    if (fits && lock_slip(follower, x) <= TOLERATED_SLIP)
        return;
    memcpy(straight, x, size);
    brake_straight(follower, straight);
    if (!fits || lock_slip(follower, straight) < lock_slip(follower, x))
        memcpy(x, straight, size);
}
