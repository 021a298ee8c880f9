/* admitctl import: the actuator's YAML from a MATLAB script. */
#include <stdio.h>

#include "admitctl/command.h"
#include "admitctl/csv/text_window.h"
#include "admitctl/matlab/import_script.h"

#define MAX_SCRIPT_BYTES (16L << 20)

static bool read_whole(struct text_window *script, struct error *error)
{
    if (text_window_reach(script, MAX_SCRIPT_BYTES))
        return FAIL(error, "%s: larger than the limit of %ld MiB", script->name,
                    MAX_SCRIPT_BYTES >> 20);
    return !script->failed || FAIL(error, "%s", script->failure.text);
}

static enum exit_status run_import(const struct invocation *call)
{
    struct error error;
    struct text_window script;
    if (!text_window_open(&script, call->operands[0], &error))
        return refuse(&error);
    struct buffer yaml = {0}, notes = {0};
    bool done = read_whole(&script, &error) &&
                import_script(script.name, buffer_text(&script.text), &yaml, &notes, &error);
    if (done) {
        fputs(buffer_text(&notes), stderr);
        fputs(buffer_text(&yaml), stdout);
    }
    buffer_free(&yaml);
    buffer_free(&notes);
    text_window_close(&script);
    return done ? EXIT_DONE : refuse(&error);
}

const struct command import_command = {
    .name = "import",
    .operands = "SCRIPT.m",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Print the actuator's YAML from a Simulink set-up script",
    .details = "Works out wn_fin, z_fin, fin_max, fin_min, fin_maxrate, fin_act_0 and fin_act_vel\n"
               "from the script's arithmetic, and executes nothing. - reads stdin.\n"
               "Substeps and sampling time do not cross: Simulink's block has neither.",
    .run = run_import,
};
