/*
 * The setpoints, kept in a mapped file in the runtime folder. The tick stores them with plain
 * writes before any client sees them, so they outlive a crash or a kill, though not a reboot.
 */
#pragma once

#include "base/error.h"
#include "engine/held.h"

struct retained;

/*
 * Restores the engine from the file that a dead daemon left, logs what it finds, and stages a new
 * file that holds the same. NULL if that cannot be made.
 */
struct retained *retained_open(const char *runtime_dir, struct engine *engine, struct error *error);

/* Puts the new file in the old one's place. A start that fails before this has changed nothing. */
bool retained_commit(struct retained *retained, struct error *error);

/* Real-time safe. */
void retained_store(struct retained *retained, const struct engine *engine);

/*
 * After an orderly stop the next daemon starts afresh, but for the tare: without it, a client that
 * still holds run would find the axis creeping.
 */
void retained_close(struct retained *retained, bool orderly);
