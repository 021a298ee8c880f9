# A UR5e that is guided by hand, with its own wrist sensor. Not tried on hardware.
# Set the payload on the pendant, start admitd, and play ur-servo.script; see docs/drivers.md.
version: 1
period: 2ms
clock: input  # each of the robot's packets triggers a tick

devices:
  - {name: robot, driver: ur-rtde, address: 192.0.2.20}

arms:
  - name: arm
    urdf: ur5e.urdf
    base: base
    flange: tool0
    connect: {measuredWrench: robot, joints: robot}
    sensor: {wrench: baseAtFlange}  # as an e-Series gives it, with the payload taken out
    supervision: {maxForce: 100}
    # The dead zones cover the sensor's drift.
    translation: {massLookup: 12, dampingLookup: 180, measuredTorqueDeadZone: 6, maxVelocity: 0.15}
    rotation: {massLookup: 0.5, dampingLookup: 8, measuredTorqueDeadZone: 0.6, maxVelocity: 0.5}
    joints: {maxVelocity: 0.8, maxAcceleration: 6}
    workspace: {min: [-0.8, -0.8, 0.05], max: [0.8, 0.8, 1.0]}
