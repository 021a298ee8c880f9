#include "admitctl/command_line.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "schema/units.h"

static const struct command_option common_options[] = {
    {"runtime-dir", 0, "DIR", "The daemon's runtime folder, if it is not the usual one"},
    {"help", 'h', NULL, "Print this help"},
    {"version", 0, NULL, "Print the version"},
    {0},
};

bool duration_option(const struct invocation *call, double longest, double *seconds)
{
    const char *text = option_value(call, "duration");
    struct error error;
    if (text && !parse_duration(text, seconds, &error))
        usage_error(call, "--duration: %s", error.text);
    else if (text && !(*seconds > 0 && *seconds <= longest))
        usage_error(call, "--duration must be above 0, and at most %.0f s", longest);
    else
        return true;
    return false;
}

const char *option_value(const struct invocation *call, const char *name)
{
    for (int i = call->option_count - 1; i >= 0; i--)
        if (strcmp(call->options[i].name, name) == 0)
            return call->options[i].value;
    return NULL;
}

enum exit_status refuse(const struct error *error)
{
    fprintf(stderr, "%s\n", error->text);
    return EXIT_REFUSED;
}

static void print_usage(const struct command *command, FILE *to)
{
    fprintf(to, "Usage: admitctl %s%s%s%s\n", command->name, *command->operands ? " " : "",
            command->operands, command->options ? " [OPTION]..." : "");
}

enum exit_status usage_error(const struct invocation *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "admitctl %s: ", call->command->name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    print_usage(call->command, stderr);
    fprintf(stderr, "Try 'admitctl %s --help'.\n", call->command->name);
    return EXIT_USAGE;
}

enum exit_status print_version(void)
{
    puts("admitctl " ADMITD_VERSION);
    return EXIT_DONE;
}

static void print_options(const struct command_option *option)
{
    for (; option && option->name; option++) {
        char letter[] = {'-', option->letter, ',', '\0'}, form[64];
        snprintf(form, sizeof form, "%s %s", option->name, option->value ? option->value : "");
        printf("  %3s --%-24s %s\n", option->letter ? letter : "", form, option->help);
    }
}

static enum exit_status print_help(const struct command *command)
{
    print_usage(command, stdout);
    printf("\n%s.\n", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    puts("\nOptions:");
    print_options(command->options);
    print_options(common_options);
    return EXIT_DONE;
}

static const struct command_option *find_option(const struct command_option *option,
                                                const char *word)
{
    size_t length = strcspn(word + 2, "=");
    for (; option && option->name; option++)
        if (word[1] == '-'
                ? strlen(option->name) == length && !strncmp(option->name, word + 2, length)
                : word[1] == option->letter && !word[2])
            return option;
    return NULL;
}

/* getopt would take the -0.5 of `set PATH -0.5` for options. */
static bool is_option(const char *word)
{
    return word[0] == '-' && (word[1] == '-' || isalpha((unsigned char)word[1])) &&
           strcmp(word, "-inf") != 0 && strncmp(word, "-pi", 3) != 0;
}

static enum exit_status parse(struct invocation *call, int count, char **words)
{
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        char *word = words[i];
        if (options_ended || !is_option(word)) {
            call->operands[call->operand_count++] = word;
            continue;
        }
        options_ended = strcmp(word, "--") == 0;
        if (options_ended)
            continue;

        const struct command_option *option = find_option(call->command->options, word);
        if (!option && !(option = find_option(common_options, word)))
            return usage_error(call, "unknown option '%s'", word);
        const char *equals = strchr(word, '=');
        if (equals && !option->value)
            return usage_error(call, "--%s takes no value", option->name);
        if (option->value && !equals && i + 1 == count)
            return usage_error(call, "--%s needs %s", option->name, option->value);
        const char *value = equals ? equals + 1 : option->value ? words[++i] : "";
        call->options[call->option_count++] = (struct given_option){option->name, value};
    }
    return EXIT_DONE;
}

static enum exit_status run_parsed(struct invocation *call)
{
    const struct command *command = call->command;
    if (option_value(call, "help"))
        return print_help(command);
    if (option_value(call, "version"))
        return print_version();
    if (call->operand_count < command->min_operands)
        return usage_error(call, "too few arguments");
    if (call->operand_count > command->max_operands)
        return usage_error(call, "'%s' is one argument too many",
                           call->operands[command->max_operands]);
    if (option_value(call, "runtime-dir"))
        call->runtime_dir = option_value(call, "runtime-dir");
    return command->run(call);
}

enum exit_status command_run(const struct command *command, const char *runtime_dir, int count,
                             char **words)
{
    struct invocation call = {.command = command,
                              .runtime_dir = runtime_dir,
                              .operands = allocate(count, sizeof *call.operands),
                              .options = allocate(count, sizeof *call.options)};
    enum exit_status status = parse(&call, count, words);
    if (status == EXIT_DONE)
        status = run_parsed(&call);
    free(call.operands);
    free(call.options);
    return status;
}
