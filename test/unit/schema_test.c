/* The rows that declare parameters and signals, and values as text. */
#include "config/config.h"
#include "engine/axis/kind.h"
#include "schema/nearest.h"
#include "schema/units.h"
#include "schema/value.h"
#include "schema/warning.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "schema";

union field {
    double number;
    struct numbers numbers;
    struct texts texts;
};

static void check_default(const struct param *row, const char *fallback)
{
    union field first = {.texts = {0}}, second = {.texts = {0}};
    struct buffer text = {0};
    struct error error;
    ck_assert_msg(value_parse(row, fallback, &first, &error), "%s: %s", row->key, error.text);
    value_format(row, &first, &text);
    if (row->type == PARAM_TEXTS) { /* written as a YAML list, which value_parse does not read */
        ck_assert_ptr_nonnull(strstr(text.data, first.texts.at[0]));
    } else {
        ck_assert(value_parse(row, text.data, &second, &error));
        ck_assert_msg(memcmp(first.texts.at, second.texts.at, sizeof first.texts.at) == 0 &&
                          first.texts.count == second.texts.count,
                      "%s: %s came back from %s", row->key, fallback, text.data);
    }
    buffer_free(&text);
}

static int check_rows(const struct param *group)
{
    int count = 0;
    ck_assert(!group->member_default.key || param_find(group->members, group->member_default.key));
    for (const struct param *row = group->members; row->key; row++, count++) {
        ck_assert_msg(row->help && *row->help, "%s has no help", row->key);
        ck_assert_ptr_eq(param_find(group->members, row->key), row);
        ck_assert(!row->alias || param_find(group->members, row->alias) == row);
        for (const struct param *other = group->members; other < row; other++)
            ck_assert_msg(other->offset != row->offset ||
                              (row->offset == 0 && row->type == PARAM_GROUP),
                          "%s and %s", row->key, other->key);
        if (row->type <= PARAM_INTEGER || row->type == PARAM_NUMBERS)
            ck_assert_msg(row->min < row->max, "%s has no range", row->key);
        if (!param_is_leaf(row))
            count += check_rows(row);
        else if (param_fallback(group, row))
            check_default(row, param_fallback(group, row));
    }
    return count;
}

START_TEST(every_row_has_help_a_field_of_its_own_and_a_default_that_parses)
{
    ck_assert_int_gt(check_rows(&config_root), 200);
}
END_TEST

static int count_signals(const struct signal *rows)
{
    int count = 0;
    while (rows[count].name)
        count++;
    return count;
}

START_TEST(every_slot_has_exactly_one_row)
{
    int in_models = 0;
    for (int slot = 0; slot < AXIS_SIGNAL_COUNT; slot++) {
        const struct signal_entry *entry = &axis_signal_table.at[slot];
        ck_assert_msg(entry->row && entry->row->help, "slot %d", slot);
        ck_assert_int_eq(signal_slot(&axis_signal_table, entry->path), slot);
        in_models += entry->block != 0;
    }
    ck_assert_int_eq(in_models,
                     count_signals(admittance_input_rows) + count_signals(admittance_output_rows) +
                         count_signals(actuator_input_rows) + count_signals(actuator_output_rows) +
                         count_signals(sensor_output_rows) + count_signals(contact_input_rows) +
                         count_signals(contact_output_rows));
    ck_assert_int_eq(signal_slot(&axis_signal_table, "admittance/reset"), SLOT(in.unit.reset));
    ck_assert_int_eq(signal_slot(&axis_signal_table, "admittance"), -1);
}
END_TEST

START_TEST(register_places_do_not_collide)
{
    uint16_t used[100] = {[82] = UINT16_MAX, UINT16_MAX}; /* the tick counter */
    for (int slot = 0; slot < AXIS_SIGNAL_COUNT; slot++) {
        const struct signal *row = axis_signal_table.at[slot].row;
        if (!(row->flags & IN_MAP))
            continue;
        bool is_bit = row->kind == SIGNAL_FLAG || row->kind == SIGNAL_COMMAND;
        int end = axis_signal_table.at[slot].register_offset +
                  (is_bit || row->kind == SIGNAL_U16 ? 1 : 2);
        uint16_t bits = is_bit ? BIT(row->bit) : UINT16_MAX;

        ck_assert(slot < AXIS_INPUT_COUNT
                      ? end <= 50
                      : axis_signal_table.at[slot].register_offset >= 50 && end <= 100);
        for (int word = axis_signal_table.at[slot].register_offset; word < end; word++) {
            ck_assert_msg(!(used[word] & bits), "%s", row->name);
            used[word] |= bits;
        }
    }
    ck_assert(used[0] == 0x7f && used[50] == 0xff);
}
END_TEST

START_TEST(every_warning_has_a_name_and_words)
{
    ck_assert_int_le(WARNING_COUNT, 64);
    for (int i = 0; i < WARNING_COUNT; i++) {
        ck_assert(warning_texts[i].name && warning_texts[i].words);
        for (int other = 0; other < i; other++)
            ck_assert_str_ne(warning_texts[i].name, warning_texts[other].name);
    }
}
END_TEST

START_TEST(numbers_are_decimal_and_nothing_else)
{
    double value;
    struct error error;
    ck_assert(parse_number("+.5E1", &value, &error) && value == 5);
    ck_assert(parse_number("010", &value, &error) && value == 10);
    ck_assert(parse_number("-.Inf", &value, &error) && value == -INFINITY);
    static const char *const bad[] = {"",    ".",     "1e",  "0x10", ".nan", "1e999",
                                      "1,5", "1_000", "5 N", " 1",   "--1"};
    for (int i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!parse_number(bad[i], &value, &error), "%s", bad[i]);
}
END_TEST

START_TEST(a_duration_has_the_same_bits_in_any_unit_and_prints_back_to_them)
{
    static const char *const same[] = {"0.0007", "0.7ms", "700 us", "700µs", "7e5ns", "7e-4 S"};
    double value;
    struct error error;
    for (int i = 0; i < COUNT_OF(same); i++)
        ck_assert_msg(parse_duration(same[i], &value, &error) && value == 0.0007, "%s", same[i]);
    ck_assert(!parse_duration("1min", &value, &error) && !parse_duration("ms", &value, &error));
    ck_assert_str_eq(duration_format(0.25).text, "250ms");

    struct random random = random_seeded(1);
    for (int i = 0; i < 1000; i++) {
        double seconds = random_magnitude(&random, 1e-9, 1e6);
        ck_assert(parse_duration(duration_format(seconds).text, &value, &error));
        ck_assert_double_eq(value, seconds);
    }
}
END_TEST

START_TEST(the_nearest_word_allows_for_typing_case_and_cutting_short)
{
    static const char *const cases[][2] = {{"stifnessLookup", "stiffnessLookup"},
                                           {"MASSLOOKUP", "massLookup"},
                                           {"damping", "dampingLookup"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct nearest nearest = nearest_to(cases[i][0]);
        for (const struct param *row = admittance_rows; row->key; row++)
            nearest_offer(&nearest, row->key);
        ck_assert_str_eq(nearest.word, cases[i][1]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_row_has_help_a_field_of_its_own_and_a_default_that_parses);
    tcase_add_test(tests, every_slot_has_exactly_one_row);
    tcase_add_test(tests, register_places_do_not_collide);
    tcase_add_test(tests, every_warning_has_a_name_and_words);
    tcase_add_test(tests, numbers_are_decimal_and_nothing_else);
    tcase_add_test(tests, a_duration_has_the_same_bits_in_any_unit_and_prints_back_to_them);
    tcase_add_test(tests, the_nearest_word_allows_for_typing_case_and_cutting_short);
}
