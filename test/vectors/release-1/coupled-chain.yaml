# Two models in a chain, and an actuator at its end.
# The hand moves "handle". Its spring and damper force drives the heavier "carriage", whose
# setpoint the actuator follows. Models run in file order, so the whole chain reacts in one tick.
version: 1
period: 1ms

modbus:
  listen: 127.0.0.1:1502

axes:
  - name: handle
    supervision: {group: chain}  # so that clearing handle's fault clears carriage's too
    admittance: &light
      measuredTorqueDeadZone: 0.5
      positionCoefficientLookup: 1
      massLookup: 1
      dampingLookup: 40
      damperTorqueLimit: 50
      torqueLimiter: {enable: true, min: -50, max: 50}
      velocityIntegrator: {outputMin: -0.5, outputMax: 0.5}
      positionIntegrator: {outputMin: -0.5, outputMax: 0.5}
      velocityLimiterLookup: {x: [0, 0.1], y: [0.05, 1]}

  - name: carriage
    # No client writes this axis. It waits for handle, and stops when handle has a fault.
    source: none
    supervision: {group: chain}
    startPosition: 0
    connect:
      admittance/measuredTorque: handle/admittance/outputTorque
      actuator/demand: carriage/admittance/outputPVA/position
    admittance:
      <<: *light
      useNegativeCoefficients: true  # outputTorque already points the way handle moves
      measuredTorqueDeadZone: 0.01
      massLookup: 10
      dampingLookup: 100
    actuator:
      naturalFrequency: 150
      dampingRatio: 0.7
      minDeflection: -0.5
      maxDeflection: 0.5
      rateLimit: 1
