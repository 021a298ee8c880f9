"""What was written against, or stored by, the first release still works. Never weaken these.

Where there is no history to build it from, the stored samples stand in: here, and those that
docs/compatibility.md lists.
"""

import json
import os
import sys

import pytest
import yaml

from harness import ADMITCTL, FAULTED, IDLE, POSITION, ROOT, admitctl, axis, run, with_shm
from released import (EXPECTED, SAMPLES, build_released, config_hash, digest, programs_of,
                      register_rows)

FILES = pytest.mark.parametrize("name", sorted(json.loads(EXPECTED.read_text())))


@pytest.fixture(scope="module")
def released():
    return build_released() or pytest.skip("this checkout has no history to build the release from")


@FILES
def test_its_examples_give_the_same_bits_and_hash(name):
    old = json.loads(EXPECTED.read_text())[name]
    assert digest(ADMITCTL, SAMPLES / name, old["inputs"], old["outputs"]) == old["digest"]
    assert config_hash(ADMITCTL, SAMPLES / name) == old["hash"]


@FILES
def test_the_samples_are_the_releases_own_and_its_maps_keep_every_row(released, name):
    old = json.loads(EXPECTED.read_text())[name]
    file = SAMPLES / name
    assert file.read_bytes() == (released.parent / "config" / name).read_bytes()
    assert digest(released / "admitctl", file, old["inputs"], old["outputs"]) == old["digest"]
    assert set(register_rows(released / "admitctl", file)) <= set(register_rows(ADMITCTL, file))


def keys_of(value, path=""):
    if isinstance(value, list):
        return keys_of(value[0], path) if value else set()
    members = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(keys_of(member, f"{path}/{key}") for key, member in members))


def test_what_its_daemon_stored_opens_whole(released, make_daemon, tmp_path):
    daemon = make_daemon(with_shm(axis(), axis("y", actuator={})))
    record = tmp_path / "old.rec"
    with programs_of(released):
        daemon.start()
        with daemon.recorded(record):
            run(released / "examples/push_shm", daemon.runtime_dir)
            daemon.ctl("set", "x/admittance/dampingLookup", "{x: [0, 1], y: [50, 60]}")
            daemon.wait_for("x/state", IDLE)
            daemon.ctl("reset", "x")
            old_status, position = daemon.status(), daemon.get(POSITION)
        daemon.kill()

    daemon.write(with_shm(axis(), axis("y", actuator={}), axis("added")))
    daemon.start()
    assert (daemon.get("x/state"), daemon.get(POSITION)) == (FAULTED, position) and position > 0.04
    assert daemon.ctl("get", "x/admittance/dampingLookup/y").stdout.strip() == "[50, 60]"
    assert keys_of(old_status) <= keys_of(daemon.status())
    assert "bit for bit" in admitctl("replay", record, "--signals", POSITION).stderr


def test_its_libadmit_and_python_module_drive_the_new_daemon(released, start_daemon):
    arm = (ROOT / "config/arm.yaml").read_text().partition("arms:")[2]
    config = yaml.safe_dump(with_shm(axis("w"), axis())) + "arms:" + arm.replace(
        "urdf: ", f"urdf: {ROOT}/config/")
    daemon = start_daemon(config)
    assert "x moved to 0.0" in run(released / "examples/push_shm", daemon.runtime_dir).stdout
    daemon.wait_for("x/state", IDLE)
    client = released.parent / "daemon/client"
    moved = run(sys.executable, client / "examples/push_shm.py", daemon.runtime_dir, env={
        **os.environ, "PYTHONPATH": str(client), "ADMIT_LIBRARY": str(released / "libadmit.so")})
    assert float(moved.stdout.split()[-1]) > 0.1
