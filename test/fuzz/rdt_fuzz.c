/* A calibration reply, then datagrams that each follow a byte with their size. */
#include "fuzz/fuzzing.h"
#include "transport/device/rdt/wire.h"

static void calibrate(const uint8_t *reply, bool is_onrobot)
{
    struct rdt_calibration calibration;
    struct error error;
    if (rdt_parse_calibration(reply, is_onrobot, &calibration, &error))
        PROMISE(isnormal(calibration.counts_per_force) && calibration.counts_per_force > 0 &&
                isnormal(calibration.counts_per_torque) && calibration.counts_per_torque > 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < RDT_CALIBRATION_SIZE)
        return 0;
    struct rdt_stream stream = {.is_onrobot = data[RDT_CALIBRATION_SIZE - 1] & 1};
    calibrate(data, stream.is_onrobot);
    for (size_t at = RDT_CALIBRATION_SIZE; at < size && at + data[at] < size; at += 1 + data[at]) {
        struct rdt_stream before = stream;
        struct error error;
        stream.news = (struct rdt_news){0};
        rdt_take_datagram(&stream, data + at + 1, data[at]);
        PROMISE(stream.news.readings + stream.news.repeats <= data[at] / RDT_RECORD_SIZE);
        /* Older counts never replace newer ones without a word. */
        if (before.has_record && data[at] == RDT_RECORD_SIZE && !stream.news.has_rebooted)
            PROMISE((int32_t)(stream.newest.sample - before.newest.sample) >= 0);
        rdt_explain_status(stream.news.bad_status, stream.is_onrobot, &error);
    }
    return 0;
}
