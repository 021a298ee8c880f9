#include "engine/arm/guiding.h"

#include "engine/commands.h"
#include "engine/start.h"

/* In the form that arm_place takes, and unchecked. */
static void peek_reference(const struct unit_tick *tick, double *position)
{
    FOR_EACH_BIT (slot, tick->config->plan.whereabouts)
        *position++ = flush_tiny(input_peek(tick, (int)slot));
}

bool arm_reference_is_usable(const struct unit_tick *tick)
{
    if (model_of_arm(tick->unit)->chain.count)
        return true;
    union {
        struct pose pose;
        double at[MAX_JOINTS];
    } reference;
    peek_reference(tick, reference.at);
    /* Far from a length of 1 it is a PLC's zeros, or not a quaternion at all. */
    struct quaternion q = reference.pose.orientation;
    return fabs(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 0.1;
}

bool arm_unit_place(struct unit *unit, const double *position)
{
    struct arm_state *state = unit->state;
    const struct arm_model *model = model_of_arm(unit);
    if (!arm_place(model, state, position))
        return false;
    struct arm_outputs *out = &signals_of_arm(unit)->out;
    out->pose = state->motion.pose;
    for (int i = 0; i < model->chain.count; i++)
        out->joints[i] = (struct arm_joint_outputs){position[i], 0, 0};
    return true;
}

static void place_at_reference(const struct unit_tick *tick)
{
    double position[MAX_JOINTS] = {0};
    peek_reference(tick, position);
    arm_unit_place(tick->unit, position);
}

/* A PLC writes zeros to the registers that it does not use, and those are not where the arm is. */
static bool reference_is_meant(const struct unit_tick *tick)
{
    return reference_is_known(tick) &&
           (reference_is_in_use(tick) || tick->config->supervision.max_following_error > 0 ||
            (unit_is(tick->unit, STATE_WAITING) && !tick->config->plan.has_start_position));
}

void arms_place(struct engine *engine, const struct input_frame *frame, unit_mask starting)
{
    FOR_EACH_BIT (i, starting) {
        struct unit_tick tick = unit_tick(engine, frame, (int)i);
        const struct arm_config *config = config_of_arm(tick.unit);
        bool is_first = unit_is(tick.unit, STATE_WAITING);
        /* Only a simulation starts with nothing said: at joints of 0, or at the origin. */
        double nowhere[MAX_JOINTS] = {[6] = config->plan.model.chain.count == 0};
        if (is_first ? reference_is_meant(&tick) : start_takes_reference(&tick))
            place_at_reference(&tick);
        else if (is_first)
            arm_unit_place(tick.unit, config->unit.plan.has_start_position
                                          ? config->params.start_position.at
                                          : nowhere);
    }
}

/* One position of a drive does not say where an arm is. */
static void reset(const struct unit_tick *tick)
{
    bool is_started = !unit_is(tick->unit, STATE_WAITING);
    if (is_started && (!reference_is_meant(tick) || reset_is_to_drive(tick)))
        unit_refuse(tick, COMMAND_RESET, REFUSAL_NO_REFERENCE);
    else if (reset_is_accepted(tick, false))
        place_at_reference(tick);
}

static void tare(const struct unit_tick *tick, const struct arm_conditions *conditions)
{
    struct arm_state *state = tick->unit->state;
    const struct arm_config *config = config_of_arm(tick->unit);
    /* The payload's share of the reading depends on how the tool is turned. */
    bool knows_gravity = conditions->has_reference || state->motion.placed ||
                         config->plan.model.wrench_form == WRENCH_BASE_AT_TOOL;
    struct tare_force force = {conditions->wrench_usable && knows_gravity,
                               config->params.world.present};
    if (unit_is_told(tick, COMMAND_TARE) && !knows_gravity)
        unit_refuse(tick, COMMAND_TARE, REFUSAL_NO_REFERENCE);
    else if (unit_is_told(tick, COMMAND_TARE) && arm_is_pressing(state))
        unit_refuse(tick, COMMAND_TARE, REFUSAL_PRESSING);
    else if (unit_is_told(tick, COMMAND_TARE) && tare_is_accepted(tick, force))
        arm_tare(&config->plan.model, state, config->unit.plan.stop_ticks);

    int64_t *ticks_left = &state->sensing.tare_ticks_left;
    if (!*ticks_left)
        return;
    force.is_usable |= state->sensing.tare_count > 0;
    enum tare_verdict verdict = tare_watch(tick, force, *ticks_left == 1);
    *ticks_left = verdict == TARE_IS_DROPPED ? 0 : *ticks_left + (verdict == TARE_WAITS);
}

/* A reference that has turned bad keeps its last good value, so it cannot end the supervision. */
static bool goes_by_reference(const struct unit_tick *tick)
{
    const struct unit_plan *plan = &tick->config->plan;
    bool is_supervised = (tick->config->supervision.max_following_error > 0 ||
                          config_of_arm(tick->unit)->max_following_angle > 0) &&
                         !unit_is(tick->unit, STATE_WAITING);
    return reference_is_meant(tick) ||
           (is_supervised && !(plan->whereabouts & ~tick->frame->given));
}

/*
 * A pose is good or bad as a whole: a mix of new and old members is a place that nobody meant.
 * So is a jog, whose good members alone would be another direction.
 */
static void take_inputs(const struct unit_tick *tick, bool running)
{
    struct unit *unit = tick->unit;
    struct arm_inputs *in = &signals_of_arm(unit)->in;
    struct pose target = in->target;
    struct quaternion orientation = in->reference_pose.orientation;
    inputs_take(tick, ARM_SLOT(in), ARM_INPUT_COUNT, running);
    if (unit->warnings & WARNING(BAD_OFFSET))
        in->target = target;
    if (unit->warnings & WARNING(BAD_JOG))
        in->jog = (struct screw){0};
    if (!arm_reference_is_usable(tick) && goes_by_reference(tick)) {
        in->reference_pose.orientation = orientation;
        unit->warnings |= WARNING(BAD_REFERENCE_POSITION);
    }
}

static unsigned untold_target(const struct unit_tick *tick)
{
    unsigned untold = 0;
    for (int i = 0; i < 3; i++)
        untold |= (unsigned)!inputs_are_given(tick, BIT(ARM_SLOT(in.target) + i)) << i;
    return untold;
}

static void add_world(const struct unit_tick *tick, const double *script_inputs, bool has_reference)
{
    struct arm *arm = tick->unit->state;
    const struct arm_plan *plan = &config_of_arm(tick->unit)->plan;
    struct arm_inputs *in = &signals_of_arm(tick->unit)->in;
    struct screw load = arm_world_step(&plan->world, &arm->world, &plan->model, &arm->state, in,
                                       has_reference, script_inputs);
    for (int i = 0; i < 6; i++)
        in->measured_wrench.at[i] =
            clamp(in->measured_wrench.at[i] + load.at[i], -LARGEST, LARGEST);
}

/* A reading too large to use moves nothing, but it is over any range. */
static bool is_off_scale(const struct unit_tick *tick)
{
    FOR_EACH_BIT (slot, tick->config->plan.forces)
        if (fabs(input_peek(tick, (int)slot)) > LARGEST)
            return true;
    return false;
}

/* As faultDetail has it: an angle is negative. */
static double excess_following(const struct unit *unit)
{
    const struct arm_outputs *out = &signals_of_arm(unit)->out;
    if (exceeds(out->following_error, unit->config->supervision.max_following_error))
        return out->following_error;
    return exceeds(out->following_angle, config_of_arm(unit)->max_following_angle)
               ? -out->following_angle
               : 0;
}

/* As faultDetail has it: negative, or else 0. */
static double excess_torque(const struct unit *unit, bool off_scale)
{
    double torque = off_scale ? LARGEST : signals_of_arm(unit)->out.sensed_torque;
    return exceeds(torque, config_of_arm(unit)->max_torque) ? -torque : 0;
}

bool arm_cause_remains(const struct unit_tick *tick)
{
    int64_t fault = tick->unit->supervisor.fault;
    return (fault == FAULT_FORCE && excess_torque(tick->unit, is_off_scale(tick)) != 0) ||
           (fault == FAULT_FOLLOWING_ERROR && excess_following(tick->unit) != 0);
}

static void supervise(const struct unit_tick *tick)
{
    struct unit *unit = tick->unit;
    bool off_scale = (unit->warnings & WARNING(BAD_FORCE)) && is_off_scale(tick);
    double force = unit->supervisor.calibrated_force =
        off_scale ? LARGEST : signals_of_arm(unit)->out.sensed_force;
    if (!unit_is(unit, STATE_RUNNING))
        return;
    if (exceeds(force, unit->config->supervision.max_force))
        unit_fault(tick, FAULT_FORCE, force);
    if (excess_torque(unit, off_scale) != 0)
        unit_fault(tick, FAULT_FORCE, excess_torque(unit, off_scale));
    if (excess_following(unit) != 0)
        unit_fault(tick, FAULT_FOLLOWING_ERROR, excess_following(unit));
    double searched;
    if (arm_finds_nothing(model_of_arm(unit), unit->state, &searched))
        unit_fault(tick, FAULT_NO_CONTACT, searched);
}

/* As on an axis, a jog to and fro is meant. */
static void watch_for_oscillation(const struct unit_tick *tick)
{
    struct arm *arm = tick->unit->state;
    const struct arm_config *config = config_of_arm(tick->unit);
    const struct arm_motion *motion = &arm->state.motion;
    struct screw velocity = screw_sub(motion->twist, motion->jog);
    if (motion->locks.in_tool_frame)
        velocity = screw_unrotate(&motion->kinematics.tip.rotation, velocity);
    struct oscillation_params params[] = {config->oscillation, config->oscillation};
    params[ANGULAR].min_speed = config->oscillation_rotation_speed;
    for (int i = 0; i < 6; i++)
        if (oscillation_step(&params[i / 3], &arm->oscillations[i], velocity.at[i],
                             config->plan.model.dt))
            unit_fault(tick, FAULT_OSCILLATION, i + 1);
}

static bool is_sane(const struct arm_state *state, const struct arm_model *model)
{
    const double *position = arm_setpoint(model, state);
    bool sane = true;
    for (int i = 0; i < arm_position_count(model); i++)
        sane &= fabs(position[i]) <= LARGEST && fabs(state->motion.velocity[i]) <= LARGEST;
    return sane;
}

static void step_arm(const struct unit_tick *tick)
{
    struct unit *unit = tick->unit;
    struct arm_state *state = unit->state;
    struct arm_signals *signals = signals_of_arm(unit);
    const struct arm_config *config = config_of_arm(unit);
    const struct arm_model *model = &config->plan.model;
    bool running = unit_is(unit, STATE_RUNNING);
    take_inputs(tick, running);
    if (unit_is_told(tick, COMMAND_RESET))
        reset(tick);

    double table_inputs[ARM_DRIVEN_TABLE_COUNT] = {0};
    FOR_EACH_BIT (table, config->plan.driven)
        table_inputs[table] = engine_signal(tick->engine, config->plan.table_inputs[table]);
    /* A wrench that nobody has written is no reading of 0, which the payload would turn into a
     * push. */
    bool has_wrench =
        config->params.world.present ||
        !(config->unit.plan.forces & ~(tick->frame->given | config->unit.plan.from_signals)) ||
        (tick->engine->offline && (tick->frame->given & config->unit.plan.forces));
    struct arm_conditions conditions = {.running = running && !unit_must_brake(tick),
                                        .wrench_usable =
                                            has_wrench && !(unit->warnings & WARNING(BAD_FORCE)),
                                        .has_reference = goes_by_reference(tick),
                                        .untold_target = untold_target(tick),
                                        .load_ticks = config->unit.plan.retune_ticks};
    memcpy(conditions.table_inputs, table_inputs, sizeof conditions.table_inputs);
    if (config->params.world.present)
        add_world(tick, table_inputs + FIRST_SCRIPT_TABLE, conditions.has_reference);
    tare(tick, &conditions);
    if (unit_must_brake(tick) && !arm_is_stopping(state))
        arm_stop(model, state, config->unit.plan.stop_ticks);

    double before[MAX_JOINTS];
    memcpy(before, arm_setpoint(model, state), arm_position_count(model) * sizeof *before);
    uint64_t warnings = arm_step(model, state, &signals->in, &conditions, &signals->out);
    if (!is_sane(state, model)) {
        arm_place(model, state, before);
        conditions.running = false;
        warnings = arm_step(model, state, &signals->in, &conditions, &signals->out);
        unit_fault(tick, FAULT_NUMERIC, 0);
    }
    unit->warnings |= unit_is(unit, STATE_WAITING) ? 0 : warnings;
    supervise(tick);
    if (config->watches_oscillation && conditions.running)
        watch_for_oscillation(tick);
}

void arms_step(struct engine *engine, const struct input_frame *frame, struct unit_span span)
{
    for (int i = span.first; i < span.first + span.count; i++) {
        struct unit_tick tick = unit_tick(engine, frame, i);
        step_arm(&tick);
    }
}
