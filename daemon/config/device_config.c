#include "config/device_config.h"

#include "config/register_rows.h"

const char *const driver_names[DEVICE_DRIVER_COUNT + 1] = {
    [DRIVER_MODBUS_TCP] = "modbus-tcp", [DRIVER_MODBUS_RTU] = "modbus-rtu",
    [DRIVER_ATI_RDT] = "ati-rdt",       [DRIVER_ONROBOT_RDT] = "onrobot-rdt",
    [DRIVER_ROBOTIQ_FT] = "robotiq-ft", [DRIVER_UR_RTDE] = "ur-rtde",
};

#define OWNER struct register_config
#define DEVICE_ADDRESS_ROW                                                                         \
    ROW("address", INTEGER, OWNER, address), RANGE(0, 65535),                                      \
        .help = "The first register, counted from 0. Omitted: right after the entry before"

static const struct param device_read_rows[] = {
    {TEXT_ROW("name", OWNER, name), .flags = REQUIRED | IDENTIFIER,
     .help = "An axis or arm connects to it as DEVICE/NAME"},
    {DEVICE_ADDRESS_ROW},
    {ROW("table", CHOICE, OWNER, table), .fallback = "holding",
     .choices = (const char *const[]){"holding", "input", NULL},
     .help = "Holding registers are read with FC3, input registers with FC4"},
    {TYPE_ROW},
    {SCALE_ROW},
    {0},
};

static const struct param device_write_rows[] = {
    {SIGNAL_ROW}, {DEVICE_ADDRESS_ROW}, {TYPE_ROW}, {SCALE_ROW}, {0},
};
#undef OWNER

#define OWNER struct device_config
const struct param device_rows[] = {
    {TEXT_ROW("name", OWNER, name), .flags = REQUIRED | IDENTIFIER,
     .help = "Differs from the name of every axis and arm"},
    {ROW("driver", CHOICE, OWNER, driver), .fallback = "modbus-tcp", .choices = driver_names,
     .help = "The protocol that it speaks"},
    {TEXT_ROW("address", OWNER, address), .flags = REQUIRED,
     .help = "HOST or HOST:PORT, with the protocol's usual port if omitted; or a serial port"},
    {ROW("unit", INTEGER, OWNER, unit), .fallback = "1", RANGE(0, 255),
     .help = "Modbus: the unit id, 1 to 247; on TCP also 0 or 255"},
    {ROW("period", DURATION, OWNER, poll_period), .fallback = "10ms", RANGE(100e-6, 60),
     .help = "Modbus: how often it is read and written"},
    {ROW("timeout", DURATION, OWNER, timeout), .fallback = "100ms", RANGE(1e-3, 60),
     .help = "How long a whole reply may take, or a stream may be silent"},
    {ROW("priority", INTEGER, OWNER, priority), RANGE(0, 98),
     .help = "The SCHED_FIFO priority of its thread, below the tick's; 0 is an ordinary thread. "
             "Omitted: 0 for Modbus, and one below the tick's for a stream"},
    {WORD_ORDER_ROW},
    {REGISTER_LIST("read", read_list, device_read_rows, MAX_DEVICE_VALUES), .flags = NAMED_ITEMS,
     .help = "Modbus: the values that are read from it"},
    {REGISTER_LIST("write", write_list, device_write_rows, MAX_DEVICE_VALUES),
     .help = "The signals that are written to its holding registers, while their unit is valid. "
             "For ur-rtde without an arm: six positions"},
    {ROW("writeFunction", INTEGER, OWNER, write_function), RANGE(6, 16),
     .help = "Modbus: 6 writes one register at a time. Omitted: 16"},
    {ROW("anyUnit", BOOL, OWNER, any_unit), .fallback = "false",
     .help = "modbus-tcp: accept a reply with another unit id, as some gateways give"},
    {ROW("shareConnection", BOOL, OWNER, shares_connection), .fallback = "false",
     .help = "modbus-tcp: take turns on one connection with the other devices at this address "
             "that set it"},
    {ROW("baud", INTEGER, OWNER, serial.baud), .unit = "bit/s", RANGE(300, 12e6),
     .help = "modbus-rtu: the line's speed. Omitted: 19200"},
    {ROW("parity", CHOICE, OWNER, serial.parity),
     .choices = (const char *const[]){"none", "even", "odd", NULL},
     .help = "modbus-rtu: the parity bit. Omitted: none"},
    {ROW("stopBits", INTEGER, OWNER, serial.stop_bits), RANGE(1, 2),
     .help = "modbus-rtu: the number of stop bits. Omitted: 1"},
    {ROW("paces", BOOL, OWNER, asks_to_pace), .fallback = "false",
     .help = "A stream: under clock: input its readings trigger the tick, even beside a client"},
    {ROW("rate", NUMBER, OWNER, rate), .unit = "Hz", RANGE(1, 1000),
     .help = "onrobot-rdt, ur-rtde: readings a second. Omitted: as the box is set, or one for each "
             "tick as far as the robot's cycle allows"},
    {ROW("frozenAfter", DURATION, OWNER, frozen_after), RANGE(0, 60),
     .help = "A force sensor: six values that do not change for this long are a failure; 0 is "
             "off. Omitted: 250ms"},
    {ROW("calibrationPort", INTEGER, OWNER, calibration_port), RANGE(1, 65535),
     .help = "ati-rdt, onrobot-rdt: the TCP port that gives the counts and units. Omitted: 49151"},
    {ROW("countsPerForce", NUMBER, OWNER, counts_per_force), .unit = "1/N", RANGE(1e-3, LARGEST),
     .flags = ARITHMETIC, .help = "ati-rdt, onrobot-rdt: counts for 1 N. Omitted: it is asked"},
    {ROW("countsPerTorque", NUMBER, OWNER, counts_per_torque), .unit = "1/(N m)",
     RANGE(1e-3, LARGEST), .flags = ARITHMETIC,
     .help = "ati-rdt, onrobot-rdt: counts for 1 N m. Omitted: it is asked"},
    {ROW("filter", CHOICE, OWNER, filter),
     .choices =
         (const char *const[]){"none", "500Hz", "150Hz", "50Hz", "15Hz", "5Hz", "1.5Hz", NULL},
     .help = "onrobot-rdt: the box's low-pass filter. Omitted: as it is set"},
    {ROW("firstRegister", INTEGER, OWNER, first_register), RANGE(0, 42),
     .help = "ur-rtde: the number of the integer input register for the counter, and of the first "
             "of six double ones for the joints. Omitted: 24"},
    {ROW("maxLead", NUMBER, OWNER, max_lead), .unit = "rad", RANGE(0.01, 1), .flags = ARITHMETIC,
     .help = "ur-rtde: a setpoint this far ahead of its joint is a fault, and from a quarter of it "
             "the setpoint waits for the robot. Omitted: 0.2"},
    {ROW("readOnly", BOOL, OWNER, read_only), .fallback = "false",
     .help = "ur-rtde: do not send it the setpoints of the arm that takes its joints"},
    {0},
};
#undef OWNER
