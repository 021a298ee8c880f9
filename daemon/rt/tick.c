#include "rt/tick.h"

#include <sys/eventfd.h>

#include "base/futex.h"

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

void tick_free(struct tick *tick)
{
    gather_free(&tick->gather);
}

static uint64_t paces_gathered(const struct tick *tick)
{
    int device = tick->config->pacing_device;
    return device == UNSET ? tick->gather.paces : tick->gather.devices[device].paces;
}

struct wake tick_await(struct tick *tick)
{
    struct exchange *exchange = tick->exchange;
    if (tick->config->clock == CLOCK_MODE_INTERNAL)
        return pacer_wait(&tick->pacer);

    const struct doorbell *doorbell = &exchange->modbus_doorbell;
    if (tick->config->pacing_device != UNSET) {
        doorbell = &exchange->device_doorbell;
    } else if (!exchange_is_paced_by_modbus(exchange)) {
        const struct writer_link *link = &exchange->writers[0];
        doorbell = atomic_load(&link->state) != LINK_FREE ? &link->block->doorbell : NULL;
    }
    pacer_keep_time(&tick->pacer, engine_is_stopping(tick->engine));
    return pacer_wait_for_input(&tick->pacer, doorbell, (uint32_t)paces_gathered(tick));
}

static void retune(struct tick *tick, struct request *request)
{
    request->obstacle = engine_retune_obstacle(tick->engine, &request->config->engine);
    unit_mask overruns = engine_retune_overruns(tick->engine, &request->config->engine);
    /* A unit that has come to rest stays so until the others have too. */
    tick->braking = overruns && request->obstacle < 0 ? tick->braking | overruns : 0;
    if (request->obstacle >= 0 || tick->braking)
        return;
    engine_retune(tick->engine, &request->config->engine);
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
    request->refusal = tick->engine->units[request->unit].refusals[request->command];
    atomic_store(&request->state, REQUEST_DONE);
}

static bool send_news(struct exchange *exchange, const struct unit_news *news)
{
    if (!ring_has_room(&exchange->news, sizeof *news))
        return false;
    ring_put(&exchange->news, news, sizeof *news);
    ring_commit(&exchange->news);
    return true;
}

/* A change that finds the ring full is offered again in the next tick. */
static void report_unit(struct tick *tick, int index)
{
    struct exchange *exchange = tick->exchange;
    const struct unit *unit = &tick->engine->units[index];
    struct unit_news *told = &tick->told[index];
    struct unit_news news = {.unit = index,
                             .command = NO_COMMAND,
                             .state = (int)unit->supervisor.state,
                             .fault = (int)unit->supervisor.fault,
                             .preset = (int)unit->preset.active,
                             .fault_detail = unit->supervisor.fault_detail};
    if ((news.state != told->state || news.fault != told->fault || news.preset != told->preset) &&
        send_news(exchange, &news))
        *told = news;
    /* A tare can fail long after its command. */
    FOR_EACH_BIT (command, tick->gather.frame.units[index].commands |
                               (unit->refusals[COMMAND_TARE] ? 1U << COMMAND_TARE : 0)) {
        news.command = (int)command;
        news.refusal = (int)unit->refusals[command];
        send_news(exchange, &news);
    }

    _Atomic uint64_t *seen = &exchange->warnings_seen[index];
    if (unit->warnings & ~atomic_load_explicit(seen, memory_order_relaxed))
        atomic_fetch_or(seen, unit->warnings);
}

static void publish(struct tick *tick, const struct wake *wake)
{
    struct exchange *exchange = tick->exchange;
    bool answers_pace = tick->facts.paces != paces_gathered(tick);
    tick->facts.tick++;
    tick->facts.missed += wake->missed;
    tick->facts.paces = paces_gathered(tick);

    /* First, so that no client has seen a setpoint that a restart would not come back to. */
    drives_follow_tuning(&exchange->drives, tick->engine);
    drives_take_placings(&exchange->drives, tick->engine);
    retained_store(tick->retained);
    board_post(&exchange->board, &tick->facts, tick->engine);
    if (answers_pace && exchange_is_paced_by_modbus(exchange))
        eventfd_write(exchange->paced_fd, 1);
    int device = tick->config->pacing_device;
    if (answers_pace && device != UNSET && tick->gather.devices[device].driven) {
        atomic_store(&exchange->answered_paces, (uint32_t)tick->facts.paces);
        futex_wake_all(&exchange->answered_paces);
    }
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
    if (command) {
        frame->units[command->unit].commands |= BIT(command->command);
        frame->units[command->unit].events |= EVENT_BY_OPERATOR;
    }
    drives_gather(&exchange->drives, frame);
    for (int i = 0; pacer_runs_slow(&tick->pacer) && i < tick->config->engine.unit_count; i++)
        frame->units[i].events |= EVENT_SLOW_CLOCK;
    FOR_EACH_BIT (unit, tick->braking)
        frame->units[unit].events |= EVENT_BRAKE;
    const struct tick_facts *facts = &tick->facts;
    trace_before_step(&exchange->trace, tick->engine, frame, facts->tick + 1, facts->generation);
    engine_step(tick->engine, frame);
    publish(tick, wake);
    trace_after_step(&exchange->trace, tick->engine, frame, facts->tick, facts->missed);

    for (int i = 0; i < tick->config->engine.unit_count; i++)
        report_unit(tick, i);
    if (change && !tick->braking)
        atomic_store(&change->state, REQUEST_DONE);
    if (command)
        finish_command(tick, command);
    if (frame->shutdown && engine_is_at_rest(tick->engine))
        atomic_store(&exchange->at_rest, true);
    histogram_add(&exchange->lateness, wake->lateness);
    histogram_add(&exchange->compute_time, clock_now() - wake->time);
}
