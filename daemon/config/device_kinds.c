#include "config/device_kinds.h"

#include <string.h>
#include <strings.h>

#include "config/loader.h"
#include "config/paths.h"

#define LAST_UNIT 247
#define RDT_PORT 49152
#define RTDE_PORT 30004
#define SLOWEST_UR_DEFAULT 10e-3
#define FIRST_FREE_UR_REGISTER 24

bool devices_share_link(const struct device_config *one, const struct device_config *other)
{
    if (one->driver != other->driver)
        return false;
    if (one->driver == DRIVER_MODBUS_RTU)
        return strcmp(one->address, other->address) == 0;
    return one->shares_connection && other->shares_connection &&
           one->endpoint.port == other->endpoint.port &&
           strcasecmp(one->endpoint.host, other->endpoint.host) == 0;
}

static void warn_of_torn_values(struct loader *loader, const char *path,
                                const struct device_config *device)
{
    for (int i = 0; device->write_function == 6 && i < device->writes.count; i++) {
        const struct register_config *entry = register_at(&device->writes, i);
        if (register_width(entry->plan.type) == 1)
            continue;
        loader_warn(loader, path, "writeFunction",
                    "%s is a %s, which FC6 writes in parts; a device that acts on half of it "
                    "jumps. Use a 16-bit type, unless the device waits for the last register",
                    entry->signal, register_type_names[entry->plan.type]);
        return;
    }
}

static bool check_modbus(struct loader *loader, const char *path, struct device_config *device)
{
    if (device->unit > LAST_UNIT && device->unit != 255)
        return REFUSE(loader, path, "unit", "248 to 254 are reserved");
    if (device->write_function != 6 && given_or(device->write_function, 16) != 16)
        return REFUSE(loader, path, "writeFunction", "it must be 6 or 16");
    if (device->reads.count == 0 && device->writes.count == 0)
        return REFUSE(loader, path, "", "a device needs a read list, a write list or both");
    if (!plan_registers(loader, (struct register_list){param_find(device_rows, "read"),
                                                       &device->reads, path, UNSET, 65536, true}) ||
        !plan_registers(loader, (struct register_list){param_find(device_rows, "write"),
                                                       &device->writes, path, UNSET, 65536, false}))
        return false;
    warn_of_torn_values(loader, path, device);
    return true;
}

static bool check_modbus_rtu(struct loader *loader, const char *path, struct device_config *device)
{
    if (device->unit < 1 || device->unit > LAST_UNIT)
        return REFUSE(loader, path, "unit", "on a serial line it must be 1 to 247");
    struct serial_format own = serial_format_of(device);
    for (const struct device_config *other = loader->config->devices.items; other < device;
         other++) {
        struct serial_format format = serial_format_of(other);
        const char *key = own.baud != format.baud             ? "baud"
                          : own.parity != format.parity       ? "parity"
                          : own.stop_bits != format.stop_bits ? "stopBits"
                                                              : NULL;
        if (key && devices_share_link(device, other))
            return REFUSE(loader, path, key, "device %s is on the same line, and has another %s",
                          other->name, key);
    }
    return check_modbus(loader, path, device);
}

static bool check_rdt(struct loader *loader, const char *path, struct device_config *device)
{
    bool has_force = !isnan(device->counts_per_force);
    if (has_force == isnan(device->counts_per_torque))
        return REFUSE(loader, path, has_force ? "countsPerForce" : "countsPerTorque",
                      "give both countsPerForce and countsPerTorque, or neither");
    if (has_force && device->calibration_port != UNSET)
        return REFUSE(loader, path, "calibrationPort",
                      "it is not asked when the counts are given; drop one or the other");
    return true;
}

/* Allows for a rate such as 333.3. */
static bool divides(double rate, double whole)
{
    return rate <= whole && fabs(round(whole / rate) * rate / whole - 1) < 2e-3;
}

static bool check_onrobot(struct loader *loader, const char *path, struct device_config *device)
{
    if (!isnan(device->rate) && !divides(device->rate, 1000))
        return REFUSE(loader, path, "rate",
                      "the box counts in whole milliseconds, so take 1000, 500, 250, 200, 100 ...");
    if (isnan(device->counts_per_force) && isnan(device->counts_per_torque))
        loader_warn(loader, path, "",
                    "the counts that the box reports may not be those of its stream; check a known "
                    "weight with admitctl probe, and give countsPerForce and countsPerTorque");
    return check_rdt(loader, path, device);
}

static bool plan_joint(struct loader *loader, const char *path, struct register_config *entry)
{
    struct signal_ref *signal = &entry->plan.signal;
    if (entry->address != UNSET || entry->type != UNSET || entry->scale != 1)
        return REFUSE(loader, path, "write", "a robot's joint takes a signal alone, in rad");
    if (!config_find_signal(loader->config, entry->signal, signal, loader->error))
        return REFUSE_AS_TOLD(loader, path, "write");
    if (!(signal_entry_of(&loader->config->engine, *signal)->flags & POSITION))
        return REFUSE(loader, path, "write", "%s is not a position setpoint", entry->signal);
    entry->plan.type = TYPE_FLOAT64;
    return true;
}

static bool check_ur(struct loader *loader, const char *path, struct device_config *device)
{
    if (!isnan(device->rate) && !divides(device->rate, 500))
        return REFUSE(loader, path, "rate",
                      "it must divide the robot's cycle of 500 Hz, or 125 Hz on a CB3");
    double tick = loader->config->period;
    if (isnan(device->rate) && tick <= SLOWEST_UR_DEFAULT && divides(1 / tick, 500))
        device->period = tick;
    if (given_or(device->first_register, DEFAULT_FIRST_REGISTER) < FIRST_FREE_UR_REGISTER)
        loader_warn(loader, path, "firstRegister",
                    "a fieldbus holds registers 0 to 23 as soon as it is enabled");
    if (device->writes.count && device->read_only)
        return REFUSE(loader, path, "readOnly", "it has a write list");
    if (device->writes.count && device->writes.count != ROBOT_JOINTS)
        return REFUSE(loader, path, "write", "it needs six positions, from the base to wrist 3");
    for (int i = 0; i < device->writes.count; i++)
        if (!plan_joint(loader, path, (struct register_config *)device->writes.items + i))
            return false;
    return true;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MODBUS_KEYS "unit", "period", "wordOrder", "read", "write", "writeFunction"
#define RDT_KEYS "paces", "frozenAfter", "calibrationPort", "countsPerForce", "countsPerTorque"
#define WRENCH "fx", "fy", "fz", "tx", "ty", "tz"

static const struct device_kind kinds[DEVICE_DRIVER_COUNT] = {
    [DRIVER_MODBUS_TCP] = {.keys = NAMES(MODBUS_KEYS, "anyUnit", "shareConnection"),
                           .port = MODBUS_PORT,
                           .check = check_modbus},
    [DRIVER_MODBUS_RTU] = {.keys = NAMES(MODBUS_KEYS, "baud", "parity", "stopBits"),
                           .check = check_modbus_rtu},
    [DRIVER_ATI_RDT] = {.keys = NAMES(RDT_KEYS),
                        .values = NAMES(WRENCH, "status"),
                        .port = RDT_PORT,
                        .period = 1e-3,
                        .sets_own_rate = true,
                        .check = check_rdt},
    [DRIVER_ONROBOT_RDT] = {.keys = NAMES(RDT_KEYS, "rate", "filter"),
                            .values = NAMES(WRENCH, "status"),
                            .port = RDT_PORT,
                            .period = 1e-3,
                            .sets_own_rate = true,
                            .check = check_onrobot},
    [DRIVER_ROBOTIQ_FT] = {.keys = NAMES("paces", "frozenAfter"),
                           .values = NAMES(WRENCH),
                           .period = 10e-3},
    [DRIVER_UR_RTDE] = {.keys =
                            NAMES("paces", "rate", "firstRegister", "maxLead", "readOnly", "write"),
                        .values = NAMES(WRENCH, "joint1", "joint2", "joint3", "joint4", "joint5",
                                        "joint6", "mayMove", "speedScale"),
                        .port = RTDE_PORT,
                        .period = 2e-3,
                        .is_robot = true,
                        .check = check_ur},
};

const struct device_kind *device_kind_of(const struct device_config *device)
{
    return &kinds[device->driver];
}
