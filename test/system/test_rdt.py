"""ATI's and OnRobot's sensors."""

import json
import signal
from pathlib import Path

import pytest

from harness import FORCE, RUNNING, WAITING, admitctl, free_port, wait_until
from mock_device import condition, expect_recovery, expect_stop, pushed_by
from rdt_sensor import FILTER, PERIOD, START, STOP, RdtSensor

WRENCH = {"fx": 1.5, "fy": -2, "fz": 10, "tx": 0.1, "ty": -0.25}


@pytest.fixture
def sensor():
    with RdtSensor() as sensor:
        yield sensor


@pytest.fixture
def running(sensor, start_daemon):
    def start(**keys):
        daemon = start_daemon(pushed_by(sensor.entry(**keys)))
        daemon.wait_for("x/state", RUNNING)
        return daemon
    return start


def probe(sensor, *keys, driver="ati-rdt"):
    """The keys that are given replace those of the mock's entry."""
    entry = sensor.entry(**dict(key.split("=") for key in keys))
    words = [f"{key}={value}" for key, value in entry.items()
             if key not in ("name", "driver", "address")]
    done = admitctl("probe", driver, sensor.address, *words, "-d", "30ms", "--json", check=False)
    found = json.loads(done.stdout)
    assert done.returncode == (found["state"] != "working")
    return found


def wait_for_readings(daemon, count):
    goal = condition(daemon)["readings"] + count
    wait_until(lambda: condition(daemon)["readings"] >= goal, f"{count} more readings")


@pytest.mark.parametrize("code, newtons, newton_metres", [
    (1, 4.448221615, 0.112984829), (2, 1, 1.355817948), (3, 4448.221615, 1), (4, 1000, 0.001),
    (5, 9.80665, 0.0980665), (6, 0.00980665, 1000)])
def test_values_are_in_si_units_whatever_the_sensor_is_set_to(sensor, code, newtons, newton_metres):
    sensor.units, sensor.counts_per_unit = (code, code), (500000, 4000000)
    values = probe(sensor)["values"]
    assert values["status"] == 0
    assert {name: values[name] for name in WRENCH} == pytest.approx(
        {name: value * (2 * newtons if name[0] == "f" else newton_metres / 4)
         for name, value in WRENCH.items()})


@pytest.mark.parametrize("changes, driver, cause", [
    ({"units": (7, 3)}, "ati-rdt", "the unit codes 7 and 3 name no known units"),
    ({"units": (1, 1)}, "onrobot-rdt", "the unit codes 1 and 1 name no known units"),
    ({"counts_per_unit": (0, 1)}, "ati-rdt", "it gives 0 counts for a unit"),
    ({"header": 0x4854}, "ati-rdt", "the reply starts with 0x4854")])
def test_a_calibration_that_makes_no_sense_is_not_guessed_at(sensor, changes, driver, cause):
    vars(sensor).update(changes)
    assert cause in probe(sensor, driver=driver)["cause"] and sensor.commands == []


def test_onrobot_is_set_up_and_takes_counts_by_hand(sensor):
    found = probe(sensor, "countsPerForce=1e4", "countsPerTorque=1e5", "rate=500", "filter=15Hz",
                  driver="onrobot-rdt")
    assert (found["values"]["fx"], found["values"]["tx"], sensor.queries) == (150, 1, 0)
    wait_until(lambda: sensor.commands == [(FILTER, 4), (PERIOD, 2), (START, 0), (STOP, 0)])
    sensor.status = 0x80010000
    assert "status 0x80010000" in probe(sensor, driver="onrobot-rdt")["cause"]


def test_probe_names_the_likely_cause_of_silence(sensor):
    sensor.is_silent = True
    assert "no record came within 50ms of the start" in probe(sensor, "timeout=50ms")["cause"]
    sensor.is_silent, sensor.mangle = False, lambda datagram: [datagram[:-1]]
    wait_until(lambda: "datagrams of 35 bytes" in probe(sensor, "timeout=100ms")["cause"])
    assert "on TCP port" in probe(sensor, f"calibrationPort={free_port()}")["cause"]
    sensor.address = f"127.0.0.1:{free_port()}"
    assert "RDT may be switched off" in probe(sensor)["cause"]


def test_status_shows_the_stream_and_the_exit_stops_it(sensor, running):
    daemon = running()
    assert daemon.get(FORCE) == 1.5
    sensor.records_to_lose = 3
    wait_until(lambda: condition(daemon)["lost"] == 3, "the loss")
    found, text = condition(daemon), daemon.ctl("status").stdout
    assert found["rate"] > 0 and 0 <= found["jitter"] <= found["longestGap"]
    assert f"device sensor, ati-rdt at {sensor.address}: working" in text
    assert "3 lost" in text and "fx 1.5  fy -2  fz 10  tx 0.1  ty -0.25" in text
    daemon.stop()
    wait_until(lambda: sensor.commands == [(START, 0), (STOP, 0)], "the stop")
    assert "device" not in daemon.log


def test_wraps_batches_repeats_and_latches_do_no_harm(sensor, running):
    sensor.first_sequence, sensor.sample = 2**32 - 50, 2**32 - 700
    sensor.records_in_a_datagram, sensor.next_statuses = 40, [0x80010000, 0x00010000] * 100
    earlier = []

    def repeat_and_reorder(datagram):
        earlier.append(datagram)
        return [datagram, datagram, earlier[-2:][0], b"", b"junk"]

    sensor.mangle = repeat_and_reorder
    daemon = running()
    wait_for_readings(daemon, 400)
    found = condition(daemon)
    assert (found["outages"], found["lost"], daemon.get("x/state")) == (0, 0, RUNNING)
    assert found["readings"] < sensor.sent


def test_an_error_status_in_any_one_record_stops_the_axis(sensor, running):
    cases = [
        (0x80020000, "0x80020000 (the sensor is saturated)"), (0x80030000, "saturated"),
        (0xc0000000, "the load is out of range"), (0x80000004, "a broken gauge"),
        (0x10000000, "a simulated error"), (0x80000008, "busy"), (0x80000400, "see its web page")]
    sensor.records_in_a_datagram = 5
    daemon = running()
    for status, cause in cases:
        sensor.next_statuses = [0, 0, status, 0, 0, 0, 0]
        expect_stop(daemon, cause)
        expect_recovery(daemon)


def test_a_saturated_force_never_reaches_the_axis_nor_lets_it_be_cleared(sensor, running):
    daemon = running()
    sensor.status = 0x80020000
    expect_stop(daemon, "saturated")
    sensor.counts[0] = 2**31 - 1
    wait_for_readings(daemon, 10)
    assert (daemon.get(FORCE), condition(daemon)["values"]["status"]) == (1.5, 0x80020000)
    assert daemon.ctl("clear", "x", check=False).returncode == 1
    assert daemon.ctl("tare", "x", check=False).returncode == 1


def test_a_stream_that_is_taken_away_is_started_again_with_a_new_calibration(sensor, running):
    daemon = running(timeout="400ms")
    sensor.counts_per_unit, sensor.starts_to_lose, sensor.client = (500000, 500000), 1, None
    expect_stop(daemon, "silent for 400ms; another client may have taken it")
    expect_recovery(daemon)
    assert daemon.get(FORCE) == 3 and "restarted" not in daemon.log


@pytest.mark.parametrize("whole_record", [False, True])
def test_a_sample_sequence_that_stands_still(sensor, running, whole_record):
    daemon = running(timeout="400ms")
    if whole_record:
        sensor.mangle = lambda datagram: [bytes(4) + datagram[4:]]
    sensor.sample_step = 0
    expect_stop(daemon, "frozen: the sample sequence has stood still")
    sensor.sample_step = 7
    expect_recovery(daemon)


def test_values_that_stand_still_start_nothing_and_stop_what_runs(sensor, start_daemon):
    sensor.noise = 0
    daemon = start_daemon(pushed_by(sensor.entry(frozenAfter="400ms")))
    daemon.wait_for_log("frozen: no value has changed for 400ms")
    assert daemon.get("x/state") == WAITING
    sensor.noise = 1
    daemon.wait_for("x/state", RUNNING)
    sensor.noise = 0
    expect_stop(daemon, "frozen")


def test_a_simulator_with_no_noise(sensor, running):
    sensor.noise = 0
    assert running(frozenAfter=0).get(FORCE) == 1.5


@pytest.mark.parametrize("sample", [70000, 3 * 10**9])
def test_a_reboot_is_told(sensor, running, sample):
    sensor.sample = sample
    daemon = running(timeout="400ms")

    def reboot(datagram):
        sensor.sample, sensor.mangle = 0, lambda datagram: [datagram]
        return [datagram]

    sensor.mangle = reboot
    expect_stop(daemon, "it has restarted, so a zero that was set in it may be gone")
    expect_recovery(daemon)
    sensor.is_silent = True
    expect_stop(daemon, "silent")
    sensor.sample, sensor.is_silent = 0, False
    daemon.wait_for_log("device sensor: it has restarted")


def test_a_tare_from_before_a_reboot_holds_the_start_until_the_next(sensor, running):
    sensor.sample = 70000
    daemon = running()
    daemon.ctl("tare", "x")
    wait_until(lambda: daemon.get("x/tareOffset") != 0, "the tare")
    sensor.is_silent = True
    expect_stop(daemon, "silent")
    sensor.sample, sensor.is_silent = 0, False
    daemon.wait_for_log("zero may have changed since the tare")
    wait_until(lambda: daemon.ctl("clear", "x", check=False).returncode == 0, "the clear")
    wait_for_readings(daemon, 100)
    assert daemon.get("x/running") == 0
    daemon.ctl("tare", "x")
    daemon.wait_for("x/running", 1)


def test_after_a_stall_the_newest_reading_is_used_and_no_queue(sensor, start_daemon):
    config = pushed_by(sensor.entry())
    config["axes"][0]["supervision"]["maxForce"] = 50
    daemon = start_daemon(config)
    daemon.wait_for("x/state", RUNNING)
    daemon.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: all((task / "stat").read_text().rsplit(") ")[1][0] == "T" for task in
                           Path(f"/proc/{daemon.process.pid}/task").iterdir()))
    # Far more than the socket's buffer holds, so the newest in it is old too.
    sensor.counts[0], sensor.datagrams_in_a_step = 99 * 10**6, 2000
    sensor.wait_for_steps(4)
    sensor.is_silent = True
    sensor.wait_for_steps(2)
    sensor.counts[0], sensor.datagrams_in_a_step = 2 * 10**6, 1
    daemon.process.send_signal(signal.SIGCONT)
    sensor.is_silent = False
    daemon.wait_for(FORCE, 2)
    assert daemon.get("x/state") == RUNNING
