"""The first release, built from the project's history. As a script, it writes the samples."""

import fcntl
import hashlib
import json
import subprocess
from unittest import mock

from harness import ROOT, run

COMMIT = "288aa57"
FOLDER = ROOT / "build/released"
SAMPLES = ROOT / "test/vectors/release-1"
EXPECTED = SAMPLES / "expected.json"
TICKS = 3000


def build_released(*targets):
    """Its build folder, or None where there is no history."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    with (FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (FOLDER / "Makefile").exists():
            try:
                archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], check=True,
                                         capture_output=True).stdout
            except (FileNotFoundError, subprocess.CalledProcessError):
                return None
            run("tar", "-x", "-C", FOLDER, input=archive, text=False)
        # Not with the flags of the make that runs the tests.
        run("env", "-u", "MAKEFLAGS", "-u", "SANITIZE", "-u", "BUILD", "-u", "WERROR",
            "make", "-s", "-j2", "-C", FOLDER, *(targets or ["all"]))
    return FOLDER / "build"


def programs_of(build):
    """Within it, the harness runs that build's admitd and admitctl."""
    return mock.patch.multiple("harness", ADMITD=build / "admitd", ADMITCTL=build / "admitctl")


def pushes(columns):
    """Steps, a ripple and a stop for each of these inputs, in arithmetic that no host changes."""
    def value(column, tick):
        if column.endswith("/run"):
            return int(not 2000 < tick < 2400)
        step = (tick // 400 * 7 + len(column)) % 5 - 2
        return step / 8 if column.endswith("demand") else step * 6 + tick % 16 / 16

    rows = [[value(column, tick) for column in columns] for tick in range(TICKS)]
    return "".join(",".join(map(str, row)) + "\n" for row in [columns, *rows])


def digest(admitctl, file, inputs, outputs):
    trace = run(admitctl, "simulate", file, "-", "--signals", ",".join(outputs),
                input=pushes(inputs)).stdout
    return hashlib.sha256(trace.encode()).hexdigest()


def register_rows(admitctl, file):
    """Without the help, whose wording may change. Empty for a file with no server."""
    table = run(admitctl, "map", file, "--format", "csv", check=False).stdout
    return [",".join(line.split(",")[:8]) for line in table.splitlines()]


def config_hash(admitctl, file):
    return run(admitctl, "check", file).stdout.splitlines()[0].split()[-1]


def observe(admitctl, file):
    def columns(*options):
        return run(admitctl, "simulate", file, "-d", "1ms", *options).stdout.split()[0].split(",")

    outputs = columns()[1:]
    signals = columns("--signals", ",".join({name.split("/")[0] for name in outputs}))
    inputs = sorted(name for name in signals if name.endswith(("/run", "Torque", "/demand"))
                    and name not in outputs and "Forward" not in name
                    and run(admitctl, "simulate", file, "-", "--map", f"a={name}", input="a\n0\n",
                            check=False).returncode == 0)
    if "world:" in file.read_text():  # which brings its own hand
        inputs = [name for name in inputs if name.endswith("/run")]
    return {"inputs": inputs, "outputs": outputs, "hash": config_hash(admitctl, file),
            "digest": digest(admitctl, file, inputs, outputs)}


if __name__ == "__main__":
    old = build_released() / "admitctl"
    EXPECTED.write_text("{\n" + ",\n".join(
        f"{json.dumps(file.name)}: {json.dumps(observe(old, file))}"
        for file in sorted(SAMPLES.glob("*.yaml"))) + "\n}\n")
