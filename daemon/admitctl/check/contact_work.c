#include "admitctl/check/contact_work.h"

#include <stdio.h>

#include "engine/arm/config.h"
#include "engine/unit.h"
#include "schema/units.h"

/* By how much the real surface and delay may exceed the stated ones. */
#define STIFFNESS_TOLERANCE 2
#define DELAY_TOLERANCE 1.5
/* The stabilizer needs about this many to calm a swing. */
#define LEAST_WATCHED_CYCLES 4

/* An axis, or an arm's translation or rotation. */
struct work {
    const struct subject *subject;
    const struct behaviour *behaviour;
    struct contact contact;
    const struct unit_words *units;
    const char *feel_key, *control_key, *guard_key;
    double top_speed, acceleration, jerk; /* the slower way to brake; a jerk of 0 is none */
    double max_force;                     /* 0 is off */
    const struct force_control_params *params;
    const struct force_control_model *control;
    const struct stabilizer_params *stabilizer_params;
    const struct stabilizer_model *stabilizer;
    int watched_cycles; /* 0 if it is not watched */
    bool is_arm;        /* whose loader has warned of what the limits do to all this */
};

/* How long the limits take to bring a speed to 0. It covers half of speed · time. */
static double braking_time(const struct work *work, double speed)
{
    double most = work->acceleration, jerk = work->jerk;
    if (jerk == 0)
        return speed / most;
    return speed * jerk <= most * most ? 2 * sqrt(speed / jerk) : speed / most + most / jerk;
}

static void report_touch(const struct work *work, double rise)
{
    const struct force_control_model *control = work->control;
    const char *unit = work->units->force;
    double braking = braking_time(work, lesser(control->approach_speed, work->top_speed));
    double peak = control->contact_force + rise * (control->lag + braking / 2);
    printf("  %-20s a touch reaches %.3g %s, so a lower forceTarget overshoots; T is %.3g ms\n",
           "force control", peak, unit, 1e3 * control->lag);

    double max_force = work->max_force, target = work->contact.target;
    if ((target > 0 && peak > target) || exceeds(peak, max_force))
        advise(work->subject, work->control_key, "approachSpeed",
               "a touch reaches %.3g %s, which is above %s%s; approach more slowly", peak, unit,
               exceeds(peak, max_force) ? "supervision/" : "the target",
               exceeds(peak, max_force) ? work->guard_key : "");
    if (!work->is_arm && braking > 2 * control->lag)
        advise(
            work->subject, work->control_key, "approachSpeed",
            "the acceleration or jerk limit takes %.3g ms to brake from it, which is long beside "
            "T, so the touch is hard and may bounce; approach more slowly, or raise that limit",
            1e3 * braking);
    if (max_force > 0 && target >= max_force)
        advise(work->subject, "supervision", work->guard_key, "it is not above the target");
}

static void advise_on_guards(const struct work *work, double rise)
{
    const struct unit_config *unit = work->subject->unit;
    double max_force = work->max_force, blind = rise * unit->watchdog.timeout;
    if (max_force == 0 || isinf(max_force))
        advise(work->subject, "supervision", work->guard_key,
               "it is off, so with a sensor of the wrong sign forceTarget drives on into the "
               "surface for all of maxSearch; set it above the highest target");
    if (!unit->plan.sources)
        return;
    if (unit->watchdog.timeout == 0)
        advise(work->subject, "watchdog", "timeout",
               "it is off, so a search goes on with a force that is no longer being written");
    else if (exceeds(blind, max_force))
        advise(work->subject, "watchdog", "timeout",
               "if the force stops coming just before a touch, the search presses on to %.3g %s, "
               "unseen by %s; shorten this time, or approach more slowly",
               blind, work->units->force, work->guard_key);
}

static void advise_on_delay(const struct work *work, const char *section, double stated)
{
    if (work->contact.delay > DELAY_TOLERANCE * stated + work->subject->config->period)
        advise(work->subject, section, "delay",
               "it is %s, far below the real %s, so contact may bounce",
               duration_format(stated).text, duration_format(work->contact.delay).text);
}

static void report_force_control(const struct work *work)
{
    const struct force_control_params *params = work->params;
    double stiffness =
        work->contact.stiffness > 0 ? work->contact.stiffness : params->contact_stiffness;
    double rise = stiffness * lesser(params->approach_speed, work->top_speed); /* N/s */
    report_touch(work, rise);
    advise_on_guards(work, rise);
    advise_on_delay(work, work->control_key, params->delay);
    if (stiffness > STIFFNESS_TOLERANCE * params->contact_stiffness)
        advise(work->subject, work->control_key, "contactStiffness",
               "the surface is %.3g times as stiff, and above twice the force may never settle",
               stiffness / params->contact_stiffness);
    if (!work->is_arm && params->approach_speed > work->top_speed)
        advise(work->subject, work->control_key, "approachSpeed",
               "it is above the velocity limit, which holds");
}

static void report_stabilizer(const struct work *work)
{
    const struct stabilizer_model *stabilizer = work->stabilizer;
    double damping = work->behaviour->damping.min;
    printf("  %-20s acts above %.4g %s, and can calm up to %.4g; T is %.3g ms\n", "stabilizer",
           damping / (STABILIZER_ALARM_MARGIN * stabilizer->lag), work->units->stiffness,
           STABILIZER_MOST_FACTOR * damping / (CONTACT_MARGIN * stabilizer->lag),
           1e3 * stabilizer->lag);
    if (!work->is_arm && damping == 0)
        advise(work->subject, "stabilizer", "enable",
               "it multiplies the damping, so it does nothing where that is 0");
    if (work->watched_cycles && work->watched_cycles < LEAST_WATCHED_CYCLES)
        advise(work->subject, "supervision", "oscillationCycles",
               "the fault may come before the stabilizer has acted; allow at least %d",
               LEAST_WATCHED_CYCLES);
    advise_on_delay(work, "stabilizer", work->stabilizer_params->delay);
}

static void report_jerk_limit(const struct work *work)
{
    double jerk = work->jerk, speed = work->top_speed;
    printf("  %-20s %.4g %s³, which can make contact unstable", "jerk limit", jerk,
           work->units->speed);
    if (speed < NO_LIMIT)
        printf("; a stop from top speed needs %.3g s", braking_time(work, speed));
    printf("\n");

    /* Meeting a spring at a speed asks for that speed times the square of the loop's frequency. */
    double stiffness = work->contact.stiffness;
    if (stiffness == 0)
        return;
    double slowness = work->behaviour->damping.min / (2 * stiffness);
    double gentle = jerk * greater(work->behaviour->inertia.min / stiffness, slowness * slowness);
    if (gentle < speed)
        advise(work->subject, work->feel_key, "maxJerk",
               "a touch at more than %.2g %s meets this limit, whose lag can make contact bounce "
               "whatever the verdict; %.3g would leave every touch alone",
               gentle, work->units->speed, jerk * speed / gentle);
}

static void report(const struct work *work, bool is_sent_a_target)
{
    if (work->params->present)
        report_force_control(work);
    else if (work->contact.target > 0 || is_sent_a_target)
        advise(work->subject, "", work->control_key,
               "without this section, forceTarget is ignored");
    if (work->stabilizer_params->enable)
        report_stabilizer(work);
    if (work->jerk > 0)
        report_jerk_limit(work);
}

void report_contact_work(const struct subject *subject, const struct behaviour *behaviour,
                         struct contact contact, const struct unit_words *units)
{
    const struct axis_config *axis = subject->axis;
    const struct admittance_model *model = &axis->plan.admittance;
    struct work work = {.subject = subject,
                        .behaviour = behaviour,
                        .contact = contact,
                        .units = units,
                        .feel_key = "admittance",
                        .control_key = "forceControl",
                        .guard_key = "maxForce",
                        .top_speed = greater(-model->gains.velocity.min, model->gains.velocity.max),
                        .acceleration = lesser(-model->acceleration.min, model->acceleration.max),
                        .jerk = model->max_jerk,
                        .max_force = axis->unit.supervision.max_force,
                        .params = &axis->force_control,
                        .control = &axis->plan.force_control,
                        .stabilizer_params = &axis->stabilizer,
                        .stabilizer = &axis->plan.stabilizer,
                        .watched_cycles = axis->watches_oscillation ? axis->oscillation.cycles : 0};
    report(&work, unit_connection(&axis->unit, SLOT(in.contact.force_target))[0]);
}

void report_arm_contact_work(const struct subject *subject, const struct behaviour *behaviour,
                             struct contact contact, enum screw_part part)
{
    const struct arm_config *arm = arm_config_of(subject->unit);
    const struct arm_model *model = &arm->plan.model;
    bool turns = part == ANGULAR, translates = (model->locks.locked & 7) != 7;
    bool tells_of_watch = arm->watches_oscillation && !(turns && translates);
    struct work work = {.subject = subject,
                        .behaviour = behaviour,
                        .contact = contact,
                        .units = turns ? &rotary_words : &linear_words,
                        .feel_key = turns ? "rotation" : "translation",
                        .control_key = turns ? "torqueControl" : "forceControl",
                        .guard_key = turns ? "maxTorque" : "maxForce",
                        .top_speed = model->ceilings.speed[part],
                        .acceleration = model->agility.acceleration[part],
                        .jerk = isfinite(model->agility.jerk[part]) ? model->agility.jerk[part] : 0,
                        .max_force = turns ? arm->max_torque : arm->unit.supervision.max_force,
                        .params = &arm->params.force_control[part],
                        .control = &model->force_control[part],
                        .stabilizer_params = &arm->params.stabilizer,
                        .stabilizer = &model->stabilizer,
                        .watched_cycles = tells_of_watch ? arm->oscillation.cycles : 0,
                        .is_arm = true};
    bool is_sent_a_target = false;
    for (int i = 3 * part; i < 3 * (int)part + 3; i++)
        is_sent_a_target |= unit_connection(&arm->unit, ARM_SLOT(in.force_target) + i)[0] != 0;
    report(&work, is_sent_a_target);
}
