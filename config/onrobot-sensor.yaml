# An OnRobot HEX sensor behind its compute box. Not tried on hardware; see docs/drivers.md.
# A PLC starts the axis, reports its position and takes its setpoints.
version: 1
period: 2ms

modbus: {listen: 127.0.0.1:1502}

devices:
  - name: sensor
    driver: onrobot-rdt
    address: 192.0.2.11
    rate: 500
    filter: 150Hz
    countsPerForce: 10000  # check both with a known weight and admitctl probe
    countsPerTorque: 100000

axes:
  - name: z
    connect: {admittance/measuredTorque: sensor/fz}
    supervision: {guardedStart: true, maxForce: 150}
    admittance:
      massLookup: 2
      dampingLookup: 40
      measuredTorqueDeadZone: 2
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
      positionIntegrator: {outputMin: -0.3, outputMax: 0.3}
      velocityLimiterLookup: {x: [0, 0.05], y: [0.05, 1]}
      torqueLimiter: {enable: true, min: -50, max: 50}
