# An axis that returns to where its spring was connected, and meets its ends softly.
# The spring acts only while the client sets connectSpringReferencePosition (control bit 3).
version: 1
period: 1ms

modbus:
  listen: 127.0.0.1:1502

axes:
  - name: x
    supervision: {maxForce: 150, oscillation: true}
    admittance:
      measuredTorqueDeadZone: 0.5
      measuredTorqueDeadZoneMode: subtract  # no jump in force at the edge of the zone
      positionCoefficientLookup: 1          # so that the tables below are the effective values
      massLookup: 4
      dampingLookup: 80
      stiffnessLookup: 400                  # ωn = 10 rad/s, ζ = 1
      springTorqueLimit: 60
      damperTorqueLimit: 60
      torqueLimiter: {enable: true, min: -60, max: 60}

      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
      positionIntegrator: {outputMin: -0.1, outputMax: 0.1}
      # Both tables are read against the distance to the limit.
      velocityLimiterLookup: {x: [0, 0.04], y: [0.05, 1]}  # down to 5% of full speed
      positionLimitLookup: {x: [0, 0.02], y: [8, 0]}       # up to 8 N back
