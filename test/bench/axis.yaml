# The axis of every benchmark: both models, with all fifteen admittance sub-trees in use.
# hal.py builds its blocks from the same tables.
watchdog: {timeout: 60s}
supervision: {maxLateness: 0}
admittance:
  measuredTorqueDeadZone: 0.5
  springTorqueLimit: 60
  damperTorqueLimit: 80
  massLookup: {x: [0, 1, 2, 4, 8], y: [3, 3.5, 4, 5, 7]}
  dampingLookup: {x: [0, 0.02, 0.05, 0.1, 0.2], y: [80, 70, 60, 65, 90]}
  stiffnessLookup: {x: [0, 0.005, 0.01, 0.02, 0.04], y: [300, 280, 250, 220, 200]}
  positionCoefficientLookup: {x: [-0.05, -0.02, 0, 0.02, 0.05], y: [2, 1.2, 1, 1.2, 2]}
  velocityCoefficientLookup: {x: [0, 0.03, 0.06, 0.12, 0.25], y: [1, 1, 1.1, 1.3, 2]}
  positionLimitLookup: {x: [0, 0.005, 0.01, 0.02, 0.03], y: [20, 12, 6, 2, 0]}
  velocityLimiterLookup: {x: [0, 0.005, 0.01, 0.02, 0.04], y: [0.1, 0.3, 0.5, 0.8, 1]}
  velocityIntegrator: {inputMin: -5, inputMax: 5, outputMin: -0.25, outputMax: 0.25}
  positionIntegrator: {inputMin: -0.25, inputMax: 0.25, outputMin: -0.05, outputMax: 0.05}
  torqueLimiter: {enable: true, min: -60, max: 60}
  massLookupLowPass: {enable: true, omega: 50}
  dampingLookupLowPass: {enable: true, omega: 50}
  stiffnessLookupLowPass: {enable: true, omega: 50}
  massLowPass: {enable: true, omega: 50}
  accelerationLowPass: {enable: true, omega: 200}
actuator: {naturalFrequency: 150, dampingRatio: 0.7, minDeflection: -0.05, maxDeflection: 0.05,
           rateLimit: 1, substeps: 100}
