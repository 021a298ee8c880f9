/* Poses from a running daemon, while the user moves the arm. It only reads. */
#pragma once

#include "admitctl/calibrate/poses.h"

/*
 * Returns once there are `wanted` poses that can tell, or early at SIGINT or SIGTERM or when the
 * daemon ends. It reports on stderr as it goes.
 */
bool poses_from_daemon(struct poses *poses, const struct calibrated_arm *subject,
                       const char *runtime_dir, int wanted, struct error *error);
