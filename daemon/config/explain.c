#include "config/explain.h"

#include <stdio.h>

#include "model/arm/params.h"
#include "schema/warning.h"

const char *source_name(const struct config *config, int source)
{
    int device = source - FIRST_DEVICE_SOURCE;
    if (device >= 0 && device < config->devices.count)
        return config_device(config, device)->name;
    return source == SOURCE_MODBUS ? "modbus" : source == SOURCE_SHM ? "shm" : "none";
}

/* The detail may come from a file, so it is not trusted to be an index. */
static int as_index(double detail, int count)
{
    return detail >= 0 && detail < count ? (int)detail : 0;
}

static void explain_stale_input(const struct config *config, double detail, struct buffer *out)
{
    int source = as_index(detail, SOURCE_COUNT);
    if (detail == HALF_WRITTEN_DETAIL)
        buffer_printf(out, "half of a 32-bit value was written and its other half never came");
    else if (source >= FIRST_DEVICE_SOURCE)
        buffer_printf(out, "device %s has had no good poll; the log says why",
                      source_name(config, source));
    else
        buffer_printf(out,
                      "the %s client stopped feeding the watchdog: it has gone, its heartbeat "
                      "stands still, or its force is not a number",
                      source_name(config, source));
}

static void explain_oscillation(double detail, struct buffer *out)
{
    int direction = as_index(detail, 7) - 1;
    if (direction < 0)
        buffer_printf(out, "the setpoint keeps swinging; raise the damping or cut the delay");
    else
        buffer_printf(out, "the tool keeps swinging in %s; raise the %s's damping or cut the delay",
                      direction_names[direction], direction < 3 ? "translation" : "rotation");
}

/* Its name has the other unit's kind in it. */
static void explain_other_unit(const struct config *config, double detail, struct buffer *out)
{
    const struct unit_config *other =
        config->engine.units[as_index(detail, config->engine.unit_count)];
    buffer_printf(out, "fault %d (connected or grouped %s): %s %s has a fault", FAULT_OTHER_UNIT,
                  other->kind->name, other->kind->name, other->name);
}

void explain_fault(const struct config *config, int unit, int fault, double detail,
                   struct buffer *out)
{
    const struct unit_kind *kind = config->engine.units[unit]->kind;
    if (fault == FAULT_OTHER_UNIT) {
        explain_other_unit(config, detail, out);
        return;
    }
    buffer_printf(out, "fault %d (%s): ", fault, fault_names[as_index(fault, FAULT_COUNT)]);
    if (kind->explain_fault && kind->explain_fault(fault, detail, out))
        return;
    switch (fault) {
    case FAULT_STALE_INPUT:
        explain_stale_input(config, detail, out);
        break;
    case FAULT_OVERRUN:
        buffer_printf(out, "a tick woke %.4g ms late, beyond supervision/maxLateness",
                      detail * 1e3);
        break;
    case FAULT_RESTARTED:
        buffer_printf(out, "the last daemon did not stop in order, so its setpoint is held");
        break;
    case FAULT_FORCE:
        buffer_printf(out, "a force of %.4g is beyond supervision/maxForce", detail);
        break;
    case FAULT_FOLLOWING_ERROR:
        buffer_printf(out,
                      "the setpoint is %.4g from its reference position, beyond "
                      "supervision/maxFollowingError; reset brings them together",
                      detail);
        break;
    case FAULT_OSCILLATION:
        explain_oscillation(detail, out);
        break;
    case FAULT_SHUTDOWN:
        buffer_printf(out, "the daemon is stopping");
        break;
    case FAULT_DEVICE:
        buffer_printf(out, "stopped by device %s",
                      source_name(config, as_index(detail, SOURCE_COUNT)));
        break;
    case FAULT_DRIVE_ELSEWHERE:
        buffer_printf(out,
                      "device %s cannot be sent the setpoint without a step, or its register "
                      "cannot hold it; reset brings the setpoint to the drive, then clear",
                      source_name(config, as_index(detail, SOURCE_COUNT)));
        break;
    case FAULT_NO_CONTACT:
        buffer_printf(out,
                      "forceTarget met nothing within %.4g, which is forceControl/maxSearch or the "
                      "end of travel",
                      detail);
        break;
    default:
        buffer_printf(out, "the setpoint or its velocity passed 1e9; give the %s limits",
                      kind->name);
    }
}

struct unit_counts count_units(const struct config *config)
{
    struct unit_counts counts = {""};
    int length = 0;
    for (int i = 0; i < config->engine.kind_count; i++) {
        struct unit_span span = config->engine.kinds[i];
        if (span.count)
            length += snprintf(counts.text + length, sizeof counts.text - length, "%s%d %.31s",
                               length ? ", " : "", span.count,
                               span.count == 1 ? span.kind->name : span.kind->list.key);
    }
    return counts;
}

void explain_warning(const struct unit_config *unit, const double *signals, int warning,
                     struct buffer *out)
{
    size_t before = out->size;
    if (warning == WARN_NO_START_POSITION && unit->plan.has_start_position)
        buffer_printf(out, "run is set, but the reference position is missing or bad; "
                           "startPosition does not stand in for one that is connected or written");
    else if (unit->kind->explain_warning)
        unit->kind->explain_warning(unit, signals, warning, out);
    if (out->size == before)
        buffer_printf(out, "%s", warning_texts[warning].words);
}
