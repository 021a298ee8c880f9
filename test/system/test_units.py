"""A second kind of unit, test/toy/puck.c, through everything that must know only units."""

import contextlib

import pytest
from pymodbus.client import ModbusTcpClient

import harness
from harness import (BUILD, FAULTED, IDLE, RUNNING, admitctl, axis, exchange_until, free_port,
                     wait_until, with_shm)
from modbus_device import Device, to_registers

CALM = {"watchdog": {"timeout": "60s"}, "supervision": {"maxLateness": 0}}


@pytest.fixture(autouse=True)
def toy_programs(monkeypatch):
    monkeypatch.setattr(harness, "ADMITD", BUILD / "test/toy/admitd")
    monkeypatch.setattr(harness, "ADMITCTL", BUILD / "test/toy/admitctl")


def with_puck(axes=64, puck=(), **changes):
    """With 64 axes before them, the pucks' numbers need more than one word of a mask."""
    return {**with_shm(), "axes": [axis(f"a{i}", source="shm") for i in range(axes)],
            "pucks": [{"name": "idle", "source": "shm"},
                      {"name": "p", "source": "shm", **CALM, **dict(puck)}], **changes}


def start_sliding(client):
    client.claim("p")
    client["p/reference"], client["p/run"] = 0.5, 1
    client["p/force"], client["p/extra69/force"] = 2, 3
    exchange_until(client, lambda: client["p/velocity"] == 0.05)


@pytest.mark.parametrize("axes", [0, 64])
def test_it_runs_in_shared_memory_is_tuned_and_shows_in_status(start_daemon, axes):
    daemon = start_daemon(with_puck(axes))
    with daemon.client() as client:
        assert (len(client.axes), client.units[-2:]) == (axes, ["idle", "p"])
        start_sliding(client)
        daemon.ctl("set", "p/damping", 50)
        for level in 1, 0, 1:
            client["p/count"] = level
            client.exchange()
        exchange_until(client, lambda: (client["p/velocity"], client["p/counted"]) == (0.1, 2))
        puck = daemon.status()["pucks"][1]
        assert (puck["name"], puck["state"]) == ("p", "running") and puck["position"] > 0.5
        assert "puck p: running" in daemon.ctl("status").stdout
        client["p/run"] = 0
        exchange_until(client, lambda: client["p/state"] == IDLE)
        daemon.ctl("reset", "p")
        assert daemon.get("p/position") == 0.5


def test_it_is_retained_and_stops_with_an_axis_of_its_group(start_daemon):
    config = with_puck(puck={"supervision": {"maxLateness": 0, "group": "g"}})
    config["axes"][0]["supervision"] = {"maxLateness": 0, "group": "g", "maxForce": 10}
    daemon = start_daemon(config)
    with daemon.client() as client:
        start_sliding(client)
        client.claim("a0")
        client["a0/run"], client["a0/admittance/referencePVA/position"] = 1, 0
        client["a0/admittance/measuredTorque"] = 11
        exchange_until(client, lambda: client["p/state"] == FAULTED)
        assert "axis a0 has a fault" in daemon.status()["pucks"][1]["faultText"]
        position = client["p/position"]
        daemon.kill()
    daemon.write(with_puck(1))
    assert (daemon.start().get("p/fault"), daemon.get("p/position")) == (3, position)


def test_its_recording_replays_bit_for_bit(start_daemon, tmp_path):
    daemon = start_daemon(with_puck(2))
    full = tmp_path / "full.rec"
    with daemon.recorded(full):
        with daemon.client() as client:
            start_sliding(client)
            daemon.ctl("set", "p/damping", 50)
            client["p/count"] = 1
            exchange_until(client, lambda: client["p/position"] > 0.53)
        daemon.stop()
    replay = admitctl("replay", full, "--signals", "p/counted,p/position")
    assert "bit for bit" in replay.stderr
    _, counted, position = map(float, replay.stdout.splitlines()[-1].split(","))
    assert counted == 1 and position > 0.53


def test_it_has_registers_and_coils_and_drives_a_device(start_daemon):
    port = free_port()
    with contextlib.closing(Device()) as drive, contextlib.closing(
            ModbusTcpClient("127.0.0.1", port)) as plc:
        daemon = start_daemon(with_puck(1, {"source": "modbus"}, modbus={"listen": port}, devices=[
            drive.entry("drive", write=[{"signal": "p/position", "address": 0}])]))
        assert "7552" in admitctl("map", daemon.file).stdout
        plc.write_registers(7500, [1, 1, *to_registers(5), *to_registers(0.5)])
        daemon.wait_for("p/state", RUNNING)
        plc.write_coil(1024 + 16 + 15, True)
        wait_until(lambda: plc.read_holding_registers(7554, 3).registers
                   == [*to_registers(0.05), 1], "its outputs")
        assert plc.read_discrete_inputs(1024 + 16, 2).bits[:2] == [True, True]
        assert plc.read_coils(16, 1).isError() and plc.write_register(5000, 1).isError()
        wait_until(lambda: drive.number(0) > 0.501, "the drive to move")


def test_simulate_feeds_it(tmp_path):
    (tmp_path / "puck.yaml").write_text("{version: 1, period: 1ms, pucks: [{name: p}]}")
    done = admitctl("simulate", tmp_path / "puck.yaml", "-", "--signals", "p/velocity",
                    input="p/extra69/force\n5\n7\n")
    assert done.stdout.splitlines()[1:] == ["0,0.05", "0.001,0.07"]
