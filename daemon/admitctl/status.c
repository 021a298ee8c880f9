#include <stdio.h>

#include "admitctl/command.h"
#include "admitctl/status_view.h"

static void print_line(enum tone tone, const char *line, void *context)
{
    (void)tone, (void)context;
    puts(line);
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    json_t *status = status_fetch(call->runtime_dir, &error);
    if (!status)
        return refuse(&error);
    if (option_value(call, "json")) {
        json_dumpf(status, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        status_lay_out(status, print_line, NULL);
    }
    json_decref(status);
    return EXIT_DONE;
}

const struct command status_command = {
    .name = "status",
    .operands = "",
    .summary =
        "Show each axis's and arm's state, faults, warnings and values, and the tick's timing",
    .options =
        (const struct command_option[]){{"json", 0, NULL, "Print JSON, with times in seconds"},
                                        {0}},
    .run = run,
};
