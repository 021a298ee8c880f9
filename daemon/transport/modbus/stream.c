#include "transport/modbus/stream.h"

#include <sys/socket.h>

static bool is_passing(void)
{
    return errno == EAGAIN || errno == EINTR;
}

static void consume(uint8_t *bytes, size_t *size, size_t used)
{
    *size -= used;
    memmove(bytes, bytes + used, *size);
}

static bool receive(struct modbus_stream *stream)
{
    ssize_t got =
        recv(stream->fd, stream->in + stream->in_size, sizeof stream->in - stream->in_size, 0);
    stream->in_size += got > 0 ? got : 0;
    return got > 0 || (got < 0 && is_passing());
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
        int reply_size = modbus_service_handle(service, &stream->peer, stream->in, size, now,
                                               stream->out + stream->out_size);
        if (!reply_size)
            return NEED_TICK;
        stream->out_size += reply_size;
        stream->stuck_since = 0;
        consume(stream->in, &stream->in_size, size);
    }
}

enum stream_need stream_take_turn(struct modbus_stream *stream, struct modbus_service *service,
                                  int most, int64_t now)
{
    /* Only with nothing left to do, so that a client that has shut its end gets every reply. */
    if (!stream->out_size && modbus_frame_size(stream->in, stream->in_size) == 0 &&
        !receive(stream))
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
