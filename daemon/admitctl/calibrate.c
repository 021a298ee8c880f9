/* admitctl calibrate: an arm's payload and its sensor's bias, from readings at rest. */
#include <stdio.h>
#include <stdlib.h>

#include "admitctl/calibrate/from_daemon.h"
#include "admitctl/calibrate/from_log.h"
#include "admitctl/csv/log_file.h"
#include "config/load.h"
#include "config/paths.h"
#include "schema/units.h"

#define USUAL_POSES 6
#define FEWEST_POSES 3
#define MOST_POSES 50

static bool find_arm(struct calibrated_arm *subject, const char *name, struct error *error)
{
    subject->unit = config_find_unit(subject->config, name, error);
    if (subject->unit < 0)
        return false;
    subject->arm = arm_config_of(subject->config->engine.units[subject->unit]);
    if (!subject->arm)
        return FAIL(error, "%s is not an arm; 'admitctl tare' finds its sensor's zero", name);
    const struct arm_model *model = &subject->arm->plan.model;
    if (vec3_length(model->gains.gravity) == 0)
        return FAIL(error, "%s/gravity: with no gravity, no pose can weigh the payload", name);
    return model->wrench_form == WRENCH_RAW ||
           FAIL(error,
                "%s/sensor/wrench: it is not raw, so the robot takes the payload out itself; "
                "calibrate it there, and use 'admitctl tare' for the bias",
                name);
}

/* Four decimals are 0.1 g and 0.1 mm. Adding 0 turns a -0 into 0. */
static double rounded(double value)
{
    return round(value * 1e4) / 1e4 + 0.0;
}

static void print_list(const char *key, const double *values, int count)
{
    printf("  %s: [", key);
    for (int i = 0; i < count; i++)
        printf("%s%.4f", i ? ", " : "", rounded(values[i]));
    puts("]");
}

static bool report(const struct calibrated_arm *subject, const struct poses *poses,
                   struct error *error)
{
    struct payload_fit fit;
    payload_fit(&subject->arm->plan.model, poses->at, poses->count, &fit);
    if (fit.poses_lacking)
        return FAIL(error, "the poses cannot tell the payload: %s", fit.advice);

    printf("# For arm %s, from %d poses. Keep the other keys of its sensor.\n"
           "payload:\n  mass: %.4f\n",
           subject->arm->unit.name, poses->count, rounded(fit.mass));
    print_list("center", (double[]){fit.center.x, fit.center.y, fit.center.z}, 3);
    puts("sensor:");
    print_list("bias", fit.bias.at, 6);
    printf("# residual: %.4f N and %.4f N m, as root mean squares\n", fit.force_residual,
           fit.torque_residual);
    fflush(stdout);
    if (fit.doubts)
        fprintf(stderr, "warning: do not use these values yet: %s\n", fit.advice);
    return true;
}

static enum exit_status run(const struct invocation *call)
{
    const char *file = call->operands[0], *log = call->operand_count > 2 ? call->operands[2] : NULL;
    const char *count = option_value(call, "poses");
    struct error error;
    double wanted = USUAL_POSES;
    if (log && count)
        return usage_error(call, "--poses is for a running daemon; a file is used whole");
    if (!log && (option_value(call, "map") || option_value(call, "rate")))
        return usage_error(call, "--map and --rate go with POSES.csv");
    if (count && !(parse_number(count, &wanted, &error) && wanted == round(wanted) &&
                   wanted >= FEWEST_POSES && wanted <= MOST_POSES))
        return usage_error(call, "--poses must be a whole number from %d to %d", FEWEST_POSES,
                           MOST_POSES);
    if (!log_options_check(call))
        return EXIT_USAGE;

    struct config *config = config_load_file(file, FOR_SIMULATION, &error);
    if (!config)
        return refuse(&error);
    struct calibrated_arm subject = {.config = config};
    struct poses poses = {0};
    bool ok = find_arm(&subject, call->operands[1], &error);
    if (!ok)
        error_prefix(&error, "%s: ", file);
    else if (log)
        ok = poses_from_log(&poses, &subject, log, call, &error);
    else
        ok = poses_from_daemon(&poses, &subject, call->runtime_dir, (int)wanted, &error);
    ok = ok && report(&subject, &poses, &error);
    free(poses.at);
    config_free(config);
    return ok ? EXIT_DONE : refuse(&error);
}

const struct command calibrate_command = {
    .name = "calibrate",
    .operands = "FILE ARM [POSES.csv]",
    .min_operands = 2,
    .max_operands = 3,
    .summary = "Find an arm's payload and its sensor's bias from readings at rest",
    .details =
        "POSES.csv has a row for each pose, in columns headed by the arm's input paths: the six\n"
        "of measuredWrench, and each joint's referencePosition, or referencePose. Of a trace\n"
        "against time, only the rests count. With no file, the poses come from the running\n"
        "daemon while you move the arm. It prints YAML to paste, and changes nothing.",
    .options =
        (const struct command_option[]){
            {"poses", 'n', "N", "How many to collect from the daemon (default: 6)"},
            LOG_OPTIONS("PATH"),
            {0},
        },
    .run = run,
};
