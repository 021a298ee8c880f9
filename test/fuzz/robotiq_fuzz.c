/* Bytes from the line. How they are split must not matter, and a good frame after them is found. */
#include "fuzz/fuzzing.h"
#include "transport/device/robotiq/wire.h"

static const uint8_t frame[ROBOTIQ_FRAME_SIZE] = {0x20, 0x4e, 0x96, 0x00, 0x38, 0xff, 0xe8, 0x03,
                                                  0x64, 0x00, 0x06, 0xff, 0x00, 0x00, 0x69, 0xb5};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct robotiq_stream whole = {0}, split = {0};
    robotiq_take_bytes(&whole, data, size);
    for (size_t at = 0, piece; at < size; at += piece) {
        piece = 1 + data[at] % 40;
        robotiq_take_bytes(&split, data + at, piece < size - at ? piece : size - at);
    }
    PROMISE(whole.news.frames == split.news.frames && whole.news.lost == split.news.lost &&
            memcmp(whole.counts, split.counts, sizeof whole.counts) == 0);
    PROMISE(whole.news.frames <= size / ROBOTIQ_FRAME_SIZE);

    /* The first may happen to complete a frame that the bytes began. */
    robotiq_take_bytes(&whole, frame, sizeof frame);
    robotiq_take_bytes(&whole, frame, sizeof frame);
    PROMISE(whole.counts[0] == 150 && whole.counts[4] == -250);
    return 0;
}
