/* Hands shared memory to libadmit clients, and takes a unit back when its writer goes. */
#pragma once

#include <ev.h>

#include "rt/exchange.h"

struct shm_server;

struct shm_server *shm_server_start(struct ev_loop *loop, struct exchange *exchange,
                                    const char *runtime_dir, struct error *error);

/* Only once the tick has ended, since it reads the writers' memory. */
void shm_server_stop(struct shm_server *server);
