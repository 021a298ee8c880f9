#include "model/arm/last_resort.h"

#include "model/arm/acceleration.h"

/* In m/s. */
#define TOLERATED_SLIP 1e-4
/* The tool's acceleration limits are balls. Up to this many planes stand in for them. */
#define MOST_CUTS 8
/* A plane cuts into its ball by this share, so that a few are enough. */
#define CUT_SHARE 0.97
#define TOLERATED_LOAD 1.002

static bool is_finite(const struct follower *follower, const double *x)
{
    double sum = 0;
    for (int i = 0; i < follower->count; i++)
        sum += x[i];
    return isfinite(sum);
}

/* The stop that the walls have planned for. */
static void plan_straight_stop(const struct follower *follower, double *x)
{
    double time = follower->walls.stop_time, dt = follower->work->dt;
    /* It is the joints that must slow down, even where the same twist would take them more. */
    double share =
        time > dt ? (1 - dt / time) / greater(follower_growth(follower, follower->course), 1) : 0;
    for (int i = 0; i < follower->count; i++)
        x[i] = share * follower->course[i];
}

static bool project(const struct follower *follower, const struct polytope *bounds, double *x,
                    struct contacts *contacts)
{
    bool fits = polytope_project(bounds, &follower->metric, x, contacts) && is_finite(follower, x);
    for (int i = 0; i < follower->count; i++)
        x[i] = clamp(fits ? x[i] : 0, bounds->low[i], bounds->high[i]);
    return fits;
}

/* What is left when nothing else fits. */
static void brake_straight(const struct follower *follower, double *x)
{
    struct polytope bounds;
    struct contacts contacts;
    plan_straight_stop(follower, x);
    bounds.face_count = 0;
    for (int i = 0; i < follower->count; i++) {
        bounds.low[i] = -INFINITY;
        bounds.high[i] = INFINITY;
    }
    arm_joint_bounds(follower->work, &bounds);
    project(follower, &bounds, x, &contacts);
}

/* How fast the locked directions would give way, in m/s. */
static double lock_slip(const struct follower *follower, const double *x)
{
    struct screw twist = follower_twist(follower, x);
    struct screw slip = screw_sub(twist, free_part(follower->work, twist));
    return vec3_length(slip.linear) + TURN_LEVER * vec3_length(slip.angular);
}

/* Bounds that are hard to meet together may be met by speeding up, which no wall should cause. */
static bool speeds_up(const struct follower *follower, const double *asked, const double *x)
{
    struct screw twist = follower_twist(follower, x), last = follower->motion->twist;
    for (int part = 0; part < SCREW_PARTS; part++)
        if (vec3_length(twist.part[part]) >
            greater(follower->work->ceilings->speed[part] * 1.001, vec3_length(last.part[part])))
            return true;
    return follower_energy(follower, twist) >
           greater(follower_energy(follower, follower_twist(follower, asked)),
                   follower_energy(follower, last));
}

static void keep_bounds(struct follower *follower, double *x)
{
    struct polytope *bounds = &follower->bounds;
    struct contacts contacts = {0};
    size_t size = (size_t)follower->count * sizeof *x;
    double asked[MAX_JOINTS], straight[MAX_JOINTS];
    memcpy(asked, x, size);
    arm_joint_bounds(follower->work, bounds);
    bool fits = follower_stands(follower, x) || project(follower, bounds, x, &contacts);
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

/* Moves x to the nearest point within the bounds and the tool's limits, if there is a safe one. */
static bool project_sparing_tool(const struct follower *follower, double tolerated_slip, double *x)
{
    const struct arm_motion *motion = follower->motion;
    size_t size = (size_t)follower->count * sizeof *x;
    struct screw unchanged = screw_add(motion->twist, motion->curvature);
    struct polytope bounds = follower->bounds;
    struct contacts contacts;
    double asked[MAX_JOINTS];
    memcpy(asked, x, size);
    for (int cuts = 0; project(follower, &bounds, x, &contacts); cuts++) {
        struct tool_load load = follower_tool_load(follower, x);
        if (load.share <= TOLERATED_LOAD)
            return !speeds_up(follower, asked, x) && lock_slip(follower, x) <= tolerated_slip;
        if (cuts == MOST_CUTS || bounds.face_count == MAX_FACES)
            break;
        struct face *cut = &bounds.faces[bounds.face_count++];
        for (int i = 0; i < follower->count; i++)
            cut->normal[i] = screw_dot(&load.gradient, &motion->kinematics.jacobian[i]);
        cut->bound = CUT_SHARE + screw_dot(&load.gradient, &unchanged);
        memcpy(x, asked, size);
    }
    return false;
}

void follower_enforce_limits(struct follower *follower, double *x)
{
    size_t size = (size_t)follower->count * sizeof *x;
    double spared[MAX_JOINTS];
    memcpy(spared, x, size);
    keep_bounds(follower, x);
    if (!limits_tool_acceleration(follower->work->agility) ||
        follower_tool_load(follower, x).share <= TOLERATED_LOAD)
        return;

    double slip = greater(lock_slip(follower, x), TOLERATED_SLIP);
    arm_walls_bound(follower->work, &follower->walls, BRAKE_LATE, &follower->bounds);
    arm_joint_bounds(follower->work, &follower->bounds);
    bool fits = project_sparing_tool(follower, slip, spared);
    if (!fits) {
        /* The stand-off, which is the last face, gives way to a stop. */
        follower->bounds.face_count -= follower->walls.singular_face >= 0;
        plan_straight_stop(follower, spared);
        fits = project_sparing_tool(follower, slip, spared);
    }
    if (fits)
        memcpy(x, spared, size);
}
