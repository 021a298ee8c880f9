/* Poses from a file: each of its rows, or the rests in a trace of the arm being moved. */
#pragma once

#include "admitctl/calibrate/poses.h"
#include "admitctl/command.h"

bool poses_from_log(struct poses *poses, const struct calibrated_arm *subject, const char *path,
                    const struct invocation *call, struct error *error);
