/* Carries out Modbus requests: a frame in, a reply out. It knows nothing of clients' sockets. */
#pragma once

#include "base/log.h"
#include "transport/modbus/authors.h"
#include "transport/modbus/frame.h"
#include "transport/modbus/register_bank.h"

struct modbus_service {
    struct register_bank bank;
    struct modbus_access access;
    struct input_authors *authors; /* by unit */

    /* With clock: input, the write that waits for its tick. */
    const struct modbus_peer *pacer;
    unit_mask paced_units;
    int64_t pace_answered_at;

    struct log_limit refusal_logs[MODBUS_EXCEPTION_MAX], take_over_log, drop_log;
};

/* The first tick must have run before any request is handled. */
struct modbus_service *modbus_service_create(struct exchange *exchange);
void modbus_service_destroy(struct modbus_service *service);

/*
 * Handles one whole frame, and returns the size of the reply, at most MAX_FRAME_SIZE. 0 means that
 * the request waits for a tick: offer the same frame again when exchange->paced_fd is readable, the
 * pacer first and then the longest waiting peer.
 */
int modbus_service_handle(struct modbus_service *service, struct modbus_peer *peer,
                          const uint8_t *frame, int size, int64_t now, uint8_t *reply);

/* Before a peer is freed. */
void modbus_service_forget(struct modbus_service *service, const struct modbus_peer *peer);
