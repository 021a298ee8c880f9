/* The daemon's ordinary threads. */
#pragma once

#include <pthread.h>

#include "base/error.h"

/* Locked memory makes every page of a stack resident, so stacks are far below the default. */
#define THREAD_STACK_SIZE ((size_t)160 << 10)

/* Starts a named thread with every signal blocked; only the main thread takes signals. */
bool thread_start(pthread_t *thread, const char *name, void *(*body)(void *), void *argument,
                  struct error *error);

/* False if it has not ended in time, as when it is stuck on a disk; it is then left running. */
bool thread_join_within(pthread_t thread, double seconds);
