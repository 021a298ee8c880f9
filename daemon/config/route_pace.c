/* Under clock: input, what triggers the tick: the first unit's client, or a device's stream. */
#include "config/device_kinds.h"
#include "config/loader.h"

static struct device_config *device_at(const struct config *config, int index)
{
    return (struct device_config *)config->devices.items + index;
}

/* A robot comes before a sensor, as it wants a setpoint in each of its own cycles. */
static int stream_of(const struct config *config, const struct unit_config *unit)
{
    int found = UNSET;
    for (int i = 0; i < config->devices.count; i++) {
        const struct device_config *device = config_device(config, i);
        if ((unit->plan.sources & BIT(FIRST_DEVICE_SOURCE + i)) && device_streams(device) &&
            (found == UNSET || device->writes.count > config_device(config, found)->writes.count))
            found = i;
    }
    return found;
}

static bool find_asking_device(struct loader *loader)
{
    struct config *config = loader->config;
    for (int i = 0; i < config->devices.count; i++) {
        char path[FULL_PATH_SIZE];
        if (!config_device(config, i)->asks_to_pace)
            continue;
        path_extend(path, "devices", config_device(config, i)->name);
        if (config->clock != CLOCK_MODE_INPUT)
            return REFUSE(loader, path, "paces", "it needs clock: input");
        if (config->pacing_device != UNSET)
            return REFUSE(loader, path, "paces", "device %s paces the tick already",
                          config_device(config, config->pacing_device)->name);
        config->pacing_device = i;
    }
    return true;
}

bool route_pace(struct loader *loader)
{
    struct config *config = loader->config;
    const struct unit_config *first = config->engine.units[0];
    config->pacing_device = UNSET;
    if (!find_asking_device(loader))
        return false;
    if (config->clock == CLOCK_MODE_INPUT && config->pacing_device == UNSET &&
        first->plan.source == SOURCE_NONE &&
        (config->pacing_device = stream_of(config, first)) == UNSET)
        return REFUSE(loader, "", "clock",
                      "with input, the first unit's client paces the tick, but %s has no source, "
                      "nor a device that streams",
                      first->name);
    if (config->pacing_device == UNSET)
        return true;

    struct device_config *device = device_at(config, config->pacing_device);
    device->paces = true;
    bool is_known = !device_kind_of(device)->sets_own_rate || !isnan(device->rate);
    if (is_known && device->period > config->period * 1.01)
        return REFUSE(
            loader, "", "period",
            "device %s paces the tick, and its readings are %.4g ms apart; with a shorter "
            "period the model would run slow",
            device->name, device->period * 1e3);
    return true;
}
