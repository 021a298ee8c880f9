/* The force targets: a controller for each direction of the frame. Private to this folder. */
#pragma once

#include "model/arm/work.h"

/* While it runs: fills work->pressed and work->pressing_twist, and takes those from `yielding`. */
void arm_press(struct arm_work *work);

/* A stop's twist, in base axes, without what would go on into a surface. */
struct screw arm_without_pressing(const struct arm_work *work, struct screw twist);

/* While it stands: a search is forgotten, and a contact lasts for as long as its force does. */
void arm_rest_from_pressing(struct arm_work *work);

/* After the move: notes a search that a wall holds up, and fills the outputs. */
void arm_report_pressing(struct arm_work *work);

/* As arm_finds_nothing. */
bool arm_search_has_ended(const struct arm_model *model, const struct arm_state *state,
                          double *searched);
