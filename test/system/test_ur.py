"""A Universal Robot, with an axis for each joint. test_ur_arm.py has the arm."""

import json
import math
import time

import pytest

from harness import RUNNING, WAITING, admitctl, axis, configuration, wait_until
from mock_device import condition, expect_recovery, expect_stop
from ur_robot import (HOME, NORMAL, PAUSED, PLAYING, PROTECTIVE_STOP, REDUCED, STOPPED, UrRobot,
                      packet, text_packet)

NAMES = ["x", "j2", "j3", "j4", "j5", "j6"]


@pytest.fixture
def robot():
    with UrRobot() as robot:
        yield robot


def jointwise(robot, **keys):
    """fx turns the base, and the robot paces the tick."""
    axes = [axis(name, source="none",
                 supervision={"maxLateness": 0, "guardedStart": True, "group": "all"},
                 connect={"admittance/measuredTorque": "robot/" + ("fx" if name == "x" else "tz"),
                          "admittance/referencePVA/position": f"robot/joint{number}"})
            for number, name in enumerate(NAMES, 1)]
    write = [{"signal": f"{name}/admittance/outputPVA/position"} for name in NAMES]
    return configuration(*axes, period="2ms", clock="input",
                         devices=[robot.entry(write=write, **keys)])


@pytest.fixture
def moving(robot, start_daemon):
    def start(**keys):
        daemon = start_daemon(jointwise(robot, **keys))
        wait_until(lambda: robot.is_engaged, "the loop to engage")
        robot.actual_TCP_force = [-16.0, 0, 0, 0, 0, 0]
        wait_until(lambda: robot.actual_q[0] > HOME[0] + 0.01, "the motion")
        return daemon
    return start


def probe(robot, *keys):
    return json.loads(admitctl("probe", "ur-rtde", robot.address, "timeout=30s", *keys, "-d",
                               "30ms", "--json", check=False).stdout)


@pytest.mark.parametrize("changes", [
    {}, {"piece": 7, "chatter": text_packet(b"hi", version=1) + text_packet(b"ho")},
    {"piece": 300, "recipe_ids": (255, 1), "safety_mode": REDUCED,
     "extra": [text_packet(b"x" * 255, 3), packet("M"), packet("?", b"new")]}],
    ids=["plain", "split, with text", "joined"])
def test_probe_shows_the_robot_and_claims_nothing(robot, changes):
    vars(robot).update(changes, actual_TCP_force=[1.0, 2, 3, 4, 5, 6], speed_scaling=0.5,
                       target_speed_fraction=0.5)
    found = probe(robot)
    assert list(found["values"].values()) == [1, 2, 3, 4, 5, 6, *HOME, 1, 0.25]
    assert (found["state"], found["identity"]) == ("working", "software 5.11.0.108249, at 500 Hz")
    assert (robot.inputs, robot.writes) == ([], [])


def test_the_rate_divides_the_controllers_cycle(robot):
    assert probe(robot, "rate=250")["state"] == "working" and robot.rate == 250
    robot.software = (3, 15, 0, 0)
    assert probe(robot)["state"] == "working" and robot.rate == 125
    assert "250 Hz does not divide this controller's cycle of 125 Hz" in probe(
        robot, "rate=250")["cause"]


@pytest.mark.parametrize("changes, cause", [
    ({"accepts_version": False}, "refuses RTDE protocol version 2"),
    ({"lacks": {"speed_scaling"}}, "its software has no speed_scaling"),
    ({"chatter": b"\0\0\0"}, "what it sends is not RTDE"),
    ({"actual_q": [math.nan] * 6}, "a value that is not a number"),
    ({"extra": [packet("U", b"\7short")] * 999}, "does not fit the recipe"),
    ({"robot_mode": 3}, "the robot is powered off"),
    ({"safety_mode": 22}, "a safety stop (safety mode 22)"),
    ({"timestamp": 3.0}, "only just started")],
    ids=lambda each: str(each)[:20])
def test_probe_names_what_is_wrong(robot, changes, cause):
    vars(robot).update(changes)
    assert cause in probe(robot)["cause"]


def test_a_controller_that_only_talks_is_quoted(robot, start_daemon):
    robot.sends_data, robot.chatter = False, text_packet(b"Safety setup\nunconfirmed", 1, 1)
    daemon = start_daemon(jointwise(robot, timeout="100ms"))
    daemon.wait_for_log("no data came within 1s; it last said: Safety setup?unconfirmed")


def test_registers_in_use_are_named_and_tried_again(robot, start_daemon):
    robot.in_use, robot.first_register = {"input_double_register_32"}, 30
    daemon = start_daemon(jointwise(robot, firstRegister=30))
    daemon.wait_for_log("input_double_register_32 is in use by a fieldbus")
    robot.in_use = set()
    wait_until(lambda: robot.is_engaged, "the loop to engage")


def test_the_registers_hold_the_robots_own_position_until_its_program_plays(robot, start_daemon):
    robot.runtime_state, robot.actual_TCP_force = STOPPED, [-30.0, 0, 0, 0, 0, 0]
    daemon = start_daemon(jointwise(robot))
    wait_until(lambda: len(robot.writes) > 10, "some writes")
    assert {(counter, *target) for counter, target, _ in robot.writes} == {(0, *HOME)}
    assert daemon.get("x/state") == WAITING
    assert "the robot's program is stopped" in daemon.ctl("status").stdout

    # The force is zeroed a moment after the start, and what it read before moves nothing.
    started_at, robot.runtime_state = robot.timestamp, PLAYING
    robot.on_cycle = lambda: robot.timestamp > started_at + 0.05 and setattr(
        robot, "actual_TCP_force", [0.0] * 6)
    wait_until(lambda: robot.writes[-1][0] > 20, "setpoints")
    counters = [counter for counter, _, _ in robot.writes if counter]
    assert counters == list(range(1, len(counters) + 1)) and robot.actual_q == HOME


def test_each_packet_is_answered_by_the_tick_that_it_triggers(robot, start_daemon):
    def push_in_the_fifth_answered_packet():
        time.sleep(0.2)  # a faster stream would not trigger a tick with every packet
        robot.actual_TCP_force = [-5.0 * (len(robot.writes) >= 4), 0, 0, 0, 0, 0]

    robot.on_cycle = push_in_the_fifth_answered_packet
    config = {**jointwise(robot, rate=5), "period": "200ms"}
    config["axes"][0]["admittance"].update(massLookup=100, dampingLookup=1)
    daemon = start_daemon(config)
    wait_until(lambda: len(robot.writes) > 5, "six answers")
    assert [target[0] > HOME[0] for _, target, _ in robot.writes[:6]] == [False] * 4 + [True] * 2
    assert condition(daemon)["paces"]


def test_it_stops_names_the_cause_and_starts_again_where_the_robot_is(robot, moving):
    cases = [
        ("safety_mode", PROTECTIVE_STOP, "the robot is in a protective stop"),
        ("runtime_state", PAUSED, "the robot's program is paused"),
        ("target_speed_fraction", 0.0, "speed is scaled to 0"),
        ("runs_loop", False, "the robot stands"),
        ("sends_data", False, "it is silent: no data came within 500ms"),
        ("clock_runs", False, "its data is frozen"),
        ("hangs_up", True, "it closed the connection")]
    daemon = moving(timeout="500ms")
    for key, bad, cause in cases:
        robot.actual_TCP_force = [-16.0, 0, 0, 0, 0, 0]
        start = robot.actual_q[0]
        wait_until(lambda: robot.actual_q[0] > start + 0.002, "the motion")
        good = getattr(robot, key)
        setattr(robot, key, bad)
        expect_stop(daemon, cause)
        wait_until(lambda: daemon.get("x/admittance/outputPVA/velocity") == 0, "the rest")
        assert robot.greatest_lead < 0.2

        # Someone moves it meanwhile.
        robot.runs_loop, robot.actual_TCP_force = False, [0.0] * 6
        robot.wait_for_steps(2)
        robot.actual_q = elsewhere = [q + 0.5 for q in robot.actual_q]
        robot.wait_for_steps(2)
        setattr(robot, key, good)
        robot.runs_loop = True
        expect_recovery(daemon)
        wait_until(lambda: robot.is_engaged, "the loop to engage")
        robot.wait_for_steps(20)
        assert robot.actual_q == pytest.approx(elsewhere, abs=1e-9)


def test_an_axis_drops_its_tare_when_the_program_restarts(robot, moving):
    daemon = moving()
    daemon.ctl("tare", "x")
    daemon.wait_for("x/tareOffset", -16)
    robot.runtime_state = STOPPED
    expect_stop(daemon, "the robot's program is stopped")
    robot.actual_TCP_force = [0.0] * 6
    robot.runtime_state = PLAYING
    expect_recovery(daemon)
    assert daemon.get("x/tareOffset") == 0


def test_a_stop_in_one_packet_is_not_missed(robot, moving):
    daemon = moving()
    modes = [NORMAL, NORMAL, PROTECTIVE_STOP, NORMAL]
    robot.piece = 1000
    robot.on_cycle = lambda: modes and setattr(robot, "safety_mode", modes.pop(0))
    expect_stop(daemon, "protective stop")


def test_the_setpoint_waits_for_a_robot_that_is_slowed(robot, moving):
    daemon = moving()
    robot.target_speed_fraction, robot.packets_to_skip = 0.02, 3
    since, start = robot.timestamp, robot.actual_q[0]
    wait_until(lambda: robot.timestamp > since + 1.5, "1.5 s on the robot")
    # Left alone, the setpoint would be 0.3 rad on.
    assert 0.02 < robot.greatest_lead < 0.1 and robot.actual_q[0] > start + 0.005
    assert (daemon.get("x/state"), condition(daemon)["lost"]) == (RUNNING, 3)


def test_gaps_in_a_slowed_robots_packets_let_no_setpoint_creep_away(robot, moving):
    daemon = moving()
    robot.target_speed_fraction, gaps = 0.02, [0.04] * 10
    robot.on_cycle = lambda: gaps and len(robot.writes) % 40 == 0 and time.sleep(gaps.pop())
    while gaps:
        assert daemon.get("x/admittance/outputPVA/position") - robot.actual_q[0] < 0.15
        assert daemon.get("x/state") == RUNNING
        time.sleep(0.05)


def test_a_lead_beyond_the_limit_is_a_fault(robot, moving):
    daemon = moving()
    robot.runs_loop = False
    robot.wait_for_steps(2)
    robot.actual_q = [q - 0.3 * (number == 3) for number, q in enumerate(robot.actual_q, 1)]
    expect_stop(daemon, "joint 3 is more than 0.2 rad (maxLead) behind")


def test_a_controller_that_restarts_is_not_trusted_at_once(robot, moving):
    daemon = moving()
    robot.on_cycle = lambda: robot.timestamp > 100 and setattr(robot, "timestamp", 0.0)
    expect_stop(daemon, "its time stamp went back")
    wait_until(lambda: "only just started" in (condition(daemon)["cause"] or ""), "the distrust")
    robot.packets_to_skip = 1000
    expect_recovery(daemon)


def test_the_daemon_leaves_the_robot_at_rest(robot, moving):
    daemon = moving()
    daemon.stop()
    robot.wait_for_steps(3)
    last = [target for _, target, _ in robot.writes[-2:]]
    assert last[0] == last[1] and "has not confirmed" not in daemon.log


def test_the_script_moves_only_on_a_changing_counter_and_a_near_target(robot):
    robot.rate = 500

    def cycle(counter, offset):
        robot.registers["input_int_register_24"] = counter
        robot.registers.update({f"input_double_register_{24 + i}": q + offset * (i == 5)
                                for i, q in enumerate(robot.actual_q)})
        robot.move()
        return robot.is_engaged

    assert not any([cycle(5, 0.01), cycle(5, 0.01), cycle(6, 0.03), cycle(7, math.nan),
                    cycle(0, 0)])
    assert robot.actual_q == HOME
    assert [cycle(1, 0.01), cycle(2, -0.2), cycle(3, 0.3), cycle(4, 0.2), cycle(5, 0),
            cycle(0, 0)] == [True, True, False, False, True, False]
    assert sum(cycle(9, 0.001) for _ in range(100)) in (25, 26)
