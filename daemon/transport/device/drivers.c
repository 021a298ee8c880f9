#include "transport/device/driver.h"

extern const struct device_driver modbus_driver, rdt_driver, robotiq_driver, ur_driver;

static const struct device_driver *const drivers[DEVICE_DRIVER_COUNT] = {
    [DRIVER_MODBUS_TCP] = &modbus_driver,  [DRIVER_MODBUS_RTU] = &modbus_driver,
    [DRIVER_ATI_RDT] = &rdt_driver,        [DRIVER_ONROBOT_RDT] = &rdt_driver,
    [DRIVER_ROBOTIQ_FT] = &robotiq_driver, [DRIVER_UR_RTDE] = &ur_driver,
};

const struct device_driver *device_driver_of(const struct device_config *config)
{
    return drivers[config->driver];
}
