#include "admitctl/export/source.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "model/numeric.h"

/* With the prefix and a suffix, names stay within MATLAB's 63 characters. */
#define MAX_AXIS_CHARACTERS 40
#define MAX_IDENTIFIER 64
/*
 * Not every language can write infinity. This is beyond any motion, fits a float, and keeps the
 * state finite whatever the demand.
 */
#define NO_LIMIT 1e30
/* Some Structured Text compilers hold even an LREAL literal to the range of a REAL. */
#define SMALLEST_REAL 1.2e-38

/* clang-format off */
#define FOR_EACH_TARGET(DO) \
    DO(c) DO(cpp) DO(python) DO(matlab) DO(java) DO(rust) \
    DO(vhdl) DO(verilog) DO(systemverilog) DO(st) DO(simulink)
/* clang-format on */

/* The compiler does not see these files, so rules.mk names them as prerequisites. */
#define EMBED(target)                                                                              \
    extern const char export_template_##target[] __attribute__((visibility("hidden")));            \
    __asm__(".pushsection .rodata\n"                                                               \
            ".globl export_template_" #target "\n"                                                 \
            "export_template_" #target ":\n"                                                       \
            ".incbin \"daemon/admitctl/export/templates/" #target ".in\"\n"                        \
            ".byte 0\n"                                                                            \
            ".popsection");
FOR_EACH_TARGET(EMBED)

#define LIST(target) {#target, export_template_##target},
const struct export_target export_targets[] = {FOR_EACH_TARGET(LIST){0}};

const struct export_target *export_target_find(const char *name)
{
    for (const struct export_target *target = export_targets; target->name; target++)
        if (!strcasecmp(name, target->name))
            return target;
    return NULL;
}

struct names {
    char snake[MAX_IDENTIFIER], camel[MAX_IDENTIFIER], upper[MAX_IDENTIFIER];
    char shown[MAX_AXIS_CHARACTERS + 1]; /* for comments */
};

/*
 * The prefix keeps a name from being a keyword or starting with a digit. Underscores stand only
 * between words, because VHDL and Structured Text allow them neither doubled nor last.
 */
static struct names names_for(const char *axis_name)
{
    struct names names = {.snake = "actuator", .camel = "Actuator"};
    char *snake = strchr(names.snake, '\0'), *camel = strchr(names.camel, '\0');
    bool in_word = false;
    for (int i = 0; i < MAX_AXIS_CHARACTERS && axis_name[i]; i++) {
        unsigned char c = axis_name[i];
        bool plain = c < 0x80 && isalnum(c);
        names.shown[i] = plain || c == '-' ? c : '_';
        if (plain && !in_word)
            *snake++ = '_';
        if (plain) {
            *snake++ = tolower(c);
            *camel++ = in_word ? c : toupper(c);
        }
        in_word = plain;
    }
    for (int i = 0; names.snake[i]; i++)
        names.upper[i] = toupper((unsigned char)names.snake[i]);
    return names;
}

/* With a point before any exponent, which makes it a real in every target. */
static struct number_text literal(const struct export_target *target, double value)
{
    if (isinf(value) && !strcmp(target->name, "simulink"))
        return value < 0 ? (struct number_text){"-Inf"} : (struct number_text){"Inf"};
    if (fabs(value) < SMALLEST_REAL && !strcmp(target->name, "st"))
        value = 0;
    struct number_text digits = number_format(isinf(value) ? copysign(NO_LIMIT, value) : value);
    if (strchr(digits.text, '.'))
        return digits;
    struct number_text real;
    int mantissa = strcspn(digits.text, "e");
    snprintf(real.text, sizeof real.text, "%.*s.0%s", mantissa, digits.text,
             digits.text + mantissa);
    return real;
}

struct field {
    const char *placeholder, *value;
};

static void fill(const char *text, const struct field *fields, int count, struct buffer *source)
{
    while (*text) {
        int i = *text == '@' ? 0 : count;
        while (i < count &&
               strncmp(text, fields[i].placeholder, strlen(fields[i].placeholder)) != 0)
            i++;
        if (i == count) {
            buffer_append(source, text++, 1);
        } else {
            buffer_printf(source, "%s", fields[i].value);
            text += strlen(fields[i].placeholder);
        }
    }
}

void export_source(const struct export_target *target, const char *axis_name,
                   const struct actuator_params *params, double sample_time, struct buffer *source)
{
    struct actuator_coefficients prepared = actuator_prepare(params, sample_time);
    struct names names = names_for(axis_name);
    char title[200], substeps[16];
    snprintf(title, sizeof title,
             "The nonlinear second-order actuator of axis \"%s\", from admitctl %s.", names.shown,
             ADMITD_VERSION);
    if (isinf(prepared.max - prepared.min) || isinf(prepared.rate_limit))
        snprintf(strchr(title, '\0'), sizeof title - strlen(title), " %s means no limit.",
                 literal(target, INFINITY).text);
    snprintf(substeps, sizeof substeps, "%d", prepared.substeps);

    double start = isnan(params->initial_position) ? 0 : params->initial_position;
    const struct {
        const char *placeholder;
        double value;
    } numbers[] = {
        {"@natural_frequency@", params->natural_frequency},
        {"@damping_ratio@", params->damping_ratio},
        {"@stiffness@", prepared.stiffness},
        {"@damping@", prepared.damping},
        {"@error_limit@", prepared.error_limit},
        {"@min_position@", prepared.min},
        {"@max_position@", prepared.max},
        {"@rate_limit@", prepared.rate_limit},
        {"@initial_position@", clamp(start, prepared.min, prepared.max)},
        {"@initial_velocity@",
         clamp(params->initial_velocity, -prepared.rate_limit, prepared.rate_limit)},
        {"@sample_time@", sample_time},
        {"@substep@", prepared.substep},
        {"@tiny@", TINY},
    };
    enum {
        TEXTS = 5
    };
    struct field fields[TEXTS + COUNT_OF(numbers)] = {
        {"@name@", names.snake}, {"@Name@", names.camel},  {"@NAME@", names.upper},
        {"@title@", title},      {"@substeps@", substeps},
    };
    struct number_text literals[COUNT_OF(numbers)];
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        literals[i] = literal(target, numbers[i].value);
        fields[TEXTS + i] = (struct field){numbers[i].placeholder, literals[i].text};
    }
    fill(target->text, fields, COUNT_OF(fields), source);
}
