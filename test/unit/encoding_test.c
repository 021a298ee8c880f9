#include <string.h>

#include "base/encoding.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "encoding";

#define BYTES(text) text, sizeof(text) - 1

struct sample {
    const char *bytes;
    size_t size;
    const char *expected;
};

static const struct sample conversions[] = {
    {BYTES(""), ""},
    {BYTES("a"), "a"},
    {BYTES("\xef\xbb\xbfx: 1\n"), "x: 1\n"},
    {BYTES("one\r\ntwo\rthree\n\r\n\x1a"), "one\ntwo\nthree\n\n"},
    {BYTES("20° € 😀"), "20° € 😀"},
    {BYTES("20\xb0 \x80 \x93x\x94 \xe4 °\xe9"), "20° € “x” ä °é"},
    {BYTES("\xc0\xaf \xe0\xa0 \xed\xa1\xa1"), "À¯ à\u00a0 í¡¡"},
    {BYTES("\xf4\x90\x80\x80 \xfc\x84\xb0\xb0\xb0\xb0\xf4"), "ô\ufffd€€ ü„°°°°ô"},
    {BYTES("\xff\xfex\0\xb0\0\r\0\n\0\x3d\xd8\x00\xde"), "x°\n😀"},
    {BYTES("\xfe\xff\0x\x20\xac\xd8\x3d\xde\x00"), "x€😀"},
    {BYTES("x\0y\0\n\0"), "xy\n"},
    {BYTES("\0x\0y\0\n"), "xy\n"},
    {BYTES("\xff\xfe\x3d\xd8x\0"), "\ufffdx"},
};

START_TEST(converts)
{
    struct buffer utf8 = {0};
    struct error error;
    ck_assert(text_to_utf8(conversions[_i].bytes, conversions[_i].size, &utf8, &error));
    ck_assert_str_eq(buffer_text(&utf8), conversions[_i].expected);
    buffer_free(&utf8);
}

static const struct sample refusals[] = {
    {BYTES("one\r\ntwo\0"), "line 2 holds a NUL"},
    {BYTES("\0\0\0\0"), "line 1 holds a NUL"},
    {BYTES("\177ELF\2\1"), "binary"},
    {BYTES("PK\3\4rest"), "workbook"},
    {BYTES("\x1f\x8b\x08"), "gzip"},
    {BYTES("\xff\xfe\0\0x\0\0\0"), "UTF-32"},
    {BYTES("\xff\xfex\0y"), "cut short"},
};

START_TEST(refuses)
{
    struct buffer utf8 = {0};
    struct error error;
    ck_assert(!text_to_utf8(refusals[_i].bytes, refusals[_i].size, &utf8, &error));
    ck_assert_msg(strstr(error.text, refusals[_i].expected), "%s", error.text);
    buffer_free(&utf8);
}

START_TEST(pieces_give_the_same_as_the_whole)
{
    static const char alphabet[] = "xy\r\n\r\n\0\xff\xfe\xc2\xb0\xe2\x82\xf0\x9f\xd8\xdc";
    struct random random = random_seeded(1);
    for (int round = 0; round < 5000; round++) {
        char bytes[12];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = alphabet[random_below(&random, sizeof alphabet - 1)];
        if (round % 3 == 0)
            memcpy(bytes, (const char[]){'\xff', '\xfe'}, 2);

        struct buffer whole = {0}, pieces = {0};
        struct error error;
        struct text_decoder decoder = {0};
        bool accepted = true;
        for (size_t done = 0, size; accepted && done < sizeof bytes; done += size) {
            size = random_below(&random, sizeof bytes - done + 1);
            accepted = text_decode(&decoder, bytes + done, size, false, &pieces, &error);
        }
        accepted = accepted && text_decode(&decoder, "", 0, true, &pieces, &error);
        ck_assert(accepted == text_to_utf8(bytes, sizeof bytes, &whole, &error));
        ck_assert_str_eq(buffer_text(&pieces), buffer_text(&whole));
        buffer_free(&whole);
        buffer_free(&pieces);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, converts, 0, COUNT_OF(conversions));
    tcase_add_loop_test(tests, refuses, 0, COUNT_OF(refusals));
    tcase_add_test(tests, pieces_give_the_same_as_the_whole);
}
