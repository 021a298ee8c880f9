#include "admitctl/csv/heading.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/macros.h"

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

bool is_time_heading(struct heading *heading)
{
    static const char *const names[] = {"timestamp", "time stamp", "time_stamp", "time", "t"};
    static const char *const suffixes[] = {"s", "sec", "ms", "us", "ns"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const char *rest = heading->name + strlen(names[i]);
        if (strncasecmp(heading->name, names[i], strlen(names[i])) != 0)
            continue;
        if (!*rest)
            return true;
        for (int j = 0; j < COUNT_OF(suffixes) && strchr("_/ ", *rest); j++) {
            if (strcasecmp(rest + 1, suffixes[j]) == 0) {
                snprintf(heading->unit, sizeof heading->unit, "%s", suffixes[j]);
                return true;
            }
        }
    }
    return false;
}

double units_per_second(const char *unit)
{
    static const struct {
        const char *name;
        double count;
    } units[] = {{"", 1},     {"s", 1},    {"sec", 1},  {"seconds", 1},
                 {"ms", 1e3}, {"us", 1e6}, {"µs", 1e6}, {"ns", 1e9}};
    for (int i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(unit, units[i].name) == 0)
            return units[i].count;
    return 0;
}
