# What scripts/demo runs: the starting point on a short axis, with soft ends and an actuator.
version: 1
period: 1ms

# For a desk, not a machine: it starts without real-time rights and forgives a busy computer.
realtime: {required: false}

modbus:
  listen: 127.0.0.1:1502

axes:
  - name: x
    watchdog: {timeout: 2s}
    supervision: {maxLateness: 2s}
    connect:
      actuator/demand: x/admittance/outputPVA/position
    admittance:
      measuredTorqueDeadZone: 0.5
      massLookup: 2       # both are doubled by the default position coefficient:
      dampingLookup: 40   # 4 kg and 80 N s/m
      torqueLimiter: {enable: true, min: -20, max: 20}
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
      positionIntegrator: {outputMin: -0.1, outputMax: 0.1}
      velocityLimiterLookup: {x: [0, 0.04], y: [0.02, 1]}
    actuator:
      naturalFrequency: 30
      dampingRatio: 0.8
      minDeflection: -0.1
      maxDeflection: 0.1
      rateLimit: 0.5
