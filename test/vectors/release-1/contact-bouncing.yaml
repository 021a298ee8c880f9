# Too little damping for this wall and this delay: the axis bounces until fault 6 stops it.
#   admitctl simulate config/contact-bouncing.yaml --duration 4s > trace.csv
#   admitctl check config/contact-bouncing.yaml --contact-stiffness 20000 --delay 5ms
# The daemon runs it too. contact-stable.yaml is the same but for its damping.
version: 1
period: 1ms

axes:
  - name: x
    startPosition: 0
    supervision: {oscillation: true}
    connect:
      actuator/demand: x/admittance/outputPVA/position
    world:
      hand: {x: [0.2, 0.4, 3, 3.2], y: [0, 10, 10, 0]}  # seconds, newtons
      wall: {position: 0.01, stiffness: 20000}
      delay: 5ms
      noise: 0.05
    admittance:
      measuredTorqueDeadZone: 0.25
      measuredTorqueDeadZoneMode: subtract
      positionCoefficientLookup: 1
      massLookup: 4
      dampingLookup: 80
      damperTorqueLimit: 100
      torqueLimiter: {enable: true, min: -100, max: 100}
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
      positionIntegrator: {outputMin: -0.5, outputMax: 0.5}
      velocityLimiterLookup: {x: [0, 0.05], y: [0.05, 1]}
    actuator:
      naturalFrequency: 400
      dampingRatio: 0.7
      minDeflection: -0.5
      maxDeflection: 0.5
      rateLimit: 1
