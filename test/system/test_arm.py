"""The arm in the real daemon: transports, restarts, tuning and replay. scenario/ has its motion."""

import contextlib
import math
import shutil
import struct

import pytest
import yaml

from harness import (FAULTED, IDLE, ROOT, RUNNING, WAITING, admitctl, axis, exchange_until,
                     free_port, wait_until)
from modbus_client import Client
from modbus_device import Device

START = [0, 0.3, 1.5, 0, 1.34, 0]  # the tool points down
JOINTS = [f"arm/joint{n}" for n in range(1, 7)]
WRENCH = [f"arm/measuredWrench/{part}" for part in ("fx", "fy", "fz", "tx", "ty", "tz")]
SHM = {"sharedMemory": {"enable": True}}


def arm(**changes):
    return {"name": "arm", "urdf": str(ROOT / "config/six-joint-arm.urdf"), "flange": "tool0",
            "watchdog": {"timeout": "60s"}, "supervision": {"maxLateness": 0},
            "sensor": {"wrench": "baseAtTool"},
            "translation": {"massLookup": 4, "dampingLookup": 120, "maxVelocity": 0.25},
            "rotation": {"massLookup": 0.3, "dampingLookup": 4, "maxVelocity": 0.8},
            "joints": {"maxVelocity": 1, "maxAcceleration": 8}, **changes}


def machine(one=None, **changes):
    return {"version": 1, "period": "2ms", "realtime": {"required": False},
            "arms": [one or arm()], **changes}


def setpoints(client):
    return [client[f"{joint}/outputPVA/position"] for joint in JOINTS]


def write(client, joints=(), wrench=(0,) * 6):
    for joint, position in zip(JOINTS, joints):
        client[f"{joint}/referencePosition"] = position
    for path, value in zip(WRENCH, wrench):
        client[path] = value


def raise_run(client):
    for level in 0, 1:
        client["arm/run"] = level
        client.write()
    exchange_until(client, lambda: client["arm/state"] == RUNNING)


def guide(client, force=12):
    """Starts the arm, and pushes it along y until it has its terminal velocity."""
    client.claim("arm")
    write(client, START, (0, force, 0, 0, 0, 0))
    raise_run(client)
    exchange_until(client, lambda: client["arm/twist/y"] == pytest.approx(force / 120, rel=1e-3))


def test_it_starts_only_on_an_edge_and_where_the_machine_is(start_daemon):
    daemon = start_daemon(machine(**SHM))
    with daemon.client() as client:
        assert (client.axes, client.units) == ([], ["arm"])
        client.claim("arm")
        client["arm/run"] = 1
        write(client, START[:5])
        exchange_until(client, lambda: client["arm/warning"])
        assert client["arm/state"] == WAITING and "set it again" in daemon.ctl("status").stdout
        for level in 0, 1:
            client["arm/run"] = level
            client.exchange()
        wait_until(lambda: "every joint's referencePosition" in daemon.ctl("status").stdout)
        write(client, START)
        exchange_until(client, lambda: client["arm/valid"])
        assert setpoints(client) == START

        client["arm/run"] = 0
        exchange_until(client, lambda: client["arm/state"] == IDLE)
        moved = [angle + 0.1 for angle in START]
        write(client, moved)
        raise_run(client)
        assert setpoints(client) == moved


def test_a_plc_guides_it_through_its_block_and_the_users_layout(start_daemon):
    port = free_port()
    own = [{"signal": "arm/twist/y", "type": "int32", "scale": 1e-6}, {"signal": "arm/status"}]
    start_daemon(machine(modbus={"listen": port, "registers": own}, axes=[axis()]))
    plc = Client(port)

    def cycle(run):
        plc.heartbeat += 1
        data = struct.pack(">HH12f", run, plc.heartbeat % 65536, 0, 12, 0, 0, 0, 0, *START)
        return plc.exchange(7400, data, 7650, "18f")

    cycle(0)
    wait_until(lambda: cycle(1)[0] > 0.05, "the first joint to turn")
    assert plc.read(100, "iH") == (pytest.approx(100000, rel=0.01), 3)
    assert (plc.read(1), plc.read(14), plc.read(7629)) == (1, 2, RUNNING)
    assert math.hypot(*plc.read(7602, "7f")[3:]) == pytest.approx(1)


def test_devices_feed_it_and_the_gate_guards_every_joint(start_daemon):
    reads = [{"name": f"v{i}", "address": 2 * i} for i in range(13)]
    inputs = [*WRENCH, *(f"{joint}/referencePosition" for joint in JOINTS), "arm/run"]
    connect = {path[4:]: f"robot/v{i}" for i, path in enumerate(inputs)}
    writes = [{"signal": f"{joint}/outputPVA/position", "address": 100 + 2 * i}
              for i, joint in enumerate(JOINTS)] + [{"signal": "arm/valid"}]
    with contextlib.closing(Device()) as robot:
        for i, angle in enumerate(START):
            robot.put(12 + 2 * i, angle)
        daemon = start_daemon(machine(arm(connect=connect),
                                      devices=[robot.entry("robot", read=reads, write=writes)]))
        daemon.wait_for("arm/joint3/referencePosition", 1.5)
        robot.put(24, 1)
        wait_until(lambda: robot.registers(112) == [1], "valid")
        assert [robot.number(100 + 2 * i) for i in range(6)] == pytest.approx(START)
        robot.put(24, 0)
        daemon.wait_for("arm/state", IDLE)
        robot.put(22, 0.5)
        wait_until(lambda: robot.registers(112) == [0], "valid to fall")
        robot.put(24, 1)
        wait_until(lambda: (robot.registers(112), robot.number(110)) == ([1], 0.5), "the new start")


@pytest.mark.parametrize("end, state", [("kill", FAULTED), ("stop", IDLE)])
def test_its_joints_and_tare_outlast_a_restart(start_daemon, end, state):
    daemon = start_daemon(machine(**SHM))
    with daemon.client() as client:
        guide(client)
        daemon.ctl("tare", "arm")
        exchange_until(client, lambda: client["arm/tareOffset/fy"] == 12)
        held = setpoints(client)
        getattr(daemon, end)()
    daemon.write(machine(axes=[axis()], **SHM))
    with daemon.start().client() as client:
        assert (client["arm/state"], setpoints(client)) == (state, held) and held != START
        assert client["arm/tareOffset/fy"] == 12


def test_it_is_tuned_and_replayed_with_its_urdf_gone(start_daemon, tmp_path):
    urdf = shutil.copy(ROOT / "config/six-joint-arm.urdf", tmp_path)
    daemon = start_daemon(machine(arm(urdf=urdf), **SHM))
    assert daemon.ctl("diff").stdout == ""
    (tmp_path / "six-joint-arm.urdf").unlink()
    record = tmp_path / "arm.rec"
    with daemon.recorded(record):
        with daemon.client() as client:
            guide(client)
            wall = client["arm/pose/y"] + 0.1
            daemon.ctl("set", "arm/translation/dampingLookup", 200, "arm/workspace/max",
                       f"[1, {wall}, 2]")
            exchange_until(client, lambda: client["arm/heldByWalls"])
            wait_until(lambda: "held back by workspace/max y" in daemon.ctl("status").stdout)
            assert client["arm/pose/y"] <= wall
        (tmp_path / "dump.yaml").write_text(daemon.ctl("dump").stdout)
        assert daemon.status()["hash"] in admitctl("check", tmp_path / "dump.yaml").stdout
        daemon.stop()
    assert "bit for bit" in admitctl("replay", record, "--signals", "arm/pose").stderr


def test_with_no_urdf_it_takes_and_gives_a_pose(start_daemon):
    robot = {key: value for key, value in arm().items() if key not in ("urdf", "flange", "joints")}
    daemon = start_daemon(machine(robot, **SHM))
    with daemon.client() as client:
        client.claim("arm")
        write(client, wrench=(0, 0, 6, 0, 0, 0))
        pose = {"x": 0.4, "y": 0, "z": 0.5, "qx": 0, "qy": 0, "qz": 0, "qw": 0}
        for name, value in pose.items():
            client[f"arm/referencePose/{name}"] = value
        for level in 0, 1, 1, 1:
            client["arm/run"] = level
            client.exchange()
        assert client["arm/state"] == WAITING  # zeros are no orientation
        client["arm/referencePose/qy"] = 1
        exchange_until(client, lambda: client["arm/pose/z"] > 0.51)
        assert (client["arm/pose/x"], client["arm/pose/qy"]) == (0.4, 1)
    assert daemon.status()["arms"][0]["joints"] is None


@pytest.mark.parametrize("keys, wrench, fault", [
    ({"maxForce": 20}, (15, 15, 0, 0, 0, 0), 4), ({"maxTorque": 1}, (0, 0, 0, 0, 0, 2), 4),
    ({"maxTorque": 1}, (0, 0, 0, 0, 0, math.inf), 4),
    ({"maxFollowingError": 0.02}, (0, 12, 0, 0, 0, 0), 5)])
def test_its_limits_are_faults_until_their_cause_has_gone(start_daemon, keys, wrench, fault):
    daemon = start_daemon(machine(arm(supervision={"maxLateness": 0, **keys}), **SHM))
    with daemon.client() as client:
        client.claim("arm")
        write(client, START)
        raise_run(client)
        write(client, START, wrench)
        exchange_until(client, lambda: client["arm/state"] == FAULTED)
        assert client["arm/fault"] == fault
        assert daemon.ctl("clear", "arm", check=False).returncode == 1
        write(client, START)
        client.exchange()
        daemon.ctl("reset", "arm")
        daemon.ctl("clear", "arm")
        client.exchange()
        assert (client["arm/state"], setpoints(client)) == (IDLE, START)


@pytest.mark.parametrize("changes, words", [
    ({"flange": "tol0"}, "the nearest name is 'tool0'"), ({"urdf": "absent.urdf"}, "absent.urdf"),
    ({"name": "x"}, "has this name already"),
    ({"supervision": {"guardedStart": False}}, "always guarded"),
    ({"connect": {"joint7/referencePosition": "shm"}}, "has no such joint")])
def test_a_mistake_is_named_with_its_line(tmp_path, changes, words):
    file = tmp_path / "arm.yaml"
    file.write_text(yaml.safe_dump(machine(arm(**changes), axes=[axis()], **SHM)))
    refused = admitctl("check", file, check=False)
    assert refused.returncode == 1 and words in refused.stderr and "arm.yaml:" in refused.stderr
