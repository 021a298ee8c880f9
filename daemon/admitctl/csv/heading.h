/* What a column's heading says: its name, its unit, and whether it is the time. */
#pragma once

#include <stdbool.h>

struct heading {
    char name[256], unit[32];
};

/* "force [N]" and "time (ms)" carry their unit. */
struct heading split_heading(const char *text);

/* time, t or timestamp. A unit that is part of the name, as in time_ms or t/s, goes to `unit`. */
bool is_time_heading(struct heading *heading);

/* 0 for anything but a unit of time; no unit is seconds. */
double units_per_second(const char *unit);
