/* What the stages of loading share: the configuration so far, and where each value came from. */
#pragma once

#include "config/config.h"
#include "config/document.h"
#include "schema/walk.h"

struct loader {
    const struct config_source *source;
    struct config *config;
    struct error *error;
    bool reading_setting;    /* whose value has no place in the file */
    bool skips_errors;       /* a key that is refused is left out, and the rest are read */
    struct preset *preset;   /* whose keys are being read, or NULL */
    const char *preset_path; /* of the one being checked, which then stands for its unit's name */
    int origin_count;
    struct origin {
        char *path;
        struct place place; /* line 0 for a setting */
    } * origins;
};

void loader_note_origin(struct loader *loader, const char *path, struct place place);
void loader_free_origins(struct loader *loader);

/* Puts "FILE:LINE:COLUMN: path: " before the cause that is in the error. */
void loader_locate(struct loader *loader, struct place place, const char *path);

/* For a key below `prefix`, at its own place or that of the nearest key above it. */
void loader_complain(struct loader *loader, const char *prefix, const char *key, const char *format,
                     ...) PRINTF_LIKE(4, 5);
void loader_warn(struct loader *loader, const char *prefix, const char *key, const char *format,
                 ...) PRINTF_LIKE(4, 5);

#define REFUSE(...) (loader_complain(__VA_ARGS__), false)
/* For a cause that a callee has left in the error. */
#define REFUSE_AS_TOLD(loader, prefix, key) REFUSE(loader, prefix, key, "%s", (loader)->error->text)

/* The stages, in order. */

/* bind.c: YAML into the described structs, each value checked by itself. */
bool bind_document(struct loader *loader, const struct node *root);
bool bind_setting(struct loader *loader, const struct setting *setting);

/* validate_transports.c: values checked against each other. */
bool validate_transports(struct loader *loader);

struct register_list {
    const struct param *row;
    const struct list *entries;
    const char *prefix;
    int first, end; /* first is UNSET if the first entry must state its address */
    bool may_overlap;
};

/* Works out each entry's signal, type and address. */
bool plan_registers(struct loader *loader, struct register_list list);

/* validate_device.c, for validate_transports. */
bool validate_device(struct loader *loader, struct device_config *device);

/* routing.c: connections resolved, and which units wait and stop together. */
bool route_units(struct loader *loader);

/* route_pace.c: what triggers the tick. */
bool route_pace(struct loader *loader);
