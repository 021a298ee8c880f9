"""What a polled drive sees of the real daemon. scenario/plant_test.c has the random cases."""

import contextlib
import struct

import pytest
import yaml

from harness import FAULTED, IDLE, POSITION, ROOT, RUNNING, WAITING, wait_until
from modbus_device import READ_INPUT, WRITE, Device

TOLERANCE = 0.004  # four polls at full speed
MICRON = 1e-6


class Machine:
    """The sensor and the drive of config/polled-sensor.yaml. The drive obeys valid."""

    def __init__(self):
        self.sensor, self.drive = Device(), Device()
        self.drive.behaviour = self.obey
        self.is_enabled, self.is_valid, self.largest_step = False, False, 0
        self.move_to(0.125)

    async def obey(self, request, reply, client):
        if request.function == WRITE:
            low, high, _, _, status = self.drive.registers(200, 5)
            setpoint = struct.unpack(">i", struct.pack(">2H", high, low))[0] * MICRON
            self.is_valid = bool(status & 1)
            if self.is_valid and self.is_enabled:
                self.largest_step = max(self.largest_step, abs(setpoint - self.position))
                self.move_to(setpoint)
        client.write(reply)

    def move_to(self, position):
        self.position = position
        self.drive.put(100, round(position / MICRON), "int32", "CDAB")

    def enable(self, enabled):
        self.is_enabled = enabled
        self.drive.put(102, enabled, "uint16")

    def push(self, force):
        self.sensor.put(0, round(-1000 * force), "int32", function=READ_INPUT)

    def gives_way(self):
        start = self.position
        self.push(5)
        wait_until(lambda: self.position > start + 0.01, "motion")

    def polls(self, count=10):
        goal = len(self.drive.requests) + 2 * count
        wait_until(lambda: len(self.drive.requests) >= goal, "polls")

    def configuration(self, watchdog="60s"):
        """The example, with only what a busy test machine needs."""
        config = yaml.safe_load((ROOT / "config/polled-sensor.yaml").read_text())
        for entry, device in zip(config["devices"], (self.sensor, self.drive)):
            entry.update(device.entry(entry["name"]))
        axis = config["axes"][0]
        axis["supervision"].update(maxLateness=0, maxStep=TOLERANCE)
        axis["watchdog"] = {"timeout": watchdog}
        return {**config, "realtime": {"required": False}}


@pytest.fixture
def machine():
    machine = Machine()
    with contextlib.closing(machine.sensor), contextlib.closing(machine.drive):
        yield machine
    # A slow host stretches the polls, and with them each step at 62.5 mm/s.
    assert machine.largest_step < 4 * TOLERANCE


def start(machine, start_daemon, **keys):
    daemon = start_daemon(machine.configuration(**keys))
    machine.polls()
    assert daemon.get("x/state") == WAITING
    machine.enable(True)
    machine.gives_way()
    return daemon


def test_a_drive_that_was_moved_by_hand_starts_where_it_is(machine, start_daemon):
    daemon = start(machine, start_daemon)
    machine.push(0)
    machine.enable(False)
    daemon.wait_for("x/state", IDLE)
    machine.move_to(-0.2)
    wait_until(lambda: not machine.is_valid, "valid to fall")
    machine.enable(True)
    wait_until(lambda: machine.is_valid, "valid")
    machine.polls()
    assert machine.position == pytest.approx(-0.2, abs=2 * MICRON)
    machine.gives_way()


def test_a_short_outage_in_mid_push_is_ridden_through(machine, start_daemon):
    daemon = start(machine, start_daemon)
    machine.drive.switch_off()
    wait_until(lambda: daemon.get(POSITION) > machine.position + 5 * TOLERANCE, "a gap")
    machine.push(0)
    machine.drive.switch_on()
    wait_until(lambda: abs(daemon.get(POSITION) - machine.position) < 2 * MICRON, "its closing")
    assert daemon.get("x/state") == RUNNING


def test_a_drive_that_returns_to_a_write_before_any_read_is_ridden_through(machine, start_daemon):
    daemon = start(machine, start_daemon)

    async def hang_up(request, reply, client):
        client.close()

    async def hang_up_on_reads(request, reply, client):
        await (machine.obey if request.function == WRITE else hang_up)(request, reply, client)

    machine.drive.behaviour = hang_up
    wait_until(lambda: daemon.get(POSITION) > machine.position + 5 * TOLERANCE, "a gap")
    machine.push(0)
    machine.drive.behaviour = hang_up_on_reads
    wait_until(lambda: not machine.is_valid, "valid to fall")
    machine.drive.behaviour = machine.obey
    wait_until(lambda: abs(daemon.get(POSITION) - machine.position) < 2 * MICRON
               or daemon.get("x/state") != RUNNING, "its closing")
    assert daemon.get("x/state") == RUNNING


@pytest.mark.parametrize("unplugged", ["sensor", "drive"])
def test_a_long_outage_in_mid_push_needs_a_clear_and_an_edge(machine, start_daemon, unplugged):
    daemon = start(machine, start_daemon, watchdog="1s")
    getattr(machine, unplugged).switch_off()
    daemon.wait_for("x/state", FAULTED)
    machine.polls(5 if unplugged == "sensor" else 0)
    left_at = machine.position
    getattr(machine, unplugged).switch_on()
    wait_until(lambda: daemon.ctl("clear", "x", check=False).returncode == 0, "the clearing")
    machine.polls()
    assert (daemon.get("x/state"), machine.position) == (IDLE, left_at)
    assert machine.is_valid == (unplugged == "sensor")
    assert "clear it and set it again" in daemon.ctl("status").stdout

    machine.enable(False)
    machine.polls()
    machine.enable(True)
    machine.gives_way()


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_a_drive_that_was_moved_while_the_daemon_was_away_gets_no_valid_position(
        machine, start_daemon, end):
    daemon = start(machine, start_daemon)
    getattr(daemon, end)()
    machine.push(0)
    machine.move_to(-0.3)
    daemon.start()
    machine.polls()
    assert (machine.is_valid, machine.position) == (False, -0.3)
    assert "driveElsewhere" in str(daemon.status()["axes"][0]["warnings"])
    daemon.ctl("reset", "x")
    wait_until(lambda: machine.is_valid, "valid")
    assert machine.position == pytest.approx(-0.3, abs=2 * MICRON)
