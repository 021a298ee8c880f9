/* admitctl export: one axis's actuator as source code. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "admitctl/command.h"
#include "admitctl/export/source.h"
#include "config/config.h"
#include "config/load.h"
#include "engine/axis/config.h"

static enum exit_status refuse_target(const struct invocation *call, const char *given)
{
    struct buffer names = {0};
    for (const struct export_target *target = export_targets; target->name; target++)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", target->name);
    enum exit_status status =
        given ? usage_error(call, "'%s' is not a target; choose one of %s", given, names.data)
              : usage_error(call, "--target is needed; choose one of %s", names.data);
    buffer_free(&names);
    return status;
}

static const struct axis_config *find_actuator(const struct engine_config *config, const char *name,
                                               struct error *error)
{
    struct buffer choices = {0};
    const struct axis_config *found = NULL;
    const char *other_kind = NULL;
    for (int i = 0; i < config->unit_count; i++) {
        const struct axis_config *axis = axis_config_of(config->units[i]);
        if (!axis && !strcmp(config->units[i]->name, name))
            other_kind = config->units[i]->kind->name;
        if (!axis)
            continue;
        if (!strcmp(axis->unit.name, name))
            found = axis;
        if (axis->actuator.present)
            buffer_printf(&choices, "%s%s", choices.size ? ", " : "", axis->unit.name);
    }
    if (!found || !found->actuator.present) {
        error_set(error, "%s %.60s %s; axes with an actuator: %s", other_kind ? other_kind : "axis",
                  name, found || other_kind ? "has no actuator" : "does not exist",
                  choices.size ? choices.data : "none");
        found = NULL;
    }
    buffer_free(&choices);
    return found;
}

static void print_source(const struct export_target *target, const struct axis_config *axis)
{
    if (!strcmp(target->name, "simulink"))
        fputs("note: substeps and samplingTime do not cross; Simulink's solver decides\n", stderr);
    else if (axis->actuator.params.folds_substeps)
        fputs("note: the export runs every substep, as without foldSubsteps\n", stderr);
    if (isnan(axis->actuator.params.initial_position) &&
        (axis->unit.plan.connected & BIT(SLOT(in.actuator.demand))))
        fputs("note: the export starts at 0, not at its connected demand; initialPosition sets "
              "another start\n",
              stderr);
    struct buffer source = {0};
    export_source(target, axis->unit.name, &axis->actuator.params, axis->plan.sample_time, &source);
    fputs(source.data, stdout);
    buffer_free(&source);
}

static enum exit_status run_export(const struct invocation *call)
{
    const char *file = call->operands[0], *target_name = option_value(call, "target");
    const struct export_target *target = target_name ? export_target_find(target_name) : NULL;
    if (!target)
        return refuse_target(call, target_name);

    struct error error;
    struct config *config = config_load_file(file, FOR_SIMULATION, &error);
    if (!config)
        return refuse(&error);
    const struct axis_config *axis = find_actuator(&config->engine, call->operands[1], &error);
    if (axis) {
        fputs(buffer_text(&config->warnings), stderr);
        print_source(target, axis);
    } else {
        error_prefix(&error, "%s: ", file);
    }
    enum exit_status status = axis ? EXIT_DONE : refuse(&error);
    config_free(config);
    return status;
}

const struct command export_command = {
    .name = "export",
    .operands = "FILE AXIS --target T",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Write an axis's actuator as source code, or as a Simulink script",
    .details = "Targets: c, cpp, python, matlab, java, rust, st (IEC 61131-3 Structured Text),\n"
               "vhdl, verilog and systemverilog (these three for simulation only), and simulink.\n"
               "The one file goes to stdout; its first comment says how to name and call it.",
    .options = (const struct command_option[]){{"target", 0, "T", "The language or tool"}, {0}},
    .run = run_export,
};
