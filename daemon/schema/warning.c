#include "schema/warning.h"

#define ZEROED " is not finite or above 1e9, and counts as 0"
#define KEPT " is not finite or above 1e9, and keeps its last good value"
#define FACTOR_KEPT " is outside 0.1 to 100, and keeps its last good value"

const struct warning_text warning_texts[WARNING_COUNT] = {
    [WARN_BAD_FORCE] = {"badForce", "measuredTorque" ZEROED},
    [WARN_BAD_DEMAND] = {"badDemand", "the actuator's demand" KEPT},
    [WARN_BAD_FEED_FORWARD] = {"badFeedForward", "actuatorFeedForwardTorque" ZEROED},
    [WARN_BAD_VIRTUAL_MASS] = {"badVirtualMass", "actuatorVirtualMass" KEPT},
    [WARN_BAD_OFFSET] = {"badOffset", "inputPVA/position" KEPT},
    [WARN_BAD_JOG] = {"badJog", "inputPVA/velocity" KEPT},
    [WARN_BAD_INPUT_ACCELERATION] = {"badInputAcceleration", "inputPVA/acceleration" ZEROED},
    [WARN_BAD_REFERENCE_POSITION] = {"badReferencePosition", "referencePVA/position" KEPT},
    [WARN_BAD_REFERENCE_VELOCITY] = {"badReferenceVelocity", "referencePVA/velocity" KEPT},
    [WARN_BAD_REFERENCE_ACCELERATION] = {"badReferenceAcceleration",
                                         "referencePVA/acceleration" KEPT},
    [WARN_BAD_MASS_FACTOR] = {"badMassFactor", "externalMassFactor" FACTOR_KEPT},
    [WARN_BAD_DAMPING_FACTOR] = {"badDampingFactor", "externalDampingFactor" FACTOR_KEPT},
    [WARN_DAMPER_LIMIT] = {"damperLimit", "the damper is at damperTorqueLimit, so a push this hard "
                                          "has no terminal velocity"},
    [WARN_SPRING_LIMIT] = {"springLimit", "the spring is at springTorqueLimit"},
    [WARN_TORQUE_LIMITER] = {"torqueLimiter", "torqueLimiter is bounding the accelerating force"},
    [WARN_ACCELERATION_LIMIT] = {"accelerationLimit", "the setpoint is at its acceleration limit"},
    [WARN_VELOCITY_LIMIT] = {"velocityLimit", "the setpoint is at its velocity limit"},
    [WARN_POSITION_LIMIT] = {"positionLimit", "the setpoint is at or beyond a position limit"},
    [WARN_MASS_FLOOR] = {"massFloor", "the mass is held at its floor of 1e-5"},
    [WARN_DEFLECTION_LIMIT] = {"deflectionLimit",
                               "the actuator's demand is beyond its deflection limits"},
    [WARN_RATE_LIMIT] = {"rateLimit", "the actuator is at its rate limit"},
    [WARN_COMMAND_DROPPED] = {"commandDropped",
                              "a reset, clearFault or tare did not apply and was dropped"},
    [WARN_WORD_ORDER] = {"wordOrder", "incoming floats look word-swapped; the client's word order "
                                      "probably differs from modbus/wordOrder"},
    [WARN_NO_START_POSITION] = {"noStartPosition",
                                "run is set, but no start position is known: write "
                                "referencePVA/position or configure startPosition"},
    [WARN_SOURCE_SILENT] = {"sourceSilent", "run is set, but a source of this axis is silent, or "
                                            "an axis or arm that it needs is waiting or faulted"},
    [WARN_BAD_SWITCH] = {"badSwitch", "a switch or the heartbeat" KEPT},
    [WARN_RUN_NEEDS_EDGE] =
        {"runNeedsEdge", "run was already set at the start or when the fault was cleared: clear it "
                         "and set it again, or use 'admitctl clear' if the axis has no run input"},
    [WARN_DRIVE_ELSEWHERE] = {"driveElsewhere",
                              "a polled drive is further than supervision/maxStep from the "
                              "setpoint, or its register cannot hold that, so it is sent no valid "
                              "position: reset brings the setpoint to the drive"},
    [WARN_SLOW_CLOCK] = {"slowClock", "the client that paces the tick is slower than the period, "
                                      "so the model runs slow; stops keep their time"},
    [WARN_NO_FORCE_CONTROL] = {"noForceControl",
                               "forceTarget is ignored, as there is no forceControl section"},
    [WARN_BAD_FORCE_TARGET] = {"badForceTarget", "forceTarget" ZEROED},
    [WARN_BAD_PAYLOAD] = {"badPayloadMass",
                          "payloadMass is negative or not finite, and keeps its last good value"},
    [WARN_BAD_SLOW] = {"badSlow", "slowPositive or slowNegative is outside 0 to 1, and keeps its "
                                  "last good value"},
    [WARN_JERK_LIMIT] = {"jerkLimit", "the setpoint is at its jerk limit"},
    [WARN_BAD_PRESET] =
        {"badPreset", "preset is not the number of one of the unit's presets, and changes nothing"},
    [WARN_TARE_DROPPED] = {"tareDropped", "the sensor has zeroed itself, so the tare is dropped"},
    [WARN_TARE_IN_DOUBT] = {"tareInDoubt",
                            "the sensor's zero may have changed since the tare, so it does not "
                            "start: tare again, or restart a robot's program"},
};
