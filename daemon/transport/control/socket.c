#include "transport/control/socket.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/folders.h"
#include "base/memory.h"
#include "transport/acceptor.h"

#define MAX_WAITING 64
#define MAX_CONNECTIONS (MAX_WAITING + 32)

struct connection {
    struct control_socket *server;
    ev_io socket;        /* inactive while the request waits */
    struct buffer bytes; /* the request, and then the reply */
    size_t sent;
    uint64_t serial; /* 0 while this place is free */
    uint64_t turn;   /* above 0 while the request waits, or is being carried out */
};

struct control_socket {
    struct ev_loop *loop;
    struct acceptor acceptor;
    control_handler *handle;
    void *context;
    uint64_t accepted, turns;
    struct connection *served; /* what control_socket_next gave */
    struct connection connections[MAX_CONNECTIONS];
};

static void hang_up(struct connection *connection)
{
    if (!connection->serial)
        return;
    ev_io_stop(connection->server->loop, &connection->socket);
    close(connection->socket.fd);
    buffer_free(&connection->bytes);
    connection->serial = connection->turn = 0;
}

static bool should_retry(ssize_t result)
{
    return result < 0 && (errno == EAGAIN || errno == EINTR);
}

static void send_reply(struct ev_loop *loop, ev_io *socket, int events)
{
    (void)loop, (void)events;
    struct connection *connection = socket->data;
    ssize_t size = send(socket->fd, connection->bytes.data + connection->sent,
                        connection->bytes.size - connection->sent, MSG_NOSIGNAL);
    if (!should_retry(size) && (size < 0 || (connection->sent += size) == connection->bytes.size))
        hang_up(connection);
}

static void start_reply(struct connection *connection, const struct control_reply *reply)
{
    struct ev_loop *loop = connection->server->loop;
    int fd = connection->socket.fd;
    connection->turn = 0;
    buffer_clear(&connection->bytes);
    control_reply_encode(reply, &connection->bytes);
    ev_io_init(&connection->socket, send_reply, fd, EV_WRITE);
    ev_io_start(loop, &connection->socket);
    /* Now, since the loop may be about to end. */
    send_reply(loop, &connection->socket, EV_WRITE);
}

/* A request may have waited its turn for long; one that was cancelled must not move an axis. */
static bool caller_has_gone(int fd)
{
    return poll(&(struct pollfd){.fd = fd}, 1, 0) > 0;
}

/* Hangs up on those that were cancelled, and counts the rest. */
static int sift_waiting(struct control_socket *server)
{
    int count = 0;
    for (int i = 0; i < MAX_CONNECTIONS; i++) {
        struct connection *connection = &server->connections[i];
        if (connection->turn && connection != server->served &&
            caller_has_gone(connection->socket.fd))
            hang_up(connection);
        count += connection->turn != 0;
    }
    return count;
}

static void answer(struct connection *connection)
{
    struct control_socket *server = connection->server;
    struct control_request request;
    struct control_reply reply = {0};
    struct error error;
    ev_io_stop(server->loop, &connection->socket);
    if (!control_request_parse(&request, connection->bytes.data, connection->bytes.size, &error)) {
        control_reply_refuse(&reply, &error);
    } else if (!server->handle(server->context, &request, &reply)) {
        if (sift_waiting(server) < MAX_WAITING) {
            connection->turn = ++server->turns;
            return;
        }
        error_set(&error, "%d changes are waiting already, so this one is refused", MAX_WAITING);
        control_reply_refuse(&reply, &error);
    }
    start_reply(connection, &reply);
    control_reply_free(&reply);
}

const struct buffer *control_socket_next(struct control_socket *server)
{
    sift_waiting(server);
    for (int i = 0; i < MAX_CONNECTIONS; i++) {
        struct connection *connection = &server->connections[i];
        if (connection->turn && (!server->served || connection->turn < server->served->turn))
            server->served = connection;
    }
    return server->served ? &server->served->bytes : NULL;
}

void control_socket_finish(struct control_socket *server, const struct control_reply *reply)
{
    if (server->served)
        start_reply(server->served, reply);
    server->served = NULL;
}

static void receive_request(struct ev_loop *loop, ev_io *socket, int events)
{
    (void)loop, (void)events;
    struct connection *connection = socket->data;
    char block[4096];
    ssize_t size = recv(socket->fd, block, sizeof block, 0);
    if (should_retry(size))
        return;
    if (size < 0 || connection->bytes.size + size > CONTROL_MAX_REQUEST ||
        caller_has_gone(socket->fd))
        hang_up(connection);
    else if (size == 0)
        answer(connection);
    else
        buffer_append(&connection->bytes, block, size);
}

/* Takes a free place, which has serial 0, or else that of the oldest that is not waiting. */
static void welcome(void *owner, int fd)
{
    struct control_socket *server = owner;
    struct connection *place = server->connections;
    for (int i = 1; i < MAX_CONNECTIONS; i++) {
        struct connection *other = &server->connections[i];
        if (place->turn || (!other->turn && other->serial < place->serial))
            place = other;
    }
    hang_up(place);

    *place = (struct connection){.server = server, .serial = ++server->accepted};
    ev_io_init(&place->socket, receive_request, fd, EV_READ);
    place->socket.data = place;
    ev_io_start(server->loop, &place->socket);
}

struct control_socket *control_socket_open(struct ev_loop *loop, const char *runtime_dir,
                                           control_handler *handle, void *context,
                                           struct error *error)
{
    struct control_socket *server = allocate(1, sizeof *server);
    server->loop = loop;
    server->handle = handle;
    server->context = context;
    server->acceptor = (struct acceptor){.accepted = welcome, .owner = server};
    if (acceptor_open(&server->acceptor, loop, runtime_dir, CONTROL_SOCKET, SOCK_STREAM, error))
        return server;
    free(server);
    return NULL;
}

void control_socket_close(struct control_socket *server)
{
    if (!server)
        return;
    acceptor_close(&server->acceptor, server->loop);
    for (int i = 0; i < MAX_CONNECTIONS; i++)
        hang_up(&server->connections[i]);
    free(server);
}
