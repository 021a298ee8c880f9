#include "transport/modbus/access.h"

#define HOLD_WITHOUT_WATCHDOG_NS NS_PER_S

static bool is_listed(const struct network *networks, int count, const struct in6_addr *host)
{
    for (int i = 0; i < count; i++)
        if (network_contains(&networks[i], host))
            return true;
    return false;
}

bool peer_init(struct modbus_peer *peer, const struct modbus_config *config,
               const struct in6_addr *host)
{
    /* The configuration insists on allowWrite unless the server listens on loopback. */
    int writers = config->allow_write.count, readers = config->allow_read.count;
    *peer = (struct modbus_peer){
        .host = *host, .may_write = !writers || is_listed(config->plan.writers, writers, host)};
    if (IN6_IS_ADDR_V4MAPPED(host))
        inet_ntop(AF_INET, &host->s6_addr[12], peer->name, sizeof peer->name);
    else
        inet_ntop(AF_INET6, host, peer->name, sizeof peer->name);
    return !readers || is_listed(config->plan.readers, readers, host) ||
           (writers && peer->may_write);
}

static int64_t hold_ends(const struct modbus_access *access, int unit)
{
    int64_t timeout = to_ns(access->exchange->watchdog_timeouts[unit]);
    return access->units[unit].written_at + (timeout > 0 ? timeout : HOLD_WITHOUT_WATCHDOG_NS);
}

static enum claim rival_claim(struct modbus_access *access, int unit, int64_t now)
{
    if (now < hold_ends(access, unit))
        return CLAIM_DENIED;
    view_read_outputs(&access->view, BIT(unit));
    return view_status(&access->view, unit)->running != 0 ? CLAIM_TO_STOP : CLAIM_TAKE_OVER;
}

enum claim access_claim(struct modbus_access *access, const struct modbus_peer *peer, int unit,
                        int64_t now)
{
    const struct unit_control *control = &access->units[unit];
    if (!control->is_taken || IN6_ARE_ADDR_EQUAL(&control->host, &peer->host))
        return CLAIM_KEPT;
    return rival_claim(access, unit, now);
}

void access_note_write(struct modbus_access *access, struct modbus_peer *peer, unit_mask units,
                       int64_t now)
{
    peer->written_units |= units;
    FOR_EACH_BIT (unit, units) {
        access->units[unit] = (struct unit_control){true, peer->host, peer, now};
        int64_t until = hold_ends(access, (int)unit);
        peer->feeds_until = until > peer->feeds_until ? until : peer->feeds_until;
    }
}

bool access_is_in_control(struct modbus_access *access, const struct modbus_peer *peer, int64_t now)
{
    FOR_EACH_BIT (unit, peer->written_units)
        if (access->units[unit].writer == peer &&
            rival_claim(access, (int)unit, now) != CLAIM_TAKE_OVER)
            return true;
    return false;
}

void access_forget(struct modbus_access *access, const struct modbus_peer *peer)
{
    FOR_EACH_BIT (unit, peer->written_units)
        if (access->units[unit].writer == peer)
            access->units[unit].writer = NULL;
}
