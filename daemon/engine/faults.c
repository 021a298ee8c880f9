#include "engine/tick.h"

void sources_age(const struct axis_tick *tick, double elapsed)
{
    struct supervisor_state *supervisor = &tick->axis->supervisor;
    double oldest = 0;
    supervisor->heard |= tick->frame->fed;
    if (tick->frame->events & EVENT_WRITER_GONE)
        supervisor->heard &= ~BIT(SOURCE_SHM);
    FOR_EACH_BIT (source, tick->engine->offline ? 0 : tick->plan->sources) {
        double *age = &supervisor->age[source];
        *age = tick->frame->fed & BIT(source) ? 0 : *age + elapsed;
        oldest = greater(oldest, *age);
    }
    tick->axis->signals.out.input_age = oldest;
}

static bool is_stale(const struct axis_tick *tick, int source)
{
    const struct supervisor_state *supervisor = &tick->axis->supervisor;
    /* The margin keeps rounding in the summed periods from ending the time a tick early. */
    double timeout = tick->config->watchdog.timeout * (1 + 1e-9);
    return !(supervisor->heard & BIT(source)) || (timeout > 0 && supervisor->age[source] > timeout);
}

int stale_source(const struct axis_tick *tick)
{
    FOR_EACH_BIT (source, tick->engine->offline ? 0 : tick->plan->sources)
        if (is_stale(tick, (int)source))
            return (int)source;
    return -1;
}

bool source_is_live(const struct axis_tick *tick, int source)
{
    if (tick->engine->offline || source == SOURCE_NONE)
        return true;
    return !is_stale(tick, source) &&
           (source < FIRST_DEVICE_SOURCE ||
            tick->axis->supervisor.age[source] <= tick->plan->device_patience);
}

static bool exceeds(double value, double limit)
{
    return limit > 0 && fabs(value) > limit;
}

void check_timing(const struct axis_tick *tick, const struct input_frame *frame)
{
    const struct axis *axis = tick->axis;
    bool running = axis_is(axis, STATE_RUNNING);
    if (frame->shutdown && !axis_is(axis, STATE_WAITING))
        axis_fault(tick, FAULT_SHUTDOWN, 0);

    /* An idle axis that is told to run faults too, or it would set off when its source returns. */
    if (!running && !(axis_is(axis, STATE_IDLE) && is_told_to_run(axis) && !axis->start.resumes))
        return;
    if (running && exceeds(frame->lateness, tick->config->supervision.max_lateness))
        axis_fault(tick, FAULT_OVERRUN, frame->lateness);
    int stale = stale_source(tick);
    if (stale >= 0 && axis->signals.in.run)
        axis_fault(tick, FAULT_STALE_INPUT, stale);
    if (tick->frame->events & EVENT_HALF_WRITTEN)
        axis_fault(tick, FAULT_STALE_INPUT, HALF_WRITTEN_DETAIL);
    if (running && (tick->frame->events & EVENT_DRIVE_BLOCKED) && tick->frame->drives_elsewhere)
        axis_fault(tick, FAULT_DRIVE_ELSEWHERE, __builtin_ctzll(tick->frame->drives_elsewhere));
}

static bool force_is_over_range(const struct axis_tick *tick)
{
    return exceeds(tick->axis->supervisor.calibrated_force, tick->config->supervision.max_force);
}

static double following_error(const struct axis_tick *tick)
{
    return tick->axis->admittance.motion.position -
           tick->axis->signals.in.admittance.reference.position;
}

/* A reference that has turned bad keeps its last good value, so it cannot end the supervision. */
static bool lags_too_far(const struct axis_tick *tick)
{
    bool was_written = tick->frame->given & BIT(SLOT(in.admittance.reference.position));
    return exceeds(following_error(tick), tick->config->supervision.max_following_error) &&
           (was_written || reference_is_known(tick));
}

void check_force_and_position(const struct axis_tick *tick)
{
    const struct axis *axis = tick->axis;
    if (force_is_over_range(tick))
        axis_fault(tick, FAULT_FORCE, axis->supervisor.calibrated_force);

    /* A disabled machine is free to be moved. */
    if (lags_too_far(tick) && tick->plan->admittance.enable &&
        !axis->signals.in.admittance.disable && !axis->admittance.catching_up)
        axis_fault(tick, FAULT_FOLLOWING_ERROR, following_error(tick));
}

bool fault_cause_remains(const struct axis_tick *tick)
{
    switch (tick->axis->supervisor.fault) {
    case FAULT_STALE_INPUT:
        return stale_source(tick) >= 0;
    case FAULT_FORCE:
        return force_is_over_range(tick);
    case FAULT_FOLLOWING_ERROR:
        return lags_too_far(tick);
    case FAULT_SHUTDOWN:
        return true;
    default:
        return false;
    }
}
