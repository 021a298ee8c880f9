# The published starting point: a damper and no spring, on an axis that travels ±0.5 m.
# Effective mass 4 kg and damping 80 N s/m, so a push of F settles at F/80 m/s within 50 ms.
# It has no velocityLimiterLookup and no torqueLimiter, so check advises both; demo.yaml has them.
version: 1
period: 1ms

modbus:
  listen: 127.0.0.1:1502

axes:
  - name: x
    supervision: {guardedStart: true}
    # No startPosition: the axis waits until the PLC writes referencePVA/position and sets run.
    admittance:
      enable: true
      useNegativeCoefficients: false  # a positive force moves the axis the negative way
      measuredTorqueDeadZone: 0.5     # above the sensor's noise, or the axis creeps
      actuatorFeedForwardGain: 1.0
      massCorrection: 0.0
      springTorqueLimit: 10.0
      damperTorqueLimit: 10.0         # a harder push runs up to the velocity limit
      anc: {enable: false}

      # Mass and damping are both multiplied by the position coefficient, which is 2 if omitted.
      velocityCoefficientLookup: {numPoints: 1, x: 0, y: 1.0}
      massLookup: {numPoints: 1, x: 0, y: 2.0}
      dampingLookup: {numPoints: 1, x: 0, y: 40.0}
      stiffnessLookup: {numPoints: 1, x: 0, y: 0.0}

      # Replace these with the machine's own speed and travel.
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
      positionIntegrator: {outputMin: -0.5, outputMax: 0.5}
