# A hoist that makes its load weightless, with a simulated operator. It picks up 20 kg at 1 s, is
# lifted by 0.2 m in a stiff grip, is let go, and sets the load down at 8 s. balancer.csv is the
# PLC's part: it writes payloadMass, and holds the hook with disableDynamics while the load shifts.
#   admitctl simulate config/balancer.yaml config/balancer.csv --duration 10s > trace.csv
# For a machine, take out the world and add the PLC's transport.
version: 1
period: 1ms

axes:
  - name: hook  # rising positions are up
    startPosition: 0.5
    gravity: -9.81
    retuneTime: 300ms  # the glide of payloadMass
    supervision: {guardedStart: true, oscillation: true, maxForce: 400}
    stabilizer: {enable: true, delay: 14ms}
    admittance:
      measuredTorqueDeadZone: 2  # covers 0.2 kg of error in payloadMass
      measuredTorqueDeadZoneMode: subtract
      positionCoefficientLookup: 1
      massLookup: 5
      dampingLookup: 40
      damperTorqueLimit: 400
      maxJerk: 400
      velocityIntegrator: {inputMin: -4, inputMax: 4, outputMin: -0.3, outputMax: 0.3}
      positionIntegrator: {outputMin: 0, outputMax: 1.5}
    world:
      load: {x: [1, 1.3, 8, 8.3], y: [0, 20, 20, 0]}  # seconds, kilograms
      grip:
        stiffness: 5000
        goal: {x: [2, 2.1, 3, 5], y: [0.5, 0.505, 0.505, 0.7]}
        firmness: {x: [1.8, 2, 6, 6.2], y: [0, 1, 1, 0]}
      delay: 14ms
      noise: 0.1
