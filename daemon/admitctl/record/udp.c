#include "admitctl/record/udp.h"

#include <jansson.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "config/paths.h"

/* A longer row goes on in another datagram with the same time stamp. */
#define DATAGRAM_BYTES 60000
#define LONGEST_NUMBER 30 /* with its quotes, colon and comma */

struct udp_stream {
    int fd;
    struct addrinfo *addresses, *address;
    struct signal_path *names;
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
    int i = 0;
    do {
        json_t *row = json_pack("{sf}", "timestamp", stream->start + rows->time);
        /* jansson leaves out a number that is not finite. */
        for (size_t size = 0; i < rows->list.count && size < DATAGRAM_BYTES; i++) {
            json_object_set_new(row, stream->names[i].text, json_real(rows->values[i]));
            size += strlen(stream->names[i].text) + LONGEST_NUMBER;
        }
        char *text = json_dumps(row, JSON_COMPACT);
        bool sent = text && sendto(stream->fd, text, strlen(text), 0, stream->address->ai_addr,
                                   stream->address->ai_addrlen) >= 0;
        if (!sent)
            error_set(error, "--udp: cannot send: %m");
        free(text);
        json_decref(row);
        if (!sent)
            return false;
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
    free(stream->names);
    free(stream);
}
