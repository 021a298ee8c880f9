"""What an arm's faults and refusals say, and what faultDetail holds."""

import csv
import re

import pytest

from arm_example import REFERENCES, START, example, saved
from harness import FAULTED, admitctl, axis

POSE = dict.fromkeys(["urdf", "base", "flange", "joints"])
AT_ITS_POSE = {f"arm/referencePose/{name}": value
               for name, value in zip("x y z qx qy qz qw".split(), [0.5, 0, 0.3, 0, 0, 0, 1])}
AT_ITS_JOINTS = dict(zip(REFERENCES, START))


def arm(top=None, **changes):
    """Its wrench needs no payload taken out."""
    return example(top, sensor={"wrench": "baseAtTool"}, payload=None, **changes)


def simulate(folder, config, inputs, unit="arm"):
    """Holds the inputs for two seconds. Gives the unit's fault, its detail, and the messages."""
    table = ",".join(inputs) + "\n" + (",".join(map(str, inputs.values())) + "\n") * 1000
    done = admitctl("simulate", saved(folder, config), "-",
                    "-s", f"{unit}/fault,{unit}/faultDetail", input=table)
    last = list(csv.DictReader(done.stdout.splitlines()))[-1]
    return float(last[f"{unit}/fault"]), float(last[f"{unit}/faultDetail"]), done.stderr


@pytest.mark.parametrize("changes, inputs, fault, detail, words", [
    ({"supervision": {"maxForce": 20}},
     AT_ITS_JOINTS | {"arm/measuredWrench/fx": -30, "arm/measuredWrench/fy": -40}, 4, 50,
     "a force of # is beyond supervision/maxForce"),
    ({"supervision": {"maxTorque": 1}}, AT_ITS_JOINTS | {"arm/measuredWrench/tz": 2}, 4, -2,
     "a torque of # is beyond supervision/maxTorque"),
    ({"supervision": {"maxTorque": 1}}, AT_ITS_JOINTS | {"arm/measuredWrench/tz": -2}, 4, -2,
     "a torque of # is beyond supervision/maxTorque"),
    ({"supervision": {"maxTorque": 1}}, AT_ITS_JOINTS | {"arm/measuredWrench/tz": "inf"}, 4, -1e9,
     "a torque of # is beyond supervision/maxTorque"),
    ({"supervision": {"maxForce": 20}}, AT_ITS_JOINTS | {"arm/measuredWrench/fx": "-inf"}, 4, 1e9,
     "a force of # is beyond supervision/maxForce"),
    ({"supervision": {"maxFollowingError": 0.05}}, AT_ITS_JOINTS | {"arm/jog/y": -0.05}, 5, 0.05,
     "the setpoint is # from its reference position, beyond supervision/maxFollowingError"),
    (POSE | {"supervision": {"maxFollowingAngle": 0.1}}, AT_ITS_POSE | {"arm/jog/rz": 0.2}, 5, -0.1,
     "the setpoint is turned # rad from its reference pose, beyond supervision/maxFollowingAngle"),
    ({"forceControl": {"contactStiffness": 20000, "delay": "6ms", "maxSearch": 0.01}},
     AT_ITS_JOINTS | {"arm/forceTarget/fz": -20, "arm/measuredWrench/fz": 0}, 11, 0.01,
     "forceTarget met nothing within #, which is maxSearch, or as far as a wall")])
def test_a_fault_names_its_key_and_size(tmp_path, changes, inputs, fault, detail, words):
    *found, said = simulate(tmp_path, arm(**changes), inputs)
    assert found == [fault, pytest.approx(detail, rel=0.02)]
    size = re.search(words.replace("#", r"(\S+)"), said)
    assert size and float(size[1]) == pytest.approx(abs(found[1]), rel=1e-3), said


@pytest.mark.parametrize("push, stopped, detail, words", [
    ("arm/measuredWrench/fx", "x", 1, "(connected or grouped arm): arm arm has a fault"),
    ("x/admittance/measuredTorque", "arm", 0, "(connected or grouped axis): axis x has a fault")])
def test_fault_7_names_the_kind_of_its_cause(tmp_path, push, stopped, detail, words):
    grouped = {"group": "cell", "maxForce": 20}
    config = arm({"axes": [axis(supervision=grouped)]}, supervision=grouped)
    *found, said = simulate(tmp_path, config, AT_ITS_JOINTS | {push: 30}, stopped)
    assert found == [7, detail] and words in said


def test_nothing_that_is_said_of_arms_alone_calls_them_axes(start_daemon, tmp_path):
    both = example({"modbus": {}, "sharedMemory": {"enable": True}})
    assert "writes this arm" in admitctl("check", saved(tmp_path, both), check=False).stderr

    daemon = start_daemon(example(startPosition=START, world={"hand": {"fy": 200}}))
    daemon.wait_for("arm/state", FAULTED)
    commands = [("status",), ("clear", "arm"), ("reset", "arm"), ("tare", "arms"), ("reload",),
                ("check", daemon.file, "--contact-stiffness", 20000)]
    answers = [daemon.ctl(*command, check=False) for command in commands]
    daemon.stop()
    said = daemon.log + "".join(done.stdout + done.stderr for done in answers)
    assert "fault 4" in said and not re.search(r"\bax[ie]s\b(?! (or|and) arm)", said, re.I), said
