import array
import errno
import mmap
import os
import random
import socket
import struct
import subprocess
import sys
import time

import pytest

from harness import (BUILD, FAULTED, FORCE, IDLE, PATIENCE, POSITION, REFERENCE, ROOT, RUNNING,
                     VELOCITY, WAITING, admit, axis, configuration, exchange_until, run,
                     start_pushing, wait_until, with_shm)

SLOW_CLOCK = 1 << 28
PYTHON_ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT / "daemon/client")}


class RawClient:
    """Speaks the socket's protocol itself, to do what libadmit never would."""

    def __init__(self, daemon):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.socket.connect(str(daemon.runtime_dir / "shm.sock"))
        self.outputs_fd = self.receive_descriptor()

    def receive_descriptor(self):
        _, ancillary, _, _ = self.socket.recvmsg(256, socket.CMSG_LEN(4))
        return array.array("i", ancillary[0][2])[0]

    def claim(self, index):
        self.socket.send(struct.pack("II", 1, index))
        self.inputs_fd = self.receive_descriptor()
        return mmap.mmap(self.inputs_fd, 0)


@pytest.mark.parametrize("command", [
    [BUILD / "examples/push_shm"], [sys.executable, ROOT / "daemon/client/examples/push_shm.py"]],
    ids=["c", "python"])
def test_the_examples_push_the_axis_from_another_process(start_daemon, command):
    # Paced by the client, its 1000 pushes are 1000 ticks, and a stall only adds to them.
    daemon = start_daemon(with_shm(clock="input"))
    printed = run(*command, daemon.runtime_dir, env=PYTHON_ENVIRONMENT).stdout
    daemon.wait_for("x/state", IDLE)
    assert float(printed.split()[-1]) == pytest.approx(daemon.get(POSITION), abs=1e-4)
    assert daemon.get(POSITION) > 5 / 80 - 1e-4


def test_the_first_valid_setpoint_of_both_models_is_the_machines_position(start_daemon):
    daemon = start_daemon(with_shm(axis(connect={"actuator/demand": POSITION}, actuator={})))
    with daemon.client() as client:
        client.claim("x")
        client[FORCE], client["x/run"] = 0, 1
        client.exchange()
        assert (client["x/state"], client["x/valid"]) == (WAITING, 0)
        daemon.wait_for_log("no start position is known")
        client[REFERENCE] = 0.3
        client.exchange()
        assert (client["x/valid"], client[POSITION], client["x/actuator/position"]) == (1, 0.3, 0.3)


def test_an_axis_has_one_writer_and_any_number_of_readers(start_daemon):
    daemon = start_daemon(with_shm(axis("x"), axis("y"), axis("z", source="none")))
    with daemon.client() as writer, daemon.client() as other:
        start_pushing(writer)
        with pytest.raises(admit.Error, match=f"written by process {os.getpid()}"):
            other.claim("x")
        with pytest.raises(admit.Error, match="has not been claimed"):
            other[FORCE] = 1
        with pytest.raises(admit.Error, match="its source is none"):
            other.claim("z")
        other.claim("y")

        readers = [daemon.client() for _ in range(50)]
        for reader in readers:
            reader.wait(PATIENCE)
            assert reader[VELOCITY] == pytest.approx(5 / 80, abs=1e-5)
            reader.close()
        writer.close()
        other.claim("x")


def test_mistakes_are_named(start_daemon, tmp_path):
    daemon = start_daemon(with_shm())
    with daemon.client() as client:
        assert (client.axes, client.period) == (["x"], 0.001)
        for path, words in [("q/run", "no axis is named 'q'"), ("x/runn", "not a signal"),
                            ("x/actuator/demand", "not a signal"), ("x", "not a signal")]:
            with pytest.raises(admit.Error, match=words):
                client[path]
        with pytest.raises(admit.Error, match="no axis has been claimed"):
            client.write()
        client.claim("x")
        with pytest.raises(admit.Error, match="is an output"):
            client[POSITION] = 1
    with pytest.raises(admit.Error, match="closed"):
        client.read()
    with pytest.raises(admit.Error, match="sharedMemory"):
        start_daemon(configuration()).client()


def test_one_write_reaches_all_its_axes_in_the_same_tick(start_daemon):
    names = [f"a{i}" for i in range(16)]
    daemon = start_daemon(with_shm(*map(axis, names), period="200us"))
    forces = [f"{name}/admittance/measuredTorque" for name in names]
    seen = set()
    with daemon.client() as client:
        client.claim(*names)
        count = 0
        while len(seen) < 1000:
            count += 1
            for force in forces:
                client[force] = count
            client.write()
            client.read()
            assert len({client[force] for force in forces}) == 1
            seen.add(client[forces[0]])


def test_an_edge_between_two_ticks_is_not_lost_and_a_first_high_is_none(start_daemon):
    daemon = start_daemon(with_shm(axis(admittance=axis()["admittance"] | {"enable": False}),
                                   period="100ms"))
    with daemon.client() as client:
        client.claim("x")
        client[REFERENCE], client["x/run"], client["x/reset"] = 0.1, 1, 1
        client.exchange()
        client[REFERENCE] = 0.2
        client.exchange()
        assert (client[POSITION], client["x/warning"]) == (0.1, 0)
        for level in 0, 1, 0:
            client["x/reset"] = level
            client.write()
        client.exchange()
        assert client[POSITION] == 0.2


def test_a_silent_writer_is_fault_1_and_nothing_moves_until_it_is_cleared(start_daemon):
    daemon = start_daemon(with_shm())
    with daemon.client() as client:
        start_pushing(client)
        daemon.ctl("set", "x/watchdog/timeout", "100ms")
        daemon.wait_for("x/state", FAULTED)
        held = daemon.get(POSITION)
        refused = daemon.ctl("clear", "x", check=False)
        assert refused.returncode == 1 and "the shm client stopped feeding" in refused.stderr

        daemon.ctl("unset", "x/watchdog/timeout")
        for _ in range(50):
            client.exchange()
            assert (client["x/fault"], client[POSITION], client[VELOCITY]) == (1, held, 0)
        client["x/clearFault"] = 1
        exchange_until(client, lambda: client[POSITION] > held)


def test_a_killed_writer_stops_its_axis_even_with_no_watchdog(start_daemon):
    daemon = start_daemon(with_shm(axis(watchdog={"timeout": 0}, startPosition=0)))
    script = f"""
import admit
client = admit.Client({str(daemon.runtime_dir)!r})
client.claim("x")
client["x/run"], client[{FORCE!r}] = 1, 5
for count in range(10**9):
    client["x/clearFault"] = count % 2
    client.write()
"""
    for _ in range(5):
        with subprocess.Popen([sys.executable, "-c", script], env=PYTHON_ENVIRONMENT) as writer:
            try:
                daemon.wait_for("x/state", RUNNING)
            finally:
                writer.kill()
        daemon.wait_for("x/state", FAULTED)
        assert (daemon.get("x/fault"), daemon.get(VELOCITY)) == (1, 0)


@pytest.mark.parametrize("clock", ["internal", "input"])
def test_rubbish_neither_crashes_nor_stalls_the_daemon(start_daemon, clock):
    limits = {"positionIntegrator": {"outputMin": -1, "outputMax": 1}}
    daemon = start_daemon(with_shm(axis(admittance=axis()["admittance"] | limits, actuator={}),
                                   clock=clock))
    raw = RawClient(daemon)
    memory = raw.claim(0)
    generator = random.Random(1)
    values = [0.0, 1.0, -3.0, 0.5, float("nan"), float("inf"), 1e38, 5e-324]
    page_size = (len(memory) - 24) // 2
    with daemon.client() as reader:
        for number in range(1, 600):
            memory[:] = b"".join(struct.pack("d", generator.choice(values))
                                 if generator.random() < 0.7 else generator.randbytes(8)
                                 for _ in range(len(memory) // 8))
            if number % 3:  # stamped as a whole page, so that the rubbish is believed
                struct.pack_into("Q", memory, 24 + number % 2 * page_size, number)
                struct.pack_into("Q", memory, 0, number)
            reader.wait(PATIENCE)
            assert abs(reader[VELOCITY]) <= 0.25 and abs(reader["x/actuator/position"]) < 0.35
        assert reader["x/valid"]
    raw.socket.send(b"nonsense")
    assert raw.socket.recv(256) == b""
    with daemon.client() as successor:
        successor.claim("x")


def test_a_client_can_neither_resize_its_memory_nor_write_the_outputs(start_daemon):
    raw = RawClient(start_daemon(with_shm()))
    raw.claim(0)
    for attempt in (lambda: os.ftruncate(raw.outputs_fd, 0), lambda: os.ftruncate(raw.inputs_fd, 0),
                    lambda: mmap.mmap(raw.outputs_fd, 0), lambda: os.write(raw.outputs_fd, b"x")):
        with pytest.raises(OSError) as refusal:
            attempt()
        assert refusal.value.errno == errno.EPERM
    outputs = mmap.mmap(raw.outputs_fd, 0, prot=mmap.PROT_READ)
    assert outputs[:8] == b"ADMT" + struct.pack("I", 1)


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_client_learns_that_the_daemon_has_gone_or_restarted(start_daemon, ending):
    daemon = start_daemon(with_shm())
    with daemon.client() as waiter, daemon.client() as poller, daemon.client() as writer:
        writer.claim("x")
        getattr(daemon, ending)()
        daemon.start()
        with pytest.raises(admit.Gone):
            for _ in range(3):
                waiter.wait(PATIENCE)
        with pytest.raises(admit.Gone):
            wait_until(poller.read)
        with pytest.raises(admit.Gone):
            wait_until(writer.write)
    with daemon.client() as again:
        again.wait(PATIENCE)


def test_a_wait_times_out(start_daemon):
    with start_daemon(with_shm(period="1s")).client() as client, pytest.raises(admit.Timeout):
        for _ in range(3):
            client.wait(0.001)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a socket to another group")
def test_access_is_by_group(start_daemon):
    daemon = start_daemon(configuration(sharedMemory={"enable": True, "group": "nogroup"}))
    daemon.runtime_dir.chmod(0o755)
    script = ("import socket, sys\n"
              "socket.socket(socket.AF_UNIX, int(sys.argv[1])).connect(sys.argv[2])")

    def may_connect(name, kind, group):
        return run(sys.executable, "-c", script, int(kind), daemon.runtime_dir / name, check=False,
                   user="nobody", group=group, extra_groups=[], cwd="/").returncode == 0

    assert may_connect("shm.sock", socket.SOCK_SEQPACKET, "nogroup")
    assert not may_connect("shm.sock", socket.SOCK_SEQPACKET, "daemon")
    assert not may_connect("control.sock", socket.SOCK_STREAM, "nogroup")
    assert may_connect("control.sock", socket.SOCK_STREAM, 0)


def test_with_clock_input_an_exchange_returns_the_answer_to_its_own_force(start_daemon):
    daemon = start_daemon(with_shm(clock="input", period="5ms"))
    with daemon.client() as client:
        start_pushing(client)
        began, first = time.monotonic(), client.tick
        for count in range(400):
            client[FORCE] = 1 + count / 100
            client.exchange(PATIENCE)
            assert client["x/admittance/sensedForce"] == 1 + count / 100
        # It writes as fast as it can, and is held to 1% above real time.
        assert (client.tick - first - 3) * 0.005 <= 1.01 * (time.monotonic() - began)


def test_with_clock_input_the_timer_takes_over_from_a_silent_client(start_daemon):
    daemon = start_daemon(with_shm(clock="input"))
    with daemon.client() as client:
        start_pushing(client)
        daemon.ctl("set", "x/watchdog/timeout", "50ms")
        daemon.wait_for("x/state", FAULTED)
        assert (daemon.get("x/fault"), daemon.get(VELOCITY)) == (1, 0)


def test_a_slow_client_gets_a_warning_and_cannot_stretch_a_stop(start_daemon):
    daemon = start_daemon(with_shm(axis(stopTime="400ms"), clock="input", period="10ms"))

    def is_warned():
        client.exchange(PATIENCE)
        time.sleep(0.024)
        return int(client["x/warnings"]) & SLOW_CLOCK

    with daemon.client() as client:
        start_pushing(client)
        wait_until(is_warned, "the warning")
        client["x/run"] = 0
        writes, first_tick = 0, client.tick
        while client["x/state"] != IDLE:
            is_warned()
            writes += 1
    assert daemon.status()["ticks"] - first_tick >= 40 and writes <= 20
