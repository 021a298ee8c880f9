/*
 * Any bytes, arriving in pieces of any size, get whole replies and leave the engine's outputs
 * finite. The first byte chooses the clock and the size of the pieces; ticks run in between.
 */
#include <sys/socket.h>

#include "base/memory.h"
#include "fuzz/fuzzing.h"
#include "rt/gather.h"
#include "transport/modbus/stream.h"

struct bench {
    struct exchange *exchange;
    struct engine *engine;
    struct modbus_service *service;
    struct gather gather;
    struct tick_facts facts;
    struct modbus_stream stream;
    int client;
    struct buffer replies;
    int64_t now;
};

static void tick(struct bench *bench)
{
    gather_inputs(&bench->gather, bench->exchange, bench->exchange->config);
    engine_step(bench->engine, &bench->gather.frame);
    promise_finite_outputs(bench->engine);
    bench->facts.tick++;
    bench->facts.paces = bench->gather.paces;
    board_post(&bench->exchange->board, &bench->facts, bench->engine);
    bench->now += 100 * NS_PER_MS;
}

/* True if there were any. */
static bool take_replies(struct bench *bench)
{
    char block[4096];
    for (ssize_t size; (size = recv(bench->client, block, sizeof block, 0)) > 0;)
        buffer_append(&bench->replies, block, size);
    bool any = bench->replies.size;
    while (bench->replies.size) {
        int size = modbus_frame_size((const uint8_t *)bench->replies.data, bench->replies.size);
        PROMISE(size > MBAP_SIZE + 1);
        buffer_consume(&bench->replies, size);
    }
    return any;
}

/* False once the server has closed the connection. */
static bool deliver(struct bench *bench, const uint8_t *piece, size_t size)
{
    PROMISE(send(bench->client, piece, size, 0) == (ssize_t)size);
    for (size_t turns = 0;; turns++) {
        PROMISE(turns < 2 * sizeof bench->stream.in);
        enum stream_need need =
            stream_take_turn(&bench->stream, bench->service, REQUESTS_PER_TURN, bench->now);
        if (take_replies(bench) || need == NEED_TICK) {
            bank_expire_partials(&bench->service->bank, bench->now);
            tick(bench);
        }
        if (need == NEED_INPUT || need == STREAM_ENDED || need == STREAM_GARBLED)
            return need == NEED_INPUT;
    }
}

static void open_bench(struct bench *bench, const struct config *config)
{
    struct error error;
    struct in6_addr host;
    int pair[2];
    PROMISE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair) == 0);
    bench->client = pair[0];
    bench->stream.fd = pair[1];
    PROMISE(address_parse("127.0.0.1", &host) &&
            peer_init(&bench->stream.peer, &config->modbus, &host));

    bench->exchange = exchange_create(config, &error);
    PROMISE(bench->exchange);
    bench->engine = engine_create(&config->engine, false);
    gather_init(&bench->gather, config);
    tick(bench);
    bench->service = modbus_service_create(bench->exchange);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct config *configs[2];
    if (!configs[0]) {
        configs[0] = load_known_good(FUZZ_YAML);
        configs[1] = load_known_good(FUZZ_YAML "clock: input\n");
    }
    if (size == 0)
        return 0;

    struct bench *bench = allocate(1, sizeof *bench);
    open_bench(bench, configs[data[0] & 1]);
    size_t piece = 1 + (data[0] & ~1U);
    for (size_t at = 1; at < size; at += piece)
        if (!deliver(bench, data + at, size - at < piece ? size - at : piece))
            break;

    close(bench->client);
    close(bench->stream.fd);
    modbus_service_destroy(bench->service);
    gather_free(&bench->gather);
    engine_destroy(bench->engine);
    exchange_destroy(bench->exchange);
    buffer_free(&bench->replies);
    free(bench);
    return 0;
}
