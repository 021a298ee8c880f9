/* HTTP: the page's files, and POST /api/NAME. Each connection has a thread. */
#pragma once

#include "admitctl/ui/api.h"
#include "admitctl/ui/listener.h"

struct server;

/* Borrows the API, and fills in the port. NULL on failure. */
struct server *server_start(struct api *api, struct listen_address *address, struct error *error);
void server_stop(struct server *server);

/* With the token. */
const char *server_url(const struct server *server);
