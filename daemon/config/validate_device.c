#include <stdio.h>
#include <string.h>

#include "config/device_kinds.h"
#include "config/loader.h"
#include "config/paths.h"
#include "schema/value.h"

static const char *const common_keys[] = {"name", "driver", "address", "timeout", "priority", NULL};

static bool is_among(const char *key, const char *const *keys)
{
    while (*keys && strcmp(*keys, key) != 0)
        keys++;
    return *keys;
}

static bool differs(const struct param *row, const void *one, const void *other)
{
    if (row->type == PARAM_LIST)
        return ((const struct list *)param_field(row, one))->count > 0;
    struct buffer first = {0}, second = {0};
    value_format(row, param_field(row, one), &first);
    value_format(row, param_field(row, other), &second);
    bool same = strcmp(buffer_text(&first), buffer_text(&second)) == 0;
    buffer_free(&first);
    buffer_free(&second);
    return !same;
}

/* Another driver's key may stand at its default, as `dump` writes it. */
static bool check_keys(struct loader *loader, const char *path, const struct device_config *device)
{
    const char *const *keys = device_kind_of(device)->keys;
    struct device_config untouched = {0};
    param_set_defaults(param_find(config_root.members, "devices"), &untouched);
    for (const struct param *row = device_rows; row->key; row++) {
        if (is_among(row->key, common_keys) || is_among(row->key, keys) ||
            !differs(row, device, &untouched))
            continue;
        struct buffer own = {0};
        for (const char *const *key = keys; *key; key++)
            buffer_printf(&own, "%s%s", key == keys ? "" : ", ", *key);
        loader_complain(loader, path, row->key, "driver %s has no such key; its own are %s",
                        driver_names[device->driver], buffer_text(&own));
        buffer_free(&own);
        return false;
    }
    return true;
}

static bool check_address(struct loader *loader, const char *path, struct device_config *device)
{
    const char *driver = driver_names[device->driver];
    bool is_path = device->address[0] == '/';
    if (device_is_serial(device))
        return is_path || REFUSE(loader, path, "address",
                                 "driver %s needs the full path of a serial port, such as "
                                 "/dev/ttyUSB0 or one in /dev/serial/by-id",
                                 driver);
    if (is_path)
        return REFUSE(loader, path, "address",
                      "driver %s needs a host; a serial port is for modbus-rtu or robotiq-ft",
                      driver);
    return endpoint_parse(device->address, device_kind_of(device)->port, &device->endpoint,
                          loader->error) ||
           REFUSE_AS_TOLD(loader, path, "address");
}

/* A sensor has one stream, and a robot's registers have one writer. */
static bool check_sole_user(struct loader *loader, const char *path,
                            const struct device_config *device)
{
    for (const struct device_config *other = loader->config->devices.items; other < device; other++)
        if ((device_streams(device) || device_streams(other)) &&
            (device_is_serial(device) || device->driver == other->driver) &&
            strcmp(device->address, other->address) == 0)
            return REFUSE(loader, path, "address",
                          "device %s has this address already; any number of inputs can be "
                          "connected to that one",
                          other->name);
    return true;
}

static void plan_values(struct device_config *device)
{
    const struct device_kind *kind = device_kind_of(device);
    device->period = !device_streams(device) ? device->poll_period
                     : isnan(device->rate)   ? kind->period
                                             : 1 / device->rate;
    device->writes = device->write_list;
    device->reads = kind->values ? (struct list){device->offered, 0} : device->read_list;
    for (const char *const *name = kind->values; name && *name; name++) {
        struct register_config *value = &device->offered[device->reads.count++];
        *value = (struct register_config){.scale = 1, .plan.type = TYPE_FLOAT64};
        snprintf(value->name, sizeof value->name, "%s", *name);
    }
}

bool validate_device(struct loader *loader, struct device_config *device)
{
    const struct device_kind *kind = device_kind_of(device);
    char path[FULL_PATH_SIZE];
    path_extend(path, "devices", device->name);
    if (config_find_unit(loader->config, device->name, loader->error) >= 0)
        return REFUSE(loader, path, "name", "an axis or arm has this name already");
    if (!check_keys(loader, path, device) || !check_address(loader, path, device) ||
        !check_sole_user(loader, path, device))
        return false;
    if (device->priority >= loader->config->realtime.priority)
        return REFUSE(loader, path, "priority", "it must be below realtime/priority, %d",
                      loader->config->realtime.priority);

    plan_values(device);
    if (device_streams(device) && device->timeout < 2 * device->period)
        return REFUSE(loader, path, "timeout", "it must span two readings, which are %.4g ms apart",
                      device->period * 1e3);
    return !kind->check || kind->check(loader, path, device);
}
