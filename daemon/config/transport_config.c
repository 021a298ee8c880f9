#include "config/transport_config.h"

const char *const word_order_names[] = {"ABCD", "CDAB", "BADC", "DCBA", NULL};
const char *const register_type_names[] = {"float32", "float64", "int16", "uint16",
                                           "int32",   "uint32",  NULL};
static const char *const driver_names[DEVICE_DRIVER_COUNT + 1] = {[DRIVER_MODBUS_TCP] =
                                                                      "modbus-tcp"};

#define OWNER struct register_config
#define SIGNAL_ROW                                                                                 \
    TEXT_ROW("signal", OWNER, signal),                                                             \
        .flags = REQUIRED, .help = "A signal's path, or AXIS/control, AXIS/status or AXIS/tick"
#define TYPE_ROW                                                                                   \
    ROW("type", CHOICE, OWNER, type),                                                              \
        .choices = register_type_names,                                                            \
        .help = "Omitted: float32 for a quantity, else the signal's own integer type"
#define SCALE_ROW                                                                                  \
    ROW("scale", NUMBER, OWNER, scale), .fallback = "1", ANY_VALUE, .flags = ARITHMETIC,           \
                                        .help = "What one count in the registers is worth; not 0"
#define DEVICE_ADDRESS_ROW                                                                         \
    ROW("address", INTEGER, OWNER, address), RANGE(0, 65535),                                      \
        .help = "The first register, counted from 0. Omitted: right after the entry before"

static const struct param user_register_rows[] = {
    {SIGNAL_ROW},
    {ROW("address", INTEGER, OWNER, address), RANGE(USER_REGISTERS_FIRST, USER_REGISTERS_END - 1),
     .help = "The first register, counted from 0. Omitted: right after the entry before, or 100"},
    {TYPE_ROW},
    {SCALE_ROW},
    {0},
};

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

#define WORD_ORDER_ROW                                                                             \
    ROW("wordOrder", CHOICE, OWNER, word_order),                                                   \
        .fallback = "ABCD", .choices = word_order_names,                                           \
        .help = "The order of a 32-bit value's bytes on the wire, A the most significant"
#define REGISTER_LIST(key, member, rows, most)                                                     \
    ROW(key, LIST, OWNER, member), .members = (rows), .size = sizeof(struct register_config),      \
                                   .max = (most)

#define OWNER struct modbus_config
const struct param modbus_rows[] = {
    {TEXT_ROW("listen", OWNER, listen), .fallback = "127.0.0.1:1502",
     .help = "ADDRESS:PORT, [IPV6]:PORT, or a port alone for loopback"},
    {WORD_ORDER_ROW},
    {ROW("allowWrite", TEXTS, OWNER, allow_write),
     .help = "The addresses or networks that may write. Needed unless listen is a loopback "
             "address"},
    {ROW("allowRead", TEXTS, OWNER, allow_read),
     .help = "Those that may read, beside the writers. Omitted: anyone who can connect"},
    {ROW("maxClients", INTEGER, OWNER, max_clients), .fallback = "128", RANGE(1, 4096),
     .help = "Beyond this many connections the longest idle one makes room"},
    {ROW("priority", INTEGER, OWNER, priority), .fallback = "0", RANGE(0, 98),
     .help = "The SCHED_FIFO priority of the server's thread, below the tick's; 0 is an ordinary "
             "thread"},
    {REGISTER_LIST("registers", registers, user_register_rows,
                   USER_REGISTERS_END - USER_REGISTERS_FIRST),
     .help = "Your own layout of registers 100 to 999"},
    {0},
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

#define OWNER struct shared_memory_config
const struct param shared_memory_rows[] = {
    {ROW("enable", BOOL, OWNER, enable), .fallback = "false", .help = "Serve libadmit clients"},
    {TEXT_ROW("group", OWNER, group),
     .help = "The Unix group whose members may connect. Omitted: the daemon's own"},
    {0},
};
