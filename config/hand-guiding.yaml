# A slide that is guided by hand. The PLC selects its feel with the input preset, register 1048:
# 0 to carry it across, 1 to place it finely, and 2 to work over the fixture.
version: 1
period: 1ms

modbus:
  listen: 127.0.0.1:1502

axes:
  - name: x
    supervision: {guardedStart: true, maxForce: 200}
    admittance:
      useNegativeCoefficients: true   # it moves with the hand
      measuredTorqueDeadZone: 1
      measuredTorqueDeadZoneMode: subtract
      positionCoefficientLookup: 1    # so the tables are the mass and the damping
      massLookup: 6
      dampingLookup: 40               # a push of 11 N gives 0.25 m/s
      damperTorqueLimit: .inf
      velocityIntegrator: {inputMin: -2, inputMax: 2, outputMin: -0.5, outputMax: 0.5}
      positionIntegrator: {outputMin: -0.6, outputMax: 0.6}

    # Each gives only what differs from the tuning above.
    presets:
      - name: fine
        retuneTime: 200ms             # how long the glide to this preset takes
        admittance:
          dampingLookup: 400          # the same push gives 25 mm/s
          velocityIntegrator: {outputMin: -0.05, outputMax: 0.05}
      - name: fixture
        admittance:
          dampingLookup: 100
          positionIntegrator: {outputMin: 0.2, outputMax: 0.4}
