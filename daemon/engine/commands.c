#include "engine/commands.h"

/* With a watchdog up to this short, a tare waits to hear from its source once more. */
#define CONFIRMED_WITHIN_SECONDS 1.0

bool reset_is_to_drive(const struct unit_tick *tick)
{
    return (tick->frame->events & EVENT_DRIVE_KNOWN) && !reference_is_in_use(tick);
}

static enum refusal why_not_reset(const struct unit_tick *tick, bool stands)
{
    const struct unit *unit = tick->unit;
    if (unit_is(unit, STATE_WAITING))
        return REFUSAL_NOT_STARTED;
    /* A reset that comes in one tick with run finds the unit still. */
    if (!stands && unit->out->state != STATE_IDLE && !unit_is(unit, STATE_IDLE) &&
        !unit_is(unit, STATE_FAULTED))
        return REFUSAL_MAY_BE_MOVING;
    if (reset_is_to_drive(tick) || tick->engine->offline)
        return REFUSAL_NONE;
    if (!reference_is_known(tick))
        return REFUSAL_NO_REFERENCE;
    return inputs_are_live(tick, tick->config->plan.whereabouts) ? REFUSAL_NONE
                                                                 : REFUSAL_REFERENCE_SILENT;
}

bool reset_is_accepted(const struct unit_tick *tick, bool stands)
{
    enum refusal why = why_not_reset(tick, stands);
    if (why != REFUSAL_NONE)
        unit_refuse(tick, COMMAND_RESET, why);
    tick->unit->was_reset_to_reference = why == REFUSAL_NONE && !reset_is_to_drive(tick);
    return why == REFUSAL_NONE;
}

static int force_source(const struct unit_tick *tick)
{
    return tick->config->plan.routes[lowest_bit(tick->config->plan.forces)].source;
}

static bool force_is_live(const struct unit_tick *tick, struct tare_force force)
{
    return force.is_simulated || inputs_are_live(tick, tick->config->plan.forces);
}

bool tare_is_accepted(const struct unit_tick *tick, struct tare_force force)
{
    if (!force.is_usable || !force_is_live(tick, force)) {
        unit_refuse(tick, COMMAND_TARE, force.is_usable ? REFUSAL_FORCE_SILENT : REFUSAL_NO_FORCE);
        return false;
    }
    double timeout = tick->config->watchdog.timeout;
    tick->unit->tare_is_unconfirmed = !force.is_simulated && !tick->engine->offline &&
                                      force_source(tick) != SOURCE_NONE &&
                                      !source_has_commanded(tick, force_source(tick)) &&
                                      timeout > 0 && timeout <= CONFIRMED_WITHIN_SECONDS;
    return true;
}

void tare_follow_sensor(const struct unit_tick *tick)
{
    const struct unit_kind *kind = tick->config->kind;
    struct unit *unit = tick->unit;
    if (!kind->is_tared)
        return;
    if ((tick->frame->events & EVENT_SENSOR_ZEROED) && kind->is_tared(unit)) {
        kind->drop_tare(unit);
        unit->warnings |= WARNING(TARE_DROPPED);
    }
    /* Either to keep it or to drop it could leave a force, so the unit waits for a new zero. */
    unit->start.doubts_tare =
        (unit->start.doubts_tare || (tick->frame->events & EVENT_SENSOR_MAYBE_ZEROED)) &&
        kind->is_tared(unit);
    unit->warnings |= unit->start.doubts_tare ? WARNING(TARE_IN_DOUBT) : 0;
}

enum tare_verdict tare_watch(const struct unit_tick *tick, struct tare_force force, bool is_last)
{
    struct unit *unit = tick->unit;
    if (tick->frame->fed & BIT(force_source(tick)))
        unit->tare_is_unconfirmed = false;
    if (tick->frame->events & (EVENT_SENSOR_ZEROED | EVENT_SENSOR_MAYBE_ZEROED)) {
        unit_refuse(tick, COMMAND_TARE, REFUSAL_SENSOR_ZEROED);
        return TARE_IS_DROPPED;
    }
    if (!is_last)
        return TARE_GOES_ON;
    if (force.is_usable && !unit->tare_is_unconfirmed) {
        unit->start.doubts_tare = false;
        return TARE_GOES_ON;
    }
    if (force.is_usable && force_is_live(tick, force))
        return TARE_WAITS;
    unit_refuse(tick, COMMAND_TARE, force.is_usable ? REFUSAL_FORCE_SILENT : REFUSAL_NO_FORCE);
    return TARE_IS_DROPPED;
}
