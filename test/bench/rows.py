"""Each row measures one claim beside its baseline. A round is a turn of a few seconds a side."""

from memory_rows import memory
from step_rows import actuator, admittance, arm, release, scaling, states
from tick_rows import arm_tick, tick
from trip_rows import datagram, modbus, shm, stream
from wake_rows import wake

ROWS = {row.__name__: row
        for row in (wake, actuator, admittance, scaling, states, release, arm, tick, arm_tick,
                    modbus, shm, datagram, stream, memory)}
