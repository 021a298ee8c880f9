#include "engine/arm/kind.h"

#include <stdlib.h>

#include "base/memory.h"
#include "engine/arm/guiding.h"
#include "engine/snapshot.h"
#include "model/arm/check.h"

static void *create(struct engine *engine, struct unit_span span)
{
    struct arm *arms = allocate(span.count, sizeof *arms);
    for (int i = 0; i < span.count; i++)
        engine->units[span.first + i].state = &arms[i];
    return arms;
}

static void run(const struct unit_tick *tick)
{
    struct arm *arm = tick->unit->state;
    memset(arm->oscillations, 0, sizeof arm->oscillations);
}

static void stop(const struct unit_tick *tick)
{
    arm_stop(model_of_arm(tick->unit), tick->unit->state, tick->config->plan.stop_ticks);
}

static bool at_rest(const struct unit *unit)
{
    return !arm_is_stopping(unit->state);
}

static bool is_tared(const struct unit *unit)
{
    return !screw_is_zero(&((const struct arm_state *)unit->state)->sensing.tare);
}

static void drop_tare(struct unit *unit)
{
    struct arm_sensing *sensing = &((struct arm_state *)unit->state)->sensing;
    sensing->tare = (struct screw){0};
    sensing->filter_started = false;
}

/* A new sensor/bias, as from calibrate, is a better zero than the tare, and glides in from it. */
static void give_up_tare(struct arm_state *state)
{
    if (screw_is_zero(&state->sensing.tare))
        return;
    state->glide.gains.bias = state->sensing.tare;
    state->sensing.tare = (struct screw){0};
}

/* A lowered speed limit must not close in faster than the tool may brake. */
static int64_t glide_ticks(const struct arm_model *new, const struct arm_state *state,
                           int64_t ticks)
{
    double needed = (double)ticks;
    for (int part = 0; part < SCREW_PARTS; part++) {
        double excess = vec3_length(state->motion.twist.part[part]) - new->ceilings.speed[part];
        if (excess > 0)
            needed = greater(needed, ceil(excess / (new->agility.acceleration[part] * new->dt)));
    }
    return (int64_t)lesser(needed, LARGEST);
}

/* A stop that a jerk limit has held up is overdue, and would end in one tick without it. */
static bool would_cut_stop_short(const struct arm_model *old, const struct arm_model *new,
                                 const struct arm_state *state)
{
    return arm_is_stopping(state) && (new->agility.jerk[LINEAR] > old->agility.jerk[LINEAR] ||
                                      new->agility.jerk[ANGULAR] > old->agility.jerk[ANGULAR]);
}

/* Tries the change on a copy: only a step finds out whether a new wall or lock needs a stop. */
static bool would_overrun(const struct unit *unit, const struct unit_config *next)
{
    const struct arm_plan *old = &config_of_arm(unit)->plan,
                          *new = &((const struct arm_config *)next)->plan;
    if (old->hash == new->hash || !unit_may_move(unit))
        return false;
    if (would_cut_stop_short(&old->model, &new->model, unit->state))
        return true;
    struct arm_state trial = *(const struct arm_state *)unit->state;
    struct arm_signals signals = *signals_of_arm(unit);
    trial.stop.ticks_left = trial.sensing.tare_ticks_left = 0;
    arm_retune(&old->model, &new->model, &trial,
               glide_ticks(&new->model, &trial, next->plan.retune_ticks));
    if (!arm_is_stopping(&trial))
        arm_step(&new->model, &trial, &signals.in, &(struct arm_conditions){.running = true},
                 &signals.out);
    return arm_is_stopping(&trial);
}

static void retune(struct engine *engine, const struct engine_config *next, struct unit_span span)
{
    for (int i = span.first; i < span.first + span.count; i++) {
        struct unit *unit = &engine->units[i];
        const struct arm_plan *old = &config_of_arm(unit)->plan,
                              *new = &((const struct arm_config *)next->units[i])->plan;
        if (old->hash == new->hash)
            continue;
        arm_retune(&old->model, &new->model, unit->state,
                   glide_ticks(&new->model, unit->state, next->units[i]->plan.retune_ticks));
        struct screw change = screw_sub(old->model.gains.bias, new->model.gains.bias);
        if (!screw_is_zero(&change))
            give_up_tare(unit->state);
    }
}

static void end_glides(struct unit *unit)
{
    ((struct arm_state *)unit->state)->glide.ticks_left = 0;
}

/* Recordings. */

#define WHOLE(name, member) WHOLE_PART(name, 0, struct arm_state, member)
/* Apart, so that each can grow at its end. */
#define DIRECTION(name, i)                                                                         \
    WHOLE("pressing/" name, pressing.directions[i]),                                               \
        WHOLE("calming/" name, calming.directions[i]),                                             \
        WHOLE_PART("oscillation/" name, 0, struct arm, oscillations[i])

static const struct state_part parts[] = {
    WHOLE("motion", motion),
    WHOLE("sensing", sensing),
    WHOLE("coefficients", coefficients),
    WHOLE("stop", stop),
    PART_UP_TO("glide", 0, struct arm_state, glide, glide.gains),
    WHOLE("glide/gains", glide.gains),
    WHOLE("glide/ceilings", glide.ceilings),
    WHOLE("glide/coefficients", glide.coefficients),
    PART_FROM("glide/zones", 0, struct arm_state, glide.zones, glide),
    WHOLE("load", load),
    PART_UP_TO("pressing", 0, struct arm_state, pressing, pressing.directions),
    PART_UP_TO("calming", 0, struct arm_state, calming, calming.directions),
    DIRECTION("x", 0),
    DIRECTION("y", 1),
    DIRECTION("z", 2),
    DIRECTION("rx", 3),
    DIRECTION("ry", 4),
    DIRECTION("rz", 5),
    {"world", ARM_HOME_WORLD, 0, sizeof(struct arm_world_state)},
    {0},
};

static void *home(const struct unit *unit, int which, bool even_unused)
{
    (void)which;
    return even_unused || config_of_arm(unit)->params.world.present
               ? &((struct arm *)unit->state)->world
               : NULL;
}

static bool is_sound(const struct unit *unit)
{
    const struct arm *arm = unit->state;
    return arm->world.ticks >= 0 && (arm->state.motion.placed || unit_is(unit, STATE_WAITING));
}

/* Retained state. Only add at the end, where 0 must mean "not known". */

struct held_arm {
    double position[MAX_JOINTS];
    struct screw tare;
    double tare_origin, force_origin;
};

static void hold(const struct unit *unit, double *words)
{
    const struct arm_state *state = unit->state;
    const struct arm_model *model = model_of_arm(unit);
    struct held_arm *held = (struct held_arm *)words;
    *held = (struct held_arm){.tare = state->sensing.tare,
                              .tare_origin = config_of_arm(unit)->plan.tare_origin,
                              .force_origin = unit->config->plan.force_origin};
    memcpy(held->position, arm_setpoint(model, state), arm_position_count(model) * sizeof(double));
}

static bool holds_tare(const double *words)
{
    return !screw_is_zero(&((const struct held_arm *)words)->tare);
}

static const char *restore_tare(struct unit *unit, const double *words)
{
    const struct held_arm *held = (const struct held_arm *)words;
    if (holds_tare(words) && (held->tare_origin != config_of_arm(unit)->plan.tare_origin ||
                              held->force_origin != unit->config->plan.force_origin))
        return "its tare is dropped, as the sensor, the payload or the wrench's source has "
               "changed; tare it again";
    ((struct arm_state *)unit->state)->sensing.tare = held->tare;
    return NULL;
}

static const char *restore(struct unit *unit, const double *words)
{
    return arm_unit_place(unit, ((const struct held_arm *)words)->position)
               ? NULL
               : "its position is not used, as it is damaged";
}

/* Drives. */

static int joint_of(const struct engine_config *config, struct signal_ref position)
{
    return signal_entry_of(config, position)->block - FIRST_JOINT_BLOCK;
}

static struct motion_limits motion_limits(const struct engine_config *config,
                                          struct signal_ref position)
{
    const struct unit_config *unit = config->units[position.unit];
    const struct arm_model *model = &((const struct arm_config *)unit)->plan.model;
    int joint = joint_of(config, position),
        part = position.slot < ARM_SLOT(out.pose.orientation) ? LINEAR : ANGULAR;
    /* A quaternion's members move at half the angular velocity. */
    double share = part == ANGULAR ? 0.5 : 1;
    double speed =
        joint >= 0 ? model->ceilings.joint_speed[joint] : share * model->ceilings.speed[part];
    double acceleration = joint >= 0 ? model->agility.joint_acceleration[joint]
                                     : share * model->agility.acceleration[part];
    return (struct motion_limits){-speed,          speed,          acceleration,
                                  unit->stop_time, config->period, unit->supervision.max_step};
}

static bool whereabouts(const struct engine_config *config, struct signal_ref position,
                        struct signal_ref *input)
{
    int joint = joint_of(config, position);
    *input =
        (struct signal_ref){position.unit, joint >= 0 ? ARM_SLOT(in.joints) + joint
                                                      : ARM_SLOT(in.reference_pose) +
                                                            position.slot - ARM_SLOT(out.pose)};
    return unit_has_signal(config->units[position.unit], input->slot);
}

/* Words. */

static const char *block_name(int block)
{
    return block == BLOCK_POSE ? "reference pose: it has joints" : "such joint";
}

static void explain_warning(const struct unit_config *unit, const double *signals, int warning,
                            struct buffer *out)
{
    static const char *const words[WARNING_COUNT] = {
        [WARN_BAD_FORCE] = "a value of measuredWrench is not finite or above 1e9, so no load acts",
        [WARN_BAD_OFFSET] =
            "a value of target is not finite or above 1e9, so the last good target stays",
        [WARN_BAD_JOG] = "a value of jog is not finite or above 1e9, so the whole jog is 0",
        [WARN_BAD_REFERENCE_POSITION] =
            "a reference is not finite, is above 1e9, or is no unit quaternion",
        [WARN_NO_FORCE_CONTROL] =
            "a forceTarget is ignored: it is locked, or lacks its forceControl or torqueControl",
        [WARN_NO_START_POSITION] = ("run is set, but no start position is known: write every "
                                    "joint's referencePosition, or "
                                    "with no URDF referencePose, or configure startPosition"),
        [WARN_SOURCE_SILENT] = ("run is set, but a source of this arm is silent, or an axis or arm "
                                "that it needs is waiting or faulted"),
        [WARN_RUN_NEEDS_EDGE] =
            ("run was already set at the start or when the fault was cleared: clear it and set it "
             "again, or use 'admitctl clear' if the arm has no run input"),
    };
    struct buffer holds = {0};
    if (warning == WARN_POSITION_LIMIT)
        arm_describe_holds(&((const struct arm_config *)unit)->params,
                           &((const struct arm_signals *)signals)->out, &holds);
    if (holds.size)
        buffer_printf(out, "it is held back by %s", holds.data);
    else if (words[warning])
        buffer_printf(out, "%s", words[warning]);
    buffer_free(&holds);
}

static bool explain_fault(int fault, double detail, struct buffer *out)
{
    if (fault == FAULT_FORCE && detail < 0)
        buffer_printf(out, "a torque of %.4g is beyond supervision/maxTorque", -detail);
    else if (fault == FAULT_FOLLOWING_ERROR && detail < 0)
        buffer_printf(out,
                      "the setpoint is turned %.4g rad from its reference pose, beyond "
                      "supervision/maxFollowingAngle; reset brings them together",
                      -detail);
    else if (fault == FAULT_NO_CONTACT)
        buffer_printf(out,
                      "forceTarget met nothing within %.4g, which is maxSearch, or as far as a "
                      "wall, a joint's end or a singularity let it go",
                      detail);
    else
        return false;
    return true;
}

static const struct status_row status[] = {
    {.key = "joints",
     .slot = ARM_SLOT(out.joints),
     .members = (const char *const[]){"position", "velocity", "acceleration", NULL},
     .repeats = MAX_JOINTS},
    {.key = "pose",
     .slot = ARM_SLOT(out.pose),
     .members = (const char *const[]){"x", "y", "z", "qx", "qy", "qz", "qw", NULL}},
    {.key = "twist", .slot = ARM_SLOT(out.twist), .members = direction_names},
    {.key = "wrench",
     .slot = ARM_SLOT(out.sensed_wrench),
     .members = (const char *const[]){"fx", "fy", "fz", "tx", "ty", "tz", NULL}},
    {.key = "dexterity", .slot = ARM_SLOT(out.dexterity)},
    {.key = "inContact", .slot = ARM_SLOT(out.in_contact)},
    {.key = "addedDamping", .slot = ARM_SLOT(out.added_damping)},
    {.key = "taring", .slot = ARM_SLOT(out.taring)},
    {0},
};

const struct unit_kind arm_kind = {
    .name = "arm",
    .list = {.key = "arms",
             .members = arm_unit_rows,
             .size = sizeof(struct arm_config),
             .max = MAX_ARMS,
             .help = "The list of arms, each with a name and a feel"},
    .connect_offset = offsetof(struct arm_config, connect),
    .signals = &arm_signal_table,
    .status = status,
    .first_register = 7400,
    .register_count = 400,
    .first_coil = 1024,
    .block_name = block_name,
    .explain_warning = explain_warning,
    .explain_fault = explain_fault,
    .create = create,
    .destroy = free,
    .place = arms_place,
    .run = run,
    .stop = stop,
    .at_rest = at_rest,
    .step = arms_step,
    .reference_is_usable = arm_reference_is_usable,
    .cause_remains = arm_cause_remains,
    .would_overrun = would_overrun,
    .retune = retune,
    .end_glides = end_glides,
    .parts = parts,
    .home_sizes = {offsetof(struct arm, world), [ARM_HOME_WORLD] = sizeof(struct arm_world_state)},
    .home = home,
    .is_sound = is_sound,
    .held_words = WORDS_IN(struct held_arm),
    .hold = hold,
    .is_tared = is_tared,
    .drop_tare = drop_tare,
    .holds_tare = holds_tare,
    .restore_tare = restore_tare,
    .restore = restore,
    .motion_limits = motion_limits,
    .whereabouts = whereabouts,
};
