/*
 * The running configuration, and the one way to change it: load, validate, swap between two ticks,
 * store, acknowledge. A change is all or nothing, but a disk that refuses it does not undo it.
 * After the start, changes come from one thread, and may block it for as long as an axis brakes.
 */
#pragma once

#include <pthread.h>

#include "admitd/tuning_report.h"
#include "rt/exchange.h"

struct tuning {
    const char *file;
    struct value_store store;
    struct buffer text;   /* of the file, as last accepted */
    struct config *first; /* other threads read it, so it stays to the end */
    struct exchange *exchange;
    struct recorder *recorder;

    pthread_mutex_t lock; /* another thread holds it to read these two */
    struct config *running;
    struct stored_values stored;
};

/* Loads the file and the stored values. */
bool tuning_open(struct tuning *tuning, const char *file, const char *state_dir,
                 const char *runtime_dir, struct error *error);
/* Once the start can no longer fail: forgets for good the stored values that the file outdates. */
void tuning_begin(struct tuning *tuning, struct exchange *exchange);
void tuning_close(struct tuning *tuning);

bool tuning_reload(struct tuning *tuning, struct tuning_report report, struct error *error);
bool tuning_set(struct tuning *tuning, const struct setting *settings, int count,
                struct tuning_report report, struct error *error);
/* Forgets the stored values at or below these paths. */
bool tuning_unset(struct tuning *tuning, const char *const *paths, int count,
                  struct tuning_report report, struct error *error);

/* Tries again to store what the disk has refused, if anything. */
void tuning_catch_up(struct tuning *tuning);

/* What the file says as it is on disk now, with nothing set. Any thread may ask. */
bool tuning_list_file(const struct tuning *tuning, struct listing *listing, struct error *error);
