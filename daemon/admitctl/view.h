/* What the parts of a status page share. */
#pragma once

#include <jansson.h>

/* 0 if the key is missing or holds no number. */
static inline double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

enum tone {
    TONE_PLAIN,
    TONE_HEADING,
    TONE_GOOD,
    TONE_WARNING,
    TONE_FAULT,
};

typedef void line_printer(enum tone tone, const char *line, void *context);
