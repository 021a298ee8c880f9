# No PLC: admitd reads a force sensor and commands a drive, both of which are Modbus servers.
# The addresses and registers are examples. Take yours from the devices' manuals.
version: 1
period: 1ms

devices:
  - name: sensor
    address: 127.0.0.1:5020
    period: 4ms
    timeout: 50ms
    read:
      - {name: force, table: input, address: 0, type: int32, scale: 0.001}  # in mN

  - name: drive
    address: 127.0.0.1:5021
    period: 4ms
    timeout: 50ms
    wordOrder: CDAB
    read:
      - {name: position, address: 100, type: int32, scale: 1e-6}  # in µm
      - {name: enabled, type: uint16}
    write:  # adjacent, so one request carries them all
      - {signal: x/admittance/outputPVA/position, address: 200, type: int32, scale: 1e-6}
      - {signal: x/admittance/outputPVA/velocity, type: int32, scale: 1e-6}
      - {signal: x/status}
      - {signal: x/tick, type: uint16}  # for the drive's own watchdog

axes:
  - name: x
    connect:
      run: drive/enabled  # without this, the axis would run as soon as both devices answer
      admittance/measuredTorque: sensor/force
      admittance/referencePVA/position: drive/position
    admittance:
      measuredTorqueDeadZone: 0.5
      massLookup: 2.0
      dampingLookup: 40.0
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
      positionIntegrator: {outputMin: -0.5, outputMax: 0.5}
      velocityLimiterLookup: {x: [0, 0.05], y: [0.05, 1]}
      torqueLimiter: {enable: true, min: -50, max: 50}
