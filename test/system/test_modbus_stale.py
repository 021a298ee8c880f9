"""What a client left behind long ago, in the registers or in a socket, starts nothing."""

import signal
import struct
import time
from pathlib import Path

import pytest

from harness import FAULTED, IDLE, RUNNING, WAITING, axis, wait_until
from modbus_client import (ACTUATOR, CLEAR_FAULT, CONTROL, FORCE, HEARTBEAT, POSITION, REFERENCE,
                           RUN, STATE, Client, Refused, frame, serve, write_pdu)

TIMEOUT = 0.25
BUSY = 6
ACTUATOR_POSITION = 1058
PUSH = frame(write_pdu(CONTROL, struct.pack(">HHf", RUN, 7, -40)))


@pytest.fixture
def daemon(start_daemon):
    return serve(start_daemon, axis(watchdog={"timeout": TIMEOUT}))


def outlast_the_watchdog():
    time.sleep(TIMEOUT + 0.1)


def after_some_ticks(client):
    """The state and the position."""
    tick = client.read(2, "I")
    wait_until(lambda: client.read(2, "I") > tick + 20)
    return client.read(STATE), client.read(POSITION, "f")


def make_idle(client):
    def cycle(control):
        client.heartbeat += 1
        client.write(CONTROL, "HHf24xf", control, client.heartbeat, 0, 0.5)
        return client.read(STATE)

    wait_until(lambda: cycle(RUN) != WAITING)
    wait_until(lambda: cycle(client.heartbeat % 2 * CLEAR_FAULT) == IDLE)


def test_a_run_that_was_left_waiting_is_not_woken_by_another_connection(daemon):
    Client(daemon.port).write(CONTROL, "HHf", RUN, 1, -40)
    outlast_the_watchdog()
    other = Client(daemon.port)
    other.write(REFERENCE, "f", 0.5)
    other.write(HEARTBEAT, "H", 2)
    assert after_some_ticks(other) == (WAITING, 0)
    daemon.wait_for_log("dropped run, admittance/measuredTorque of axis x")


def test_clearing_the_fault_of_a_client_that_went_does_not_resume_its_push(daemon):
    gone, other = Client(daemon.port), Client(daemon.port)
    make_idle(gone)
    gone.push(-40)
    wait_until(lambda: other.read(STATE) == FAULTED)
    outlast_the_watchdog()
    held = other.read(POSITION, "f")

    def clear():
        other.heartbeat += 1
        other.write(HEARTBEAT, "H", other.heartbeat)
        other.ask(struct.pack(">BHH", 5, 5, other.heartbeat % 2 * 0xff00))
        return other.read(STATE) != FAULTED

    wait_until(clear)
    assert after_some_ticks(other) == (IDLE, held)


def test_a_demand_that_was_left_does_not_move_the_actuator_for_the_next_client(start_daemon):
    alone = axis(watchdog={"timeout": TIMEOUT}, actuator={**ACTUATOR, "rateLimit": 0.05})
    del alone["admittance"]
    daemon = serve(start_daemon, alone)
    gone, other = Client(daemon.port), Client(daemon.port)
    gone.write(CONTROL, "HHff", RUN, 1, 0, 0.9)
    wait_until(lambda: other.read(STATE) == FAULTED)
    outlast_the_watchdog()
    held = other.read(ACTUATOR_POSITION, "f")

    def cycle(control):
        other.heartbeat += 1
        other.write(CONTROL, "HH", control, other.heartbeat)
        return other.read(STATE)

    wait_until(lambda: cycle(other.heartbeat % 2 * CLEAR_FAULT) == IDLE)
    wait_until(lambda: cycle(RUN) == RUNNING)
    tick = other.read(2, "I")
    wait_until(lambda: cycle(RUN) and other.read(2, "I") > tick + 100)
    assert 0 < held < 0.5
    assert other.read(ACTUATOR_POSITION, "f") == pytest.approx(held, abs=1e-4)


def test_a_force_that_was_left_does_not_move_the_next_clients_start(daemon):
    gone, other = Client(daemon.port), Client(daemon.port)
    make_idle(gone)
    gone.write(FORCE, "f", -40)
    outlast_the_watchdog()
    other.write(CONTROL, "H", RUN)
    state, position = after_some_ticks(other)
    assert state != IDLE and position == 0.5


def test_a_request_that_waited_in_the_socket_starts_nothing(daemon):
    watcher = Client(daemon.port)
    make_idle(watcher)
    daemon.process.send_signal(signal.SIGSTOP)
    wait_until(daemon_is_stopped(daemon))
    impatient = Client(daemon.port)
    impatient.socket.sendall(PUSH)
    impatient.socket.close()
    outlast_the_watchdog()
    daemon.process.send_signal(signal.SIGCONT)
    assert after_some_ticks(watcher) == (IDLE, 0.5)
    daemon.wait_for_log("it is older than the watchdog's time-out of axis x")


def daemon_is_stopped(daemon):
    tasks = Path(f"/proc/{daemon.process.pid}/task")
    return lambda: all(") T " in stat.read_text() for stat in tasks.glob("*/stat"))


def test_a_frame_that_is_finished_late_starts_nothing_and_a_fresh_one_does(daemon):
    client, watcher = Client(daemon.port), Client(daemon.port)
    make_idle(client)
    client.socket.sendall(PUSH[:-1])
    after_some_ticks(watcher)
    outlast_the_watchdog()
    client.socket.sendall(PUSH[-1:])
    with pytest.raises(Refused, match=str(BUSY)):
        client.reply(1)
    assert after_some_ticks(watcher) == (IDLE, 0.5)
    wait_until(lambda: client.refusal(PUSH[7:]) is None)
    wait_until(lambda: watcher.read(POSITION, "f") > 0.5)


def test_without_a_watchdog_one_connection_for_each_write_adds_up(start_daemon):
    daemon = serve(start_daemon, axis(watchdog={"timeout": 0}))
    Client(daemon.port).write(FORCE, "f", -40)
    Client(daemon.port).write(CONTROL, "H", RUN)
    outlast_the_watchdog()
    Client(daemon.port).write(REFERENCE, "f", 0.5)
    state, position = after_some_ticks(Client(daemon.port))
    assert state == RUNNING and position > 0.5
