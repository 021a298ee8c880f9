/*
 * The running configuration, and the one way to change it: load, validate, store, swap between two
 * ticks, acknowledge. A change is all or nothing. After the start, only the control thread is here.
 */
#pragma once

#include "admitd/stored_values.h"
#include "rt/exchange.h"

struct tuning {
    const char *file;
    struct value_store store;
    struct buffer text; /* of the file, as last accepted */
    struct stored_values stored;
    struct config *first; /* other threads read it, so it stays to the end */
    struct config *running;
    struct exchange *exchange;
    struct recorder *recorder;
};

/* What a change did, for whoever asked. The log gets the same. */
struct tuning_report {
    struct buffer *changes, *notes;
};

/* Loads the file and the stored values. */
bool tuning_open(struct tuning *tuning, const char *file, const char *state_dir,
                 struct error *error);
/* Once the start can no longer fail: forgets for good the stored values that the file outdates. */
void tuning_begin(struct tuning *tuning, struct exchange *exchange);
void tuning_close(struct tuning *tuning);

bool tuning_reload(struct tuning *tuning, struct tuning_report report, struct error *error);
bool tuning_set(struct tuning *tuning, const struct setting *settings, int count,
                struct tuning_report report, struct error *error);
/* Forgets the stored values at or below these paths. */
bool tuning_unset(struct tuning *tuning, const char *const *paths, int count,
                  struct tuning_report report, struct error *error);

/* What the file says as it is on disk now, with nothing set. */
bool tuning_list_file(const struct tuning *tuning, struct listing *listing, struct error *error);
