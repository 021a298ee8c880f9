/* Who may read, who may write, and which host is in control of each unit. */
#pragma once

#include <arpa/inet.h>

#include "rt/exchange.h"

/* One connection, as far as requests care. */
struct modbus_peer {
    struct in6_addr host;
    char name[INET6_ADDRSTRLEN];
    bool may_write;
    unit_mask written_units;
    int64_t request_age; /* in ns: how long ago the request in hand began to arrive */
    int64_t feeds_until; /* when its last write stops counting as recent */
};

struct modbus_access {
    struct exchange *exchange;
    struct unit_control {
        bool is_taken;
        struct in6_addr host;
        const struct modbus_peer *writer; /* the last one; NULL once it has gone */
        int64_t written_at;
    } units[MAX_UNITS];
    struct board_view view;
};

/* False if the host may not even read. */
bool peer_init(struct modbus_peer *peer, const struct modbus_config *config,
               const struct in6_addr *host);

enum claim {
    CLAIM_KEPT,      /* nobody else has had the unit */
    CLAIM_TAKE_OVER, /* another host's control has lapsed */
    CLAIM_TO_STOP,   /* another host is silent, but its unit still runs */
    CLAIM_DENIED,
};

/*
 * Control lapses once its host has been silent for the watchdog's time-out, or for a second if that
 * is off, and the unit is no longer running. Without the second condition a waiting host could slip
 * in just ahead of the watchdog, and a moving unit would change hands with no stop.
 */
enum claim access_claim(struct modbus_access *access, const struct modbus_peer *peer, int unit,
                        int64_t now);
void access_note_write(struct modbus_access *access, struct modbus_peer *peer, unit_mask units,
                       int64_t now);

/* Whether this connection made the last write to a unit whose control has not lapsed. */
bool access_is_in_control(struct modbus_access *access, const struct modbus_peer *peer,
                          int64_t now);
void access_forget(struct modbus_access *access, const struct modbus_peer *peer);
