"""How late the tick wakes, beside cyclictest."""

import contextlib
import re
import statistics
import subprocess
import time

from bed import (CLIENT_PRIORITY, OTHER_CPU, TICK_CPU, TICK_PRIORITY, TURNS, background, in_turns,
                 machine, modbus_on, need_program, need_realtime, on, program, retune, running,
                 sample, tick_file)
from harness import ADMITCTL, RUNNING, free_port, wait_until
from report import percentiles

SPIN = "200us"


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

    # Enough turns that one disturbed second does not make up a run's worst hundredth.
    runs = [in_turns(2 * TURNS, cyclictest=cyclictest_turn, plain=lambda: daemon_turn(0),
                     spin=lambda: daemon_turn(SPIN)) for _ in range(rounds)]
    labels = {"cyclictest": "cyclictest", "plain": "admitd", "spin": f"admitd, spin {SPIN}"}
    times = {side: [us for run in runs for us in run[side]] for side in labels}
    table.times(labels["cyclictest"], times["cyclictest"])
    for side, spin, most in (("plain", 0, 1.1), ("spin", SPIN, 0.1)):
        table.times(labels[side], times[side])
        ratios = [percentiles(run[side])["p99"] / percentiles(run["cyclictest"])["p99"]
                  for run in runs]
        table.note("each run's ratio at p99: " + ", ".join(f"{ratio:.2g}" for ratio in ratios))
        table.judge("their median", statistics.median(ratios), most)
        table.note(f"the tick thread took {statistics.mean(shares[spin]):.1%} of its CPU")
    return {label: times[side] for side, label in labels.items()}
