#include "transport/device/rdt/wire.h"

#include "transport/device/io/bytes.h"

#define HEADER 0x1234
#define UNIT_NEWTON 2
#define UNIT_NEWTON_METRE 3
/* A network reorders records by less than this many samples. */
#define DEEPEST_REORDERING 4096
/* No gap is this long: 40 minutes at 7 kHz. */
#define LONGEST_GAP (1u << 24)

/* A latched threshold is no error, though a Net F/T sets the summary bit for it. */
#define STATUS_LATCH 0x00010000u
#define STATUS_SUMMARY 0x80000000u

/* By unit code, from 1: lbf, N, klbf, kN, kgf, gf; and lbf in, lbf ft, N m, N mm, kgf cm, kN m. */
static const double newtons[] = {4.448221615, 1, 4448.221615, 1000, 9.80665, 0.00980665};
static const double newton_metres[] = {0.112984829, 1.355817948, 1, 0.001, 0.0980665, 1000};

const uint8_t rdt_calibration_query[RDT_QUERY_SIZE] = {1};

void rdt_request(uint8_t bytes[RDT_REQUEST_SIZE], enum rdt_command command, uint32_t argument)
{
    put_u32(put_u16(put_u16(bytes, HEADER), command), argument);
}

bool rdt_parse_calibration(const uint8_t reply[RDT_CALIBRATION_SIZE], bool is_onrobot,
                           struct rdt_calibration *calibration, struct error *error)
{
    int force_unit = reply[2], torque_unit = reply[3];
    uint32_t per_force = get_u32(reply + 4), per_torque = get_u32(reply + 8);
    if (get_u16(reply) != HEADER)
        return FAIL(error, "the reply starts with 0x%04x, not 0x%04x", get_u16(reply), HEADER);
    /* On OnRobot's box any other code stands for unscaled counts. */
    if (is_onrobot ? force_unit != UNIT_NEWTON || torque_unit != UNIT_NEWTON_METRE
                   : force_unit < 1 || force_unit > COUNT_OF(newtons) || torque_unit < 1 ||
                         torque_unit > COUNT_OF(newton_metres))
        return FAIL(error, "the unit codes %d and %d name no known units", force_unit, torque_unit);
    if (per_force == 0 || per_torque == 0)
        return FAIL(error, "it gives 0 counts for a unit");
    *calibration = (struct rdt_calibration){per_force / newtons[force_unit - 1],
                                            per_torque / newton_metres[torque_unit - 1]};
    return true;
}

static bool is_healthy(uint32_t status, bool is_onrobot)
{
    return status == 0 || (!is_onrobot && (status & ~STATUS_SUMMARY) == STATUS_LATCH);
}

/* After half of its range, a fall to 0 has the sign of a step forward. */
bool rdt_sample_has_restarted(uint32_t before, uint32_t now)
{
    return now < before && now - before > LONGEST_GAP;
}

/* Both sequences wrap. The stream's starts anew at each start, and the sample's at power-up. */
static void take_record(struct rdt_stream *stream, const struct rdt_record *record)
{
    struct rdt_news *news = &stream->news;
    int32_t step = (int32_t)(record->sequence - stream->newest.sequence);
    int32_t samples = (int32_t)(record->sample - stream->newest.sample);
    if (!news->bad_status && !is_healthy(record->status, stream->is_onrobot))
        news->bad_status = record->status;
    if (stream->has_record) {
        news->repeats += samples == 0;
        if (step <= 0 && samples <= 0 && samples > -DEEPEST_REORDERING)
            return;
        news->has_rebooted |=
            samples < 0 || rdt_sample_has_restarted(stream->newest.sample, record->sample);
        news->readings += samples > 0;
        news->lost += step > 1 ? step - 1 : 0;
    }
    stream->newest = *record;
    stream->has_record = true;
}

void rdt_take_datagram(struct rdt_stream *stream, const uint8_t *bytes, size_t size)
{
    if (size % RDT_RECORD_SIZE) {
        stream->news.odd_size = size;
        return;
    }
    for (const uint8_t *at = bytes; at < bytes + size; at += RDT_RECORD_SIZE) {
        struct rdt_record record = {get_u32(at), get_u32(at + 4), get_u32(at + 8), {0}};
        for (size_t i = 0; i < WRENCH_VALUES; i++)
            record.counts[i] = (int32_t)get_u32(at + 12 + 4 * i);
        take_record(stream, &record);
    }
}

/* A record does not say which model sent it, and the two use their bits differently. */
void rdt_explain_status(uint32_t status, bool is_onrobot, struct error *error)
{
    static const struct {
        uint64_t bits;
        const char *words;
    } meanings[] = {
        {BIT(17), "the sensor is saturated"},
        {BIT(27) | BIT(30), "on an Axia, saturated: the load is out of range"},
        {BIT(2), "on an Axia, a broken gauge"},
        {BIT(0), "on an Axia, the temperature is out of range"},
        {BIT(1), "on an Axia, the supply is out of range"},
        {BIT(7) | BIT(29), "on an Axia, a damaged calibration"},
        {BIT(28), "on an Axia, a simulated error"},
        {BIT(3), "on an Axia, busy"},
    };
    const char *words = "see its web page";
    for (int i = COUNT_OF(meanings) - 1; i >= 0 && !is_onrobot; i--)
        if (status & meanings[i].bits)
            words = meanings[i].words;
    error_set(error, "it reports the error status 0x%08x (%s)", status, words);
}
