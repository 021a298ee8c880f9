#include "admitctl/csv/heading.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"

#define JOINERS "_/ -."

static const struct {
    const char *spellings;
    double per_second;
} units[] = {
    {"s|sec|secs|second|seconds", 1},
    {"ms|msec|msecs|millis|millisecond|milliseconds", 1e3},
    {"us|usec|usecs|\u00b5s|\u03bcs|\u00b5sec|\u03bcsec|micros|microsecond|microseconds", 1e6},
    {"ns|nsec|nsecs|nanos|nanosec|nanosecond|nanoseconds", 1e9},
};

static bool is_one_of(const char *text, size_t length, const char *words)
{
    for (size_t size; (size = strcspn(words, "|")); words += size + (words[size] == '|'))
        if (size == length && !strncasecmp(text, words, length))
            return true;
    return false;
}

static double units_per_second(const char *unit)
{
    unit += strncasecmp(unit, "in", 2) ? 0 : 2 + strspn(unit + 2, JOINERS);
    for (int i = 0; i < COUNT_OF(units); i++)
        if (is_one_of(unit, strlen(unit), units[i].spellings))
            return units[i].per_second;
    return 0;
}

struct heading split_heading(const char *text)
{
    struct heading heading = {{0}, {0}};
    int length = (int)strcspn(text, "([");
    if (text[length])
        snprintf(heading.unit, sizeof heading.unit, "%.*s", (int)strcspn(text + length + 1, ")]"),
                 text + length + 1);
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(heading.name, sizeof heading.name, "%.*s", length, text);
    return heading;
}

/* Where a unit of time begins, as a last word or as in timeMs and timems; else the name's end. */
static size_t find_unit(const char *name)
{
    size_t at = *name != '\0';
    for (; name[at]; at++) {
        bool starts_word =
            strchr(JOINERS, name[at - 1]) ||
            (islower((unsigned char)name[at - 1]) && !islower((unsigned char)name[at])) ||
            (is_one_of(name, at, "time|timestamp") && name[at + 1]);
        if (starts_word && units_per_second(name + at))
            break;
    }
    return at;
}

enum time_naming heading_names_time(const char *text)
{
    static const char plain[] = "time|t|timestamp|time stamp|time_stamp";
    static const char others[] = "timestamps|datetime|date time|date_time|date/time|elapsed time|"
                                 "elapsed_time|elapsedtime|rosbagtimestamp";
    struct heading heading = split_heading(text);
    const char *name = heading.name + strspn(heading.name, "_%");
    const char *unit = name + find_unit(name), *end = unit;
    while (end > name && strchr(JOINERS, end[-1]))
        end--;
    if (!is_one_of(name, end - name, plain))
        return is_one_of(name, end - name, others) ? TIME_BY_CONVENTION : NOT_THE_TIME;
    bool plainly = !*end || (unit == end + 1 && strchr("_/ ", *end) &&
                             is_one_of(unit, strlen(unit), "s|sec|ms|us|ns"));
    return plainly && name == heading.name ? TIME_PLAINLY : TIME_BY_CONVENTION;
}

double heading_time_units(const char *text)
{
    struct heading heading = split_heading(text);
    double count = units_per_second(heading.name);
    if (count == 0)
        count = units_per_second(heading.name + find_unit(heading.name));
    /* "hh:mm:ss" and "UTC" describe a clock. */
    if (!*heading.unit || strchr(heading.unit, ':') || !strcasecmp(heading.unit, "UTC"))
        return count;
    return units_per_second(heading.unit) ? units_per_second(heading.unit) : count ? count : -1;
}
