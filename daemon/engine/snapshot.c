#include "engine/snapshot.h"

#include <string.h>

#include "base/macros.h"

#define END_OF(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))
#define SPAN(name, home, type, first, end)                                                         \
    {                                                                                              \
        name, home, offsetof(type, first), (end)-offsetof(type, first)                             \
    }

/* A whole member; from one member up to another; from one member to the end of what holds it. */
#define WHOLE(name, member)                                                                        \
    SPAN(name, PART_OF_AXIS, struct axis, member, END_OF(struct axis, member))
#define UP_TO(name, first, next)                                                                   \
    SPAN(name, PART_OF_AXIS, struct axis, first, offsetof(struct axis, next))
#define REST(name, first, owner)                                                                   \
    SPAN(name, PART_OF_AXIS, struct axis, first, END_OF(struct axis, owner))
#define HISTORY(name, home, member)                                                                \
    SPAN(name, home, struct axis_history, member, END_OF(struct axis_history, member))
#define OCTAVE(n)                                                                                  \
    SPAN("canceller/" #n, PART_OF_CANCELLER, struct axis_history, canceller.octaves[n],            \
         offsetof(struct axis_history, canceller.octaves[n].search)),                              \
        HISTORY("canceller/" #n "/search", PART_OF_CANCELLER, canceller.octaves[n].search),        \
        HISTORY("canceller/" #n "/learner", PART_OF_CANCELLER, canceller.octaves[n].learner)

const struct state_part state_parts[] = {
    UP_TO("supervisor", supervisor, supervisor.age),
    WHOLE("supervisor/age", supervisor.age),
    WHOLE("admittance/motion", admittance.motion),
    WHOLE("admittance/filtered", admittance.filtered),
    UP_TO("admittance", admittance.filters_started, admittance.glide),
    UP_TO("admittance/glide", admittance.glide, admittance.glide.gains),
    WHOLE("admittance/glide/gains", admittance.glide.gains),
    REST("admittance/glide/carries", admittance.glide.mass, admittance.glide),
    WHOLE("actuator/next", actuator.next),
    REST("actuator", actuator.mode, actuator),
    WHOLE("sensor", sensor),
    WHOLE("oscillation", oscillation),
    WHOLE("warnings", warnings),
    WHOLE("refusals", refusals),
    HISTORY("canceller", PART_OF_CANCELLER, canceller.ticks),
    HISTORY("canceller/playback", PART_OF_CANCELLER, canceller.playback),
    OCTAVE(0),
    OCTAVE(1),
    OCTAVE(2),
    OCTAVE(3),
    OCTAVE(4),
    OCTAVE(5),
    OCTAVE(6),
    HISTORY("world", PART_OF_WORLD, world),
};
const int state_part_count = COUNT_OF(state_parts);

static char *part_in(const struct engine *engine, int axis, const struct state_part *part)
{
    return (part->home == PART_OF_AXIS ? (char *)&engine->axes[axis]
                                       : (char *)&engine->histories[axis]) +
           part->offset;
}

static bool is_in_use(const struct state_part *part, const struct axis_config *axis)
{
    return part->home == PART_OF_AXIS ||
           (part->home == PART_OF_WORLD ? axis->world.present : axis->plan.canceller.enable);
}

void snapshot_save(const struct engine *engine, snapshot_sink *put, void *context)
{
    for (int axis = 0; axis < engine->config->axis_count; axis++) {
        put(context, &engine->axes[axis].signals, sizeof(union axis_signals));
        for (const struct state_part *part = state_parts; part < state_parts + state_part_count;
             part++) {
            uint64_t words =
                is_in_use(part, &engine->config->axes[axis]) ? part->size / sizeof words : 0;
            put(context, &words, sizeof words);
            if (words)
                put(context, part_in(engine, axis, part), part->size);
        }
    }
}

size_t snapshot_size_limit(const struct engine_config *config)
{
    size_t size = 0;
    for (int axis = 0; axis < config->axis_count; axis++)
        size += sizeof(struct axis) + state_part_count * sizeof(uint64_t) +
                (config->axes[axis].admittance.present ? sizeof(struct canceller_state) : 0) +
                (config->axes[axis].world.present ? sizeof(struct world_state) : 0);
    return size;
}

void snapshot_load_part(struct engine *engine, int axis, const struct state_part *part,
                        const uint64_t *words, size_t count)
{
    size_t size = count * sizeof *words;
    memcpy(part_in(engine, axis, part), words, size < part->size ? size : part->size);
}

bool snapshot_is_sound(const struct engine *engine)
{
    for (int i = 0; i < engine->config->axis_count; i++) {
        const struct axis *axis = &engine->axes[i];
        if ((uint64_t)axis->supervisor.state >= STATE_COUNT ||
            (uint64_t)axis->supervisor.fault >= FAULT_COUNT ||
            (uint64_t)axis->actuator.mode > ACTUATOR_RAMPS_DOWN ||
            (axis->actuator.mode == ACTUATOR_FOLLOWS_STOP &&
             engine->config->axes[i].plan.leader < 0))
            return false;
    }
    return true;
}

void snapshot_adopt_tuning(struct engine *engine, const struct engine_config *next)
{
    engine_retune(engine, next);
    for (struct axis *axis = engine->axes; axis < engine->axes + next->axis_count; axis++) {
        axis->admittance.glide.ticks_left = 0;
        axis->sensor.glide_ticks_left = 0;
        axis->actuator.glide_ticks_left = 0;
    }
}
