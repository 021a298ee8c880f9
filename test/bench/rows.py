"""Each row measures one claim beside its baseline. A round is a turn of a few seconds a side."""

import contextlib
import re
import signal
import statistics
import subprocess
import time
from pathlib import Path

import hal
from bed import (CLIENT_PRIORITY, OTHER_CPU, SERVER_PRIORITY, TICK_CPU, TICK_PRIORITY, Skip,
                 background, in_turns, machine, modbus_on, need_program, need_realtime, on, program,
                 running, sample, scratch, tick_file, written)
from harness import ADMITCTL, RUNNING, free_port, wait_until
from released import build_released
from report import as_reported

SPIN = "200us"
# Many short turns, since a virtual machine's latency drifts within seconds.
TURNS, SAMPLES = 4, 300  # turns in a round, samples in a turn
ARM_BATCH = 100  # calls in one of arm_bench's samples
SHM = {"sharedMemory": {"enable": True}}


def retune(daemon, config):
    """Reloads with another damping on every axis, so that all of them glide."""
    for axis in config["axes"]:
        table = axis["admittance"]["dampingLookup"]
        table["gain"] = 2.2 - table.get("gain", 1)
    daemon.write(config)
    daemon.process.send_signal(signal.SIGHUP)


@contextlib.contextmanager
def at_work(realtime, **placement):
    """A daemon and its PLC. Gives a function that records it and reloads it, for a second."""
    port = free_port()
    config = machine(modbus=modbus_on(port), realtime={"priority": TICK_PRIORITY, **realtime})

    def record():
        recording = daemon.file.with_suffix(".rec")
        with background(ADMITCTL, "--runtime-dir", daemon.runtime_dir, "record", "--duration",
                        "1s", "--full", recording, stderr=subprocess.DEVNULL) as recorder:
            time.sleep(0.2)
            retune(daemon, config)
            assert recorder.wait() == 0 and plc.poll() is None
        wait_until(lambda: daemon.status()["generation"] > 1, "a reload")
        return sample(program("lateness"), recording)["lateness"]

    with running(config, **placement) as daemon, background(
            *on(OTHER_CPU, CLIENT_PRIORITY), program("modbus"), "plc", port, 100_000) as plc:
        daemon.wait_for("x/state", RUNNING)
        yield daemon, record


def cyclictest_turn():
    """The same daemon, PLC and reloads run meanwhile, all on the other CPU."""
    with at_work({}, cpus=[OTHER_CPU]) as (daemon, record):
        output = daemon.file.with_suffix(".txt")
        with output.open("w") as out, background(
                *on(f"{OTHER_CPU},{TICK_CPU}"), "cyclictest", "--mlockall", "--threads=1",
                f"--priority={TICK_PRIORITY}", f"--affinity={TICK_CPU}",
                f"--mainaffinity={OTHER_CPU}", "--interval=1000", "--duration=1",
                "--nsecs", "--verbose", stdout=out, stderr=subprocess.STDOUT) as cyclictest:
            record()
            assert cyclictest.wait() == 0, output.read_text()
        found = re.findall(r"^ *0: *\d+: *(\d+)$", output.read_text(), re.MULTILINE)
        return [int(ns) / 1e3 for ns in found]


def wake(table, rounds):
    """Wake-up lateness at 1 kHz"""
    need_realtime()
    need_program("cyclictest", "rt-tests")
    shares = {0: [], SPIN: []}

    def daemon_turn(spin):
        with at_work({"cpu": TICK_CPU, "spin": spin}) as (daemon, record):
            def clocks():
                return int(tick_file(daemon, "schedstat").split()[0]), time.monotonic_ns()
            before, lateness, after = clocks(), record(), clocks()
        shares[spin].append((after[0] - before[0]) / (after[1] - before[1]))
        return lateness

    # Enough of them that one disturbed second does not make up the worst hundredth.
    times = in_turns(2 * TURNS * rounds, cyclictest=cyclictest_turn, plain=lambda: daemon_turn(0),
                     spin=lambda: daemon_turn(SPIN))
    labels = {"cyclictest": "cyclictest", "plain": "admitd", "spin": f"admitd, spin {SPIN}"}
    baseline = table.times(labels["cyclictest"], times["cyclictest"])
    for side, spin, most in (("plain", 0, 1.1), ("spin", SPIN, 0.1)):
        table.ratio(table.times(labels[side], times[side]), baseline, "p99", most)
        table.note(f"the tick thread took {statistics.mean(shares[spin]):.1%} of its CPU")
    return {label: times[side] for side, label in labels.items()}


def actuator(table, rounds):
    """Actuator step, 100 substeps"""
    for count, kind in ((1, "free"), (16, "free"), (16, "saturated"), (64, "free"),
                        (64, "saturated")):
        times = sample(*on(TICK_CPU), program("actuator"), count, kind, 1000 * rounds)
        scalar = table.times(f"{count} {kind}, the scalar formula", times["scalar"])
        batch = table.times(f"{count} {kind}, admitd, the same bits", times["batch"])
        # One axis runs the scalar formula itself, so the allowance is only for the clock's noise.
        table.ratio(batch, scalar, "p50", 1.02 if count == 1 else 0.2)


def admittance(table, rounds):
    """Admittance step, 6 axes"""
    with scratch() as folder:
        command = [*on(TICK_CPU), program("admittance"), written(machine(), folder)]
        table.times("admitd, back to back", sample(*command, "hot", 20_000)["step"])
        hal.need_hal()
        times = in_turns(TURNS * rounds, hal=lambda: hal.time_blocks(6, SAMPLES),
                         ours=lambda: sample(*command, "paced", SAMPLES)["step"])
    baseline = table.times(f"LinuxCNC HAL at 1 kHz, {hal.blocks_per_axis()} blocks an axis",
                           times["hal"])
    table.ratio(table.times("admitd at 1 kHz", times["ours"]), baseline, "p50", 0.2)


def time_engine(ticks, *cases):
    with scratch() as folder:
        return sample(*on(TICK_CPU), program("engine"), ticks, *(
            word for count, motion in cases for word in (written(machine(count), folder), motion)))


def scaling(table, rounds):
    """Engine step, both models"""
    counts = (6, 16, 32, 64)
    times = time_engine(5000 * rounds, *((count, "moving") for count in counts))
    each = [table.times(f"{count} axes", times[f"moving-{count}"])["p50"] / count
            for count in counts]
    table.note("an axis costs " + ", ".join(f"{us:.2f}" for us in each) + " us")
    table.judge("the dearest axis against one of six", max(each[1:]) / each[0], 1.1)


def states(table, rounds):
    """Engine step, 6 axes, by state"""
    motions = {"moving": "moving", "decaying": "decaying to zero", "limit": "pressed on a limit"}
    times = time_engine(200_000, *((6, motion) for motion in motions))
    moving = table.times("moving", times["moving-6"])
    for motion in ("decaying", "limit"):
        table.ratio(table.times(motions[motion], times[f"{motion}-6"]), moving, "p50", 1.05)


def release(table, rounds):
    """Engine step, beside the first release"""
    folder = build_released("build/test/bench/engine_bench")
    if not folder:
        raise Skip("this checkout has no history to build the release from")
    for count in (6, 64):
        with scratch() as files:
            def turn(bench):
                return sample(*on(TICK_CPU), bench, 2000, written(machine(count), files),
                              "moving")[f"moving-{count}"]
            times = in_turns(TURNS * rounds, today=lambda: turn(program("engine")),
                             then=lambda: turn(folder / "test/bench/engine_bench"))
        baseline = table.times(f"{count} axes, release 0.1.0", times["then"])
        table.ratio(table.times(f"{count} axes", times["today"]), baseline, "p50", 1.02)


def arm(table, rounds):
    """An arm beside Orocos KDL"""
    for joints in (6, 7):
        times = sample(*on(TICK_CPU), program("arm"), joints, 200 * rounds)

        def each_call(label, series):
            return table.times(f"{joints} joints, {label}",
                               [us / ARM_BATCH for us in times[series]])

        baseline = each_call("KDL: kinematics, Jacobian, solve", "kdl-solve")
        table.ratio(each_call("admitd, the same", "solve"), baseline, "p50", 0.25)
        baseline = each_call("KDL: kinematics and wdls", "kdl-wdls")
        table.ratio(each_call("admitd, the whole step", "step"), baseline, "p50", 0.33)
        worst = table.times(f"{joints} joints, admitd, shoved into its limits",
                            times["constrained"])["max"]
        table.note(f"the worst step: {worst / baseline['p50']:.2g}x KDL's kinematics and wdls")


def shm_trips(daemon, count):
    return sample(*on(OTHER_CPU, CLIENT_PRIORITY), program("shm"), daemon.runtime_dir,
                  count)["trip"]


def tick(table, rounds):
    """Whole tick, 64 axes at 10 kHz"""
    need_realtime()
    with running(machine(64, period="100us", **SHM)) as daemon:
        shm_trips(daemon, 2000 * rounds)
        status = daemon.status()
    times = table.times("admitd, shared memory and flight recorder on",
                        as_reported(status["computeTime"]))
    for share in ("p50", "p99"):
        table.judge(share, times[share], 40, " us")
    table.judge("p99.9, against the period", times["p99.9"], 100, " us")
    table.note(f"{status['missedTicks']} missed in {status['ticks']} ticks")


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
    # Not the daemon's own figure, which includes waking the client.
    compute = statistics.median(time_engine(5000, (6, "moving"))["moving-6"])
    table.judge(f"ratio at p50, less the engine's {compute:.1f} us",
                (ours["p50"] - compute) / baseline["p50"], 1.5)


@contextlib.contextmanager
def sensed(mode, count, clock):
    """Six axes on the six values of an RDT sensor, which the program plays. Gives its samples."""
    port = free_port()
    config = machine(clock=clock, **SHM, devices=[{
        "name": "sensor", "driver": "ati-rdt", "address": f"127.0.0.1:{port}", "timeout": "1s",
        "countsPerForce": 1e6, "countsPerTorque": 1e6}])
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


def resident_mib(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


def tick_faults(daemon):
    fields = tick_file(daemon, "stat").rpartition(")")[2].split()
    return int(fields[7]) + int(fields[9])


def wear(recorder):
    """Resident MiB and the tick's page faults, through reloads, recordings and passing clients."""
    config = machine(modbus=modbus_on(free_port()), recorder=recorder, **SHM)
    for axis in config["axes"]:
        axis["source"] = "shm"
    with running(config) as daemon:
        at_start = tick_faults(daemon)
        for _ in range(3):
            with background(ADMITCTL, "--runtime-dir", daemon.runtime_dir, "record", "--duration",
                            "400ms", stdout=subprocess.DEVNULL,
                            stderr=subprocess.DEVNULL) as recording:
                retune(daemon, config)
                shm_trips(daemon, 300)
                assert recording.wait() == 0
        assert daemon.status()["generation"] > 1
        return resident_mib(daemon), tick_faults(daemon) - at_start


def memory(table, rounds):
    """Memory, 6 axes"""
    need_realtime()
    small, faults = wear({"maxMegabytes": 1})
    usual, more_faults = wear({})
    table.judge("resident, less a recorder buffer of 1 MiB", small - 1, 12, " MiB")
    table.note(f"resident with the default recorder: {usual:.1f} MiB")
    table.judge("page faults of the tick thread after start", faults + more_faults, 0, "")


ROWS = {row.__name__: row
        for row in (wake, actuator, admittance, scaling, states, release, arm, tick, modbus, shm,
                    datagram, stream, memory)}
