# Hand guiding of an arm's tool: three translations and three rotations that stop together.
# These are six independent axes, with no kinematics; arm.yaml guides an arm's joints.
# The PLC exchanges all six in one FC23: it writes 100 to 135 and reads 200 to 229.
version: 1
period: 1ms

# Nothing under templates is read, except through the aliases below.
templates:
  axis: &axis
    supervision: {guardedStart: true, group: arm, oscillation: true}
  translation: &translation   # N, m, kg
    measuredTorqueDeadZone: 1.5
    positionCoefficientLookup: 1
    massLookup: 8
    dampingLookup: 120
    damperTorqueLimit: 80
    torqueLimiter: {enable: true, min: -80, max: 80}
    velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
    positionIntegrator: {outputMin: -0.6, outputMax: 0.6}
    velocityLimiterLookup: {x: [0, 0.08], y: [0.05, 1]}
  rotation: &rotation         # N m, rad, kg m²
    measuredTorqueDeadZone: 0.1
    positionCoefficientLookup: 1
    massLookup: 0.3
    dampingLookup: 4
    damperTorqueLimit: 8
    torqueLimiter: {enable: true, min: -8, max: 8}
    velocityIntegrator: {outputMin: -0.8, outputMax: 0.8}
    positionIntegrator: {outputMin: -1.2, outputMax: 1.2}
    velocityLimiterLookup: {x: [0, 0.2], y: [0.05, 1]}

axes:
  - {<<: *axis, name: x, admittance: *translation}
  - {<<: *axis, name: y, admittance: *translation}
  - <<: *axis
    name: z
    admittance:
      <<: *translation
      # A key written here replaces the template's whole value for it.
      positionIntegrator: {outputMin: 0, outputMax: 0.9}
  - {<<: *axis, name: rx, admittance: *rotation}
  - {<<: *axis, name: ry, admittance: *rotation}
  - {<<: *axis, name: rz, admittance: *rotation}

modbus:
  listen: 127.0.0.1:1502
  # An entry with no address follows the one before it. 'admitctl map' prints the result.
  registers:
    - {signal: x/control, address: 100}
    - {signal: x/heartbeat}
    - {signal: x/admittance/measuredTorque}
    - {signal: x/admittance/referencePVA/position}
    - {signal: y/control}
    - {signal: y/heartbeat}
    - {signal: y/admittance/measuredTorque}
    - {signal: y/admittance/referencePVA/position}
    - {signal: z/control}
    - {signal: z/heartbeat}
    - {signal: z/admittance/measuredTorque}
    - {signal: z/admittance/referencePVA/position}
    - {signal: rx/control}
    - {signal: rx/heartbeat}
    - {signal: rx/admittance/measuredTorque}
    - {signal: rx/admittance/referencePVA/position}
    - {signal: ry/control}
    - {signal: ry/heartbeat}
    - {signal: ry/admittance/measuredTorque}
    - {signal: ry/admittance/referencePVA/position}
    - {signal: rz/control}
    - {signal: rz/heartbeat}
    - {signal: rz/admittance/measuredTorque}
    - {signal: rz/admittance/referencePVA/position}

    - {signal: x/status, address: 200}
    - {signal: x/admittance/outputPVA/position}
    - {signal: x/admittance/outputPVA/velocity}
    - {signal: y/status}
    - {signal: y/admittance/outputPVA/position}
    - {signal: y/admittance/outputPVA/velocity}
    - {signal: z/status}
    - {signal: z/admittance/outputPVA/position}
    - {signal: z/admittance/outputPVA/velocity}
    - {signal: rx/status}
    - {signal: rx/admittance/outputPVA/position}
    - {signal: rx/admittance/outputPVA/velocity}
    - {signal: ry/status}
    - {signal: ry/admittance/outputPVA/position}
    - {signal: ry/admittance/outputPVA/velocity}
    - {signal: rz/status}
    - {signal: rz/admittance/outputPVA/position}
    - {signal: rz/admittance/outputPVA/velocity}
