/*
 * The setpoints, tares and drives' positions, kept by name in a mapped file in the runtime folder.
 * The tick stores them with plain writes before any client sees them, so they outlive a crash or a
 * kill, though not a reboot.
 */
#pragma once

#include "rt/drives.h"

struct retained;

/*
 * Restores the engine and the drives from the file that the last daemon left, logs what it finds,
 * and stages a new file that holds the same. It borrows all three. NULL if that cannot be made.
 */
struct retained *retained_open(const char *runtime_dir, const struct config *config,
                               struct engine *engine, struct drives *drives, struct error *error);

/* Puts the new file in the old one's place. A start that fails before this has changed nothing. */
bool retained_commit(struct retained *retained, struct error *error);

/* The tick's. Real-time safe. */
void retained_store(struct retained *retained);

/* Once the tick has ended. After an orderly stop that leaves nothing to keep, the file goes. */
void retained_close(struct retained *retained, bool orderly);
