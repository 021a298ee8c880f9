# A polishing head that finds a part 10 mm ahead and presses on it with forceTarget. From 2 s on the
# simulated part rises by 4 mm and falls again under the tool.
#   printf 'time,head/forceTarget\n0,20\n' > plc.csv
#   admitctl simulate config/polishing.yaml plc.csv --duration 10s > trace.csv
#   admitctl check config/polishing.yaml --force-target 20
# For a machine, take out the world and add the PLC's transport.
version: 1
period: 1ms

axes:
  - name: head  # rising positions are toward the part
    startPosition: 0
    supervision: {guardedStart: true, oscillation: true, maxForce: 60}
    watchdog: {timeout: 30ms}  # a search is blind for this long when the force stops coming
    forceControl:
      approachSpeed: 0.015
      contactForce: 2
      contactStiffness: 70000  # this and the delay are from admitctl identify
      delay: 14ms
      maxSearch: 0.02
    admittance:  # how it yields while forceTarget is 0
      measuredTorqueDeadZone: 0.5
      measuredTorqueDeadZoneMode: subtract
      positionCoefficientLookup: 1
      massLookup: 4
      dampingLookup: 2000
      damperTorqueLimit: 100
      velocityIntegrator: {inputMin: -5, inputMax: 5, outputMin: -0.05, outputMax: 0.05}
      positionIntegrator: {outputMin: -0.05, outputMax: 0.05}
    world:
      wall:
        position: 0.01
        stiffness: 70000
        motion: {x: [2, 5, 6, 9], y: [0, -0.004, -0.004, 0]}  # seconds, metres
      delay: 14ms
      noise: 0.05
