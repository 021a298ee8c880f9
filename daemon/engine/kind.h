/*
 * A kind of unit, such as the axis: all that the engine, the recorder, the retained state and the
 * transports know of it. Its functions belong to the tick's thread and are real-time safe, but for
 * create and destroy. One that is marked optional may be NULL.
 */
#pragma once

#include "engine/signals.h"
#include "engine/states.h"
#include "schema/param.h"

#define MAX_KINDS 8
#define MAX_HOMES 4
#define MAX_HELD_WORDS 63

struct buffer;
struct engine;
struct engine_config;
struct error;
struct input_frame;
struct unit;
struct unit_config;
struct unit_tick;

/* The units of one kind, which are numbered in a row. */
struct unit_span {
    const struct unit_kind *kind;
    int first, count;
};

/*
 * A run of 8-byte words in one of the unit's homes, which recordings store under this name. It may
 * grow at its end, and a new part may be added, as long as zero is sound for whatever is new.
 */
struct state_part {
    const char *name;
    int home;
    size_t offset, size; /* in bytes, within its home */
};

/* How fast a POSITION signal may move, in its own units, for whoever must bring a drive to it. */
struct motion_limits {
    double min_velocity, max_velocity, acceleration; /* infinite where there is no limit */
    double stop_time, sample_time;                   /* seconds */
    double max_step;                                 /* NaN: by default */
};

/* A key of `status --json`. It is null for a unit that lacks the signal. */
struct status_row {
    const char *key;
    /* Optional, ends with NULL: an object of the signals from `slot` on. */
    const char *const *members;
    int slot;
    int repeats; /* optional: a list of up to this many such objects, in a row */
};

struct unit_kind {
    const char *name;
    /* Its list in the file, with no offset. An item starts with a struct unit_config. */
    struct param list;
    size_t connect_offset; /* of char[input_count][PATH_SIZE] in an item */
    const struct signal_table *signals;
    const struct status_row *status;                /* ends with {0} */
    int first_register, register_count, first_coil; /* the count is for each unit */

    /* Optional: what a block is, to follow "it has no". */
    const char *(*block_name)(int block);
    /* Optional, from any thread: appends its own words for a warning, or nothing for the usual. */
    void (*explain_warning)(const struct unit_config *unit, const double *signals, int warning,
                            struct buffer *out);
    /* Optional, from any thread: appends its own words for a fault, or gives false. */
    bool (*explain_fault)(int fault, double detail, struct buffer *out);

    /* Gives each unit its `state`, and returns what the kind's units share, for `destroy`. */
    void *(*create)(struct engine *engine, struct unit_span span);
    void (*destroy)(void *shared);

    /* The state machine. */

    /* Puts those of its units that are about to run where their machines are. */
    void (*place)(struct engine *engine, const struct input_frame *frame, unit_mask starting);
    void (*run)(const struct unit_tick *tick);  /* optional: it has just begun to */
    void (*stop)(const struct unit_tick *tick); /* begins a ramp to rest */
    bool (*at_rest)(const struct unit *unit);
    /* Takes the kind's own inputs, obeys reset and tare, and sets the kind's own outputs. */
    void (*step)(struct engine *engine, const struct input_frame *frame, struct unit_span span);
    /* Optional: whether reference inputs that are each good also make sense together. */
    bool (*reference_is_usable)(const struct unit_tick *tick);
    /* Optional: whether a cause of the latched fault that only the kind knows is still there. */
    bool (*cause_remains)(const struct unit_tick *tick);
    /* Optional: it knows where it is and would stand still, so it needs no retained state. */
    bool (*needs_nothing_held)(const struct unit_tick *tick);
    /* Optional, as a pair, for a sensor that zeroes itself. */
    bool (*is_tared)(const struct unit *unit);
    void (*drop_tare)(struct unit *unit);

    /*
     * Retuning, and changing presets, between two steps. `next` differs only in what needs no
     * restart, and a preset only in rows that are IN_PRESETS. Those must give no cause to refuse.
     */

    /* Optional: whether it cannot take `next` as it stands now, and why not, from any thread. */
    bool (*refuses)(const struct unit *unit, const struct unit_config *next);
    void (*explain_refusal)(const struct unit_config *next, struct error *error);
    /* Optional: whether it must first be brought to rest, while unit_must_brake. */
    bool (*would_overrun)(const struct unit *unit, const struct unit_config *next);
    /* The units still have their old configurations. `next` itself is gone after the call. */
    void (*retune)(struct engine *engine, const struct engine_config *next, struct unit_span span);
    /* Optional: renews what it keeps of its units' configurations, which have been replaced. */
    void (*follow_tunings)(struct engine *engine, struct unit_span span);
    void (*end_glides)(struct unit *unit); /* optional */

    /* Recordings. A home is one block of the state; home 0 is `state` itself. */

    const struct state_part *parts; /* ends with {0} */
    size_t home_sizes[MAX_HOMES];
    /* Optional: another home, or NULL while it is not in use and `even_unused` is false. */
    void *(*home)(const struct unit *unit, int home, bool even_unused);
    bool (*is_sound)(const struct unit *unit); /* optional: false for a state that cannot be */

    /* Retained state: doubles that may only grow at their end, where 0 must mean "not known". */

    int held_words;
    void (*hold)(const struct unit *unit, double *held);
    bool (*holds_tare)(const double *held); /* optional: it is kept even by an orderly stop */
    /* Optional. Gives NULL, or says why the tare is dropped. */
    const char *(*restore_tare)(struct unit *unit, const double *held);
    /* Puts it at rest where it was. Gives NULL, or says why that cannot be done. */
    const char *(*restore)(struct unit *unit, const double *held);

    /* Drives. These are asked about POSITION signals, from any thread. */

    struct motion_limits (*motion_limits)(const struct engine_config *config,
                                          struct signal_ref position);
    /* Optional: the input that says where its machine is. False if there is none. */
    bool (*whereabouts)(const struct engine_config *config, struct signal_ref position,
                        struct signal_ref *input);
};
