/* The thread that parses, stores and swaps tunings, so that none of that delays a PLC's reply. */
#pragma once

#include "admitd/tuning.h"

struct control_thread;

/* From here on the tuning is this thread's. */
struct control_thread *control_thread_start(struct tuning *tuning, const char *runtime_dir,
                                            struct error *error);

/* Asks for a reload, from another thread. */
void control_thread_reload(struct control_thread *control);

/* Needs the tick still running. False if the thread is stuck, and so still holds the tuning. */
bool control_thread_stop(struct control_thread *control);
