import asyncio
import contextlib
import ctypes
import math
import os
import resource
import socket
import struct
from pathlib import Path

import pytest

from harness import (FAULTED, FORCE, POSITION, RUNNING, VELOCITY, WAITING, axis,
                     configuration, free_port, run, wait_until)
from modbus_device import (FORMATS, READ_HOLDING, READ_INPUT, REGISTER_COUNT, WRITE, Device, answer,
                           garble, refuse, stay_silent, to_registers, trickle)

STALE_INPUT, SHUTDOWN, DRIVE_ELSEWHERE = 1, 8, 10
READ_FORCE = [{"name": "force", "address": 0}]
WRITE_MOTION = [{"signal": POSITION, "address": 10}, {"signal": VELOCITY}]
SHORT_WATCHDOG = {"timeout": "1s"}


@pytest.fixture
def make_device():
    with contextlib.ExitStack() as cleanup:
        yield lambda *host: cleanup.enter_context(contextlib.closing(Device(*host)))


@pytest.fixture
def device(make_device):
    device = make_device()
    device.put(0, -5)
    return device


def pushed(name="x", force="sensor/force", connect=(), **changes):
    """An axis that starts as soon as its devices answer."""
    return axis(name, **{"startPosition": 0.25, "source": "none", **changes},
                connect={"admittance/measuredTorque": force, **dict(connect)})


def with_sensor(device, watchdog=None, **keys):
    return configuration(pushed(watchdog=watchdog or {"timeout": "60s"}),
                         devices=[device.entry("sensor", **{"read": READ_FORCE, **keys})])


def wait_for_requests(device, count):
    goal = len(device.requests) + count
    wait_until(lambda: len(device.requests) >= goal, f"{count} more requests")


def wait_for_motion(device):
    wait_until(lambda: device.number(12) == pytest.approx(5 / 80), "the terminal velocity")


@pytest.mark.parametrize("order", ["ABCD", "CDAB", "BADC", "DCBA"])
def test_every_type_is_read_and_written_with_its_scale(device, start_daemon, order):
    counts = {"float32": 1234.5677490234375, "float64": -math.pi, "int16": -12345, "uint16": 54321,
              "int32": -123456789, "uint32": 3123456789}
    reads, writes, axes = [], [], []
    for index, (kind, count) in enumerate(counts.items()):
        device.put(10 * index, count, kind, order, READ_INPUT)
        reads.append({"name": kind, "address": 10 * index, "table": "input", "type": kind,
                      "scale": 0.125})
        writes.append({"signal": f"{kind}/admittance/measuredTorque", "address": 10 * index,
                       "type": kind, "scale": 0.125})
        axes.append(pushed(kind, f"sensor/{kind}"))
    assert set(counts) == set(FORMATS)
    daemon = start_daemon(configuration(*axes, devices=[
        device.entry("sensor", unit=17, wordOrder=order, read=reads, write=writes)]))
    for index, (kind, count) in enumerate(counts.items()):
        daemon.wait_for(f"{kind}/admittance/measuredTorque", count / 8)
        expected = to_registers(count, kind, order)
        wait_until(lambda: device.registers(10 * index, len(expected)) == expected, kind)
    assert {request.unit for request in device.requests} == {17}
    assert "device sensor" not in daemon.log


def test_neighbours_share_a_request_and_gaps_are_left_alone(device, start_daemon):
    reads = READ_FORCE + [
        {"name": "apart", "address": 5}, {"name": "next", "address": 2},
        {"name": "inside", "address": 2, "type": "uint16"},
        {"name": "other", "address": 7, "table": "input"}]
    reads += [{"name": f"wide{i}", "address": 100 + 4 * i, "type": "float64"} for i in range(40)]
    writes = [{"signal": POSITION, "address": 500 + 4 * i, "type": "float64"} for i in range(31)]
    start_daemon(with_sensor(device, read=reads, write=writes + WRITE_MOTION + [
        {"signal": "x/tick", "address": 15}]))
    wait_for_motion(device)
    wait_for_requests(device, 20)
    assert device.spans() == {
        (READ_HOLDING, 0, 4), (READ_HOLDING, 5, 2), (READ_HOLDING, 100, 124),
        (READ_HOLDING, 224, 36), (READ_INPUT, 7, 2),
        (WRITE, 10, 4), (WRITE, 15, 2), (WRITE, 500, 120), (WRITE, 620, 4)}


def test_the_values_of_one_poll_reach_one_tick(device, start_daemon):
    async def count_polls_slowly(request, reply, client):
        if request.address == 50:
            for address in (0, 50):
                device.put(address, len(device.requests))
            await asyncio.sleep(0.005)
        client.write(reply)

    device.put(50, -5)
    device.behaviour = count_polls_slowly
    daemon = start_daemon(configuration(
        pushed(), pushed("y", "sensor/twin"), sharedMemory={"enable": True},
        devices=[device.entry("sensor", read=READ_FORCE + [{"name": "twin", "address": 50}])]))
    seen = set()
    with daemon.client() as client:
        def compare():
            client.read()
            assert client[FORCE] == client["y/admittance/measuredTorque"]
            seen.add(client[FORCE])
            return len(seen) > 40
        wait_until(compare)


def test_after_a_late_reply_the_others_match_their_own_requests(device, start_daemon):
    async def answer_late(request, reply, client):
        await asyncio.sleep(1.5)
        client.write(reply)

    device.put(50, 7)
    daemon = start_daemon(with_sensor(device, timeout="1s",
                                      read=READ_FORCE + [{"name": "other", "address": 50}]))
    daemon.wait_for(FORCE, -5)
    device.next_behaviours.append(answer_late)
    daemon.wait_for_log("device sensor works again")
    assert "no whole reply came within 1s" in daemon.log
    for force in (-1, -2, -3):
        device.put(0, force)
        daemon.wait_for(FORCE, force)
    assert (device.connections, daemon.get("x/state")) == (2, RUNNING)


@pytest.mark.parametrize("behaviour, cause, reconnects", [
    (stay_silent, "no whole reply came within 400ms", True),
    (trickle, "no whole reply came within 400ms", True),
    (garble, "its reply does not fit the request", True),
    (refuse(4), "it answered with exception 4", False)],
    ids=["silent", "trickling", "garbled", "exception"])
def test_a_failing_device_is_a_fault_until_cleared(device, start_daemon, behaviour, cause,
                                                   reconnects):
    daemon = start_daemon(with_sensor(device, SHORT_WATCHDOG, timeout="400ms"))
    daemon.wait_for("x/state", RUNNING)
    device.behaviour = behaviour
    daemon.wait_for("x/state", FAULTED)
    assert (daemon.get("x/fault"), daemon.get(VELOCITY)) == (STALE_INPUT, 0)
    assert daemon.ctl("clear", "x", check=False).returncode == 1
    assert (device.connections > 1) == reconnects

    device.behaviour = answer
    daemon.wait_for_log("device sensor works again")
    assert daemon.log.count(f"is failing: reading holding registers 0 to 1: {cause}") == 1
    assert daemon.get("x/state") == FAULTED
    daemon.ctl("clear", "x")
    daemon.wait_for("x/state", RUNNING)


def test_a_device_may_come_late_and_restart(device, start_daemon):
    device.switch_off()
    daemon = start_daemon(with_sensor(device))
    daemon.wait_for_log("cannot connect: Connection refused")
    assert daemon.get("x/state") == WAITING
    for force in (-1, -2, -3):
        device.put(0, force)
        device.switch_on()
        daemon.wait_for(FORCE, force)
        device.switch_off()
    device.switch_on()
    daemon.wait_for_log("device sensor works again")
    assert daemon.get("x/state") == RUNNING


def test_a_flapping_device_does_not_flood_the_log(device, start_daemon):
    device.next_behaviours = [refuse(6), answer] * 50
    daemon = start_daemon(with_sensor(device, period="1ms"))
    daemon.wait_for_log("has failed and recovered")
    assert daemon.log.count("device sensor") < 10


def test_a_dead_device_faults_only_its_own_axes(device, make_device, start_daemon):
    other = make_device()
    daemon = start_daemon(configuration(
        pushed(watchdog=SHORT_WATCHDOG), pushed("y", "other/force", watchdog=SHORT_WATCHDOG),
        devices=[device.entry("sensor", read=READ_FORCE), other.entry("other", read=READ_FORCE)]))
    daemon.wait_for("x/state", RUNNING)
    device.behaviour = stay_silent
    daemon.wait_for("x/state", FAULTED)
    other.put(0, 3)
    daemon.wait_for("y/admittance/measuredTorque", 3)
    assert daemon.get("y/state") == RUNNING


@pytest.mark.parametrize("value", [math.nan, math.inf])
def test_a_force_that_is_no_number_faults_only_its_own_axis(device, start_daemon, value):
    daemon = start_daemon(configuration(
        pushed(watchdog=SHORT_WATCHDOG), pushed("y", "sensor/other", watchdog=SHORT_WATCHDOG),
        devices=[device.entry("sensor", read=READ_FORCE + [{"name": "other"}])]))
    daemon.wait_for("x/state", RUNNING)
    device.put(0, value)
    daemon.wait_for("x/state", FAULTED)
    assert (daemon.get("x/fault"), daemon.get("y/state")) == (STALE_INPUT, RUNNING)
    daemon.wait_for_log("device sensor: force is not a finite number")


def test_a_waiting_axis_writes_only_its_status_and_setpoints_precede_valid(device, start_daemon):
    device.put(2, math.nan)
    device.put(8, 0xffff, "uint16")
    daemon = start_daemon(configuration(
        pushed(connect={"admittance/referencePVA/position": "sensor/position"}),
        devices=[device.entry("sensor", read=READ_FORCE + [{"name": "position"}],
                              write=[{"signal": "x/status", "address": 8}, *WRITE_MOTION,
                                     {"signal": "x/tick"}])]))
    wait_for_requests(device, 20)
    assert daemon.get("x/state") == WAITING
    assert device.spans() == {(READ_HOLDING, 0, 4), (WRITE, 8, 1)}
    assert device.registers(8)[0] & 3 == 0

    device.put(0, 0)
    device.put(2, 0.375)
    wait_until(lambda: device.registers(8)[0] & 3 == 3, "valid and running")
    first = next(request for request in device.requests if request.function == WRITE
                 and (request.address == 10 or request.data[1] & 1))
    assert (first.address, struct.unpack(">ff", first.data[:8])) == (10, (0.375, 0))


@pytest.mark.parametrize("behaviour", [answer, refuse(2, [READ_HOLDING])],
                         ids=["readable", "write-only"])
def test_a_drive_that_is_only_written_must_answer_before_the_start(device, make_device,
                                                                   start_daemon, behaviour):
    drive = make_device()
    drive.behaviour = refuse(11)
    daemon = start_daemon(configuration(pushed(watchdog=SHORT_WATCHDOG), devices=[
        device.entry("sensor", read=READ_FORCE), drive.entry("drive", write=WRITE_MOTION)]))
    daemon.wait_for(FORCE, -5)
    wait_for_requests(drive, 10)
    assert (daemon.get("x/state"), drive.spans()) == (WAITING, {(READ_HOLDING, 10, 2)})
    drive.behaviour = behaviour
    wait_for_motion(drive)
    drive.behaviour = refuse(4)
    daemon.wait_for("x/fault", STALE_INPUT)


@pytest.mark.parametrize("function", [READ_HOLDING, WRITE])
def test_half_a_poll_is_a_fault_and_the_ramp_to_rest_is_still_sent(device, start_daemon, function):
    daemon = start_daemon(with_sensor(device, SHORT_WATCHDOG, write=WRITE_MOTION))
    wait_for_motion(device)
    device.behaviour = refuse(4, [function])
    daemon.wait_for("x/state", FAULTED)
    wait_until(lambda: device.number(12) == 0, "rest")


def test_a_drive_that_comes_back_gets_no_position_until_a_reset(device, start_daemon):
    daemon = start_daemon(with_sensor(
        device, SHORT_WATCHDOG, write=[*WRITE_MOTION, {"signal": "x/valid"}]))
    wait_for_motion(device)
    device.switch_off()
    daemon.wait_for("x/state", FAULTED)
    left_at = device.number(10)
    assert daemon.get(POSITION) > left_at + 0.01
    device.put(0, 0)
    device.switch_on()
    wait_until(lambda: device.number(12) == 0, "rest")
    wait_for_requests(device, 10)
    assert (device.number(10), device.registers(14)) == (left_at, [0])

    daemon.ctl("clear", "x")
    daemon.wait_for("x/fault", DRIVE_ELSEWHERE)
    assert (device.number(10), device.registers(14)) == (left_at, [0])
    assert "reset brings the setpoint to the drive" in daemon.ctl("status").stdout

    daemon.wait_for("x/state", FAULTED)
    daemon.ctl("reset", "x")
    wait_until(lambda: device.registers(14) == [1], "valid")
    assert device.number(10) == pytest.approx(left_at, abs=1e-3)


def test_an_address_that_the_device_lacks_is_named(device, start_daemon):
    daemon = start_daemon(with_sensor(device, read=[{"name": "force", "address": REGISTER_COUNT}]))
    daemon.wait_for_log("registers 1000 to 1001: it answered with exception 2 (Illegal data")
    assert daemon.get("x/state") == WAITING


def test_a_write_after_a_slow_one_carries_a_new_tick(device, start_daemon):
    daemon = start_daemon(with_sensor(device, write=[{"signal": "x/tick", "address": 10},
                                                     {"signal": "x/tick", "address": 20}]))
    daemon.wait_for("x/state", RUNNING)

    async def dawdle(request, reply, client):
        await asyncio.sleep(0.3 if request.address == 10 else 0)
        client.write(reply)

    device.behaviour = dawdle
    wait_for_requests(device, 7)
    recent = device.requests[-4:]
    first, second = next(pair for pair in zip(recent, recent[1:]) if pair[0].address == 10)
    assert second.address == 20 and second.data > first.data


@contextlib.contextmanager
def frozen_tick(daemon):
    seize, interrupt, detach, any_child = 0x4206, 0x4207, 17, 0x40000000
    thread = next(int(task.name) for task in Path(f"/proc/{daemon.process.pid}/task").iterdir()
                  if "tick" in (task / "comm").read_text())
    ptrace = ctypes.CDLL(None).ptrace
    if ptrace(seize, thread, None, None) != 0:
        pytest.skip("tracing a child is not permitted here")
    try:
        ptrace(interrupt, thread, None, None)
        os.waitpid(thread, any_child)
        yield
    finally:
        ptrace(detach, thread, None, None)


def test_nothing_is_written_while_the_tick_is_stuck(device, start_daemon):
    daemon = start_daemon(with_sensor(device, timeout="500ms", write=WRITE_MOTION))
    wait_for_motion(device)
    with frozen_tick(daemon):
        daemon.wait_for_log("the tick has stopped advancing")
        since = len(device.requests)
        wait_for_requests(device, 2)
        assert device.spans(since) == {(READ_HOLDING, 0, 2)}
    wait_until(lambda: (WRITE, 10, 4) in device.spans(since), "writes to resume")


def test_saturation_is_logged_and_never_wraps(device, start_daemon):
    daemon = start_daemon(with_sensor(device, write=[
        {"signal": FORCE, "address": 10, "type": "int16", "scale": 1e-6}]))
    daemon.wait_for_log("which does not fit int16 at scale 1e-06, so the nearest value is written")
    wait_for_requests(device, 10)
    assert (device.registers(10), daemon.log.count("does not fit")) == ([0x8000], 1)


def test_a_position_that_saturates_is_not_valid(device, start_daemon):
    daemon = start_daemon(with_sensor(device, write=[
        {"signal": POSITION, "address": 10, "type": "int16", "scale": 1e-5},
        {"signal": "x/valid"}]))
    daemon.wait_for_log("which does not fit int16 at scale 1e-05, so it is not valid")
    daemon.wait_for("x/fault", DRIVE_ELSEWHERE)
    wait_for_requests(device, 4)
    assert 25000 < device.registers(10)[0] <= 32767 and device.registers(11) == [0]


def test_the_wrong_word_order_is_named(device, start_daemon):
    device.put(0, 10.1, order="CDAB")
    start_daemon(with_sensor(device)).wait_for_log("its word order is probably not ABCD")


def test_a_drive_gets_the_setpoint_at_rest_however_long_its_period(device, make_device,
                                                                   start_daemon):
    drive = make_device()
    daemon = start_daemon(configuration(pushed(), devices=[
        device.entry("sensor", read=READ_FORCE),
        drive.entry("drive", period="50s",
                    write=WRITE_MOTION + [{"signal": "x/state"}, {"signal": "x/fault"}])]))
    wait_until(lambda: daemon.get(POSITION) > 0.26, "motion")
    daemon.stop()
    assert drive.number(10) > 0.26
    assert (drive.number(12), drive.registers(14, 2)) == (0, [FAULTED, SHUTDOWN])


def test_a_hanging_device_does_not_hold_up_the_exit(device, start_daemon):
    daemon = start_daemon(with_sensor(device, timeout="60s", write=WRITE_MOTION))
    wait_for_motion(device)
    device.behaviour = stay_silent
    wait_until(lambda: daemon.get("x/inputAge") > 0.2, "the hang")
    daemon.process.terminate()
    daemon.process.wait(20)
    assert "device sensor has not confirmed the last setpoints" in daemon.log


def test_a_host_name(device, start_daemon):
    start_daemon(with_sensor(device, address=f"localhost:{device.port}")).wait_for(FORCE, -5)


def test_an_ipv6_address(make_device, start_daemon):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("no IPv6 loopback here")
    start_daemon(with_sensor(make_device("::1"))).wait_for("x/state", RUNNING)


FAKE_RESOLVER = """
#include <dlfcn.h>
#include <netdb.h>
#include <unistd.h>
int getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                struct addrinfo **found)
{
    while (*host == 's' && !(hints->ai_flags & AI_NUMERICHOST))
        pause();
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    return *host == '1' ? real(host, port, hints, found) : EAI_NONAME;
}
"""


def test_a_look_up_that_hangs_or_fails_delays_nobody(device, start_daemon, tmp_path):
    resolver = tmp_path / "resolver.so"
    run("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-xc", "-", "-o", resolver, input=FAKE_RESOLVER)
    config = with_sensor(device)
    config["devices"] += [{"name": name, "address": f"{name}.invalid", "read": READ_FORCE}
                          for name in ("slow", "unknown")]
    daemon = start_daemon(config, env={**os.environ, "LD_PRELOAD": str(resolver),
                                       "ASAN_OPTIONS": "verify_asan_link_order=0"})
    daemon.wait_for("x/state", RUNNING)
    daemon.wait_for_log("device slow (slow.invalid) is failing: the look-up of its name has had no")
    daemon.wait_for_log("device unknown (unknown.invalid) is failing: its name cannot be looked up")
    daemon.stop()


def test_it_reconnects_while_clients_hold_every_low_descriptor(device, start_daemon):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if most < 4096:
        pytest.skip("too few descriptors are allowed here")
    resource.setrlimit(resource.RLIMIT_NOFILE, (4096, most))
    port = free_port()
    daemon = start_daemon({**with_sensor(device), "modbus": {"listen": port, "maxClients": 2000}})
    daemon.wait_for(FORCE, -5)
    with contextlib.ExitStack() as clients:
        for _ in range(1100):
            clients.enter_context(socket.create_connection(("127.0.0.1", port)))
        wait_until(lambda: len(os.listdir(f"/proc/{daemon.process.pid}/fd")) > 1100, "the clients")
        device.next_behaviours.append(garble)
        daemon.wait_for_log("device sensor works again")
