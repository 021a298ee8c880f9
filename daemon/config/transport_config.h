/* The parameters of the Modbus server and of shared memory. */
#pragma once

#include "config/address.h"
#include "engine/unit_config.h"

#define MODBUS_PORT 502
#define USER_REGISTERS_FIRST 100
#define USER_REGISTERS_END 1000

enum word_order {
    ORDER_ABCD,
    ORDER_CDAB,
    ORDER_BADC,
    ORDER_DCBA,
};

enum register_type {
    TYPE_FLOAT32,
    TYPE_FLOAT64,
    TYPE_INT16,
    TYPE_UINT16,
    TYPE_INT32,
    TYPE_UINT32,
};

extern const char *const word_order_names[], *const register_type_names[];

static inline int register_width(enum register_type type)
{
    return type == TYPE_FLOAT64 ? 4 : type == TYPE_INT16 || type == TYPE_UINT16 ? 1 : 2;
}

/* Beside the real slots, registers may carry these: AXIS/control, AXIS/status and AXIS/tick. */
enum {
    SLOT_CONTROL_WORD = MAX_SIGNALS,
    SLOT_STATUS_WORD,
    SLOT_TICK,
};

/* False for those three. */
static inline bool slot_is_signal(int slot)
{
    return slot < MAX_SIGNALS;
}

enum register_table {
    TABLE_HOLDING,
    TABLE_INPUT,
};

/* One value in registers: value = registers * scale. */
struct register_config {
    char name[NAME_SIZE];   /* of a value read from a device */
    char signal[PATH_SIZE]; /* of any other */
    int address, type, table;
    double scale;

    /* With the defaults worked out. */
    struct register_plan {
        int address;
        enum register_type type;
        struct signal_ref signal;
    } plan;
};

static inline const struct register_config *register_at(const struct list *registers, int index)
{
    return (const struct register_config *)registers->items + index;
}

struct modbus_config {
    bool present;
    char listen[PATH_SIZE];
    int word_order, max_clients, priority;
    struct texts allow_write, allow_read;
    struct list registers; /* of struct register_config */

    struct modbus_plan {
        struct endpoint listen; /* its host is an IPv4 or IPv6 address */
        struct network writers[MAX_TEXTS], readers[MAX_TEXTS];
    } plan;
};

struct shared_memory_config {
    bool enable;
    char group[NAME_SIZE + 1];
};

extern const struct param modbus_rows[], shared_memory_rows[];
