/* The flight recorder: keeps the latest ticks, and has them written out after a fault. */
#pragma once

#include "record/scribe.h"

struct flight;

/* NULL if recorder/duration is 0. */
struct flight *flight_create(const struct config *config, const char *state_dir);

/* Takes the scribe's last message. Returns true if a new segment should begin. Never blocks. */
bool flight_take(struct flight *flight, const struct scribe *scribe);

/* Writes out a record whose tail was still running, and waits briefly for the disk. */
void flight_destroy(struct flight *flight);
