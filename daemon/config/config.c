#include "config/config.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "config/listing.h"
#include "config/loader.h"

#define OWNER struct realtime_config
static const struct param realtime_rows[] = {
    {ROW("priority", INTEGER, OWNER, priority), .fallback = "80", RANGE(1, 99),
     .help = "The tick thread's SCHED_FIFO priority"},
    {ROW("cpu", INTEGER, OWNER, cpu), RANGE(0, 1023),
     .help = "The CPU for the tick, which the daemon's other threads then avoid. Omitted: any"},
    {ROW("required", BOOL, OWNER, required), .fallback = "true",
     .help = "Refuse to start without SCHED_FIFO and locked memory"},
    {ROW("spin", DURATION, OWNER, spin), .fallback = "0", RANGE(0, 0.01),
     .help = "Wake this much early and busy-wait for the deadline; at most half the period"},
    {0},
};
#undef OWNER

#define OWNER struct recorder_config
static const struct param recorder_rows[] = {
    {ROW("duration", DURATION, OWNER, duration), .fallback = "5s", RANGE(0, 600),
     .help = "How much before a fault a flight record holds; 0 is off"},
    {ROW("keep", INTEGER, OWNER, keep), .fallback = "10", RANGE(1, 1000),
     .help = "How many flight records stay on disk"},
    {ROW("maxMegabytes", INTEGER, OWNER, max_megabytes), .unit = "MiB", .fallback = "32",
     RANGE(1, 1024), .help = "The size of the buffer, and so of one record; it may cut duration"},
    {ROW("diskMegabytes", INTEGER, OWNER, disk_megabytes), .unit = "MiB", RANGE(1, 1048576),
     .help = "The most that all flight records together take. Omitted: 4 times maxMegabytes"},
    {0},
};
#undef OWNER

#define OWNER struct config
static const struct param top_rows[] = {
    {ROW("version", INTEGER, OWNER, version), RANGE(1, LARGEST), .flags = REQUIRED | RESTART,
     .help = "The version of this file's format: 1"},
    {ROW("period", DURATION, OWNER, period), RANGE(50e-6, 1), .flags = REQUIRED | RESTART,
     .help = "The time from one tick to the next, as in 1ms"},
    {ROW("clock", CHOICE, OWNER, clock), .fallback = "internal", .flags = RESTART,
     .choices = (const char *const[]){"internal", "input", NULL},
     .help = "With input, a write of the first axis's heartbeat triggers the tick"},
    {ROW("retuneTime", DURATION, OWNER, retune_time), .fallback = "500ms", RANGE(0, 3600),
     .help = "How long a changed value takes to glide in"},
    {ROW("watch", BOOL, OWNER, watch), .fallback = "false",
     .help = "Reload whenever this file has been saved"},
    {ROW("realtime", GROUP, OWNER, realtime), .members = realtime_rows, .flags = RESTART,
     .help = "The tick thread"},
    {ROW("modbus", GROUP, OWNER, modbus), .members = modbus_rows, .flags = OPTIONAL | RESTART,
     .help = "The Modbus/TCP server. Omitted: none"},
    {ROW("sharedMemory", GROUP, OWNER, shared_memory), .members = shared_memory_rows,
     .flags = RESTART, .help = "Clients on the same machine"},
    {ROW("recorder", GROUP, OWNER, recorder), .members = recorder_rows, .flags = RESTART,
     .help = "The flight recorder"},
    {ROW("devices", LIST, OWNER, devices), .members = device_rows,
     .size = sizeof(struct device_config), RANGE(0, MAX_DEVICES), .flags = NAMED_ITEMS | RESTART,
     .help = "Modbus servers that admitd polls"},
    {ROW("axes", LIST, OWNER, axes), .members = axis_rows, .size = sizeof(struct axis_config),
     RANGE(1, MAX_AXES), .flags = REQUIRED | NAMED_ITEMS | ROOT_ITEMS,
     .help = "The list of axes, each with a name and a model"},
    {0},
};

const struct param config_root = {.key = "", .type = PARAM_GROUP, .members = top_rows};

static bool read_values(struct loader *loader)
{
    const struct config_source *source = loader->source;
    struct config *config = loader->config;
    struct document document;
    struct place where;
    bool ok = document_parse(&document, source->text, source->size, &where, loader->error);
    if (ok)
        ok = bind_document(loader, document.root);
    else
        loader_locate(loader, where, "");
    document_free(&document);

    config->engine = (struct engine_config){config->period, config->axes.count, config->axes.items};
    for (int i = 0; ok && i < source->setting_count; i++)
        ok = bind_setting(loader, &source->settings[i]);
    return ok;
}

/* Defaults are left out, so that a release with a new parameter gives a file the same hash. */
static uint32_t hash_values(const struct config *config)
{
    struct listing listing = listing_of(config);
    uint64_t hash = HASH_START;
    for (int i = 0; i < listing.count; i++) {
        const struct listed *entry = &listing.entries[i];
        if (!entry->is_default) {
            hash = hash_bytes(hash, entry->path, strlen(entry->path) + 1);
            hash = hash_bytes(hash, entry->value, strlen(entry->value) + 1);
        }
    }
    listing_free(&listing);
    return (uint32_t)(hash ^ hash >> 32);
}

static bool validate(struct loader *loader)
{
    struct config *config = loader->config;
    if (config->realtime.spin > config->period / 2)
        return REFUSE(loader, "realtime", "spin",
                      "it must be at most half the period, or the kernel throttles the tick");
    for (int i = 0; i < config->engine.axis_count; i++)
        if (!validate_axis(loader, &config->engine.axes[i]))
            return false;
    if (!validate_transports(loader) || !route_axes(loader))
        return false;
    config->hash = hash_values(config);
    return true;
}

static struct config *load(const struct config_source *source, bool validates, struct error *error)
{
    struct loader loader = {
        .source = source, .config = allocate(1, sizeof(struct config)), .error = error};
    bool ok = read_values(&loader) && (!validates || validate(&loader));
    loader_free_origins(&loader);
    if (ok)
        return loader.config;
    config_free(loader.config);
    return NULL;
}

struct config *config_load(const struct config_source *source, struct error *error)
{
    return load(source, true, error);
}

struct config *config_read_values(const struct config_source *source, struct error *error)
{
    return load(source, false, error);
}

struct config *config_load_file(const char *path, enum strictness strictness, struct error *error)
{
    struct buffer text = {0};
    struct config *config = NULL;
    if (file_read(path, DOCUMENT_MAX_BYTES, &text, error))
        config = config_load(&(struct config_source){.name = path,
                                                     .text = buffer_text(&text),
                                                     .size = text.size,
                                                     .strictness = strictness},
                             error);
    buffer_free(&text);
    return config;
}

void config_free(struct config *config)
{
    if (!config)
        return;
    param_free_lists(&config_root, config);
    buffer_free(&config->warnings);
    free(config);
}
