/* The parameters of a device, and what each driver makes of them. */
#pragma once

#include <math.h>

#include "config/transport_config.h"
#include "model/numeric.h"

#define MAX_DEVICE_VALUES 64
#define MAX_OFFERED_VALUES 16
#define WRENCH_VALUES 6
#define ROBOT_JOINTS 6

enum device_driver_id {
    DRIVER_MODBUS_TCP,
    DRIVER_MODBUS_RTU,
    DRIVER_ATI_RDT,
    DRIVER_ONROBOT_RDT,
    DRIVER_ROBOTIQ_FT,
    DRIVER_UR_RTDE,
    DEVICE_DRIVER_COUNT,
};

/* The places of the values that follow a driver's wrench. */
enum {
    RDT_VALUE_STATUS = WRENCH_VALUES,
    UR_VALUE_JOINTS = WRENCH_VALUES,
    UR_VALUE_MAY_MOVE = UR_VALUE_JOINTS + ROBOT_JOINTS,
    UR_VALUE_SPEED_SCALE,
};

enum parity {
    PARITY_NONE,
    PARITY_EVEN,
    PARITY_ODD,
};

struct serial_format {
    int baud, parity, stop_bits;
};

struct device_config {
    char name[NAME_SIZE];
    int driver;
    char address[256];
    double timeout;
    int priority;

    /* As written. Each driver takes some of these; device_kinds says which. */
    int unit, word_order, write_function;
    double poll_period;
    bool any_unit, shares_connection;
    struct serial_format serial;
    struct list read_list, write_list;
    bool asks_to_pace;
    double rate, frozen_after;
    int calibration_port, filter;
    double counts_per_force, counts_per_torque;
    int first_register;
    double max_lead;
    bool read_only;

    /* Worked out. */
    struct endpoint endpoint;  /* unless the address is a serial port */
    double period;             /* from one poll or reading to the next, as far as it is known */
    bool paces;                /* its readings trigger the tick */
    struct list reads, writes; /* of struct register_config: the lists above, or those below */
    struct register_config offered[MAX_OFFERED_VALUES], joint_setpoints[ROBOT_JOINTS];
};

extern const struct param device_rows[];
extern const char *const driver_names[DEVICE_DRIVER_COUNT + 1];

/* What an omitted key means. These are not the rows' defaults, which every driver would show. */
#define DEFAULT_BAUD 19200
#define DEFAULT_CALIBRATION_PORT 49151
#define DEFAULT_FROZEN_AFTER 0.25
#define DEFAULT_FIRST_REGISTER 24
#define DEFAULT_MAX_LEAD 0.2

static inline int given_or(int value, int otherwise)
{
    return value == UNSET ? otherwise : value;
}

static inline double number_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

static inline struct serial_format serial_format_of(const struct device_config *device)
{
    return (struct serial_format){given_or(device->serial.baud, DEFAULT_BAUD),
                                  given_or(device->serial.parity, PARITY_NONE),
                                  given_or(device->serial.stop_bits, 1)};
}
