/* The thread that answers the control socket, and queues changes for the change thread. */
#pragma once

#include "admitd/tuning.h"

struct control_thread;

/* From here on the tuning belongs to these two threads. */
struct control_thread *control_thread_start(struct tuning *tuning, const char *runtime_dir,
                                            struct error *error);

/* Asks for a reload, from another thread. */
void control_thread_reload(struct control_thread *control);

/* Needs the tick still running. False if the thread is stuck, and so still holds the tuning. */
bool control_thread_stop(struct control_thread *control);
