#include "rt/board.h"

#include "base/futex.h"

/* A reader is disturbed only if it takes three periods over one copy. */
#define PAGE_COUNT 4
#define FACT_WORDS (sizeof(struct tick_facts) / sizeof(shm_word))
#define FIRST_SIGNAL_WORD (1 + FACT_WORDS)
#define CACHE_LINE ((size_t)64)

static size_t whole_lines(size_t size)
{
    return (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static void write_directory(struct shm_header *header, const struct engine_config *engine)
{
    struct shm_axis *axes = (struct shm_axis *)((char *)header + header->axes_offset);
    struct shm_signal *signals = (struct shm_signal *)((char *)header + header->signals_offset);
    for (int i = 0; i < engine->axis_count; i++) {
        memcpy(axes[i].name, engine->axes[i].name, sizeof axes[i].name);
        for (int block = BLOCK_AXIS; block <= BLOCK_ACTUATOR; block++)
            axes[i].blocks |= axis_has_block(&engine->axes[i], block) ? BIT(block) : 0;
    }
    for (int slot = 0; slot < SIGNAL_COUNT; slot++) {
        memcpy(signals[slot].path, signal_table[slot].path, sizeof signals[slot].path);
        signals[slot].block = signal_table[slot].block;
        signals[slot].initial = signal_table[slot].row->initial;
    }
}

bool board_create(struct board *board, const struct config *config, struct error *error)
{
    size_t axis_count = config->engine.axis_count;
    size_t axes_offset = whole_lines(sizeof(struct shm_header));
    size_t signals_offset = axes_offset + axis_count * sizeof(struct shm_axis);
    size_t pages_offset = whole_lines(signals_offset + SIGNAL_COUNT * sizeof(struct shm_signal));
    size_t page_size =
        whole_lines((FIRST_SIGNAL_WORD + axis_count * SIGNAL_COUNT) * sizeof(shm_word));
    if (!sealed_memory_create(&board->memory, "admitd-outputs",
                              pages_offset + PAGE_COUNT * page_size, false, error))
        return false;

    board->header = board->memory.start;
    *board->header = (struct shm_header){
        .magic = SHM_MAGIC,
        .version = SHM_VERSION,
        .axis_count = axis_count,
        .signal_count = SIGNAL_COUNT,
        .input_count = INPUT_COUNT,
        .paced =
            config->clock == CLOCK_MODE_INPUT && config->engine.axes[0].plan.source == SOURCE_SHM,
        .axes_offset = axes_offset,
        .signals_offset = signals_offset,
        .pages_offset = pages_offset,
        .page_count = PAGE_COUNT,
        .page_words = page_size / sizeof(shm_word),
        .first_signal_word = FIRST_SIGNAL_WORD,
        .period = config->period,
    };
    write_directory(board->header, &config->engine);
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

void board_post(struct board *board, const struct tick_facts *facts, const struct engine *engine)
{
    shm_word *page = shm_output_page(board->header, facts->tick);
    shm_page_open(page);
    shm_store(page + 1, facts, FACT_WORDS);
    for (int i = 0; i < engine->config->axis_count; i++)
        shm_store(page + FIRST_SIGNAL_WORD + i * SIGNAL_COUNT, &engine->axes[i].signals,
                  SIGNAL_COUNT);
    shm_page_close(page, &board->header->newest, facts->tick);
    wake_clients(board);
}

ALWAYS_INLINE void read_from_slot(const struct board *board, uint64_t axes, int first,
                                  struct snapshot *snapshot)
{
    for (;;) {
        uint64_t tick = board_tick(board);
        const shm_word *page = shm_output_page(board->header, tick);
        shm_load(&snapshot->facts, page + 1, FACT_WORDS);
        FOR_EACH_BIT (i, axes & low_bits((int)board->header->axis_count))
            shm_load(&snapshot->axes[i].slot[first],
                     page + FIRST_SIGNAL_WORD + i * SIGNAL_COUNT + first, SIGNAL_COUNT - first);
        if (shm_page_holds(page, tick))
            return;
    }
}

void board_read(const struct board *board, uint64_t axes, struct snapshot *snapshot)
{
    read_from_slot(board, axes, 0, snapshot);
}

void board_read_outputs(const struct board *board, uint64_t axes, struct snapshot *snapshot)
{
    read_from_slot(board, axes, INPUT_COUNT, snapshot);
}
