/* One client's non-blocking socket, with the bytes on their way in and out. */
#pragma once

#include "transport/modbus/service.h"

/* The most requests that one turn handles, which bounds how long a client can hold up the rest. */
#define REQUESTS_PER_TURN 8

struct modbus_stream {
    int fd;
    struct modbus_peer peer;
    int64_t stuck_since; /* when it began to owe the rest of a frame, or a read; else 0 */
    int64_t drained_at;  /* when the socket was last seen empty */
    /* When the first byte in `in` reached this computer, and the last one. */
    int64_t first_arrival, last_arrival;
    size_t in_size, out_size;
    uint8_t in[2 * MAX_FRAME_SIZE];
    uint8_t out[REQUESTS_PER_TURN * MAX_FRAME_SIZE];
};

/* What a stream needs before its next turn. */
enum stream_need {
    NEED_INPUT,
    NEED_ROOM, /* the client has to read first */
    NEED_TICK,
    NEED_TURN,    /* more requests are here already */
    STREAM_ENDED, /* closed by the client, or broken */
    STREAM_GARBLED,
};

/* Receives, answers up to `most` requests, and sends: one system call each way. */
enum stream_need stream_take_turn(struct modbus_stream *stream, struct modbus_service *service,
                                  int most, int64_t now);
