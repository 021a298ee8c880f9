/* The keys at the top of the file. */
#include "config/config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/kinds.h"
#include "config/presets.h"

#define OWNER struct realtime_config
static const struct param realtime_rows[] = {
    {ROW("priority", INTEGER, OWNER, priority), .fallback = "80", RANGE(1, 99),
     .help = "The tick thread's SCHED_FIFO priority"},
    {ROW("cpu", INTEGER, OWNER, cpu), RANGE(0, 1023),
     .help = "The CPU for the tick, which the daemon's other threads then avoid. Omitted: any"},
    {ROW("required", BOOL, OWNER, required), .fallback = "true",
     .help = "Refuse to start without SCHED_FIFO and locked memory"},
    {ROW("spin", DURATION, OWNER, spin), .fallback = "0", RANGE(0, 0.01),
     .help = "Wake this much early and busy-wait for the deadline; at most half the period"},
    {0},
};
#undef OWNER

#define OWNER struct recorder_config
static const struct param recorder_rows[] = {
    {ROW("duration", DURATION, OWNER, duration), .fallback = "5s", RANGE(0, 600),
     .help = "How much before a fault a flight record holds; 0 is off"},
    {ROW("keep", INTEGER, OWNER, keep), .fallback = "10", RANGE(1, 1000),
     .help = "How many flight records stay on disk"},
    {ROW("maxMegabytes", INTEGER, OWNER, max_megabytes), .unit = "MiB", .fallback = "32",
     RANGE(1, 1024), .help = "The size of the buffer, and so of one record; it may cut duration"},
    {ROW("diskMegabytes", INTEGER, OWNER, disk_megabytes), .unit = "MiB", RANGE(1, 1048576),
     .help = "The most that all flight records together take. Omitted: 4 times maxMegabytes"},
    {0},
};
#undef OWNER

#define OWNER struct config
static const struct param own_rows[] = {
    {ROW("version", INTEGER, OWNER, version), RANGE(1, LARGEST), .flags = REQUIRED | RESTART,
     .help = "The version of this file's format: 1"},
    {ROW("period", DURATION, OWNER, period), RANGE(50e-6, 1), .flags = REQUIRED | RESTART,
     .help = "The time from one tick to the next, as in 1ms"},
    {ROW("clock", CHOICE, OWNER, clock), .fallback = "internal", .flags = RESTART,
     .choices = (const char *const[]){"internal", "input", NULL},
     .help = "With input, a write of the first unit's heartbeat triggers the tick, or a "
             "reading from a device that streams"},
    {ROW("retuneTime", DURATION, OWNER, retune_time), .fallback = "500ms", RANGE(0, 3600),
     .help = "How long a changed value takes to glide in"},
    {ROW("watch", BOOL, OWNER, watch), .fallback = "false",
     .help = "Reload whenever this file has been saved"},
    {ROW("realtime", GROUP, OWNER, realtime), .members = realtime_rows, .flags = RESTART,
     .help = "The tick thread"},
    {ROW("modbus", GROUP, OWNER, modbus), .members = modbus_rows, .flags = OPTIONAL | RESTART,
     .help = "The Modbus/TCP server. Omitted: none"},
    {ROW("sharedMemory", GROUP, OWNER, shared_memory), .members = shared_memory_rows,
     .flags = RESTART, .help = "Clients on the same machine"},
    {ROW("recorder", GROUP, OWNER, recorder), .members = recorder_rows, .flags = RESTART,
     .help = "The flight recorder"},
    {ROW("devices", LIST, OWNER, devices), .members = device_rows,
     .size = sizeof(struct device_config), RANGE(0, MAX_DEVICES), .flags = NAMED_ITEMS | RESTART,
     .help = "The sensors, drives and robots that admitd talks to"},
};

/* Those, then a list for each kind of unit. */
static struct param top_rows[COUNT_OF(own_rows) + MAX_KINDS + 1];

__attribute__((constructor)) static void fill_top_rows(void)
{
    struct param *row = mempcpy(top_rows, own_rows, sizeof own_rows);
    int most_units = 0;
    for (int i = 0; unit_kinds[i].kind; i++, row++) {
        const struct unit_kind *kind = unit_kinds[i].kind;
        most_units += (int)kind->list.max;
        if (i == MAX_KINDS || most_units > MAX_UNITS || kind->held_words > MAX_HELD_WORDS) {
            fprintf(stderr, "the kind %s passes MAX_KINDS, MAX_UNITS or MAX_HELD_WORDS\n",
                    kind->name);
            abort();
        }
        *row = kind->list;
        row->type = PARAM_LIST;
        row->members = rows_with_presets(kind);
        row->flags = NAMED_ITEMS | ROOT_ITEMS;
        row->offset = offsetof(struct config, units) + i * sizeof(struct list);
    }
}

const struct param config_root = {.key = "", .type = PARAM_GROUP, .members = top_rows};
