#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "admitctl/export/source.h"
#include "admitctl/matlab/import_script.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "export_source";

static const struct actuator_params usual = {
    .natural_frequency = 150,
    .damping_ratio = 0.7,
    .max_deflection = 0.5,
    .min_deflection = 0.25,
    .rate_limit = 3,
    .initial_position = NAN,
    .initial_velocity = -4,
    .substeps = 100,
};

static const char *export(const char *target, const char *axis,
                          const struct actuator_params *params)
{
    static struct buffer source;
    buffer_clear(&source);
    export_source(export_target_find(target), axis, params, 0.001, &source);
    return source.data;
}

static void expect(const char *text, const char *wanted)
{
    ck_assert_msg(strstr(text, wanted), "no %s in %.1500s", wanted, text);
}

START_TEST(every_placeholder_is_filled)
{
    int targets = 0;
    for (const struct export_target *target = export_targets; target->name; target++, targets++)
        for (const char *at = export(target->name, "x", &usual); (at = strchr(at, '@')); at++)
            ck_assert_msg(!isalpha((unsigned char)at[1]), "%s: %.20s", target->name, at);
    ck_assert_int_eq(targets, 11);
}

static const char *const identifiers[][3] = {
    {"x", "entity actuator_x is", "class ActuatorX "},
    {"end", "entity actuator_end is", "class ActuatorEnd "},
    {"2nd-Arm", "entity actuator_2nd_arm is", "class Actuator2ndArm "},
    {"_a__b-", "entity actuator_a_b is", "class ActuatorAB "},
    {"--", "entity actuator is", "class Actuator "},
    {"a*/\n\\u0022\"'@name@\xff", "entity actuator_a_u0022_name is",
     "axis \"a____u0022___name__\""},
};

START_TEST(any_name_gives_an_identifier)
{
    expect(export("vhdl", identifiers[_i][0], &usual), identifiers[_i][1]);
    expect(export("java", identifiers[_i][0], &usual), identifiers[_i][2]);
}

START_TEST(a_long_name_is_cut)
{
    char name[200] = "";
    memset(name, 'a', sizeof name - 1);
    const char *identifier = strstr(export("matlab", name, &usual), "actuator_");
    ck_assert_int_le(strcspn(identifier, "("), 63);
}

START_TEST(the_start_lies_inside_the_limits_and_literals_are_real)
{
    const char *source = export("vhdl", "x", &usual);
    expect(source, "INITIAL_POSITION : real := 0.25;");
    expect(source, "INITIAL_VELOCITY : real := -3.0;");
    expect(source, "SUBSTEP : real := 1.0e-05;");
}

START_TEST(import_returns_what_was_exported)
{
    struct random random = random_seeded(_i);
    struct actuator_params params = {
        .natural_frequency = random_magnitude(&random, 1e-6, 1e6),
        .damping_ratio = random_magnitude(&random, 1e-6, 10),
        .max_deflection = random_magnitude(&random, 1e-9, 1e9),
        .min_deflection = -random_magnitude(&random, 1e-9, 1e9),
        .rate_limit = random_magnitude(&random, 1e-9, 1e9),
        .substeps = 1,
    };
    params.initial_position = random_between(&random, params.min_deflection, params.max_deflection);
    params.initial_velocity = random_between(&random, -params.rate_limit, params.rate_limit);

    struct buffer yaml = {0}, notes = {0};
    struct error error;
    struct script_workspace workspace = {0};
    const char *script = export("simulink", "x", &params);
    ck_assert(import_script("s.m", script, &workspace, &yaml, &notes, &error));
    workspace_free(&workspace);
    ck_assert_str_eq(buffer_text(&notes), "");
    const double values[] = {params.natural_frequency, params.damping_ratio,
                             params.max_deflection,    params.min_deflection,
                             params.rate_limit,        params.initial_position,
                             params.initial_velocity};
    const char *rest = yaml.data;
    for (int i = 0; i < COUNT_OF(values); i++) {
        rest = strstr(rest, ": ") + 2;
        ck_assert_double_eq(strtod(rest, NULL), values[i]);
    }
    buffer_free(&yaml);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_placeholder_is_filled);
    tcase_add_loop_test(tests, any_name_gives_an_identifier, 0, COUNT_OF(identifiers));
    tcase_add_test(tests, a_long_name_is_cut);
    tcase_add_test(tests, the_start_lies_inside_the_limits_and_literals_are_real);
    tcase_add_loop_test(tests, import_returns_what_was_exported, 0, 20);
}
