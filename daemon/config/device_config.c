#include "config/device_config.h"

#include "config/register_rows.h"

static const char *const driver_names[DEVICE_DRIVER_COUNT + 1] = {[DRIVER_MODBUS_TCP] =
                                                                      "modbus-tcp"};

#define OWNER struct register_config
#define DEVICE_ADDRESS_ROW                                                                         \
    ROW("address", INTEGER, OWNER, address), RANGE(0, 65535),                                      \
        .help = "The first register, counted from 0. Omitted: right after the entry before"

static const struct param device_read_rows[] = {
    {TEXT_ROW("name", OWNER, name), .flags = REQUIRED | IDENTIFIER,
     .help = "An axis connects to it as DEVICE/NAME"},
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
     .help = "Differs from every axis's name"},
    {ROW("driver", CHOICE, OWNER, driver), .fallback = "modbus-tcp", .choices = driver_names,
     .help = "The protocol that it speaks"},
    {TEXT_ROW("address", OWNER, address), .flags = REQUIRED,
     .help = "HOST or HOST:PORT; the port is 502 if omitted"},
    {ROW("unit", INTEGER, OWNER, unit), .fallback = "1", RANGE(0, 255),
     .help = "The unit id: 1 to 247, or 0 or 255"},
    {ROW("period", DURATION, OWNER, period), .fallback = "10ms", RANGE(100e-6, 60),
     .help = "How often it is read and written"},
    {ROW("timeout", DURATION, OWNER, timeout), .fallback = "100ms", RANGE(1e-3, 60),
     .help = "How long a whole reply may take"},
    {WORD_ORDER_ROW},
    {REGISTER_LIST("read", reads, device_read_rows, MAX_DEVICE_VALUES), .flags = NAMED_ITEMS,
     .help = "The values that are read from it"},
    {REGISTER_LIST("write", writes, device_write_rows, MAX_DEVICE_VALUES),
     .help = "The signals that are written to its holding registers, while their axis is valid"},
    {0},
};
#undef OWNER
