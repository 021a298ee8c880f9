#include <stdarg.h>
#include <stdio.h>

#include "admitctl/command.h"
#include "admitctl/contact.h"
#include "config/explain.h"
#include "schema/units.h"

#define BOUNCY_DAMPING_RATIO 0.5
/* At the bare threshold contact rings for ever. */
#define CONTACT_MARGIN 1.5

struct report {
    const char *file;
    const struct axis_config *axis;
    const struct admittance_model *model;
    struct behaviour behaviour;
};

PRINTF_LIKE(3, 4)
static void warn(const struct report *report, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fprintf(stderr, "%s: %s/admittance/%s: warning: ", report->file, report->axis->name, key);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static void print_range(const char *label, struct range range, const char *unit)
{
    printf("  %-20s %.4g", label, range.min);
    if (range.max != range.min)
        printf(" to %.4g", range.max);
    printf("%s%s\n", *unit ? " " : "", unit);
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
    print_range("mass M", behaviour->mass, "kg");
    if (report->model->gains.mass_correction != 0)
        print_range("after massCorrection", behaviour->inertia, "kg");
    print_range("damping D", behaviour->damping, "N s/m");
    const struct lookup *factor = &report->model->tables[POSITION_COEFFICIENT_TABLE];
    if (!factor->varies && factor->points[0].y > POSITION_COEFFICIENT_FLOOR)
        printf("  %-20s %g, which multiplies the mass and damping tables\n", "position coefficient",
               factor->points[0].y);
    print_range("stiffness K", behaviour->stiffness, "N/m");
    print_range("time constant M/D", behaviour->time_constant, "s");
    if (behaviour->stiffness.max > 0) {
        print_range("natural frequency", behaviour->natural_frequency, "rad/s (ωn)");
        print_range("damping ratio", behaviour->damping_ratio, "(ζ)");
    } else {
        printf("  ωn and ζ             none, as there is no spring\n");
    }
    double push = behaviour->damping.max > 0 ? report->axis->admittance.damper_limit : 0;
    printf("  %-20s %.4g N has a terminal velocity%s\n", "largest push", push,
           push < INFINITY ? "; a harder one runs up to the velocity limit" : "");
    print_range("velocity limits", velocity_limits(report->model), "m/s");
    print_range("travel", report->model->position, "m");
}

static void warn_of_coefficients(const struct report *report)
{
    const struct behaviour *behaviour = &report->behaviour;
    const struct lookup *factor = &report->model->tables[VELOCITY_COEFFICIENT_TABLE];
    struct range factors;
    lookup_range(factor, &factors.min, &factors.max);
    if (factor->count && factors.min <= VELOCITY_COEFFICIENT_FLOOR)
        warn(report, "velocityCoefficientLookup",
             "it reaches its floor, where mass and damping are multiplied by 0.01");
    if (behaviour->damping.min == 0)
        warn(report, "dampingLookup", "with no damping the axis coasts on after a push");
    if (behaviour->damping_ratio.min < BOUNCY_DAMPING_RATIO)
        warn(report, "dampingLookup",
             "the damping ratio ζ is %.2g, below 0.5, so the spring will bounce; an effective "
             "damping of %.4g N s/m gives 1",
             behaviour->damping_ratio.min,
             2 * sqrt(behaviour->stiffness.max * behaviour->inertia.max));
    if (report->model->gains.dead_zone == 0)
        warn(report, "measuredTorqueDeadZone", "at 0, any sensor offset makes the axis creep");
}

static void warn_of_limits(const struct report *report)
{
    const struct admittance_model *model = report->model;
    struct range speed = velocity_limits(model);
    bool bounds_acceleration = isfinite(model->acceleration.max - model->acceleration.min);

    if (isinf(model->position.max - model->position.min))
        warn(report, "positionIntegrator", "no travel limits; set outputMin and outputMax");
    if (isinf(speed.max - speed.min))
        warn(report, "velocityIntegrator", "no speed limits; set a finite outputMin and outputMax");
    if ((isfinite(model->position.min) || isfinite(model->position.max)) &&
        lookup_at(&model->tables[TAPER_TABLE], 0) >= 1 && !bounds_acceleration)
        warn(report, "velocityLimiterLookup",
             "a hard position limit with no taper arrives as a jolt; add this table, as in "
             "{x: [0, 0.05], y: [0.05, 1]}");
    if (isinf(model->torque.max - model->torque.min) && !bounds_acceleration)
        warn(report, "torqueLimiter",
             "the accelerating force is unlimited, so a sensor spike passes straight through; "
             "enable it with a min and a max");
}

static void judge_contact(const struct report *report, int index, struct contact contact)
{
    double needed = contact_damping_needed(report->axis, index, &report->behaviour, contact);
    double damping = report->behaviour.damping.min;
    printf("  %-20s %s at %g N/m and %s of delay; it needs a damping above %.4g N s/m\n", "contact",
           damping > needed ? "stable" : "UNSTABLE", contact.stiffness,
           duration_format(contact.delay).text, needed);
    if (damping > CONTACT_MARGIN * needed)
        return;

    struct error remedy = {""};
    if (damping > 0)
        error_set(&remedy, ", which is this table times %.3g", CONTACT_MARGIN * needed / damping);
    warn(report, "dampingLookup",
         "contact will %s; aim for an effective damping of %.4g N s/m%s, and keep "
         "damperTorqueLimit above the contact force",
         damping > needed ? "ring for a long time" : "be unstable and bounce",
         CONTACT_MARGIN * needed, remedy.text);
}

static void print_actuator(const struct axis_config *axis)
{
    const struct actuator_params *params = &axis->actuator.params;
    printf("  %-20s ωn %.4g rad/s, ζ %.4g, travel %.4g to %.4g, rate limit %.4g\n", "actuator",
           params->natural_frequency, params->damping_ratio, params->min_deflection,
           params->max_deflection, params->rate_limit);
}

static void report_axis(const char *file, const struct config *config, int index,
                        struct contact contact)
{
    const struct axis_config *axis = &config->engine.axes[index];
    struct report report = {.file = file, .axis = axis, .model = &axis->plan.admittance};
    printf("\naxis %s, source %s\n", axis->name, source_name(config, axis->plan.source));
    if (axis->admittance.present) {
        report.behaviour = behaviour_of(report.model);
        print_admittance(&report);
    }
    if (axis->actuator.present)
        print_actuator(axis);
    if (axis->admittance.present) {
        if (contact.stiffness > 0)
            judge_contact(&report, index, contact);
        warn_of_coefficients(&report);
        warn_of_limits(&report);
    }
}

static bool read_contact(const struct invocation *call, struct contact *contact,
                         struct error *error)
{
    const char *stiffness = option_value(call, "contact-stiffness");
    const char *delay = option_value(call, "delay");
    if (!stiffness)
        return !delay || FAIL(error, "--delay goes with --contact-stiffness");
    if (!parse_number(stiffness, &contact->stiffness, error) ||
        (delay && !parse_duration(delay, &contact->delay, error)))
        return false;
    if (!(contact->stiffness >= 1 / LARGEST && contact->stiffness <= LARGEST))
        return FAIL(error, "--contact-stiffness must be above 0, and at most 1e9");
    return (contact->delay >= 0 && contact->delay <= 1) ||
           FAIL(error, "--delay must be 0 to 1 s; a bare number is seconds, so write 5ms");
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    struct contact contact = {0};
    if (!read_contact(call, &contact, &error))
        return usage_error(call, "%s", error.text);
    const char *file = call->operands[0];
    struct config *config = config_load_file(file, FOR_MACHINE, &error);
    if (!config)
        return refuse(&error);

    fputs(buffer_text(&config->warnings), stderr);
    printf("valid: %d %s, period %s, hash %08x\n", config->engine.axis_count,
           config->engine.axis_count == 1 ? "axis" : "axes", duration_format(config->period).text,
           config->hash);
    for (int i = 0; i < config->engine.axis_count; i++)
        report_axis(file, config, i, contact);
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
            {"contact-stiffness", 0, "K", "Say whether contact with a surface of K N/m is stable"},
            {"delay", 0, "T", "The loop's delay outside admitd, as in 5ms (default: 0)"},
            {0},
        },
    .run = run,
};
