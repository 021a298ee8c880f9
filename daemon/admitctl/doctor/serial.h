/* What doctor can tell of the serial ports without opening them, which could disturb a line. */
#pragma once

#include "config/config.h"

/* Reports on each port that the configuration names. */
void doctor_check_serial_ports(const struct config *config);
