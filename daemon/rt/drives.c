#include "rt/drives.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"

static bool whereabouts_of(const struct engine_config *config, struct signal_ref position,
                           struct signal_ref *input)
{
    const struct unit_kind *kind = config->units[position.unit]->kind;
    return kind->whereabouts && kind->whereabouts(config, position, input);
}

static void add_drive(struct drives *drives, const struct config *config, int device,
                      struct signal_ref signal)
{
    for (const struct drive *other = drives->at; other < drives->at + drives->count; other++)
        if (other->device == device && other->signal.unit == signal.unit &&
            other->signal.slot == signal.slot)
            return;
    struct drive *drive = &drives->at[drives->count++];
    *drive = (struct drive){
        .device = device, .signal = signal, .report_device = NO_REPORT, .confirmed = NAN};

    /* A PLC's reference may be a constant, or a register that it does not use. */
    struct signal_ref input;
    if (!whereabouts_of(&config->engine, signal, &input))
        return;
    const struct route *route = &config->engine.units[input.unit]->plan.routes[input.slot];
    if (route->source >= FIRST_DEVICE_SOURCE) {
        drive->report_device = route->source - FIRST_DEVICE_SOURCE;
        drive->report_value = route->value;
    }
}

union limit_numbers {
    struct motion_limits limits;
    double at[sizeof(struct motion_limits) / sizeof(double)];
};

struct motion_limits drive_limits(const struct drive *drive)
{
    union limit_numbers numbers;
    for (int i = 0; i < COUNT_OF(numbers.at); i++)
        numbers.at[i] = atomic_load(&drive->limits[i]);
    return numbers.limits;
}

static void take_limits(struct drives *drives, const struct engine_config *config)
{
    for (struct drive *drive = drives->at; drive < drives->at + drives->count; drive++) {
        union limit_numbers numbers = {
            config->units[drive->signal.unit]->kind->motion_limits(config, drive->signal)};
        for (int i = 0; i < COUNT_OF(numbers.at); i++)
            atomic_store_explicit(&drive->limits[i], numbers.at[i], memory_order_relaxed);
    }
}

void drives_init(struct drives *drives, const struct config *config)
{
    size_t most = 1;
    for (int device = 0; device < config->devices.count; device++)
        most += config_device(config, device)->writes.count;
    *drives = (struct drives){.at = allocate(most, sizeof *drives->at)};
    for (int device = 0; device < config->devices.count; device++) {
        const struct list *writes = &config_device(config, device)->writes;
        for (int unit = 0; unit < config->engine.unit_count; unit++) {
            for (int i = 0; i < writes->count; i++) {
                struct signal_ref signal = register_at(writes, i)->plan.signal;
                if (signal.unit == unit && slot_is_signal(signal.slot) &&
                    (signal_entry_of(&config->engine, signal)->flags & POSITION))
                    add_drive(drives, config, device, signal);
            }
        }
    }
    take_limits(drives, &config->engine);
}

void drives_free(struct drives *drives)
{
    free(drives->at);
}

void drives_follow_tuning(struct drives *drives, const struct engine *engine)
{
    if (drives->tuning_changes != engine->tuning_changes)
        take_limits(drives, engine->config);
    drives->tuning_changes = engine->tuning_changes;
}

void drives_report(struct drives *drives, int device, const double *values)
{
    for (struct drive *drive = drives->at; drive < drives->at + drives->count; drive++) {
        if (drive->report_device == device && isfinite(values[drive->report_value])) {
            atomic_store(&drive->reported, values[drive->report_value]);
            atomic_store(&drive->reported_at, clock_now());
        }
    }
}

void drives_gather(struct drives *drives, struct input_frame *frame)
{
    for (const struct drive *drive = drives->at; drive < drives->at + drives->count; drive++)
        frame->units[drive->signal.unit].drives_elsewhere = 0;
    for (struct drive *drive = drives->at; drive < drives->at + drives->count; drive++) {
        struct unit_frame *unit = &frame->units[drive->signal.unit];
        if (atomic_load(&drive->has_blocked) && atomic_exchange(&drive->has_blocked, false))
            unit->events |= EVENT_DRIVE_BLOCKED;
        bool is_elsewhere = atomic_load(&drive->is_elsewhere);
        unit->drives_elsewhere |= is_elsewhere ? BIT(FIRST_DEVICE_SOURCE + drive->device) : 0;

        double confirmed =
            unit->commands & BIT(COMMAND_RESET) ? atomic_load(&drive->confirmed) : NAN;
        if (!isnan(confirmed) && (is_elsewhere || !(unit->events & EVENT_DRIVE_KNOWN))) {
            unit->events |= EVENT_DRIVE_KNOWN;
            unit->drive_position = confirmed;
        }
    }
}

static void place(struct drive *drive, double position)
{
    atomic_store(&drive->confirmed, position);
    atomic_store(&drive->is_confirmed_anew, true);
}

void drives_take_placings(struct drives *drives, const struct engine *engine)
{
    for (struct drive *drive = drives->at; drive < drives->at + drives->count; drive++) {
        struct signal_ref input;
        if (!whereabouts_of(engine->config, drive->signal, &input))
            input = drive->signal;
        if (engine->units[input.unit].was_reset_to_reference)
            place(drive, engine_signal(engine, input));
        else if (isnan(atomic_load(&drive->confirmed)) &&
                 engine->units[drive->signal.unit].out->valid)
            place(drive, engine_signal(engine, drive->signal));
    }
}
