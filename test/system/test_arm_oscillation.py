"""An arm's oscillation watch and its stabilizer, with a URDF and without, on the real binaries."""

import csv
import math

import pytest

from arm_example import START, example, saved
from harness import FAULTED, IDLE, RUNNING, admitctl, wait_until

DT = 0.002
OSCILLATION = 6
DIRECTIONS = ["x", "y", "z", "rx", "ry", "rz"]
LIGHT = {"massLookup": 3, "dampingLookup": 20, "measuredTorqueDeadZone": 0.25, "maxVelocity": 0.25}
HEAVY = LIGHT | {"massLookup": 25, "dampingLookup": 5}
TURNING = {"massLookup": 0.1, "dampingLookup": 0.5, "measuredTorqueDeadZone": 0.05,
           "maxVelocity": 0.8}
CALMED = {"enable": True, "delay": "14ms"}
JOINTS = {"startPosition": START}
POSE = dict.fromkeys(["urdf", "base", "flange", "joints"]) | {
    "startPosition": [0.5, 0, 0.3, 0, 0, 0, 1]}
both_kinds = pytest.mark.parametrize("kind", [JOINTS, POSE], ids=["joints", "pose"])


def step(size, at=0):
    return {"x": [at, at + 0.1], "y": [0, size]}


def grip(direction="y", stiffness=5000, size=0.005, **more):
    key = "rotationStiffness" if direction[0] == "r" else "stiffness"
    return {"grip": {key: stiffness, "goal": {direction: step(size)}, **more}}


def arm(kind, world, watch=None, **changes):
    return example(**{
        **kind, "translation": LIGHT, "rotation": TURNING,
        "world": {"delay": "14ms", "noise": 0.05, **world},
        "supervision": {"maxLateness": 0, "oscillation": True, **(watch or {})}, **changes})


def simulate(folder, config, seconds, signals="", inputs=None):
    """Gives each output's values, and the messages. `inputs` maps a time to a row."""
    names = f"state fault faultDetail addedDamping pose/y {signals}".split()
    rows = [inputs(tick * DT) for tick in range(round(seconds / DT))] if inputs else [{}]
    table = "\n".join(",".join(map(str, row)) for row in [rows[0], *map(dict.values, rows)])
    source = ["-"] if inputs else ["-d", f"{seconds}s"]
    done = admitctl("simulate", saved(folder, config), *source,
                    "-s", ",".join(f"arm/{name}" for name in names), input=table + "\n")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    return {name: [float(row[f"arm/{name}"]) for row in rows] for name in names}, done.stderr


def swing(values, since, until=None):
    part = values[round(since / DT):until and round(until / DT)]
    return max(part) - min(part)


@both_kinds
def test_a_stiff_grip_is_a_fault_without_the_stabilizer(tmp_path, kind):
    got, _ = simulate(tmp_path, arm(kind, grip()), 3)
    assert (got["state"][-1], got["fault"][-1]) == (FAULTED, OSCILLATION)
    assert swing(got["pose/y"], 2.5) == 0


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_the_fault_names_the_direction(tmp_path, direction):
    turns = direction[0] == "r"
    world = grip(direction, 150, 0.02) if turns else grip(direction)
    got, said = simulate(tmp_path, arm(POSE, world), 2)
    assert got["faultDetail"][-1] == DIRECTIONS.index(direction) + 1
    assert f"swinging in {direction}; raise the {'rotation' if turns else 'translation'}'s" in said


def test_the_direction_is_one_of_the_frame(tmp_path):
    quarter_turn = {"startPosition": [0.5, 0, 0.3, 0, 0, math.sqrt(0.5), math.sqrt(0.5)]}
    _, said = simulate(tmp_path, arm(POSE | quarter_turn, grip("y"), frame="tool"), 2)
    assert "swinging in x;" in said


@pytest.mark.parametrize("world, watch, faults", [
    (grip(), {"oscillation": False}, False),
    (grip(), {"oscillationFrequency": 20}, False),
    (grip(), {"oscillationCycles": 50}, False),
    (grip(), {"oscillationSpeed": 1}, False),
    (grip(), {"oscillationRotationSpeed": 1}, True),
    (grip("rz", 150, 0.02), {"oscillationSpeed": 1}, True),
    (grip("rz", 150, 0.02), {"oscillationRotationSpeed": 1}, False)])
def test_each_key_counts(tmp_path, world, watch, faults):
    got, _ = simulate(tmp_path, arm(POSE, world, watch), 2)
    assert got["fault"][-1] == (OSCILLATION if faults else 0)


def test_it_is_off_by_default(tmp_path):
    got, _ = simulate(tmp_path, arm(POSE, grip(), supervision={}), 3)
    assert set(got["state"]) == {RUNNING} and swing(got["pose/y"], 2) > 0.01


@both_kinds
def test_a_jog_to_and_fro_is_meant(tmp_path, kind):
    got, _ = simulate(tmp_path, arm(kind, {}), 3, inputs=lambda time: {
        "arm/jog/y": 0.05 * math.sin(math.tau * 4 * time)})
    assert set(got["state"]) == {RUNNING} and swing(got["pose/y"], 2) > 0.003


def test_a_start_begins_the_count_anew(tmp_path):
    def shaken(time):
        return {"arm/measuredWrench/fy": 5 * math.sin(math.tau * 5 * time),
                "arm/run": int(time % 0.9 < 0.8 or time > 2.7)}

    got, _ = simulate(tmp_path, arm(POSE, {}, stopTime="20ms"), 4.5, inputs=shaken)
    assert IDLE in got["state"] and got["fault"].index(OSCILLATION) * DT > 3.5


@both_kinds
def test_the_stabilizer_calms_a_stiff_grip_before_the_watch_faults(tmp_path, kind):
    got, _ = simulate(tmp_path, arm(kind, grip(), stabilizer=CALMED), 30)
    assert set(got["state"]) == {RUNNING}
    assert swing(got["pose/y"], 0.1, 1) > 0.005 and swing(got["pose/y"], 2) < 0.001


@both_kinds
def test_the_slow_swing_dies_out(tmp_path, kind):
    config = arm(kind, grip(stiffness=1500, size=0.01), stabilizer=CALMED, translation=HEAVY)
    got, _ = simulate(tmp_path, config, 30)
    assert set(got["state"]) == {RUNNING}
    assert swing(got["pose/y"], 0.1, 2) > 0.015 and swing(got["pose/y"], 6) < 0.0002


@both_kinds
@pytest.mark.parametrize("feel, stiffness", [(LIGHT, 0), (LIGHT, 5000), (HEAVY, 0), (HEAVY, 1500)])
def test_slow_guiding_feels_as_tuned_also_20_s_after_a_swing(tmp_path, kind, feel, stiffness):
    world = grip(stiffness=stiffness, firmness={"x": [5, 5.01], "y": [1, 0]})
    world["hand"] = {"fy": {"x": [25, 25.1, 27, 27.1, 31, 31.1], "y": [0, 1, 1, -1, -1, 1]}}
    config = arm(kind, world, stabilizer=CALMED, translation=feel)
    got, _ = simulate(tmp_path, config, 33)
    assert set(got["state"]) == {RUNNING} and swing(got["pose/y"], 25) > 0.05
    assert (max(got["addedDamping"]) > 100) == (stiffness > 0)
    assert max(got["addedDamping"][round(25 / DT):]) <= 0.2 * feel["dampingLookup"]


def test_a_recording_that_begins_in_mid_count_replays_the_fault(start_daemon, tmp_path):
    daemon = start_daemon(arm(JOINTS, grip(), {"oscillationCycles": 10000}, free=["y"]))
    wait_until(lambda: daemon.status()["ticks"] > 800, "more than five cycles")
    with daemon.recorded(tmp_path / "swing.rec"):
        daemon.ctl("set", "arm/supervision/oscillationCycles", 5)
        daemon.wait_for("arm/state", FAULTED)
        daemon.wait_for_log("fault 6 (oscillation): the tool keeps swinging in y")
        daemon.stop()
    said = admitctl("replay", tmp_path / "swing.rec").stderr
    assert "bit for bit" in said and "swinging in y" in said
