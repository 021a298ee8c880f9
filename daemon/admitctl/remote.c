/* The commands that the daemon answers by itself: admitctl only passes them on. */
#include <stdio.h>
#include <string.h>

#include "admitctl/command.h"
#include "base/clock.h"
#include "schema/units.h"
#include "transport/control/protocol.h"

static enum exit_status relay_as(const struct invocation *call, const char *request)
{
    struct control_reply reply;
    struct error error;
    if (!control_call(call->runtime_dir, request, call->operand_count, call->operands, &reply,
                      &error))
        return refuse(&error);
    fputs(buffer_text(&reply.data), stdout);
    fflush(stdout);
    fputs(buffer_text(&reply.messages), stderr);
    control_reply_free(&reply);
    return reply.refused ? EXIT_REFUSED : EXIT_DONE;
}

static enum exit_status relay(const struct invocation *call)
{
    return relay_as(call, call->command->name);
}

static enum exit_status diff(const struct invocation *call)
{
    return relay_as(call, option_value(call, "yaml") ? "diff-yaml" : "diff");
}

static enum exit_status set(const struct invocation *call)
{
    if (call->operand_count % 2)
        return usage_error(call, "each PATH needs one VALUE; quote a list, as in '[40, 60]'");
    return relay(call);
}

/* Returns only when the averaging is over, so that a script knows when it may push again. */
static enum exit_status tare(const struct invocation *call)
{
    enum exit_status status = relay(call);
    if (status != EXIT_DONE)
        return status;

    struct buffer path = {0};
    struct control_reply reply;
    struct error error;
    double seconds = 0;
    buffer_printf(&path, "%s/sensor/tareTime", call->operands[0]);
    bool ok = control_call(call->runtime_dir, "get", 1, &path.data, &reply, &error);
    if (ok && reply.data.size) {
        reply.data.data[strcspn(reply.data.data, "\n")] = '\0';
        ok = parse_duration(reply.data.data, &seconds, &error);
    }
    sleep_for(to_ns(seconds * 1.02));
    control_reply_free(&reply);
    buffer_free(&path);
    return ok ? EXIT_DONE : refuse(&error);
}

const struct command list_command = {
    .name = "list",
    .operands = "[PATH]...",
    .max_operands = ANY_NUMBER,
    .summary = "List the parameters and signals, all or below PATH, with values and units",
    .run = relay,
};

const struct command get_command = {
    .name = "get",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .summary = "Print parameters or signals",
    .details = "One value prints bare; several print as PATH VALUE, the signals from one tick.",
    .run = relay,
};

const struct command set_command = {
    .name = "set",
    .operands = "PATH VALUE [PATH VALUE]...",
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .summary = "Change parameters, all in one tick, and keep them across restarts",
    .details =
        "A VALUE is YAML: 20, 250ms, '[40, 60]', or for a table '{x: [0, 1], y: [40, 60]}'.\n"
        "It holds until 'unset', or until that key or its table is edited in the file.\n"
        "If the disk refuses it, it takes effect all the same, with a warning.",
    .run = set,
};

const struct command unset_command = {
    .name = "unset",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .summary = "Go back to the file's values, at and below PATH",
    .run = relay,
};

const struct command diff_command = {
    .name = "diff",
    .operands = "",
    .summary = "Show where the running values differ from the file, as FILE -> RUNNING",
    .options =
        (const struct command_option[]){
            {"yaml", 0, NULL,
             "Print the running values that differ as YAML, to paste into the file"},
            {0},
        },
    .run = diff,
};

const struct command dump_command = {
    .name = "dump",
    .operands = "",
    .summary = "Print the running configuration as YAML",
    .run = relay,
};

const struct command reload_command = {
    .name = "reload",
    .operands = "",
    .summary = "Load the file again, all or nothing, and print what changed",
    .run = relay,
};

#define UNIT_COMMAND .operands = "UNIT", .min_operands = 1, .max_operands = 1

const struct command reset_command = {
    .name = "reset",
    UNIT_COMMAND,
    .summary = "Move an idle, faulted or disabled axis's or arm's setpoint to its reference",
    .run = relay,
};

const struct command clear_command = {
    .name = "clear",
    UNIT_COMMAND,
    .summary = "Clear an axis's or arm's fault, and its group's",
    .details = "If run is still set, an axis with no guardedStart moves again at once.",
    .run = relay,
};

const struct command tare_command = {
    .name = "tare",
    UNIT_COMMAND,
    .summary = "Average an axis's or arm's force for sensor/tareTime, and make that its zero",
    .run = tare,
};
