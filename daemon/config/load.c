#include "config/load.h"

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
