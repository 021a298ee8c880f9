#include "transport/device/robotiq/wire.h"

#include <stdlib.h>
#include <string.h>

/* 300 N and 30 N m. */
#define RANGE_COUNTS 30000

bool robotiq_crc_holds(const uint8_t *bytes, size_t size)
{
    unsigned crc = 0xffff;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xa001 : 0);
    }
    return crc == 0;
}

static void take_frame(struct robotiq_stream *stream)
{
    for (int i = 0; i < WRENCH_VALUES; i++) {
        int32_t count = (int16_t)(stream->window[2 + 2 * i] | stream->window[3 + 2 * i] << 8);
        /* Beyond the range the counts may clip or wrap, and a blow can wrap between two frames. */
        bool has_wrapped = stream->has_frame && abs(count - stream->counts[i]) > INT16_MAX;
        stream->news.saturated |= (unsigned)(abs(count) >= RANGE_COUNTS || has_wrapped) << i;
        stream->counts[i] = count;
    }
    if (stream->has_frame)
        stream->news.lost += (stream->skipped + ROBOTIQ_FRAME_SIZE / 2) / ROBOTIQ_FRAME_SIZE;
    stream->news.frames++;
    stream->has_frame = true;
    stream->held = stream->skipped = 0;
}

/* The two bytes that start a frame occur in data too, so only the CRC tells where one begins. */
void robotiq_take_bytes(struct robotiq_stream *stream, const uint8_t *bytes, size_t size)
{
    uint8_t *window = stream->window;
    stream->news.bytes += size;
    for (size_t i = 0; i < size; i++) {
        window[stream->held++] = bytes[i];
        if (stream->held < ROBOTIQ_FRAME_SIZE)
            continue;
        if (window[0] == 0x20 && window[1] == 0x4e &&
            robotiq_crc_holds(window, ROBOTIQ_FRAME_SIZE)) {
            take_frame(stream);
        } else {
            memmove(window, window + 1, --stream->held);
            stream->skipped += stream->skipped < INT16_MAX;
        }
    }
}
