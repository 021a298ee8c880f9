# A Robotiq FT 300 on a USB adapter. Not tried on hardware; see docs/drivers.md, and serial.conf
# for the service. A PLC starts the axis, reports its position and takes its setpoints.
version: 1
period: 2ms

modbus: {listen: 127.0.0.1:1502}

devices:
  - {name: sensor, driver: robotiq-ft, address: /dev/serial/by-id/your-adapter}

axes:
  - name: z
    connect: {admittance/measuredTorque: sensor/fz}  # it has no zero of its own: admitctl tare z
    supervision: {guardedStart: true, maxForce: 150}
    admittance:
      massLookup: 2
      dampingLookup: 40
      measuredTorqueDeadZone: 2
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
      positionIntegrator: {outputMin: -0.3, outputMax: 0.3}
      velocityLimiterLookup: {x: [0, 0.05], y: [0.05, 1]}
      torqueLimiter: {enable: true, min: -50, max: 50}
