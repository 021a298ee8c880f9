"""An arm in contact, and its answer to inputs that are bad or half there, on the real binaries."""

import csv
import math
import re

import pytest
import yaml

from arm_example import REFERENCES, URDF, example, saved
from harness import ROOT, admitctl, free_port, wait_until
from modbus_client import Client

POLISHING = ROOT / "config/arm-polishing.yaml"
INPUTS, OUTPUTS = 7400, 7600
RUNNING, FAULTED, FOLLOWING_ERROR, NO_CONTACT = 1, 3, 5, 11
PRESS = {"arm/forceTarget/fz": -20}
SPRUNG = {"massLookup": 8, "dampingLookup": 200, "stiffnessLookup": 500, "maxVelocity": 0.1,
          "measuredTorqueDeadZone": 2}


def polishing(**changes):
    arm = yaml.safe_load(POLISHING.read_text())["arms"][0]
    arm["supervision"]["maxLateness"] = 0
    arm |= {"urdf": str(URDF), "watchdog": {"timeout": "60s"}, **changes}
    return {"version": 1, "period": "2ms", "realtime": {"required": False}, "arms": [arm]}


def simulate(file, *phases):
    """A phase is its seconds and the inputs that change with it. Gives each output's values."""
    inputs = {name: 0 for _, changes in phases for name in changes}
    table = ",".join(inputs) + "\n"
    for seconds, changes in phases:
        inputs |= changes
        table += (",".join(map(str, inputs.values())) + "\n") * round(seconds / 0.002)
    rows = list(csv.DictReader(admitctl("simulate", file, "-", input=table).stdout.splitlines()))
    return {name.removeprefix("arm/"): [float(row[name]) for row in rows] for name in rows[0]}


def test_the_polishing_example_presses_while_it_is_jogged():
    got = simulate(POLISHING, (1, PRESS), (2, {"arm/jog/y": 0.05}), (1, {"arm/jog/y": -0.05}))
    force = got["sensedWrench/fz"]
    touch = next(tick for tick, value in enumerate(force) if value > 0.5)
    assert max(force) <= 24
    assert all(abs(value - 20) <= 0.5 for value in force[touch + 250:])
    assert not any(got["inContact"][:touch]) and all(got["inContact"][touch + 5:])
    assert max(got["pose/y"]) == pytest.approx(0.1, abs=1e-3)
    assert got["pose/x"][-1] == pytest.approx(got["pose/x"][0], abs=1e-6)
    assert set(got["state"]) == {RUNNING}


def test_with_no_table_it_faults_and_goes_no_further(tmp_path):
    got = simulate(saved(tmp_path, polishing(world={})), (2, PRESS))
    assert (got["state"][-1], got["fault"][-1]) == (FAULTED, NO_CONTACT)
    assert got["pose/z"][0] - got["pose/z"][-1] == pytest.approx(0.02, abs=1e-4)


def test_a_tare_while_it_presses_is_dropped():
    got = simulate(POLISHING, (1, PRESS), (0.5, {"arm/tare": 1}))
    assert not any(got["taring"]) and got["sensedWrench/fz"][-1] == pytest.approx(20, abs=0.5)


def test_a_bad_target_counts_as_none():
    got = simulate(POLISHING, (0.1, {"arm/forceTarget/fz": math.nan}))
    assert len(set(got["pose/z"])) == 1 and got["warning"][-1]


def test_the_stabilizer_keeps_a_stiff_grip_running(tmp_path):
    world = {"grip": {"stiffness": 5000, "goal": {"y": {"x": [0, 0.1], "y": [0, 0.005]}}},
             "delay": "14ms"}
    feel = {"massLookup": 3, "dampingLookup": 20, "maxVelocity": 0.25}
    config = polishing(world=world, translation=feel, stabilizer={"enable": True, "delay": "14ms"})
    got = simulate(saved(tmp_path, config), (4, {"arm/payloadMass": 0}))
    assert got["pose/y"][1000:] == pytest.approx([0.005] * 1000, abs=5e-4)
    assert max(got["addedDamping"]) > 100 and set(got["state"]) == {RUNNING}


def test_references_that_are_all_zero_turn_no_gravity_and_reset_nothing(tmp_path):
    config = example(world={}, workspace=None, supervision={}, singularityStandOff=0,
                     tool={"xyz": [0.1, 0, 0.15]})
    zeros = dict.fromkeys(REFERENCES, 0) | {"arm/run": 1}
    got = simulate(saved(tmp_path, config), (0.5, zeros | {"arm/jog/ry": 0.5}),
                   (0.5, {"arm/run": 0}), (0.1, {"arm/reset": 1}))
    assert got["pose/qy"][-1] == got["pose/qy"][450] > 0.05
    assert set(got["followingError"]) == {0}


@pytest.mark.parametrize("changes, start", [
    ({}, 0.3), ({"startPosition": None}, 0), ({"supervision": {"maxFollowingError": 1}}, 0)])
def test_references_that_are_all_zero_do_not_overrule_the_start_position(tmp_path, changes, start):
    config = example(**{"world": {}, "workspace": None, "supervision": {},
                        "startPosition": [0, 0.3, 1.5, 0, 1.34, 0], **changes})
    got = simulate(saved(tmp_path, config), (0.1, dict.fromkeys(REFERENCES, 0) | {"arm/run": 1}))
    assert got["joint2/outputPVA/position"][-1] == start and got["state"][-1] == RUNNING


@pytest.mark.parametrize("member, bad", [("y", math.nan), ("x", math.inf), ("rz", -1e38)])
def test_a_bad_value_ends_the_whole_jog_as_zeros_would(tmp_path, member, bad):
    file = saved(tmp_path, polishing())
    jog = {"arm/jog/y": 0.05, "arm/jog/z": 0.02, "arm/jog/x": 0, "arm/jog/rz": 0}
    got, zeroed = (simulate(file, (0.5, jog), (0.5, pause), (0.5, jog))
                   for pause in ({f"arm/jog/{member}": bad}, dict.fromkeys(jog, 0)))
    assert all(got[f"pose/{name}"] == zeroed[f"pose/{name}"] for name in "xyz")
    assert (got["twist/y"][499], got["warning"][499]) == (0, 1)
    assert got["twist/y"][-1] == pytest.approx(0.05, rel=0.01) and not got["warning"][-1]


@pytest.mark.parametrize("key, jog", [("maxFollowingError", "y"), ("maxFollowingAngle", "rz")])
def test_a_reference_pose_that_turns_bad_does_not_end_its_supervision(tmp_path, key, jog):
    config = example(**dict.fromkeys(["urdf", "base", "flange", "joints"]), supervision={key: 0.1})
    pose = {f"arm/referencePose/{name}": value
            for name, value in zip("x y z qx qy qz qw".split(), [0.5, 0, 0.3, 0, 0, 0, 1])}
    got = simulate(saved(tmp_path, config), (0.1, pose),
                   (1, {"arm/referencePose/x": math.nan, f"arm/jog/{jog}": 0.2}))
    assert got["fault"][-1] == FOLLOWING_ERROR


def test_half_a_target_pulls_nowhere(tmp_path):
    target = {"arm/target/x": math.nan, "arm/target/z": 0.4, "arm/target/qw": 1}
    got = simulate(saved(tmp_path, polishing(translation=SPRUNG)), (0.2, target))
    assert len(set(got["pose/x"] + got["pose/z"])) == 2


@pytest.fixture
def served(start_daemon):
    def start(**changes):
        port = free_port()
        daemon = start_daemon(polishing(**changes) | {"modbus": {"listen": f"127.0.0.1:{port}"}})
        plc = Client(port)
        plc.write(INPUTS, "H", 0)
        daemon.wait_for("arm/run", 0)
        wait_until(lambda: not daemon.get("arm/warnings"), "run to be seen low")
        return daemon, plc
    return start


def test_a_plc_presses_through_the_registers_and_that_replays(served, tmp_path):
    daemon, plc = served(stabilizer={"enable": True})
    plc.write(INPUTS + 96, "6f", 0, 0, -20, 0, 0, 0)
    plc.write(INPUTS + 110, "12f", *[0.5] * 12)
    plc.write(INPUTS, "H", 1)
    daemon.wait_for("arm/contactDirections", 4)
    assert plc.read(OUTPUTS) >> 7 & 1 and plc.read(OUTPUTS + 146) == 4
    assert daemon.get("arm/slowNegative/rz") == 0.5
    recording = tmp_path / "pressing.rec"
    daemon.ctl("record", "--full", recording, "--duration", "200ms")
    assert "bit for bit" in admitctl("replay", recording).stderr
    assert "it is pressing" in daemon.ctl("tare", "arm", check=False).stderr
    plc.write(INPUTS + 108, "f", 0.25)
    daemon.wait_for("arm/carriedMass", 0.25)


def test_a_target_pulls_only_along_what_was_written(served):
    daemon, plc = served(translation=SPRUNG)
    plc.write(INPUTS + 80, "5f", 0.4, 0, 0, 0, 1)
    plc.write(INPUTS, "H", 1)
    wait_until(lambda: daemon.get("arm/pose/z") > 0.35, "the tool to rise")
    assert daemon.get("arm/pose/x") == pytest.approx(0.523, abs=1e-3)


def checked(folder, options, **changes):
    changes = {"watchdog": {"timeout": "30ms"}, "world": None, **changes}
    config = polishing(**changes) | {"sharedMemory": {"enable": True}}
    arm = config["arms"][0]
    config["arms"] = [{key: value for key, value in arm.items() if value is not None}]
    return admitctl("check", saved(folder, config), *options.split())


def test_check_tells_of_the_touch_and_finds_no_trap_in_the_example(tmp_path):
    done = checked(tmp_path, "--force-target 20 --contact-stiffness 70000 --delay 14ms",
                   stabilizer={"enable": True, "delay": "14ms"})
    assert done.stderr == ""
    assert "a touch reaches 17.8 N" in done.stdout and "acts above 6.667e+04 N/m" in done.stdout


TWISTS = {"free": ["z", "rz"],
          "rotation": {"massLookup": 0.3, "dampingLookup": 4, "maxVelocity": 0.8},
          "torqueControl": {"contactStiffness": 100, "delay": "14ms"}}


@pytest.mark.parametrize("warning, options, changes", [
    ("forceControl/approachSpeed: .* above the target", "--force-target 10", {}),
    ("approachSpeed: .* above supervision/maxForce", "", {"supervision": {"maxForce": 15}}),
    ("maxForce: .* wrong sign", "", {"supervision": {}}),
    ("maxTorque: .* wrong sign", "", TWISTS),
    ("watchdog/timeout: .* 105 N", "", {"watchdog": {"timeout": "100ms"}}),
    ("contactStiffness: .* 3 times", "--contact-stiffness 210000", {}),
    ("torqueControl/contactStiffness: .* 3 times", "--contact-stiffness 300 --rotary", TWISTS),
    ("forceControl/delay: .* 30ms", "--contact-stiffness 1000 --delay 30ms", {}),
    ("forceControl: .* ignored", "--force-target 20", {"forceControl": None}),
    ("stabilizer/delay: .* 20ms", "--contact-stiffness 1000 --delay 20ms",
     {"stabilizer": {"enable": True}}),
    ("oscillationCycles: .* before", "", TWISTS | {
        "stabilizer": {"enable": True},
        "supervision": {"oscillation": True, "oscillationCycles": 2}}),
    ("translation/maxJerk: .* bounce", "--contact-stiffness 70000",
     {"translation": SPRUNG | {"maxJerk": 20}})])
def test_check_warns_once_of_a_trap(tmp_path, warning, options, changes):
    assert len(re.findall(warning, checked(tmp_path, options, **changes).stderr)) == 1
