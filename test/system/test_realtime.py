import os
import re
import signal
import time
from pathlib import Path

import pytest

from harness import (FAULTED, FORCE, POSITION, REQUIRE_ALL, RUNNING, SANITIZED, VELOCITY,
                     admittance, axis, configuration, exchange_until, run, start_pushing, with_shm)

needs_rights = pytest.mark.skipif(
    not REQUIRE_ALL and (os.geteuid() != 0
                         or run("chrt", "-f", "80", "true", check=False).returncode != 0),
    reason="this needs root and SCHED_FIFO")
unsanitized = pytest.mark.skipif(SANITIZED, reason="a sanitizer replaces the allocator and mlock")
# Root keeps its rights through capabilities, whatever its limits.
WITHOUT_RIGHTS = ["prlimit", "--rtprio=0", "--memlock=65536"] + (
    ["setpriv", "--bounding-set=-sys_nice,-ipc_lock"] if os.geteuid() == 0 else [])


def threads_of(daemon):
    return {(task / "comm").read_text().strip(): int(task.name)
            for task in Path(f"/proc/{daemon.process.pid}/task").iterdir()}


def busy_configuration(**changes):
    return with_shm(axis(admittance=admittance(anc={"enable": True}), actuator={},
                         connect={"actuator/demand": POSITION}, supervision={
                             "maxLateness": 0, "maxForce": 50, "oscillation": True},
                         sensor={"notchFrequency": 50}, world={"noise": 1e-9}), **changes)


def exercise(daemon):
    """Takes the tick through a start, a retune, commands, a fault, a stop and a lost writer."""
    with daemon.client() as client:
        start_pushing(client)
        daemon.ctl("set", "x/admittance/massLookup/y", "3", "x/actuator/rateLimit", "1")
        daemon.ctl("tare", "x")
        exchange_until(client, lambda: client["x/tareOffset"] != 0 and not client["x/taring"])
        daemon.ctl("record", "--duration", "50ms")
        client[FORCE] = 100
        exchange_until(client, lambda: client["x/state"] == FAULTED)
        client[FORCE], client["x/reset"], client["x/clearFault"] = 0, 1, 1
        exchange_until(client, lambda: client["x/state"] == RUNNING)
    daemon.wait_for("x/state", FAULTED)


@needs_rights
def test_the_tick_is_sched_fifo_on_its_own_cpu_with_memory_locked(start_daemon):
    cpus = os.sched_getaffinity(0)
    daemon = start_daemon(configuration(realtime={"priority": 61, "cpu": max(cpus)}))
    threads = threads_of(daemon)
    tick = threads.pop("tick")
    assert os.sched_getscheduler(tick) == os.SCHED_FIFO
    assert os.sched_getparam(tick).sched_priority == 61
    assert os.sched_getaffinity(tick) == {max(cpus)}
    for other in threads.values():
        assert os.sched_getscheduler(other) == os.SCHED_OTHER
        assert len(cpus) == 1 or max(cpus) not in os.sched_getaffinity(other)
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    assert SANITIZED or int(re.search(r"VmLck:\s*(\d+)", status)[1]) > 0
    assert daemon.status()["realtime"]


def test_without_rights_it_refuses_to_start_and_names_the_limits(make_daemon):
    daemon = make_daemon(configuration(realtime={}))
    refused = run(*WITHOUT_RIGHTS, *daemon.command, check=False)
    assert refused.returncode == 1
    for words in ("RLIMIT_RTPRIO (ulimit -r) is 0", "LimitRTPRIO=80", "RLIMIT_MEMLOCK",
                  "LimitMEMLOCK=infinity", "limits.conf", "required: false"):
        assert words in refused.stderr


def test_without_rights_it_runs_if_allowed_to_and_says_so(start_daemon):
    daemon = start_daemon(with_shm(), wrapper=WITHOUT_RIGHTS)
    assert "running without real time" in daemon.log and not daemon.status()["realtime"]
    assert "NOT real-time" in daemon.ctl("status").stdout
    with daemon.client() as client:
        start_pushing(client)


def test_a_cpu_that_is_not_there_is_refused(make_daemon):
    daemon = make_daemon(configuration(realtime={"cpu": 1023, "required": False}))
    assert "CPU 1023 is not available" in run(*daemon.command, check=False).stderr


@unsanitized
@pytest.mark.parametrize("clock", ["internal", "input"])
def test_the_tick_makes_no_system_call_but_to_sleep_and_wake(make_daemon, tmp_path, clock):
    daemon = make_daemon(busy_configuration(clock=clock))
    daemon.start(wrapper=["strace", "-D", "-ff", "-o", tmp_path / "calls"])
    calls = tmp_path / f"calls.{threads_of(daemon)['tick']}"
    start = len(calls.read_text().splitlines())
    exercise(daemon)
    lines = "\n".join(calls.read_text().splitlines()[start:-1])
    made = re.findall(r"^(futex\(\w+, \w+|\w+)", lines, re.MULTILINE)
    assert len(made) > 200
    assert {re.sub(r"\(\w+,", "", call) for call in made} <= {
        "clock_nanosleep", "futex FUTEX_WAKE", "futex FUTEX_WAIT_BITSET"}


@unsanitized
def test_the_tick_neither_allocates_nor_locks(make_daemon, tmp_path):
    spy, notes = tmp_path / "spy.so", tmp_path / "notes"
    run("gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", spy,
        Path(__file__).parent / "thread_spy.c")
    daemon = make_daemon(busy_configuration())
    daemon.start(env={**os.environ, "LD_PRELOAD": str(spy), "SPY_FILE": str(notes)})
    notes.touch()
    exercise(daemon)
    noted = notes.read_text().splitlines()
    assert "change calloc" in noted and "change lock" in noted  # so the spy does see them
    assert [line for line in noted if line.startswith("tick ")] == []


def freeze(daemon, seconds):
    daemon.process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    daemon.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("clock", ["internal", "input"])
def test_frozen_for_50_ms_it_counts_missed_ticks_and_does_not_leap(start_daemon, clock):
    daemon = start_daemon(with_shm(clock=clock))
    with daemon.client() as client:
        start_pushing(client)
        began = time.monotonic()
        client.exchange()
        tick, missed, position = client.tick, client.missed_ticks, client[POSITION]
        while client.missed_ticks < missed + 40:
            freeze(daemon, 0.05)
            client.exchange()
        ran = client.tick - tick
        assert client[POSITION] - position == pytest.approx(ran * 0.001 * 5 / 80, rel=1e-3)
        # Had the missed ticks been run in a burst, they would be counted twice.
        assert ran + client.missed_ticks - missed <= 1.01 * (time.monotonic() - began) / 0.001 + 5
    assert daemon.status()["lateness"]["max"] > 0.001


def test_a_wake_up_later_than_the_bound_is_fault_2(start_daemon):
    daemon = start_daemon(with_shm())
    with daemon.client() as client:
        start_pushing(client)
        daemon.ctl("set", "x/supervision/maxLateness", "100ms")
        freeze(daemon, 0.5)
        exchange_until(client, lambda: client["x/state"] == FAULTED)
        assert (client["x/fault"], client[VELOCITY]) == (2, 0)
    daemon.wait_for_log("x: fault 2 (overrun): a tick woke")


def test_spinning_keeps_the_period(start_daemon):
    began = time.monotonic()
    daemon = start_daemon(with_shm(realtime={"required": False, "spin": "200us"}))
    with daemon.client() as client:
        start_pushing(client)
        assert client.tick + client.missed_ticks <= (time.monotonic() - began) / 0.001 + 1
