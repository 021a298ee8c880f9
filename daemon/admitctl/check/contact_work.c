#include "admitctl/check/contact_work.h"

#include <stdio.h>

#include "engine/unit.h"
#include "schema/units.h"

/* By how much the real surface and delay may exceed the stated ones. */
#define STIFFNESS_TOLERANCE 2
#define DELAY_TOLERANCE 1.5
/* The stabilizer needs about this many to calm a swing. */
#define LEAST_WATCHED_CYCLES 4

struct work {
    const struct subject *subject;
    const struct axis_config *axis;
    const struct admittance_model *model;
    const struct behaviour *behaviour;
    struct contact contact;
    const struct unit_words *units;
};

/* How long the limits take to bring a speed to 0, the slower way. It covers half of speed · time.
 */
static double braking_time(const struct admittance_model *model, double speed)
{
    double most = lesser(-model->acceleration.min, model->acceleration.max), jerk = model->max_jerk;
    if (jerk == 0)
        return speed / most;
    return speed * jerk <= most * most ? 2 * sqrt(speed / jerk) : speed / most + most / jerk;
}

static double top_speed(const struct admittance_model *model)
{
    return greater(-model->gains.velocity.min, model->gains.velocity.max);
}

static void report_touch(const struct work *work, double rise)
{
    const struct force_control_model *control = &work->axis->plan.force_control;
    const char *unit = work->units->force;
    double braking =
        braking_time(work->model, lesser(control->approach_speed, top_speed(work->model)));
    double peak = control->contact_force + rise * (control->lag + braking / 2);
    printf("  %-20s a touch reaches %.3g %s, so a lower forceTarget overshoots; T is %.3g ms\n",
           "force control", peak, unit, 1e3 * control->lag);

    double max_force = work->axis->unit.supervision.max_force, target = work->contact.target;
    if ((target > 0 && peak > target) || exceeds(peak, max_force))
        advise(work->subject, "forceControl", "approachSpeed",
               "a touch reaches %.3g %s, which is above %s; approach more slowly", peak, unit,
               exceeds(peak, max_force) ? "supervision/maxForce" : "the target");
    if (braking > 2 * control->lag)
        advise(
            work->subject, "forceControl", "approachSpeed",
            "the acceleration or jerk limit takes %.3g ms to brake from it, which is long beside "
            "T, so the touch is hard and may bounce; approach more slowly, or raise that limit",
            1e3 * braking);
    if (max_force > 0 && target >= max_force)
        advise(work->subject, "supervision", "maxForce", "it is not above the target");
}

static void advise_on_guards(const struct work *work, double rise)
{
    const struct unit_config *unit = &work->axis->unit;
    double max_force = unit->supervision.max_force, blind = rise * unit->watchdog.timeout;
    if (max_force == 0 || isinf(max_force))
        advise(work->subject, "supervision", "maxForce",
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
               "unseen by maxForce; shorten this time, or approach more slowly",
               blind, work->units->force);
}

static void advise_on_delay(const struct work *work, const char *section, double stated)
{
    if (work->contact.delay > DELAY_TOLERANCE * stated + work->model->dt)
        advise(work->subject, section, "delay",
               "it is %s, far below the real %s, so contact may bounce",
               duration_format(stated).text, duration_format(work->contact.delay).text);
}

static void report_force_control(const struct work *work)
{
    const struct force_control_params *params = &work->axis->force_control;
    double stiffness =
        work->contact.stiffness > 0 ? work->contact.stiffness : params->contact_stiffness;
    double rise = stiffness * lesser(params->approach_speed, top_speed(work->model)); /* N/s */
    report_touch(work, rise);
    advise_on_guards(work, rise);
    advise_on_delay(work, "forceControl", params->delay);
    if (stiffness > STIFFNESS_TOLERANCE * params->contact_stiffness)
        advise(work->subject, "forceControl", "contactStiffness",
               "the surface is %.3g times as stiff, and above twice the force may never settle",
               stiffness / params->contact_stiffness);
    if (params->approach_speed > top_speed(work->model))
        advise(work->subject, "forceControl", "approachSpeed",
               "it is above the velocity limit, which holds");
}

static void report_stabilizer(const struct work *work)
{
    const struct stabilizer_model *stabilizer = &work->axis->plan.stabilizer;
    double damping = work->behaviour->damping.min;
    printf("  %-20s acts above %.4g %s, and can calm up to %.4g; T is %.3g ms\n", "stabilizer",
           damping / (STABILIZER_ALARM_MARGIN * stabilizer->lag), work->units->stiffness,
           STABILIZER_MOST_FACTOR * damping / (CONTACT_MARGIN * stabilizer->lag),
           1e3 * stabilizer->lag);
    if (damping == 0)
        advise(work->subject, "stabilizer", "enable",
               "it multiplies the damping, so it does nothing where that is 0");
    if (work->axis->watches_oscillation && work->axis->oscillation.cycles < LEAST_WATCHED_CYCLES)
        advise(work->subject, "supervision", "oscillationCycles",
               "the fault may come before the stabilizer has acted; allow at least %d",
               LEAST_WATCHED_CYCLES);
    advise_on_delay(work, "stabilizer", work->axis->stabilizer.delay);
}

static void report_jerk_limit(const struct work *work)
{
    double jerk = work->model->max_jerk, speed = top_speed(work->model);
    printf("  %-20s %.4g %s³, which can make contact unstable", "jerk limit", jerk,
           work->units->speed);
    if (speed < NO_LIMIT)
        printf("; a stop from top speed needs %.3g s", braking_time(work->model, speed));
    printf("\n");

    /* Meeting a spring at a speed asks for that speed times the square of the loop's frequency. */
    double stiffness = work->contact.stiffness;
    if (stiffness == 0)
        return;
    double slowness = work->behaviour->damping.min / (2 * stiffness);
    double gentle = jerk * greater(work->behaviour->inertia.min / stiffness, slowness * slowness);
    if (gentle < speed)
        advise(work->subject, "admittance", "maxJerk",
               "a touch at more than %.2g %s meets this limit, whose lag can make contact bounce "
               "whatever the verdict; %.3g would leave every touch alone",
               gentle, work->units->speed, jerk * speed / gentle);
}

void report_contact_work(const struct subject *subject, const struct behaviour *behaviour,
                         struct contact contact, const struct unit_words *units)
{
    const struct axis_config *axis = subject->axis;
    struct work work = {subject, axis, &axis->plan.admittance, behaviour, contact, units};
    if (axis->force_control.present)
        report_force_control(&work);
    else if (contact.target > 0 || unit_connection(&axis->unit, SLOT(in.contact.force_target))[0])
        advise(subject, "", "forceControl", "without this section, forceTarget is ignored");
    if (axis->stabilizer.enable)
        report_stabilizer(&work);
    if (work.model->max_jerk > 0)
        report_jerk_limit(&work);
}
