/* An RTDE connection, from the handshake to whole packets. It belongs to the device's thread. */
#pragma once

#include "base/log.h"
#include "transport/device/io/host.h"
#include "transport/device/ur/wire.h"

struct rtde_channel {
    const struct device_config *config;
    struct waiter waiter;
    struct host host;
    int fd;

    /* From the handshake. */
    uint32_t software[4];
    double rate; /* Hz */
    int output_recipe, input_recipe;

    char said[RTDE_TEXT_SIZE]; /* the robot's last text on this connection */
    struct log_limit text_limit;
    size_t start, end; /* of what has not been taken from the inbox */
    uint8_t inbox[UINT16_MAX + 1];
};

/* On zeroed memory. It does not connect. */
bool rtde_open(struct rtde_channel *channel, const struct device_config *config,
               struct error *error);
void rtde_close(struct rtde_channel *channel);

/* Connects and starts the data. It claims input registers only if the device is written to. */
bool rtde_connect(struct rtde_channel *channel, struct error *error);
void rtde_disconnect(struct rtde_channel *channel);

/*
 * The next packet that is not text, valid until the next call. Sets errno on failure, to EPROTO if
 * the bytes are no packet. With a deadline that has passed it takes only what has come.
 */
bool rtde_receive(struct rtde_channel *channel, struct rtde_packet *packet, int64_t deadline);
bool rtde_send(struct rtde_channel *channel, enum rtde_type type, const void *payload, size_t size);

/* For the errno of either, with what the robot has said. Always false. */
bool rtde_explain(const struct rtde_channel *channel, const char *awaited, double timeout,
                  struct error *error);
