/* Rows as JSON datagrams, which PlotJuggler's UDP server reads. */
#pragma once

#include "admitctl/record/rows.h"
#include "config/address.h"

#define PLOTJUGGLER_PORT 9870

struct udp_stream;

struct udp_stream *udp_stream_open(const struct endpoint *to, const struct config *config,
                                   const struct signal_list *list, struct error *error);
/* Sends the last row. That nobody listens is no failure. */
bool udp_stream_send(struct udp_stream *stream, const struct record_rows *rows,
                     struct error *error);
void udp_stream_close(struct udp_stream *stream);
