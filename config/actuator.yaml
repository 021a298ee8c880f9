# An actuator alone: a fin servo that a test bench drives through shared memory.
# Values may be arithmetic, and Simulink's names (wn_fin, z_fin, ...) are accepted as keys.
version: 1
period: 1ms

sharedMemory: {enable: true}

axes:
  - name: fin
    supervision: {guardedStart: true}
    actuator:
      naturalFrequency: 150       # rad/s
      dampingRatio: 0.7
      maxDeflection: 20*pi/180    # rad
      minDeflection: -20*pi/180
      rateLimit: 500*pi/180       # rad/s
      initialPosition: 0
      substeps: 100               # Runge-Kutta steps in each tick
      foldSubsteps: false         # true: one step for all of them, away from the limits
