# What `scripts/demo ui` runs: simulated hands push an axis against a wall, and guide an arm.
version: 1
period: 1ms

# For a desk, not a machine: it starts without real-time rights and forgives a busy computer.
realtime: {required: false}

axes:
  - name: x
    startPosition: 0
    supervision: {guardedStart: true, maxLateness: 0, maxForce: 100}
    connect:
      actuator/demand: x/admittance/outputPVA/position
    world:
      hand: {x: [0.2, 0.5, 2.2, 2.5, 3, 3.3, 4.5, 4.8], y: [0, 12, 12, 0, 0, -12, -12, 0]}
      repeat: 5s
      wall: {position: 0.06, stiffness: 3000}
      delay: 3ms
      noise: 0.1
    admittance:
      measuredTorqueDeadZone: 0.5
      measuredTorqueDeadZoneMode: subtract
      positionCoefficientLookup: 1
      massLookup: 4
      dampingLookup: {x: [0, 0.05, 0.2], y: [140, 90, 80]}
      damperTorqueLimit: 100
      torqueLimiter: {enable: true, min: -50, max: 50}
      velocityIntegrator: {outputMin: -0.12, outputMax: 0.12}
      positionIntegrator: {outputMin: -0.1, outputMax: 0.1}
      velocityLimiterLookup: {x: [0, 0.03], y: [0.05, 1]}
    actuator:
      naturalFrequency: 400
      dampingRatio: 0.7
      minDeflection: -0.1
      maxDeflection: 0.1
      rateLimit: 1
    presets:
      - {name: fine, admittance: {dampingLookup: 400}}

arms:
  - name: arm
    urdf: six-joint-arm.urdf
    base: base_link
    flange: tool0
    startPosition: [0, 0.4, 1.3, 0, 1.2, 0]
    supervision: {maxLateness: 0, maxForce: 150}
    tool: {xyz: [0, 0, 0.15]}
    translation: {massLookup: 8, dampingLookup: 120, measuredTorqueDeadZone: 1, maxVelocity: 0.25}
    rotation: {massLookup: 0.3, dampingLookup: 4, measuredTorqueDeadZone: 0.05, maxVelocity: 0.8}
    joints: {maxVelocity: 1.0, maxAcceleration: 8.0}
    workspace: {min: [-0.8, -0.35, 0.05], max: [0.8, 0.35, 0.9]}
    world:
      hand:
        fy: {x: [0, 0.5, 3.5, 4.5, 7.5, 8], y: [0, 20, 20, -20, -20, 0]}
        fz: {x: [0, 1, 3, 4], y: [0, 12, -12, 0]}
        tz: {x: [4, 5, 7, 8], y: [0, 1, -1, 0]}
      repeat: 8s
      noise: 0.1
