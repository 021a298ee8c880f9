"""admitctl calibrate, on readings that are worked out here."""

import math
import random
import signal
import subprocess

import pytest
import yaml

from arm_example import (REFERENCES, START, WRENCH, cross, example, gravity_in_flange, saved,
                         turned)
from harness import ADMITCTL, PATIENCE, ROOT, admitctl, exchange_until

MASS, CENTER, BIAS = 2.3, [0.02, -0.01, 0.07], [1.5, -2, 4, 0.1, -0.2, 0.05]
POSES = [START, [0, 0.3, 1.5, 0, 0.2, 0], [0.5, 0.3, 1.5, 1.2, 1, 0], [0, 0.3, 1.5, 0, -1, 2],
         [0, 0.5, 1, -1.4, 1.3, 0.4], [1, -0.2, 0.4, 0, 0.3, -1]]
COLUMNS = WRENCH + REFERENCES


def reading(gravity, yaw=0, sign=1):
    weight = [MASS * g for g in turned(gravity, [0, 0, 1], -yaw)]
    return [sign * load + bias for load, bias in zip(weight + cross(CENTER, weight), BIAS)]


def rows_at(poses, **sensor):
    return [reading(gravity_in_flange(pose), **sensor) + pose for pose in poses]


def calibrate(folder, rows, *options, columns=COLUMNS, check=True, **changes):
    lines = [columns, *rows]
    (folder / "poses.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in lines))
    return admitctl("calibrate", saved(folder, example(**changes)), "arm", folder / "poses.csv",
                    *options, check=check)


def assert_found(printed, within=1e-4):
    found = yaml.safe_load(printed)
    assert found["payload"]["mass"] == pytest.approx(MASS, abs=within)
    assert found["payload"]["center"] == pytest.approx(CENTER, abs=within)
    assert found["sensor"]["bias"] == pytest.approx(BIAS, abs=10 * within)
    return found


def test_it_finds_the_payload_and_the_arm_then_feels_no_load(tmp_path):
    sensor, rows = {"xyz": [0, 0, 0.03], "rpy": [0, 0, 0.7]}, rows_at(POSES, yaw=0.7)
    done = calibrate(tmp_path, rows, sensor=sensor)
    found = assert_found(done.stdout)
    assert "residual: 0.0000 N" in done.stdout and done.stderr == ""

    pasted = saved(tmp_path, example(payload=found["payload"], sensor=sensor | found["sensor"]))
    trace = admitctl("simulate", pasted, tmp_path / "poses.csv", "--signals",
                     "arm/sensedForce,arm/sensedTorque").stdout.splitlines()[1:]
    assert len(trace) == len(POSES)
    assert max(float(cell) for line in trace for cell in line.split(",")[1:]) < 2e-3


def test_a_robot_that_takes_a_pose(tmp_path):
    rows = [reading(turned([0, 0, -9.80665], axis, -angle)) + [0.4, 0, 0.3]
            + [math.sin(angle / 2) * part for part in axis] + [math.cos(angle / 2)]
            for axis, angle in (([1, 0, 0], 3), ([0, 1, 0], 1.5), ([1, 0, 0], -1), ([0, 0, 1], 1))]
    columns = WRENCH + [f"arm/referencePose/{name}" for name in "x y z qx qy qz qw".split()]
    changes = dict.fromkeys(("urdf", "base", "flange", "joints"))
    assert_found(calibrate(tmp_path, rows, columns=columns, **changes).stdout)
    rows[1][-4:] = [0, 0, 0, 0]
    done = calibrate(tmp_path, rows, columns=columns, check=False, **changes)
    assert done.returncode == 1 and "poses.csv:3: the quaternion" in done.stderr


@pytest.mark.parametrize("poses", [POSES[:1], POSES[:2], [[n, *START[1:]] for n in range(-2, 3)]])
def test_poses_that_cannot_tell_are_refused_with_a_pose_to_add(tmp_path, poses):
    done = calibrate(tmp_path, rows_at(poses), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "cannot tell" in done.stderr and "add a pose in which the sensor's" in done.stderr


@pytest.mark.parametrize("sensor, hint", [({"sign": -1}, "sign of sensor/scale"),
                                          ({"yaw": math.pi / 2}, "1.5708]")])
def test_a_wrong_mounting_gets_a_hint(tmp_path, sensor, hint):
    warning = calibrate(tmp_path, rows_at(POSES, **sensor)).stderr
    assert warning.startswith("warning") and hint in warning


def trace_of_guiding():
    """At 50 Hz. A hand moves the arm, and still rests on the tool for a while after each move."""
    noise, rows = random.Random(1), [[0] * 12] * 40
    for start, pose in zip([START, *POSES], POSES):
        moving = [[a + (b - a) * step / 50 for a, b in zip(start, pose)] for step in range(50)]
        for step, row in enumerate(rows_at(moving + [pose] * 160)):
            row[2] += (8 if step < 90 else 0) + noise.gauss(0, 0.05)
            rows.append(row)
    return rows


def test_of_a_trace_only_the_untouched_rests_count(tmp_path):
    rows = trace_of_guiding()
    timed = calibrate(tmp_path, [[n / 50, *row] for n, row in enumerate(rows)],
                      columns=["time", *COLUMNS])
    assert_found(timed.stdout, within=3e-3)
    assert "from 6 poses" in timed.stdout and "only the rests" in timed.stderr
    assert_found(calibrate(tmp_path, rows, "--rate", "50").stdout, within=3e-3)


@pytest.mark.parametrize("interval", [0.002, 5])
def test_a_list_of_poses_may_have_a_time(tmp_path, interval):
    rows = [[n * interval, *row] for n, row in enumerate(rows_at(POSES))]
    assert_found(calibrate(tmp_path, rows, columns=["time", *COLUMNS]).stdout)


def test_columns_can_be_mapped_and_may_state_their_units(tmp_path):
    columns = ["Fx", *COLUMNS[1:3], *(f"{name} [Nm]" for name in COLUMNS[3:6]), *REFERENCES]
    done = calibrate(tmp_path, rows_at(POSES), columns=columns, check=False)
    assert done.returncode == 1 and WRENCH[0] in done.stderr and "--map" in done.stderr
    assert_found(calibrate(tmp_path, rows_at(POSES), "--map", f"Fx={WRENCH[0]}",
                           columns=columns).stdout)
    done = calibrate(tmp_path, rows_at(POSES), check=False,
                     columns=WRENCH + [f"{name} (deg)" for name in REFERENCES])
    assert done.returncode == 1 and "is in deg, but must be in rad" in done.stderr


@pytest.mark.parametrize("cell", ["", "nan", "1e12", "heavy"])
def test_a_bad_cell_is_refused_with_its_line(tmp_path, cell):
    rows = rows_at(POSES)
    rows[3][2] = cell
    done = calibrate(tmp_path, rows, check=False)
    assert (done.returncode, done.stdout) == (1, "") and "poses.csv:5:" in done.stderr


@pytest.mark.parametrize("file, words, status, cause", [
    ("demo.yaml", ["x", "-"], 1, "x is not an arm"),
    ("arm.yaml", ["army", "-"], 1, "'arm'"),
    ("pose-robot.yaml", ["arm", "-"], 1, "takes the payload out itself"),
    ("arm.yaml", ["arm", "--poses", "2"], 2, "from 3 to 50"),
    ("arm.yaml", ["arm", "--rate", "2"], 2, "go with POSES.csv")])
def test_what_cannot_be_calibrated(tmp_path, file, words, status, cause):
    done = admitctl("--runtime-dir", tmp_path, "calibrate", ROOT / "config" / file, *words,
                    check=False)
    assert done.returncode == status and cause in done.stderr


@pytest.fixture
def collect(start_daemon, tmp_path):
    """Starts calibrate on a daemon, and holds each pose until it has had something to say."""
    daemon, said = start_daemon(example({"sharedMemory": {"enable": True}})), tmp_path / "said"
    with daemon.client() as client, said.open("w") as log, subprocess.Popen(
            [ADMITCTL, "--runtime-dir", daemon.runtime_dir, "calibrate", daemon.file, "arm",
             "--poses", "3"], stdout=subprocess.PIPE, stderr=log, text=True) as process:
        def hold(*steps):
            client.claim("arm")
            for pose, words in steps:
                for path, value in zip(COLUMNS, rows_at([pose])[0]):
                    client[path] = value
                exchange_until(client, lambda: words in said.read_text(), words)
            return process, said
        yield hold
        process.kill()


def test_it_collects_poses_from_a_running_daemon(collect):
    process, _ = collect((START, "pose 1 of 3"), ([1, *START[1:]], "tilted as in pose 1"),
                         (POSES[1], "pose 2 of 3"), (POSES[2], "pose 3 of 3: 2.300 kg"))
    assert_found(process.communicate(timeout=PATIENCE)[0])
    assert process.returncode == 0


def test_an_early_end_says_what_is_missing(collect):
    process, said = collect((START, "pose 1 of 3"))
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 1 and "cannot tell" in said.read_text()
