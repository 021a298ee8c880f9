/* A device's condition as `status --json` and `probe --json` give it. Scripts rely on the keys. */
#pragma once

#include <jansson.h>

#include "rt/device_health.h"

/* For the caller to release. */
json_t *device_condition_json(const struct device_config *device, struct device_health *health);
