/* Where a daemon keeps its sockets and its state, and how a client finds it. */
#pragma once

#include "base/error.h"

#define CONTROL_SOCKET "control.sock"
#define SHM_SOCKET "shm.sock"

/* For the daemon: systemd's folder, else the user's XDG one. The caller frees the result. */
char *default_runtime_dir(void);
char *default_state_dir(void);

/*
 * Connects to a socket in `runtime_dir`, or with NULL to that of the only daemon there is.
 * Returns the descriptor, or -1.
 */
int daemon_connect(const char *runtime_dir, const char *socket_name, int type, struct error *error);

/*
 * Listens on a non-blocking socket that only its owner and group can use. The caller must hold the
 * folder's lock, since an old socket is replaced. Returns the descriptor, or -1.
 */
int daemon_listen(const char *runtime_dir, const char *socket_name, int type, struct error *error);
