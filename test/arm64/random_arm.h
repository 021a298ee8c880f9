/* Valid configurations of one arm at random. Run from the top of the tree, which has the URDFs. */
#pragma once

#include "config/config.h"
#include "support/random.h"

/* Any two of one `shape`, which is any number from 0, can be retuned into each other. */
struct config *random_arm_load(int shape, struct random *random, struct error *error);
