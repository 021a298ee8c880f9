#include "rt/exchange.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "base/futex.h"
#include "base/memory.h"

#define NEWS_CAPACITY (2048 * sizeof(struct axis_news))
#define POLL_INTERVAL_NS (200 * NS_PER_US)
#define REQUEST_PATIENCE_NS (10 * NS_PER_S)

static void note_timeouts(struct exchange *exchange, const struct config *config)
{
    for (int i = 0; i < config->engine.axis_count; i++)
        atomic_store(&exchange->watchdog_timeouts[i], config->engine.axes[i].watchdog.timeout);
}

struct exchange *exchange_create(const struct config *config, struct error *error)
{
    struct exchange *exchange = allocate(1, sizeof *exchange);
    exchange->config = config;
    triple_buffer_init(&exchange->modbus,
                       offsetof(struct modbus_inputs, ports) +
                           config->engine.axis_count * sizeof(struct input_port));
    for (int i = 0; i < config->devices.count; i++)
        triple_buffer_init(&exchange->devices[i], sizeof(struct device_inputs));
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
    free(exchange);
}

bool exchange_is_paced_by_modbus(const struct exchange *exchange)
{
    return exchange->config->clock == CLOCK_MODE_INPUT &&
           exchange->config->engine.axes[0].plan.source == SOURCE_MODBUS;
}

void exchange_publish_modbus(struct exchange *exchange, const struct modbus_inputs *inputs)
{
    struct doorbell *doorbell = &exchange->modbus_doorbell;
    triple_buffer_publish(&exchange->modbus, inputs);
    if (exchange_is_paced_by_modbus(exchange) &&
        atomic_load(&doorbell->paces) != (uint32_t)inputs->paces)
        doorbell_ring(doorbell, (uint32_t)inputs->paces);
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
        const struct axis_config *axis = &next->engine.axes[request->obstacle];
        return FAIL(error,
                    "%s/actuator: minDeflection and maxDeflection (%g to %g) exclude the "
                    "actuator's present position; move it inside them first",
                    axis->name, axis->plan.actuator.min, axis->plan.actuator.max);
    }
    note_timeouts(exchange, next);
    return true;
}

bool exchange_command(struct exchange *exchange, int axis, enum frame_event command,
                      struct error *error)
{
    struct request *request = &exchange->command;
    request->axis = axis;
    request->command = command;
    return carry_out(request, error) &&
           (request->refusal == REFUSAL_NONE || FAIL(error, "%s", refusal_words[request->refusal]));
}
