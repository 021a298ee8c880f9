#include <string.h>

#include "base/hash.h"
#include "config/loader.h"
#include "config/paths.h"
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

static bool choose_source(struct loader *loader, struct axis_config *axis)
{
    bool modbus = loader->config->modbus.present, shm = loader->config->shared_memory.enable;
    axis->plan.source = axis->source;
    if (axis->source != UNSET)
        return check_transport(loader, axis->name, "source", axis->source);
    if (modbus && shm)
        return REFUSE(loader, axis->name, "source",
                      "both transports are configured, so say which one writes this axis: modbus, "
                      "shm or none");
    axis->plan.source = modbus ? SOURCE_MODBUS : shm ? SOURCE_SHM : SOURCE_NONE;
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

static bool route_input(struct loader *loader, struct axis_config *axis, int slot)
{
    struct axis_plan *plan = &axis->plan;
    struct route *route = &plan->routes[slot];
    const char *from = axis->connect[slot], *key = signal_table[slot].path;
    char path[FULL_PATH_SIZE];
    path_extend(path, axis->name, "connect");
    if (!axis_has_signal(axis, slot))
        return REFUSE(loader, path, key, "this axis does not have that model");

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

    route->source = SOURCE_NONE;
    if (!config_find_signal(loader->config, from, &route->signal, loader->error))
        return REFUSE_AS_TOLD(loader, path, key);
    plan->from_signals |= BIT(slot);
    plan->needs |= BIT(route->signal.axis);
    if (slot == SLOT(in.actuator.demand) &&
        route->signal.slot == SLOT(out.admittance.setpoint.position))
        plan->leader = route->signal.axis;
    return true;
}

static bool route_table(struct loader *loader, struct axis_config *axis, int driver,
                        const struct table_params *table, const char *block, const char *key)
{
    if (!table->input[0])
        return true;
    char prefix[FULL_PATH_SIZE], path[FULL_PATH_SIZE];
    path_extend(prefix, axis->name, block);
    path_extend(path, prefix, key);
    struct signal_ref *signal = &axis->plan.drivers[driver];
    if (!config_find_signal(loader->config, table->input, signal, loader->error))
        return REFUSE_AS_TOLD(loader, path, "input");
    axis->plan.driven |= BIT(driver);
    axis->plan.needs |= BIT(signal->axis);
    return true;
}

static bool route_tables(struct loader *loader, struct axis_config *axis)
{
    for (int i = 0; i < ADMITTANCE_TABLE_COUNT; i++)
        if (!route_table(loader, axis, i, &axis->admittance.tables[i], "admittance",
                         admittance_table_key(i)))
            return false;
    return route_table(loader, axis, LOAD_DRIVER, &axis->sensor.load, "sensor", "loadLookup") &&
           route_table(loader, axis, HAND_DRIVER, &axis->world.hand, "world", "hand");
}

static bool add_devices(struct loader *loader, struct axis_config *axis, int index)
{
    for (int i = 0; i < loader->config->devices.count; i++) {
        const struct device_config *device = config_device(loader->config, i);
        for (int entry = 0; entry < device->writes.count; entry++)
            if (register_at(&device->writes, entry)->plan.signal.axis == index)
                axis->plan.sources |= BIT(FIRST_DEVICE_SOURCE + i);

        double timeout = axis->watchdog.timeout;
        if (!(axis->plan.sources & BIT(FIRST_DEVICE_SOURCE + i)))
            continue;
        axis->plan.device_patience = greater(axis->plan.device_patience, 1 + 2 * device->period);
        if (timeout == 0)
            continue;
        if (timeout <= device->period)
            return REFUSE(loader, axis->name, "watchdog/timeout",
                          "it must be longer than the period of device %s, %s", device->name,
                          duration_format(device->period).text);
        if (timeout <= device->timeout + 2 * device->period)
            loader_warn(loader, axis->name, "watchdog/timeout",
                        "one late reply from device %s will be a fault; to ride through it, stay "
                        "above the device's timeout plus two of its periods",
                        device->name);
    }
    return true;
}

/* A stored tare is in the reading's own units, which these decide. */
static uint32_t force_origin(const struct config *config, int index)
{
    const struct axis_config *axis = &config->engine.axes[index];
    int slot = SLOT(in.admittance.measured_torque);
    const struct route *route = &axis->plan.routes[slot];
    double scale = 1;
    if (route->source >= FIRST_DEVICE_SOURCE)
        scale = register_at(&config_device(config, route->source - FIRST_DEVICE_SOURCE)->reads,
                            route->value)
                    ->scale;
    for (int i = 0; route->source == SOURCE_MODBUS && i < config->modbus.registers.count; i++) {
        const struct register_config *entry = register_at(&config->modbus.registers, i);
        if (entry->plan.signal.axis == index && entry->plan.signal.slot == slot)
            scale = entry->scale;
    }
    uint64_t hash = hash_bytes(HASH_START, axis->connect[slot], strlen(axis->connect[slot]));
    return (uint32_t)hash_bytes(hash, &scale, sizeof scale);
}

static bool route_axis(struct loader *loader, int index)
{
    struct axis_config *axis = &loader->config->engine.axes[index];
    struct axis_plan *plan = &axis->plan;
    plan->leader = -1;
    if (!choose_source(loader, axis))
        return false;

    for (int slot = 0; slot < INPUT_COUNT; slot++) {
        plan->routes[slot].source = plan->source;
        if (axis->connect[slot][0] && !route_input(loader, axis, slot))
            return false;
        plan->sources |= BIT(plan->routes[slot].source) & ~BIT(SOURCE_NONE);
    }
    plan->force_origin = force_origin(loader->config, index);
    return route_tables(loader, axis) && add_devices(loader, axis, index);
}

/* Warshall's algorithm: afterwards each mask also holds all that its members hold. */
static void close_over(uint64_t *masks, int count)
{
    for (int via = 0; via < count; via++)
        for (int i = 0; i < count; i++)
            if (masks[i] & BIT(via))
                masks[i] |= masks[via];
}

static void link_axes(struct axis_config *axes, int count)
{
    uint64_t needs[MAX_AXES] = {0}, faults_with[MAX_AXES] = {0};
    for (int i = 0; i < count; i++) {
        needs[i] = faults_with[i] = axes[i].plan.needs;
        const char *group = axes[i].supervision.group;
        for (int other = 0; other < count && *group; other++)
            if (strcmp(group, axes[other].supervision.group) == 0)
                faults_with[i] |= BIT(other);
    }
    close_over(needs, count);
    close_over(faults_with, count);

    for (int i = 0; i < count; i++) {
        struct axis_plan *plan = &axes[i].plan;
        plan->needs = needs[i] & ~BIT(i);
        plan->faults_with = faults_with[i] & ~BIT(i);
        /* Axes that each stop with the other could never be cleared one at a time. */
        plan->clears_with = BIT(i);
        FOR_EACH_BIT (other, plan->faults_with)
            plan->clears_with |= faults_with[other] & BIT(i) ? BIT(other) : 0;
    }
}

static void warn_if_it_cannot_start(struct loader *loader, const struct axis_config *axis)
{
    if (loader->source->strictness == FOR_MACHINE && axis->admittance.present &&
        axis->plan.source == SOURCE_NONE && isnan(axis->start_position) &&
        !(axis->plan.connected & BIT(SLOT(in.admittance.reference.position))))
        loader_warn(loader, axis->name, "startPosition",
                    "no client can report this axis's position, so without a startPosition the "
                    "daemon leaves it waiting");
}

bool route_axes(struct loader *loader)
{
    struct engine_config *engine = &loader->config->engine;
    for (int i = 0; i < engine->axis_count; i++) {
        if (!route_axis(loader, i))
            return false;
        warn_if_it_cannot_start(loader, &engine->axes[i]);
    }
    link_axes(engine->axes, engine->axis_count);

    if (loader->config->clock == CLOCK_MODE_INPUT && engine->axes[0].plan.source == SOURCE_NONE)
        return REFUSE(loader, "", "clock",
                      "with input, the first axis's client paces the tick, but %s has no source",
                      engine->axes[0].name);
    return true;
}
