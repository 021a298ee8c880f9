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
    uint64_t last_news_tick;
    bool gone;

    struct shm_inputs *inputs; /* NULL before the first claim */
    uint64_t claimed, own_heartbeats;
    uint64_t *staged; /* an input page */
    double *written;  /* each axis's inputs as last written */
    uint64_t writes;
    int heartbeat_slot, echo_slot;
};

extern _Thread_local struct error admit_last_error;

#define ADMIT_FAIL(status, ...) (error_set(&admit_last_error, __VA_ARGS__), (status))

static inline const struct shm_signal *session_signal(const struct admit *client, uint32_t slot)
{
    return (const struct shm_signal *)((const char *)client->header +
                                       client->header->signals_offset) +
           slot;
}

static inline uint64_t *session_record(const struct admit *client, uint32_t axis)
{
    return client->staged + SHM_PAGE_RECORDS + axis * shm_record_words(client->header->input_count);
}
