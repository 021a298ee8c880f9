# What `scripts/demo arm` runs: a simulated hand leads the arm round a loop, along a wall of its
# workspace and down onto a table. With no transport it runs at once, and needs no client.
version: 1
period: 2ms

# For a desk, not a machine: it starts without real-time rights and forgives a busy computer.
realtime: {required: false}

arms:
  - name: arm
    urdf: six-joint-arm.urdf
    base: base_link
    flange: tool0
    startPosition: [0, 0.3, 1.5, 0, 1.34, 0]
    supervision: {maxLateness: 2s}
    tool: {xyz: [0, 0, 0.15]}
    sensor: {xyz: [0, 0, 0.03]}
    payload: {mass: 1.5, center: [0, 0, 0.08]}
    translation: {massLookup: 8, dampingLookup: 120, measuredTorqueDeadZone: 1, maxVelocity: 0.25}
    rotation: {massLookup: 0.3, dampingLookup: 4, measuredTorqueDeadZone: 0.05, maxVelocity: 0.8}
    joints: {maxVelocity: 1.0, maxAcceleration: 8.0}
    workspace: {min: [0.25, -0.15, 0.05], max: [0.8, 0.15, 1.1]}
    world:
      noise: 0.1
      torqueNoise: 0.005
      plane: {point: [0, 0, 0.25], stiffness: 5000}
      hand:  # N and N m against seconds
        fx: {x: [1, 1.3, 2, 2.6, 4, 4.6, 5.4, 5.7], y: [0, 10, 10, -14, -14, 8, 8, 0]}
        fy: {x: [1, 1.3, 3.2, 3.8, 5.2, 5.7], y: [0, 18, 18, -18, -18, 0]}
        fz: {x: [2, 2.5, 4, 4.5, 5.7, 6, 8.5, 8.8], y: [0, 8, 8, 0, 0, -20, -20, 0]}
        tz: {x: [4, 4.3, 5.2, 5.5], y: [0, 2, 2, 0]}
