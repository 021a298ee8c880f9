#include "transport/device/reader.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "transport/modbus/register_codec.h"

#define WARNING_SECONDS 60

void device_reader_init(struct device_reader *reader, struct device_link *link)
{
    const struct list *reads = &link->config->reads;
    *reader = (struct device_reader){.link = link};
    device_plan_make(&reader->plan, reads, low_bits(reads->count), MODBUS_MAX_READ_REGISTERS);
}

static bool looks_swapped(struct device_reader *reader, int index, const uint16_t *registers)
{
    const struct device_config *device = reader->link->config;
    struct order_watch *watch = &reader->order_watches[index / INPUT_COUNT];
    int slot = index % INPUT_COUNT;
    int64_t now = clock_now();
    order_watch_add(watch, slot, registers, register_at(&device->reads, index)->plan.type,
                    device->word_order, now);
    return order_watch_suspects(watch, now) && (watch->suspects & BIT(slot));
}

static double take_value(struct device_reader *reader, int index, const uint16_t *registers)
{
    const struct device_config *device = reader->link->config;
    const struct register_config *entry = register_at(&device->reads, index);
    double value = register_decode(registers, entry->plan.type, entry->scale, device->word_order);
    if (looks_swapped(reader, index, registers))
        log_limited(&reader->order_limit, WARNING_SECONDS, LEVEL_WARNING,
                    "device %s: %s reads %g; its word order is probably not %s, so check wordOrder "
                    "and the address",
                    device->name, entry->name, value, word_order_names[device->word_order]);
    if (!isfinite(value))
        log_limited(&reader->number_limit, WARNING_SECONDS, LEVEL_WARNING,
                    "device %s: %s is not a finite number; an axis that takes its force from it "
                    "counts the device as silent",
                    device->name, entry->name);
    return value;
}

enum device_outcome device_reader_poll(struct device_reader *reader, struct device_inputs *inputs,
                                       struct error *error)
{
    const struct list *reads = &reader->link->config->reads;
    double values[MAX_DEVICE_VALUES];
    for (int i = 0; i < reader->plan.count; i++) {
        const struct device_request *request = &reader->plan.requests[i];
        uint16_t registers[MODBUS_MAX_READ_REGISTERS];
        enum device_outcome outcome = device_link_read(reader->link, request, registers, error);
        if (outcome != DEVICE_DONE)
            return outcome;
        FOR_EACH_BIT (index, request->entries) {
            int offset = register_at(reads, (int)index)->plan.address - request->address;
            values[index] = take_value(reader, (int)index, registers + offset);
        }
    }
    memcpy(inputs->value, values, reads->count * sizeof *values);
    inputs->has_values = true;
    return DEVICE_DONE;
}
