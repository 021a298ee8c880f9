#include "rt/board.h"

#include <sched.h>
#include <stdlib.h>

#include "base/futex.h"
#include "base/memory.h"

/* A reader is disturbed only if it takes three periods over one copy. */
#define PAGE_COUNT 4
#define FACT_WORDS (sizeof(struct tick_facts) / sizeof(shm_word))
#define FIRST_SIGNAL_WORD (1 + FACT_WORDS)
#define CACHE_LINE ((size_t)64)

static size_t whole_lines(size_t size)
{
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static void *part_at(struct shm_header *header, size_t offset)
{
    return (char *)header + offset;
}

static void list_signals(struct shm_signal *signals, const struct signal_table *table)
{
    for (int slot = 0; slot < table->count; slot++) {
        memcpy(signals[slot].path, table->at[slot].path, sizeof signals[slot].path);
        signals[slot].block = table->at[slot].block;
        signals[slot].initial = table->at[slot].row->initial;
    }
}

/* An axis's records lie in the two input pages, and another unit's lie together behind them. */
static void list_unit(struct shm_header *header, const struct unit_config *config, uint32_t index,
                      size_t signals_offset)
{
    const struct signal_table *table = unit_table(config);
    size_t words = shm_record_words(table->input_count);
    struct shm_unit *unit = (struct shm_unit *)part_at(header, header->units_offset) + index;
    *unit = (struct shm_unit){.blocks = config->plan.blocks,
                              .signals_offset = signals_offset,
                              .signal_count = table->count,
                              .input_count = table->input_count,
                              .first_signal = config->plan.first_signal,
                              .record_word = header->input_words,
                              .record_stride = words};
    memcpy(unit->name, config->name, sizeof unit->name);
    if (index >= header->axis_count) {
        header->input_words += SHM_INPUT_PAGES * words;
        return;
    }
    unit->record_word = SHM_PAGE_RECORDS + index * words;
    unit->record_stride = shm_page_word(header, 1);
    struct shm_axis *axis = (struct shm_axis *)part_at(header, header->axes_offset) + index;
    memcpy(axis->name, config->name, sizeof axis->name);
    axis->blocks = config->plan.blocks;
}

static void write_directory(struct shm_header *header, const struct engine_config *engine)
{
    size_t offset = header->signals_offset;
    header->input_words = SHM_INPUT_PAGES * shm_page_word(header, 1);
    for (const struct unit_span *span = engine->kinds; span < engine->kinds + engine->kind_count;
         span++) {
        list_signals(part_at(header, offset), span->kind->signals);
        for (int i = span->first; i < span->first + span->count; i++)
            list_unit(header, engine->units[i], i, offset);
        offset += span->kind->signals->count * sizeof(struct shm_signal);
    }
}

bool board_create(struct board *board, const struct config *config, struct error *error)
{
    const struct engine_config *engine = board->config = &config->engine;
    const struct unit_span *axes = &engine->kinds[0];
    size_t axes_offset = whole_lines(sizeof(struct shm_header));
    size_t units_offset = axes_offset + axes->count * sizeof(struct shm_axis);
    size_t signals_offset = units_offset + engine->unit_count * sizeof(struct shm_unit),
           end = signals_offset;
    for (int i = 0; i < engine->kind_count; i++)
        end += engine->kinds[i].kind->signals->count * sizeof(struct shm_signal);
    size_t page_size = whole_lines((FIRST_SIGNAL_WORD + engine->signal_count) * sizeof(shm_word));
    if (!sealed_memory_create(&board->memory, "admitd-outputs",
                              whole_lines(end) + PAGE_COUNT * page_size, false, error))
        return false;

    board->header = board->memory.start;
    *board->header = (struct shm_header){
        .magic = SHM_MAGIC,
        .version = SHM_VERSION,
        .axis_count = axes->count,
        .signal_count = axes->kind->signals->count,
        .input_count = axes->kind->signals->input_count,
        .paced = config->clock == CLOCK_MODE_INPUT && config->pacing_device == UNSET &&
                 engine->units[0]->plan.source == SOURCE_SHM,
        .axes_offset = axes_offset,
        .signals_offset = signals_offset,
        .pages_offset = whole_lines(end),
        .page_count = PAGE_COUNT,
        .page_words = page_size / sizeof(shm_word),
        .first_signal_word = FIRST_SIGNAL_WORD,
        .period = config->period,
        .unit_count = engine->unit_count,
        .units_offset = units_offset,
    };
    write_directory(board->header, engine);
    return true;
}

static void wake_clients(struct board *board)
{
    atomic_fetch_add(&board->header->wake, 1);
    if (atomic_load_explicit(&board->clients, memory_order_relaxed))
        futex_wake_all(&board->header->wake);
}

void board_destroy(struct board *board)
{
    if (board->header) {
        atomic_store(&board->header->ended, 1);
        atomic_store(&board->clients, 1);
        wake_clients(board);
    }
    sealed_memory_free(&board->memory);
}

/* After shm_page_open. ThreadSanitizer knows no fences, so it gets each word as an atomic. */
static void store_in_bulk(shm_word *to, const void *from, size_t words)
{
#ifdef __SANITIZE_THREAD__
    shm_store(to, from, words);
#else
    atomic_thread_fence(memory_order_release);
    memcpy((void *)to, from, words * sizeof *to);
#endif
}

void board_post(struct board *board, const struct tick_facts *facts, const struct engine *engine)
{
    shm_word *page = shm_output_page(board->header, facts->tick);
    shm_page_open(page);
    shm_store(page + 1, facts, FACT_WORDS);
    store_in_bulk(page + FIRST_SIGNAL_WORD, engine->signals, engine->config->signal_count);
    atomic_store_explicit(&board->header->tick_cpu, sched_getcpu() + 1, memory_order_relaxed);
    shm_page_close(page, &board->header->newest, facts->tick);
    wake_clients(board);
}

void view_init(struct board_view *view, const struct board *board)
{
    *view = (struct board_view){
        .board = board, .signals = allocate(board->config->signal_count, sizeof *view->signals)};
}

void view_free(struct board_view *view)
{
    free(view->signals);
}

ALWAYS_INLINE void read_units(struct board_view *view, unit_mask units, bool with_inputs)
{
    const struct shm_header *header = view->board->header;
    for (;;) {
        uint64_t tick = board_tick(view->board);
        const shm_word *page = shm_output_page(header, tick);
        shm_load(&view->facts, page + 1, FACT_WORDS);
        FOR_EACH_BIT (i, units & low_bits((int)header->unit_count)) {
            const struct shm_unit *unit = shm_unit_at(header, i);
            size_t skipped = with_inputs ? 0 : unit->input_count,
                   first = unit->first_signal + skipped;
            shm_load(view->signals + first, page + FIRST_SIGNAL_WORD + first,
                     unit->signal_count - skipped);
        }
        if (shm_page_holds(page, tick))
            return;
    }
}

void view_read(struct board_view *view, unit_mask units)
{
    read_units(view, units, true);
}

void view_read_outputs(struct board_view *view, unit_mask units)
{
    read_units(view, units, false);
}

struct tick_facts board_facts(const struct board *board)
{
    struct board_view view = {.board = board};
    read_units(&view, 0, false);
    return view.facts;
}
