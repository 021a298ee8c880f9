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
#define CANCELLER(name, member)                                                                    \
    SPAN(name, PART_OF_CANCELLER, struct canceller_state, member,                                  \
         END_OF(struct canceller_state, member))
#define OCTAVE(n)                                                                                  \
    SPAN("canceller/" #n, PART_OF_CANCELLER, struct canceller_state, octaves[n],                   \
         offsetof(struct canceller_state, octaves[n].search)),                                     \
        CANCELLER("canceller/" #n "/search", octaves[n].search),                                   \
        CANCELLER("canceller/" #n "/learner", octaves[n].learner)

const struct state_part state_parts[] = {
    UP_TO("supervisor", supervisor, supervisor.age),
    WHOLE("supervisor/age", supervisor.age),
    WHOLE("admittance/motion", admittance.motion),
    WHOLE("admittance/filtered", admittance.filtered),
    UP_TO("admittance", admittance.filters_started, admittance.glide),
    UP_TO("admittance/glide", admittance.glide, admittance.glide.gains),
    WHOLE("admittance/glide/gains", admittance.glide.gains),
    REST("admittance/glide/carries", admittance.glide.mass, admittance.glide),
    WHOLE("admittance/canceller_glide", admittance.canceller_glide),
    WHOLE("actuator/next", actuator.next),
    REST("actuator", actuator.mode, actuator),
    WHOLE("sensor", sensor),
    WHOLE("oscillation", oscillation),
    WHOLE("start", start),
    WHOLE("tare", tare_is_unconfirmed),
    WHOLE("warnings", warnings),
    WHOLE("refusals", refusals),
    CANCELLER("canceller", ticks),
    CANCELLER("canceller/playback", playback),
    OCTAVE(0),
    OCTAVE(1),
    OCTAVE(2),
    OCTAVE(3),
    OCTAVE(4),
    OCTAVE(5),
    OCTAVE(6),
    {"world", PART_OF_WORLD, 0, sizeof(struct world_state)},
};
const int state_part_count = COUNT_OF(state_parts);

/* It is followed by every struct axis, and then by each axis's histories that are in use. */
struct image_head {
    uint64_t axis_count;
    uint64_t cancellers, worlds; /* bit per axis */
};

void snapshot_copy(const struct engine *engine, snapshot_sink *put, void *context)
{
    const struct engine_config *config = engine->config;
    struct image_head head = {.axis_count = config->axis_count};
    for (int axis = 0; axis < config->axis_count; axis++) {
        head.cancellers |= config->axes[axis].plan.canceller.enable ? BIT(axis) : 0;
        head.worlds |= config->axes[axis].world.present ? BIT(axis) : 0;
    }
    put(context, &head, sizeof head);
    put(context, engine->axes, config->axis_count * sizeof *engine->axes);
    FOR_EACH_BIT (axis, head.cancellers | head.worlds) {
        if (head.cancellers & BIT(axis))
            put(context, &engine->histories[axis].canceller, sizeof(struct canceller_state));
        if (head.worlds & BIT(axis))
            put(context, &engine->histories[axis].world, sizeof(struct world_state));
    }
}

static const char *take_if(bool present, const char **next, size_t size)
{
    *next += present ? size : 0;
    return present ? *next - size : NULL;
}

size_t snapshot_encode(const void *image, uint64_t *words)
{
    const struct image_head *head = image;
    const struct axis *axes = (const struct axis *)(head + 1);
    const char *history = (const char *)(axes + head->axis_count);
    uint64_t *out = words;
    for (uint64_t axis = 0; axis < head->axis_count; axis++) {
        const char *homes[HOME_COUNT] = {(const char *)&axes[axis]};
        homes[PART_OF_CANCELLER] =
            take_if(head->cancellers & BIT(axis), &history, sizeof(struct canceller_state));
        homes[PART_OF_WORLD] =
            take_if(head->worlds & BIT(axis), &history, sizeof(struct world_state));
        out = mempcpy(out, &axes[axis].signals, sizeof(union axis_signals));
        for (const struct state_part *part = state_parts; part < state_parts + state_part_count;
             part++) {
            *out++ = homes[part->home] ? part->size / sizeof *out : 0;
            if (homes[part->home])
                out = mempcpy(out, homes[part->home] + part->offset, part->size);
        }
    }
    return out - words;
}

size_t snapshot_size_limit(const struct engine_config *config)
{
    size_t size = sizeof(struct image_head);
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
    void *homes[HOME_COUNT] = {&engine->axes[axis], &engine->histories[axis].canceller,
                               &engine->histories[axis].world};
    memcpy((char *)homes[part->home] + part->offset, words, size < part->size ? size : part->size);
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
        admittance_end_glides(&axis->admittance);
        axis->sensor.glide_ticks_left = 0;
        axis->actuator.glide_ticks_left = 0;
    }
}
