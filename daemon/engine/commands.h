/* When reset and tare apply, for the kinds that carry them out. The tick's alone. */
#pragma once

#include "engine/inputs.h"

/* With no reference at all, the position that the drive last confirmed is the best there is. */
bool reset_is_to_drive(const struct unit_tick *tick);

/*
 * For a tick that has the command: true if it is to be carried out, or else it has been refused.
 * `stands` is for a unit that is still although its state does not say so.
 */
bool reset_is_accepted(const struct unit_tick *tick, bool stands);

/* What a tare has to go by. A simulated force needs no source. */
struct tare_force {
    bool is_usable, is_simulated;
};

bool tare_is_accepted(const struct unit_tick *tick, struct tare_force force);

/* Before any start. A tare that the sensor's own zeroing has outdated would act as a force. */
void tare_follow_sensor(const struct unit_tick *tick);

enum tare_verdict {
    TARE_GOES_ON,
    TARE_WAITS, /* its last tick has to be put off */
    TARE_IS_DROPPED,
};

/* For each tick of a tare, before the reading is averaged in. Usable: any reading so far was. */
enum tare_verdict tare_watch(const struct unit_tick *tick, struct tare_force force, bool is_last);
