/* The whole configuration: loaded, validated and ready for the tick. Never changed afterwards. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "config/device_config.h"
#include "engine/unit_config.h"

#define CONFIG_VERSION 1

enum clock_mode {
    CLOCK_MODE_INTERNAL,
    CLOCK_MODE_INPUT,
};

struct realtime_config {
    int priority, cpu; /* cpu UNSET: any */
    bool required;
    double spin;
};

struct recorder_config {
    double duration;
    int keep, max_megabytes, disk_megabytes; /* the last may be UNSET */
};

struct config {
    int version;
    double period;
    int clock;
    double retune_time;
    bool watch;
    struct realtime_config realtime;
    struct modbus_config modbus;
    struct shared_memory_config shared_memory;
    struct recorder_config recorder;
    struct list devices;          /* of struct device_config */
    struct list units[MAX_KINDS]; /* a list for each row of unit_kinds */

    struct engine_config engine; /* the same period and units, as the engine takes them */
    int pacing_device;           /* whose readings trigger the tick, or UNSET */
    uint32_t hash;               /* equal for two files that mean the same */
    struct buffer warnings;      /* lines, each with its place: accepted, but worth knowing */
};

/* A group whose members describe a struct config. */
extern const struct param config_root;

/* A value that takes the place of the file's. */
struct setting {
    char *path;
    char *value; /* YAML */
};

enum strictness {
    FOR_MACHINE,    /* velocity limits must be stated */
    FOR_SIMULATION, /* their absence is only a warning */
};

struct config_source {
    const char *name; /* for messages */
    const char *text;
    size_t size;
    enum strictness strictness;
    const struct setting *settings;
    int setting_count;
    const struct config
        *running; /* optional: what it has read from other files is not read again */
};

static inline const struct device_config *config_device(const struct config *config, int index)
{
    return (const struct device_config *)config->devices.items + index;
}
