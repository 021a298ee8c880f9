#include "transport/device/gate.h"

#include "base/clock.h"

#define TOLERATED_POLLS 4
/* Below this a standing drive's own jitter would close the gate. */
#define LEAST_TOLERANCE 1e-4
/* Stands in for a speed limit that is absent. */
#define UNLIMITED_SPEED 1.0
/* More travel than this is not made up for, whatever the watchdog allows. */
#define LONGEST_RIDE_SECONDS 1.0

enum verdict {
    VERDICT_PASSES,
    VERDICT_UNKNOWN, /* the drive has yet to say where it is */
    VERDICT_ELSEWHERE,
};

/* One lane's limits in one poll. */
struct bounds {
    struct range velocity;
    double speed, acceleration, tolerance;
    double stride; /* the most that the setpoint moves between two polls that are on time */
    double dt;
};

static struct bounds bounds_of(const struct gate *gate, const struct gate_lane *lane,
                               const struct gate_poll *poll)
{
    struct motion_limits limits = drive_limits(lane->drive);
    double interval = greater(poll->interval, limits.sample_time), now = lane->setpoint.velocity;
    struct range velocity = {isinf(limits.min_velocity) ? -UNLIMITED_SPEED : limits.min_velocity,
                             isinf(limits.max_velocity) ? UNLIMITED_SPEED : limits.max_velocity};
    double limit = greater(-velocity.min, velocity.max);
    /* While a lowered limit glides in, the setpoint is still faster. */
    double speed = greater(limit, greater(fabs(now), fabs(lane->sent.velocity)));
    /* Not by the measured interval, or late polls would open a gate that has just closed. */
    double reach = TOLERATED_POLLS * greater(poll->period, limits.sample_time) * limit;
    double tolerance = lane->resolution +
                       (isnan(limits.max_step) ? greater(reach, LEAST_TOLERANCE) : limits.max_step);
    bool is_unlimited = isinf(limits.min_velocity) || isinf(limits.max_velocity);
    return (struct bounds){
        .velocity = {lesser(velocity.min, now), greater(velocity.max, now)},
        .speed = speed,
        .acceleration = isinf(limits.acceleration) ? speed / limits.stop_time : limits.acceleration,
        .tolerance = tolerance,
        .stride = is_unlimited && poll->phase == PHASE_RUNNING
                      ? INFINITY
                      : greater(tolerance, TOLERATED_POLLS * interval * speed),
        .dt = lesser(to_seconds(poll->now - gate->heard_at), 2 * poll->interval),
    };
}

/* The extra speed is what could still be shed if the setpoint braked, so it never overtakes. */
static void catch_up(struct gate_lane *lane, struct pva from, const struct bounds *bounds,
                     enum gate_phase phase)
{
    double dt = bounds->dt, pace = lane->setpoint.velocity, change = bounds->acceleration * dt;
    double gap = lane->setpoint.position - pace * dt - from.position;
    /* The last step, onto the setpoint itself, keeps the limits too. */
    lane->catches_up =
        fabs(gap) > lane->resolution + change * dt || fabs(from.velocity - pace) > change ||
        fabs(lane->setpoint.position - from.position) > lane->resolution + bounds->speed * dt;
    if (!lane->catches_up || dt <= 0) {
        lane->offer = lane->catches_up ? from : lane->setpoint;
        return;
    }
    /* Once the axis has been told to stop, a long way is not worth the motion. */
    bool closes_in = phase == PHASE_RUNNING || fabs(gap) <= bounds->tolerance;
    double extra =
        lesser(sqrt(pace * pace + bounds->acceleration * fabs(gap)) - fabs(pace), fabs(gap) / dt);
    double wanted = clamp(pace + (closes_in ? copysign(extra, gap) : 0), bounds->velocity.min,
                          bounds->velocity.max);
    double velocity = clamp(wanted, from.velocity - change, from.velocity + change);
    lane->offer =
        (struct pva){from.position + velocity * dt, velocity, (velocity - from.velocity) / dt};
}

/* How far the setpoint can have run ahead of a drive that has merely missed it. */
static double longest_ride(const struct gate *gate, const struct gate_lane *lane,
                           const struct bounds *bounds, const struct gate_poll *poll)
{
    double away =
        lesser(to_seconds(poll->now - gate->heard_at) + poll->interval, LONGEST_RIDE_SECONDS);
    if (gate->mode == GATE_CLOSED)
        return gate->heard_at ? fabs(lane->setpoint.velocity) * away : 0;
    return lane->lag + lane->last_step +
           lesser(fabs(lane->setpoint.position - lane->sent.position),
                  fabs(lane->behind) + bounds->speed * away);
}

/* How far the setpoint's own motion can have taken it since the last poll. */
static double own_motion(const struct gate_lane *lane, const struct bounds *bounds)
{
    double speed = greater(fabs(lane->sent.velocity), fabs(lane->setpoint.velocity));
    return lane->resolution + (speed + bounds->acceleration * bounds->dt) * bounds->dt;
}

/* A start goes by a report from before the last write, which the drive may since have obeyed. */
static bool was_placed(const struct gate *gate, const struct gate_lane *lane,
                       const struct bounds *bounds, const struct gate_poll *poll)
{
    return poll->phase == PHASE_RUNNING && !gate->was_running && gate->mode != GATE_CLOSED &&
           !isnan(lane->reported) &&
           fabs(lane->setpoint.position - lane->behind - lane->sent.position) >
               own_motion(lane, bounds);
}

/* Whether the drive can be sent the setpoint itself, and need not be led there. */
static bool is_within_a_step(const struct gate *gate, const struct gate_lane *lane,
                             const struct bounds *bounds, const struct gate_poll *poll)
{
    double position = lane->setpoint.position;
    if (!isnan(lane->reported))
        return fabs(position - lane->reported) <=
               (was_placed(gate, lane, bounds, poll)
                    ? lesser(own_motion(lane, bounds), bounds->tolerance)
                    : bounds->tolerance);
    /* A killed daemon may not have stored its last poll, and going back over that would jolt. */
    if (!atomic_load(&lane->drive->is_confirmed_anew))
        return fabs(position - lane->confirmed) <= bounds->tolerance / 2;
    /* It may have obeyed any write that it did not acknowledge. */
    return greater(position - lane->written.min, lane->written.max - position) <= bounds->tolerance;
}

/* At a start, after a gap, or when the setpoint has jumped. */
static enum verdict join(const struct gate *gate, struct gate_lane *lane,
                         const struct bounds *bounds, const struct gate_poll *poll)
{
    bool must_report =
        lane->drive->report_device != NO_REPORT && (gate->mode == GATE_CLOSED || gate->has_failed);
    if (isnan(lane->reported) && (must_report || isnan(lane->confirmed)))
        return VERDICT_UNKNOWN;
    double where = isnan(lane->reported) ? lane->confirmed : lane->reported;
    double distance = fabs(lane->setpoint.position - where);
    if (!lane->catches_up && is_within_a_step(gate, lane, bounds, poll))
        return VERDICT_PASSES;
    if (distance > bounds->tolerance +
                       (poll->phase == PHASE_RUNNING ? longest_ride(gate, lane, bounds, poll) : 0))
        return VERDICT_ELSEWHERE;

    double slack = bounds->tolerance / 2;
    bool resumes = gate->mode != GATE_CLOSED && !isnan(lane->reported) &&
                   !was_placed(gate, lane, bounds, poll);
    double start = resumes ? clamp(lane->sent.position, where - slack, where + slack) : where;
    lane->offer = (struct pva){start, 0, 0};
    lane->catches_up = true;
    return VERDICT_PASSES;
}

/* A drive that lagged while running may still be on its way. One that stands or leaves is not. */
static bool has_left(struct gate_lane *lane, const struct bounds *bounds, enum gate_phase phase)
{
    if (isnan(lane->reported))
        return false;
    double distance = fabs(lane->offer.position - lane->reported);
    double last = lane->distance;
    lane->distance = distance;
    if (phase == PHASE_STOPPING)
        return distance > bounds->tolerance + 2 * lane->lag;
    lane->lag = lesser(distance, fabs(lane->sent.position - lane->reported));
    return phase == PHASE_AT_REST && distance > bounds->tolerance && distance >= last;
}

static enum verdict decide_lane(const struct gate *gate, struct gate_lane *lane,
                                const struct gate_poll *poll)
{
    struct bounds bounds = bounds_of(gate, lane, poll);
    double confirmed = atomic_load(&lane->drive->confirmed);
    /* A reset is somebody's word on where the drive is, which outdates what was written. */
    if (confirmed != lane->confirmed)
        lane->written = (struct range){confirmed, confirmed};
    lane->confirmed = confirmed;
    lane->offer = lane->setpoint;
    lane->catches_up &= gate->mode == GATE_CATCHING_UP;
    double stride = fabs(lane->setpoint.position - lane->behind - lane->sent.position);
    bool flows = gate->mode != GATE_CLOSED && !gate->has_failed && !poll->follows_pause &&
                 stride <= bounds.stride && !was_placed(gate, lane, &bounds, poll);
    if (!flows)
        return join(gate, lane, &bounds, poll);

    if (lane->catches_up)
        catch_up(lane, lane->sent, &bounds, poll->phase);
    bool has_given_up = poll->phase == PHASE_AT_REST && lane->sent.velocity == 0 &&
                        fabs(lane->setpoint.position - lane->offer.position) > bounds.tolerance;
    return has_left(lane, &bounds, poll->phase) || has_given_up ? VERDICT_ELSEWHERE
                                                                : VERDICT_PASSES;
}

bool gate_wants_report(const struct gate *gate, const struct gate_poll *poll)
{
    return gate->lane_count &&
           (poll->phase != PHASE_RUNNING || !gate->was_running || gate->mode == GATE_CLOSED ||
            gate->has_failed || poll->follows_pause);
}

bool gate_decide(struct gate *gate, const struct gate_poll *poll)
{
    bool passes = poll->phase != PHASE_NOT_VALID, catches_up = false, is_elsewhere = false;
    for (struct gate_lane *lane = gate->lanes;
         poll->phase != PHASE_NOT_VALID && lane < gate->lanes + gate->lane_count; lane++) {
        enum verdict verdict = poll->fits ? decide_lane(gate, lane, poll) : VERDICT_ELSEWHERE;
        if (verdict != VERDICT_UNKNOWN)
            atomic_store(&lane->drive->is_elsewhere, verdict == VERDICT_ELSEWHERE);
        if (verdict == VERDICT_ELSEWHERE && poll->phase == PHASE_RUNNING)
            atomic_store(&lane->drive->has_blocked, true);
        passes &= verdict == VERDICT_PASSES;
        is_elsewhere |= verdict == VERDICT_ELSEWHERE;
        catches_up |= lane->catches_up;
    }
    gate->is_waiting =
        !passes && !is_elsewhere && poll->phase == PHASE_RUNNING && gate->mode != GATE_CLOSED;
    gate->offered_mode = !passes ? GATE_CLOSED : catches_up ? GATE_CATCHING_UP : GATE_OPEN;
    return passes;
}

static void note_written(struct gate_lane *lane, bool delivered)
{
    double position = lane->offer.position;
    lane->written = delivered ? (struct range){position, position}
                              : (struct range){lesser(lane->written.min, position),
                                               greater(lane->written.max, position)};
}

void gate_settle(struct gate *gate, const struct gate_poll *poll, bool delivered)
{
    bool was_closed = gate->mode == GATE_CLOSED;
    gate->has_failed = !delivered || gate->is_waiting;
    /* The gap goes on. Closing would forget the motion that the drive has missed. */
    if (gate->is_waiting)
        return;
    if (delivered) {
        gate->heard_at = poll->now;
        gate->was_running = poll->phase == PHASE_RUNNING;
    }
    for (int i = 0; gate->offered_mode != GATE_CLOSED && i < gate->lane_count; i++)
        note_written(&gate->lanes[i], delivered);
    if (delivered || gate->offered_mode == GATE_CLOSED)
        gate->mode = gate->offered_mode;
    for (struct gate_lane *lane = gate->lanes; delivered && lane < gate->lanes + gate->lane_count;
         lane++) {
        if (gate->mode == GATE_CLOSED) {
            lane->sent.velocity = lane->lag = lane->distance = 0;
            continue;
        }
        lane->last_step = was_closed ? 0 : fabs(lane->offer.position - lane->sent.position);
        lane->sent = lane->offer;
        lane->behind = lane->setpoint.position - lane->offer.position;
        /* A reset since the decision knows better. */
        atomic_compare_exchange_strong(&lane->drive->confirmed, &lane->confirmed,
                                       lane->offer.position);
        lane->confirmed = lane->offer.position;
        atomic_store(&lane->drive->is_confirmed_anew, true);
    }
}
