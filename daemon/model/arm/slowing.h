/*
 * slowPositive and slowNegative: a lower speed limit for one way along one direction of the frame.
 * The motion slows as a whole for it, and so keeps its direction. Private to this folder.
 */
#pragma once

#include "model/arm/work.h"

/* Sets work->slows, and if so work->slow_limits. */
void arm_find_slow_limits(struct arm_work *work);

/* A wish within those limits. Twists are in base axes. */
struct screw arm_slowed(struct arm_work *work, struct screw twist);

/* The share of a twist that the limits allow, where walls or too few joints have bent the wish. */
double arm_slow_share(const struct arm_work *work, struct screw twist);
