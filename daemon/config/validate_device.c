#include "config/loader.h"
#include "config/paths.h"

#define LAST_UNIT 247

bool validate_device(struct loader *loader, struct device_config *device)
{
    char path[FULL_PATH_SIZE];
    path_extend(path, "devices", device->name);
    if (config_find_unit(loader->config, device->name, loader->error) >= 0)
        return REFUSE(loader, path, "name", "an axis has this name already");
    if (!endpoint_parse(device->address, MODBUS_PORT, &device->endpoint, loader->error))
        return REFUSE_AS_TOLD(loader, path, "address");
    if (device->unit > LAST_UNIT && device->unit != 255)
        return REFUSE(loader, path, "unit", "248 to 254 are reserved");
    if (device->reads.count == 0 && device->writes.count == 0)
        return REFUSE(loader, path, "", "a device needs a read list, a write list or both");
    return plan_registers(loader,
                          (struct register_list){param_find(device_rows, "read"), &device->reads,
                                                 path, UNSET, 65536, true}) &&
           plan_registers(loader,
                          (struct register_list){param_find(device_rows, "write"), &device->writes,
                                                 path, UNSET, 65536, false});
}
