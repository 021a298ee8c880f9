/* Where each tick's signals are posted, for the daemon's threads and shared-memory clients alike.
 */
#pragma once

#include "client/layout.h"
#include "config/config.h"
#include "engine/engine.h"
#include "rt/sealed_memory.h"

struct board {
    struct sealed_memory memory;
    struct shm_header *header;
    _Atomic int clients; /* with none, the tick has nobody to wake */
};

/* One tick's values. */
struct snapshot {
    struct tick_facts facts;
    union axis_signals axes[MAX_AXES];
};

bool board_create(struct board *board, const struct config *config, struct error *error);
/* Tells clients that the daemon has ended, and unmaps. */
void board_destroy(struct board *board);

/* The tick's. Real-time safe. */
void board_post(struct board *board, const struct tick_facts *facts, const struct engine *engine);

/* The newest tick's facts and the axes in the mask. From any thread, once the first tick has run.
 */
void board_read(const struct board *board, uint64_t axes, struct snapshot *snapshot);
/* The same without the inputs, which leaves fewer lines to fetch from the tick's CPU. */
void board_read_outputs(const struct board *board, uint64_t axes, struct snapshot *snapshot);

static inline uint64_t board_tick(const struct board *board)
{
    return atomic_load(&board->header->newest);
}
