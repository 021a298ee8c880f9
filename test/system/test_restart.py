"""Restarts under a client that holds run."""

import pytest

from harness import (FAULTED, FORCE, IDLE, POSITION, RUNNING, VELOCITY, WAITING, axis,
                     exchange_until, with_shm)

SENSED = "x/admittance/sensedForce"
ACTUATOR = {"naturalFrequency": 150, "dampingRatio": 0.7}


def machine(guarded=True, before=(), **changes):
    supervision = {"maxLateness": 0, "guardedStart": guarded}
    return with_shm(*before, axis(startPosition=0, supervision=supervision, **changes))


def hold_run(daemon, force=0, ticks=150):
    """A client that has run set from its first write on."""
    client = daemon.client()
    client.claim("x")
    client["x/run"], client[FORCE] = 1, force
    for _ in range(ticks):
        client.exchange()
    return client


def raise_run(client):
    for level in 0, 1:
        client["x/run"] = level
        client.write()
    exchange_until(client, lambda: client["x/state"] == RUNNING)


def push_away(daemon, end):
    with hold_run(daemon, -20, 1) as client:
        raise_run(client)
        exchange_until(client, lambda: client[POSITION] > 0.03)
        client[FORCE] = 0
        exchange_until(client, lambda: abs(client[VELOCITY]) < 1e-3)
        getattr(daemon, end)()
        return client[POSITION]


def test_the_setpoint_outlasts_an_orderly_restart_and_a_new_axis(start_daemon):
    daemon = start_daemon(machine())
    left_at = push_away(daemon, "stop")
    daemon.write(machine(before=[axis("w")]))
    with hold_run(daemon.start(), -5) as client:
        assert (client["x/state"], client["w/state"]) == (IDLE, WAITING)
        assert client[POSITION] == pytest.approx(left_at, abs=1e-4)
        client[FORCE] = 0
        raise_run(client)
        assert client[POSITION] == pytest.approx(left_at, abs=1e-4)


def test_fault_3_outlasts_an_orderly_restart(start_daemon):
    daemon = start_daemon(machine())
    left_at = push_away(daemon, "kill")
    daemon.start().stop()
    assert (daemon.start().get("x/state"), daemon.get("x/fault")) == (FAULTED, 3)
    assert daemon.get(POSITION) == pytest.approx(left_at, abs=1e-4)


def test_an_actuator_alone_is_held_too(start_daemon):
    daemon = start_daemon(with_shm({"name": "x", "actuator": ACTUATOR, "watchdog": {"timeout": 0},
                                    "supervision": {"maxLateness": 0, "guardedStart": True}}))
    with daemon.client() as client:
        client.claim("x")
        client["x/actuator/demand"] = 0.22
        raise_run(client)
        exchange_until(client, lambda: abs(client["x/actuator/position"] - 0.22) < 1e-9)
        daemon.stop()
    assert daemon.start().get("x/actuator/position") == pytest.approx(0.22)


@pytest.mark.parametrize("guarded, damage", [
    (True, lambda path: path.unlink()), (False, lambda path: path.write_bytes(b"ADMITRET"))],
    ids=["deleted", "damaged"])
def test_lost_state_never_falls_back_while_run_is_held(start_daemon, guarded, damage):
    daemon = start_daemon(machine(guarded))
    push_away(daemon, "kill")
    damage(daemon.runtime_dir / "retained")
    daemon.start().stop()  # nor does another restart make it known
    with hold_run(daemon.start()) as client:
        assert (client["x/state"], client["x/valid"]) == (WAITING, 0)
        assert "runNeedsEdge" in str(daemon.status()["axes"][0]["warnings"])
        raise_run(client)


def test_a_renamed_axis_does_not_fall_back_either(start_daemon):
    daemon = start_daemon(machine(False))
    push_away(daemon, "kill")
    daemon.write(with_shm(axis("slide", startPosition=0, source="none")))
    assert "may have been renamed" in daemon.start().log
    assert daemon.get("slide/state") == WAITING
    daemon.ctl("clear", "slide")
    daemon.wait_for("slide/state", RUNNING)


@pytest.mark.parametrize("sensor, reading, sensed", [
    ({"offset": -23}, 23, 0), ({"scale": 0.001}, 23000, 23)], ids=["offset", "scale"])
def test_a_tare_is_kept_by_name_or_dropped_with_a_warning(start_daemon, sensor, reading, sensed):
    daemon = start_daemon(machine(False))
    with hold_run(daemon, 23, 1) as client:
        daemon.ctl("tare", "x")
        exchange_until(client, lambda: client["x/tareOffset"] == 23)
        daemon.stop()
    daemon.write(machine(False, [axis("w")], sensor=sensor))
    with hold_run(daemon.start(), reading) as client:
        assert client[SENSED] == pytest.approx(sensed)
        assert client["x/state"] == (WAITING if sensed else RUNNING)
    assert ("its tare is dropped" in daemon.log) == bool(sensed)


def test_a_new_writer_does_not_undo_the_offset(start_daemon):
    daemon = start_daemon(machine(False))
    with hold_run(daemon, ticks=5) as client:
        client["x/admittance/inputPVA/position"] = 0.02
        exchange_until(client, lambda: client[POSITION] == pytest.approx(0.02))
        client["x/run"] = 0
        exchange_until(client, lambda: client["x/state"] == IDLE)
    with hold_run(daemon) as client:
        assert (client["x/state"], client[POSITION]) == (RUNNING, pytest.approx(0.02))
