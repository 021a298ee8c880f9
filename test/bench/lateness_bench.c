/* Prints every tick's wake-up lateness from a full recording. */
#include "bench/series.h"
#include "record/recording.h"

#define MOST_TICKS 1000000

int main(int word_count, char **words)
{
    FILE *in = word_count == 2 ? fopen(words[1], "rb") : NULL;
    if (!in)
        give_up("Usage: lateness_bench RECORDING");
    struct error error;
    struct recording *recording = recording_open(in, words[1], &error);
    if (!recording)
        give_up("%s", error.text);

    struct series lateness = series_create(MOST_TICKS, "lateness");
    for (enum recording_item item; (item = recording_next(recording, &error)) != ITEM_END;) {
        if (item == ITEM_ERROR || item == ITEM_CUT)
            give_up("%s", item == ITEM_CUT ? "the recording is cut short" : error.text);
        if (item == ITEM_TICK)
            series_add(&lateness, to_ns(recording->clock.lateness));
    }
    series_finish(&lateness);
    recording_close(recording);
}
