/*
 * The latest ticks of every signal. One thread reads the record socket for all pages, and they ask
 * for what they lack, so a page that stalls holds nothing up. It hangs up while no page asks.
 */
#pragma once

#include "admitctl/ui/call.h"

struct history *history_start(const char *runtime_dir, struct error *error);
void history_stop(struct history *history);

/* {signals, from?, until?, stream?}: those ticks, or all there are if the stream is another. */
bool answer_samples(const struct api_call *call);

/* {unit}: its signals at the last tick, and the warnings of the last moments. */
bool answer_values(const struct api_call *call);

/* The flat array at the last tick, if that has `count` signals. False if no tick comes soon. */
bool history_latest(struct history *history, double *signals, int count);
