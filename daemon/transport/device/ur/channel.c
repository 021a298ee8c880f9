#include "transport/device/ur/channel.h"

#include "transport/device/io/bytes.h"

#define PROTOCOL_VERSION 2
#define LEAST_SETUP_SECONDS 1.0
#define LONGEST_REQUEST 512
#define TEXT_SECONDS 10
#define FIRST_E_SERIES_MAJOR 5

bool rtde_open(struct rtde_channel *channel, const struct device_config *config,
               struct error *error)
{
    channel->config = config;
    channel->host.endpoint = &config->endpoint;
    channel->fd = -1;
    return waiter_open(&channel->waiter, error);
}

void rtde_disconnect(struct rtde_channel *channel)
{
    descriptor_drop(&channel->fd);
}

void rtde_close(struct rtde_channel *channel)
{
    rtde_disconnect(channel);
    host_close(&channel->host);
    waiter_close(&channel->waiter);
}

static bool fill_inbox(struct rtde_channel *channel, int64_t deadline)
{
    channel->end -= channel->start;
    memmove(channel->inbox, channel->inbox + channel->start, channel->end);
    channel->start = 0;
    ssize_t count = waiter_read_some(&channel->waiter, channel->fd, channel->inbox + channel->end,
                                     sizeof channel->inbox - channel->end, deadline);
    channel->end += count > 0 ? count : 0;
    return count > 0;
}

bool rtde_receive(struct rtde_channel *channel, struct rtde_packet *packet, int64_t deadline)
{
    for (bool has_looked = false;;) {
        int size =
            rtde_split(channel->inbox + channel->start, channel->end - channel->start, packet);
        /* Endless text must not stand in for the packet that is due. */
        if (size < 0 || (size == 0 && has_looked && clock_now() > deadline)) {
            errno = size < 0 ? EPROTO : ETIMEDOUT;
            return false;
        }
        if (size == 0) {
            if (!fill_inbox(channel, deadline))
                return false;
            has_looked = true;
            continue;
        }
        channel->start += size;
        if (packet->type != RTDE_TEXT)
            return true;
        if (rtde_parse_text(packet, channel->said))
            log_limited(&channel->text_limit, TEXT_SECONDS, LEVEL_WARNING, "device %s says: %s",
                        channel->config->name, channel->said);
    }
}

bool rtde_send(struct rtde_channel *channel, enum rtde_type type, const void *payload, size_t size)
{
    uint8_t packet[RTDE_HEADER_SIZE + LONGEST_REQUEST];
    *put_u16(packet, RTDE_HEADER_SIZE + size) = type;
    memcpy(packet + RTDE_HEADER_SIZE, payload, size);
    return waiter_write(&channel->waiter, channel->fd, packet, RTDE_HEADER_SIZE + size,
                        clock_now() + to_ns(channel->config->timeout));
}

bool rtde_explain(const struct rtde_channel *channel, const char *awaited, double timeout,
                  struct error *error)
{
    struct error cause = {"what it sends is not RTDE"};
    bool is_silent = errno == ETIMEDOUT;
    if (errno != EPROTO)
        host_explain(errno, awaited, timeout, &cause);
    return FAIL(error, "%s%s%s%s", is_silent ? "it is silent: " : "", cause.text,
                channel->said[0] ? "; it last said: " : "", channel->said);
}

/* The handshake. */

static bool ask(struct rtde_channel *channel, enum rtde_type type, const void *payload, size_t size,
                struct rtde_packet *reply, struct error *error)
{
    double timeout = greater(channel->config->timeout, LEAST_SETUP_SECONDS);
    if (!rtde_send(channel, type, payload, size) ||
        !rtde_receive(channel, reply, clock_now() + to_ns(timeout)))
        return rtde_explain(channel, "reply to the RTDE handshake", timeout, error);
    return reply->type == (int)type ||
           FAIL(error, "it answered request '%c' with a packet of type %d", type, reply->type);
}

static bool is_yes(const struct rtde_packet *reply)
{
    return reply->size == 1 && reply->payload[0] == 1;
}

static bool agree_on_versions(struct rtde_channel *channel, struct error *error)
{
    struct rtde_packet reply;
    if (!ask(channel, RTDE_PROTOCOL, (uint8_t[]){0, PROTOCOL_VERSION}, 2, &reply, error))
        return false;
    if (!is_yes(&reply))
        return FAIL(error, "it refuses RTDE protocol version 2; its software is too old");
    if (!ask(channel, RTDE_SOFTWARE, "", 0, &reply, error))
        return false;
    if (reply.size < sizeof channel->software)
        return FAIL(error, "its reply has no software version");
    for (size_t i = 0; i < COUNT_OF(channel->software); i++)
        channel->software[i] = get_u32(reply.payload + 4 * i);
    return true;
}

static bool choose_rate(struct rtde_channel *channel, struct error *error)
{
    double cycle = channel->software[0] >= FIRST_E_SERIES_MAJOR ? 500 : 125;
    double wanted = 1 / channel->config->period;
    channel->rate = cycle / greater(round(cycle / wanted), 1);
    return isnan(channel->config->rate) || fabs(channel->rate / wanted - 1) < 0.01 ||
           FAIL(error, "a rate of %g Hz does not divide this controller's cycle of %g Hz", wanted,
                cycle);
}

static int set_recipe(struct rtde_channel *channel, enum rtde_type type,
                      const struct rtde_recipe *recipe, struct error *error)
{
    struct buffer request = {0};
    uint8_t rate[8];
    put_double(rate, channel->rate);
    if (type == RTDE_OUTPUTS)
        buffer_append(&request, rate, sizeof rate);
    rtde_append_names(recipe, &request);
    struct rtde_packet reply;
    bool has_reply = ask(channel, type, request.data, request.size, &reply, error);
    buffer_free(&request);
    return has_reply ? rtde_parse_recipe(&reply, recipe, error) : -1;
}

static bool shake_hands(struct rtde_channel *channel, struct error *error)
{
    const struct device_config *config = channel->config;
    struct rtde_recipe inputs =
        rtde_input_recipe(given_or(config->first_register, DEFAULT_FIRST_REGISTER));
    struct rtde_packet reply;
    return agree_on_versions(channel, error) && choose_rate(channel, error) &&
           (channel->output_recipe =
                set_recipe(channel, RTDE_OUTPUTS, &rtde_output_recipe, error)) >= 0 &&
           (config->writes.count == 0 ||
            (channel->input_recipe = set_recipe(channel, RTDE_INPUTS, &inputs, error)) >= 0) &&
           ask(channel, RTDE_START, "", 0, &reply, error) &&
           (is_yes(&reply) || FAIL(error, "it refuses to start sending data"));
}

bool rtde_connect(struct rtde_channel *channel, struct error *error)
{
    const struct device_config *config = channel->config;
    channel->start = channel->end = 0;
    channel->said[0] = '\0';
    channel->fd = host_connect(&channel->host, &channel->waiter, SOCK_STREAM, config->endpoint.port,
                               greater(config->timeout, LEAST_SETUP_SECONDS), error);
    if (channel->fd >= 0 && shake_hands(channel, error))
        return true;
    rtde_disconnect(channel);
    return false;
}
