# Emulation is slow and uneven, so lateness is no fault here, and neither is a silent client.
version: 1
period: 20ms
modbus:
  listen: 192.0.2.1:502  # an address that checks.sh gives the guest's loopback, late
  allowWrite: [192.0.2.1]
axes:
  - name: x
    watchdog: {timeout: 0}
    supervision: {maxLateness: 0}
    admittance:
      measuredTorqueDeadZone: 0.5
      massLookup: 2
      dampingLookup: 40
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
