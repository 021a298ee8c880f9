"""The test bed: where things run, the daemon under test, the load, and the programs that sample."""

import contextlib
import copy
import os
import shutil
import signal
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import yaml

from harness import BUILD, ROOT, Daemon, run
from released import build_released, programs_of

CPUS = sorted(os.sched_getaffinity(0))
OTHER_CPU, TICK_CPU = CPUS[0], CPUS[-1]
TICK_PRIORITY, SERVER_PRIORITY, CLIENT_PRIORITY = 80, 70, 60
AXIS = yaml.safe_load((Path(__file__).parent / "axis.yaml").read_text())
ARM = yaml.safe_load((ROOT / "config/six-axis-arm.yaml").read_text())
STRESS = ["--cpu", len(CPUS), "--vm", 1, "--vm-bytes", "128M", "--switch", 1]
# Many short turns, since a virtual machine's latency drifts within seconds.
TURNS, SAMPLES = 4, 300  # turns in a round, samples in a turn
SHM = {"sharedMemory": {"enable": True}}


class Skip(Exception):
    """A row cannot run here; the text says what is missing."""


def need_program(name, package):
    if not shutil.which(name):
        raise Skip(f"{name} is missing: it is in the package {package}")


def need_realtime():
    if len(CPUS) < 2:
        raise Skip("it needs two CPUs")
    if run("chrt", "-f", TICK_PRIORITY, "true", check=False).returncode:
        raise Skip("SCHED_FIFO is refused: see docs/realtime-host.md")


def need_release():
    """The build folder of the first release."""
    targets = "all", "build/test/bench/engine_bench", "build/test/bench/shm_bench"
    if not (folder := build_released(*targets)):
        raise Skip("this checkout has no history to build the release from")
    return folder


def on(cpu, priority=None):
    """The words that put a command on a CPU, and at a SCHED_FIFO priority."""
    return ["taskset", "-c", cpu, *(["chrt", "-f", priority] if priority else [])]


def program(name, build=BUILD):
    return build / "test/bench" / f"{name}_bench"


def sample(*command):
    """Runs a benchmark program, and returns each of its series, in microseconds."""
    lines = (line.split() for line in run(*command).stdout.splitlines())
    return {name: [int(ns) / 1e3 for ns in samples] for name, *samples in lines}


def in_turns(rounds, **sides):
    """Calls each side once a round, starting with another each time, and pools their samples."""
    pooled, names = defaultdict(list), list(sides)
    for number in range(rounds):
        for name in names[number % len(names):] + names[:number % len(names)]:
            pooled[name] += sides[name]()
    return pooled


@contextlib.contextmanager
def background(*command, **options):
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                          **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def stress(most_seconds):
    need_program("stress-ng", "stress-ng")
    with scratch() as folder, background(
            *on(",".join(map(str, CPUS))), "stress-ng", "--quiet", "--timeout", most_seconds,
            *STRESS, cwd=folder) as process:
        yield
        assert process.poll() is None, "stress-ng ended before the row did"


@contextlib.contextmanager
def cpus_kept_awake():
    """The daemon asks for this itself, so the baselines get it too."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            stack.enter_context(open("/dev/cpu_dma_latency", "wb", buffering=0)).write(bytes(4))
        yield


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="admitd-bench-", dir="/dev/shm") as folder:
        yield Path(folder)


def machine(axis_count=6, actuator=(), **changes):
    """A configuration whose axes all differ. The first six have the arm's names."""
    names = [axis["name"] for axis in ARM["axes"]] + [f"a{i}" for i in range(6, axis_count)]
    axes = []
    for index, name in enumerate(names[:axis_count]):
        axis = copy.deepcopy(AXIS)
        axis["actuator"].update(actuator)
        axis["actuator"]["naturalFrequency"] += index
        axis["admittance"]["massLookup"]["gain"] = 1 + index / 100
        axes.append({"name": name, **axis,
                     "connect": {"actuator/demand": f"{name}/admittance/outputPVA/position"}})
    return {"version": 1, "period": "1ms", "axes": axes,
            "realtime": {"priority": TICK_PRIORITY, "cpu": TICK_CPU}, **changes}


def modbus_on(port):
    return {**ARM["modbus"], "listen": f"127.0.0.1:{port}", "priority": SERVER_PRIORITY}


def written(config, folder):
    path = folder / f"{len(config['axes'])}-axes.yaml"
    path.write_text(yaml.safe_dump(config))
    return path


@contextlib.contextmanager
def running(config, cpus=(OTHER_CPU, TICK_CPU), build=BUILD):
    with scratch() as folder, programs_of(build):
        daemon = Daemon(folder, folder / "run", config)
        try:
            daemon.start(wrapper=on(",".join(map(str, cpus))))
            yield daemon
            daemon.stop()
        finally:
            if daemon.process:
                daemon.kill()


def tick_file(daemon, name):
    """A file of the tick thread's in /proc."""
    return next((task / name).read_text()
                for task in Path(f"/proc/{daemon.process.pid}/task").iterdir()
                if (task / "comm").read_text() == "tick\n")


def retune(daemon, config):
    """Reloads with another damping on every axis, so that all of them glide."""
    for axis in config["axes"]:
        table = axis["admittance"]["dampingLookup"]
        table["gain"] = 2.2 - table.get("gain", 1)
    daemon.write(config)
    daemon.process.send_signal(signal.SIGHUP)


def shm_trips(daemon, count, build=BUILD):
    return sample(*on(OTHER_CPU, CLIENT_PRIORITY), program("shm", build), daemon.runtime_dir,
                  count)["trip"]


def rdt_sensor(port):
    return {"name": "sensor", "driver": "ati-rdt", "address": f"127.0.0.1:{port}", "timeout": "1s",
            "countsPerForce": 1e6, "countsPerTorque": 1e6}
