# A load cell's amplifier and a drive on one RS-485 line. Not tried on hardware; see
# docs/drivers.md, and serial.conf for the service. Take the registers from your devices' manuals.
version: 1
period: 2ms

templates:
  line: &line
    driver: modbus-rtu
    address: /dev/serial/by-id/your-adapter
    baud: 115200
    parity: even
    period: 20ms
    timeout: 50ms

devices:
  - <<: *line
    name: cell
    unit: 1
    read:
      - {name: force, table: input, address: 0, type: int32, scale: 0.001}  # in mN

  - <<: *line
    name: drive
    unit: 2
    read:
      - {name: position, address: 100, type: int32, scale: 1e-6}  # in µm
      - {name: enabled, type: uint16}
    write:
      - {signal: x/admittance/outputPVA/position, address: 200, type: int32, scale: 1e-6}
      - {signal: x/valid}
      - {signal: x/tick, type: uint16}  # for the drive's own watchdog

axes:
  - name: x
    connect:
      admittance/measuredTorque: cell/force
      admittance/referencePVA/position: drive/position
      run: drive/enabled
    supervision: {guardedStart: true, maxForce: 150}
    admittance:
      massLookup: 2
      dampingLookup: 40
      measuredTorqueDeadZone: 2
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
      positionIntegrator: {outputMin: -0.3, outputMax: 0.3}
      velocityLimiterLookup: {x: [0, 0.05], y: [0.05, 1]}
      torqueLimiter: {enable: true, min: -50, max: 50}
