"""What systemd is told, heard on a socket of the test's own. test/vm has the real one."""

import os
import secrets
import signal
import socket

import pytest

from arm_example import example
from harness import PATIENCE, axis, configuration, start_pushing, with_shm


@pytest.fixture
def systemd():
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.settimeout(PATIENCE)
        yield listener


def heard_until(systemd, message, count):
    heard = []
    while heard.count(message) < count:
        heard.append(systemd.recv(256))
    return heard


def test_it_says_ready_and_feeds_the_watchdog_on_an_abstract_socket(make_daemon, systemd):
    name = secrets.token_hex(8)
    systemd.bind(f"\0{name}")
    make_daemon(configuration()).start(
        env={**os.environ, "NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "400000"})
    heard = heard_until(systemd, b"WATCHDOG=1", 2)
    assert heard[0].startswith(b"STATUS=Axes: 1 ") and heard[1] == b"READY=1"


@pytest.mark.parametrize("axes, line", [
    ([], b"STATUS=Arms: 1 waiting"),
    ([axis(), axis("y")], b"STATUS=Axes: 2 waiting; Arms: 1 waiting")])
def test_the_status_line_counts_each_kind_of_unit(make_daemon, systemd, axes, line):
    daemon = make_daemon(example({"sharedMemory": {"enable": True}, "axes": axes}))
    systemd.bind(str(daemon.runtime_dir / "notify"))
    daemon.start(env={**os.environ, "NOTIFY_SOCKET": systemd.getsockname()})
    assert systemd.recv(256).removesuffix(b"; not real-time") == line


@pytest.mark.parametrize("watchdog", [{}, {"WATCHDOG_USEC": "400000", "WATCHDOG_PID": "1"}],
                         ids=["none", "another's"])
def test_a_long_stop_extends_the_time_out_with_no_watchdog(make_daemon, systemd, watchdog):
    daemon = make_daemon(with_shm(axis(stopTime="60s")))
    systemd.bind(str(daemon.runtime_dir / "notify"))
    daemon.start(env={**os.environ, "NOTIFY_SOCKET": systemd.getsockname(), **watchdog})
    with daemon.client() as client:
        start_pushing(client)
        daemon.process.send_signal(signal.SIGTERM)
        heard = heard_until(systemd, b"EXTEND_TIMEOUT_USEC=30000000", 2)
    daemon.kill()
    assert b"WATCHDOG=1" not in heard
    assert heard.index(b"STOPPING=1") < heard.index(b"EXTEND_TIMEOUT_USEC=30000000")


@pytest.mark.parametrize("path", ["", "/" + "x" * 200], ids=["empty", "too long"])
def test_a_socket_that_cannot_be_does_not_keep_it_from_running(make_daemon, path):
    daemon = make_daemon(configuration()).start(env={**os.environ, "NOTIFY_SOCKET": path})
    assert daemon.status()["ticks"] > 0
    daemon.stop()
