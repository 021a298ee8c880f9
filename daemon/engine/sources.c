#include "engine/sources.h"

#include "model/numeric.h"

void sources_age(const struct unit_tick *tick, double elapsed)
{
    struct supervisor_state *supervisor = &tick->unit->supervisor;
    double oldest = 0;
    supervisor->heard |= tick->frame->fed;
    supervisor->heard &= ~tick->frame->alarms;
    if (tick->frame->events & EVENT_WRITER_GONE)
        supervisor->heard &= ~BIT(SOURCE_SHM);
    FOR_EACH_BIT (source, tick->engine->offline ? 0 : tick->config->plan.sources) {
        double *age = &supervisor->age[source];
        *age = tick->frame->fed >> source & 1 ? 0 : *age + elapsed;
        oldest = greater(oldest, *age);
    }
    tick->unit->out->input_age = oldest;
}

static bool is_stale(const struct unit_tick *tick, int source)
{
    const struct supervisor_state *supervisor = &tick->unit->supervisor;
    /* The margin keeps rounding in the summed periods from ending the time a tick early. */
    double timeout = tick->config->watchdog.timeout * (1 + 1e-9);
    return !(supervisor->heard >> source & 1) || (timeout > 0 && supervisor->age[source] > timeout);
}

int stale_source(const struct unit_tick *tick)
{
    FOR_EACH_BIT (source, tick->engine->offline ? 0 : tick->config->plan.sources)
        if (is_stale(tick, (int)source))
            return (int)source;
    return -1;
}

bool source_is_live(const struct unit_tick *tick, int source)
{
    if (tick->engine->offline || source == SOURCE_NONE)
        return true;
    return !is_stale(tick, source) &&
           (source < FIRST_DEVICE_SOURCE ||
            tick->unit->supervisor.age[source] <= tick->config->plan.device_patience);
}
