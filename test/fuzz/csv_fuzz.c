/* Any bytes play through simulate's reader to their end, or are refused with their place. */
#include <sys/mman.h>
#include <unistd.h>

#include "admitctl/csv/feed.h"
#include "base/file.h"
#include "fuzz/fuzzing.h"

#define MOST_TICKS 300

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct config *config;
    static struct csv_feed feed;
    static struct input_frame frame;
    if (!config)
        config = load_known_good(FUZZ_YAML);

    int fd = memfd_create("csv", 0);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    PROMISE(write_all(fd, data, size));

    struct error error;
    /* The size picks the options, so that each seed stays a whole file. */
    static struct given_option options[] = {
        {"rate", "500"}, {"map", "1=time"}, {"map", "2=x/admittance/measuredTorque"}};
    int count = (int)(size % 4);
    struct invocation call = {.option_count = count, .options = options + 3 - count};
    feed = (struct csv_feed){0};
    frame_init(&frame, &config->engine);
    enum csv_result result =
        csv_feed_open(&feed, path, config, &call, &error) ? CSV_ROW : CSV_ERROR;
    for (int tick = 0; result == CSV_ROW && tick < MOST_TICKS; tick++)
        result = csv_feed_tick(&feed, tick, &frame, &error);
    PROMISE(result != CSV_ERROR || strncmp(error.text, path, strlen(path)) == 0 ||
            strncmp(error.text, "--map ", 6) == 0);
    csv_feed_close(&feed);
    close(fd);
    return 0;
}
