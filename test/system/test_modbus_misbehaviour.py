"""No client can stall the Modbus server or spoil another's values."""

import os
import resource
import signal
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import PATIENCE, RUNNING, axis, wait_until
from modbus_client import (CONTROL, HEARTBEAT, RUN, Client, cycles, frame, read_pdu, serve,
                           write_pdu)

VERSION_PDU, VERSION_REPLY = read_pdu(0, 1), b"\x03\x02\x00\x01"
SOAK_SECONDS = os.environ.get("ADMITD_SOAK_SECONDS")


def descriptors(daemon):
    return [int(path.name) for path in Path(f"/proc/{daemon.process.pid}/fd").iterdir()]


def served_clients(daemon, count):
    clients = []
    for _ in range(count):
        clients.append(Client(daemon.port))
        assert clients[-1].is_served()
    return clients


def test_a_frame_split_anywhere_is_served_and_delays_nobody(start_daemon):
    slow, other = served_clients(serve(start_daemon), 2)
    for byte in frame(write_pdu(HEARTBEAT, b"\x12\x34")):
        assert other.read(HEARTBEAT) == 0
        slow.socket.sendall(bytes([byte]))
    slow.reply(1)
    assert other.read(HEARTBEAT) == 0x1234


def test_pipelined_requests_are_all_answered_in_order_even_after_a_shutdown(start_daemon):
    client = Client(serve(start_daemon).port)
    client.socket.sendall(b"".join(frame(read_pdu(0, 125), number) for number in range(500)))
    client.socket.shutdown(socket.SHUT_WR)
    assert {len(client.reply(number)) for number in range(500)} == {252}
    client.wait_for_close()


def test_bad_requests_get_exceptions_and_the_connection_lives(start_daemon):
    client = Client(serve(start_daemon).port)
    write = write_pdu(CONTROL, b"\0\1\0\1")
    pdus = [b"\x07", b"\x0b", b"\x2b\x0e\x01\x00", write + b"\0\0", write[:-2], read_pdu(0, 126)]
    assert [client.refusal(pdu) for pdu in pdus] == [1, 1, 1, 3, 3, 3]
    assert client.read(CONTROL, "I") == 0


@pytest.mark.parametrize("rest", [b"\0\0" + frame(write_pdu(CONTROL, b"\0\1")),
                                  b"GET / HTTP/1.1\r\n\r\n", b"\0\1\0\0\xff\xff", bytes(8)],
                         ids=["padding", "http", "too long", "zeros"])
def test_what_is_no_frame_closes_the_connection_after_the_replies_due(start_daemon, rest):
    daemon = serve(start_daemon)
    client = Client(daemon.port)
    client.socket.sendall(frame(VERSION_PDU) + rest)
    assert client.reply(1) == VERSION_REPLY
    client.wait_for_close()
    daemon.wait_for_log("not a Modbus/TCP frame")
    assert Client(daemon.port).read(CONTROL) == 0


def test_clients_that_never_read_or_never_finish_are_closed_but_an_idle_one_is_not(start_daemon):
    daemon = serve(start_daemon)
    deaf, unfinished, idle, other = served_clients(daemon, 4)
    before = len(descriptors(daemon))
    unfinished.socket.sendall(frame(VERSION_PDU)[:-1])
    deaf.socket.setblocking(False)
    with pytest.raises(BlockingIOError):
        while True:
            deaf.socket.sendall(frame(read_pdu(0, 125)) * 100)
    wait_until(lambda: other.is_served() and len(descriptors(daemon)) == before - 2)
    assert idle.is_served() and not unfinished.is_served()
    daemon.wait_for_log("for 5 s it has")


def test_the_longest_idle_client_makes_room_but_never_the_one_in_control(start_daemon):
    daemon = serve(start_daemon, modbus={"maxClients": 4})
    plc, first, second, third = served_clients(daemon, 4)
    plc.push(0)
    assert second.is_served() and first.is_served() and third.is_served()
    newcomers = served_clients(daemon, 1)
    assert [client.is_served() for client in (second, first, third)] == [False, True, True]
    newcomers += served_clients(daemon, 50)
    assert plc.is_served()
    daemon.wait_for_log("closed the longest idle connection")
    assert daemon.log.count("longest idle") < 10


def test_a_newcomer_whose_request_waits_behind_a_flood_is_not_closed_as_idle(start_daemon):
    daemon = serve(start_daemon, modbus={"maxClients": 8})
    flooders = served_clients(daemon, 7)
    daemon.process.send_signal(signal.SIGSTOP)
    for flooder in flooders:
        flooder.socket.sendall(frame(VERSION_PDU) * 2000)
    plc = Client(daemon.port)
    plc.socket.sendall(frame(write_pdu(HEARTBEAT, b"\x12\x34")))
    latecomers = [Client(daemon.port) for _ in range(30)]
    daemon.process.send_signal(signal.SIGCONT)
    plc.reply(1)
    assert latecomers[-1].read(HEARTBEAT) == 0x1234


def test_with_only_controlling_clients_a_newcomer_is_turned_away(start_daemon):
    daemon = serve(start_daemon, modbus={"maxClients": 1})
    plc = Client(daemon.port)
    plc.push(0)
    assert not Client(daemon.port).is_served() and plc.is_served()


def test_leaked_connections_leave_descriptors_for_the_rest_of_the_daemon(start_daemon):
    daemon = serve(start_daemon, wrapper=["prlimit", "--nofile=64:64"])
    assert "leaves room for only" in daemon.log
    leaked = served_clients(daemon, 100)
    daemon.ctl("reload")
    assert leaked[-1].is_served()


def test_when_descriptors_run_out_an_idle_client_makes_room_or_the_newcomer_waits(start_daemon):
    daemon = serve(start_daemon)
    plc, idle = served_clients(daemon, 2)
    plc.push(0)
    used, pid = descriptors(daemon), daemon.process.pid
    limits = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (min(set(range(999)) - set(used)), limits[1]))
    try:
        newcomer = Client(daemon.port)
        assert newcomer.is_served() and not idle.is_served()
        resource.prlimit(pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        waiting = Client(daemon.port)
        daemon.wait_for_log("none is idle")
        assert plc.is_served()
    finally:
        resource.prlimit(pid, resource.RLIMIT_NOFILE, limits)
    assert waiting.is_served()


def test_many_clients_leave_low_descriptors_free(start_daemon):
    if resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048:
        pytest.skip("the limit on open files is too low")
    daemon = serve(start_daemon, modbus={"maxClients": 700})
    clients = served_clients(daemon, 700)
    assert all(client.is_served() for client in clients)
    assert sum(number < 1024 for number in descriptors(daemon)) < 600


def force_of(heartbeat, index):
    """Both of its registers change with every heartbeat, and it differs from axis to axis."""
    return struct.unpack("f", struct.pack("f", (heartbeat % 1000 - 500) / 49 + index / 7))[0]


def soak(client, seconds, paced):
    names, round_trips, last_tick, last_echo = range(6), [], 0, 0
    end = time.monotonic() + seconds
    for count in cycles(1e-3):
        beat, start = count % 65536, time.monotonic()
        data = b"".join(struct.pack(">HHf", RUN, beat, force_of(beat, index)) for index in names)
        values = client.exchange(100, data, 124, "IHHf" * 6)
        round_trips.append(time.monotonic() - start)
        tick, state, echo, _ = values[:4]
        if echo or last_echo or count > 65535:
            assert values == sum(((tick, RUNNING, echo, force_of(echo, i)) for i in names), ())
        assert tick >= last_tick and (echo - last_echo) % 65536 <= (beat - last_echo) % 65536
        assert echo == beat or not paced
        last_tick, last_echo = tick, echo
        if start > end and state == RUNNING:
            return sorted(round_trips)


@pytest.mark.parametrize("clock", ["internal", "input"])
def test_six_axes_at_1_khz_beside_100_misbehaving_clients(start_daemon, clock):
    """ADMITD_SOAK_SECONDS sets the length, brings back the default timing faults, and makes the
    server real-time. On a busy machine the PLC's part keeps up only under `chrt -R -f 60`.
    """
    strict = {"watchdog": {}, "supervision": {}} if SOAK_SECONDS else {}
    axes = [axis(name, startPosition=0, **strict) for name in "xyzabc"]
    layout = [{"signal": f"{name}/{path}"} for paths in (
        ("control", "heartbeat", "admittance/measuredTorque"),
        ("tick", "state", "heartbeatEcho", "admittance/sensedForce"),
    ) for name in "xyzabc" for path in paths]
    # Room for the crowd's dead connections too, or a PLC that is slow to speak is the longest idle.
    daemon = serve(start_daemon, *axes, clock=clock,
                   modbus={"registers": layout, "allowWrite": ["127.0.0.1"], "maxClients": 900,
                           "priority": 70 if SOAK_SECONDS else 0})
    script = Path(__file__).with_name("modbus_mischief.py")
    command = [sys.executable, script, str(daemon.port), "100"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as crowd:
        assert crowd.stdout.readline() == b"connected\n"
        times = soak(Client(daemon.port), float(SOAK_SECONDS or 2), clock == "input")
        sent = int(crowd.communicate(timeout=PATIENCE)[0])
    assert sent > 0
    print(f"{len(times)} exchanges beside {sent} bytes of mischief; round trip in ms:",
          *(f"p{share * 100:g} {times[int(share * (len(times) - 1))] * 1e3:.2f}"
            for share in (0.5, 0.99, 1)))
