# An instance that serves shared memory to another group, and polls machine.yaml by a host name.
version: 1
period: 20ms
sharedMemory: {enable: true, group: users}
devices:
  - name: first
    address: drive
    period: 500ms
    timeout: 10s
    read: [{name: constant, address: 10}]
axes:
  - name: x
    source: shm
    watchdog: {timeout: 0}
    supervision: {maxLateness: 0}
    connect:
      admittance/actuatorVirtualMass: first/constant
    admittance:
      massLookup: 2
      dampingLookup: 40
      velocityIntegrator: {outputMin: -0.25, outputMax: 0.25}
