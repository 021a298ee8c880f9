#include "transport/shm/server.h"

#include <grp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "base/folders.h"
#include "base/log.h"
#include "base/memory.h"
#include "config/explain.h"
#include "transport/acceptor.h"

#define MAX_CLIENTS 512
#define REAP_INTERVAL 0.01

struct client {
    struct shm_server *server;
    ev_io socket; /* inactive once it has gone */
    struct sealed_memory inputs;
    unit_mask units;
    pid_t pid;
    struct client *next;
};

struct shm_server {
    struct ev_loop *loop;
    struct exchange *exchange;
    struct acceptor acceptor;
    ev_timer reaper;
    struct client *clients;
    struct log_limit claims_logged, refusals_logged;
};

static bool send_reply(int socket, const struct shm_reply *reply, int memory_fd)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof(int))];
    } control = {.room = {0}};
    struct iovec body = {(void *)reply, sizeof *reply};
    struct msghdr message = {.msg_iov = &body, .msg_iovlen = 1};
    if (memory_fd >= 0) {
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
        control.header.cmsg_len = CMSG_LEN(sizeof(int));
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(CMSG_DATA(&control.header), &memory_fd, sizeof memory_fd);
    }
    return sendmsg(socket, &message, MSG_NOSIGNAL) == sizeof *reply;
}

static bool has_gone(const struct client *client)
{
    return !ev_is_active(&client->socket);
}

/* A writer's memory stays mapped until the tick has let go of every one of its units. */
static bool can_be_freed(const struct client *client)
{
    FOR_EACH_BIT (unit, client->units)
        if (atomic_load(&client->server->exchange->writers[unit].state) != LINK_FREE)
            return false;
    return has_gone(client);
}

static void reap(struct ev_loop *loop, ev_timer *timer, int events)
{
    (void)events;
    struct shm_server *server = timer->data;
    bool more = false;
    for (struct client **link = &server->clients, *client; (client = *link);) {
        if (can_be_freed(client)) {
            *link = client->next;
            sealed_memory_free(&client->inputs);
            free(client);
        } else {
            more |= has_gone(client);
            link = &client->next;
        }
    }
    if (!more)
        ev_timer_stop(loop, timer);
}

static void disconnect(struct client *client)
{
    struct shm_server *server = client->server;
    ev_io_stop(server->loop, &client->socket);
    close(client->socket.fd);
    atomic_fetch_sub(&server->exchange->board.clients, 1);
    FOR_EACH_BIT (unit, client->units)
        atomic_store(&server->exchange->writers[unit].state, LINK_LEAVING);
    if (!ev_is_active(&server->reaper))
        ev_timer_again(server->loop, &server->reaper);
}

/* Notices a writer that has just died, so that its replacement is not turned away. */
static struct client *writer_of(struct shm_server *server, uint32_t unit)
{
    struct client *client = server->clients;
    while (client && !(client->units & BIT(unit)))
        client = client->next;
    if (client && !has_gone(client) &&
        poll(&(struct pollfd){.fd = client->socket.fd, .events = POLLRDHUP}, 1, 0) > 0)
        disconnect(client);
    return client;
}

static enum shm_answer claim(struct client *client, uint32_t index, struct error *error)
{
    struct shm_server *server = client->server;
    const struct config *config = server->exchange->config;
    if (index >= (uint32_t)config->engine.unit_count) {
        error_set(error, "there is no axis or arm number %u", index);
        return SHM_REFUSED;
    }
    const struct unit_config *unit = config->engine.units[index];
    if (!(unit->plan.sources & BIT(SOURCE_SHM))) {
        error_set(error, "%s %s takes no input from shared memory; its source is %s",
                  unit->kind->name, unit->name, source_name(config, unit->plan.source));
        return SHM_REFUSED;
    }
    if (client->units & BIT(index))
        return SHM_GRANTED;

    const struct client *writer = writer_of(server, index);
    if (writer) {
        error_set(error, "%s %s is written by process %d already", unit->kind->name, unit->name,
                  writer->pid);
        return has_gone(writer) ? SHM_ASK_AGAIN : SHM_REFUSED;
    }
    if (!client->inputs.start &&
        !sealed_memory_create(&client->inputs, "admitd-inputs",
                              shm_inputs_size(server->exchange->board.header), true, error))
        return SHM_REFUSED;

    client->units |= BIT(index);
    server->exchange->writers[index].block = client->inputs.start;
    atomic_store(&server->exchange->writers[index].state, LINK_ATTACHED);
    log_limited(&server->claims_logged, 1, LEVEL_INFO, "%s: written by process %d", unit->name,
                client->pid);
    return SHM_GRANTED;
}

static void serve(struct ev_loop *loop, ev_io *socket, int events)
{
    (void)loop, (void)events;
    struct client *client = socket->data;
    struct shm_claim request;
    ssize_t size = recv(socket->fd, &request, sizeof request, MSG_TRUNC);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (size != sizeof request || request.version != SHM_VERSION) {
        disconnect(client);
        return;
    }

    struct error error = {""};
    bool had_memory = client->inputs.start;
    struct shm_reply reply = {SHM_VERSION, claim(client, request.unit, &error), ""};
    snprintf(reply.refusal, sizeof reply.refusal, "%.240s", error.text);
    if (!send_reply(socket->fd, &reply,
                    client->inputs.start && !had_memory ? client->inputs.fd : -1))
        disconnect(client);
}

static void greet(void *owner, int fd)
{
    struct shm_server *server = owner;
    struct board *board = &server->exchange->board;
    if (atomic_load(&board->clients) >= MAX_CLIENTS) {
        log_limited(&server->refusals_logged, 10, LEVEL_WARNING,
                    "shared memory: a client is refused, as %d are connected", MAX_CLIENTS);
        send_reply(fd, &(struct shm_reply){SHM_VERSION, SHM_REFUSED, "too many clients"}, -1);
        close(fd);
        return;
    }

    struct ucred peer = {0};
    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    struct client *client = allocate(1, sizeof *client);
    *client = (struct client){.server = server, .pid = peer.pid, .next = server->clients};
    server->clients = client;
    ev_io_init(&client->socket, serve, fd, EV_READ);
    client->socket.data = client;
    ev_io_start(server->loop, &client->socket);
    atomic_fetch_add(&board->clients, 1);
    if (!send_reply(fd, &(struct shm_reply){SHM_VERSION, SHM_GRANTED, ""}, board->memory.fd))
        disconnect(client);
}

static bool give_to_group(const char *path, const char *name, struct error *error)
{
    const struct group *group = getgrnam(name);
    if (!group)
        return FAIL(error, "sharedMemory/group: there is no group '%s'", name);
    return chown(path, (uid_t)-1, group->gr_gid) == 0 ||
           FAIL(error, "sharedMemory/group: the daemon's user must be a member of '%s': %m", name);
}

struct shm_server *shm_server_start(struct ev_loop *loop, struct exchange *exchange,
                                    const char *runtime_dir, struct error *error)
{
    struct shm_server *server = allocate(1, sizeof *server);
    *server = (struct shm_server){
        .loop = loop, .exchange = exchange, .acceptor = {.accepted = greet, .owner = server}};
    ev_timer_init(&server->reaper, reap, 0, REAP_INTERVAL);
    server->reaper.data = server;

    const char *group = exchange->config->shared_memory.group;
    if (acceptor_open(&server->acceptor, loop, runtime_dir, SHM_SOCKET, SOCK_SEQPACKET, error) &&
        (!*group || give_to_group(server->acceptor.path, group, error)))
        return server;
    shm_server_stop(server);
    return NULL;
}

void shm_server_stop(struct shm_server *server)
{
    if (!server)
        return;
    acceptor_close(&server->acceptor, server->loop);
    for (struct client *client = server->clients, *next; client; client = next) {
        next = client->next;
        if (!has_gone(client))
            disconnect(client);
        sealed_memory_free(&client->inputs);
        free(client);
    }
    ev_timer_stop(server->loop, &server->reaper);
    free(server);
}
