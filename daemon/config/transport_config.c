#include "config/transport_config.h"

#include "config/register_rows.h"

const char *const word_order_names[] = {"ABCD", "CDAB", "BADC", "DCBA", NULL};
const char *const register_type_names[] = {"float32", "float64", "int16", "uint16",
                                           "int32",   "uint32",  NULL};

#define OWNER struct register_config
static const struct param user_register_rows[] = {
    {SIGNAL_ROW},
    {ROW("address", INTEGER, OWNER, address), RANGE(USER_REGISTERS_FIRST, USER_REGISTERS_END - 1),
     .help = "The first register, counted from 0. Omitted: right after the entry before, or 100"},
    {TYPE_ROW},
    {SCALE_ROW},
    {0},
};
#undef OWNER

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

#define OWNER struct shared_memory_config
const struct param shared_memory_rows[] = {
    {ROW("enable", BOOL, OWNER, enable), .fallback = "false", .help = "Serve libadmit clients"},
    {TEXT_ROW("group", OWNER, group),
     .help = "The Unix group whose members may connect. Omitted: the daemon's own"},
    {0},
};
