"""The examples' arms, end to end, on mock devices."""

import math

import pytest
import yaml

from harness import ROOT, admitctl, wait_until
from mock_device import condition, expect_recovery, expect_stop
from rdt_sensor import RdtSensor
from ur_robot import HOME, NORMAL, PAUSED, PLAYING, PROTECTIVE_STOP, STOPPED, UrRobot

EXAMPLE = ROOT / "config/ur5e-hand-guiding.yaml"
# The published figures: a, d and alpha.
DENAVIT_HARTENBERG = [(0, 0.1625, math.pi / 2), (-0.425, 0, 0), (-0.3922, 0, 0),
                      (0, 0.1333, math.pi / 2), (0, 0.0997, -math.pi / 2), (0, 0.0996, 0)]


def flange_of(joints):
    x = y = z = 0
    for (a, d, alpha), q in reversed(list(zip(DENAVIT_HARTENBERG, joints))):
        x, y, z = (x + a, y * math.cos(alpha) - z * math.sin(alpha),
                   y * math.sin(alpha) + z * math.cos(alpha) + d)
        x, y = x * math.cos(q) - y * math.sin(q), x * math.sin(q) + y * math.cos(q)
    return [x, y, z]


@pytest.fixture
def robot():
    with UrRobot() as robot:
        yield robot


def example(robot, **changes):
    config = yaml.safe_load(EXAMPLE.read_text())
    config.update(devices=[robot.entry()], realtime={"required": False})
    arm = config["arms"][0]
    arm.update(urdf=str(ROOT / "config/ur5e.urdf"), watchdog={"timeout": "60s"}, **changes)
    arm["supervision"]["maxLateness"] = 0
    return config


def push(robot, force):
    wait_until(lambda: robot.is_engaged, "the loop to engage")
    robot.actual_TCP_force = [*force, 0, 0, 0]


def travel(robot, start):
    return [now - then for now, then in zip(flange_of(robot.actual_q), flange_of(start))]


def test_the_example_is_short():
    assert len(EXAMPLE.read_text().splitlines()) <= 30


def test_a_ur5e_follows_the_hand_stops_and_starts_again_where_it_is(robot, start_daemon):
    daemon = start_daemon(example(robot))
    push(robot, [12.0, -9.0, 0])
    assert daemon.get("arm/pose/z") == pytest.approx(flange_of(HOME)[2], abs=1e-5)
    wait_until(lambda: math.hypot(*travel(robot, HOME)) > 0.03, "30 mm")
    moved = travel(robot, HOME)
    assert [part / math.hypot(*moved) for part in moved] == pytest.approx([0.8, -0.6, 0], abs=0.02)

    robot.safety_mode = PROTECTIVE_STOP
    expect_stop(daemon, "stopped by device robot: the robot is in a protective stop", "arm")
    assert "protective stop" in daemon.ctl("clear", "arm", check=False).stderr
    robot.actual_q = elsewhere = [q + 0.1 for q in HOME]
    robot.actual_TCP_force = [0.0] * 6
    robot.wait_for_steps(2)
    robot.safety_mode = NORMAL
    expect_recovery(daemon, "arm")
    push(robot, [0, 0, 0])
    robot.wait_for_steps(20)
    assert robot.actual_q == pytest.approx(elsewhere, abs=1e-9)

    record = wait_until(lambda: list(daemon.state_dir.rglob("*.rec")), "the flight record")[0]
    replayed = admitctl("replay", record)
    assert "fault 12 (device): stopped by device robot" in replayed.stdout + replayed.stderr


def tare_at(daemon, robot, force):
    robot.actual_TCP_force = [force, 0, 0, 0, 0, 0]
    daemon.wait_for("arm/measuredWrench/fx", force)
    daemon.ctl("tare", "arm")
    wait_until(lambda: daemon.get("arm/tareOffset/fx") == pytest.approx(force), "the tare")


def expect_standstill(daemon, robot):
    wait_until(lambda: robot.is_engaged, "the loop to engage")
    before = daemon.get("arm/pose/x")
    robot.wait_for_steps(100)
    assert daemon.get("arm/pose/x") == pytest.approx(before, abs=1e-9)


def test_a_tare_outlasts_a_pause_but_not_the_programs_restart(robot, start_daemon, tmp_path):
    daemon = start_daemon(example(robot))
    push(robot, [0, 0, 0])
    with daemon.recorded(tmp_path / "tare.rec"):
        tare_at(daemon, robot, 20)
        for state, force in (PAUSED, 20), (STOPPED, 0):
            robot.runtime_state = state
            expect_stop(daemon, "the robot's program is", "arm")
            robot.actual_TCP_force = [force, 0, 0, 0, 0, 0]
            robot.runtime_state = PLAYING
            expect_recovery(daemon, "arm")
            assert daemon.get("arm/tareOffset/fx") == pytest.approx(force)
            expect_standstill(daemon, robot)
        daemon.wait_for_log("the sensor has zeroed itself, so the tare is dropped")
        daemon.stop()
    assert "bit for bit" in admitctl("replay", tmp_path / "tare.rec").stderr


@pytest.mark.parametrize("gap", ["connection", "daemon"])
def test_a_tare_from_before_a_gap_holds_the_start_until_the_next(robot, start_daemon, gap):
    daemon = start_daemon(example(robot))
    push(robot, [0, 0, 0])
    tare_at(daemon, robot, 20)
    if gap == "daemon":
        daemon.stop()
        daemon.start()
    else:
        robot.hang_up()
        daemon.wait_for("arm/faulted", 1)
        wait_until(lambda: daemon.ctl("clear", "arm", check=False).returncode == 0, "the clear")
    robot.actual_TCP_force = [0.0] * 6
    daemon.wait_for_log("zero may have changed since the tare")
    wait_until(lambda: condition(daemon)["state"] == "working", "the robot")
    robot.wait_for_steps(100)
    assert daemon.get("arm/running") == 0
    tare_at(daemon, robot, 1)
    daemon.wait_for("arm/running", 1)
    expect_standstill(daemon, robot)


def test_the_arm_waits_for_a_slowed_robot_and_keeps_its_line(robot, start_daemon):
    daemon = start_daemon(example(robot))
    robot.target_speed_fraction = 0.02
    push(robot, [0, 0, 40.0])
    since = robot.timestamp
    wait_until(lambda: robot.timestamp > since + 1.5, "1.5 s on the robot")
    x, y, z = travel(robot, HOME)
    assert z > 0.01 and math.hypot(x, y) < 0.002
    assert 0.05 < robot.greatest_lead < 0.15 and daemon.get("arm/running") == 1


def test_a_wrist_sensor_guides_the_robot(robot, start_daemon):
    with RdtSensor(counts=[0] * 6) as sensor:
        config = example(robot, sensor={}, connect={"measuredWrench": "sensor", "joints": "robot"})
        config["devices"].insert(0, sensor.entry())
        daemon = start_daemon(config)
        assert [each["paces"] for each in daemon.status()["devices"]] == [False, True]
        push(robot, [0, 0, 0])
        sensor.counts[2] = 20 * 10**6  # along the flange's z, which points about down
        wait_until(lambda: travel(robot, HOME)[2] < -0.01, "the descent")
        sensor.status = 0x80020000
        expect_stop(daemon, "stopped by device sensor", "arm")
        wait_until(lambda: robot.writes[-1][1] == robot.writes[-2][1], "the rest")


def test_a_dump_of_the_short_form_loads_and_a_read_only_robot_gets_nothing(robot, start_daemon):
    config = example(robot)
    config["devices"][0]["readOnly"] = True
    daemon = start_daemon(config)
    daemon.wait_for("arm/running", 1)
    daemon.write(daemon.ctl("dump").stdout)
    daemon.ctl("reload")
    assert (robot.inputs, daemon.get("arm/joint6/referencePosition")) == ([], HOME[5])


@pytest.mark.parametrize("changes, message", [
    ({"sensor": {}}, "sensor/wrench: device robot gives its wrench in base axes"),
    ({"connect": {"measuredWrench": "wrist", "joints": "robot"}}, "which is raw"),
    ({"connect": {"measuredWrench": "robot", "joints": "robo"}},
     "arm/connect/joints: no device is named 'robo'"),
    ({"connect": {"measuredWrench": "robot", "joints": "wrist"}}, "has no value 'joint1'"),
    ({"flange": "wrist_2", "free": ["x", "y", "z"]}, "has six joints, and this arm has 5")],
    ids=lambda each: str(each)[:20])
def test_what_does_not_fit_is_refused(robot, tmp_path, changes, message):
    config = example(robot, **changes)
    config["devices"].append({"name": "wrist", "driver": "robotiq-ft", "address": "/none"})
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump(config))
    assert message in admitctl("check", tmp_path / "arm.yaml", check=False).stderr
