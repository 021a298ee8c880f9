/* Where each tick's signals are posted, for the daemon's threads and shared-memory clients. */
#pragma once

#include "client/layout.h"
#include "config/config.h"
#include "engine/unit.h"
#include "rt/sealed_memory.h"

struct board {
    const struct engine_config *config; /* as at the start; borrowed */
    struct sealed_memory memory;
    struct shm_header *header;
    _Atomic int clients; /* with none, the tick has nobody to wake */
};

bool board_create(struct board *board, const struct config *config, struct error *error);
/* Tells clients that the daemon has ended, and unmaps. */
void board_destroy(struct board *board);

/* The tick's. Real-time safe. */
void board_post(struct board *board, const struct tick_facts *facts, const struct engine *engine);

/* The rest is for any thread, once the first tick has run. */

static inline uint64_t board_tick(const struct board *board)
{
    return atomic_load(&board->header->newest);
}

/* One thread's copy of one tick. */
struct board_view {
    const struct board *board;
    struct tick_facts facts;
    double *signals; /* the flat array */
};

void view_init(struct board_view *view, const struct board *board);
void view_free(struct board_view *view);

#define ALL_UNITS (~(unit_mask)0)

/* The newest tick's facts, and the signals of the units in the mask. The others are untouched. */
void view_read(struct board_view *view, unit_mask units);
/* The same without the inputs, which leaves fewer lines to fetch from the tick's CPU. */
void view_read_outputs(struct board_view *view, unit_mask units);

struct tick_facts board_facts(const struct board *board);

/* By slot. */
static inline double *view_signals(const struct board_view *view, int64_t unit)
{
    return view->signals + view->board->config->units[unit]->plan.first_signal;
}

static inline struct unit_outputs *view_status(const struct board_view *view, int64_t unit)
{
    return (struct unit_outputs *)(view_signals(view, unit) +
                                   unit_table(view->board->config->units[unit])->input_count);
}
