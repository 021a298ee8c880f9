"""Modbus devices and gateways as they are in the field."""

import asyncio
import contextlib
import time

import pytest

from harness import FORCE, POSITION, RUNNING, admitctl, configuration, wait_until
from mock_device import condition
from modbus_device import READ_HOLDING, WRITE, WRITE_ONE, Device, answer, refuse
from test_devices import READ_FORCE, WRITE_MOTION, pushed, with_sensor


@pytest.fixture
def device():
    with contextlib.closing(Device()) as device:
        device.put(0, -5)
        yield device


def bumping(offset, function, by=1):
    async def behaviour(request, reply, client):
        changed = bytearray(reply)
        changed[offset] = (changed[offset] + by * (request.function == function)) % 256
        client.write(changed)
    return behaviour


@pytest.mark.parametrize("behaviour, field", [
    (bumping(1, READ_HOLDING), "the transaction id is "),
    (bumping(3, READ_HOLDING), "the protocol id is 1, not 0"),
    (bumping(5, READ_HOLDING), "the length is 8, not 7"),
    (bumping(5, READ_HOLDING, -1), "the length is 6, not 7"),
    (bumping(5, READ_HOLDING, -4), "the length is 3, not 7"),
    (bumping(6, READ_HOLDING), "the unit id is 2, not 1; if a gateway does that, set anyUnit"),
    (bumping(7, READ_HOLDING), "the function code is 4, not 3"),
    (bumping(8, READ_HOLDING), "the byte count is 5, not 4"),
    (bumping(9, WRITE), "the echoed address is 11, not 10"),
    (bumping(11, WRITE), "the echoed quantity is 5, not 4")], ids=lambda each: str(each)[:24])
def test_a_wrong_field_is_a_bad_poll_and_is_named(device, start_daemon, behaviour, field):
    device.behaviour = behaviour
    daemon = start_daemon(with_sensor(device, write=WRITE_MOTION))
    daemon.wait_for_log(f"its reply does not fit the request: {field}")
    assert condition(daemon)["lost"] > 0
    assert "echo" in field or (daemon.get(FORCE), daemon.get("x/valid")) == (0, 0)
    device.behaviour = answer


def test_a_gateway_may_answer_with_another_unit_id(device, start_daemon):
    device.behaviour = bumping(6, READ_HOLDING, 254)
    start_daemon(with_sensor(device, anyUnit=True)).wait_for(FORCE, -5)


def test_any_exception_keeps_the_connection(device, start_daemon):
    daemon = start_daemon(with_sensor(device))
    for code in (0, 9, 12, 255):
        device.behaviour = refuse(code)
        wait_until(lambda: f"it answered with exception {code} (see the device's manual)" in (
            condition(daemon)["cause"] or ""), code)
    assert device.connections == 1


@pytest.mark.parametrize("answers_later", [False, True])
def test_a_device_that_is_deaf_after_each_connect_works_with_the_defaults(device, start_daemon,
                                                                          answers_later):
    async def wake_slowly(request, reply, client):
        if time.monotonic() - device.connected_at > 0.07:
            client.write(reply)
        elif answers_later:
            await asyncio.sleep(0.15)
            client.write(reply)

    device.behaviour = wake_slowly
    config = with_sensor(device)
    del config["devices"][0]["timeout"]
    daemon = start_daemon(config)
    daemon.wait_for(FORCE, -5)
    device.switch_off()
    device.put(0, -3)
    device.switch_on()
    daemon.wait_for(FORCE, -3)
    assert "transaction" not in daemon.log


def test_a_device_that_knows_only_fc6(device, start_daemon):
    device.behaviour = refuse(1, [WRITE])
    write = [{"signal": "x/valid", "address": 9},
             {"signal": POSITION, "type": "int16", "scale": 1e-4}, {"signal": "x/tick"}]
    daemon = start_daemon(with_sensor(device, write=write))
    daemon.wait_for_log("if it knows only FC6, set writeFunction: 6")
    daemon.stop()

    since = len(device.requests)
    daemon = start_daemon(with_sensor(device, write=write, writeFunction=6))
    wait_until(lambda: device.registers(10)[0] > 2600, "the motion")
    written = [(each.address, each.count) for each in device.requests[since:]
               if each.function == WRITE_ONE]
    assert {address for address, _ in written} == {9, 10, 11, 12}
    assert 10 in [address for address, _ in written[:written.index((9, 1))]]
    assert "is failing" not in daemon.log
    assert "x/tick is a uint32, which FC6 writes in parts" in admitctl("check", daemon.file).stderr


def behind_a_gateway(device, **keys):
    return configuration(
        pushed(), pushed("y", "other/force"),
        devices=[device.entry("sensor", unit=1, read=READ_FORCE, shareConnection=True, **keys),
                 device.entry("other", unit=2, read=READ_FORCE, shareConnection=True),
                 device.entry("drive", unit=3, write=WRITE_MOTION, shareConnection=True,
                              period="1ms")])


def test_units_behind_a_gateway_share_one_connection(device, start_daemon):
    daemon = start_daemon(behind_a_gateway(device))
    wait_until(lambda: device.number(12) > 0.01, "the motion")
    daemon.wait_for("y/state", RUNNING)
    assert {request.unit for request in device.requests} == {1, 2, 3}
    daemon.stop()
    assert (device.connections, device.number(12)) == (1, 0)
    assert "device " not in daemon.log


def test_a_silent_unit_behind_a_gateway_leaves_the_others_working(device, start_daemon):
    async def lack_unit_1(request, reply, client):
        if request.unit != 1:
            client.write(reply)

    device.behaviour = lack_unit_1
    daemon = start_daemon(behind_a_gateway(device, timeout="20ms"))
    daemon.wait_for_log("device sensor (127.0.0.1")
    wait_until(lambda: device.connections > 2, "new connections")
    device.put(0, -2)
    daemon.wait_for("y/admittance/measuredTorque", -2)
    assert "device other" not in daemon.log
    device.behaviour = answer
    daemon.wait_for(FORCE, -2)


def test_units_that_wait_for_their_turn_do_not_hold_up_the_exit(device, start_daemon):
    async def hang(request, reply, client):
        pass

    device.behaviour = hang
    config = behind_a_gateway(device)
    for entry in config["devices"]:
        entry["timeout"] = "60s"
    daemon = start_daemon(config)
    wait_until(lambda: device.requests, "a request")
    assert {each["state"] for each in daemon.status()["devices"]} == {"connecting"}
    assert len(device.requests) == 1
    daemon.stop()
