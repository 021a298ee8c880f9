# A six-joint arm presses its tool on a table while it is jogged across. A PLC writes
# arm/forceTarget/fz = -20 and a jog, and waits for arm/inContact. docs/arm-contact.md explains it.
# The world stands in for the sensor and the table: take it and startPosition out for a real arm.
version: 1
period: 2ms

modbus:
  listen: 127.0.0.1:1502

arms:
  - name: arm
    urdf: six-joint-arm.urdf
    base: base_link
    flange: tool0
    startPosition: [0, 0.3, 1.5, 0, 1.34, 0]  # the tool faces the table, 5 mm above it
    supervision: {guardedStart: true, maxForce: 80, maxFollowingError: 0.1}
    watchdog: {timeout: 30ms}                 # a search is blind for this long without a force
    tool: {xyz: [0, 0, 0.15]}
    sensor: {xyz: [0, 0, 0.03]}
    payload: {mass: 1.5, center: [0, 0, 0.08]}
    free: [x, y, z]                           # the tool stays upright
    translation: {massLookup: 8, dampingLookup: 1500, measuredTorqueDeadZone: 2, maxVelocity: 0.1}
    joints: {maxVelocity: 1.0, maxAcceleration: 8.0}
    workspace: {min: [0.3, -0.3, 0.3], max: [0.7, 0.3, 0.6]}
    forceControl:
      approachSpeed: 0.015
      contactForce: 2
      contactStiffness: 70000                 # of the tool, the arm and the table together
      delay: 14ms
      maxSearch: 0.02
    world:
      plane: {point: [0, 0, 0.334], stiffness: 70000}
      delay: 14ms
      noise: 0.05
