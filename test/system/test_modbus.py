"""The Modbus server as a PLC meets it: real clients, who may write, and faults from the field."""

import os
import re
import struct
import time
from pathlib import Path

import pymodbus
import pytest
import yaml
from pymodbus.client import ModbusTcpClient

from harness import (BUILD, FAULTED, IDLE, PATIENCE, REQUIRE_ALL, ROOT, RUNNING, WAITING, admitctl,
                     axis, configuration, run, wait_until)
from modbus_client import (ACTUATOR, CLEAR_FAULT, CONTROL, ECHO, FAULT, FORCE, HEARTBEAT, POSITION,
                           REFERENCE, RUN, STATE, STATUS, VELOCITY, WARNINGS, Client, cycles,
                           exchange_pdu, frame, serve, write_pdu)

# Debian 12 has pymodbus 3.0, whose calls differ in two places from those of later releases.
OLD_PYMODBUS = pymodbus.__version__.startswith("3.0.")
TERMINAL_VELOCITY = pytest.approx(-5 / 80, rel=1e-4)


def placed(**changes):
    return axis(startPosition=0, **changes)


def start_pushing(client):
    wait_until(lambda: client.push(5) == TERMINAL_VELOCITY, "the terminal velocity")


def wait_for_ticks(client, count):
    first = client.read(2, "I")
    wait_until(lambda: client.read(2, "I") >= first + count, f"{count} ticks")


@pytest.mark.parametrize("order", ["ABCD", "CDAB", "BADC", "DCBA"])
def test_pymodbus_runs_an_axis_in_each_word_order(start_daemon, order):
    def words(value):
        big = struct.pack(">f", value)
        return list(struct.unpack(">HH", bytes(big["ABCD".index(letter)] for letter in order)))

    def number(registers):
        wire = struct.pack(">HH", *registers)
        return struct.unpack(">f", bytes(wire[order.index(letter)] for letter in "ABCD"))[0]

    daemon = serve(start_daemon, modbus={"wordOrder": order})
    with ModbusTcpClient("127.0.0.1", port=daemon.port, timeout=PATIENCE) as client:
        def cycle(force):
            return client.readwrite_registers(
                read_address=STATUS, read_count=6, write_address=CONTROL,
                **{"write_registers" if OLD_PYMODBUS else "values": [RUN, 1, *words(force)]}
            ).registers

        assert client.read_input_registers(10, count=2).registers == words(123.456)
        client.write_registers(REFERENCE, words(0.3))
        wait_until(lambda: cycle(0)[0] & 1, "a valid setpoint")
        assert cycle(0)[2:4] == words(0.3)
        wait_until(lambda: number(cycle(5)[4:]) == TERMINAL_VELOCITY)
        assert client.read_holding_registers(FORCE, count=2).registers == words(5)
    assert daemon.get("x/warnings") == 0


def test_pymodbus_uses_bits_masks_the_echo_and_any_unit(start_daemon):
    daemon = serve(start_daemon, placed(), placed(name="y"))
    with ModbusTcpClient("127.0.0.1", port=daemon.port, timeout=PATIENCE) as client:
        for unit in (0, 1, 247, 255):
            client.write_register(HEARTBEAT, unit, slave=unit)
            assert client.read_holding_registers(HEARTBEAT, count=1, slave=unit).registers == [unit]
        client.write_coil(16, True)
        wait_until(lambda: client.read_discrete_inputs(16, count=2).bits[:2] == [True, True])
        assert (daemon.get("x/state"), daemon.get("y/state")) == (WAITING, RUNNING)
        client.write_coils(0, [True, False, False, True])
        client.mask_write_register(address=CONTROL, and_mask=0xfff7, or_mask=0)
        assert client.read_coils(0, count=4).bits[:4] == [True, False, False, False]
        daemon.wait_for("x/state", RUNNING)
        echo = client.diag_query_data(0xbeef if OLD_PYMODBUS else b"\xbe\xef", slave=1)
        assert list(echo.message) == ([0xbeef] if OLD_PYMODBUS else [0xbe, 0xef])
        assert client.write_register(STATUS, 0).exception_code == 2


@pytest.mark.parametrize("order, flags", [("ABCD", ["-B"]), ("CDAB", [])])
def test_mbpoll_runs_an_axis(start_daemon, order, flags):
    daemon = serve(start_daemon, placed(), modbus={"wordOrder": order})

    def mbpoll(kind, address, *values):
        done = run("mbpoll", "-1", "-0", "-o", 10, *flags, "-p", daemon.port, "-t", kind, "-r",
                   address, "127.0.0.1", *values)
        return None if values else float(re.search(rf"\[{address}\]:\s*(\S+)", done.stdout)[1])

    assert (mbpoll("3:float", 10), mbpoll("4:int", 4)) == (123.456, 1000)
    mbpoll("4:float", FORCE, 5)
    mbpoll("0", 0, 1)
    wait_until(lambda: mbpoll("4:float", VELOCITY) == TERMINAL_VELOCITY)
    assert mbpoll("1", 1) == 1
    mbpoll("4", CONTROL, 0)
    wait_until(lambda: mbpoll("4", STATE) == IDLE)


def test_a_port_in_use_is_refused_and_the_first_daemon_goes_on(start_daemon, make_daemon):
    first = serve(start_daemon)
    second = make_daemon(configuration(modbus={"listen": first.port}))
    done = run(*second.command, check=False)
    assert done.returncode == 1 and f"cannot listen on 127.0.0.1 port {first.port}" in done.stderr
    client = Client(first.port)
    assert client.is_served()
    first.stop()
    assert Client(first.start().port).is_served()


def test_the_header_follows_reloads(start_daemon):
    daemon = serve(start_daemon)
    client = Client(daemon.port)
    generation, first_hash = client.read(8), client.read(12, "I")
    assert f"hash {first_hash:08x}" in admitctl("check", daemon.file).stdout
    daemon.ctl("set", "x/admittance/massLookup/y", 3)
    assert client.read(8) == generation + 1 and client.read(12, "I") != first_hash
    assert not client.read(9) & 2
    daemon.write("nonsense")
    daemon.ctl("reload", check=False)
    assert client.read(9) & 2


def test_the_servers_thread_gets_its_priority(start_daemon):
    daemon = serve(start_daemon, modbus={"priority": 7})
    if "not real-time" in daemon.log and not REQUIRE_ALL:
        pytest.skip("real time is not granted here")
    thread, = (int(task.name) for task in Path(f"/proc/{daemon.process.pid}/task").iterdir()
               if (task / "comm").read_text().strip().endswith("modbus"))
    assert os.sched_getscheduler(thread) & 0xff == os.SCHED_FIFO
    assert os.sched_getparam(thread).sched_priority == 7


def test_hosts_are_told_apart_by_their_address(start_daemon):
    daemon = serve(start_daemon, placed(), placed(name="y"),
                   modbus={"allowWrite": ["127.0.1.0/24"], "allowRead": ["127.0.2.1"]})
    plc, same_host, rival, reader, stranger = (
        Client(daemon.port, f"127.0.{end}") for end in ("1.1", "1.1", "1.2", "2.1", "2.2"))
    stop = write_pdu(CONTROL, bytes(2))
    start_pushing(plc)
    assert (rival.refusal(stop), reader.refusal(stop)) == (6, 1)
    assert not stranger.is_served()
    assert rival.refusal(write_pdu(CONTROL + 100, bytes(2))) is None
    assert reader.read(STATE) == RUNNING
    assert same_host.refusal(stop) is None
    for text in ("another host is in control of axis x", "not in modbus/allowWrite",
                 "refused a connection from 127.0.2.2"):
        daemon.wait_for_log(text)


def test_a_stopped_plcs_zeros_are_a_ramp_to_rest_and_no_demand(start_daemon):
    client = Client(serve(start_daemon, placed(actuator=ACTUATOR)).port)
    client.write(1004, "f", 0.2)
    start_pushing(client)
    wait_until(lambda: client.read(1058, "f") == pytest.approx(0.2))
    velocities = []

    def writes_zeros():
        velocity, state = client.exchange(CONTROL, bytes(100), VELOCITY, "f46xH")
        velocities.append(velocity)
        return state == IDLE

    wait_until(writes_zeros)
    assert velocities == sorted(velocities) and velocities[-1] == 0
    wait_for_ticks(client, 50)
    assert client.read(1058, "f") == pytest.approx(0.2) and client.read(FAULT) == 0


def test_silence_on_an_open_socket_is_fault_1_until_cleared_and_a_constant_force_is_not(
        start_daemon):
    daemon = serve(start_daemon, placed(watchdog={"timeout": "2s"}))
    client = Client(daemon.port)
    start_pushing(client)
    end = time.monotonic() + 2.5
    wait_until(lambda: client.push(5) and time.monotonic() > end)
    assert client.read(FAULT, "HH") == (0, RUNNING)

    daemon.wait_for("x/state", FAULTED)
    held = client.read(POSITION, "ff")
    assert client.read(FAULT) == 1 and held[1] == 0
    for _ in range(20):
        client.push(5)
        wait_for_ticks(client, 1)
    assert client.read(POSITION, "ff") == held
    client.push(5, RUN | CLEAR_FAULT)
    start_pushing(client)


def test_half_a_force_left_alone_is_fault_1_though_the_heartbeat_goes_on(start_daemon):
    daemon = serve(start_daemon, placed(watchdog={"timeout": "2s"}))
    client = Client(daemon.port)
    client.push(0)
    client.write(FORCE, "H", 0x4121)
    beats = cycles(0)
    wait_until(lambda: client.exchange(HEARTBEAT, struct.pack(">H", next(beats)), STATE, "H")
               == (FAULTED,))
    assert (daemon.get("x/fault"), daemon.get("x/faultDetail")) == (1, -1)
    assert client.read(POSITION, "f") == client.read(FORCE, "f") == 0


@pytest.mark.parametrize("force", [10.1, 5.0])
def test_the_other_word_order_is_named_in_a_warning(start_daemon, force):
    daemon = serve(start_daemon, placed())
    client = Client(daemon.port)
    client.write(FORCE, "HH", *reversed(struct.unpack(">HH", struct.pack(">f", force))))
    daemon.wait_for_log("word order")
    assert client.read(WARNINGS, "I")

    def is_calm():
        client.push(force, 0)
        return client.read(WARNINGS, "I") == 0

    wait_until(is_calm, "the warning to fall")


PACED_LAYOUT = {"registers": [{"signal": signal} for signal in (
    "x/tick", "x/heartbeatEcho", "x/admittance/sensedForce")]}


def pace(client, count):
    """Returns the tick, having checked that it was computed from this very request."""
    tick, *used = client.exchange(CONTROL, struct.pack(">HHf", RUN, count, count / 64), 100, "IHf")
    assert used == [count, count / 64]
    return tick


def test_a_client_at_1_001_ms_has_each_input_used_exactly_once(start_daemon):
    client = Client(serve(start_daemon, placed(), modbus=PACED_LAYOUT, clock="input").port)
    starts, ticks, judged = [], [], 0
    for count in cycles(1.001e-3):
        starts.append(time.monotonic())
        ticks.append(pace(client, count))
        # On a busy machine the client is sometimes so late that the timer rightly steps in.
        if count > 3 and max(time.monotonic() - starts[-2], starts[-1] - starts[-3]) < 2.9e-3:
            assert ticks[-1] == ticks[-2] + 1
            judged += 1
        if judged == 1500:
            break


def test_a_client_that_is_too_fast_is_slowed_and_loses_nothing(start_daemon):
    client = Client(serve(start_daemon, placed(), modbus=PACED_LAYOUT, clock="input").port)
    start, first = time.monotonic(), pace(client, 1)
    counts = range(2, 1000)
    client.socket.sendall(b"".join(
        frame(exchange_pdu(HEARTBEAT, struct.pack(">H", count), 100, 3), count)
        for count in counts))
    ticks, echoes = zip(*(struct.unpack(">IH", client.reply(count)[2:]) for count in counts))
    assert echoes == tuple(counts)
    assert (ticks[-1] - first - 2) * 1e-3 <= 1.01 * (time.monotonic() - start)


def test_a_held_reply_holds_up_no_reader(start_daemon):
    daemon = serve(start_daemon, placed(), clock="input", period="1s")
    plc, reader = Client(daemon.port), Client(daemon.port)
    plc.socket.sendall(b"".join(frame(write_pdu(HEARTBEAT, bytes([0, count])), count)
                                for count in range(1, 30)))

    def sees_a_waiting_pace():
        written, used = reader.read(HEARTBEAT, f"H{2 * (ECHO - HEARTBEAT - 1)}xH")
        return written == used + 1

    wait_until(sees_a_waiting_pace)


def test_when_the_pacing_client_falls_silent_the_watchdog_still_stops_the_axis(start_daemon):
    daemon = serve(start_daemon, placed(watchdog={"timeout": "1s"}), clock="input")
    client = Client(daemon.port)
    assert client.push(5) < 0
    daemon.wait_for("x/state", FAULTED)
    assert client.read(FAULT) == 1 and client.read(VELOCITY, "f") == 0


@pytest.mark.parametrize("kind, scale, fitting, too_far", [
    ("int32", 1e-9, 2, 2.25), ("int32", -1e-9, -2, -2.25), ("int16", 1 / 1024, -32, 32),
    ("uint16", 0.001, -0.0004, -0.0006)])
def test_a_position_that_saturates_is_not_valid_wherever_that_is_read(start_daemon, kind, scale,
                                                                      fitting, too_far):
    own = {"registers": [
        {"signal": "x/status"}, {"signal": "x/valid", "type": "uint16"},
        {"signal": "x/admittance/outputPVA/position", "type": kind, "scale": scale},
        {"signal": "y/admittance/massCoefficient", "type": "int16", "scale": 1e-9}]}
    daemon = serve(start_daemon, axis(), axis("y", startPosition=0), modbus=own)
    client = Client(daemon.port)
    client.write(CONTROL + 100, "H", RUN)
    client.write(CONTROL, "HHf24xf", RUN, 1, 0, fitting)
    wait_until(lambda: client.read(STATE) == RUNNING)
    client.write(CONTROL, "H", 0)
    daemon.wait_for("x/state", IDLE)

    def valid_bits_at(position):
        client.write(REFERENCE, "f", position)
        daemon.wait_for("x/admittance/referencePVA/position", client.read(REFERENCE, "f"))
        daemon.ctl("reset", "x")
        assert client.read(STATUS + 100) & 1
        return [client.read(100) & 1, client.read(101), client.read(STATUS) & 1,
                client.ask(struct.pack(">BHH", 2, 0, 1))[2]]

    assert valid_bits_at(too_far) == [0] * 4
    daemon.wait_for_log(f"outputPVA/position is {too_far}, which does not fit the {kind} at "
                        "register 102")
    assert valid_bits_at(fitting) == [1] * 4


def test_the_demos_client_reports_the_speed_of_its_push(start_daemon):
    demo, = yaml.safe_load((ROOT / "config/demo.yaml").read_text())["axes"]
    demo["watchdog"] = {"timeout": "60s"}
    demo["supervision"]["maxLateness"] = 0
    said = run(BUILD / "examples/push_modbus", serve(start_daemon, demo).port).stdout
    assert "The push of 5 N settled at 62.5 mm/s" in said
