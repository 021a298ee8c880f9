#include "transport/device/writer.h"

#include <float.h>

#include "base/clock.h"
#include "config/device_kinds.h"
#include "transport/modbus/register_codec.h"
#include "transport/modbus/register_value.h"

#define WARNING_SECONDS 10
/* With clock: input, three periods may pass without a tick. */
#define FRESH_PERIODS 4
#define FRESH_MARGIN_NS (20 * NS_PER_MS)
#define PAUSE_INTERVALS 4
/* A robot rides through a few late packets, and starting again from where it is would jolt it. */
#define SHORTEST_STREAM_PAUSE 0.03

static const struct register_config *entry_at(const struct device_writer *writer, int64_t index)
{
    return register_at(&writer->config->writes, (int)index);
}

static const struct unit_config *unit_at(const struct device_writer *writer, int64_t unit)
{
    return writer->exchange->config->engine.units[unit];
}

static unsigned flags_of(const struct device_writer *writer, struct signal_ref signal)
{
    if (!slot_is_signal(signal.slot))
        return signal.slot == SLOT_STATUS_WORD ? TELLS_STATUS : 0;
    return unit_table(unit_at(writer, signal.unit))->at[signal.slot].flags;
}

static uint64_t entries_of(const struct device_writer *writer, unit_mask units)
{
    uint64_t entries = 0;
    for (int i = 0; i < writer->config->writes.count; i++)
        entries |= units & BIT(entry_at(writer, i)->plan.signal.unit) ? BIT(i) : 0;
    return entries;
}

/* Reading the board. */

/* A tick carries no time, but it was posted after the last look that found an older one. */
static int64_t greatest_tick_age(struct device_writer *writer)
{
    int64_t now = clock_now();
    uint64_t tick = board_tick(&writer->exchange->board);
    if (tick != writer->seen_tick)
        writer->posted_after = writer->seen_at;
    writer->seen_tick = tick;
    writer->seen_at = now;
    return now - writer->posted_after;
}

/* Repeating the last velocity of a stuck tick would keep a drive moving, and its watchdog fed. */
static bool await_fresh_tick(struct device_writer *writer, struct error *error)
{
    int64_t period = to_ns(writer->exchange->config->period);
    int64_t fresh = FRESH_PERIODS * period + FRESH_MARGIN_NS;
    int64_t give_up = clock_now() + fresh + to_ns(writer->config->timeout);
    int64_t step = period < NS_PER_MS ? period : NS_PER_MS;
    while (greatest_tick_age(writer) > fresh && !atomic_load(&writer->exchange->at_rest)) {
        if (clock_now() > give_up || atomic_load(&writer->is_cut))
            return FAIL(error, "nothing is written to it, as the tick has stopped advancing");
        sleep_for(step / 2);
    }
    return true;
}

static void find_valid_units(struct device_writer *writer)
{
    view_read(&writer->view, writer->units);
    writer->valid_units = 0;
    FOR_EACH_BIT (unit, writer->units)
        writer->valid_units |= view_status(&writer->view, unit)->valid ? BIT(unit) : 0;
}

/* The gates. */

static struct gate_poll poll_of(const struct device_writer *writer, int64_t unit)
{
    const struct unit_outputs *out = view_status(&writer->view, unit);
    const struct signal_table *table = unit_table(unit_at(writer, unit));
    bool is_disabled = table->enable_slot &&
                       unit_has_signal(unit_at(writer, unit), table->enable_slot) &&
                       view_signals(&writer->view, unit)[table->enable_slot] == 0;
    enum gate_phase phase = !out->valid                    ? PHASE_NOT_VALID
                            : is_disabled                  ? PHASE_AT_REST
                            : out->state == STATE_RUNNING  ? PHASE_RUNNING
                            : out->state == STATE_STOPPING ? PHASE_STOPPING
                                                           : PHASE_AT_REST;
    return (struct gate_poll){clock_now(), writer->config->period, writer->interval,
                              phase,       writer->follows_pause,  true};
}

static double resolution_of(const struct register_config *entry, double value)
{
    return entry->plan.type == TYPE_FLOAT64   ? 0
           : entry->plan.type == TYPE_FLOAT32 ? FLT_EPSILON * fabs(value)
                                              : fabs(entry->scale);
}

/* After a gap, only what the device has said since counts. */
static void take_report(const struct device_writer *writer, const struct gate *gate,
                        struct gate_lane *lane)
{
    const struct drive *drive = lane->drive;
    lane->reported = NAN;
    if (drive->report_device == NO_REPORT)
        return;
    const struct device_config *reporter =
        config_device(writer->exchange->config, drive->report_device);
    int64_t since = writer->began_at - FRESH_MARGIN_NS -
                    to_ns(FRESH_PERIODS * greater(reporter->period, writer->interval));
    if (drive->report_device == writer->device &&
        (gate->has_failed || gate->mode == GATE_CLOSED || writer->follows_pause))
        since = writer->began_at;
    if (atomic_load(&drive->reported_at) >= since)
        lane->reported = atomic_load(&drive->reported);
    lane->resolution +=
        resolution_of(register_at(&reporter->reads, drive->report_value), lane->setpoint.position);
}

/* False if its registers cannot hold the setpoint. */
static bool fill_lane(struct device_writer *writer, const struct gate *gate, struct gate_lane *lane)
{
    struct signal_ref signal = lane->drive->signal;
    const double *now = view_signals(&writer->view, signal.unit) + signal.slot;
    bool has_rates = flags_of(writer, signal) & HAS_RATES, fits = true;
    lane->setpoint = (struct pva){now[0], has_rates ? now[1] : 0, has_rates ? now[2] : 0};
    lane->resolution = 0;
    FOR_EACH_BIT (index, writer->position_entries) {
        const struct register_config *entry = entry_at(writer, index);
        if (entry->plan.signal.unit != signal.unit || entry->plan.signal.slot != signal.slot)
            continue;
        lane->resolution = greater(lane->resolution, resolution_of(entry, now[0]));
        if (!register_holds(now[0], entry->plan.type, entry->scale)) {
            log_limited(
                &writer->saturation_limit, WARNING_SECONDS, LEVEL_WARNING,
                "device %s: %s is %g, which does not fit %s at scale %g, so it is not valid",
                writer->config->name, entry->signal, now[0], register_type_names[entry->plan.type],
                entry->scale);
            fits = false;
        }
    }
    take_report(writer, gate, lane);
    return fits;
}

/* A drive that is refused may still be running at the last velocity that it heard. */
static void apply_gate(struct device_writer *writer, int64_t unit)
{
    const struct gate *gate = &writer->gates[unit];
    const struct signal_table *table = unit_table(unit_at(writer, unit));
    double *signals = view_signals(&writer->view, unit);
    bool is_open = writer->open_units & BIT(unit);
    view_status(&writer->view, unit)->valid = is_open;
    for (int slot = 0; !is_open && slot < table->count; slot++) {
        if (table->at[slot].flags & HAS_RATES)
            signals[slot + 1] = signals[slot + 2] = 0;
        if (table->at[slot].flags & RATE)
            signals[slot] = 0;
    }
    for (const struct gate_lane *lane = gate->lanes;
         is_open && lane < gate->lanes + gate->lane_count; lane++) {
        int slot = lane->drive->signal.slot;
        memcpy(&signals[slot], &lane->offer,
               table->at[slot].flags & HAS_RATES ? sizeof lane->offer : sizeof(double));
    }
}

/* Writing. */

/*
 * The message before may have been slow. A valid unit stays valid; the others keep the status
 * that this poll was planned with, which must not announce setpoints that it leaves out.
 */
static bool refresh(struct device_outbox *outbox, struct error *error)
{
    struct device_writer *writer = (struct device_writer *)outbox;
    if (!await_fresh_tick(writer, error))
        return false;
    view_read(&writer->view, writer->valid_units);
    FOR_EACH_BIT (unit, writer->valid_units)
        apply_gate(writer, unit);
    FOR_EACH_BIT (index, outbox->entries) {
        const struct register_config *entry = entry_at(writer, index);
        struct signal_ref signal = entry->plan.signal;
        double value = register_signal_value(
            unit_table(unit_at(writer, signal.unit)), signal.slot, entry->plan.type,
            view_signals(&writer->view, signal.unit), writer->view.facts.tick);
        if (!register_holds(value, entry->plan.type, entry->scale))
            log_limited(&writer->saturation_limit, WARNING_SECONDS, LEVEL_WARNING,
                        "device %s: %s is %g, which does not fit %s at scale %g, so the nearest "
                        "value is written",
                        writer->config->name, entry->signal, value,
                        register_type_names[entry->plan.type], entry->scale);
        outbox->value[index] = value;
    }
    return true;
}

void device_writer_init(struct device_writer *writer, struct exchange *exchange, int device)
{
    const struct device_config *config = config_device(exchange->config, device);
    *writer = (struct device_writer){.outbox.refresh = refresh,
                                     .config = config,
                                     .device = device,
                                     .exchange = exchange,
                                     .interval = config->period};
    for (int i = 0; i < config->writes.count; i++) {
        writer->units |= BIT(entry_at(writer, i)->plan.signal.unit);
        writer->status_entries |=
            flags_of(writer, entry_at(writer, i)->plan.signal) & TELLS_STATUS ? BIT(i) : 0;
        writer->position_entries |=
            flags_of(writer, entry_at(writer, i)->plan.signal) & POSITION ? BIT(i) : 0;
    }
    view_init(&writer->view, &exchange->board);
    struct gate_lane *lane = writer->lanes;
    for (int i = 0; i < exchange->drives.count; i++) {
        struct drive *drive = &exchange->drives.at[i];
        struct gate *gate = &writer->gates[drive->signal.unit];
        if (drive->device != device)
            continue;
        if (gate->lane_count++ == 0)
            gate->lanes = lane;
        lane++->drive = drive;
    }
}

void device_writer_free(struct device_writer *writer)
{
    view_free(&writer->view);
}

/* A device that is always slower than its period has no gaps, only a longer interval. */
static void time_poll(struct device_writer *writer, bool has_reconnected)
{
    int64_t now = clock_now();
    double taken = to_seconds(now - writer->began_at), longest = PAUSE_INTERVALS * writer->interval;
    writer->follows_pause =
        taken > greater(longest, device_streams(writer->config) ? SHORTEST_STREAM_PAUSE : 0);
    if (!has_reconnected)
        writer->interval =
            greater(writer->interval +
                        (lesser(lesser(taken, writer->last_taken), longest) - writer->interval) / 8,
                    writer->config->period);
    writer->last_taken = taken;
    writer->began_at = now;
}

bool device_writer_begin(struct device_writer *writer, bool has_reconnected)
{
    time_poll(writer, has_reconnected);
    if (has_reconnected)
        writer->delivered_units = 0; /* it may have restarted */
    bool wants_report = false;
    find_valid_units(writer);
    FOR_EACH_BIT (unit, writer->units) {
        struct gate *gate = &writer->gates[unit];
        struct gate_poll poll = poll_of(writer, unit);
        gate->has_failed |= has_reconnected;
        for (int i = 0; i < gate->lane_count; i++)
            wants_report |= gate->lanes[i].drive->report_device == writer->device &&
                            gate_wants_report(gate, &poll);
    }
    return wants_report;
}

static void plan_outbox(struct device_writer *writer, struct gate_poll *polls)
{
    find_valid_units(writer);
    writer->open_units = 0;
    FOR_EACH_BIT (unit, writer->units) {
        struct gate *gate = &writer->gates[unit];
        polls[unit] = poll_of(writer, unit);
        for (int i = 0; i < gate->lane_count; i++)
            polls[unit].fits &= fill_lane(writer, gate, &gate->lanes[i]);
        writer->open_units |= gate_decide(gate, &polls[unit]) ? BIT(unit) : 0;
    }
    struct device_outbox *outbox = &writer->outbox;
    outbox->delivered = 0;
    outbox->entries = writer->status_entries | entries_of(writer, writer->open_units) |
                      (entries_of(writer, writer->valid_units) & ~writer->position_entries);
    /* A drive that is told "valid" first would act on whatever its setpoint registers held. */
    uint64_t fresh = entries_of(writer, writer->open_units & ~writer->delivered_units);
    outbox->leading = fresh & writer->status_entries ? fresh & ~writer->status_entries : 0;
}

enum device_outcome device_writer_send(struct device_writer *writer,
                                       const struct device_driver *driver, void *handle,
                                       struct error *error)
{
    bool at_rest = atomic_load(&writer->exchange->at_rest);
    if (writer->units && !await_fresh_tick(writer, error))
        return DEVICE_WITHHELD;
    struct gate_poll polls[MAX_UNITS];
    plan_outbox(writer, polls);
    struct device_outbox *outbox = &writer->outbox;
    enum device_outcome outcome = driver->write(handle, outbox, error);

    writer->delivered_units &= writer->open_units;
    FOR_EACH_BIT (unit, writer->units) {
        uint64_t missing = entries_of(writer, BIT(unit)) & outbox->entries & ~outbox->delivered;
        gate_settle(&writer->gates[unit], &polls[unit],
                    !(missing & (writer->position_entries | writer->status_entries)));
        writer->delivered_units |= missing ? 0 : writer->open_units & BIT(unit);
    }
    writer->delivered_rest = at_rest && outcome == DEVICE_DONE && !device_writer_catches_up(writer);
    return outcome;
}

bool device_writer_catches_up(const struct device_writer *writer)
{
    FOR_EACH_BIT (unit, writer->units)
        if (writer->gates[unit].mode == GATE_CATCHING_UP)
            return true;
    return false;
}

bool device_writer_owes_rest(struct device_writer *writer)
{
    if (writer->delivered_rest || !atomic_load(&writer->exchange->at_rest))
        return false;
    find_valid_units(writer);
    return writer->valid_units;
}
