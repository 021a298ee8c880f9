/* The ways in which a setpoint moves through a tick: "Switches" of docs/models.md. */
#pragma once

#include "model/admittance/scalar/terms.h"

void scalar_move_freely(const struct equation *equation);
void scalar_stay_disabled(const struct equation *equation);
/* One tick of a stop. */
void scalar_ramp_down(const struct equation *equation);
