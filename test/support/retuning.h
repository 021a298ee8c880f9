/* A retune of the rig as the daemon makes it: an axis that is too fast for it brakes first. */
#pragma once

/* `tick` must step the rig once. Gives the number of ticks for which the retune waited. */
int retune_after_braking(const char *yaml, void (*tick)(void));
