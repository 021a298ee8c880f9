#include <float.h>
#include <stdio.h>
#include <string.h>

#include "admitctl/check/advice.h"
#include "admitctl/check/reach.h"
#include "engine/arm/config.h"

/* A register is too coarse if a motion at this share of the top speed stalls in it for a tick... */
#define SLOW_SHARE 0.01
#define SHORTEST_TICK 1e-3
/* ... or, with no speed limit, if it has fewer steps than this in the travel. */
#define FEWEST_FLOAT_STEPS 1e5
/* An integer's resolution is the drive's own, and is questioned only where the scale looks lost. */
#define FEWEST_COUNTS 100

/* Of the model that a position belongs to. */
struct motion {
    const char *section, *key;
    struct range travel;
    double speed;
};

static double unlimited_as_infinite(double limit)
{
    return fabs(limit) < NO_LIMIT ? limit : copysign(INFINITY, limit);
}

static struct motion arm_motion_of(const struct arm_model *model, int slot)
{
    int joint = arm_signal_table.at[slot].block - FIRST_JOINT_BLOCK;
    if (joint >= 0)
        return (struct motion){"joints",
                               "maxPosition",
                               {model->min_position[joint], model->max_position[joint]},
                               model->ceilings.joint_speed[joint]};
    int member = slot - (slot < ARM_INPUT_COUNT ? ARM_SLOT(in.reference_pose) : ARM_SLOT(out.pose));
    if (member >= 3)
        return (struct motion){"", "rotation", {-1, 1}, model->ceilings.speed[ANGULAR] / 2};

    struct vec3 along = {member == 0, member == 1, member == 2};
    struct range travel = {-arm_reach_along(model, vec3_scale(-1, along)),
                           arm_reach_along(model, along)};
    for (const struct arm_wall *wall = model->walls; wall < model->walls + model->wall_count;
         wall++) {
        if (vec3_dot(wall->outward, along) == 1)
            travel.max = lesser(travel.max, wall->offset);
        if (vec3_dot(wall->outward, along) == -1)
            travel.min = greater(travel.min, -wall->offset);
    }
    return (struct motion){"", "workspace", travel, model->ceilings.speed[LINEAR]};
}

static struct motion motion_of(const struct subject *subject, int slot)
{
    const struct axis_config *axis = subject->axis;
    if (!axis)
        return arm_motion_of(&((const struct arm_config *)subject->unit)->plan.model, slot);
    const struct admittance_model *model = &axis->plan.admittance;
    const struct actuator_params *actuator = &axis->actuator.params;
    if (axis_signal_table.at[slot].block == BLOCK_ACTUATOR)
        return (struct motion){"actuator",
                               "maxDeflection",
                               {actuator->min_deflection, actuator->max_deflection},
                               unlimited_as_infinite(actuator->rate_limit)};
    return (struct motion){
        "admittance", "positionIntegrator", model->position,
        unlimited_as_infinite(greater(-model->gains.velocity.min, model->gains.velocity.max))};
}

static void judge_integer(const struct subject *subject, struct motion motion, const char *place,
                          enum register_type type, double scale)
{
    bool is_signed = type == TYPE_INT16 || type == TYPE_INT32;
    double counts = ldexp(1, 16 * register_width(type)), lowest = is_signed ? -counts / 2 : 0;
    double one = lowest * scale + 0.0, other = (lowest + counts - 1) * scale;
    struct range fits = {lesser(one, other), greater(one, other)}, travel = motion.travel;
    double rounding = fabs(scale) / 2;
    if (travel.min < fits.min - rounding || travel.max > fits.max + rounding)
        advise(subject, motion.section, motion.key,
               "the travel of %g to %g does not fit %s, whose %s at a scale of %g holds %g to %g; "
               "narrow the travel, or change the type or the scale",
               travel.min, travel.max, place, register_type_names[type], scale, fits.min, fits.max);
    else if (travel.max - travel.min < FEWEST_COUNTS * fabs(scale))
        advise(subject, motion.section, motion.key,
               "the travel of %g to %g is too coarse in %s, whose %s moves in steps of %g; give it "
               "a finer scale",
               travel.min, travel.max, place, register_type_names[type], fabs(scale));
}

static void judge_float(const struct subject *subject, struct motion motion, const char *place,
                        double scale)
{
    struct range travel = motion.travel;
    double far = greater(isfinite(travel.min) ? fabs(travel.min) : 0,
                         isfinite(travel.max) ? fabs(travel.max) : 0);
    double step = far > 0 ? ldexp(FLT_EPSILON, ilogb(far / scale)) * fabs(scale) : 0;
    double needed =
        isfinite(motion.speed) && motion.speed > 0
            ? SLOW_SHARE * motion.speed * greater(subject->config->period, SHORTEST_TICK)
            : (travel.max - travel.min) / FEWEST_FLOAT_STEPS;
    if (step > needed)
        advise(subject, motion.section, motion.key,
               "the travel of %g to %g is too coarse in %s, whose float32 moves in steps of %.2g "
               "at its far end; use a float64 or an int32, or bring the travel nearer to 0",
               travel.min, travel.max, place, step);
}

static bool is_position(const struct unit_config *unit, int slot)
{
    return slot < unit_table(unit)->count &&
           (unit_table(unit)->at[slot].flags & (POSITION | WHEREABOUTS)) &&
           unit_has_signal(unit, slot);
}

static void judge_list(const struct subject *subject, const struct list *registers,
                       const char *owner)
{
    for (int i = 0; i < registers->count; i++) {
        const struct register_config *entry = register_at(registers, i);
        struct signal_ref signal = entry->plan.signal;
        if (strcmp(subject->config->engine.units[signal.unit]->name, subject->unit->name) != 0 ||
            !is_position(subject->unit, signal.slot))
            continue;
        char place[NAME_SIZE + 32];
        snprintf(place, sizeof place, "register %d of %s", entry->plan.address, owner);
        struct motion motion = motion_of(subject, signal.slot);
        if (entry->plan.type == TYPE_FLOAT32)
            judge_float(subject, motion, place, entry->scale);
        else if (entry->plan.type != TYPE_FLOAT64)
            judge_integer(subject, motion, place, entry->plan.type, entry->scale);
    }
}

void advise_on_registers(const struct subject *subject)
{
    const struct config *config = subject->config;
    const struct signal_table *table = unit_table(subject->unit);
    for (int slot = table->input_count; config->modbus.present && slot < table->count; slot++)
        if (is_position(subject->unit, slot) && (table->at[slot].flags & IN_MAP))
            judge_float(subject, motion_of(subject, slot), "the standard Modbus map", 1);
    judge_list(subject, &config->modbus.registers, "the Modbus server");
    for (int i = 0; i < config->devices.count; i++)
        judge_list(subject, &config_device(config, i)->writes, config_device(config, i)->name);
}
