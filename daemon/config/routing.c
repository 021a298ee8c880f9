#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "config/device_kinds.h"
#include "config/kinds.h"
#include "config/loader.h"
#include "config/paths.h"
#include "model/numeric.h"
#include "schema/nearest.h"
#include "schema/units.h"

static bool check_transport(struct loader *loader, const char *prefix, const char *key, int source)
{
    if (source == SOURCE_MODBUS && !loader->config->modbus.present)
        return REFUSE(loader, prefix, key, "there is no Modbus server; add a modbus section");
    if (source == SOURCE_SHM && !loader->config->shared_memory.enable)
        return REFUSE(loader, prefix, key,
                      "shared memory is off; add sharedMemory: {enable: true}");
    return true;
}

static bool choose_source(struct loader *loader, struct unit_config *unit)
{
    bool modbus = loader->config->modbus.present, shm = loader->config->shared_memory.enable;
    unit->plan.source = unit->source;
    if (unit->source != UNSET)
        return check_transport(loader, unit->name, "source", unit->source);
    if (modbus && shm)
        return REFUSE(loader, unit->name, "source",
                      "both transports are configured, so say which one writes this %s: modbus, "
                      "shm or none",
                      unit->kind->name);
    unit->plan.source = modbus ? SOURCE_MODBUS : shm ? SOURCE_SHM : SOURCE_NONE;
    return true;
}

static bool route_from_device(struct loader *loader, int index, const char *value,
                              struct route *route)
{
    const struct device_config *device = config_device(loader->config, index);
    struct nearest nearest = nearest_to(value);
    for (int i = 0; i < device->reads.count; i++) {
        const char *name = register_at(&device->reads, i)->name;
        if (strcmp(name, value) == 0) {
            *route = (struct route){.source = FIRST_DEVICE_SOURCE + index, .value = i};
            return true;
        }
        nearest_offer(&nearest, name);
    }
    if (!nearest.word[0])
        return FAIL(loader->error, "nothing is read from device %s", device->name);
    return FAIL(loader->error, "device %s has no value '%s'; the nearest is '%s'", device->name,
                value, nearest.word);
}

/* An input's own key comes before one for several. `from` is empty if there is neither. */
static struct connection connection_of(const struct unit_config *unit, int slot)
{
    const struct kind_row *row = kind_row_of(unit);
    struct connection connection = {.key = unit_table(unit)->at[slot].path};
    snprintf(connection.from, sizeof connection.from, "%s", unit_connection(unit, slot));
    if (!connection.from[0] && row->bundle)
        row->bundle(unit, slot, &connection);
    return connection;
}

static bool route_input(struct loader *loader, struct unit_config *unit, int slot)
{
    struct unit_plan *plan = &unit->plan;
    struct route *route = &plan->routes[slot];
    struct connection connection = connection_of(unit, slot);
    const char *from = connection.from, *key = connection.key;
    char path[FULL_PATH_SIZE];
    path_extend(path, unit->name, "connect");
    if (!unit_has_signal(unit, slot))
        return REFUSE(loader, path, key, "this %s has no %s", unit->kind->name,
                      unit_block_name(unit, slot));

    plan->connected |= BIT(slot);
    if (strcmp(from, "modbus") == 0 || strcmp(from, "shm") == 0) {
        route->source = *from == 'm' ? SOURCE_MODBUS : SOURCE_SHM;
        return check_transport(loader, path, key, route->source);
    }
    size_t length = strcspn(from, "/");
    int device = config_find_device(loader->config, from, length);
    if (device >= 0)
        return route_from_device(loader, device, from + length + !!from[length], route) ||
               REFUSE_AS_TOLD(loader, path, key);

    if (key != unit_table(unit)->at[slot].path)
        return REFUSE(loader, path, key, "no device is named '%.*s'", (int)length, from);
    route->source = SOURCE_NONE;
    if (!config_find_signal(loader->config, from, &route->signal, loader->error))
        return REFUSE_AS_TOLD(loader, path, key);
    plan->from_signals |= BIT(slot);
    plan->needs |= BIT(route->signal.unit);
    return true;
}

static bool add_devices(struct loader *loader, struct unit_config *unit, int index)
{
    for (int i = 0; i < loader->config->devices.count; i++) {
        const struct device_config *device = config_device(loader->config, i);
        for (int entry = 0; entry < device->writes.count; entry++)
            if (register_at(&device->writes, entry)->plan.signal.unit == index)
                unit->plan.sources |= BIT(FIRST_DEVICE_SOURCE + i);

        double timeout = unit->watchdog.timeout;
        if (!(unit->plan.sources & BIT(FIRST_DEVICE_SOURCE + i)))
            continue;
        unit->plan.device_patience = greater(unit->plan.device_patience, 1 + 2 * device->period);
        if (timeout == 0)
            continue;
        if (timeout <= device->period)
            return REFUSE(loader, unit->name, "watchdog/timeout",
                          "it must be longer than the period of device %s, %s", device->name,
                          duration_format(device->period).text);
        if (!device_streams(device) && timeout <= device->timeout + 2 * device->period)
            loader_warn(loader, unit->name, "watchdog/timeout",
                        "one late reply from device %s will be a fault; to ride through it, stay "
                        "above the device's timeout plus two of its periods",
                        device->name);
    }
    return true;
}

/* A stored tare is in the reading's own units, which these decide. */
static uint32_t force_origin(const struct config *config, int index)
{
    const struct unit_config *unit = config->engine.units[index];
    if (!unit->plan.forces)
        return 0;
    int slot = lowest_bit(unit->plan.forces);
    const struct route *route = &unit->plan.routes[slot];
    double scale = 1;
    if (route->source >= FIRST_DEVICE_SOURCE)
        scale = register_at(&config_device(config, route->source - FIRST_DEVICE_SOURCE)->reads,
                            route->value)
                    ->scale;
    for (int i = 0; route->source == SOURCE_MODBUS && i < config->modbus.registers.count; i++) {
        const struct register_config *entry = register_at(&config->modbus.registers, i);
        if (entry->plan.signal.unit == index && entry->plan.signal.slot == slot)
            scale = entry->scale;
    }
    struct connection connection = connection_of(unit, slot);
    uint64_t hash = hash_bytes(HASH_START, connection.from, strlen(connection.from));
    return (uint32_t)hash_bytes(hash, &scale, sizeof scale);
}

static bool route_unit(struct loader *loader, int index)
{
    struct unit_config *unit = loader->config->engine.units[index];
    struct unit_plan *plan = &unit->plan;
    if (!choose_source(loader, unit))
        return false;

    for (int slot = 0; slot < unit_table(unit)->input_count; slot++) {
        plan->routes[slot].source = plan->source;
        if (connection_of(unit, slot).from[0] && !route_input(loader, unit, slot))
            return false;
        plan->sources |= BIT(plan->routes[slot].source) & ~BIT(SOURCE_NONE);
        if (plan->routes[slot].source < SOURCE_NONE)
            plan->written_by[plan->routes[slot].source] |= BIT(slot);
    }
    plan->force_origin = force_origin(loader->config, index);
    const struct kind_row *row = kind_row_of(unit);
    return (!row->link || row->link(loader, unit)) && add_devices(loader, unit, index);
}

/* Warshall's algorithm: afterwards each mask also holds all that its members hold. */
static void close_over(unit_mask *masks, int count)
{
    for (int via = 0; via < count; via++)
        for (int i = 0; i < count; i++)
            if (masks[i] & BIT(via))
                masks[i] |= masks[via];
}

static void link_units(struct unit_config *const *units, int count)
{
    unit_mask needs[MAX_UNITS] = {0}, faults_with[MAX_UNITS] = {0};
    for (int i = 0; i < count; i++) {
        needs[i] = faults_with[i] = units[i]->plan.needs;
        const char *group = units[i]->supervision.group;
        for (int other = 0; other < count && *group; other++)
            if (strcmp(group, units[other]->supervision.group) == 0)
                faults_with[i] |= BIT(other);
    }
    close_over(needs, count);
    close_over(faults_with, count);

    for (int i = 0; i < count; i++) {
        struct unit_plan *plan = &units[i]->plan;
        plan->needs = needs[i] & ~BIT(i);
        plan->faults_with = faults_with[i] & ~BIT(i);
        /* Units that each stop with the other could never be cleared one at a time. */
        plan->clears_with = BIT(i);
        FOR_EACH_BIT (other, plan->faults_with)
            plan->clears_with |= faults_with[other] & BIT(i) ? BIT(other) : 0;
    }
}

static void warn_if_it_cannot_start(struct loader *loader, const struct unit_config *unit)
{
    const struct unit_plan *plan = &unit->plan;
    if (loader->source->strictness == FOR_MACHINE && plan->source == SOURCE_NONE &&
        !plan->has_start_position && (plan->whereabouts & ~plan->connected))
        loader_warn(loader, unit->name, "startPosition",
                    "no client can report this %s's position, so without a startPosition the "
                    "daemon leaves it waiting",
                    unit->kind->name);
}

bool route_units(struct loader *loader)
{
    struct engine_config *engine = &loader->config->engine;
    for (int i = 0; i < engine->unit_count; i++) {
        if (!route_unit(loader, i))
            return false;
        warn_if_it_cannot_start(loader, engine->units[i]);
    }
    link_units(engine->units, engine->unit_count);
    return true;
}
