#include "rt/ticker.h"

#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

#include "base/memory.h"
#include "base/thread.h"
#include "rt/gather.h"
#include "rt/pacer.h"

enum phase {
    PHASE_HELD,
    PHASE_RUNNING,
    PHASE_ENDING,
};

struct ticker {
    struct exchange *exchange;
    struct engine *engine;
    struct retained *retained;
    pthread_t thread;
    _Atomic uint32_t phase;

    /* The tick thread's own. */
    const struct config *config;
    struct pacer pacer;
    struct tick_facts facts;
    struct gather gather;
    uint64_t braking; /* axes that the retune in hand waits for */
    struct axis_news told[MAX_AXES];
};

static struct wake await_tick(struct ticker *ticker)
{
    struct exchange *exchange = ticker->exchange;
    if (ticker->config->clock == CLOCK_MODE_INTERNAL)
        return pacer_wait(&ticker->pacer);

    const struct doorbell *doorbell = &exchange->modbus_doorbell;
    if (!exchange_is_paced_by_modbus(exchange)) {
        const struct writer_link *link = &exchange->writers[0];
        doorbell = atomic_load(&link->state) != LINK_FREE ? &link->block->doorbell : NULL;
    }
    return pacer_wait_for_input(&ticker->pacer, doorbell, (uint32_t)ticker->gather.paces);
}

static void retune(struct ticker *ticker, struct request *request)
{
    request->obstacle = engine_retune_obstacle(ticker->engine, &request->config->engine);
    uint64_t overruns = engine_retune_overruns(ticker->engine, &request->config->engine);
    /* An axis that has come to rest stays so until the others have too. */
    ticker->braking = overruns && request->obstacle < 0 ? ticker->braking | overruns : 0;
    if (request->obstacle >= 0 || ticker->braking)
        return;
    engine_retune(ticker->engine, &request->config->engine);
    ticker->config = request->config;
    ticker->facts.generation++;
    ticker->facts.config_hash = request->config->hash;
}

static struct request *take_request(struct request *request)
{
    enum request_state posted = REQUEST_POSTED;
    return atomic_load_explicit(&request->state, memory_order_relaxed) == REQUEST_POSTED &&
                   atomic_compare_exchange_strong(&request->state, &posted, REQUEST_TAKEN)
               ? request
               : NULL;
}

static void finish_command(const struct ticker *ticker, struct request *request)
{
    request->refusal =
        ticker->engine->axes[request->axis].refusals[__builtin_ctz(request->command)];
    atomic_store(&request->state, REQUEST_DONE);
}

static bool send_news(struct exchange *exchange, const struct axis_news *news)
{
    if (!ring_has_room(&exchange->news, sizeof *news))
        return false;
    ring_put(&exchange->news, news, sizeof *news);
    ring_commit(&exchange->news);
    return true;
}

/* A change that finds the ring full is offered again in the next tick. */
static void report_axis(struct ticker *ticker, int index)
{
    struct exchange *exchange = ticker->exchange;
    const struct axis *axis = &ticker->engine->axes[index];
    struct axis_news *told = &ticker->told[index];
    struct axis_news news = {.axis = index,
                             .state = (int)axis->supervisor.state,
                             .fault = (int)axis->supervisor.fault,
                             .fault_detail = axis->supervisor.fault_detail};
    if ((news.state != told->state || news.fault != told->fault) && send_news(exchange, &news))
        *told = news;
    FOR_EACH_BIT (command, ticker->gather.frame.axes[index].events & COMMAND_EVENTS) {
        news.command = (int)BIT(command);
        news.refusal = (int)axis->refusals[command];
        send_news(exchange, &news);
    }

    _Atomic uint32_t *seen = &exchange->warnings_seen[index];
    if (axis->warnings & ~atomic_load_explicit(seen, memory_order_relaxed))
        atomic_fetch_or(seen, (uint32_t)axis->warnings);
}

static void publish(struct ticker *ticker, const struct wake *wake)
{
    struct exchange *exchange = ticker->exchange;
    bool answers_pace = ticker->facts.paces != ticker->gather.paces;
    ticker->facts.tick++;
    ticker->facts.missed += wake->missed;
    ticker->facts.paces = ticker->gather.paces;

    /* First, so that no client has seen a setpoint that a restart would not come back to. */
    retained_store(ticker->retained, ticker->engine);
    board_post(&exchange->board, &ticker->facts, ticker->engine);
    if (answers_pace && exchange_is_paced_by_modbus(exchange))
        eventfd_write(exchange->paced_fd, 1);
    if (answers_pace && ticker->config->clock == CLOCK_MODE_INPUT)
        pacer_expect_input(&ticker->pacer, wake->time);
}

static void run_tick(struct ticker *ticker, const struct wake *wake)
{
    struct exchange *exchange = ticker->exchange;
    struct input_frame *frame = &ticker->gather.frame;
    struct request *change = ticker->braking ? &exchange->retune : take_request(&exchange->retune);
    struct request *command = take_request(&exchange->command);
    if (change)
        retune(ticker, change);

    gather_inputs(&ticker->gather, exchange, ticker->config);
    frame->elapsed = to_seconds(wake->elapsed);
    frame->lateness = to_seconds(wake->lateness);
    if (command)
        frame->axes[command->axis].events |= command->command;
    FOR_EACH_BIT (axis, ticker->braking)
        frame->axes[axis].events |= EVENT_BRAKE;
    const struct tick_facts *facts = &ticker->facts;
    trace_before_step(&exchange->trace, ticker->engine, facts->tick + 1, facts->generation);
    engine_step(ticker->engine, frame);
    publish(ticker, wake);
    trace_after_step(&exchange->trace, ticker->engine, frame, facts->tick, facts->missed);

    for (int i = 0; i < ticker->config->engine.axis_count; i++)
        report_axis(ticker, i);
    if (change && !ticker->braking)
        atomic_store(&change->state, REQUEST_DONE);
    if (command)
        finish_command(ticker, command);
    if (frame->shutdown && engine_is_at_rest(ticker->engine))
        atomic_store(&exchange->at_rest, true);
    histogram_add(&exchange->lateness, wake->lateness);
    histogram_add(&exchange->compute_time, clock_now() - wake->time);
}

static void *tick_until_ended(void *argument)
{
    struct ticker *ticker = argument;
    /* Without SCHED_FIFO the kernel would add 50 us of slack to every sleep. */
    prctl(PR_SET_TIMERSLACK, 1);
    while (atomic_load(&ticker->phase) == PHASE_HELD)
        futex_wait(&ticker->phase, PHASE_HELD, clock_now() + NS_PER_S);

    ticker->pacer =
        pacer_start(to_ns(ticker->config->period), to_ns(ticker->config->realtime.spin));
    while (atomic_load_explicit(&ticker->phase, memory_order_relaxed) == PHASE_RUNNING) {
        struct wake wake = await_tick(ticker);
        run_tick(ticker, &wake);
    }
    return NULL;
}

struct ticker *ticker_create(struct exchange *exchange, struct engine *engine,
                             struct retained *retained, struct error *error)
{
    struct ticker *ticker = allocate(1, sizeof *ticker);
    ticker->exchange = exchange;
    ticker->engine = engine;
    ticker->retained = retained;
    ticker->config = exchange->config;
    ticker->facts = (struct tick_facts){.generation = 1, .config_hash = exchange->config->hash};
    gather_init(&ticker->gather, exchange->config);
    if (thread_start(&ticker->thread, "tick", tick_until_ended, ticker, error))
        return ticker;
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
    while (board_tick(&ticker->exchange->board) == 0)
        sleep_for(100 * NS_PER_US);
}

void ticker_destroy(struct ticker *ticker)
{
    if (!ticker)
        return;
    enter_phase(ticker, PHASE_ENDING);
    pthread_join(ticker->thread, NULL);
    free(ticker);
}
