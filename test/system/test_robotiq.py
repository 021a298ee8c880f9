import json

import pytest

from harness import FORCE, RUNNING, admitctl, wait_until
from mock_device import condition, expect_recovery, expect_stop, pushed_by, with_crc
from robotiq_sensor import RobotiqSensor


@pytest.fixture
def sensor(tmp_path):
    with RobotiqSensor(tmp_path / "port") as sensor:
        yield sensor


@pytest.fixture
def running(sensor, start_daemon):
    def start(**keys):
        daemon = start_daemon(pushed_by(sensor.entry(**keys)))
        daemon.wait_for("x/state", RUNNING)
        return daemon
    return start


def probe(sensor):
    return json.loads(admitctl("probe", "robotiq-ft", sensor.port.link, "timeout=30s",
                               "frozenAfter=0", "-d", "1ms", "--json", check=False).stdout)


def test_the_mock_sends_the_frame_that_the_manual_describes():
    frame = bytes.fromhex("20 4E 96 00 38 FF E8 03 64 00 06 FF 00 00 69 B5")
    assert with_crc(frame[:-2]) == frame and with_crc(b"123456789")[-2:] == b"\x37\x4b"


@pytest.mark.parametrize("changes", [
    {}, {"streams": True, "stops_to_miss": 2}, {"answers_start": False, "letters": None}],
    ids=["at rest", "streaming, and deaf to two stops", "with no replies"])
def test_it_is_stopped_and_started_from_any_state(sensor, changes):
    vars(sensor).update(changes, noise=0)
    assert probe(sensor)["values"] == {"fx": 1.5, "fy": -2, "fz": 10, "tx": 0.1, "ty": -0.25,
                                       "tz": 0}
    assert "streams" in changes or sensor.starts == 1


def test_another_device_is_not_written_to(sensor):
    sensor.letters = b"2G"
    wait_until(lambda: "is not a Robotiq force sensor" in (probe(sensor)["cause"] or ""))


def test_frames_are_found_by_their_crc_alone(sensor, running):
    # The start of a frame, and the bytes that a terminal would act on.
    sensor.counts, sensor.piece = [0x110d, 0x0313, 20000, 20000, 0x0a04, 0], 23
    daemon = running()
    faults = [lambda frame: frame[:9], lambda frame: frame[:3] + b"\x7f" + frame[4:],
              lambda frame: frame, lambda frame: b"\x20\x4e\x20" + frame]
    sensor.mangle = lambda frame: faults.pop(0)(frame) if faults else frame
    wait_until(lambda: condition(daemon)["lost"] == 2 and not faults, "two lost frames")
    found = condition(daemon)
    assert [found["values"][name] for name in ("fx", "fy", "fz", "tx", "ty")] == [
        43.65, 7.87, 200, 20, 2.564]
    assert (found["outages"], daemon.get("x/state")) == (0, RUNNING)


def test_saturation_stops_the_axis(sensor, running):
    cases = [
        (150, 32767, "fy is beyond its range of 300 N"), (150, -30000, "saturated"),
        (29000, -29000, "saturated")]
    daemon = running()
    for before, after, cause in cases:
        sensor.counts[1] = before
        sensor.wait_for_steps(2)
        sensor.counts[1] = after
        expect_stop(daemon, cause)
        sensor.counts[1] = 0
        expect_recovery(daemon)


def test_it_stops_the_axis_and_recovers_by_itself(sensor, running):
    cases = [
        ("has_power", False, "it has been silent for 400ms"),
        ("is_plugged_in", False, "its adapter may be unplugged"),
        ("noise", 0, "its reading is frozen"),
        ("mangle", lambda frame: frame[::-1], "no frame has had a good CRC")]
    daemon = running(timeout="400ms", frozenAfter="400ms")
    for key, bad, cause in cases:
        good = getattr(sensor, key)
        setattr(sensor, key, bad)
        expect_stop(daemon, cause)
        sensor.counts[0] -= 75
        setattr(sensor, key, good)
        expect_recovery(daemon)
        assert daemon.get(FORCE) == sensor.counts[0] / 100
