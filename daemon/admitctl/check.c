#include <stdio.h>
#include <string.h>

#include "admitctl/check/advice.h"
#include "admitctl/check/arm.h"
#include "admitctl/check/contact.h"
#include "admitctl/check/contact_work.h"
#include "admitctl/command.h"
#include "config/explain.h"
#include "config/load.h"
#include "config/paths.h"
#include "engine/arm/config.h"
#include "schema/units.h"

struct report {
    struct subject subject;
    const struct unit_words *units;
    const struct axis_config *axis;
    const struct admittance_model *model;
    struct behaviour behaviour;
};

#define WARN(report, ...) advise(&(report)->subject, "admittance", __VA_ARGS__)

static void print_range(const char *label, struct range range, const char *unit)
{
    printf("  %-20s %s %s\n", label, range_format(range).text, unit);
}

static struct range velocity_limits(const struct admittance_model *model)
{
    struct range limits = model->gains.velocity;
    return (struct range){limits.min > -NO_LIMIT ? limits.min : -INFINITY,
                          limits.max < NO_LIMIT ? limits.max : INFINITY};
}

static void print_admittance(const struct report *report)
{
    const struct behaviour *behaviour = &report->behaviour;
    const struct unit_words *units = report->units;
    print_range("mass M", behaviour->mass, units->mass);
    if (report->model->gains.mass_correction != 0)
        print_range("after massCorrection", behaviour->inertia, units->mass);
    print_range("damping D", behaviour->damping, units->damping);
    const struct lookup *factor = &report->model->tables[POSITION_COEFFICIENT_TABLE];
    if (!factor->varies && factor->points[0].y > POSITION_COEFFICIENT_FLOOR)
        printf("  %-20s %g, which multiplies the mass and damping tables\n", "position coefficient",
               factor->points[0].y);
    print_range("stiffness K", behaviour->stiffness, units->stiffness);
    print_range("time constant M/D", behaviour->time_constant, "s");
    if (behaviour->stiffness.max > 0) {
        print_range("natural frequency", behaviour->natural_frequency, "rad/s (ωn)");
        print_range("damping ratio", behaviour->damping_ratio, "(ζ)");
    } else {
        printf("  ωn and ζ             none, as there is no spring\n");
    }
    double push = behaviour->damping.max > 0 ? report->axis->admittance.damper_limit : 0;
    printf("  %-20s %.4g %s has a terminal velocity%s\n", "largest push", push, units->force,
           push < INFINITY ? "; a harder one runs up to the velocity limit" : "");
    print_range("velocity limits", velocity_limits(report->model), units->speed);
    print_range("travel", report->model->position, units->position);
}

static void warn_of_coefficients(const struct report *report)
{
    const struct behaviour *behaviour = &report->behaviour;
    const struct lookup *factor = &report->model->tables[VELOCITY_COEFFICIENT_TABLE];
    struct range factors;
    lookup_range(factor, &factors.min, &factors.max);
    if (factor->count && factors.min <= VELOCITY_COEFFICIENT_FLOOR)
        WARN(report, "velocityCoefficientLookup",
             "it reaches its floor, where mass and damping are multiplied by 0.01");
    if (behaviour->damping.min == 0)
        WARN(report, "dampingLookup", "with no damping the axis coasts on after a push");
    if (behaviour->damping_ratio.min < BOUNCY_DAMPING_RATIO)
        WARN(report, "dampingLookup",
             "the damping ratio ζ is %.2g, below 0.5, so the spring will bounce; an effective "
             "damping of %.4g %s gives 1",
             behaviour->damping_ratio.min,
             2 * sqrt(behaviour->stiffness.max * behaviour->inertia.max), report->units->damping);
    if (report->model->gains.dead_zone == 0)
        WARN(report, "measuredTorqueDeadZone", "at 0, any sensor offset makes the axis creep");
}

static void warn_of_limits(const struct report *report)
{
    const struct admittance_model *model = report->model;
    struct range speed = velocity_limits(model);
    bool bounds_acceleration = isfinite(model->acceleration.max - model->acceleration.min);

    if (isinf(model->position.max - model->position.min))
        WARN(report, "positionIntegrator", "no travel limits; set outputMin and outputMax");
    if (isinf(speed.max - speed.min))
        WARN(report, "velocityIntegrator", "no speed limits; set a finite outputMin and outputMax");
    if ((isfinite(model->position.min) || isfinite(model->position.max)) &&
        lookup_at(&model->tables[TAPER_TABLE], 0) >= 1 && !bounds_acceleration)
        WARN(report, "velocityLimiterLookup",
             "a hard position limit with no taper arrives as a jolt; add this table, as in "
             "{x: [0, 0.05], y: [0.05, 1]}");
    if (isinf(model->torque.max - model->torque.min) && !bounds_acceleration)
        WARN(report, "torqueLimiter",
             "the accelerating force is unlimited, so a sensor spike passes straight through; "
             "enable it with a min and a max");
}

static void judge_contact(const struct report *report, int index, struct contact contact)
{
    double needed = contact_damping_needed(report->axis, index, &report->behaviour, contact);
    double damping = report->behaviour.damping.min;
    printf("  %-20s %s at %g %s and %s of delay; it needs a damping above %.4g %s\n", "contact",
           damping > needed ? "stable" : "UNSTABLE", contact.stiffness, report->units->stiffness,
           duration_format(contact.delay).text, needed, report->units->damping);
    if (damping > CONTACT_MARGIN * needed)
        return;
    if (report->axis->stabilizer.enable &&
        STABILIZER_MOST_FACTOR * damping > CONTACT_MARGIN * needed) {
        printf("  %-20s the stabilizer will add that, after a few swings\n", "");
        return;
    }

    struct error remedy = {""};
    if (damping > 0)
        error_set(&remedy, ", which is this table times %.3g", CONTACT_MARGIN * needed / damping);
    WARN(report, "dampingLookup",
         "contact will %s; aim for an effective damping of %.4g %s%s, and keep "
         "damperTorqueLimit above the contact force",
         damping > needed ? "ring for a long time" : "be unstable and bounce",
         CONTACT_MARGIN * needed, report->units->damping, remedy.text);
}

static void print_actuator(const struct axis_config *axis)
{
    const struct actuator_params *params = &axis->actuator.params;
    printf("  %-20s ωn %.4g rad/s, ζ %.4g, travel %.4g to %.4g, rate limit %.4g\n", "actuator",
           params->natural_frequency, params->damping_ratio, params->min_deflection,
           params->max_deflection, params->rate_limit);
}

static void report_tuning(struct subject subject, int index, struct contact contact,
                          const struct unit_words *units)
{
    const struct axis_config *axis = subject.axis;
    struct report report = {
        .subject = subject, .units = units, .axis = axis, .model = &axis->plan.admittance};
    if (axis->admittance.present) {
        report.behaviour = behaviour_of(report.model);
        print_admittance(&report);
    }
    if (axis->actuator.present && !subject.preset)
        print_actuator(axis);
    if (axis->admittance.present) {
        if (contact.stiffness > 0)
            judge_contact(&report, index, contact);
        report_contact_work(&subject, &report.behaviour, contact, units);
        warn_of_coefficients(&report);
        warn_of_limits(&report);
        advise_on_steps(&report.subject);
    }
    advise_on_registers(&report.subject);
    if (!axis->unit.supervision.guarded_start)
        advise(&report.subject, "supervision", "guardedStart",
               "it is off, so a run that is still set after a restart or a cleared fault starts "
               "the axis, perhaps away from the machine; set it to true");
}

static void report_unit(const char *file, const struct config *config, int index,
                        struct contact contact, const struct unit_words *units)
{
    const struct unit_config *own = config->engine.units[index];
    struct buffer said = {0};
    printf("\n%s %s, source %s\n", own->kind->name, own->name,
           source_name(config, own->plan.source));
    for (int number = 0; number <= own->presets.count; number++) {
        const struct unit_config *tuning = unit_tuning(own, number);
        struct subject subject = {
            file, config, tuning, axis_config_of(tuning), unit_preset_name(own, number), &said};
        if (subject.preset)
            printf("\n%s %s, preset %d, %s\n", own->kind->name, own->name, number, subject.preset);
        if (subject.axis)
            report_tuning(subject, index, contact, units);
        if (arm_config_of(tuning))
            report_arm(&subject, contact, units == &rotary_words);
    }
    buffer_free(&said);
}

/* A surface of K met at a radius r resists a turn with K r². */
static bool apply_radius(const char *text, struct contact *contact, struct error *error)
{
    double radius;
    if (!parse_number(text, &radius, error))
        return false;
    contact->stiffness *= radius * radius;
    return radius > 0 || FAIL(error, "--radius must be above 0");
}

static bool read_contact(const struct invocation *call, struct contact *contact,
                         struct error *error)
{
    const char *stiffness = option_value(call, "contact-stiffness");
    const char *delay = option_value(call, "delay"), *radius = option_value(call, "radius");
    const char *target = option_value(call, "force-target");
    if (target && !parse_number(target, &contact->target, error))
        return false;
    contact->target = fabs(contact->target);
    if (!stiffness)
        return !(delay || radius) ||
               FAIL(error, "--%s goes with --contact-stiffness", delay ? "delay" : "radius");
    if (!parse_number(stiffness, &contact->stiffness, error) ||
        (delay && !parse_duration(delay, &contact->delay, error)) ||
        (radius && !apply_radius(radius, contact, error)))
        return false;
    if (!(contact->stiffness >= 1 / LARGEST && contact->stiffness <= LARGEST))
        return FAIL(error, "--contact-stiffness must be above 0, and at most 1e9");
    return (contact->delay >= 0 && contact->delay <= 1) ||
           FAIL(error, "--delay must be 0 to 1 s; a bare number is seconds, so write 5ms");
}

/* A bit for each axis that --axis names, or for all. */
static bool pick_axes(const struct invocation *call, const struct config *config, unit_mask *picked,
                      struct error *error)
{
    *picked = option_value(call, "axis") ? 0 : low_bits(config->engine.unit_count);
    for (int i = 0; i < call->option_count; i++) {
        if (strcmp(call->options[i].name, "axis") != 0)
            continue;
        int axis = config_find_unit(config, call->options[i].value, error);
        if (axis < 0)
            return false;
        *picked |= BIT(axis);
    }
    return true;
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    struct contact contact = {0};
    if (!read_contact(call, &contact, &error))
        return usage_error(call, "%s", error.text);
    const char *file = call->operands[0];
    struct config *config = config_load_file(file, FOR_MACHINE, &error);
    unit_mask picked;
    if (!config || !pick_axes(call, config, &picked, &error)) {
        config_free(config);
        return refuse(&error);
    }

    bool is_rotary = option_value(call, "rotary") || option_value(call, "radius");
    fputs(buffer_text(&config->warnings), stderr);
    printf("valid: %s, period %s, hash %08x\n", count_units(config).text,
           duration_format(config->period).text, config->hash);
    FOR_EACH_BIT (i, picked)
        report_unit(file, config, (int)i, contact, is_rotary ? &rotary_words : &linear_words);
    if (contact.stiffness > 0 && !is_rotary && (picked & low_bits(config->engine.kinds[0].count)))
        printf("\nThese verdicts are for linear axes. For a rotary one, add --axis NAME and "
               "--radius R, or --rotary.\n");
    config_free(config);
    return EXIT_DONE;
}

const struct command check_command = {
    .name = "check",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Validate a configuration, show how it will behave, and warn of traps",
    .options =
        (const struct command_option[]){
            {"axis", 0, "NAME", "Report on this axis or arm alone; may be repeated"},
            {"rotary", 0, NULL, "The axes turn: print rad and N m, and take K in N m/rad"},
            {"contact-stiffness", 0, "K", "Say whether contact with a surface of K N/m is stable"},
            {"radius", 0, "R", "The axes turn, and meet that surface R metres from their centre"},
            {"delay", 0, "T", "The loop's delay outside admitd, as in 5ms (default: 0)"},
            {"force-target", 0, "F", "Say whether a touch overshoots a forceTarget of F N"},
            {0},
        },
    .run = run,
};
