"""Runs the real binaries. The fixtures in conftest.py start and clean up daemons."""

import contextlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ADMITD_BUILD", ROOT / "build"))
ADMITD, ADMITCTL = BUILD / "admitd", BUILD / "admitctl"
# Only there to end a hang: no test may depend on the machine's speed.
PATIENCE = 60

WAITING, RUNNING, STOPPING, FAULTED, IDLE = range(5)
POSITION = "x/admittance/outputPVA/position"
VELOCITY = "x/admittance/outputPVA/velocity"
FORCE = "x/admittance/measuredTorque"
REFERENCE = "x/admittance/referencePVA/position"

# Python cannot load a library built with a sanitizer, so the Makefile names a plain one.
os.environ.setdefault("ADMIT_LIBRARY", str(BUILD / "libadmit.so"))
sys.path.insert(0, str(ROOT / "daemon/client"))
import admit  # noqa: E402

REQUIRE_ALL = os.environ.get("ADMITD_REQUIRE_ALL") == "1"
SANITIZED = any(mark in ADMITD.read_bytes() for mark in (b"__asan_init", b"__tsan_init"))


def run(*command, check=True, timeout=10 * PATIENCE, **options):
    """Runs a program to its end, with its output as text. With check, it must succeed."""
    options.setdefault("text", True)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], capture_output=True, timeout=timeout,
                          **options)
    assert "Sanitizer" not in str(done.stderr) and "runtime error" not in str(done.stderr), (
        done.stderr)
    assert not check or done.returncode == 0, f"{command}: {done.returncode}\n{done.stderr}"
    return done


def admitctl(*arguments, **options):
    return run(ADMITCTL, *arguments, **options)


def wait_until(condition, what="the condition"):
    """Polls until the condition gives something true, and returns that."""
    give_up = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        time.sleep(0.005)
    return result


def free_port():
    """Below those that the kernel hands out, and from a range of this pytest worker's own."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    while True:
        port = 12000 + worker % 8 * 2000 + secrets.randbelow(2000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def admittance(**changes):
    """M = 4 and D = 80, so a push of F settles at -F/80."""
    return {"massLookup": 2, "dampingLookup": 40,
            "velocityIntegrator": {"outputMin": -0.25, "outputMax": 0.25}, **changes}


def axis(name="x", **changes):
    """A busy test machine must not trip the timing faults, so a test that wants one sets it."""
    return {"name": name, "watchdog": {"timeout": "60s"}, "supervision": {"maxLateness": 0},
            "admittance": admittance(), **changes}


def configuration(*axes, **changes):
    """One axis x unless others are given. It has no transport until the test adds one."""
    return {"version": 1, "period": "1ms", "realtime": {"required": False},
            "axes": list(axes) or [axis()], **changes}


def with_shm(*axes, **changes):
    return configuration(*axes, sharedMemory={"enable": True}, **changes)


class Daemon:
    """One admitd with folders of its own. It can be stopped or killed, and started again."""

    def __init__(self, folder, runtime_dir, config):
        self.runtime_dir, self.state_dir = runtime_dir, folder / "state"
        self.file, self.log_file = folder / "admitd.yaml", folder / "log"
        self.process = None
        self.write(config)

    def write(self, config):
        """Takes text, or what configuration() returns."""
        self.file.write_text(
            config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False))

    @property
    def command(self):
        return [str(word) for word in (ADMITD, "-c", self.file, "--runtime-dir", self.runtime_dir,
                                       "--state-dir", self.state_dir)]

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def start(self, wrapper=(), **options):
        """Returns once it is ready. The log is appended to."""
        with self.log_file.open("a") as log:
            already = self.log.count(" is ready")
            options.setdefault("stderr", log)
            self.process = subprocess.Popen([*map(str, wrapper), *self.command],
                                            stdin=subprocess.DEVNULL, **options)

        def is_ready():
            assert self.process.poll() is None, f"admitd ended:\n{self.log}"
            if options["stderr"] is log:
                return self.log.count(" is ready") > already
            return self.ctl("status", check=False).returncode == 0

        wait_until(is_ready, "admitd to start")
        return self

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.log
        self.process = None

    def kill(self):
        self.process.kill()
        self.process.wait(PATIENCE)
        self.process = None

    def ctl(self, *arguments, **options):
        return admitctl("--runtime-dir", self.runtime_dir, *arguments, **options)

    def get(self, path):
        return float(self.ctl("get", path).stdout)

    def status(self):
        return json.loads(self.ctl("status", "--json").stdout)

    def wait_for(self, path, value):
        wait_until(lambda: self.get(path) == value, f"{path} = {value}")

    def wait_for_log(self, text):
        wait_until(lambda: text in self.log, f"{text!r} in the log")

    @contextlib.contextmanager
    def recorded(self, file):
        """Records in full from before its body until the daemon stops or the body ends."""
        with subprocess.Popen([ADMITCTL, "--runtime-dir", self.runtime_dir, "record", "--full",
                               file], stdout=subprocess.DEVNULL) as recorder:
            try:
                wait_until(lambda: file.exists() and file.stat().st_size > 5000, "the recording")
                yield
                if not self.process:
                    recorder.wait(PATIENCE)
            finally:
                recorder.terminate()

    def client(self):
        """A libadmit connection."""
        return admit.Client(self.runtime_dir)


def exchange_until(client, condition, what="the condition"):
    """Keeps a libadmit client writing, in step with the tick, until the condition holds."""
    give_up = time.monotonic() + PATIENCE
    client.exchange(PATIENCE)
    while not condition():
        assert time.monotonic() < give_up, f"gave up waiting for {what}"
        client.exchange(PATIENCE)


def start_pushing(client, force=-5.0, position=0.0):
    """Claims axis x, starts it, and returns once it has reached its terminal velocity."""
    client.claim("x")
    client[REFERENCE], client[FORCE], client["x/run"] = position, force, 1
    exchange_until(client, lambda: client["x/state"] == RUNNING
                   and abs(client[VELOCITY] + force / 80) < 1e-5, "the terminal velocity")
