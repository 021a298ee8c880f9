# A six-joint arm that is guided by hand. A PLC writes the wrist sensor's wrench and the joint
# positions from register 7400 on, and reads the joints' setpoints. docs/arm.md leads through it.
version: 1
period: 2ms

modbus:
  listen: 127.0.0.1:1502

arms:
  - name: arm
    urdf: six-joint-arm.urdf  # relative to this file
    base: base_link
    flange: tool0
    supervision: {maxForce: 150, maxFollowingError: 0.1}
    tool: {xyz: [0, 0, 0.15]}                   # the tool point, in the flange frame
    sensor: {xyz: [0, 0, 0.03]}
    payload: {mass: 1.5, center: [0, 0, 0.08]}  # admitctl calibrate finds these
    translation: {massLookup: 8, dampingLookup: 120, measuredTorqueDeadZone: 1, maxVelocity: 0.25}
    rotation: {massLookup: 0.3, dampingLookup: 4, measuredTorqueDeadZone: 0.05, maxVelocity: 0.8}
    joints: {maxVelocity: 1.0, maxAcceleration: 8.0}
    workspace: {min: [-0.8, -0.8, 0.05], max: [0.8, 0.8, 1.1]}
