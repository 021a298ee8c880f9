/* Asking the kernel for real time. Each refusal says which limit to raise. */
#pragma once

#include <pthread.h>

#include "base/error.h"

/* Call first of all: keeps the allocator to one arena, which locking would otherwise multiply. */
void realtime_tame_allocator(void);

/* Locks all present and future memory. */
bool realtime_lock_memory(struct error *error);

bool realtime_set_priority(pthread_t thread, int priority, struct error *error);
bool realtime_pin(pthread_t thread, int cpu, struct error *error);

/* Keeps the calling thread, and those that it starts later, off a CPU if there is another. */
void realtime_avoid_cpu(int cpu);

/* Keeps the CPUs out of deep sleep while the descriptor is open; -1 if that is not allowed. */
int realtime_hold_wake_latency(void);
