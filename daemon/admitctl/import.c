/* admitctl import: the actuator's YAML from a Simulink model or a MATLAB script. */
#include <stdio.h>

#include "admitctl/command.h"
#include "admitctl/csv/text_window.h"
#include "admitctl/matlab/import_script.h"
#include "admitctl/matlab/reader.h"
#include "admitctl/matlab/simulink/formats.h"
#include "admitctl/matlab/simulink/import_model.h"
#include "admitctl/matlab/words.h"

#define MAX_SCRIPT_BYTES (16L << 20)

struct import {
    struct script_workspace variables;
    struct buffer yaml, notes;
    struct error error;
};

/* Simulink's backups add to the name, as in plant.slx.autosave and plant.mdl.r2019b. */
static bool has_extension(const char *path, const char *extension)
{
    const char *name = basename(path), *found = strcasestr(name, extension);
    const char *rest = found ? found + strlen(extension) : NULL;
    return rest && (!*rest || (*rest == '.' && strcasecmp(strrchr(name, '.'), ".m") != 0));
}

static bool is_model(const char *path)
{
    return has_extension(path, ".slx") || has_extension(path, ".mdl");
}

static bool give_variable(struct import *import, const char *assignment)
{
    struct script_name name = script_read_name(skip_blanks(assignment));
    if (!*name.text || *name.end != '=')
        return FAIL(&import->error, "--set takes NAME=VALUE, as in wn=2*pi*24, not '%.60s'",
                    assignment);
    struct script_variable *variable = workspace_find(&import->variables, name.text);
    if (variable && !strcmp(variable->name, name.text))
        variable->is_pinned = false; /* the last one holds */
    variable = workspace_assign(&import->variables, name.text, name.end + 1, 0);
    variable->is_pinned = true;
    return !variable->doubt || FAIL(&import->error, "--set %s: %s", name.text, variable->doubt);
}

static void note_if_unused(struct import *import, const char *assignment)
{
    struct script_name name = script_read_name(skip_blanks(assignment));
    if (!workspace_find(&import->variables, name.text)->is_used)
        buffer_printf(&import->notes, "--set %s changes nothing: no value uses that variable\n",
                      name.text);
}

static bool open_script(struct text_window *script, const char *path, struct error *error)
{
    if (has_extension(path, ".mat") || has_extension(path, ".sldd") || has_extension(path, ".mlx"))
        return FAIL(error,
                    "%s: a %s file is not read; give the variables with --set NAME=VALUE, or in a "
                    ".m script",
                    path, strrchr(path, '.'));
    if (!text_window_open(script, path, error))
        return false;
    if (text_window_reach(script, MAX_SCRIPT_BYTES))
        error_set(error, "%s: larger than the limit of %ld MiB", script->name,
                  MAX_SCRIPT_BYTES >> 20);
    else if (script->failed)
        *error = script->failure;
    else
        return true;
    text_window_close(script);
    return false;
}

static bool from_script(struct import *import, const char *path)
{
    struct text_window script;
    if (!open_script(&script, path, &import->error))
        return false;
    bool done = import_script(script.name, buffer_text(&script.text), &import->variables,
                              &import->yaml, &import->notes, &import->error);
    if (!done)
        buffer_clear(&import->notes);
    text_window_close(&script);
    return done;
}

static bool read_variables(struct import *import, const char *path)
{
    struct text_window script;
    if (!open_script(&script, path, &import->error))
        return false;
    struct script_blocks blocks = {0};
    bool done = script_read(script.name, buffer_text(&script.text), &import->variables, &blocks,
                            &import->error);
    if (done && blocks.setting_line)
        done = FAIL(&import->error,
                    "%s:%ld: this may change a block of the model, and is not executed; take it "
                    "out, and import the model as saved after it has run",
                    script.name, blocks.setting_line);
    import->variables.origin = strcmp(path, "-") ? path : "stdin";
    script_blocks_free(&blocks);
    text_window_close(&script);
    return done;
}

static bool from_model(struct import *import, const struct invocation *call)
{
    const char *path = call->operands[0];
    struct model_import request = {path, option_value(call, "block"), &import->variables,
                                   &import->yaml, &import->notes};
    struct model_tree tree = {0};
    bool done = (call->operand_count == 1 || read_variables(import, call->operands[1])) &&
                (has_extension(path, ".slx") ? slx_read : mdl_read)(path, &tree, &import->error) &&
                import_model(&request, &tree, &import->error);
    model_free(&tree);
    return done;
}

static enum exit_status run_import(const struct invocation *call)
{
    bool has_model = is_model(call->operands[0]);
    if (call->operand_count == 2 && (!has_model || is_model(call->operands[1])))
        return usage_error(call, "of two files, the first is an .slx or .mdl model and the second "
                                 "a script with its variables");
    if (!has_model && option_value(call, "block"))
        return usage_error(call, "--block needs an .slx or .mdl model");

    struct import import = {0};
    for (int i = 0; i < call->option_count; i++) {
        if (!strcmp(call->options[i].name, "set") &&
            !give_variable(&import, call->options[i].value)) {
            workspace_free(&import.variables);
            return usage_error(call, "%s", import.error.text);
        }
    }
    bool done = has_model ? from_model(&import, call) : from_script(&import, call->operands[0]);
    for (int i = 0; done && i < call->option_count; i++)
        if (!strcmp(call->options[i].name, "set"))
            note_if_unused(&import, call->options[i].value);
    fputs(buffer_text(&import.notes), stderr);
    if (done)
        fputs(buffer_text(&import.yaml), stdout);
    buffer_free(&import.yaml);
    buffer_free(&import.notes);
    workspace_free(&import.variables);
    return done ? EXIT_DONE : refuse(&import.error);
}

const struct command import_command = {
    .name = "import",
    .operands = "MODEL.slx|MODEL.mdl|SCRIPT.m [VARIABLES.m]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Print the actuator's YAML from a Simulink model or set-up script",
    .details = "Finds a model's Nonlinear Second-Order Actuators, in subsystems too. Their\n"
               "variables come from VARIABLES.m and --set; a .mat file is not read.\n"
               "From a script alone it works out wn_fin, z_fin, fin_max, fin_min, fin_maxrate,\n"
               "fin_act_0 and fin_act_vel. Nothing is executed. - reads a script from stdin.\n"
               "Substeps and sampling time do not cross: Simulink's block has neither.",
    .options =
        (const struct command_option[]){
            {"block", 0, "PATH", "Only this block, as in Fins/Left; the path's end is enough"},
            {"set", 0, "NAME=VALUE", "Give a variable, whatever the script says; may be repeated"},
            {0},
        },
    .run = run_import,
};
