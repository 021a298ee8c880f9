/* An arm's parameters for tests and benchmarks, through the real rows and the real URDF reader. */
#pragma once

#include "model/arm/params.h"

#define THREE_JOINTS                                                                               \
    "urdf=test/fuzz/samples/urdf/three-joints.urdf; flange=tool0; startPosition=0.25 -0.6 1.4;"
#define SIX_JOINTS                                                                                 \
    "urdf=config/six-joint-arm.urdf; flange=tool0; startPosition=0.2 0.3 1.5 0.1 1.2 0.3;"
#define SEVEN_JOINTS                                                                               \
    "urdf=test/fuzz/samples/urdf/seven-joints.urdf; flange=tool0;"                                 \
    "startPosition=0.1 0.4 0.1 1.6 0.1 1.0 0.3;"
#define NO_JOINTS "startPosition=0.5 0.1 0.3 0.9 0.1 0.2 0.3;"

/* An off-centre tool, a sensor mounted askew, and a feel for guiding by hand. */
#define GUIDING                                                                                    \
    "tool/xyz=0.03 -0.02 0.12; tool/rpy=0.1 -0.2 0.5;"                                             \
    "sensor/xyz=0.005 0.01 0.03; sensor/rpy=0.3 -0.4 1.1;"                                         \
    "payload/mass=1.5; payload/center=0.02 -0.01 0.08;"                                            \
    "translation/massLookup/y=8; translation/dampingLookup/y=120;"                                 \
    "translation/measuredTorqueDeadZone=1; translation/maxVelocity=0.25;"                          \
    "rotation/massLookup/y=0.3; rotation/dampingLookup/y=4;"                                       \
    "rotation/measuredTorqueDeadZone=0.05; rotation/maxVelocity=0.8;"
#define JERK_LIMITS "translation/maxJerk=20; rotation/maxJerk=60;"
#define JOINT_LIMITS "joints/maxVelocity=1; joints/maxAcceleration=8;"

/*
 * Settings are "path=value value; ...". A list's next number makes a new entry, and no value
 * unsets. A urdf is read once the settings are in. A mistake in them aborts.
 */
struct arm_params *arm_params_create(const char *settings);
void arm_params_change(struct arm_params *params, const char *settings);
void arm_params_free(struct arm_params *params);
