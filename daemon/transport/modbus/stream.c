#include "transport/modbus/stream.h"

#include <netinet/tcp.h>
#include <sys/socket.h>

#define NEGLIGIBLE_WAIT_NS (10 * NS_PER_MS)

static bool is_passing(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static void consume(uint8_t *bytes, size_t *size, size_t used)
{
    *size -= used;
    memmove(bytes, bytes + used, *size);
}

/* Bytes lie in the kernel while the daemon stalls, or a connection waits to be accepted. */
static int64_t arrival_time(const struct modbus_stream *stream, int64_t now)
{
    struct tcp_info info;
    socklen_t size = sizeof info;
    if (now - stream->drained_at < NEGLIGIBLE_WAIT_NS ||
        getsockopt(stream->fd, IPPROTO_TCP, TCP_INFO, &info, &size) != 0)
        return now;
    /* The kernel counts in its own ticks, which are at most that long. */
    int64_t waited = info.tcpi_last_data_recv * NS_PER_MS - NEGLIGIBLE_WAIT_NS;
    return waited > 0 ? now - waited : now;
}

static bool receive(struct modbus_stream *stream, int64_t now)
{
    size_t room = sizeof stream->in - stream->in_size;
    ssize_t got = recv(stream->fd, stream->in + stream->in_size, room, 0);
    if (got <= 0)
        return got < 0 && is_passing();
    stream->last_arrival = arrival_time(stream, now);
    if (!stream->in_size)
        stream->first_arrival = stream->last_arrival;
    if ((size_t)got < room)
        stream->drained_at = now;
    stream->in_size += got;
    return true;
}

static bool flush(struct modbus_stream *stream)
{
    if (!stream->out_size)
        return true;
    ssize_t sent = send(stream->fd, stream->out, stream->out_size, MSG_NOSIGNAL);
    if (sent < 0)
        return is_passing();
    consume(stream->out, &stream->out_size, sent);
    return true;
}

/* A request that waits for a tick stays at the front, and the room for its reply stays free. */
static enum stream_need answer_requests(struct modbus_stream *stream,
                                        struct modbus_service *service, int most, int64_t now)
{
    for (int answered = 0;; answered++) {
        int size = modbus_frame_size(stream->in, stream->in_size);
        if (size <= 0)
            return size == 0 ? NEED_INPUT : STREAM_GARBLED;
        if (answered == most || stream->out_size + MAX_FRAME_SIZE > sizeof stream->out)
            return NEED_TURN;
        stream->peer.request_age = now - stream->first_arrival;
        int reply_size = modbus_service_handle(service, &stream->peer, stream->in, size, now,
                                               stream->out + stream->out_size);
        if (!reply_size)
            return NEED_TICK;
        stream->out_size += reply_size;
        stream->stuck_since = 0;
        stream->first_arrival = stream->last_arrival;
        consume(stream->in, &stream->in_size, size);
    }
}

enum stream_need stream_take_turn(struct modbus_stream *stream, struct modbus_service *service,
                                  int most, int64_t now)
{
    /* Only with nothing left to do, so that a client that has shut its end gets every reply. */
    if (!stream->out_size && modbus_frame_size(stream->in, stream->in_size) == 0 &&
        !receive(stream, now))
        return STREAM_ENDED;
    enum stream_need need = answer_requests(stream, service, most, now);
    if (!flush(stream))
        return STREAM_ENDED;
    if (stream->out_size && (need == NEED_INPUT || need == NEED_TURN))
        need = NEED_ROOM;

    if (need != NEED_ROOM && !(need == NEED_INPUT && stream->in_size))
        stream->stuck_since = 0;
    else if (!stream->stuck_since)
        stream->stuck_since = now;
    return need;
}
