/* The daemon's status: fetched as JSON, and laid out as text for status and top. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* NULL on failure. */
json_t *status_fetch(const char *runtime_dir, struct error *error);

/* 0 if the key is missing or holds no number. */
double number_at(const json_t *object, const char *key);

enum tone {
    TONE_PLAIN,
    TONE_HEADING,
    TONE_GOOD,
    TONE_WARNING,
    TONE_FAULT,
};

typedef void line_printer(enum tone tone, const char *line, void *context);

void status_lay_out(const json_t *status, line_printer *print, void *context);
