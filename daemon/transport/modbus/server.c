/*
 * A client that feeds a unit is served as soon as its request arrives. All others queue, and get
 * one turn between two polls, so a feeder never waits behind more than one of them. Together they
 * get at most half of the thread's time: a flood must not use up the kernel's real-time allowance.
 */
#include "transport/modbus/server.h"

#include <ev.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "base/memory.h"
#include "base/thread.h"
#include "rt/realtime.h"
#include "transport/modbus/socket.h"
#include "transport/modbus/stream.h"

#define LOG_INTERVAL 10.0
#define STUCK_LIMIT_S 5
#define BURST_NS (4 * NS_PER_MS)
#define REST_S 1e-3
#define ACCEPT_RETRY_S 0.1

TAILQ_HEAD(client_list, client);

struct client {
    struct modbus_server *server;
    ev_io readable, writable;
    TAILQ_ENTRY(client) by_activity, in_queue;
    struct client_list *queue; /* the one that it stands in, or NULL */
    bool has_had_a_turn;
    struct modbus_stream stream;
};

struct modbus_server {
    struct exchange *exchange;
    struct modbus_service *service;
    struct ev_loop *loop;
    pthread_t thread;
    ev_io listener, paced;
    ev_async stop;
    ev_check after_poll;
    ev_idle keep_polling;
    ev_timer rest, accept_retry, sweep, partials;

    struct client_list clients; /* the longest idle first */
    struct client_list ready, waiting_for_tick;
    int client_count, capacity;
    int64_t paid_until; /* when the time spent on queued clients will have been matched by rest */
    struct log_limit stranger_log, full_log, eviction_log, garbled_log, stuck_log;
};

static void start_timer(struct modbus_server *server, ev_timer *timer, double seconds)
{
    ev_timer_stop(server->loop, timer);
    ev_timer_set(timer, seconds, 0);
    ev_timer_start(server->loop, timer);
}

/* libev makes a system call only if the outcome differs at the next poll. */
static void watch(struct modbus_server *server, ev_io *watcher, bool wanted)
{
    if (wanted)
        ev_io_start(server->loop, watcher);
    else
        ev_io_stop(server->loop, watcher);
}

static void move_to_queue(struct client *client, struct client_list *queue)
{
    if (client->queue)
        TAILQ_REMOVE(client->queue, client, in_queue);
    client->queue = queue;
    /* Writes wait for the pacer's reply: one ahead of it would be left until the next pace. */
    if (queue && client->server->service->pacer == &client->stream.peer)
        TAILQ_INSERT_HEAD(queue, client, in_queue);
    else if (queue)
        TAILQ_INSERT_TAIL(queue, client, in_queue);
}

static void drop(struct client *client)
{
    struct modbus_server *server = client->server;
    ev_io_stop(server->loop, &client->readable);
    ev_io_stop(server->loop, &client->writable);
    move_to_queue(client, NULL);
    TAILQ_REMOVE(&server->clients, client, by_activity);
    server->client_count--;
    modbus_service_forget(server->service, &client->stream.peer);
    close(client->stream.fd);
    free(client);
}

static void await(struct client *client, enum stream_need need)
{
    struct modbus_server *server = client->server;
    /* A client that waits for a tick seldom sends more, so it is cheapest to keep listening. */
    watch(server, &client->readable, need == NEED_INPUT || need == NEED_TICK);
    watch(server, &client->writable, need == NEED_ROOM);
    move_to_queue(client, need == NEED_TURN   ? &server->ready
                          : need == NEED_TICK ? &server->waiting_for_tick
                                              : NULL);
}

static void serve(struct client *client, int most_requests, int64_t now)
{
    struct modbus_server *server = client->server;
    enum stream_need need = stream_take_turn(&client->stream, server->service, most_requests, now);
    if (need == STREAM_GARBLED)
        log_limited(&server->garbled_log, LOG_INTERVAL, LEVEL_WARNING,
                    "modbus: closed a connection from %s: what it sent is not a Modbus/TCP frame",
                    client->stream.peer.name);
    if (need == STREAM_GARBLED || need == STREAM_ENDED) {
        drop(client);
        return;
    }
    client->has_had_a_turn = true;
    TAILQ_REMOVE(&server->clients, client, by_activity);
    TAILQ_INSERT_TAIL(&server->clients, client, by_activity);
    await(client, need);
}

static void on_client(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    struct client *client = watcher->data;
    int64_t now = clock_now();
    if (client->queue)
        ev_io_stop(loop, watcher);
    else if (now < client->stream.peer.feeds_until)
        serve(client, REQUESTS_PER_TURN, now);
    else
        await(client, NEED_TURN);
}

/* Counts the time since `start` against the share of the clients that feed no unit. */
static void charge(struct modbus_server *server, int64_t start)
{
    int64_t now = clock_now(), cost = 2 * (now - start);
    /* A turn during which the thread was preempted is not the clients' doing. */
    cost = cost < BURST_NS / 4 ? cost : BURST_NS / 4;
    server->paid_until = (server->paid_until > start ? server->paid_until : start) + cost;
    if (server->paid_until - now > BURST_NS)
        start_timer(server, &server->rest, REST_S);
}

static void on_after_poll(struct ev_loop *loop, ev_check *watcher, int events)
{
    (void)watcher, (void)events;
    struct modbus_server *server = ev_userdata(loop);
    if (!TAILQ_EMPTY(&server->ready) && !ev_is_active(&server->rest)) {
        int64_t start = clock_now();
        serve(TAILQ_FIRST(&server->ready), REQUESTS_PER_TURN, start);
        charge(server, start);
    }

    bool rests = ev_is_active(&server->rest);
    watch(server, &server->listener, !rests && !ev_is_active(&server->accept_retry));
    if (TAILQ_EMPTY(&server->ready) || rests)
        ev_idle_stop(loop, &server->keep_polling);
    else
        ev_idle_start(loop, &server->keep_polling);

    int64_t now = clock_now(), again = bank_expire_partials(&server->service->bank, now);
    if (again)
        start_timer(server, &server->partials, to_seconds(again - now));
}

/* One request each, so that a client that pipelines its paces cannot starve another's write. */
static void resume_waiting(struct modbus_server *server)
{
    /* Those that still have to wait are queued again, so the round ends at whoever is last now. */
    const struct client *last = TAILQ_LAST(&server->waiting_for_tick, client_list);
    for (struct client *client = TAILQ_FIRST(&server->waiting_for_tick), *next; client;
         client = next) {
        next = client == last ? NULL : TAILQ_NEXT(client, in_queue);
        serve(client, 1, clock_now());
    }
}

static void on_paced(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    eventfd_t count;
    eventfd_read(watcher->fd, &count);
    resume_waiting(ev_userdata(loop));
}

/* The longest idle client; one that has written lately only if there is no other. */
static struct client *choose_victim(struct modbus_server *server, int64_t now)
{
    struct client *client, *feeder = NULL;
    TAILQ_FOREACH (client, &server->clients, by_activity) {
        if (access_is_in_control(&server->service->access, &client->stream.peer, now))
            continue;
        if (now >= client->stream.peer.feeds_until)
            return client;
        feeder = feeder ? feeder : client;
    }
    return feeder;
}

/* One whose first request stands in the queue is not idle, and will be served within a round. */
static bool victim_waits_for_us(struct modbus_server *server)
{
    const struct client *victim = choose_victim(server, clock_now());
    return victim && victim->queue && !victim->has_had_a_turn;
}

static bool make_room(struct modbus_server *server, const char *cause)
{
    struct client *victim = choose_victim(server, clock_now());
    if (!victim) {
        log_limited(&server->full_log, LOG_INTERVAL, LEVEL_WARNING,
                    "modbus: no room for a new connection: %s, and none is idle", cause);
        return false;
    }
    log_limited(&server->eviction_log, LOG_INTERVAL, LEVEL_WARNING,
                "modbus: closed the longest idle connection, from %s: %s", victim->stream.peer.name,
                cause);
    drop(victim);
    return true;
}

static void add_client(struct modbus_server *server, int fd, const struct modbus_peer *peer)
{
    struct client *client = allocate(1, sizeof *client);
    client->server = server;
    client->stream.fd = fd;
    client->stream.peer = *peer;
    ev_io_init(&client->readable, on_client, fd, EV_READ);
    ev_io_init(&client->writable, on_client, fd, EV_WRITE);
    client->readable.data = client->writable.data = client;
    TAILQ_INSERT_TAIL(&server->clients, client, by_activity);
    server->client_count++;
    await(client, NEED_INPUT);
}

static void admit(struct modbus_server *server, int fd, const struct in6_addr *host)
{
    struct modbus_peer peer;
    if (!peer_init(&peer, &server->exchange->config->modbus, host)) {
        log_limited(&server->stranger_log, LOG_INTERVAL, LEVEL_WARNING,
                    "modbus: refused a connection from %s, which is in neither modbus/allowRead "
                    "nor modbus/allowWrite",
                    peer.name);
        close(fd);
    } else if (server->client_count < server->capacity ||
               make_room(server, "the limit on clients is reached")) {
        add_client(server, fd, &peer);
    } else {
        close(fd);
    }
}

static void on_listener(struct ev_loop *loop, ev_io *watcher, int events)
{
    (void)events;
    struct modbus_server *server = ev_userdata(loop);
    if (server->client_count >= server->capacity && victim_waits_for_us(server))
        return;
    int64_t start = clock_now();
    struct in6_addr host;
    int fd = modbus_socket_accept(watcher->fd, &host);
    if (fd >= 0) {
        admit(server, fd, &host);
    } else if (errno != EAGAIN && errno != ECONNABORTED) {
        /* The listener stays readable, so trying again at once would spin. */
        bool lacks_descriptor = errno == EMFILE || errno == ENFILE;
        if (!lacks_descriptor || victim_waits_for_us(server) ||
            !make_room(server, "file descriptors have run out"))
            start_timer(server, &server->accept_retry, ACCEPT_RETRY_S);
    }
    charge(server, start);
}

/* What such a client sent is too old to act on, and a retry would be read as the frame's rest. */
static void on_sweep(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)timer, (void)events;
    struct modbus_server *server = ev_userdata(loop);
    int64_t too_old = clock_now() - STUCK_LIMIT_S * NS_PER_S;
    for (struct client *client = TAILQ_FIRST(&server->clients), *next; client; client = next) {
        next = TAILQ_NEXT(client, by_activity);
        const struct modbus_stream *stream = &client->stream;
        if (!stream->stuck_since || stream->stuck_since > too_old)
            continue;
        log_limited(&server->stuck_log, LOG_INTERVAL, LEVEL_WARNING,
                    "modbus: closed a connection from %s: for %d s it has %s", stream->peer.name,
                    STUCK_LIMIT_S, stream->out_size ? "read no reply" : "left a frame unfinished");
        drop(client);
    }
}

/* These only end the poll; on_after_poll does the work. */
static void on_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)loop, (void)timer, (void)events;
}

static void on_idle(struct ev_loop *loop, ev_idle *watcher, int events)
{
    (void)loop, (void)watcher, (void)events;
}

static void on_stop(struct ev_loop *loop, ev_async *watcher, int events)
{
    (void)watcher, (void)events;
    ev_break(loop, EVBREAK_ALL);
}

static void start_watchers(struct modbus_server *server)
{
    struct ev_loop *loop = server->loop;
    ev_set_userdata(loop, server);
    ev_io_start(loop, &server->listener);
    ev_io_init(&server->paced, on_paced, server->exchange->paced_fd, EV_READ);
    ev_set_priority(&server->paced, EV_MAXPRI);
    ev_io_start(loop, &server->paced);
    ev_async_init(&server->stop, on_stop);
    ev_async_start(loop, &server->stop);
    ev_check_init(&server->after_poll, on_after_poll);
    ev_set_priority(&server->after_poll, EV_MINPRI);
    ev_check_start(loop, &server->after_poll);
    ev_idle_init(&server->keep_polling, on_idle);
    ev_init(&server->rest, on_timer);
    ev_init(&server->accept_retry, on_timer);
    ev_init(&server->partials, on_timer);
    ev_timer_init(&server->sweep, on_sweep, 1, 1);
    ev_timer_start(loop, &server->sweep);
}

static void *run_loop(void *argument)
{
    struct modbus_server *server = argument;
    ev_run(server->loop, 0);
    return NULL;
}

static void destroy(struct modbus_server *server)
{
    for (struct client *client = TAILQ_FIRST(&server->clients), *next; client; client = next) {
        next = TAILQ_NEXT(client, by_activity);
        drop(client);
    }
    if (server->loop)
        ev_loop_destroy(server->loop);
    modbus_service_destroy(server->service);
    close(server->listener.fd);
    free(server);
}

static bool launch(struct modbus_server *server, struct error *error)
{
    server->service = modbus_service_create(server->exchange);
    server->loop = ev_loop_new(EVBACKEND_EPOLL | EVFLAG_NOENV | EVFLAG_NOSIGMASK);
    if (!server->loop)
        return FAIL(error, "cannot create the Modbus server's event loop: %m");
    start_watchers(server);
    return thread_start(&server->thread, "modbus", run_loop, server, error);
}

static bool raise_priority(const struct modbus_server *server, struct error *error)
{
    const struct config *config = server->exchange->config;
    if (config->modbus.priority == 0 ||
        realtime_set_priority(server->thread, config->modbus.priority, error))
        return true;
    error_prefix(error, "modbus/priority: ");
    if (!config->realtime.required)
        log_message(LEVEL_WARNING, "%s", error->text);
    return !config->realtime.required;
}

struct modbus_server *modbus_server_start(struct exchange *exchange, struct error *error)
{
    const struct modbus_config *config = &exchange->config->modbus;
    int listener = modbus_socket_listen(&config->plan.listen, error);
    if (listener < 0)
        return NULL;

    struct modbus_server *server = allocate(1, sizeof *server);
    server->exchange = exchange;
    ev_io_init(&server->listener, on_listener, listener, EV_READ);
    TAILQ_INIT(&server->clients);
    TAILQ_INIT(&server->ready);
    TAILQ_INIT(&server->waiting_for_tick);
    server->capacity = modbus_socket_capacity(config->max_clients);
    if (server->capacity < config->max_clients)
        log_message(LEVEL_WARNING,
                    "modbus/maxClients: the limit on open files leaves room for only %d clients",
                    server->capacity);

    if (!launch(server, error)) {
        destroy(server);
        return NULL;
    }
    if (raise_priority(server, error))
        return server;
    modbus_server_stop(server);
    return NULL;
}

void modbus_server_stop(struct modbus_server *server)
{
    if (!server)
        return;
    ev_async_send(server->loop, &server->stop);
    pthread_join(server->thread, NULL);
    destroy(server);
}
