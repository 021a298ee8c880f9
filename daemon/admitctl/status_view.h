/* The daemon's status: fetched as JSON, and laid out as text for status and top. */
#pragma once

#include "admitctl/view.h"
#include "base/error.h"

/* NULL on failure. */
json_t *status_fetch(const char *runtime_dir, struct error *error);

void status_lay_out(const json_t *status, line_printer *print, void *context);
