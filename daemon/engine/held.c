#include "engine/held.h"

#include <math.h>

static bool holds_position(const struct unit_config *config, const struct held_unit *held)
{
    return held_standing(held) == STANDING_VALID ||
           (held_standing(held) == STANDING_STOPPED && config->supervision.guarded_start);
}

bool held_unit_stop(const struct unit_config *config, struct held_unit *held)
{
    if (held_standing(held) == STANDING_VALID)
        held->standing += STANDING_STOPPED - STANDING_VALID;
    return holds_position(config, held) || held_standing(held) == STANDING_LOST ||
           (config->kind->holds_tare && config->kind->holds_tare(held->own));
}

void unit_lose_position(struct unit *unit)
{
    unit->start.needs_edge = unit->start.position_lost = true;
}

static bool is_sound(const struct held_unit *held)
{
    for (int i = 0; i < MAX_HELD_WORDS; i++)
        if (!isfinite(held->own[i]))
            return false;
    return held->standing >= 0 && held->standing <= UINT16_MAX;
}

static const char *restore_position(struct unit *unit, const struct held_unit *held)
{
    const char *problem = unit->config->kind->restore(unit, held->own);
    if (problem) {
        unit_lose_position(unit);
        return problem;
    }
    bool was_stopped = held_standing(held) == STANDING_STOPPED &&
                       !((unsigned)held->standing & STANDING_IS_UNCHECKED);
    unit->supervisor.state = was_stopped ? STATE_IDLE : STATE_FAULTED;
    unit->supervisor.fault = was_stopped ? FAULT_NONE : FAULT_RESTARTED;
    unit->start.resumes = was_stopped;
    unit->out->valid = 1;
    return NULL;
}

/* A client that wrote its preset once must not find the unit in another tuning. */
static const char *restore_preset(struct unit *unit, const struct held_unit *held)
{
    int number = (int)held->standing / STANDING_PRESET % (MAX_PRESETS + 1);
    if (number > unit->config->presets.count)
        return "the file no longer has the preset that it was in, so it has its own tuning";
    unit->preset.wanted = number;
    return NULL;
}

const char *unit_restore(struct unit *unit, const struct held_unit *held)
{
    if (!is_sound(held)) {
        unit_lose_position(unit);
        return "it is not used, as it is damaged";
    }
    const struct unit_kind *kind = unit->config->kind;
    unit->start.reference_has_moved =
        ((unsigned)held->standing & STANDING_REFERENCE_HAS_MOVED) != 0;
    const char *problem = kind->restore_tare ? kind->restore_tare(unit, held->own) : NULL;
    if (holds_position(unit->config, held))
        problem = restore_preset(unit, held) ?: problem;
    /* The offset that was tared would push it, or it would not feel as it did. */
    unit->start.needs_edge |= problem != NULL;
    if (held_standing(held) == STANDING_LOST)
        unit_lose_position(unit);
    return (holds_position(unit->config, held) ? restore_position(unit, held) : NULL) ?: problem;
}
