/* What a column's heading says: its name, its unit, and whether it is the time. */
#pragma once

#include <stdbool.h>

struct heading {
    char name[256], unit[32];
};

/* "force [N]" and "time (ms)" carry their unit. */
struct heading split_heading(const char *text);

/* Of several columns that are named like the time, the plainest is it. */
enum time_naming {
    NOT_THE_TIME,
    TIME_BY_CONVENTION, /* __time, timeMs, "Time in ms" and the like */
    TIME_PLAINLY,       /* time, t or timestamp, also as in time_ms or "t (s)" */
};

enum time_naming heading_names_time(const char *text);

/* Units a second, by any heading's brackets or last word. 0: none is given; -1: not of time. */
double heading_time_units(const char *text);
