#include "engine/unit.h"

#include <math.h>

#define DROPPED_WARNING_SECONDS 1.0

void *engine_shared(const struct engine *engine, const struct unit_kind *kind)
{
    int number = 0;
    while (engine->config->kinds[number].kind != kind)
        number++;
    return engine->shared[number];
}

void unit_change_state(const struct unit_tick *tick, bool may_start)
{
    struct unit *unit = tick->unit;
    const struct unit_kind *kind = tick->config->kind;
    enum unit_state from = unit->supervisor.state;
    enum unit_state to = state_after(from, (struct conditions){.run = unit_is_told_to_run(unit),
                                                               .fault = unit->supervisor.fault,
                                                               .may_start = may_start,
                                                               .at_rest = kind->at_rest(unit)});
    if (to == from)
        return;
    unit->supervisor.state = to;
    if (to == STATE_RUNNING && kind->run)
        kind->run(tick);
    else if (to == STATE_STOPPING)
        kind->stop(tick);
}

void unit_fault(const struct unit_tick *tick, enum fault fault, double detail)
{
    struct supervisor_state *supervisor = &tick->unit->supervisor;
    if (supervisor->fault)
        return;
    supervisor->fault = fault;
    supervisor->fault_detail = detail;
    if (!unit_is(tick->unit, STATE_STOPPING))
        unit_change_state(tick, false);
}

void unit_refuse(const struct unit_tick *tick, enum unit_command command, enum refusal why)
{
    tick->unit->refusals[command] = why;
    tick->unit->supervisor.dropped_ticks_left =
        (int64_t)ceil(DROPPED_WARNING_SECONDS / tick->engine->config->period);
}
