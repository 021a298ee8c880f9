"""Runs the compilers and interpreters that take admitctl's exports."""

import shutil
import subprocess

import pytest

from harness import REQUIRE_ALL, admitctl

OCTAVE = "octave-cli --norc --no-history --quiet"


def output_of(*arguments, stdin=""):
    return admitctl(*arguments, input=stdin).stdout


def run_tool(command, folder, stdin=""):
    """A tool that is missing skips the test, or fails it where all are required."""
    words = command.split()
    if not words[0].startswith("./") and not shutil.which(words[0]):
        missing = pytest.fail if REQUIRE_ALL else pytest.skip
        missing(f"{words[0]} is not installed")
    result = subprocess.run(
        words, cwd=folder, input=stdin, capture_output=True, text=True, timeout=600
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def write_config(folder, actuator, name="x", period="1ms"):
    path = folder / "axis.yaml"
    path.write_text(
        f"version: 1\nperiod: {period}\naxes:\n  - name: '{name}'\n    actuator: {actuator}\n"
    )
    return path
