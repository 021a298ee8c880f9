#include <float.h>
#include <stdio.h>
#include <string.h>

#include "admitctl/check/advice.h"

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

static struct motion motion_of(const struct axis_config *axis, int slot)
{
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

static bool is_position(const struct axis_config *axis, int slot)
{
    return slot < AXIS_SIGNAL_COUNT &&
           (axis_signal_table.at[slot].flags & (POSITION | WHEREABOUTS)) &&
           unit_has_signal(&axis->unit, slot);
}

static void judge_list(const struct subject *subject, const struct list *registers,
                       const char *owner)
{
    for (int i = 0; i < registers->count; i++) {
        const struct register_config *entry = register_at(registers, i);
        struct signal_ref signal = entry->plan.signal;
        if (strcmp(subject->config->engine.units[signal.unit]->name, subject->axis->unit.name) !=
                0 ||
            !is_position(subject->axis, signal.slot))
            continue;
        char place[NAME_SIZE + 32];
        snprintf(place, sizeof place, "register %d of %s", entry->plan.address, owner);
        struct motion motion = motion_of(subject->axis, signal.slot);
        if (entry->plan.type == TYPE_FLOAT32)
            judge_float(subject, motion, place, entry->scale);
        else if (entry->plan.type != TYPE_FLOAT64)
            judge_integer(subject, motion, place, entry->plan.type, entry->scale);
    }
}

void advise_on_registers(const struct subject *subject)
{
    const struct config *config = subject->config;
    for (int slot = AXIS_INPUT_COUNT; config->modbus.present && slot < AXIS_SIGNAL_COUNT; slot++)
        if (is_position(subject->axis, slot) && (axis_signal_table.at[slot].flags & IN_MAP))
            judge_float(subject, motion_of(subject->axis, slot), "the standard Modbus map", 1);
    judge_list(subject, &config->modbus.registers, "the Modbus server");
    for (int i = 0; i < config->devices.count; i++)
        judge_list(subject, &config_device(config, i)->writes, config_device(config, i)->name);
}
