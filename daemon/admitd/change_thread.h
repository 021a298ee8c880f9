/* The thread that changes the tuning. It may wait on the disk and on a braking axis. */
#pragma once

#include <ev.h>

#include "admitd/tuning.h"
#include "transport/control/protocol.h"

struct change_thread;

/* Every function here, and `done`, runs in the thread of `loop`. */
struct change_thread *change_thread_start(struct tuning *tuning, struct ev_loop *loop,
                                          void (*done)(void *context, const struct control_reply *),
                                          void *context, struct error *error);

/* From change_thread_begin until just before `done`. */
bool change_thread_is_busy(const struct change_thread *changer);

/* Carries out a copy of the request's bytes; with none, only tries to store the set values. */
void change_thread_begin(struct change_thread *changer, const char *request, size_t size);

/* Not while it is busy. */
void change_thread_stop(struct change_thread *changer);
