/* An arm's values cross-checked, and words for what holds it back. Not for the tick. */
#pragma once

#include "base/buffer.h"
#include "model/arm/params.h"
#include "model/arm/signals.h"

#define MAX_ARM_WARNINGS 16

struct arm_remark {
    char key[PATH_SIZE]; /* a path below the arm */
    char cause[320];
};

struct arm_verdict {
    struct arm_remark refusal;
    int warning_count;
    struct arm_remark warnings[MAX_ARM_WARNINGS];
};

/*
 * Call once the URDF has been read into the chain, and the tables' shapes have been checked. False
 * leaves the refusal in the verdict. `for_machine` insists on speed limits, which else only warn.
 */
bool arm_check(const struct arm_params *params, double dt, bool for_machine,
               struct arm_verdict *verdict);

/* Appends, say, "joint 3 (elbow), workspace/max z"; nothing if nothing holds the arm back. */
void arm_describe_holds(const struct arm_params *params, const struct arm_outputs *outputs,
                        struct buffer *out);
