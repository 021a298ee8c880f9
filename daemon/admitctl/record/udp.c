#include "admitctl/record/udp.h"

#include <math.h>
#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/number.h"
#include "config/paths.h"

/* A longer row goes on in another datagram with the same time stamp. */
#define DATAGRAM_BYTES 60000

struct udp_stream {
    int fd;
    struct addrinfo *addresses, *address;
    struct signal_path *names; /* none needs escaping */
    struct buffer json;
    double start; /* Unix time, so that a second recording goes on after the first */
};

struct udp_stream *udp_stream_open(const struct endpoint *to, const struct config *config,
                                   const struct signal_list *list, struct error *error)
{
    char port[16];
    snprintf(port, sizeof port, "%d", to->port);
    struct addrinfo *addresses;
    int cause =
        getaddrinfo(to->host, port, &(struct addrinfo){.ai_socktype = SOCK_DGRAM}, &addresses);
    if (cause) {
        error_set(error, "--udp %s: %s", to->host, gai_strerror(cause));
        return NULL;
    }
    /* Nothing tells us which of a name's addresses listens; IPv4 is the likelier. */
    struct addrinfo *address = addresses;
    while (address->ai_family != AF_INET && address->ai_next)
        address = address->ai_next;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct udp_stream *stream = allocate(1, sizeof *stream);
    *stream = (struct udp_stream){.addresses = addresses,
                                  .address = address,
                                  .start = (double)now.tv_sec + to_seconds(now.tv_nsec),
                                  .names = allocate(list->count, sizeof *stream->names)};
    for (int i = 0; i < list->count; i++)
        stream->names[i] = signal_path(config, list->signals[i]);
    stream->fd = socket(address->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (stream->fd >= 0)
        return stream;
    error_set(error, "--udp %s: %m", to->host);
    udp_stream_close(stream);
    return NULL;
}

bool udp_stream_send(struct udp_stream *stream, const struct record_rows *rows, struct error *error)
{
    struct buffer *json = &stream->json;
    int i = 0;
    do {
        buffer_clear(json);
        buffer_printf(json, "{\"timestamp\":%s", number_format(stream->start + rows->time).text);
        for (; i < rows->list.count && json->size < DATAGRAM_BYTES; i++)
            if (isfinite(rows->values[i]))
                buffer_printf(json, ",\"%s\":%s", stream->names[i].text,
                              number_format(rows->values[i]).text);
        buffer_printf(json, "}");
        if (sendto(stream->fd, json->data, json->size, 0, stream->address->ai_addr,
                   stream->address->ai_addrlen) < 0)
            return FAIL(error, "--udp: cannot send: %m");
    } while (i < rows->list.count);
    return true;
}

void udp_stream_close(struct udp_stream *stream)
{
    if (!stream)
        return;
    if (stream->fd >= 0)
        close(stream->fd);
    freeaddrinfo(stream->addresses);
    buffer_free(&stream->json);
    free(stream->names);
    free(stream);
}
