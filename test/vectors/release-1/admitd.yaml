# The configuration that is installed. It listens on loopback only, and its axis cannot move.
# `man admitd.yaml` lists every key, and the examples beside the manual show whole machines.
#
#   admitctl check FILE         validates it, and says how it will behave
#   systemctl reload admitd     applies new tuning while the machine runs
#   systemctl restart admitd    applies a new period, transport or list of axes
version: 1
period: 1ms

modbus:
  listen: 127.0.0.1:1502
  # For a PLC, give this host's address on the machine's network, and the PLC's:
  # listen: 192.0.2.10:502
  # allowWrite: [192.0.2.20]

axes:
  - name: x
    admittance:
      measuredTorqueDeadZone: 0.5
      massLookup: 2       # both are doubled by the default position coefficient:
      dampingLookup: 40   # 4 kg and 80 N s/m
      torqueLimiter: {enable: true, min: -20, max: 20}

      # These zeros keep it still. Replace them with the machine's own speed and travel.
      velocityIntegrator: {outputMin: 0, outputMax: 0}
      positionIntegrator: {outputMin: -0.5, outputMax: 0.5}
      velocityLimiterLookup: {x: [0, 0.05], y: [0.05, 1]}
