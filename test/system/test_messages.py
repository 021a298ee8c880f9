"""A warning or a fault names its true cause, in the words of the unit that has it."""

import pytest

from arm_example import REFERENCES, START, WRENCH, example, saved
from harness import (FORCE, POSITION, REFERENCE, RUNNING, admit, admitctl, axis, exchange_until,
                     with_shm)

SHM = {"sharedMemory": {"enable": True}}
GUARDED = {"guardedStart": True, "maxLateness": 0}
UNLOADED = {"sensor": {"wrench": "baseAtTool"}, "payload": None}


def raise_run(client, unit):
    for level in 0, 1:
        client[f"{unit}/run"] = level
        client.exchange()


def test_the_short_wait_for_a_reference_is_no_warning(start_daemon):
    daemon = start_daemon(with_shm(axis(startPosition=0.2, supervision=GUARDED)))
    with daemon.client() as client:
        client.claim("x")
        client[FORCE] = 0
        raise_run(client, "x")
        exchange_until(client, lambda: client["x/state"] == RUNNING)
        assert client[POSITION] == 0.2
    daemon.stop()
    assert "x: warning" not in daemon.log


def test_a_bad_reference_does_not_ask_for_the_start_position_that_is_there(start_daemon):
    daemon = start_daemon(with_shm(axis(startPosition=0.2, supervision=GUARDED)))
    with daemon.client() as client:
        client.claim("x")
        client[FORCE], client[REFERENCE] = 0, float("nan")
        raise_run(client, "x")
        daemon.wait_for_log("the reference position is missing or bad")
    assert "configure startPosition" not in daemon.log


@pytest.mark.parametrize("part, value, words", [
    ("fx", -60, "a force of 60 is beyond supervision/maxForce"),
    ("tz", -60, "a torque of 60 is beyond supervision/maxTorque"),
    ("tz", 6, "a torque of 6 is beyond supervision/maxTorque")])
def test_an_arm_names_the_guard_that_was_passed(start_daemon, part, value, words):
    guards = {"maxForce": 50, "maxTorque": 5, "maxLateness": 0}
    daemon = start_daemon(example(SHM, supervision=guards, **UNLOADED))
    with daemon.client() as client:
        client.claim("arm")
        for path, written in [*zip(REFERENCES, START), *zip(WRENCH, [0] * 6)]:
            client[path] = written
        raise_run(client, "arm")
        exchange_until(client, lambda: client["arm/state"] == RUNNING)
        client[f"arm/measuredWrench/{part}"] = value
        exchange_until(client, lambda: client["arm/fault"] == 4)
        daemon.wait_for_log(words)
        assert words in daemon.ctl("status").stdout


@pytest.mark.parametrize("moved, words", [
    ("0.1,0,0,0,0,0,1", "0.1 from its reference position, beyond supervision/maxFollowingError"),
    ("0,0,0,0,0,0.6,0.8", "1.287 rad from its reference pose, beyond supervision/maxFollowingAngle")
])
def test_a_pose_that_is_not_followed_names_its_guard(tmp_path, moved, words):
    config = example(supervision={"maxFollowingError": 0.05, "maxFollowingAngle": 0.2}, **UNLOADED,
                     **dict.fromkeys(("urdf", "base", "flange", "joints", "workspace", "tool")))
    header = ",".join(f"arm/referencePose/{part}" for part in "x y z qx qy qz qw".split())
    rows = f"{header}\n0,0,0,0,0,0,1\n{moved}\n"
    assert words in admitctl("simulate", saved(tmp_path, config), "-", input=rows).stderr


def test_an_arm_is_not_called_an_axis(start_daemon):
    config = example({**SHM, "axes": [axis()]}, startPosition=START,
                     connect={"payloadMass": "x/admittance/sensedForce"})
    with (daemon := start_daemon(config)).client() as client:
        with pytest.raises(admit.Error, match="^no axis or arm is named 'q'"):
            client.claim("q")
        with pytest.raises(admit.Error, match="^no axis or arm has been claimed"):
            client.write()
        with pytest.raises(admit.Error, match="^arm has not been claimed"):
            client["arm/run"] = 1
        with pytest.raises(admit.Error, match="^axis x has not been claimed"):
            client["x/run"] = 1
        client.claim("arm")
        client["arm/run"] = 1
        client.exchange()
        daemon.wait_for_log("if the arm has no run input")
        raise_run(client, "arm")
        daemon.wait_for_log("a source of this arm is silent")
