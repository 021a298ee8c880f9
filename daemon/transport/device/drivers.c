#include "transport/device/driver.h"

extern const struct device_driver modbus_tcp_driver;

static const struct device_driver *const drivers[DEVICE_DRIVER_COUNT] = {
    [DRIVER_MODBUS_TCP] = &modbus_tcp_driver,
};

const struct device_driver *device_driver_of(const struct device_config *config)
{
    return drivers[config->driver];
}
