#include "transport/device/writer.h"

#include <math.h>

#include "base/clock.h"
#include "transport/modbus/register_codec.h"
#include "transport/modbus/register_value.h"

#define WARNING_SECONDS 10
/* With clock: input, three periods may pass without a tick. */
#define FRESH_PERIODS 4
#define FRESH_MARGIN_NS (20 * NS_PER_MS)

static bool tells_status(int slot)
{
    return slot == SLOT_STATUS_WORD || slot == SLOT(out.state) || slot == SLOT(out.fault) ||
           slot == SLOT(out.valid) || slot == SLOT(out.running) || slot == SLOT(out.faulted);
}

static bool is_position(int slot)
{
    return slot == SLOT(out.admittance.setpoint.position) || slot == SLOT(out.actuator.position) ||
           slot == SLOT(in.actuator.demand);
}

static const struct register_config *entry_at(const struct device_writer *writer, int64_t index)
{
    return register_at(&writer->link->config->writes, (int)index);
}

static uint64_t entries_of(const struct device_writer *writer, uint64_t axes)
{
    uint64_t entries = 0;
    for (int i = 0; i < writer->link->config->writes.count; i++)
        entries |= axes & BIT(entry_at(writer, i)->plan.signal.axis) ? BIT(i) : 0;
    return entries;
}

void device_writer_init(struct device_writer *writer, struct device_link *link,
                        const struct exchange *exchange)
{
    *writer = (struct device_writer){.link = link, .exchange = exchange};
    for (int i = 0; i < link->config->writes.count; i++) {
        struct signal_ref signal = entry_at(writer, i)->plan.signal;
        writer->axes |= BIT(signal.axis);
        writer->status_entries |= tells_status(signal.slot) ? BIT(i) : 0;
        writer->position_entries |= is_position(signal.slot) ? BIT(i) : 0;
    }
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
    int64_t give_up = clock_now() + fresh + to_ns(writer->link->config->timeout);
    int64_t step = period < NS_PER_MS ? period : NS_PER_MS;
    while (greatest_tick_age(writer) > fresh && !atomic_load(&writer->exchange->at_rest))
        if (clock_now() > give_up || !device_link_pause(writer->link, step / 2))
            return FAIL(error, "nothing is written to it, as the tick has stopped advancing");
    return true;
}

/*
 * The setpoint ran on through the watchdog's time and the stop, and the drive did not. Sending it
 * would be a step that nobody asked for, so it waits until the fault is cleared.
 */
static bool is_stranded(const struct device_writer *writer, int64_t axis)
{
    int64_t timeout = to_ns(writer->exchange->watchdog_timeouts[axis]);
    return writer->snapshot.axes[axis].out.faulted &&
           ((writer->stranded_axes & BIT(axis)) ||
            (writer->reached_at && timeout > 0 && clock_now() - writer->reached_at > timeout));
}

static void find_valid_axes(struct device_writer *writer)
{
    uint64_t stranded = 0;
    board_read(&writer->exchange->board, writer->axes, &writer->snapshot);
    writer->valid_axes = 0;
    FOR_EACH_BIT (axis, writer->axes) {
        struct axis_outputs *out = &writer->snapshot.axes[axis].out;
        if (is_stranded(writer, axis)) {
            stranded |= BIT(axis);
            out->valid = 0;
        }
        writer->valid_axes |= out->valid ? BIT(axis) : 0;
    }
    writer->stranded_axes = stranded;
}

/* Encoding. */

static double signal_value(const struct device_writer *writer, const struct register_config *entry)
{
    return register_signal_value(entry->plan.signal.slot, entry->plan.type,
                                 writer->snapshot.axes[entry->plan.signal.axis].slot,
                                 writer->snapshot.facts.tick);
}

static void encode(struct device_writer *writer, const struct register_config *entry,
                   uint16_t *registers)
{
    const struct device_config *device = writer->link->config;
    enum register_type type = entry->plan.type;
    double value = signal_value(writer, entry);
    register_encode(value, type, entry->scale, device->word_order, registers);

    double sent = register_decode(registers, type, entry->scale, device->word_order);
    /* Rounding accounts for half a count. */
    if (type != TYPE_FLOAT32 && type != TYPE_FLOAT64 &&
        fabs(sent - value) > 0.501 * fabs(entry->scale))
        log_limited(&writer->saturation_limit, WARNING_SECONDS, LEVEL_WARNING,
                    "device %s: %s is %g, which does not fit %s at scale %g, so %g is written",
                    device->name, entry->signal, value, register_type_names[type], entry->scale,
                    sent);
}

/* Writing. */

static enum device_outcome send_request(struct device_writer *writer,
                                        const struct device_request *request, struct error *error)
{
    if (!await_fresh_tick(writer, error))
        return DEVICE_WITHHELD;
    /*
     * The request before may have been slow. A valid axis stays valid; the others keep the status
     * that this poll was planned with, which must not announce setpoints that it leaves out.
     */
    board_read(&writer->exchange->board, writer->valid_axes, &writer->snapshot);
    uint16_t registers[MODBUS_MAX_WRITE_REGISTERS];
    FOR_EACH_BIT (index, request->entries) {
        const struct register_config *entry = entry_at(writer, index);
        encode(writer, entry, registers + entry->plan.address - request->address);
    }
    return device_link_write(writer->link, request, registers, error);
}

/* An exception does not hold the other requests back: they may carry a ramp to rest. */
static enum device_outcome send_plan(struct device_writer *writer, const struct device_plan *plan,
                                     struct error *error)
{
    enum device_outcome worst = DEVICE_DONE;
    for (int i = 0; i < plan->count && worst <= DEVICE_REFUSED; i++) {
        enum device_outcome outcome = send_request(writer, &plan->requests[i], error);
        worst = outcome > worst ? outcome : worst;
    }
    return worst;
}

static void plan_writes(const struct device_writer *writer, uint64_t entries,
                        struct device_plan *plan)
{
    device_plan_make(plan, &writer->link->config->writes, entries, MODBUS_MAX_WRITE_REGISTERS);
}

static enum device_outcome probe(struct device_writer *writer, struct error *error)
{
    struct device_plan plan;
    plan_writes(writer, BIT(0), &plan);
    return device_link_probe(writer->link, &plan.requests[0], error);
}

static enum device_outcome send_valid_entries(struct device_writer *writer, struct error *error)
{
    /* A stranded drive may still be running at the last velocity that it heard. */
    struct device_plan plan;
    plan_writes(writer,
                writer->status_entries | entries_of(writer, writer->valid_axes) |
                    (entries_of(writer, writer->stranded_axes) & ~writer->position_entries),
                &plan);
    if (plan.count == 0 && writer->link->config->reads.count == 0)
        return probe(writer, error);

    /* A drive that is told "valid" first would act on whatever its setpoint registers held. */
    uint64_t new_entries = entries_of(writer, writer->valid_axes & ~writer->delivered_axes);
    if (plan.count > 1 && (new_entries & writer->status_entries)) {
        struct device_plan setpoints;
        plan_writes(writer, new_entries & ~writer->status_entries, &setpoints);
        enum device_outcome outcome = send_plan(writer, &setpoints, error);
        if (outcome != DEVICE_DONE)
            return outcome;
        writer->delivered_axes = writer->valid_axes;
    }
    return send_plan(writer, &plan, error);
}

enum device_outcome device_writer_poll(struct device_writer *writer, struct error *error)
{
    bool at_rest = atomic_load(&writer->exchange->at_rest);
    find_valid_axes(writer);
    enum device_outcome outcome = send_valid_entries(writer, error);
    if (outcome <= DEVICE_REFUSED)
        writer->reached_at = clock_now();
    if (outcome == DEVICE_DONE) {
        writer->delivered_axes = writer->valid_axes;
        writer->delivered_rest = at_rest;
    }
    return outcome;
}

bool device_writer_owes_rest(struct device_writer *writer)
{
    if (writer->delivered_rest || !atomic_load(&writer->exchange->at_rest))
        return false;
    find_valid_axes(writer);
    return writer->valid_axes;
}
