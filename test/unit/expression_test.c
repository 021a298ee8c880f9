#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "base/expression.h"
#include "base/number.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "expression";

static const struct {
    const char *text;
    double value;
} results[] = {
    {"20*pi/180", 0.3490658503988659},
    {"-20*pi/180", -0.3490658503988659},
    {"500*pi/180", 8.7266462599716466},
    {"deg2rad(180)", M_PI},
    {"rad2deg( pi )", 180},
    {" 1 + 2*3 ", 7},
    {"(1+2)*3", 9},
    {"8/4/2", 1},
    {"8-4-2", 2},
    {"-2^2", -4},
    {"2^3^2", 64},
    {"2^-1*4", 2},
    {"2*-3", -6},
    {"1 - -+1", 2},
    {"2.^3 .* 3./4", 6},
    {".5 + 5. + 1e1 + 1D+1 + 25E-2", 25.75},
    {"010", 10},
    {"sqrt(abs(-16))", 4},
    {"Inf", INFINITY},
    {"-inf*pi/180 + 1", -INFINITY},
    {"deg2rad(Inf)", INFINITY},
    {"1/Inf", 0},
    {"realmax", 1.7976931348623157e308},
};

START_TEST(follows_matlab)
{
    struct error error = {""};
    double value;
    ck_assert_msg(expression_evaluate(results[_i].text, NULL, &value, &error), "%s", error.text);
    ck_assert_double_eq(value, results[_i].value);
}

static const struct {
    const char *text, *cause;
} refusals[] = {
    {"", "expected a number at the end"},
    {"1 +", "expected a number at the end"},
    {".", "expected a number"},
    {"(1", "expected \")\""},
    {"1)", "expected an operator"},
    {"1 2", "expected an operator"},
    {"2pi", "expected an operator"},
    {"0x10", "expected an operator"},
    {"1e", "expected an operator"},
    {"2**3", "expected a number"},
    {"0,7", "the decimal mark is a point"},
    {"1/(1/0)", "division by zero"},
    {"1e999", "not a finite"},
    {"1/(1e200*1e200)", "not a finite"},
    {"sqrt(-1)", "not a finite real"},
    {"(-8)^(1/3)", "not a finite real"},
    {"NaN", "not a finite"},
    {"Inf - Inf", "not a finite"},
    {"0*Inf", "not a finite"},
    {"(-Inf)^0.5", "not a finite real"},
    {"2*realmax", "not a finite"},
    {"2^-3^2", "add parentheses"},
    {"sqrt 4", "expected \"(\""},
    {"gain", "gain is not a known name"},
    {"disp(1)", "disp is not a known function"},
};

START_TEST(refuses_with_the_cause)
{
    struct error error;
    double value = 42;
    ck_assert(!expression_evaluate(refusals[_i].text, NULL, &value, &error));
    ck_assert_msg(strstr(error.text, refusals[_i].cause), "%s", error.text);
    ck_assert_double_eq(value, 42);
}

static enum variable_status look_up(const char *name, void *context, double *value,
                                    struct error *error)
{
    if (!strcmp(name, "matrix")) {
        error_set(error, "no scalar");
        return VARIABLE_UNUSABLE;
    }
    *value = *(double *)context;
    return !strcmp(name, "fin.rate_2") || !strcmp(name, "pi") ? VARIABLE_FOUND : VARIABLE_ABSENT;
}

START_TEST(variables_hide_built_in_names)
{
    double three = 3, value;
    struct expression_scope scope = {look_up, &three};
    struct error error;
    ck_assert(expression_evaluate("fin.rate_2.*pi + sqrt(4)", &scope, &value, &error));
    ck_assert_double_eq(value, 11);
    ck_assert(!expression_evaluate("2*matrix", &scope, &value, &error));
    ck_assert_str_eq(error.text, "no scalar");
}

START_TEST(long_input_is_bounded)
{
    static const char *const causes[][2] = {
        {"(", "nested"}, {"abs(", "nested"}, {"1", "digits"}, {"a", "too long"}, {"-", "number"}};
    for (int i = 0; i < COUNT_OF(causes); i++) {
        struct buffer text = {0};
        for (int k = 0; k < 200000; k++)
            buffer_append(&text, causes[i][0], strlen(causes[i][0]));
        struct error error;
        double value;
        ck_assert(!expression_evaluate(text.data, NULL, &value, &error));
        ck_assert_msg(strstr(error.text, causes[i][1]), "%s", error.text);
        buffer_free(&text);
    }
}

START_TEST(reads_back_every_printed_number)
{
    struct random random = random_seeded(1);
    for (int i = 0; i < 2000; i++) {
        double number = random_magnitude(&random, 1e-150, 1e150) * (i % 2 ? 1 : -1), value;
        struct error error;
        ck_assert(expression_evaluate(number_format(number).text, NULL, &value, &error));
        ck_assert_double_eq(value, number);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, follows_matlab, 0, COUNT_OF(results));
    tcase_add_loop_test(tests, refuses_with_the_cause, 0, COUNT_OF(refusals));
    tcase_add_test(tests, variables_hide_built_in_names);
    tcase_add_test(tests, long_input_is_bounded);
    tcase_add_test(tests, reads_back_every_printed_number);
}
