#include "model/arm/acceleration.h"

#include "schema/warning.h"

/* The share of an acceleration limit that merely keeping the tool's course may take. */
#define BEND_SHARE 0.5
/* How far a joint may go in a stop from the stand-off, in rad; further out, by the square. */
#define SWEEP_AT_STAND_OFF 0.12

static struct screw twist_change(const struct follower *follower, const double *x)
{
    return screw_sub(follower_stands(follower, x) ? (struct screw){0} : follower_twist(follower, x),
                     follower->motion->twist);
}

struct tool_load follower_tool_load(const struct follower *follower, const double *x)
{
    const struct arm_work *work = follower->work;
    struct screw change = twist_change(follower, x);
    struct tool_load load = {0};
    for (int part = 0; part < SCREW_PARTS; part++) {
        double length = vec3_length(change.part[part]);
        double most = work->agility->acceleration[part] * work->dt;
        if (length / most > load.share) {
            load = (struct tool_load){.share = length / most};
            load.gradient.part[part] = vec3_scale(1 / (length * most), change.part[part]);
        }
    }
    return load;
}

/* Near a singularity, a stop that sweeps the joints far would go where no gradient foretells. */
static double sweep_share(const struct follower *follower)
{
    double stand_off = follower->work->gains->stand_off, fastest = 0;
    if (stand_off == 0)
        return 0;
    for (int i = 0; i < follower->count; i++)
        fastest = greater(fastest, fabs(follower->motion->velocity[i]));
    double clearance = greater(follower->motion->dexterity / stand_off, 1);
    return fastest * follower->walls.stop_time / (2 * SWEEP_AT_STAND_OFF * clearance * clearance);
}

/*
 * Keeping to a course or sliding along a limit takes acceleration, with the square of the speed.
 * Where too little would be left to steer and brake with, the arm gains no more speed, or gives
 * some up.
 */
static void slow_for_bends(const struct follower *follower, const double *onward, double *x)
{
    const struct arm_work *work = follower->work;
    double *load = &work->state->motion.bend_load, used = 0;
    for (int i = 0; i < follower->count; i++)
        used = greater(used, fabs(onward[i] - follower->motion->velocity[i]) /
                                 work->agility->joint_acceleration[i]);
    used *= work->rate;
    if (limits_tool_acceleration(work->agility) && !limits_jerk(work->agility))
        used = greater(used, follower_tool_load(follower, onward).share);
    used = greater(used, BEND_SHARE * sweep_share(follower));
    /* Smoothed, as slowing down eases the very braking that it is measured with. */
    *load = flush_tiny(*load + work->model->factor_share / 2 * (lesser(used, 1) - *load));
    if (*load < BEND_SHARE / 10)
        return;
    double gain = 2 * (BEND_SHARE / *load - 1), growth = follower_growth(follower, x);
    double most = 1 + gain * work->dt / greater(follower->walls.stop_time, work->dt);
    if (growth > most)
        follower_scale(follower, most / growth, x);
}

static bool within_accelerations(const struct follower *follower, const double *x)
{
    const struct arm_work *work = follower->work;
    const struct arm_agility *agility = work->agility;
    for (int i = 0; i < follower->count; i++)
        if (fabs(x[i] - follower->motion->velocity[i]) > agility->joint_acceleration[i] * work->dt)
            return false;
    return !limits_tool_acceleration(agility) || follower_tool_load(follower, x).share <= 1;
}

static void find_onward(struct follower *follower, double *onward)
{
    struct contacts contacts = follower->contacts;
    memcpy(onward, follower->course, sizeof follower->course);
    follower_keep_walls(follower, onward);
    follower->contacts = contacts;
}

void follower_slow_for_bends(struct follower *follower, double *x)
{
    double onward[MAX_JOINTS];
    find_onward(follower, onward);
    slow_for_bends(follower, onward, x);
}

/*
 * Goes as far as the limits allow from the velocities that would merely keep the tool's twist.
 * Both ends keep the locks and the walls, so all between does; the last tick's velocities do not.
 */
void follower_limit_accelerations(struct follower *follower, double *x)
{
    struct arm_work *work = follower->work;
    const struct arm_motion *motion = follower->motion;
    double onward[MAX_JOINTS];
    find_onward(follower, onward);
    slow_for_bends(follower, onward, x);
    if (within_accelerations(follower, x))
        return;
    follower_limit_speeds(follower, onward);

    double share = 1;
    struct screw start = follower_twist(follower, onward);
    struct screw change = screw_sub(follower_twist(follower, x), start);
    for (int part = 0; part < SCREW_PARTS; part++)
        share = lesser(share, vec3_share_of_change(
                                  vec3_sub(start.part[part], motion->twist.part[part]),
                                  change.part[part], work->agility->acceleration[part] * work->dt));
    for (int i = 0; i < follower->count; i++) {
        double way = x[i] - onward[i], used = onward[i] - motion->velocity[i];
        double room = work->agility->joint_acceleration[i] * work->dt - (way < 0 ? -used : used);
        if (share * fabs(way) > room)
            share = room > 0 ? room / fabs(way) : 0;
    }
    for (int i = 0; i < follower->count; i++)
        x[i] = onward[i] + share * (x[i] - onward[i]);
    work->warnings |= WARNING(ACCELERATION_LIMIT);
}

bool follower_spare_tool(const struct follower *follower, double *x)
{
    const struct arm_work *work = follower->work;
    const double *limits = work->agility->acceleration;
    if (!limits_tool_acceleration(work->agility))
        return false;
    struct screw change = free_part(work, twist_change(follower, x));
    double share = lesser(vec3_share_within(change.linear, limits[LINEAR] * work->dt),
                          vec3_share_within(change.angular, limits[ANGULAR] * work->dt));
    if (share > 1 - 1e-3)
        return false;
    double back[MAX_JOINTS];
    follower_solve(follower, screw_scale(share - 1, change), back);
    for (int i = 0; i < follower->count; i++)
        x[i] += back[i];
    return true;
}
