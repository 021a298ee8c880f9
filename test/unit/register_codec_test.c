#include <float.h>
#include <math.h>

#include "base/clock.h"
#include "base/macros.h"
#include "support/random.h"
#include "support/suite.h"
#include "transport/modbus/register_codec.h"
#include "transport/modbus/register_order.h"

const char suite_name[] = "register_codec";

static const struct {
    double value;
    enum register_type type;
    enum word_order order;
    uint16_t registers[MAX_REGISTER_WIDTH];
} known[] = {
    {123.456F, TYPE_FLOAT32, ORDER_ABCD, {0x42f6, 0xe979}},
    {123.456F, TYPE_FLOAT32, ORDER_CDAB, {0xe979, 0x42f6}},
    {123.456F, TYPE_FLOAT32, ORDER_BADC, {0xf642, 0x79e9}},
    {123.456F, TYPE_FLOAT32, ORDER_DCBA, {0x79e9, 0xf642}},
    {M_PI, TYPE_FLOAT64, ORDER_ABCD, {0x4009, 0x21fb, 0x5444, 0x2d18}},
    {M_PI, TYPE_FLOAT64, ORDER_CDAB, {0x2d18, 0x5444, 0x21fb, 0x4009}},
    {M_PI, TYPE_FLOAT64, ORDER_BADC, {0x0940, 0xfb21, 0x4454, 0x182d}},
    {M_PI, TYPE_FLOAT64, ORDER_DCBA, {0x182d, 0x4454, 0xfb21, 0x0940}},
    {-2, TYPE_INT32, ORDER_CDAB, {0xfffe, 0xffff}},
    {0x81020304, TYPE_UINT32, ORDER_DCBA, {0x0403, 0x0281}},
    {-2, TYPE_INT16, ORDER_DCBA, {0xfffe}},
    {0x8102, TYPE_UINT16, ORDER_BADC, {0x8102}},
};

START_TEST(known_values_have_known_registers)
{
    uint16_t registers[MAX_REGISTER_WIDTH] = {0};
    register_encode(known[_i].value, known[_i].type, 1, known[_i].order, registers);
    ck_assert_mem_eq(registers, known[_i].registers, sizeof registers);
    ck_assert_double_eq(register_decode(registers, known[_i].type, 1, known[_i].order),
                        known[_i].value);
}
END_TEST

static const struct {
    double value;
    enum register_type type;
    double scale, result;
} altered[] = {
    {2.5, TYPE_INT16, 1, 3},
    {-2.5, TYPE_INT16, 1, -3},
    {1.3, TYPE_INT16, -0.25, 1.25},
    {32767.6, TYPE_INT16, 1, 32767},
    {-1e300, TYPE_INT16, 1, -32768},
    {-1, TYPE_UINT16, 1, 0},
    {INFINITY, TYPE_UINT16, 1, 65535},
    {3e9, TYPE_INT32, 1, INT32_MAX},
    {-INFINITY, TYPE_INT32, 1, INT32_MIN},
    {5e9, TYPE_UINT32, 1, UINT32_MAX},
    {NAN, TYPE_INT32, 1, 0},
    {-1e39, TYPE_FLOAT32, 1, -FLT_MAX},
    {DBL_MAX, TYPE_FLOAT32, 0.5, FLT_MAX / 2},
    {DBL_MAX, TYPE_FLOAT64, 0.5, DBL_MAX / 2},
    {INFINITY, TYPE_FLOAT32, 1, INFINITY},
};

START_TEST(values_round_and_saturate)
{
    uint16_t registers[MAX_REGISTER_WIDTH];
    register_encode(altered[_i].value, altered[_i].type, altered[_i].scale, ORDER_ABCD, registers);
    ck_assert_double_eq(register_decode(registers, altered[_i].type, altered[_i].scale, ORDER_ABCD),
                        altered[_i].result);
}
END_TEST

START_TEST(any_registers_survive_a_round_trip)
{
    struct random random = random_seeded(1);
    for (int i = 0; i < 20000; i++) {
        enum register_type type = random_below(&random, TYPE_UINT32 + 1);
        enum word_order order = random_below(&random, ORDER_DCBA + 1);
        double scale = type == TYPE_FLOAT64 ? 1 : random_magnitude(&random, 1e-9, 1e9);
        uint16_t sent[MAX_REGISTER_WIDTH] = {0}, back[MAX_REGISTER_WIDTH] = {0};
        for (int part = 0; part < register_width(type); part++)
            sent[part] = (uint16_t)random_bits(&random);
        double value = register_decode(sent, type, scale, order);
        register_encode(value, type, scale, order, back);
        if (!isnan(value))
            ck_assert_mem_eq(sent, back, sizeof sent);
    }
}
END_TEST

/* A client that writes once a millisecond to a server that expects ABCD. */
static struct order_watch watch;
static int64_t now;

static bool warns_of(double value, enum register_type type, enum word_order order)
{
    uint16_t registers[MAX_REGISTER_WIDTH];
    register_encode(value, type, 1, order, registers);
    now += NS_PER_MS;
    order_watch_add(&watch, 0, registers, type, ORDER_ABCD, now);
    return order_watch_suspects(&watch, now);
}

START_TEST(one_typed_value_in_the_other_word_order_warns)
{
    static const double values[] = {10.1, 5, -5, 0.3, 1, 100, 0.001, 123.456, 17 / 1024.0};
    for (int i = 0; i < COUNT_OF(values); i++) {
        watch = (struct order_watch){0};
        ck_assert_msg(warns_of(values[i], TYPE_FLOAT32, ORDER_CDAB), "%g", values[i]);
    }
    for (enum word_order order = ORDER_CDAB; order <= ORDER_DCBA; order++) {
        watch = (struct order_watch){0};
        ck_assert(warns_of(5, TYPE_FLOAT32, order));
        watch = (struct order_watch){0};
        ck_assert(warns_of(10.1, TYPE_FLOAT64, order));
    }
}
END_TEST

START_TEST(the_warning_stands_through_noise_and_falls_once_the_order_is_right)
{
    struct random random = random_seeded(2);
    watch = (struct order_watch){0};
    for (int i = 0; i < 50000; i++)
        if (!warns_of(random_between(&random, -3, 12), TYPE_FLOAT32, ORDER_CDAB) && i > 50)
            ck_abort_msg("no warning at write %d", i);
    for (int i = 0; i < 1100; i++) {
        bool warns = warns_of(random_between(&random, -3, 12), TYPE_FLOAT32, ORDER_ABCD);
        ck_assert(i < 900 ? warns : i < 1000 || !warns);
    }
}
END_TEST

static void expect_honest(double value)
{
    if (warns_of(value, TYPE_FLOAT32, ORDER_ABCD))
        ck_abort_msg("%.9g was taken for swapped", value);
}

START_TEST(honest_tiny_and_bad_values_do_not_warn)
{
    static const double constants[] = {0,       1e-20,   1e-30,       -1e-15, 1e-38, 1e-40,   1e38,
                                       0x1p-54, 0x3p-55, 6.12323e-17, NAN,    1e10,  INFINITY};
    for (int i = 0; i < COUNT_OF(constants); i++) {
        watch = (struct order_watch){0};
        expect_honest(constants[i]);
    }
    /* A filter's output after the hand has let go, all the way through the denormals. */
    struct random random = random_seeded(3);
    for (int run = 0; run < 50; run++) {
        double value = random_between(&random, -50, 50), rate = random_between(&random, 0.1, 0.99);
        while (fabs(value *= rate) > 1e-46)
            expect_honest(value);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, known_values_have_known_registers, 0, COUNT_OF(known));
    tcase_add_loop_test(tests, values_round_and_saturate, 0, COUNT_OF(altered));
    tcase_add_test(tests, any_registers_survive_a_round_trip);
    tcase_add_test(tests, one_typed_value_in_the_other_word_order_warns);
    tcase_add_test(tests, the_warning_stands_through_noise_and_falls_once_the_order_is_right);
    tcase_add_test(tests, honest_tiny_and_bad_values_do_not_warn);
}
