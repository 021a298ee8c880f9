/* The Modbus/TCP server: one thread with an event loop of its own, which no client can stall. */
#pragma once

#include "rt/exchange.h"

/*
 * Listens as the configuration's modbus section says. Call it once the first tick has run and
 * exchange->is_realtime is set. NULL on failure.
 */
struct modbus_server *modbus_server_start(struct exchange *exchange, struct error *error);

/* Closes every connection. Takes NULL too. */
void modbus_server_stop(struct modbus_server *server);
