/* The velocities that come nearest to a wish within every limit. Private to this folder. */
#pragma once

#include "model/arm/work.h"

/* Also fills the outputs that say what holds the arm back. */
void arm_follow(struct arm_work *work, struct arm_wish *wish, double *velocities);
