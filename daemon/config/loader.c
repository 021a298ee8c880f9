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

PRINTF_LIKE(5, 0)
static struct error compose(const struct loader *loader, const char *prefix, const char *key,
                            const char *label, const char *format, va_list arguments)
{
    struct error message;
    vsnprintf(message.text, sizeof message.text, format, arguments);
    error_prefix(&message, "%s", label);

    char path[FULL_PATH_SIZE];
    path_extend(path, *key ? prefix : "", *key ? key : prefix);
    locate(loader, nearest_place(loader, path), path, &message);
    return message;
}

void loader_complain(struct loader *loader, const char *prefix, const char *key, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    *loader->error = compose(loader, prefix, key, "", format, arguments);
    va_end(arguments);
}

void loader_warn(struct loader *loader, const char *prefix, const char *key, const char *format,
                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error message = compose(loader, prefix, key, "warning: ", format, arguments);
    va_end(arguments);
    line_printf(&loader->config->warnings, "%s", message.text);
}
