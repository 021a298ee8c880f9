/* Universal Robots over RTDE. config/ur-servo.script is the robot's side. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "schema/units.h"
#include "transport/device/driver.h"
#include "transport/device/ur/channel.h"
#include "transport/device/ur/leash.h"

#define FIRST_DATA_SECONDS 1.0
/* Bounds one read, so that a flood cannot keep the tick from the readings. */
#define MOST_PACKETS 8192
/* In the robot's time. A controller this young restarts RTDE once, so it is watched for a while. */
#define BOOTING_SECONDS 40
#define BOOT_WATCH_SECONDS 2
/* A program's start zeroes the force. That step must be over before anything moves. */
#define SETTLE_SECONDS 0.2
/* The counter that tells the robot's loop that there is no setpoint. */
#define NO_SETPOINT 0

struct ur {
    struct rtde_channel channel;
    struct stream_facts facts;
    int32_t counter;

    /* Of this connection. */
    struct ur_watch {
        bool has_state, may_move;
        struct ur_state state;
        double barred_until; /* the robot's time */
        struct error bar;    /* why */
        struct leash leash;
    } watch;
};

static void *open_ur(const struct device_config *config, struct error *error)
{
    struct ur *ur = allocate(1, sizeof *ur);
    if (rtde_open(&ur->channel, config, error))
        return ur;
    free(ur);
    return NULL;
}

static void close_ur(void *device)
{
    rtde_close(&((struct ur *)device)->channel);
    free(device);
}

static void cut_ur(void *device)
{
    waiter_cut(&((struct ur *)device)->channel.waiter);
}

static bool connect_ur(void *device, struct error *error)
{
    struct ur *ur = device;
    const uint32_t *version = ur->channel.software;
    ur->watch = (struct ur_watch){0};
    if (!rtde_connect(&ur->channel, error))
        return false;
    snprintf(ur->facts.identity, sizeof ur->facts.identity, "software %u.%u.%u.%u, at %g Hz",
             version[0], version[1], version[2], version[3], ur->channel.rate);
    return true;
}

/* Among the packets of one read, the first cause is the one that stopped the robot. */
static void bar_for(struct ur_watch *watch, double seconds, const struct error *cause)
{
    watch->barred_until = greater(watch->barred_until, watch->state.time + seconds);
    if (watch->may_move)
        watch->bar = *cause;
}

static bool take_state(struct ur *ur, const struct rtde_packet *packet, struct error *error)
{
    struct ur_watch *watch = &ur->watch;
    struct ur_state state;
    if (!rtde_parse_state(packet, ur->channel.output_recipe, &state, error))
        return false;
    bool is_first = !watch->has_state;
    double step = is_first ? 0 : state.time - watch->state.time;
    if (step < 0)
        return FAIL(error, "the controller has restarted: its time stamp went back");
    /* A program's start zeroes the force, and one may have started while nobody listened. */
    ur->facts.possible_zeroings += is_first;
    ur->facts.zeroings +=
        !is_first && ur_program_is_stopped(&watch->state) && !ur_program_is_stopped(&state);
    watch->state = state;
    watch->has_state = true;
    ur->facts.readings += step > 0;
    ur->facts.lost += (uint64_t)greater(round(step * ur->channel.rate) - 1, 0);

    if (is_first && state.time < BOOTING_SECONDS)
        bar_for(watch, BOOT_WATCH_SECONDS, &(struct error){"the controller has only just started"});
    struct error cause;
    double max_lead = number_or(ur->channel.config->max_lead, DEFAULT_MAX_LEAD);
    if (!ur_may_move(&state, &cause) || !leash_holds(&watch->leash, &state, max_lead, &cause))
        bar_for(watch, SETTLE_SECONDS, &cause);
    watch->may_move &= state.time >= watch->barred_until;
    return true;
}

/* Waits for a packet with a new time stamp, and then takes all that have come. */
static bool take_packets(struct ur *ur, struct error *error)
{
    struct rtde_channel *channel = &ur->channel;
    double timeout =
        greater(channel->config->timeout, ur->watch.has_state ? 0 : FIRST_DATA_SECONDS);
    int64_t deadline = clock_now() + to_ns(timeout);
    uint64_t before = ur->facts.readings;
    struct rtde_packet packet;
    for (ur->facts.backlog = 0; ur->facts.backlog < MOST_PACKETS; ur->facts.backlog++) {
        bool has_news = ur->facts.readings != before;
        if (!rtde_receive(channel, &packet, has_news ? 0 : deadline)) {
            if (errno == ETIMEDOUT && (has_news || ur->facts.backlog > 1))
                break;
            return rtde_explain(channel, "data", timeout, error);
        }
        if (packet.type == RTDE_DATA && !take_state(ur, &packet, error))
            return false;
    }
    return ur->facts.readings != before ||
           FAIL(error, "its data is frozen: the time stamp has stood still for %s",
                duration_format(timeout).text);
}

static enum device_outcome read_ur(void *device, double *values, struct error *error)
{
    struct ur *ur = device;
    struct ur_watch *watch = &ur->watch;
    /* Any packet of this read can take it back. */
    watch->may_move = true;
    if (!take_packets(ur, error)) {
        rtde_disconnect(&ur->channel);
        return DEVICE_LOST;
    }
    memcpy(values, watch->state.wrench, sizeof watch->state.wrench);
    memcpy(values + UR_VALUE_JOINTS, watch->state.joints, sizeof watch->state.joints);
    values[UR_VALUE_MAY_MOVE] = watch->may_move;
    values[UR_VALUE_SPEED_SCALE] = watch->state.speed_scale;
    ur->facts.is_behind = watch->leash.is_taut;
    if (watch->may_move)
        return DEVICE_DONE;
    *error = watch->bar;
    return DEVICE_ALARM;
}

/*
 * Without a setpoint for every joint, the registers get the robot's own position, so that they
 * never hold a far target. That is no delivery, so the gate then starts again from the robot.
 */
static enum device_outcome write_ur(void *device, struct device_outbox *outbox, struct error *error)
{
    struct ur *ur = device;
    struct ur_watch *watch = &ur->watch;
    bool moves = watch->may_move && outbox->entries == low_bits(ROBOT_JOINTS);
    if (moves && !outbox->refresh(outbox, error))
        return DEVICE_WITHHELD;
    if (moves) {
        ur->counter = ur->counter % INT32_MAX + 1;
        watch->leash.has_target = true;
        memcpy(watch->leash.target, outbox->value, sizeof watch->leash.target);
    } else {
        watch->leash = (struct leash){0};
    }

    uint8_t payload[RTDE_SETPOINTS_SIZE];
    rtde_pack_setpoints(payload, ur->channel.input_recipe, moves ? ur->counter : NO_SETPOINT,
                        moves ? outbox->value : watch->state.joints);
    if (!rtde_send(&ur->channel, RTDE_DATA, payload, sizeof payload)) {
        rtde_explain(&ur->channel, "room to send", ur->channel.config->timeout, error);
        rtde_disconnect(&ur->channel);
        return DEVICE_LOST;
    }
    outbox->delivered = moves ? outbox->entries : 0;
    return DEVICE_DONE;
}

static const struct stream_facts *facts_of(void *device)
{
    return &((struct ur *)device)->facts;
}

const struct device_driver ur_driver = {.open = open_ur,
                                        .close = close_ur,
                                        .cut = cut_ur,
                                        .connect = connect_ur,
                                        .read = read_ur,
                                        .write = write_ur,
                                        .facts = facts_of};
