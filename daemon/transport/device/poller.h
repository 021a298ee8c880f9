/* Polls the configured devices, each on a thread of its own. The main thread calls these. */
#pragma once

#include "rt/exchange.h"

struct device_pollers;

/* After the first tick. It waits for no device, and one that cannot be reached is no error. */
struct device_pollers *device_pollers_start(struct exchange *exchange, struct error *error);

/* Gives the devices a moment to take the setpoints at rest, then ends all threads. Takes NULL. */
void device_pollers_stop(struct device_pollers *pollers);
