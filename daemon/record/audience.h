/* The readers of the record socket. Each is sent a recording; one that falls behind gets a gap. */
#pragma once

struct engine_config;

#include <poll.h>

#include "record/scribe.h"

#define MAX_LISTENERS 8
#define AUDIENCE_POLL_COUNT (MAX_LISTENERS + 1)

struct audience {
    int socket;
    const struct engine_config *config; /* borrowed */
    char *path;
    size_t queue_limit;
    int count;
    struct listener {
        int fd;
        bool in_step; /* it has been given everything since a segment began */
        struct buffer queue;
        size_t sent;
    } listeners[MAX_LISTENERS];
};

bool audience_open(struct audience *audience, const char *runtime_dir,
                   const struct engine_config *config, size_t queue_limit, struct error *error);
/* Ends each reader's recording, as far as it takes it within a moment. */
void audience_close(struct audience *audience);

/* Queues the scribe's last message. */
void audience_take(struct audience *audience, const struct scribe *scribe);

/* Fills in what to wait for, and returns how many. */
int audience_watch(const struct audience *audience, struct pollfd *watched);
/* Accepts, sends and drops, without blocking. Returns true if a reader waits for a new segment. */
bool audience_serve(struct audience *audience);
