/* The tick thread. Its functions are the main thread's. */
#pragma once

#include <pthread.h>

#include "rt/exchange.h"
#include "rt/retained.h"

struct ticker;

/* Starts the thread, which waits for ticker_release. It borrows the arguments until it stops. */
struct ticker *ticker_create(struct exchange *exchange, struct engine *engine,
                             struct retained *retained, struct error *error);

/* For giving it its priority and CPU before the first tick. */
pthread_t ticker_thread(const struct ticker *ticker);

/* Returns once the first tick is on the board. */
void ticker_release(struct ticker *ticker);

void ticker_destroy(struct ticker *ticker);
