#include "config/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/memory.h"

void loader_note_origin(struct loader *loader, const char *path, struct place place)
{
    int count = loader->origin_count++;
    loader->origins = grow_for_one(loader->origins, count, sizeof *loader->origins);
    loader->origins[count] =
        (struct origin){duplicate(path), loader->reading_setting ? (struct place){0} : place};
}

void loader_free_origins(struct loader *loader)
{
    for (int i = 0; i < loader->origin_count; i++)
        free(loader->origins[i].path);
    free(loader->origins);
}

static void locate(const struct loader *loader, struct place place, const char *path,
                   struct error *message)
{
    if (*path)
        error_prefix(message, "%s: ", path);
    if (place.line && !loader->reading_setting)
        error_prefix(message, "%s:%d:%d: ", loader->source->name, place.line, place.column);
}

void loader_locate(struct loader *loader, struct place place, const char *path)
{
    locate(loader, place, path, loader->error);
}

/* A value that a setting gave, alone or as part of a group, has no place in the file. */
static struct place nearest_place(const struct loader *loader, const char *path)
{
    struct place place = {1, 1};
    size_t longest = 0;
    for (int i = 0; i < loader->origin_count; i++) {
        const struct origin *origin = &loader->origins[i];
        if (!path_is_within(path, origin->path))
            continue;
        if (origin->place.line == 0)
            return origin->place;
        if (strlen(origin->path) >= longest) {
            longest = strlen(origin->path);
            place = origin->place;
        }
    }
    return place;
}

static struct error placed(const struct loader *loader, const char *preset_path, const char *prefix,
                           const char *key, struct error message)
{
    char own[FULL_PATH_SIZE], path[FULL_PATH_SIZE];
    path_extend(own, *key ? prefix : "", *key ? key : prefix);
    snprintf(path, sizeof path, "%s%s", preset_path ? preset_path : "",
             own + (preset_path ? strcspn(own, "/") : 0));
    locate(loader, nearest_place(loader, path), path, &message);
    return message;
}

void loader_complain(struct loader *loader, const char *prefix, const char *key, const char *format,
                     ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    *loader->error = placed(loader, loader->preset_path, prefix, key, cause);
}

void loader_warn(struct loader *loader, const char *prefix, const char *key, const char *format,
                 ...)
{
    struct error cause;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause.text, sizeof cause.text, format, arguments);
    va_end(arguments);
    error_prefix(&cause, "warning: ");

    /* A preset does not repeat what has been said of its unit's own tuning. */
    struct buffer *warnings = &loader->config->warnings;
    if (!loader->preset_path ||
        !strstr(buffer_text(warnings), placed(loader, NULL, prefix, key, cause).text))
        line_printf(warnings, "%s", placed(loader, loader->preset_path, prefix, key, cause).text);
}
