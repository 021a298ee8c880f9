/*
 * Random configurations, inputs, commands, retunes and faults, with one rule checked on every tick:
 * the setpoints are finite, continuous and inside their limits, a stop ends at rest, and its
 * reason is published. TEST_AXIS_TICKS sets how long it runs.
 */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "config/paths.h"
#include "support/random_config.h"
#include "support/rig.h"

const char suite_name[] = "invariants";

#define DEFAULT_AXIS_TICKS 4e6
#define TICKS_PER_CASE 5000

/* What the rule needs to remember of one axis. */
struct watch {
    struct axis_outputs last;
    bool was_disabled;
    double speed_before_retune, rate_before_retune, placed_at;
    int64_t glide_ticks_left, ticks_stopping, ticks_allowed;
    bool may_hit_limit; /* since a retune, until it has been at rest */
};

static struct {
    struct random random;
    long seed, tick;
    struct config_shape shape;
    struct watch watches[RANDOM_MAX_AXES];
    long states[STATE_COUNT], faults[FAULT_COUNT], resets, retunes;
} run;

#define RULE(condition, axis, value, bound)                                                        \
    REQUIRE(condition, "seed %ld, tick %ld, axis %d: not %s (%.17g against %.17g)", run.seed,      \
            run.tick, axis, #condition, (double)(value), (double)(bound))
#define AT_MOST(value, bound, axis) RULE((value) <= (bound), axis, value, bound)

static bool chance(double probability)
{
    return random_chance(&run.random, probability);
}

static double wild_value(void)
{
    static const double values[] = {NAN, INFINITY, -INFINITY, 1e38, 1e9, -1e9, 1e-310, 0, -1};
    return values[random_below(&run.random, COUNT_OF(values))];
}

static double plausible_value(int axis, int slot)
{
    const struct signal_entry *signal = &axis_signal_table.at[slot];
    double sign = chance(0.5) ? 1 : -1;
    if (slot == SLOT(in.unit.run))
        return chance(0.8);
    if (signal->kind != SIGNAL_NUMBER)
        return chance(slot == SLOT(in.admittance.connect_spring) ? 0.6 : 0.2);
    if (signal->row->initial == 1)
        return random_magnitude(&run.random, 0.1, 100);
    if (slot == SLOT(in.admittance.reference.position) && chance(0.7))
        return engine_axis(rig.engine, axis)->signals->out.admittance.setpoint.position;
    if (chance(0.3))
        return 0;
    return sign * random_magnitude(&run.random, 1e-3, signal->flags & ZERO_WHEN_BAD ? 500 : 2);
}

static void write_input(int axis, int slot, double value)
{
    if (unit_has_signal(rig.config->engine.units[axis], slot))
        rig_write(signal_path(rig.config, (struct signal_ref){axis, slot}).text, value);
}

/* True if it sent a reset. */
static bool disturb_axis(int axis)
{
    if (chance(0.04)) {
        int first = SLOT(in.admittance),
            slot = first + random_below(&run.random, AXIS_INPUT_COUNT - first);
        slot = chance(0.3)   ? SLOT(in.admittance.measured_torque)
               : chance(0.1) ? SLOT(in.unit.run)
                             : slot;
        write_input(axis, slot, chance(0.03) ? wild_value() : plausible_value(axis, slot));
    }
    if (chance(rig.silent & BIT(axis) ? 0.01 : 0.0003))
        rig.silent ^= BIT(axis);
    if (chance(0.0001))
        rig.frame.units[axis].events |= EVENT_HALF_WRITTEN;
    if (chance(0.0005))
        rig.frame.units[axis].events |= EVENT_BRAKE;
    if (!chance(0.02))
        return false;
    int command = chance(0.7)   ? SLOT(in.unit.clear_fault)
                  : chance(0.7) ? SLOT(in.unit.reset)
                                : SLOT(in.unit.tare);
    write_input(axis, command, 0);
    write_input(axis, command, 1);
    return command == SLOT(in.unit.reset);
}

static void retune(void)
{
    struct buffer yaml = {0};
    random_config(&run.shape, &run.random, &yaml);
    bool landed = rig_reload(yaml.data);
    buffer_free(&yaml);
    for (int axis = 0; landed && axis < run.shape.axis_count; axis++) {
        struct watch *watch = &run.watches[axis];
        const struct axis *state = engine_axis(rig.engine, axis);
        const struct axis_plan *plan = &axis_at(&rig.config->engine, axis)->plan;
        watch->speed_before_retune = fabs(watch->last.admittance.setpoint.velocity);
        watch->rate_before_retune =
            greater(fabs(watch->last.actuator.velocity), fabs(state->actuator.next.velocity));
        watch->glide_ticks_left =
            rig.config->engine.units[axis]->plan.retune_ticks + 2 * plan->sample_ticks + 1;
        watch->may_hit_limit = true;
        watch->ticks_stopping = 0;
    }
    run.retunes += landed;
}

static double rounding(double size)
{
    return 1e-12 + 64 * DBL_EPSILON * fabs(size);
}

static void check_acceleration(int axis, const struct pva *last, const struct pva *now)
{
    const struct admittance_model *model = &axis_at(&rig.config->engine, axis)->plan.admittance;
    /* Only a retune can leave too little room to brake. */
    bool at_limit = now->position >= model->position.max || now->position <= model->position.min;
    if (at_limit && run.watches[axis].may_hit_limit)
        return;
    double change = now->velocity - last->velocity;
    double slack = 1e-6 + rounding(engine_axis(rig.engine, axis)->admittance.motion.jog) +
                   rounding(last->velocity);
    AT_MOST(change, model->acceleration.max * model->dt + slack, axis);
    AT_MOST(-change, -model->acceleration.min * model->dt + slack, axis);
}

static void check_setpoint(int axis, bool disabled)
{
    const struct axis_config *config = axis_at(&rig.config->engine, axis);
    const struct admittance_model *model = &config->plan.admittance;
    struct watch *watch = &run.watches[axis];
    const struct pva *last = &watch->last.admittance.setpoint;
    const struct pva *now = &engine_axis(rig.engine, axis)->signals->out.admittance.setpoint;

    /* Above a lowered limit the speed may only fall: by its ramp, or as fast as it may brake. */
    double slack = 1 + 1e-12, most = model->gains.velocity.max, least = model->gains.velocity.min;
    if (watch->speed_before_retune > 0) {
        most = greater(most, last->velocity);
        least = lesser(least, last->velocity);
    }
    AT_MOST(now->velocity, most * slack, axis);
    AT_MOST(-now->velocity, -least * slack, axis);
    double step = now->position - last->position;
    AT_MOST(step, most * model->dt * slack + rounding(now->position), axis);
    AT_MOST(-step, -least * model->dt * slack + rounding(now->position), axis);

    if (!(disabled && config->tracks_reference)) {
        AT_MOST(now->position, greater(model->position.max, last->position), axis);
        AT_MOST(-now->position, -lesser(model->position.min, last->position), axis);
    }
    if (!disabled)
        check_acceleration(axis, last, now);
    if (!disabled && !watch->was_disabled && now->velocity == 0 && last->velocity == 0)
        watch->may_hit_limit = false;
    if (disabled && now->velocity != 0)
        watch->may_hit_limit = true;

    bool brakes = isfinite(model->acceleration.max) || isfinite(model->acceleration.min);
    if (!watch->glide_ticks_left && !brakes && watch->last.unit.state == STATE_RUNNING && !disabled)
        watch->speed_before_retune = 0;
}

static void check_actuator(int axis)
{
    const struct axis_plan *plan = &axis_at(&rig.config->engine, axis)->plan;
    struct watch *watch = &run.watches[axis];
    const struct axis_outputs *out = &engine_axis(rig.engine, axis)->signals->out;
    double rate = greater(plan->actuator.rate_limit, watch->rate_before_retune);
    /* A follower starts where the machine is, and from beyond a limit gets no further out. */
    bool follows = plan->leader >= 0;
    AT_MOST(out->actuator.position,
            follows ? greater(plan->actuator.max, watch->placed_at) : plan->actuator.max, axis);
    AT_MOST(follows ? lesser(plan->actuator.min, watch->placed_at) : plan->actuator.min,
            out->actuator.position, axis);
    AT_MOST(fabs(out->actuator.velocity), rate, axis);
    /* Runge-Kutta stages may look past the rate limit within a substep. */
    if (!watch->glide_ticks_left)
        AT_MOST(fabs(out->actuator.position - watch->last.actuator.position),
                3 * rate * plan->sample_time + rounding(out->actuator.position), axis);
    if (!watch->glide_ticks_left && out->unit.state == STATE_RUNNING &&
        fabs(out->actuator.velocity) <= plan->actuator.rate_limit)
        watch->rate_before_retune = 0;
}

/* The admittance model's ramp or what its acceleration limit needs, then a follower's two. */
static int64_t longest_stop(int axis)
{
    const struct axis_plan *plan = &axis_at(&rig.config->engine, axis)->plan;
    int64_t longest = 0;
    for (int i = 0; i < run.shape.axis_count; i++)
        if (i == axis || i == plan->leader)
            longest = greater(longest, engine_axis(rig.engine, i)->admittance.stop_ticks_left);
    return longest + 2 * RANDOM_MAX_STOP_TICKS + 2;
}

static void check_state(int axis, bool was_reset)
{
    struct watch *watch = &run.watches[axis];
    const struct axis *state = engine_axis(rig.engine, axis);
    const struct axis_outputs *out = &state->signals->out, *last = &watch->last;
    bool rests = out->unit.state == STATE_IDLE || out->unit.state == STATE_FAULTED;

    if (out->unit.state == STATE_RUNNING)
        RULE(state->signals->in.unit.run && !out->unit.fault, axis, out->unit.fault, 0);
    if (out->unit.state == STATE_FAULTED)
        RULE(out->unit.fault && out->unit.faulted, axis, out->unit.fault, 0);
    if (last->unit.state == STATE_RUNNING && out->unit.state != STATE_RUNNING && !out->unit.fault)
        RULE(!state->signals->in.unit.run || state->signals->in.unit.clear_fault, axis,
             out->unit.state, 0);
    if (last->unit.fault && out->unit.fault)
        RULE(out->unit.fault == last->unit.fault, axis, out->unit.fault, last->unit.fault);
    if (rests)
        RULE(!out->admittance.setpoint.velocity && !out->actuator.velocity, axis,
             out->admittance.setpoint.velocity, out->actuator.velocity);
    if (last->unit.state == STATE_FAULTED && !was_reset)
        RULE(out->admittance.setpoint.position == last->admittance.setpoint.position &&
                 out->actuator.position == last->actuator.position,
             axis, out->admittance.setpoint.position, last->admittance.setpoint.position);

    int leader = axis_at(&rig.config->engine, axis)->plan.leader;
    bool leader_runs = leader >= 0 && run.watches[leader].last.unit.state == STATE_RUNNING;
    if (out->unit.state != STATE_STOPPING)
        watch->ticks_stopping = 0;
    else if (watch->ticks_stopping++ == 0 || (leader_runs && leader != axis))
        watch->ticks_allowed = watch->ticks_stopping + longest_stop(axis);
    AT_MOST(watch->ticks_stopping, watch->ticks_allowed, axis);
    if (out->unit.state == STATE_STOPPING && last->unit.state == STATE_STOPPING)
        AT_MOST(fabs(out->admittance.setpoint.velocity), fabs(last->admittance.setpoint.velocity),
                axis);
    run.states[(int)out->unit.state]++;
    run.faults[(int)out->unit.fault] += !last->unit.fault;
}

static void check_axis(int axis, uint64_t resets)
{
    const struct axis_config *config = axis_at(&rig.config->engine, axis);
    const struct axis *state = engine_axis(rig.engine, axis);
    struct watch *watch = &run.watches[axis];
    for (int slot = 0; slot < AXIS_SIGNAL_COUNT; slot++)
        RULE(isfinite(rig.engine->units[axis].signals[slot]), axis, slot, 0);
    RULE(state->signals->out.unit.valid >= watch->last.unit.valid, axis,
         state->signals->out.unit.valid, 1);

    bool was_reset = resets & BIT(axis), disabled = state->admittance.pinned;
    bool leader_reset = config->plan.leader >= 0 && (resets & BIT(config->plan.leader));
    if (config->admittance.present && watch->last.unit.valid && !was_reset)
        check_setpoint(axis, disabled);
    if (config->actuator.present && watch->last.unit.valid && !leader_reset)
        check_actuator(axis);
    else
        watch->placed_at = state->signals->out.actuator.position;
    check_state(axis, was_reset || leader_reset);
    watch->was_disabled = disabled;
    watch->glide_ticks_left -= watch->glide_ticks_left > 0;
}

static void run_tick(void)
{
    uint64_t resets = 0;
    for (int axis = 0; axis < run.shape.axis_count; axis++)
        resets |= disturb_axis(axis) ? BIT(axis) : 0;
    if (chance(0.0005))
        retune();
    if (chance(0.0003)) {
        rig.frame.lateness = random_magnitude(&run.random, 0.01, 1);
        rig.frame.elapsed += rig.frame.lateness;
    }
    rig.frame.shutdown = run.tick > TICKS_PER_CASE - 300;
    rig_tick();

    FOR_EACH_BIT (axis, resets)
        resets &= rig.engine->units[axis].refusals[0] ? ~BIT(axis) : UINT64_MAX;
    run.resets += resets != 0;
    for (int axis = 0; axis < run.shape.axis_count; axis++)
        check_axis(axis, resets);
    for (int axis = 0; axis < run.shape.axis_count; axis++)
        run.watches[axis].last = engine_axis(rig.engine, axis)->signals->out;
}

static void run_case(void)
{
    run.random = random_seeded(run.seed);
    run.shape = random_shape(&run.random);
    struct buffer yaml = {0};
    random_config(&run.shape, &run.random, &yaml);
    rig_start(AS_DAEMON, yaml.data);
    buffer_free(&yaml);

    for (int axis = 0; axis < run.shape.axis_count; axis++) {
        run.watches[axis] = (struct watch){0};
        write_input(axis, SLOT(in.admittance.reference.position),
                    random_between(&run.random, -0.2, 0.2));
        write_input(axis, SLOT(in.unit.run), chance(0.8));
    }
    for (run.tick = 0; run.tick < TICKS_PER_CASE; run.tick++)
        run_tick();
}

START_TEST(no_surprise_motion_whatever_happens)
{
    const char *asked = getenv("TEST_AXIS_TICKS");
    double wanted = greater(asked ? strtod(asked, NULL) : 0, DEFAULT_AXIS_TICKS), done = 0;
    for (run.seed = 0; done < wanted; run.seed++) {
        run_case();
        done += TICKS_PER_CASE * run.shape.axis_count;
    }
    printf("%.0f axis-ticks in %ld configurations, %ld of them running; %ld retunes, %ld resets\n",
           done, run.seed, run.states[STATE_RUNNING], run.retunes, run.resets);

    /* The mix must reach what it is meant to try. A restart is not part of it. */
    for (int state = 0; state < STATE_COUNT; state++)
        ck_assert_msg(run.states[state] > done / 1000, "seldom %s", state_names[state]);
    for (int fault = 1; fault < FAULT_NUMERIC; fault++)
        ck_assert_msg(run.faults[fault] || fault == FAULT_RESTARTED, "no %s", fault_names[fault]);
    ck_assert(run.retunes && run.resets);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, no_surprise_motion_whatever_happens);
}
