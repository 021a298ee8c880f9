#include <stdio.h>
#include <string.h>

#include "admitctl/command_line.h"
#include "schema/nearest.h"

/* One line a command, in the order of --help. */
#define COMMANDS(X)                                                                                \
    X(check)                                                                                       \
    X(simulate)                                                                                    \
    X(doctor)                                                                                      \
    X(probe)                                                                                       \
    X(map)                                                                                         \
    X(status)                                                                                      \
    X(top)                                                                                         \
    X(ui)                                                                                          \
    X(list)                                                                                        \
    X(get)                                                                                         \
    X(set)                                                                                         \
    X(unset)                                                                                       \
    X(diff)                                                                                        \
    X(dump)                                                                                        \
    X(reload)                                                                                      \
    X(reset)                                                                                       \
    X(clear)                                                                                       \
    X(tare)                                                                                        \
    X(record)                                                                                      \
    X(replay)                                                                                      \
    X(plot)                                                                                        \
    X(identify)                                                                                    \
    X(calibrate)                                                                                   \
    X(export)                                                                                      \
    X(import)

#define DECLARE(name) extern const struct command name##_command;
#define LIST(name) &name##_command,
COMMANDS(DECLARE)
static const struct command *const commands[] = {COMMANDS(LIST)};

static void print_overview(FILE *to)
{
    fputs(
        "Usage: admitctl [--runtime-dir DIR] COMMAND ...\n\n"
        "Checks and simulates admitd's configurations, and tunes and watches a running daemon.\n\n"
        "Commands:\n",
        to);
    for (int i = 0; i < COUNT_OF(commands); i++)
        fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'admitctl COMMAND --help' tells more.\n"
          "Exit status: 0 done, 1 refused or failed, 2 wrong usage.\n",
          to);
}

static const struct command *find_command(const char *name)
{
    struct nearest nearest = nearest_to(name);
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
        nearest_offer(&nearest, commands[i]->name);
    }
    fprintf(stderr,
            "admitctl: '%s' is not a command; the nearest is '%s'. Try 'admitctl --help'.\n", name,
            nearest.word);
    return NULL;
}

static enum exit_status dispatch(int count, char **words)
{
    const char *runtime_dir = NULL, prefix[] = "--runtime-dir=";
    int at = 1;
    if (count > 2 && strcmp(words[1], "--runtime-dir") == 0) {
        runtime_dir = words[2];
        at = 3;
    } else if (count > 1 && strncmp(words[1], prefix, strlen(prefix)) == 0) {
        runtime_dir = words[1] + strlen(prefix);
        at = 2;
    }

    if (at == count) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(words[at], "--help") == 0 || strcmp(words[at], "-h") == 0) {
        print_overview(stdout);
        return EXIT_DONE;
    }
    if (strcmp(words[at], "--version") == 0)
        return print_version();
    const struct command *command = find_command(words[at]);
    return command ? command_run(command, runtime_dir, count - at - 1, words + at + 1) : EXIT_USAGE;
}

int main(int count, char **words)
{
    enum exit_status status = dispatch(count, words);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_DONE) {
        perror("admitctl: cannot write the output");
        return EXIT_REFUSED;
    }
    return status;
}
