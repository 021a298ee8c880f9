import fcntl
import json
import os
import struct
import termios
import time

import pytest

from harness import FAULTED, FORCE, RUNNING, admitctl, configuration, wait_until
from mock_device import condition, with_crc
from modbus_device import to_registers
from rtu_line import RtuLine
from test_devices import READ_FORCE, SHORT_WATCHDOG, WRITE_MOTION, pushed

TCGETS2 = 0x802c542a


@pytest.fixture
def line(tmp_path):
    with RtuLine(tmp_path / "port", [1, 2, 3]) as line:
        line.put(1, 0, -5)
        line.put(2, 0, 3)
        yield line


def with_sensor(line, **keys):
    return configuration(pushed(), devices=[line.entry("sensor", 1, read=READ_FORCE, **keys)])


def test_several_units_take_turns_on_a_line(line, start_daemon):
    daemon = start_daemon(configuration(pushed(), pushed("y", "other/force"), devices=[
        line.entry("sensor", 1, read=READ_FORCE), line.entry("other", 2, read=READ_FORCE),
        line.entry("drive", 3, write=WRITE_MOTION)]))
    daemon.wait_for("y/admittance/measuredTorque", 3)
    wait_until(lambda: to_registers(0.01) < line.registers(3, 12, 2) < to_registers(1))
    daemon.stop()
    assert set(line.requests) >= {(1, 3), (2, 3), (3, 16)}
    assert (line.collisions, line.registers(3, 12, 2)) == (0, [0, 0])
    assert "device " not in daemon.log


def test_the_port_gets_its_format_and_is_raw(line, start_daemon):
    line.units[1].setValues(3, 0, [0x0d11, 0x130a])
    config = with_sensor(line, baud=250000, parity="odd", stopBits=2)
    config["devices"][0]["read"] = [{"name": "force", "address": 0, "type": "uint32"}]
    start_daemon(config).wait_for(FORCE, 0x0d11130a)
    flags, speed = struct.unpack("8xI28xI", fcntl.ioctl(line.port.slave, TCGETS2, bytes(44)))
    assert speed == 250000 and flags & termios.PARODD and flags & termios.CSTOPB


def test_a_bad_reply_is_named_and_the_unit_recovers(line, start_daemon):
    cases = [
        (lambda reply: b"", "no whole reply came within 100ms"),
        (lambda reply: reply[:-3], "no whole reply came within 100ms"),
        (lambda reply: reply[:-1] + bytes([reply[-1] ^ 1]), "the CRC is wrong"),
        (lambda reply: with_crc(b"\x07" + reply[1:-2]), "the unit id is 7, not 1"),
        (lambda reply: with_crc(b"\x01\x04" + reply[2:-2]), "the function code is 4, not 3"),
        (lambda reply: with_crc(b"\x01\x03\x02\0\0"), "the byte count is 2, not 4"),
        (lambda reply: with_crc(b"\x01\x83\x40"), "it answered with exception 64")]
    daemon = start_daemon(with_sensor(line, timeout="100ms"))
    daemon.wait_for(FORCE, -5)
    for mangle, cause in cases:
        line.mangle = lambda unit, reply: mangle(with_crc(reply[:3] + struct.pack(">f", 99)))
        wait_until(lambda: cause in (condition(daemon)["cause"] or ""), cause)
        assert daemon.get(FORCE) == -5
        line.mangle = lambda unit, reply: reply
        wait_until(lambda: condition(daemon)["state"] == "working", "the recovery")


def test_noise_and_a_strangers_reply_are_passed_over(line, start_daemon):
    line.mangle = lambda unit, reply: with_crc(b"\x07\x03\x04\x7f\0\0\0") + reply + b"\0\xff"
    daemon = start_daemon(with_sensor(line))
    wait_until(lambda: condition(daemon)["readings"] > 5, "some polls")
    assert (daemon.get(FORCE), condition(daemon)["lost"]) == (-5, 0)


def test_a_late_reply_is_not_taken_for_the_next_requests(line, start_daemon):
    def be_late_once(unit, reply):
        line.mangle = lambda unit, reply: reply
        time.sleep(1.5)
        return with_crc(reply[:3] + struct.pack(">f", 99))

    line.mangle = be_late_once
    config = with_sensor(line, timeout="1s")
    config["axes"][0]["supervision"]["maxForce"] = 50
    daemon = start_daemon(config)
    daemon.wait_for(FORCE, -5)
    assert (daemon.get("x/state"), line.collisions) == (RUNNING, 0)


def test_a_dead_unit_faults_only_its_own_axis(line, start_daemon):
    daemon = start_daemon(configuration(
        pushed(watchdog=SHORT_WATCHDOG), pushed("y", "other/force"),
        devices=[line.entry("sensor", 1, read=READ_FORCE, timeout="100ms"),
                 line.entry("other", 2, read=READ_FORCE)]))
    daemon.wait_for("x/state", RUNNING)
    line.mangle = lambda unit, reply: reply * (unit != 1)
    daemon.wait_for("x/state", FAULTED)
    line.put(2, 0, 4)
    daemon.wait_for("y/admittance/measuredTorque", 4)
    assert (daemon.get("y/state"), condition(daemon, 1)["outages"]) == (RUNNING, 0)


def test_an_adapter_that_is_unplugged_and_returns(line, start_daemon):
    daemon = start_daemon(with_sensor(line))
    daemon.wait_for(FORCE, -5)
    line.is_plugged_in = False
    daemon.wait_for_log("the port has gone; its adapter may be unplugged")
    wait_until(lambda: "/dev/serial/by-id" in condition(daemon)["cause"], "the hint")
    line.put(1, 0, -1)
    line.is_plugged_in = True
    daemon.wait_for(FORCE, -1)


def test_probe_reads_a_unit_but_leaves_a_daemons_line_alone(line, start_daemon):
    words = ["probe", "modbus-rtu", line.port.link, "unit=2", "timeout=30s", "-d", "50ms",
             "read=[{name: f, address: 0}]"]
    assert json.loads(admitctl(*words, "--json").stdout)["values"] == {"f": 3}
    start_daemon(with_sensor(line)).wait_for(FORCE, -5)
    done = admitctl(*words, check=False)
    assert done.returncode == 1 and "the port is in use" in done.stdout


def test_a_file_that_is_no_port_is_left_as_it_was(tmp_path):
    (tmp_path / "notes").write_text("mine")
    done = admitctl("probe", "modbus-rtu", tmp_path / "notes", "-d", "1ms", check=False)
    assert "it is not a serial port" in done.stdout and os.path.getsize(tmp_path / "notes") == 4
