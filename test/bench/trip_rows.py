"""From a client's or a sensor's force to the setpoint that it caused."""

import contextlib
import subprocess

from bed import (CLIENT_PRIORITY, OTHER_CPU, SAMPLES, SERVER_PRIORITY, SHM, TICK_CPU, TICK_PRIORITY,
                 TURNS, background, in_turns, machine, modbus_on, need_realtime, on, program,
                 rdt_sensor, running, sample, shm_trips)
from harness import free_port


def modbus(table, rounds):
    """FC23 round trip, 6 axes"""
    need_realtime()

    def trips(port):
        # A real PLC is not on the server's CPU either.
        return sample(*on(TICK_CPU, CLIENT_PRIORITY), program("modbus"), "plc", port,
                      SAMPLES)["trip"]

    def bare_turn():
        port = free_port()
        with background(*on(OTHER_CPU, SERVER_PRIORITY), program("modbus"), "serve", port,
                        stdout=subprocess.PIPE) as server:
            assert server.stdout.readline()
            return trips(port)

    def daemon_turn(clock):
        port = free_port()
        with running(machine(modbus=modbus_on(port), clock=clock)):
            return trips(port)

    times = in_turns(TURNS * rounds, bare=bare_turn, internal=lambda: daemon_turn("internal"),
                     input=lambda: daemon_turn("input"))
    baseline = table.times("a bare libmodbus server", times["bare"])
    table.ratio(table.times("admitd, clock: internal", times["internal"]), baseline, "p50", 1.1)
    table.ratio(table.times("admitd, clock: input, force to fresh setpoint", times["input"]),
                baseline, "p50", 2)


def shm(table, rounds):
    """Shared-memory round trip, 6 axes"""
    need_realtime()

    def daemon_turn():
        with running(machine(clock="input", **SHM)) as daemon:
            return shm_trips(daemon, SAMPLES)

    def futex_turn():
        return sample(*on(OTHER_CPU, CLIENT_PRIORITY), program("futex"), TICK_CPU, TICK_PRIORITY,
                      SAMPLES)["trip"]

    times = in_turns(TURNS * rounds, ours=daemon_turn, futex=futex_turn)
    baseline = table.times("a bare futex ping-pong", times["futex"])
    ours = table.times("admitd, clock: input, force to fresh setpoint", times["ours"])
    table.ratio(ours, baseline, "p50", 1.3)


@contextlib.contextmanager
def sensed(mode, count, clock):
    """Six axes on the six values of an RDT sensor, which the program plays. Gives its samples."""
    port = free_port()
    config = machine(clock=clock, **SHM, devices=[rdt_sensor(port)])
    for axis, value in zip(config["axes"], ("fx", "fy", "fz", "tx", "ty", "tz")):
        axis.update(source="none", startPosition=0)
        axis["connect"]["admittance/measuredTorque"] = f"sensor/{value}"
    with running(config) as daemon:
        yield daemon, sample(*on(OTHER_CPU, CLIENT_PRIORITY), program("stream"), mode, port, count,
                             daemon.runtime_dir)


def datagram(table, rounds):
    """From a sensor's datagram to its setpoint, 6 axes"""
    need_realtime()

    def echo_turn():
        port = free_port()
        with background(*on(TICK_CPU, TICK_PRIORITY), program("stream"), "serve", port,
                        stdout=subprocess.PIPE) as server:
            assert server.stdout.readline()
            return sample(*on(OTHER_CPU, CLIENT_PRIORITY), program("stream"), "echo", port,
                          SAMPLES)["trip"]

    def daemon_turn():
        with sensed("trip", SAMPLES, "input") as (_, times):
            return times["trip"]

    times = in_turns(TURNS * rounds, echo=echo_turn, ours=daemon_turn)
    baseline = table.times("a bare UDP echo", times["echo"])
    table.ratio(table.times("admitd, clock: input, to a libadmit client", times["ours"]), baseline,
                "p50", 1.5)


def stream(table, rounds):
    """A 7 kHz stream under a 1 ms tick"""
    need_realtime()
    count = 14_000 * rounds
    for clock in ("internal", "input"):
        with sensed("stream", count, clock) as (daemon, times):
            device = daemon.status()["devices"][0]
        assert device["readings"] >= count - device["lost"]
        lag = table.times(f"clock: {clock}, a tick's lag behind the stream", times["lag"])
        table.judge("records lost", device["lost"], 0, "")
        table.judge("the greatest lag, against the period", lag["max"], 1000, " us")
