/* A function that can fail returns false or NULL, and leaves one message for the user here. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"

struct error {
    char text[1024];
};

void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the place in front of a cause that a callee has set. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* For `return FAIL(error, ...)`. A macro, so that static analysis sees the false. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
