#include "admitctl/check/arm.h"

#include <stdio.h>

#include "admitctl/check/contact_work.h"
#include "admitctl/check/reach.h"
#include "config/paths.h"
#include "engine/arm/config.h"
#include "model/spatial/dexterity.h"
#include "schema/units.h"

#define ROTATIONS 0x38
/* With less, a joint needs over half a second to stop from its top speed. In 1/s. */
#define LEAST_BRAKING 2.0

static const struct part_words {
    const char *key, *mass, *damping, *stiffness, *load, *speed, *acceleration;
} part_words[] = {
    {"translation", "kg", "N s/m", "N/m", "N", "m/s", "m/s²"},
    {"rotation", "kg m²", "N m s/rad", "N m/rad", "N m", "rad/s", "rad/s²"},
};

struct report {
    const struct subject *subject;
    const struct arm_config *arm;
    const struct arm_model *model;
};

#define WARN(report, ...) advise((report)->subject, __VA_ARGS__)
#define LABEL "  %-20s "

static unsigned free_directions(const struct arm_model *model, enum screw_part part)
{
    return ~model->locks.locked & 7U << 3 * part;
}

static void print_chain(const struct report *report)
{
    const struct arm_model *model = report->model;
    const struct arm_params *params = &report->arm->params;
    if (!model->chain.count) {
        printf(LABEL "none: the robot takes a pose, and minds its own joints\n", "chain");
        return;
    }
    printf(LABEL "%d joint%s from %s to %s\n", "chain", model->chain.count,
           model->chain.count > 1 ? "s" : "", params->base[0] ? params->base : "the base",
           params->flange[0] ? params->flange : "the flange");
    for (int i = 0; i < model->chain.count; i++) {
        const char *unit = model->chain.joints[i].slides ? "m" : "rad";
        struct range travel = {model->min_position[i], model->max_position[i]};
        printf("    joint%-2d %-24s %s %s, %.4g %s/s", i + 1, arm_joint_entry(params, i)->name,
               range_format(travel).text, unit, model->ceilings.joint_speed[i], unit);
        if (isfinite(model->agility.joint_acceleration[i]))
            printf(", %.4g %s/s²", model->agility.joint_acceleration[i], unit);
        putchar('\n');
    }
    printf(LABEL "%.3f m from the base's origin to the tool point\n", "reach", arm_reach(model));
    printf(LABEL "up to about %.2g m; the stand-off is at %g m\n", "dexterity",
           model->best_dexterity, model->gains.stand_off);
}

static void report_start(const struct report *report)
{
    const struct arm_model *model = report->model;
    const struct numbers *start = &report->arm->params.start_position;
    if (!model->chain.count || !start->count)
        return;
    struct kinematics kinematics;
    struct dexterity dexterity;
    chain_kinematics(&model->chain, start->at, &model->tool, &kinematics);
    dexterity_measure(&dexterity, kinematics.jacobian, model->chain.count, model->dexterity_lever);
    struct vec3 at = kinematics.tip.origin;
    printf(LABEL "the tool point at [%.3f, %.3f, %.3f], with a dexterity of %.2g m\n",
           "startPosition", at.x, at.y, at.z, dexterity.value);
    if (dexterity.value < model->gains.stand_off)
        WARN(report, "", "startPosition",
             "it is nearer to a singularity than singularityStandOff, so at first the arm yields "
             "only in some directions; bend the elbow and the wrist");
}

static void print_setup(const struct report *report)
{
    const struct arm_model *model = report->model;
    printf(LABEL, "free");
    for (int i = 0; i < 6; i++)
        if (!(model->locks.locked & BIT(i)))
            printf("%s ", direction_names[i]);
    printf("%sin the %s frame\n", model->locks.locked == 0x3f ? "nothing " : "",
           model->locks.in_tool_frame ? "tool" : "base");
    printf(LABEL "%d for the tool point\n", "walls", model->wall_count);
    if (model->wrench_form == WRENCH_RAW)
        printf(LABEL "%g kg, which weighs %.4g N\n", "payload", model->gains.payload_mass,
               model->gains.payload_mass * vec3_length(model->gains.gravity));
    else
        printf(LABEL "taken out by the robot\n", "payload");
}

static struct range table_range(const struct arm_model *model, enum arm_table table, int direction)
{
    struct range range;
    lookup_range(&model->tables[direction / 3][table], &range.min, &range.max);
    double scale = model->per_direction[table].at[direction];
    return (struct range){scale * range.min, scale * range.max};
}

/* Each table has an input of its own, so their extremes combine freely. */
static struct behaviour behaviour_along(const struct arm_model *model, unsigned directions)
{
    struct range none = {INFINITY, -INFINITY};
    struct behaviour all = {none, none, none, none, none, none, none};
    FOR_EACH_BIT (direction, directions) {
        struct range mass = table_range(model, ARM_MASS, (int)direction),
                     damping = table_range(model, ARM_DAMPING, (int)direction),
                     stiffness = table_range(model, ARM_STIFFNESS, (int)direction);
        for (int corner = 0; corner < 8; corner++) {
            double m = corner & 1 ? mass.max : mass.min;
            behaviour_include(&all, m, m, corner & 2 ? damping.max : damping.min,
                              corner & 4 ? stiffness.max : stiffness.min);
        }
    }
    return all;
}

static void print_range(const char *label, struct range range, const char *unit)
{
    printf("    %-18s %s %s\n", label, range_format(range).text, unit);
}

static void report_feel(const struct report *report, enum screw_part part, struct contact contact)
{
    const struct arm_model *model = report->model;
    const struct part_words *words = &part_words[part];
    struct behaviour feel = behaviour_along(model, free_directions(model, part));
    printf("  %s\n", words->key);
    print_range("mass M", feel.mass, words->mass);
    print_range("damping D", feel.damping, words->damping);
    print_range("time constant M/D", feel.time_constant, "s");
    if (feel.stiffness.max > 0) {
        print_range("stiffness K", feel.stiffness, words->stiffness);
        print_range("natural frequency", feel.natural_frequency, "rad/s (ωn)");
        print_range("damping ratio", feel.damping_ratio, "(ζ)");
    }
    double speed = model->ceilings.speed[part];
    printf("    %-18s %.4g %s\n", "speed limit", speed, words->speed);
    if (isfinite(model->agility.acceleration[part]))
        printf("    %-18s %.4g %s\n", "acceleration limit", model->agility.acceleration[part],
               words->acceleration);
    printf("    %-18s from %.4g %s", "yields", model->dead_zones[part].width, words->load);
    if (isfinite(speed) && feel.damping.max > 0)
        printf(", and is at full speed by %.4g %s",
               speed * feel.damping.max +
                   (model->dead_zones[part].subtracts ? model->dead_zones[part].width : 0),
               words->load);
    putchar('\n');

    if (feel.damping.min == 0)
        WARN(report, words->key, "dampingLookup", "with no damping the arm coasts on after a push");
    if (feel.damping_ratio.min < BOUNCY_DAMPING_RATIO)
        WARN(report, words->key, "dampingLookup",
             "the damping ratio ζ is %.2g, below 0.5, so the spring will bounce; a damping of "
             "%.4g %s gives 1",
             feel.damping_ratio.min, 2 * sqrt(feel.stiffness.max * feel.mass.max), words->damping);
    if (model->dead_zones[part].width == 0)
        WARN(report, words->key, "measuredTorqueDeadZone",
             "at 0, any error in the payload or the bias makes the arm creep");
    if (feel.stiffness.max > 0 && isinf(model->ceilings.spring[part]))
        WARN(report, words->key, "springTorqueLimit",
             "there is none, so a far target pulls harder than a hand can hold");
    report_arm_contact_work(report->subject, &feel, contact, part);
}

/* In the free direction that has the least damping to spare. */
static void judge_contact(const struct report *report, struct contact contact, enum screw_part part)
{
    const struct arm_model *model = report->model;
    const struct part_words *words = &part_words[part];
    double needed = 0, damping = 1;
    int worst = -1;
    FOR_EACH_BIT (direction, free_directions(model, part)) {
        struct behaviour feel = behaviour_along(model, 1U << direction);
        double here = contact_damping_for_mass(feel.mass, model->lowpass_share, model->dt, contact);
        if (worst < 0 || here * damping > needed * feel.damping.min) {
            needed = here;
            damping = feel.damping.min;
            worst = (int)direction;
        }
    }
    if (worst < 0) {
        printf(LABEL "the %s is locked, so it does not yield to a surface\n", "contact",
               words->key);
        return;
    }
    printf(LABEL "%s at %g %s and %s of delay; it needs a damping above %.4g %s in %s\n", "contact",
           damping > needed ? "stable" : "UNSTABLE", contact.stiffness, words->stiffness,
           duration_format(contact.delay).text, needed, words->damping, direction_names[worst]);
    if (damping <= CONTACT_MARGIN * needed)
        WARN(report, words->key, "dampingLookup", "contact will %s; aim for a damping of %.4g %s",
             damping > needed ? "ring for a long time" : "be unstable and bounce",
             CONTACT_MARGIN * needed, words->damping);
}

/* Whether, at a pose that is in no way special, every motion of the joints breaks a lock. */
static bool is_locked_solid(const struct arm_model *model)
{
    struct kinematics kinematics;
    struct dexterity dexterity;
    chain_kinematics(&model->chain, (double[MAX_JOINTS]){0.4, 0.7, 1.1, 0.5, 0.9}, &model->tool,
                     &kinematics);
    for (struct screw *column = kinematics.jacobian;
         column < kinematics.jacobian + model->chain.count; column++) {
        if (model->locks.in_tool_frame)
            *column = screw_unrotate(&kinematics.tip.rotation, *column);
        for (int i = 0; i < 6; i++)
            column->at[i] *= model->locks.locked & BIT(i) ? 1 : 0;
    }
    dexterity_measure(&dexterity, kinematics.jacobian, model->chain.count, TURN_LEVER);
    return dexterity.value > 1e-3;
}

static void warn_of_geometry(const struct report *report)
{
    const struct arm_model *model = report->model;
    int joints = model->chain.count, free_count = 6 - __builtin_popcount(model->locks.locked);
    bool swings = false;
    for (int i = 0; i < joints; i++)
        swings |= !model->chain.joints[i].slides;
    if (swings && joints < free_count && free_directions(model, ANGULAR))
        WARN(report, "", "free",
             "%d directions are free but there are %d joints, so a push also turns the tool, and "
             "the rotation's mass and damping resist it; keep them small",
             free_count, joints);
    if (joints && joints < 6 && free_count && is_locked_solid(model))
        WARN(report, "", "free",
             "the locks leave the arm no way to move; free the directions in which the tool must "
             "turn as the arm swings");
    if (__builtin_popcount(model->locks.locked & ROTATIONS) == 1)
        WARN(report, "", "free",
             "with exactly two free rotations, a turn about the third can build up over a loop");
    if (model->wall_count == 0)
        WARN(report, "", "workspace",
             "there are no walls, so nothing keeps the tool off the floor or the arm's own base");
    for (int i = 0; i < model->wall_count; i++)
        if (-arm_reach_along(model, vec3_scale(-1, model->walls[i].outward)) >
            model->walls[i].offset)
            WARN(report, "", "workspace",
                 "the tool point cannot get to the inner side of the wall at %g m along "
                 "[%.3g, %.3g, %.3g]; lengths are in metres, in the base frame",
                 model->walls[i].offset, model->walls[i].outward.x + 0.0,
                 model->walls[i].outward.y + 0.0, model->walls[i].outward.z + 0.0);
    for (int i = 0; i < joints && model->gains.stand_off > 0; i++) {
        if (model->agility.joint_acceleration[i] < LEAST_BRAKING * model->ceilings.joint_speed[i]) {
            WARN(report, "joints", "maxAcceleration",
                 "joint %d needs %.2g s to stop from its top speed, so the stand-off from "
                 "singularities is soft; raise this, or lower maxVelocity",
                 i + 1, model->ceilings.joint_speed[i] / model->agility.joint_acceleration[i]);
            break;
        }
    }
}

static bool is_led_by_driver(const struct report *report)
{
    const struct config *config = report->subject->config;
    const char *source = report->arm->joints_source;
    int device = config_find_device(config, source, strlen(source));
    return device >= 0 && config_device(config, device)->driver == DRIVER_UR_RTDE;
}

static void warn_of_sensing(const struct report *report)
{
    const struct arm_config *arm = report->arm;
    double gravity = vec3_length(report->model->gains.gravity);
    bool weighs = report->model->wrench_form == WRENCH_RAW && gravity > 0;
    if (weighs && arm->params.payload.mass == 0 && !arm->params.world.present)
        WARN(report, "payload", "mass",
             "it is 0, so the tool's weight counts as a push and the arm sinks; 'admitctl "
             "calibrate' finds it");
    if (weighs && fabs(gravity - 9.81) > 0.1)
        WARN(report, "", "gravity", "its length is %.4g m/s², and the Earth's is 9.81", gravity);
    if (!arm->unit.plan.sources)
        return;
    if (arm->params.world.present)
        WARN(report, "", "world",
             "its load, the payload's weight included, is added to what the client writes; remove "
             "it before a machine is connected");
    /* With force control, that has been said in stronger words. */
    if (arm->unit.supervision.max_force == 0 &&
        !(report->model->presses[LINEAR] && free_directions(report->model, LINEAR)))
        WARN(report, "supervision", "maxForce",
             "it is off, so a collision or a broken sensor is taken for a push");
    /* A robot's driver minds that itself. */
    if (arm->unit.supervision.max_following_error == 0 && !is_led_by_driver(report))
        WARN(report, "supervision", "maxFollowingError",
             "it is off, so the setpoint runs on when the robot has stopped");
}

void report_arm(const struct subject *subject, struct contact contact, bool turns)
{
    const struct arm_config *arm = (const struct arm_config *)subject->unit;
    struct report report = {subject, arm, &arm->plan.model};
    print_chain(&report);
    report_start(&report);
    print_setup(&report);
    for (int part = 0; part < SCREW_PARTS; part++)
        if (free_directions(report.model, part))
            report_feel(&report, part, (part == ANGULAR) == turns ? contact : (struct contact){0});
    if (contact.stiffness > 0)
        judge_contact(&report, contact, turns ? ANGULAR : LINEAR);
    warn_of_geometry(&report);
    warn_of_sensing(&report);
    advise_on_registers(subject);
}
