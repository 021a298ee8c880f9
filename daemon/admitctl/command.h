/* What every admitctl command provides. Each lives in a file of its own, listed in main.c. */
#pragma once

#include "base/error.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_REFUSED = 1,
    EXIT_USAGE = 2,
};

/* --name, or --name VALUE where `value` names one. A list of these ends with {0}. */
struct command_option {
    const char *name;
    char letter; /* the short form, or 0 */
    const char *value;
    const char *help;
};

/* A parsed command line. main.c has dealt with --help, --version and the number of operands. */
struct invocation {
    const struct command *command;
    const char *runtime_dir; /* NULL unless --runtime-dir was given */
    int operand_count;
    char **operands;
    int option_count;
    struct given_option {
        const char *name;
        const char *value; /* "" for an option that takes none */
    } * options;           /* in the order given, repeats included */
};

#define ANY_NUMBER 1000000

struct command {
    const char *name;
    const char *operands; /* for the usage line, as in "FILE [AXIS]" */
    int min_operands, max_operands;
    const char *summary; /* one line, no full stop */
    const char *details; /* more for --help, or NULL */
    const struct command_option *options;
    enum exit_status (*run)(const struct invocation *call);
};

/* The last value given for an option, or NULL. */
const char *option_value(const struct invocation *call, const char *name);
/* Leaves `seconds` as it is without --duration. False after a usage error. */
bool duration_option(const struct invocation *call, double longest, double *seconds);

/* Both print to stderr, for `return refuse(&error)`. */
enum exit_status refuse(const struct error *error);
enum exit_status usage_error(const struct invocation *call, const char *format, ...)
    PRINTF_LIKE(2, 3);
