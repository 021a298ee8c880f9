/* One tick: wait, gather, step, publish. It never allocates, locks, logs or waits for I/O. */
#pragma once

#include "engine/engine.h"
#include "rt/gather.h"
#include "rt/pacer.h"
#include "rt/retained.h"

/* The tick thread's own. What it points at is borrowed. */
struct tick {
    struct exchange *exchange;
    struct engine *engine;
    struct retained *retained;
    const struct config *config; /* the running one */
    struct pacer pacer;
    struct tick_facts facts;
    struct gather gather;
    unit_mask braking; /* units that the retune in hand waits for */
    struct unit_news told[MAX_UNITS];
};

void tick_init(struct tick *tick, struct exchange *exchange, struct engine *engine,
               struct retained *retained);
void tick_free(struct tick *tick);

/* Sleeps until the next tick is due. The pacer must have been started. */
struct wake tick_await(struct tick *tick);
void tick_run(struct tick *tick, const struct wake *wake);
