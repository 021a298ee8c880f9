#include "transport/device/modbus/link.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/memory.h"
#include "config/device_kinds.h"

/* A carrier, and the devices that take turns on it. */
struct line {
    const struct device_config *config; /* of the first of them */
    const struct carrier *carrier;
    void *state;
    uint64_t connections;

    pthread_mutex_t lock;
    pthread_cond_t moved;
    struct device_link *queue; /* its head has the turn, and with it all of the above */

    int users;
    struct line *next;
};

static struct line *lines; /* the main thread's */

static struct line *find_line(const struct device_config *config, struct error *error)
{
    for (struct line *line = lines; line; line = line->next)
        if (devices_share_link(line->config, config))
            return line;
    const struct carrier *carrier = device_is_serial(config) ? &rtu_carrier : &tcp_carrier;
    void *state = carrier->open(config, error);
    if (!state)
        return NULL;
    struct line *line = allocate(1, sizeof *line);
    *line = (struct line){.config = config,
                          .carrier = carrier,
                          .state = state,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .moved = PTHREAD_COND_INITIALIZER,
                          .next = lines};
    return lines = line;
}

bool device_link_open(struct device_link *link, const struct device_config *config,
                      struct error *error)
{
    *link = (struct device_link){.caller.config = config};
    if (!waiter_open(&link->caller.waiter, error))
        return false;
    if (!(link->line = find_line(config, error))) {
        waiter_close(&link->caller.waiter);
        return false;
    }
    link->line->users++;
    return true;
}

void device_link_close(struct device_link *link)
{
    struct line *line = link->line, **place = &lines;
    waiter_close(&link->caller.waiter);
    if (--line->users > 0)
        return;
    while (*place != line)
        place = &(*place)->next;
    *place = line->next;
    line->carrier->close(line->state);
    free(line);
}

/* Turns. */

static bool is_cut(const struct device_link *link)
{
    return atomic_load(&link->caller.waiter.is_cut);
}

void device_link_cut(struct device_link *link)
{
    pthread_mutex_lock(&link->line->lock);
    waiter_cut(&link->caller.waiter);
    pthread_cond_broadcast(&link->line->moved);
    pthread_mutex_unlock(&link->line->lock);
}

/* NULL finds the end of the queue. */
static struct device_link **place_in_queue(struct line *line, const struct device_link *link)
{
    struct device_link **place = &line->queue;
    while (*place != link)
        place = &(*place)->next_in_queue;
    return place;
}

/* One that is cut may not have the turn, so it gets no further than a failed connect. */
bool device_link_take_turn(struct device_link *link)
{
    struct line *line = link->line;
    if (link->caller.quiet_until > clock_now())
        waiter_pause(&link->caller.waiter, link->caller.quiet_until - clock_now());
    pthread_mutex_lock(&line->lock);
    link->next_in_queue = NULL;
    *place_in_queue(line, NULL) = link;
    while (line->queue != link && !is_cut(link))
        pthread_cond_wait(&line->moved, &line->lock);
    pthread_mutex_unlock(&line->lock);
    return !is_cut(link) && link->connection == line->connections &&
           line->carrier->is_connected(line->state);
}

void device_link_end_turn(struct device_link *link)
{
    pthread_mutex_lock(&link->line->lock);
    *place_in_queue(link->line, link) = link->next_in_queue;
    pthread_cond_broadcast(&link->line->moved);
    pthread_mutex_unlock(&link->line->lock);
}

bool device_link_connect(struct device_link *link, struct error *error)
{
    struct line *line = link->line;
    if (is_cut(link))
        return FAIL(error, "the daemon is stopping");
    if (!line->carrier->is_connected(line->state)) {
        if (!line->carrier->connect(line->state, &link->caller, error))
            return false;
        line->connections++;
    }
    link->connection = line->connections;
    return true;
}

/* Requests. */

static enum device_outcome transact(struct device_link *link, const char *action,
                                    const struct device_request *request, struct pdu message,
                                    struct pdu *reply, struct error *error)
{
    struct line *line = link->line;
    struct error cause;
    reply->size = 0;
    enum device_outcome outcome =
        line->carrier->transact(line->state, &link->caller, &message, reply, &cause);
    if (outcome != DEVICE_DONE)
        error_set(error, "%s %s registers %d to %d: %s", action,
                  request->table == TABLE_INPUT ? "input" : "holding", request->address,
                  request->address + request->count - 1, cause.text);
    return outcome;
}

enum device_outcome device_link_read(struct device_link *link, const struct device_request *request,
                                     uint16_t *registers, struct error *error)
{
    struct pdu reply, message = pdu_to_read(request->table, request->address, request->count);
    enum device_outcome outcome = transact(link, "reading", request, message, &reply, error);
    if (outcome == DEVICE_DONE)
        pdu_take_registers(&reply, registers);
    return outcome;
}

enum device_outcome device_link_write(struct device_link *link,
                                      const struct device_request *request,
                                      const uint16_t *registers, struct error *error)
{
    struct pdu reply;
    if (link->caller.config->write_function != MODBUS_FC_WRITE_SINGLE_REGISTER)
        return transact(link, "writing", request,
                        pdu_to_write(request->address, request->count, registers), &reply, error);
    enum device_outcome outcome = DEVICE_DONE;
    for (int i = 0; i < request->count && outcome == DEVICE_DONE; i++)
        outcome = transact(link, "writing", request,
                           pdu_to_write_one(request->address + i, registers[i]), &reply, error);
    return outcome;
}

enum device_outcome device_link_probe(struct device_link *link,
                                      const struct device_request *request, struct error *error)
{
    struct pdu reply, message = pdu_to_read(TABLE_HOLDING, request->address, request->count);
    enum device_outcome outcome = transact(link, "probing", request, message, &reply, error);
    bool is_write_only = outcome == DEVICE_REFUSED && reply.size > 0 &&
                         (reply.bytes[1] == MODBUS_EXCEPTION_ILLEGAL_FUNCTION ||
                          reply.bytes[1] == MODBUS_EXCEPTION_ILLEGAL_DATA_ADDRESS);
    return is_write_only ? DEVICE_DONE : outcome;
}
