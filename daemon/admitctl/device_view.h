/* A device's condition as text, for status, top and probe. */
#pragma once

#include "admitctl/view.h"

/* Takes what device_condition_json gives. */
void device_lay_out(const json_t *device, line_printer *print, void *context);
