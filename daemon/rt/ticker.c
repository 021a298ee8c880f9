#include "rt/ticker.h"

#include <stdlib.h>
#include <sys/prctl.h>

#include "base/memory.h"
#include "base/thread.h"
#include "rt/tick.h"

enum phase {
    PHASE_HELD,
    PHASE_RUNNING,
    PHASE_ENDING,
};

struct ticker {
    pthread_t thread;
    _Atomic uint32_t phase;
    struct tick tick;
};

static void *tick_until_ended(void *argument)
{
    struct ticker *ticker = argument;
    /* Without SCHED_FIFO the kernel would add 50 us of slack to every sleep. */
    prctl(PR_SET_TIMERSLACK, 1);
    while (atomic_load(&ticker->phase) == PHASE_HELD)
        futex_wait(&ticker->phase, PHASE_HELD, clock_now() + NS_PER_S);

    struct tick *tick = &ticker->tick;
    tick->pacer = pacer_start(to_ns(tick->config->period), to_ns(tick->config->realtime.spin));
    while (atomic_load_explicit(&ticker->phase, memory_order_relaxed) == PHASE_RUNNING) {
        struct wake wake = tick_await(tick);
        tick_run(tick, &wake);
    }
    return NULL;
}

struct ticker *ticker_create(struct exchange *exchange, struct engine *engine,
                             struct retained *retained, struct error *error)
{
    struct ticker *ticker = allocate(1, sizeof *ticker);
    tick_init(&ticker->tick, exchange, engine, retained);
    if (thread_start(&ticker->thread, "tick", tick_until_ended, ticker, error))
        return ticker;
    tick_free(&ticker->tick);
    free(ticker);
    return NULL;
}

pthread_t ticker_thread(const struct ticker *ticker)
{
    return ticker->thread;
}

static void enter_phase(struct ticker *ticker, enum phase phase)
{
    atomic_store(&ticker->phase, phase);
    futex_wake_all(&ticker->phase);
}

void ticker_release(struct ticker *ticker)
{
    enter_phase(ticker, PHASE_RUNNING);
    while (board_tick(&ticker->tick.exchange->board) == 0)
        sleep_for(100 * NS_PER_US);
}

void ticker_destroy(struct ticker *ticker)
{
    if (!ticker)
        return;
    enter_phase(ticker, PHASE_ENDING);
    pthread_join(ticker->thread, NULL);
    tick_free(&ticker->tick);
    free(ticker);
}
