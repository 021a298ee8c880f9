# A robot whose own controller does the kinematics, so there is no URDF. A client writes the wrench
# and referencePose through shared memory, and sends the robot `pose` or `twist`. See docs/arm.md.
version: 1
period: 2ms

sharedMemory: {enable: true}

arms:
  - name: arm
    supervision: {maxForce: 150, maxFollowingError: 0.05, maxFollowingAngle: 0.2}
    # This robot takes the payload out itself, and reports in base axes about its tool point.
    sensor: {wrench: baseAtTool}
    # admitd knows nothing of the joints here, so keep these and the workspace well within reach.
    translation:
      massLookup: 8
      dampingLookup: 120
      measuredTorqueDeadZone: 2
      maxVelocity: 0.25
      maxAcceleration: 1.5
    rotation:
      massLookup: 0.3
      dampingLookup: 4
      measuredTorqueDeadZone: 0.1
      maxVelocity: 0.8
      maxAcceleration: 5
    workspace: {min: [0.25, -0.4, 0.05], max: [0.7, 0.4, 0.6]}
