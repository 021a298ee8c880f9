"""What check, probe and doctor say of a device's keys and ports. Nothing here opens a device."""

import contextlib
import os

import pytest
import yaml

from harness import ADMITCTL, POSITION, admitctl, axis, configuration, run
from mock_device import Port
from test_doctor import ALONE, alone, findings

READ = [{"name": "fx", "address": 0}]
ATI = {"name": "d", "driver": "ati-rdt", "address": "192.0.2.1"}
ONROBOT, UR = {**ATI, "driver": "onrobot-rdt"}, {**ATI, "driver": "ur-rtde"}
TCP = {**ATI, "driver": "modbus-tcp", "read": READ}
RTU = {**TCP, "driver": "modbus-rtu", "address": "/none"}
ROBOTIQ = {**ATI, "driver": "robotiq-ft", "address": "/none"}


@pytest.fixture
def write(tmp_path):
    def write(*devices, **changes):
        config = configuration(axis(startPosition=0, connect={"admittance/measuredTorque": "d/fx"}),
                               devices=list(devices), **changes)
        (tmp_path / "a.yaml").write_text(yaml.safe_dump(config))
        return tmp_path / "a.yaml"
    return write


@pytest.mark.parametrize("devices, changes, message", [
    ([{**ATI, "rate": 500}], {}, "d/rate: driver ati-rdt has no such key; its own are paces, "),
    ([{**ATI, "read": READ}], {}, "d/read: driver ati-rdt has no such key"),
    ([{**TCP, "baud": 9600}], {}, "d/baud: driver modbus-tcp has no such key"),
    ([{**TCP, "address": "/dev/ttyUSB0"}], {}, "a serial port is for modbus-rtu or robotiq-ft"),
    ([{**TCP, "writeFunction": 7}], {}, "it must be 6 or 16"),
    ([{**TCP, "priority": 80}], {}, "it must be below realtime/priority"),
    ([{**RTU, "address": "COM3"}], {}, "needs the full path of a serial port"),
    ([{**RTU, "unit": 0}], {}, "on a serial line it must be 1 to 247"),
    ([RTU, {**RTU, "name": "e", "parity": "even"}], {}, "e/parity: device d is on the same line"),
    ([RTU, {**ROBOTIQ, "name": "e"}], {}, "e/address: device d has this address already"),
    ([ATI, {**ATI, "name": "e"}], {}, "device d has this address already"),
    ([{**ATI, "countsPerForce": 1}], {}, "give both countsPerForce and countsPerTorque"),
    ([{**ATI, "countsPerForce": 1, "countsPerTorque": 1, "calibrationPort": 1}], {}, "not asked"),
    ([{**ONROBOT, "rate": 300}], {}, "whole milliseconds"),
    ([{**UR, "rate": 200}], {}, "it must divide the robot's cycle"),
    ([{**UR, "rate": 5}], {}, "d/timeout: it must span two readings"),
    ([{**UR, "write": [{"signal": POSITION}]}], {}, "it needs six positions"),
    ([{**UR, "write": [{"signal": "x/valid"}] * 6}], {}, "x/valid is not a position setpoint"),
    ([{**UR, "write": [{"signal": POSITION, "scale": 2}] * 6}], {}, "takes a signal alone"),
    ([{**ATI, "paces": True}], {}, "d/paces: it needs clock: input"),
    ([{**ATI, "paces": True}, {**UR, "name": "e", "paces": True}], {"clock": "input"},
     "device d paces the tick already"),
    ([ROBOTIQ], {"clock": "input"}, "period: device d paces the tick, and its readings are 10 ms"),
    ([TCP], {"clock": "input"}, "nor a device that streams")],
    ids=lambda each: each[:30] if isinstance(each, str) else "")
def test_check_refuses(write, devices, changes, message):
    done = admitctl("check", write(*devices, **changes), check=False)
    assert done.returncode == 1 and message in done.stderr


@pytest.mark.parametrize("device, warning", [
    (ONROBOT, "may not be those of its stream"),
    ({**UR, "firstRegister": 0}, "a fieldbus holds registers 0 to 23")])
def test_check_warns(write, device, warning):
    assert warning in admitctl("check", write(device)).stderr


@pytest.mark.parametrize("words, message", [
    (["robotic-ft", "/none"], "robotiq-ft"),
    (["robotiq-ft", "/none", "baud=9600"], "baud: driver robotiq-ft has no such key"),
    (["robotiq-ft", "/none", "9600"], "'9600' is not KEY=VALUE"),
    (["modbus-rtu", "/none", "write=[{signal: x/valid, address: 0}]"], "probe never writes"),
    (["modbus-rtu", "/none", "-d", "0"], "--duration must be above 0")])
def test_probe_refuses(words, message):
    done = admitctl("probe", *words, check=False)
    assert done.returncode == 2 and message in done.stderr and "probe:7" not in done.stderr


@pytest.fixture
def doctor(write, tmp_path):
    def examine(address, *wrapper):
        return findings(run(*wrapper, ADMITCTL, "--runtime-dir", tmp_path, "doctor", "-d", "1ms",
                            write({**ROBOTIQ, "address": str(address)}), check=False))
    return examine


@pytest.fixture
def port(tmp_path):
    with contextlib.ExitStack() as cleanup:
        port = Port(tmp_path / "port")
        cleanup.callback(port.unplug)
        yield port


def test_doctor_looks_at_a_ports_permissions(doctor, port, tmp_path):
    assert doctor(tmp_path / "absent")["serial port"][0] == "PROBLEM"
    assert doctor(tmp_path)["serial port"] == ("PROBLEM", f"{tmp_path} is not a serial port")
    assert doctor(port.link)["serial port"][0] == "ok"
    ordinary = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    for mode, remedy in (0o060, "Join the group"), (0, "udev rule"):
        port.link.chmod(mode)
        mark, text = doctor(port.link, *ordinary)["serial port"]
        assert mark == "PROBLEM" and remedy in text


@alone
@pytest.mark.parametrize("milliseconds, mark", [(16, "advice"), (1, "ok")])
def test_doctor_knows_the_ftdi_latency_timer(doctor, port, tmp_path, milliseconds, mark):
    folder = tmp_path / "tty" / port.link.resolve().name / "device"
    folder.mkdir(parents=True)
    (folder / "latency_timer").write_text(f"{milliseconds}\n")
    found = doctor(port.link, *ALONE, "sh", "-c", 'mount --bind "$0" /sys/class/tty && exec "$@"',
                   tmp_path / "tty")["FTDI latency"]
    assert found[0] == mark and f" {milliseconds} ms" in found[1]
