# An ATI Net F/T or Ethernet Axia on an arm's wrist. Not tried on hardware; see docs/drivers.md.
# A PLC starts the arm, reports its joints and takes their setpoints.
version: 1
period: 2ms
clock: input

modbus: {listen: 127.0.0.1:1502}

devices:
  # Set it to 500 Hz or more on its web page. Its counts and units are read from it.
  - {name: sensor, driver: ati-rdt, address: 192.0.2.10, paces: true}

arms:
  - name: arm
    urdf: six-joint-arm.urdf
    base: base_link
    flange: tool0
    connect: {measuredWrench: sensor}
    supervision: {maxForce: 150, maxFollowingError: 0.1}
    sensor: {xyz: [0, 0, 0.03]}
    payload: {mass: 1.5, center: [0, 0, 0.08]}
    translation: {massLookup: 8, dampingLookup: 120, measuredTorqueDeadZone: 1, maxVelocity: 0.25}
    rotation: {massLookup: 0.3, dampingLookup: 4, measuredTorqueDeadZone: 0.05, maxVelocity: 0.8}
    joints: {maxVelocity: 1.0, maxAcceleration: 8.0}
    workspace: {min: [-0.8, -0.8, 0.05], max: [0.8, 0.8, 1.1]}
