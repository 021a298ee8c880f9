/* The stream of a Robotiq FT 300 or FT 300-S. Pure. */
#pragma once

#include "config/device_config.h"

#define ROBOTIQ_FRAME_SIZE 16
#define ROBOTIQ_COUNTS_PER_FORCE 100.0   /* for 1 N */
#define ROBOTIQ_COUNTS_PER_TORQUE 1000.0 /* for 1 N m */

/* Whether the last two bytes are the Modbus CRC of those before. */
bool robotiq_crc_holds(const uint8_t *bytes, size_t size);

/* One stream, from its start. Start from {0}. */
struct robotiq_stream {
    uint8_t window[ROBOTIQ_FRAME_SIZE];
    int held;
    int skipped; /* bytes since the last frame */
    bool has_frame;
    int32_t counts[WRENCH_VALUES]; /* of the newest */

    /* What the bytes have brought since the caller last cleared it. */
    struct robotiq_news {
        uint64_t bytes, frames, lost;
        unsigned saturated; /* bit per value */
    } news;
};

/* The bytes may begin and end anywhere in a frame. */
void robotiq_take_bytes(struct robotiq_stream *stream, const uint8_t *bytes, size_t size);
