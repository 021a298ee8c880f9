/* The little of a unit that has to outlive its daemon, so that the next one holds still. */
#pragma once

#include "engine/unit.h"

/* A unit's retained record: this word, as a double, and then its kind's. */
enum standing {
    STANDING_WAITING,
    STANDING_VALID,
    STANDING_STOPPED, /* valid until an orderly stop */
    STANDING_LOST,    /* it was valid once, but nobody knows where */
    STANDING_MASK = 3,
    STANDING_REFERENCE_HAS_MOVED = 4,
    STANDING_IS_UNCHECKED = 8, /* fault 3 has not been cleared */
    STANDING_PRESET = 16,      /* times the number of its preset */
};

/* Zero past the words that a kind has, or that a file had. */
struct held_unit {
    double standing, own[MAX_HELD_WORDS];
};

static inline enum standing held_standing(const struct held_unit *held)
{
    return held->standing >= 0 && held->standing <= UINT16_MAX
               ? (unsigned)held->standing & STANDING_MASK
               : STANDING_LOST;
}

/* Writes a struct held_unit, as far as its kind has words. Real-time safe. */
static inline void unit_hold(const struct unit *unit, double *words)
{
    words[0] = (unit->start.position_lost ? STANDING_LOST : unit->out->valid != 0) |
               (unit->start.reference_has_moved ? STANDING_REFERENCE_HAS_MOVED : 0) |
               (unit->supervisor.fault == FAULT_RESTARTED ? STANDING_IS_UNCHECKED : 0) |
               (int)unit->preset.wanted * STANDING_PRESET;
    unit->config->kind->hold(unit, words + 1);
}

/* What is left of it after an orderly stop. False if that is nothing. */
bool held_unit_stop(const struct unit_config *config, struct held_unit *held);

/*
 * Before the first tick. A valid unit comes back at rest: with fault 3, or idle after an orderly
 * stop. Gives NULL, or says what could not be used, and why.
 */
const char *unit_restore(struct unit *unit, const struct held_unit *held);

/* Before the first tick: the unit may be anywhere, so a run that is held must not start it. */
void unit_lose_position(struct unit *unit);
