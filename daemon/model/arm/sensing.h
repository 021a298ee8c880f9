/* From the sensor's reading to the load at the tool point, and back. Private to this folder. */
#pragma once

#include "model/arm/work.h"

/*
 * How the machine's flange is turned in the base frame: by its reference, or else by the setpoint.
 * False if neither is known.
 */
bool arm_flange_rotation(const struct arm_model *model, const struct arm_motion *motion,
                         const struct rotation *tool, const struct arm_inputs *reference,
                         struct rotation *flange);

/* What a sensor with no bias reads under the payload and a load on the tool point, in base axes. */
struct screw arm_reading_of(enum wrench_form form, const struct arm_gains *gains,
                            const struct rotation *flange, struct screw load);

/* The load on the tool point, in base axes, of `mass` kg at payload/loadCenter. */
struct screw arm_weight_of_load(const struct arm_gains *gains, const struct rotation *flange,
                                double mass);

/* Takes payloadMass a tick further on its glide. An arm that stands has it at once. */
void arm_glide_load(struct arm_work *work, int64_t ticks);

/* Fills the sensed outputs, and carries a tare on. `flange` is NULL if the reading is unusable. */
void arm_sense(struct arm_work *work, const struct rotation *flange);
