/* What libadmit's own files share. */
#pragma once

#include "base/error.h"
#include "client/admit.h"
#include "client/layout.h"

struct admit {
    int socket;
    const struct shm_header *header;
    size_t outputs_size;

    uint64_t *page;    /* the tick last read */
    int64_t last_news; /* when the daemon was last known to be there */
    int64_t last_exchange;
    uint64_t last_news_tick;
    bool gone;

    struct shm_inputs *inputs; /* NULL before the first claim */
    wide_mask claimed, own_heartbeats;
    uint64_t *staged; /* laid out as the inputs' pages, of which it uses the first */
    double *written;  /* by handle: each input as last written */
    uint64_t writes;
    uint8_t *unit_of; /* by handle */
    uint32_t signal_count;
    int echo;           /* the handle of the first claimed unit's heartbeatEcho */
    int heartbeat_slot; /* the same for all units */
};

extern _Thread_local struct error admit_last_error;

#define ADMIT_FAIL(status, ...) (error_set(&admit_last_error, __VA_ARGS__), (status))

static inline const struct shm_signal *session_signal(const struct admit *client, int64_t unit,
                                                      uint32_t slot)
{
    return (const struct shm_signal *)((const char *)client->header +
                                       shm_unit_at(client->header, unit)->signals_offset) +
           slot;
}

static inline uint64_t *session_record(const struct admit *client, int64_t unit)
{
    return client->staged + shm_unit_at(client->header, unit)->record_word;
}

/* What a message calls a unit that could be any of this daemon's. */
static inline const char *session_unit_word(const struct admit *client)
{
    return client->header->unit_count > client->header->axis_count ? "axis or arm" : "axis";
}
