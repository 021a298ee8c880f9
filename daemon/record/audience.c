#include "record/audience.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/folders.h"
#include "record/chunk.h"

#define FAREWELL_NS (200 * NS_PER_MS)
#define FULL_HOUSE "the daemon serves at most 8 recordings at a time"
_Static_assert(MAX_LISTENERS == 8, "as in the message");

bool audience_open(struct audience *audience, const char *runtime_dir,
                   const struct engine_config *config, size_t queue_limit, struct error *error)
{
    *audience = (struct audience){.config = config, .queue_limit = queue_limit};
    audience->socket = daemon_listen(runtime_dir, RECORD_SOCKET, SOCK_STREAM, error);
    audience->path = path_join(runtime_dir, RECORD_SOCKET);
    return audience->socket >= 0;
}

/* False if the reader has gone. */
static bool send_queue(struct listener *listener)
{
    struct buffer *queue = &listener->queue;
    if (!queue->size) {
        struct pollfd hang_up = {listener->fd, 0, 0};
        return poll(&hang_up, 1, 0) <= 0;
    }
    ssize_t sent = send(listener->fd, queue->data + listener->sent, queue->size - listener->sent,
                        MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0)
        return errno == EAGAIN || errno == EINTR;
    listener->sent += sent;
    if (listener->sent > queue->size / 2) {
        buffer_consume(queue, listener->sent);
        listener->sent = 0;
    }
    return true;
}

static void listener_close(struct listener *listener)
{
    close(listener->fd);
    buffer_free(&listener->queue);
}

static void accept_one(struct audience *audience)
{
    struct listener listener = {.fd = accept4(audience->socket, NULL, NULL, SOCK_CLOEXEC)};
    if (listener.fd < 0) {
        /* The socket stays readable while descriptors are short, so do not spin on it. */
        if (errno == EMFILE || errno == ENFILE)
            sleep_for(10 * NS_PER_MS);
        return;
    }
    chunk_put_preamble(&listener.queue, audience->config);
    if (audience->count < MAX_LISTENERS) {
        audience->listeners[audience->count++] = listener;
        return;
    }
    chunk_put_text(&listener.queue, CHUNK_END, FULL_HOUSE);
    send_queue(&listener);
    listener_close(&listener);
}

/* Returns whether anything is left to send. */
static bool send_to_all(struct audience *audience)
{
    bool left = false;
    for (int i = audience->count - 1; i >= 0; i--) {
        struct listener *listener = &audience->listeners[i];
        if (send_queue(listener)) {
            left |= listener->queue.size > 0;
        } else {
            listener_close(listener);
            *listener = audience->listeners[--audience->count];
        }
    }
    return left;
}

/* Only once it has caught up, so that a stuck reader causes no snapshots. */
static bool awaits_segment(const struct listener *listener)
{
    return !listener->in_step && listener->queue.size == 0;
}

bool audience_serve(struct audience *audience)
{
    send_to_all(audience);
    accept_one(audience);
    for (int i = 0; i < audience->count; i++)
        if (awaits_segment(&audience->listeners[i]))
            return true;
    return false;
}

void audience_take(struct audience *audience, const struct scribe *scribe)
{
    for (int i = 0; i < audience->count; i++) {
        struct listener *listener = &audience->listeners[i];
        if (scribe->message.is_snapshot && awaits_segment(listener))
            listener->in_step = true;
        if (listener->queue.size - listener->sent > audience->queue_limit)
            listener->in_step = false;
        if (listener->in_step)
            buffer_append(&listener->queue, scribe->chunks.data, scribe->chunks.size);
    }
}

int audience_watch(const struct audience *audience, struct pollfd *watched)
{
    watched[audience->count] = (struct pollfd){audience->socket, POLLIN, 0};
    for (int i = 0; i < audience->count; i++) {
        const struct listener *listener = &audience->listeners[i];
        watched[i] = (struct pollfd){listener->fd, listener->queue.size ? POLLOUT : 0, 0};
    }
    return audience->count + 1;
}

void audience_close(struct audience *audience)
{
    if (audience->socket >= 0)
        close(audience->socket);
    unlink(audience->path);
    free(audience->path);
    for (int i = 0; i < audience->count; i++)
        chunk_put_text(&audience->listeners[i].queue, CHUNK_END, "");
    for (int64_t give_up = clock_now() + FAREWELL_NS;
         send_to_all(audience) && clock_now() < give_up;)
        sleep_for(NS_PER_MS);
    for (int i = 0; i < audience->count; i++)
        listener_close(&audience->listeners[i]);
}
