/*
 * What every unit's configuration starts with: what the user wrote, and the plan that is worked out
 * from it. It is never changed once it has been loaded, so any thread may read it.
 */
#pragma once

#include "engine/kind.h"

#define MAX_DEVICES 16
#define MAX_PRESETS 15

/* Who writes inputs. Polled device n is source FIRST_DEVICE_SOURCE + n. */
enum source {
    SOURCE_MODBUS,
    SOURCE_SHM,
    SOURCE_NONE,
    FIRST_DEVICE_SOURCE,
    SOURCE_COUNT = FIRST_DEVICE_SOURCE + MAX_DEVICES,
};
_Static_assert(SOURCE_COUNT <= 32, "a mask of sources has 32 bits");

enum watchdog_mode {
    WATCHDOG_HEARTBEAT,
    WATCHDOG_WRITE,
};

struct watchdog_params {
    double timeout; /* seconds; 0 is off */
    int mode;
};

struct supervision_params {
    double max_lateness, max_force, max_following_error; /* 0 is off */
    double max_step; /* NaN: what the unit can move in a few polls */
    bool guarded_start;
    char group[NAME_SIZE];
};

/* Where one input comes from. */
struct route {
    int source; /* SOURCE_NONE also when a signal feeds it */
    int value;  /* which of a device's values */
    struct signal_ref signal;
};

struct unit_plan {
    /* The kind's, from its parameters. */
    uint32_t blocks;         /* bit per block that it has */
    uint32_t unused_homes;   /* bit per home of the state that no retune can bring into use */
    bool has_start_position; /* it can start with no reference */

    int source;       /* its own transport, or SOURCE_NONE */
    uint32_t sources; /* bit per source that the watchdog ages */
    int first_signal; /* in the flat array of all units' signals */
    int first_register, first_coil;
    int64_t stop_ticks, retune_ticks;
    double device_patience; /* seconds, after which a device's values are stale, watchdog or not */
    uint32_t force_origin;  /* a hash of how the force's readings come to their units */

    slot_mask from_signals;            /* connected to a signal */
    slot_mask connected;               /* named in `connect` */
    slot_mask forces, whereabouts;     /* those that it has of FEEDS_WATCHDOG, and of WHEREABOUTS */
    slot_mask written_by[SOURCE_NONE]; /* routed from Modbus, and from shared memory */

    unit_mask needs;       /* it waits for these */
    unit_mask faults_with; /* it stops when one of these faults */
    unit_mask clears_with; /* its group or circle, itself included */
    struct route routes[MAX_INPUTS];
};

struct unit_config {
    char name[NAME_SIZE];
    const struct unit_kind *kind;
    int source;
    double stop_time, retune_time; /* seconds; the second is NaN for the file's own */
    struct watchdog_params watchdog;
    struct supervision_params supervision;
    struct unit_plan plan;
    struct list presets; /* of struct preset, whose tunings have the unit's name and this list */
};

struct engine_config {
    double period; /* seconds */
    int unit_count, signal_count;
    int kind_count;
    struct unit_span kinds[MAX_KINDS]; /* in the order of their units; some may have none */
    struct unit_config *units[MAX_UNITS];
};

/* Appends a kind's `count` units, kind->list.size bytes apart, and numbers their signals. */
void engine_config_add(struct engine_config *config, const struct unit_kind *kind, void *units,
                       int count);

/* Fills in the plan's tick counts, and what follows from its blocks. */
void unit_prepare(struct unit_config *unit, uint32_t blocks, double period,
                  double default_retune_time);

static inline size_t preset_size(const struct unit_kind *kind)
{
    return sizeof(struct preset) + kind->list.size;
}

/* Presets are numbered from 1. */
static inline struct preset *unit_preset(const struct unit_config *unit, int64_t number)
{
    return (struct preset *)((char *)unit->presets.items +
                             (size_t)(number - 1) * preset_size(unit->kind));
}

/* NULL for a number that is no preset's, such as 0. */
static inline const char *unit_preset_name(const struct unit_config *unit, int64_t number)
{
    return number >= 1 && number <= unit->presets.count ? unit_preset(unit, number)->name : NULL;
}

/* A whole configuration of the unit's kind: a preset's, or for 0 `own` itself. */
static inline struct unit_config *unit_tuning(const struct unit_config *own, int64_t number)
{
    return number ? (struct unit_config *)unit_preset(own, number)->tuning
                  : (struct unit_config *)own;
}

struct preset_path {
    char text[2 * NAME_SIZE + sizeof "/presets/"];
};

/* As in "x/presets/fine". */
struct preset_path preset_path(const struct unit_config *unit, const char *name);

static inline const struct signal_table *unit_table(const struct unit_config *unit)
{
    return unit->kind->signals;
}

static inline bool unit_has_signal(const struct unit_config *unit, int slot)
{
    return unit->plan.blocks & 1U << unit_table(unit)->at[slot].block;
}

/* What a unit that lacks this signal has none of. */
static inline const char *unit_block_name(const struct unit_config *unit, int slot)
{
    return unit->kind->block_name ? unit->kind->block_name(unit_table(unit)->at[slot].block)
                                  : "such part";
}

/* What the file says in `connect` for an input; empty if nothing. */
static inline const char *unit_connection(const struct unit_config *unit, int slot)
{
    return (const char *)unit + unit->kind->connect_offset + (size_t)slot * PATH_SIZE;
}

/* Whether nothing writes run, so that it is always set. */
static inline bool unit_always_runs(const struct unit_config *unit)
{
    return unit->plan.source == SOURCE_NONE && !(unit->plan.connected & BIT(COMMON_SLOT(run)));
}

static inline const struct signal_entry *signal_entry_of(const struct engine_config *config,
                                                         struct signal_ref signal)
{
    return &unit_table(config->units[signal.unit])->at[signal.slot];
}

/* Its place in the flat array. */
static inline int signal_index(const struct engine_config *config, struct signal_ref signal)
{
    return config->units[signal.unit]->plan.first_signal + signal.slot;
}

/* Every kind's rows. Their offsets hold for any struct that starts with a unit_config. */

extern const struct param watchdog_rows[];
extern const char *const source_choices[];

/* One row for each input that is a level: commands and the heartbeat belong to a transport. */
void connect_rows_fill(struct param *rows, const struct signal_table *signals);

/* clang-format off */
#define UNIT_ROW(key, type, member) ROW(key, type, struct unit_config, member)
#define UNIT_HEAD_ROWS(supervision_rows)                                                           \
    {TEXT_ROW("name", struct unit_config, name), .flags = REQUIRED | IDENTIFIER | RESTART,         \
     .help = "Starts its paths: up to 31 letters, digits, _ or -"},                                \
    {UNIT_ROW("source", CHOICE, source), .flags = RESTART, .choices = source_choices,              \
     .help = "Who writes its inputs. Omitted: the only transport configured. With none, run is "   \
             "always set"},                                                                        \
    {UNIT_ROW("watchdog", GROUP, watchdog), .members = watchdog_rows,                              \
     .help = "Stops it when a source falls silent"},                                               \
    {.key = "supervision", .type = PARAM_GROUP, .members = (supervision_rows),                     \
     .help = "Other reasons to stop, and how it starts"}
#define UNIT_TIMING_ROWS                                                                           \
    {UNIT_ROW("stopTime", DURATION, stop_time), .fallback = "100ms", RANGE(0, 60),                 \
     .flags = ABOVE_MIN | IN_PRESETS, .help = "The length of a controlled stop"},                  \
    {UNIT_ROW("retuneTime", DURATION, retune_time), RANGE(0, 3600),                                \
     .flags = IN_PRESETS, .help = "Its own retuneTime"}
#define UNIT_CONNECT_ROW(owner, connect_rows)                                                      \
    {ROW("connect", GROUP, owner, connect), .members = (connect_rows), .flags = RESTART,           \
     .help = "For the path of one of its inputs: a signal's path, modbus, shm or DEVICE/VALUE"}

/* These go in `supervision`, whose offsets are those of the whole unit. */
#define UNIT_LIMIT_ROWS(position_unit)                                                             \
    {UNIT_ROW("maxStep", NUMBER, supervision.max_step), .unit = (position_unit), NOT_NEGATIVE,     \
     .flags = ABOVE_MIN | UNBOUNDED,                                                               \
     .help = "How far from where a polled drive is a valid setpoint may begin. Omitted: what it "  \
             "can move in four polls"},                                                            \
    {UNIT_ROW("maxLateness", DURATION, supervision.max_lateness), .fallback = "100ms",             \
     RANGE(0, 86400), .help = "A later wake-up is fault 2; 0 is off"},                             \
    {UNIT_ROW("maxForce", NUMBER, supervision.max_force), .unit = "N", .fallback = "0",            \
     NOT_NEGATIVE, .flags = UNBOUNDED,                                                             \
     .help = "A larger force, before the filters, is fault 4; 0 is off"},                          \
    {UNIT_ROW("maxFollowingError", NUMBER, supervision.max_following_error),                       \
     .unit = (position_unit), .fallback = "0", NOT_NEGATIVE, .flags = UNBOUNDED,                   \
     .help = "A setpoint further from its reference position is fault 5; 0 is off"}
#define UNIT_GROUP_ROW                                                                             \
    {TEXT_ROW("group", struct unit_config, supervision.group), .flags = IDENTIFIER | RESTART,      \
     .help = "Units with the same group name stop together on a fault, and clear together"}
/* clang-format on */
