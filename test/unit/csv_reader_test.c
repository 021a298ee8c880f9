#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "admitctl/csv/reader.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/number.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "csv_reader";

static bool knows(const char *name, void *context __attribute__((unused)))
{
    return !strcasecmp(name, "time") || !strcasecmp(name, "force");
}

static void put_on_stdin(const char *bytes, size_t size)
{
    int fd = memfd_create("table", 0);
    ck_assert(write_all(fd, bytes, size));
    ck_assert_int_eq(lseek(fd, 0, SEEK_SET), 0);
    ck_assert_int_eq(dup2(fd, STDIN_FILENO), STDIN_FILENO);
    close(fd);
}

static bool list_values(struct csv_reader *reader, struct buffer *values, struct error *error)
{
    enum csv_result result;
    while ((result = csv_next_row(reader, error)) == CSV_ROW) {
        for (int column = 0; column < csv_column_count(reader); column++) {
            double value;
            if (!knows(csv_column_name(reader, column), NULL))
                continue;
            if (!csv_number(reader, column, &value, error))
                return false;
            buffer_printf(values, "%s ", number_format(value).text);
        }
        buffer_printf(values, "/ ");
    }
    return result == CSV_END;
}

/* The values of the known columns, row by row, or else the error. */
static const char *read_table(const char *bytes, size_t size, csv_knows_column hint)
{
    static struct buffer values;
    static struct error error;
    buffer_clear(&values);
    put_on_stdin(bytes, size);
    struct csv_reader *reader = csv_open("-", (struct csv_hints){.knows = hint}, &error);
    bool done = reader && list_values(reader, &values, &error);
    csv_close(reader);
    return done ? buffer_text(&values) : error.text;
}

static void expect(const char *text, const char *wanted)
{
    const char *result = read_table(text, strlen(text), knows);
    ck_assert_msg(strstr(result, wanted), "got: %s", result);
}

#define CLEAN "0 1.5 / 0.5 -2 / "

static const char *const untidy[] = {
    "time,force\n0,1.5\n0.5,-2\n",
    "\xef\xbb\xbftime,force\r\n0,1.5\r\n0.5,-2",
    "time,force\r0,1.5\r0.5,-2\r",
    "\"time\",\"force\"\n\"0\", \"1.5\" \n\"0.5\",\" -2\"\n",
    "time,force\n0,\"1,5\"\n\"0,5\",-2\n",
    "time;force\n0;1,5\n0,5;-2\n",
    "time;force\n0;1.5\n0.5;-2\n",
    "time;force\n0;1,500\n0,500;-2,000\n",
    "time\tforce\n0\t1,5\n0,5\t-2\n",
    "  time   force \n  0 \t 1.500\n0.5 -2  \n",
    "time force\n0 1,5\n0,5 -2\n",
    "sep=|\ntime|force\n0|1.5\n0.5|-2\n",
    "\"sep=;\"\ntime;force\n0;1,5\n0,5;-2\n",
    "\n\ntime,force\n\n0,1.5\n  \n,\n0.5,-2\n,,,\n",
    "# 20\xb0, \"warm\ntime,force\n# time, force\n0,1.5\n####\n% pause\n0.5,-2\n",
    "# time force\n0 1.5\n0.5 -2\n",
    "# run 4\n%time,force\n0,1.5\n0.5,-2\n",
    "#,time,force\n1,0,1.5\n2,0.5,-2\n",
    "Force over time\n\ntime,force\n0,1.5\n0.5,-2\n",
    "\"Run 4\ntime,force\n0,1.5\n0.5,-2\n",
    "Time,12:30\nRate,1000\n,\ntime,force\n0,1.5\n0.5,-2\n",
    "Run 4, left;\ntime;force\n0;1,5\n0,5;-2\n",
    "time,force,\n0,1.5,\n0.5,-2,\n",
    "time,force\n0,1.5,\n0.5,-2,,\n",
    "TIME , Force\n+0e0 ,\u00a015E-1\u00a0\n.5, \u22122.\n",
    ",time,a note,force\n0,0,\"a, \"\"b\"\"\nc\",1.5\n1,0.5,\"big\" 5\" push,-2\n",
    "time;force;Note, if any\n0;1,5;v1.2\n0,5;-2;\n",
    "time\tnote\tforce\n0\t\t1.5\n0.5\tlet go\t-2\n",
    "```csv\ntime,force\n0,1.5\n0.5,-2\n```\n",
};

START_TEST(untidy_files_read_as_the_clean_one)
{
    ck_assert_str_eq(read_table(untidy[_i], strlen(untidy[_i]), knows), CLEAN);
    ck_assert_str_eq(read_table(untidy[_i], strlen(untidy[_i]), NULL), CLEAN);
}

START_TEST(reads_utf16)
{
    static const char text[] = "time\tforce\r\n0\t1,5\r\n0,5\t-2\r\n";
    char wide[2 * sizeof text] = "\xff\xfe";
    for (size_t i = 0; text[i]; i++)
        wide[2 + 2 * i] = text[i];
    ck_assert_str_eq(read_table(wide, sizeof wide, knows), CLEAN);
}

static const char *const outcomes[][2] = {
    {"force\n1,5\n\n-2\n", "1.5 / -2 / "},
    {"force,\n1.5,\n,\n-2,\n", "1.5 / -2 / "},
    {"Force over time\nforce;\n1,5;\n", "1.5 / "},
    {"force\n1,234\n2\n0,5\n", "1.234 / 2 / 0.5 / "},
    {"force\nNaN\n-INF\nTrue\nno\nOn\nOFF\n", "nan / -inf / 1 / 0 / 1 / 0 / "},
    {"force\n1,234\n", "stdin:2: column force: \"1,234\" could be 1.234 or 1234"},
    {"time;force\n0;1.234\n", "could be 1.234 or 1234"},
    {"time;force\n0;1.234\n0,5;2\n", "stdin:2: column force: \"1.234\" has a point, but line 3"},
    {"time,force\n0.5,\"1,234\"\n", "has a comma, but line 2 has a decimal point"},
    {"force\n1.5\n2,5\n", "stdin:3: column force: \"2,5\" has a comma"},
    {"force\n0.5,2.5\n", "not one plain number"},
    {"time;force\n0;1.234,5\n", "thousands separators"},
    {"time,force\n0,1,5\n", "stdin:2: this row has 3 cells, but the header on line 1 has 2"},
    {"time,force,\n0,1,5\n", "decimal mark"},
    {"time,force,note\n0,1,\n1,1,5,\n", "stdin:3: this row has 4 cells"},
    {"time,force\n0,1\n1\n", "stdin:3: this row has 1 cell,"},
    {"time force\n0 \n", "stdin:2: "},
    {"time,force\n0;1\n", "separated by commas"},
    {"time,force\n0,\n", "stdin:2: column force: the cell is empty"},
    {"time,force\nms,N\n0,1\n", "holds units"},
    {"time,force\n0,1\ntime,force\n1,2\n", "stdin:3: column time: \"time\" is not a number"},
    {"time,force\n0,1\n#DIV/0!,2\n", "stdin:3: column time: \"#DIV/0!\""},
    {"force\n1\n#N/A\n", "stdin:3: column force"},
    {"force\n1\n\"\"\n2\n", "stdin:3: column force: the cell is empty"},
    {"force\n0x10\n", "not a number"},
    {"force\n5 N\n", "not a number"},
    {"force\n5-\n", "not a number"},
    {"force\n-true\n", "not a number"},
    {"force\n1e999\n", "too large"},
    {"time,force,note\n0,1,\"a\nb\"\n1,x,\n", "stdin:4: column force"},
    {"time,force,note\n0,1,\"open\n1,2,\n", "stdin:2: the quote that opens cell 3"},
    {"time,force,note\n0,1,\"\n1,2,\"\n2,3,\n", "runs on into line 3"},
    {"0,1\ntime,force\n1,2\n", "stdin:1: this row of values stands above the header"},
    {"0,1\n1,2\n", "no header row"},
    {"", "the file is empty"},
    {"\n# nothing\n", "the file is empty"},
    {"PK\3\4", "stdin: this file is a workbook"},
    {"force\n1\n2\1\n", "stdin: line 3 holds the control byte"},
};

START_TEST(reads_or_names_the_cause)
{
    expect(outcomes[_i][0], outcomes[_i][1]);
}

START_TEST(unknown_names_are_still_found)
{
    static const char text[] =
        "# time in ms\nMy log\n\nt (s);\"F \"\"x\"\"\"\n0;1,5\n1;2\nThe end\n";
    put_on_stdin(text, sizeof text - 1);
    struct error error;
    struct csv_reader *reader = csv_open("-", (struct csv_hints){.knows = knows}, &error);
    ck_assert_int_eq(csv_line(reader), 4);
    ck_assert_int_eq(csv_column_count(reader), 2);
    ck_assert_str_eq(csv_column_name(reader, 0), "t (s)");
    ck_assert_str_eq(csv_column_name(reader, 1), "F \"x\"");
    csv_close(reader);
}

START_TEST(names_what_it_cannot_open)
{
    struct error error;
    ck_assert(!csv_open("test/absent.csv", (struct csv_hints){.knows = NULL}, &error));
    ck_assert_str_eq(error.text, "test/absent.csv: No such file or directory");
    ck_assert(!csv_open("test", (struct csv_hints){.knows = NULL}, &error));
    ck_assert_str_eq(error.text, "test: Is a directory");
}

static const struct {
    const char *start, *piece;
    int repeats;
    const char *cause;
} oversized[] = {
    {"", "x", CSV_MAX_ROW_BYTES + 1, "stdin:1: the row is longer than"},
    {"force\n1\n", "1", CSV_MAX_ROW_BYTES + 1, "stdin:3: the row is longer than"},
    {"force\n1\n#", " ", CSV_MAX_ROW_BYTES, "stdin:3: the row is longer than"},
    {"force\n1\n\"", "x\n", CSV_MAX_ROW_BYTES, "never closed"},
    {"force", ",x", CSV_MAX_COLUMNS, "limit of 16384 columns"},
    {"time,force\n0", ",1", CSV_MAX_COLUMNS, "limit of 16384 columns"},
    {"", "\n", 2 * CSV_LOOK_AHEAD_LINES, "within the first 1000 lines"},
};

START_TEST(refuses_past_the_limits)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s", oversized[_i].start);
    for (int i = 0; i < oversized[_i].repeats; i++)
        buffer_append(&text, oversized[_i].piece, strlen(oversized[_i].piece));
    expect(text.data, oversized[_i].cause);
    buffer_free(&text);
}

START_TEST(a_long_file_reads_back_exactly)
{
    enum {
        ROWS = 20000
    };
    struct random random = random_seeded(1), again = random;
    struct buffer text = {0};
    buffer_printf(&text, "note,force\r\n");
    for (int i = 0; i < ROWS; i++)
        buffer_printf(&text, "\"°\r\n€\",%.17g\r\n", random_between(&random, -1e3, 1e3));
    put_on_stdin(text.data, text.size);
    buffer_free(&text);

    struct error error;
    struct csv_reader *reader = csv_open("-", (struct csv_hints){.knows = knows}, &error);
    for (int i = 0; i < ROWS; i++) {
        double value;
        bool right = csv_next_row(reader, &error) == CSV_ROW &&
                     csv_number(reader, 1, &value, &error) &&
                     value == random_between(&again, -1e3, 1e3) &&
                     !strcmp(csv_cell(reader, 0), "°\n€") && csv_line(reader) == 2 + 2 * i;
        if (!right)
            ck_abort_msg("row %d differs", i);
        if (i == ROWS / 2)
            ck_assert_double_eq_tol(csv_progress(reader), 0.5, 0.01);
    }
    ck_assert_int_eq(csv_next_row(reader, &error), CSV_END);
    ck_assert_double_eq(csv_progress(reader), 1);
    csv_close(reader);
}

START_TEST(a_row_from_a_pipe_arrives_before_the_next_is_written)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    dprintf(ends[1], "force\n1.234\n");
    struct error error;
    struct csv_reader *reader = csv_open("-", (struct csv_hints){.knows = knows}, &error);
    double value;
    ck_assert_int_eq(csv_next_row(reader, &error), CSV_ROW);
    ck_assert(csv_number(reader, 0, &value, &error));
    ck_assert_double_eq(value, 1.234);
    ck_assert_double_lt(csv_progress(reader), 0);
    csv_close(reader);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, untidy_files_read_as_the_clean_one, 0, COUNT_OF(untidy));
    tcase_add_test(tests, reads_utf16);
    tcase_add_loop_test(tests, reads_or_names_the_cause, 0, COUNT_OF(outcomes));
    tcase_add_test(tests, unknown_names_are_still_found);
    tcase_add_test(tests, names_what_it_cannot_open);
    tcase_add_loop_test(tests, refuses_past_the_limits, 0, COUNT_OF(oversized));
    tcase_add_test(tests, a_long_file_reads_back_exactly);
    tcase_add_test(tests, a_row_from_a_pipe_arrives_before_the_next_is_written);
}
