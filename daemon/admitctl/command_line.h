/* Turns the words after a command's name into its invocation. */
#pragma once

#include "admitctl/command.h"

/* Parses, answers --help and --version, and otherwise runs the command. */
enum exit_status command_run(const struct command *command, const char *runtime_dir, int count,
                             char **words);

enum exit_status print_version(void);
