#include "engine/axis/kind.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "engine/axis/actuation.h"
#include "engine/axis/compliance.h"
#include "engine/axis/drive.h"
#include "engine/axis/held.h"
#include "engine/axis/placing.h"
#include "engine/axis/sensing.h"
#include "engine/snapshot.h"

static void *create(struct engine *engine, struct unit_span span)
{
    struct axes *axes = allocate(1, sizeof *axes);
    axes->at = allocate(span.count, sizeof *axes->at);
    axes->histories = allocate(span.count, sizeof *axes->histories);
    for (int i = 0; i < span.count; i++) {
        struct unit *unit = &engine->units[span.first + i];
        axes->at[i].signals = (struct axis_signals *)unit->signals;
        axes->at[i].history = &axes->histories[i];
        unit->state = &axes->at[i];
    }
    axes->batches = batches_create(engine, span, admittance_kernel_for(vector_variant_fastest()));
    return axes;
}

static void destroy(void *shared)
{
    struct axes *axes = shared;
    free(axes->at);
    free(axes->histories);
    free(axes->batches.at);
    free(axes);
}

static void run(const struct unit_tick *common)
{
    struct axis_tick tick = axis_tick_of(*common);
    tick.axis->oscillation = (struct oscillation_state){0};
    tick.axis->force_control.searched = 0;
    tick.axis->actuator.mode = tick.config->actuator.present ? ACTUATOR_RUNS : ACTUATOR_HOLDS;
}

static void stop(const struct unit_tick *common)
{
    struct axis_tick tick = axis_tick_of(*common);
    admittance_stop(&tick.plan->admittance, &tick.axis->admittance,
                    common->config->plan.stop_ticks);
    actuation_stop(&tick);
}

static bool at_rest(const struct unit *unit)
{
    const struct axis *axis = unit->state;
    return !admittance_is_stopping(&axis->admittance) && axis->actuator.mode == ACTUATOR_HOLDS;
}

static void step(struct engine *engine, const struct input_frame *frame, struct unit_span span)
{
    struct axes *axes = engine_shared(engine, span.kind);
    compliance_step(engine, frame, &axes->batches);
    actuation_step(engine, frame, span);
}

static bool cause_remains(const struct unit_tick *common)
{
    struct axis_tick tick = axis_tick_of(*common);
    return tick.unit->supervisor.fault == FAULT_FOLLOWING_ERROR && compliance_lags_too_far(&tick);
}

/* Retuning. */

static const struct axis_plan *plan_of(const struct unit_config *unit)
{
    return &((const struct axis_config *)unit)->plan;
}

static bool refuses(const struct unit *unit, const struct unit_config *next)
{
    const struct axis *axis = unit->state;
    const struct actuator_coefficients *old = &plan_of(unit->config)->actuator,
                                       *new = &plan_of(next)->actuator;
    double now = axis->signals->out.actuator.position, soon = axis->actuator.next.position;
    bool is_below = new->min > greater(old->min, lesser(now, soon));
    bool is_above = new->max < lesser(old->max, greater(now, soon));
    return !unit_is(unit, STATE_WAITING) && (is_below || is_above);
}

static void explain_refusal(const struct unit_config *next, struct error *error)
{
    error_set(error,
              "%s/actuator: minDeflection and maxDeflection (%g to %g) exclude the actuator's "
              "present position; move it inside them first",
              next->name, plan_of(next)->actuator.min, plan_of(next)->actuator.max);
}

static bool would_overrun(const struct unit *unit, const struct unit_config *next)
{
    const struct axis *axis = unit->state;
    return admittance_would_overrun(&plan_of(unit->config)->admittance, &plan_of(next)->admittance,
                                    &axis->admittance, next->plan.retune_ticks);
}

static void retune(struct engine *engine, const struct engine_config *next, struct unit_span span)
{
    for (int i = span.first; i < span.first + span.count; i++) {
        const struct axis_plan *old = plan_of(engine->units[i].config),
                               *new = plan_of(next->units[i]);
        struct axis *axis = engine_axis(engine, i);
        int64_t ticks = next->units[i]->plan.retune_ticks;
        if (old->admittance_hash != new->admittance_hash || axis->admittance.jog_withheld)
            admittance_retune(&old->admittance, &new->admittance, &axis->admittance,
                              &axis->signals->out.admittance, ticks);
        if (old->sensor_hash != new->sensor_hash)
            sensor_retune(&old->sensor, &new->sensor, &axis->sensor, ticks);
        if (old->canceller_hash != new->canceller_hash)
            canceller_retune(&axis->history->canceller, &axis->admittance.canceller_glide,
                             &new->canceller, ticks);
        if (!unit_is(&engine->units[i], STATE_WAITING))
            actuation_retune(axis_at(engine->config, i), axis_at(next, i), &axis->actuator);
    }
}

static void follow_tunings(struct engine *engine, struct unit_span span)
{
    struct axes *axes = engine_shared(engine, span.kind);
    batches_load(&axes->batches, engine, engine->config);
}

static void end_glides(struct unit *unit)
{
    struct axis *axis = unit->state;
    admittance_end_glides(&axis->admittance);
    axis->sensor.glide_ticks_left = 0;
    axis->actuator.glide_ticks_left = 0;
}

/* Recordings. */

#define WHOLE(name, member) WHOLE_PART(name, 0, struct axis, member)
#define UP_TO(name, first, next) PART_UP_TO(name, 0, struct axis, first, next)
#define REST(name, first, owner) PART_FROM(name, 0, struct axis, first, owner)
#define CANCELLER(name, member) WHOLE_PART(name, HOME_CANCELLER, struct canceller_state, member)
#define OCTAVE(n)                                                                                  \
    PART_UP_TO("canceller/" #n, HOME_CANCELLER, struct canceller_state, octaves[n],                \
               octaves[n].search),                                                                 \
        CANCELLER("canceller/" #n "/search", octaves[n].search),                                   \
        CANCELLER("canceller/" #n "/learner", octaves[n].learner)

static const struct state_part parts[] = {
    WHOLE("admittance/motion", admittance.motion),
    WHOLE("admittance/filtered", admittance.filtered),
    UP_TO("admittance", admittance.filters_started, admittance.glide),
    UP_TO("admittance/glide", admittance.glide, admittance.glide.gains),
    WHOLE("admittance/glide/gains", admittance.glide.gains),
    REST("admittance/glide/carries", admittance.glide.mass, admittance.glide),
    WHOLE("admittance/canceller_glide", admittance.canceller_glide),
    WHOLE("admittance/smooth", admittance.smooth),
    REST("admittance/contact", admittance.stops_at_once, admittance),
    WHOLE("actuator/next", actuator.next),
    REST("actuator", actuator.mode, actuator),
    WHOLE("sensor", sensor),
    WHOLE("oscillation", oscillation),
    WHOLE("contact", contact),
    WHOLE("payload", payload),
    WHOLE("force_control", force_control),
    UP_TO("stabilizer", stabilizer, stabilizer.swing),
    WHOLE("stabilizer/swing", stabilizer.swing),
    WHOLE("stabilizer/tremor", stabilizer.tremor),
    CANCELLER("canceller", ticks),
    CANCELLER("canceller/playback", playback),
    OCTAVE(0),
    OCTAVE(1),
    OCTAVE(2),
    OCTAVE(3),
    OCTAVE(4),
    OCTAVE(5),
    OCTAVE(6),
    {"world", HOME_WORLD, 0, sizeof(struct world_state)},
    {0},
};

static void *home(const struct unit *unit, int which, bool even_unused)
{
    const struct axis *axis = unit->state;
    const struct axis_plan *plan = plan_of(unit->config);
    if (which == HOME_WORLD)
        return even_unused || plan->has_world ? &axis->history->world : NULL;
    bool is_used =
        plan->canceller.enable || canceller_is_gliding(&axis->admittance.canceller_glide);
    return even_unused || is_used ? &axis->history->canceller : NULL;
}

static bool is_sound(const struct unit *unit)
{
    int64_t mode = ((const struct axis *)unit->state)->actuator.mode;
    return (uint64_t)mode <= ACTUATOR_RAMPS_DOWN &&
           (mode != ACTUATOR_FOLLOWS_STOP || plan_of(unit->config)->leader >= 0);
}

static const char *block_name(int block)
{
    return block == BLOCK_ADMITTANCE ? "admittance model" : "actuator model";
}

static const char *const motion[] = {"position", "velocity", "acceleration", NULL};

static const struct status_row status[] = {
    {.key = "enabled", .slot = SLOT(out.admittance.enabled)},
    {.key = "force", .slot = SLOT(out.admittance.sensed_force)},
    {.key = "setpoint", .slot = SLOT(out.admittance.setpoint), .members = motion},
    {.key = "actuator", .slot = SLOT(out.actuator), .members = motion},
    {.key = "taring", .slot = SLOT(out.sensor.taring)},
    {0},
};

const struct unit_kind axis_kind = {
    .name = "axis",
    .list = {.key = "axes",
             .members = axis_rows,
             .size = sizeof(struct axis_config),
             .max = MAX_AXES,
             .help = "The list of axes, each with a name and a model"},
    .connect_offset = offsetof(struct axis_config, connect),
    .signals = &axis_signal_table,
    .status = status,
    .first_register = 1000,
    .register_count = 100,
    .block_name = block_name,
    .create = create,
    .destroy = destroy,
    .place = axes_place,
    .run = run,
    .stop = stop,
    .at_rest = at_rest,
    .step = step,
    .cause_remains = cause_remains,
    .needs_nothing_held = axis_needs_nothing_held,
    .refuses = refuses,
    .explain_refusal = explain_refusal,
    .would_overrun = would_overrun,
    .retune = retune,
    .follow_tunings = follow_tunings,
    .end_glides = end_glides,
    .parts = parts,
    .home_sizes = {sizeof(struct axis), [HOME_CANCELLER] = sizeof(struct canceller_state),
                   [HOME_WORLD] = sizeof(struct world_state)},
    .home = home,
    .is_sound = is_sound,
    .held_words = WORDS_IN(struct held_axis),
    .hold = axis_hold,
    .is_tared = axis_is_tared,
    .drop_tare = axis_drop_tare,
    .holds_tare = axis_holds_tare,
    .restore_tare = axis_restore_tare,
    .restore = axis_restore,
    .motion_limits = axis_motion_limits,
    .whereabouts = axis_whereabouts,
};
