/*
 * The admittance model's tick for one axis, in plain doubles and in the order of docs/models.md.
 * It says what the model does: the lanes, which the daemon runs, are tested against it bit for bit.
 * So change this folder first, and keep the order of its arithmetic the same in both. The daemon
 * runs this one for an axis with a jerk limit or a struct admittance_contact, which the lanes lack.
 */
#pragma once

#include "model/admittance/job.h"

/* Real-time safe, on whichever thread owns the job's state. */
void admittance_step_scalar(const struct admittance_job *job);
