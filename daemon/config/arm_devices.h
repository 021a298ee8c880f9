/* An arm and its devices: `connect: {measuredWrench: sensor, joints: robot}`. */
#pragma once

#include "config/connection.h"
#include "engine/unit_config.h"

struct loader;

/* As kind_row's `bundle`. */
void arm_bundle(const struct unit_config *unit, int slot, struct connection *connection);

/* Once its inputs are routed: checks what its wrench means, and gives a robot its setpoints. */
bool link_arm_devices(struct loader *loader, struct unit_config *unit);
