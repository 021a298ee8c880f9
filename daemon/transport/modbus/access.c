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

static int64_t hold_ends(const struct modbus_access *access, int axis)
{
    int64_t timeout = to_ns(access->exchange->watchdog_timeouts[axis]);
    return access->axes[axis].written_at + (timeout > 0 ? timeout : HOLD_WITHOUT_WATCHDOG_NS);
}

static enum claim rival_claim(struct modbus_access *access, int axis, int64_t now)
{
    if (now < hold_ends(access, axis))
        return CLAIM_DENIED;
    board_read(&access->exchange->board, BIT(axis), &access->snapshot);
    return access->snapshot.axes[axis].out.running != 0 ? CLAIM_TO_STOP : CLAIM_TAKE_OVER;
}

enum claim access_claim(struct modbus_access *access, const struct modbus_peer *peer, int axis,
                        int64_t now)
{
    const struct axis_control *control = &access->axes[axis];
    if (!control->is_taken || IN6_ARE_ADDR_EQUAL(&control->host, &peer->host))
        return CLAIM_KEPT;
    return rival_claim(access, axis, now);
}

void access_note_write(struct modbus_access *access, struct modbus_peer *peer, uint64_t axes,
                       int64_t now)
{
    peer->written_axes |= axes;
    FOR_EACH_BIT (axis, axes) {
        access->axes[axis] = (struct axis_control){true, peer->host, peer, now};
        int64_t until = hold_ends(access, (int)axis);
        peer->feeds_until = until > peer->feeds_until ? until : peer->feeds_until;
    }
}

bool access_is_in_control(struct modbus_access *access, const struct modbus_peer *peer, int64_t now)
{
    FOR_EACH_BIT (axis, peer->written_axes)
        if (access->axes[axis].writer == peer &&
            rival_claim(access, (int)axis, now) != CLAIM_TAKE_OVER)
            return true;
    return false;
}

void access_forget(struct modbus_access *access, const struct modbus_peer *peer)
{
    FOR_EACH_BIT (axis, peer->written_axes)
        if (access->axes[axis].writer == peer)
            access->axes[axis].writer = NULL;
}
