/* The Modbus driver: lists of values, read and written in as few requests as will do. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "transport/device/modbus/link.h"
#include "transport/modbus/register_codec.h"
#include "transport/modbus/register_order.h"

#define WARNING_SECONDS 60

struct modbus_device {
    struct device_link link;
    struct device_plan reads;
    /* A watch has room for as many values as an axis has inputs. */
    struct order_watch order_watches[MAX_DEVICE_VALUES / MAX_INPUTS + 1];
    struct log_limit order_limit;
};

static void *open_device(const struct device_config *config, struct error *error)
{
    struct modbus_device *modbus = allocate(1, sizeof *modbus);
    device_plan_make(&modbus->reads, &config->reads, low_bits(config->reads.count),
                     MODBUS_MAX_READ_REGISTERS);
    if (device_link_open(&modbus->link, config, error))
        return modbus;
    free(modbus);
    return NULL;
}

static void close_device(void *device)
{
    device_link_close(&((struct modbus_device *)device)->link);
    free(device);
}

static void cut_device(void *device)
{
    device_link_cut(&((struct modbus_device *)device)->link);
}

static bool take_turn(void *device)
{
    return device_link_take_turn(&((struct modbus_device *)device)->link);
}

static void end_turn(void *device)
{
    device_link_end_turn(&((struct modbus_device *)device)->link);
}

static bool connect_device(void *device, struct error *error)
{
    return device_link_connect(&((struct modbus_device *)device)->link, error);
}

static bool looks_swapped(struct modbus_device *modbus, int index, const uint16_t *registers)
{
    const struct device_config *device = modbus->link.caller.config;
    struct order_watch *watch = &modbus->order_watches[index / MAX_INPUTS];
    int slot = index % MAX_INPUTS;
    int64_t now = clock_now();
    order_watch_add(watch, slot, registers, register_at(&device->reads, index)->plan.type,
                    device->word_order, now);
    return order_watch_suspects(watch, now) && (watch->suspects & BIT(slot));
}

static double take_value(struct modbus_device *modbus, int index, const uint16_t *registers)
{
    const struct device_config *device = modbus->link.caller.config;
    const struct register_config *entry = register_at(&device->reads, index);
    double value = register_decode(registers, entry->plan.type, entry->scale, device->word_order);
    if (looks_swapped(modbus, index, registers))
        log_limited(&modbus->order_limit, WARNING_SECONDS, LEVEL_WARNING,
                    "device %s: %s reads %g; its word order is probably not %s, so check wordOrder "
                    "and the address",
                    device->name, entry->name, value, word_order_names[device->word_order]);
    return value;
}

static enum device_outcome read_values(void *device, double *values, struct error *error)
{
    struct modbus_device *modbus = device;
    const struct list *reads = &modbus->link.caller.config->reads;
    for (int i = 0; i < modbus->reads.count; i++) {
        const struct device_request *request = &modbus->reads.requests[i];
        uint16_t registers[MODBUS_MAX_READ_REGISTERS];
        enum device_outcome outcome = device_link_read(&modbus->link, request, registers, error);
        if (outcome != DEVICE_DONE)
            return outcome;
        FOR_EACH_BIT (index, request->entries) {
            int offset = register_at(reads, (int)index)->plan.address - request->address;
            values[index] = take_value(modbus, (int)index, registers + offset);
        }
    }
    return DEVICE_DONE;
}

static enum device_outcome send_request(struct device_link *link,
                                        const struct device_request *request,
                                        struct device_outbox *outbox, struct error *error)
{
    if (!outbox->refresh(outbox, error))
        return DEVICE_WITHHELD;
    uint16_t registers[MODBUS_MAX_WRITE_REGISTERS];
    FOR_EACH_BIT (index, request->entries) {
        const struct register_config *entry = register_at(&link->caller.config->writes, (int)index);
        register_encode(outbox->value[index], entry->plan.type, entry->scale,
                        link->caller.config->word_order,
                        registers + entry->plan.address - request->address);
    }
    enum device_outcome outcome = device_link_write(link, request, registers, error);
    outbox->delivered |= outcome == DEVICE_DONE ? request->entries : 0;
    return outcome;
}

/* An exception does not hold the other requests back: they may carry a ramp to rest. */
static enum device_outcome send_plan(struct device_link *link, const struct device_plan *plan,
                                     struct device_outbox *outbox, struct error *error)
{
    enum device_outcome worst = DEVICE_DONE;
    for (int i = 0; i < plan->count && worst <= DEVICE_REFUSED; i++) {
        enum device_outcome outcome = send_request(link, &plan->requests[i], outbox, error);
        worst = outcome > worst ? outcome : worst;
    }
    return worst;
}

static enum device_outcome write_values(void *device, struct device_outbox *outbox,
                                        struct error *error)
{
    struct device_link *link = &((struct modbus_device *)device)->link;
    const struct list *writes = &link->caller.config->writes;
    struct device_plan plan, leading;
    if (!outbox->entries && link->caller.config->reads.count == 0) {
        device_plan_make(&plan, writes, BIT(0), MODBUS_MAX_WRITE_REGISTERS);
        return device_link_probe(link, &plan.requests[0], error);
    }
    /* With FC6 each value is a request of its own, so that its registers are of one tick. */
    int most = link->caller.config->write_function == MODBUS_FC_WRITE_SINGLE_REGISTER
                   ? 1
                   : MODBUS_MAX_WRITE_REGISTERS;
    device_plan_make(&plan, writes, outbox->entries, most);
    device_plan_make(&leading, writes, plan.count > 1 ? outbox->leading : 0, most);
    enum device_outcome outcome = send_plan(link, &leading, outbox, error);
    return outcome == DEVICE_DONE ? send_plan(link, &plan, outbox, error) : outcome;
}

const struct device_driver modbus_driver = {.open = open_device,
                                            .close = close_device,
                                            .cut = cut_device,
                                            .connect = connect_device,
                                            .read = read_values,
                                            .write = write_values,
                                            .take_turn = take_turn,
                                            .end_turn = end_turn};
