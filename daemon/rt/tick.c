#include "rt/tick.h"

#include <sys/eventfd.h>

void tick_init(struct tick *tick, struct exchange *exchange, struct engine *engine,
               struct retained *retained)
{
    memset(tick, 0, sizeof *tick);
    tick->exchange = exchange;
    tick->engine = engine;
    tick->retained = retained;
    tick->config = exchange->config;
    tick->facts = (struct tick_facts){.generation = 1, .config_hash = exchange->config->hash};
    gather_init(&tick->gather, exchange->config);
}

struct wake tick_await(struct tick *tick)
{
    struct exchange *exchange = tick->exchange;
    if (tick->config->clock == CLOCK_MODE_INTERNAL)
        return pacer_wait(&tick->pacer);

    const struct doorbell *doorbell = &exchange->modbus_doorbell;
    if (!exchange_is_paced_by_modbus(exchange)) {
        const struct writer_link *link = &exchange->writers[0];
        doorbell = atomic_load(&link->state) != LINK_FREE ? &link->block->doorbell : NULL;
    }
    pacer_keep_time(&tick->pacer, engine_is_stopping(tick->engine));
    return pacer_wait_for_input(&tick->pacer, doorbell, (uint32_t)tick->gather.paces);
}

static void retune(struct tick *tick, struct request *request)
{
    request->obstacle = engine_retune_obstacle(tick->engine, &request->config->engine);
    uint64_t overruns = engine_retune_overruns(tick->engine, &request->config->engine);
    /* An axis that has come to rest stays so until the others have too. */
    tick->braking = overruns && request->obstacle < 0 ? tick->braking | overruns : 0;
    if (request->obstacle >= 0 || tick->braking)
        return;
    engine_retune(tick->engine, &request->config->engine);
    drives_retune(&tick->exchange->drives, &request->config->engine);
    tick->config = request->config;
    tick->facts.generation++;
    tick->facts.config_hash = request->config->hash;
}

static struct request *take_request(struct request *request)
{
    enum request_state posted = REQUEST_POSTED;
    return atomic_load_explicit(&request->state, memory_order_relaxed) == REQUEST_POSTED &&
                   atomic_compare_exchange_strong(&request->state, &posted, REQUEST_TAKEN)
               ? request
               : NULL;
}

static void finish_command(const struct tick *tick, struct request *request)
{
    request->refusal = tick->engine->axes[request->axis].refusals[__builtin_ctz(request->command)];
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
static void report_axis(struct tick *tick, int index)
{
    struct exchange *exchange = tick->exchange;
    const struct axis *axis = &tick->engine->axes[index];
    struct axis_news *told = &tick->told[index];
    struct axis_news news = {.axis = index,
                             .state = (int)axis->supervisor.state,
                             .fault = (int)axis->supervisor.fault,
                             .fault_detail = axis->supervisor.fault_detail};
    if ((news.state != told->state || news.fault != told->fault) && send_news(exchange, &news))
        *told = news;
    /* A tare can fail long after its command. */
    uint64_t commands = tick->gather.frame.axes[index].events & COMMAND_EVENTS;
    FOR_EACH_BIT (command,
                  commands | (axis->refusals[__builtin_ctz(EVENT_TARE)] ? EVENT_TARE : 0)) {
        news.command = (int)BIT(command);
        news.refusal = (int)axis->refusals[command];
        send_news(exchange, &news);
    }

    _Atomic uint32_t *seen = &exchange->warnings_seen[index];
    if (axis->warnings & ~atomic_load_explicit(seen, memory_order_relaxed))
        atomic_fetch_or(seen, (uint32_t)axis->warnings);
}

static void publish(struct tick *tick, const struct wake *wake)
{
    struct exchange *exchange = tick->exchange;
    bool answers_pace = tick->facts.paces != tick->gather.paces;
    tick->facts.tick++;
    tick->facts.missed += wake->missed;
    tick->facts.paces = tick->gather.paces;

    /* First, so that no client has seen a setpoint that a restart would not come back to. */
    drives_take_placings(&exchange->drives, tick->engine, &tick->gather.frame);
    retained_store(tick->retained);
    board_post(&exchange->board, &tick->facts, tick->engine);
    if (answers_pace && exchange_is_paced_by_modbus(exchange))
        eventfd_write(exchange->paced_fd, 1);
    if (answers_pace && tick->config->clock == CLOCK_MODE_INPUT)
        pacer_expect_input(&tick->pacer, wake->time);
}

void tick_run(struct tick *tick, const struct wake *wake)
{
    struct exchange *exchange = tick->exchange;
    struct input_frame *frame = &tick->gather.frame;
    struct request *change = tick->braking ? &exchange->retune : take_request(&exchange->retune);
    struct request *command = take_request(&exchange->command);
    if (change)
        retune(tick, change);

    gather_inputs(&tick->gather, exchange, tick->config);
    frame->elapsed = to_seconds(wake->elapsed);
    frame->lateness = to_seconds(wake->lateness);
    if (command)
        frame->axes[command->axis].events |= command->command | EVENT_BY_OPERATOR;
    drives_gather(&exchange->drives, frame);
    for (int i = 0; pacer_runs_slow(&tick->pacer) && i < tick->config->engine.axis_count; i++)
        frame->axes[i].events |= EVENT_SLOW_CLOCK;
    FOR_EACH_BIT (axis, tick->braking)
        frame->axes[axis].events |= EVENT_BRAKE;
    const struct tick_facts *facts = &tick->facts;
    trace_before_step(&exchange->trace, tick->engine, facts->tick + 1, facts->generation);
    engine_step(tick->engine, frame);
    publish(tick, wake);
    trace_after_step(&exchange->trace, tick->engine, frame, facts->tick, facts->missed);

    for (int i = 0; i < tick->config->engine.axis_count; i++)
        report_axis(tick, i);
    if (change && !tick->braking)
        atomic_store(&change->state, REQUEST_DONE);
    if (command)
        finish_command(tick, command);
    if (frame->shutdown && engine_is_at_rest(tick->engine))
        atomic_store(&exchange->at_rest, true);
    histogram_add(&exchange->lateness, wake->lateness);
    histogram_add(&exchange->compute_time, clock_now() - wake->time);
}
