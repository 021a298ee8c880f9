#include "rt/exchange.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "base/futex.h"
#include "base/memory.h"
#include "config/explain.h"
#include "engine/engine.h"

#define NEWS_CAPACITY (2048 * sizeof(struct unit_news))
#define POLL_INTERVAL_NS (200 * NS_PER_US)
#define REQUEST_PATIENCE_NS (10 * NS_PER_S)

static void note_timeouts(struct exchange *exchange, const struct config *config)
{
    for (int i = 0; i < config->engine.unit_count; i++)
        atomic_store(&exchange->watchdog_timeouts[i], config->engine.units[i]->watchdog.timeout);
}

struct exchange *exchange_create(const struct config *config, struct error *error)
{
    struct exchange *exchange = allocate(1, sizeof *exchange);
    exchange->config = config;
    size_t packed = sizeof(struct modbus_inputs);
    for (int i = 0; i < config->engine.unit_count; i++)
        packed += port_size(unit_table(config->engine.units[i]));
    triple_buffer_init(&exchange->modbus, packed);
    exchange->device_health = allocate(config->devices.count + 1, sizeof(struct device_health));
    for (int i = 0; i < config->devices.count; i++) {
        triple_buffer_init(&exchange->devices[i],
                           offsetof(struct device_inputs, value) +
                               config_device(config, i)->reads.count * sizeof(double));
        device_health_init(&exchange->device_health[i], NS_PER_S);
    }
    drives_init(&exchange->drives, config);
    ring_init(&exchange->news, NEWS_CAPACITY);
    trace_init(&exchange->trace, &config->engine);
    note_timeouts(exchange, config);

    exchange->paced_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (exchange->paced_fd < 0)
        error_set(error, "cannot create an eventfd: %m");
    else if (board_create(&exchange->board, config, error))
        return exchange;
    exchange_destroy(exchange);
    return NULL;
}

void exchange_destroy(struct exchange *exchange)
{
    if (!exchange)
        return;
    board_destroy(&exchange->board);
    if (exchange->paced_fd >= 0)
        close(exchange->paced_fd);
    drives_free(&exchange->drives);
    ring_free(&exchange->news);
    trace_free(&exchange->trace);
    triple_buffer_free(&exchange->modbus);
    for (int i = 0; i < MAX_DEVICES; i++)
        triple_buffer_free(&exchange->devices[i]);
    free(exchange->device_health);
    free(exchange);
}

bool exchange_is_paced_by_modbus(const struct exchange *exchange)
{
    return exchange->config->clock == CLOCK_MODE_INPUT &&
           exchange->config->pacing_device == UNSET &&
           exchange->config->engine.units[0]->plan.source == SOURCE_MODBUS;
}

void exchange_publish_modbus(struct exchange *exchange, const struct modbus_inputs *inputs)
{
    struct doorbell *doorbell = &exchange->modbus_doorbell;
    const struct engine_config *engine = &exchange->config->engine;
    char *packed = mempcpy(triple_buffer_draft(&exchange->modbus), inputs, sizeof *inputs);
    for (const struct unit_span *span = engine->kinds; span < engine->kinds + engine->kind_count;
         span++)
        for (int i = span->first; i < span->first + span->count; i++)
            packed = mempcpy(packed, &inputs->ports[i], port_size(span->kind->signals));
    triple_buffer_send(&exchange->modbus);
    if (exchange_is_paced_by_modbus(exchange) &&
        atomic_load(&doorbell->paces) != (uint32_t)inputs->paces)
        doorbell_ring(doorbell, (uint32_t)inputs->paces);
}

void exchange_publish_device(struct exchange *exchange, int device,
                             const struct device_inputs *inputs)
{
    struct doorbell *doorbell = &exchange->device_doorbell;
    triple_buffer_publish(&exchange->devices[device], inputs);
    if (device == exchange->config->pacing_device &&
        atomic_load(&doorbell->paces) != (uint32_t)inputs->paces)
        doorbell_ring(doorbell, (uint32_t)inputs->paces);
}

void exchange_await_answer(struct exchange *exchange, uint64_t paces)
{
    int64_t give_up = clock_now() + 2 * to_ns(exchange->config->period);
    uint32_t answered;
    while ((answered = atomic_load(&exchange->answered_paces)) != (uint32_t)paces &&
           clock_now() < give_up)
        futex_wait(&exchange->answered_paces, answered, give_up);
}

void exchange_explain_fault(const struct exchange *exchange, int unit, int fault, double detail,
                            struct buffer *out)
{
    explain_fault(exchange->config, unit, fault, detail, out);
    if (fault != FAULT_DEVICE)
        return;
    struct device_condition condition;
    device_health_read(&exchange->device_health[(int)detail - FIRST_DEVICE_SOURCE], &condition);
    buffer_printf(out, ": %s", condition.first_cause);
}

/* Polls, so that the tick has nobody to wake. A request that no tick takes is withdrawn. */
static bool carry_out(struct request *request, struct error *error)
{
    int64_t give_up = clock_now() + REQUEST_PATIENCE_NS;
    atomic_store(&request->state, REQUEST_POSTED);
    while (atomic_load(&request->state) != REQUEST_DONE) {
        enum request_state posted = REQUEST_POSTED;
        if (clock_now() > give_up &&
            atomic_compare_exchange_strong(&request->state, &posted, REQUEST_NONE))
            return FAIL(error, "the tick is not running, so nothing was changed");
        sleep_for(POLL_INTERVAL_NS);
    }
    return true;
}

bool exchange_retune(struct exchange *exchange, const struct config *next, struct error *error)
{
    struct request *request = &exchange->retune;
    request->config = next;
    if (!carry_out(request, error))
        return false;
    if (request->obstacle >= 0) {
        engine_explain_obstacle(&next->engine, request->obstacle, error);
        return false;
    }
    note_timeouts(exchange, next);
    return true;
}

bool exchange_command(struct exchange *exchange, int unit, enum unit_command command,
                      struct error *error)
{
    struct request *request = &exchange->command;
    request->unit = unit;
    request->command = command;
    return carry_out(request, error) &&
           (request->refusal == REFUSAL_NONE || FAIL(error, "%s", refusal_words[request->refusal]));
}
