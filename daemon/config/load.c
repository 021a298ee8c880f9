#include "config/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "config/kinds.h"
#include "config/listing.h"
#include "config/loader.h"
#include "config/paths.h"
#include "config/presets.h"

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
static const struct param own_rows[] = {
    {ROW("version", INTEGER, OWNER, version), RANGE(1, LARGEST), .flags = REQUIRED | RESTART,
     .help = "The version of this file's format: 1"},
    {ROW("period", DURATION, OWNER, period), RANGE(50e-6, 1), .flags = REQUIRED | RESTART,
     .help = "The time from one tick to the next, as in 1ms"},
    {ROW("clock", CHOICE, OWNER, clock), .fallback = "internal", .flags = RESTART,
     .choices = (const char *const[]){"internal", "input", NULL},
     .help = "With input, a write of the first unit's heartbeat triggers the tick, or a "
             "reading from a device that streams"},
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
     .help = "The sensors, drives and robots that admitd talks to"},
};

/* Those, then a list for each kind of unit. */
static struct param top_rows[COUNT_OF(own_rows) + MAX_KINDS + 1];

__attribute__((constructor)) static void fill_top_rows(void)
{
    struct param *row = mempcpy(top_rows, own_rows, sizeof own_rows);
    int most_units = 0;
    for (int i = 0; unit_kinds[i].kind; i++, row++) {
        const struct unit_kind *kind = unit_kinds[i].kind;
        most_units += (int)kind->list.max;
        if (i == MAX_KINDS || most_units > MAX_UNITS || kind->held_words > MAX_HELD_WORDS) {
            fprintf(stderr, "the kind %s passes MAX_KINDS, MAX_UNITS or MAX_HELD_WORDS\n",
                    kind->name);
            abort();
        }
        *row = kind->list;
        row->type = PARAM_LIST;
        row->members = rows_with_presets(kind);
        row->flags = NAMED_ITEMS | ROOT_ITEMS;
        row->offset = offsetof(struct config, units) + i * sizeof(struct list);
    }
}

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

    config->engine.period = config->period;
    for (int i = 0; unit_kinds[i].kind; i++)
        engine_config_add(&config->engine, unit_kinds[i].kind, config->units[i].items,
                          config->units[i].count);
    if (ok && config->engine.unit_count == 0)
        return REFUSE(
            loader, "", "axes",
            "it is missing or empty, and there are no arms either, so there is nothing to run");
    for (int i = 0; ok && i < config->engine.unit_count; i++) {
        const struct kind_row *row = kind_row_of(config->engine.units[i]);
        ok = !row->read_files || row->read_files(loader, config->engine.units[i]);
    }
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
        if (listed_is_stated(entry)) {
            hash = hash_bytes(hash, entry->path, strlen(entry->path) + 1);
            hash = hash_bytes(hash, entry->value, strlen(entry->value) + 1);
        }
    }
    listing_free(&listing);
    return (uint32_t)(hash ^ hash >> 32);
}

static bool validate_unit(struct loader *loader, int index)
{
    struct unit_config *unit = loader->config->engine.units[index];
    if (config_find_unit(loader->config, unit->name, loader->error) != index)
        return REFUSE(loader, unit->name, "name", "a unit of another kind has this name already");
    return kind_row_of(unit)->validate(loader, unit);
}

static bool validate(struct loader *loader)
{
    struct config *config = loader->config;
    if (config->realtime.spin > config->period / 2)
        return REFUSE(loader, "realtime", "spin",
                      "it must be at most half the period, or the kernel throttles the tick");
    for (int i = 0; i < config->engine.unit_count; i++)
        if (!validate_unit(loader, i))
            return false;
    if (!validate_transports(loader) || !route_units(loader) || !route_pace(loader) ||
        !presets_validate(loader))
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
