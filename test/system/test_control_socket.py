"""admitctl's queries, changes and commands, and the socket that carries them."""

import os
import random
import socket
import subprocess

import pytest

from harness import (ADMITCTL, FORCE, PATIENCE, POSITION, RUNNING, VELOCITY, admitctl, admittance,
                     axis, exchange_until, start_pushing, with_shm)
from tuning_example import DAMPING, MASS, tuned


def begin(daemon, *arguments):
    return subprocess.Popen([ADMITCTL, "--runtime-dir", daemon.runtime_dir, *arguments],
                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def connect(daemon):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(PATIENCE)
    client.connect(str(daemon.runtime_dir / "control.sock"))
    return client


def test_several_values_land_in_one_tick_or_not_at_all(start_daemon):
    daemon = start_daemon(with_shm(axis("x"), axis("y"), retuneTime=0))
    masses = [f"{name}/admittance/massCoefficient" for name in "xy"]
    seen = set()
    with daemon.client() as reader:
        for mass in range(3, 13):
            with subprocess.Popen([ADMITCTL, "--runtime-dir", daemon.runtime_dir, "set", MASS,
                                   str(mass), "y" + MASS[1:], str(mass)],
                                  stdout=subprocess.DEVNULL):
                while reader[masses[0]] != 2 * mass:
                    reader.wait(PATIENCE)
                    seen.add(tuple(reader[path] for path in masses))
    assert len(seen) >= 10 and all(x == y for x, y in seen)

    refused = daemon.ctl("set", MASS, "1", DAMPING, "-1", check=False)
    assert refused.returncode == 1 and refused.stderr.startswith(DAMPING + ": ")
    assert daemon.get(MASS) == 12


@pytest.mark.parametrize("arguments, status, words", [
    (["set", "x/admittance/masLookup/y", "1"], 1, f"the nearest is '{MASS}'"),
    (["set", MASS, "heavy"], 1, "not a number"),
    (["set", MASS, "1,5"], 1, "decimal point"),
    (["set", MASS, ".nan"], 1, "not finite"),
    (["set", MASS, "[1, 2]"], 1, "each x needs its y"),
    (["set", MASS, ""], 1, "missing"),
    (["set", MASS, "[1"], 1, "not valid YAML"),
    (["set", "period", "2ms"], 1, "restart"),
    (["set", "x/admittance", "{massLookup: {input: x/state}}"], 1, "restart"),
    (["set", "x/admittance/velocityIntegrator/outputMax", "null"], 1, "velocity limit is missing"),
    (["set", FORCE, "1"], 1, "a signal, not a parameter"),
    (["set", MASS, "1", DAMPING], 2, "needs one VALUE"),
    (["get", MASS, "x/stat"], 1, "the nearest is 'x/state'"),
    (["unset", "x/stoptime"], 1, "the nearest is 'x/stopTime'"),
    (["reset", "xx"], 1, "the nearest is 'x'"),
    (["reset", "x"], 1, "still waiting"),
    (["clear", "x"], 1, "no fault is latched"),
])
def test_a_bad_request_names_its_cause_and_changes_nothing(start_daemon, arguments, status, words):
    daemon = start_daemon(tuned())
    refused = daemon.ctl(*arguments, check=False)
    assert (refused.returncode, refused.stdout) == (status, "") and words in refused.stderr
    assert daemon.status()["generation"] == 1


def test_get_list_diff_unset_and_dump(start_daemon, tmp_path):
    daemon = start_daemon(tuned())
    yaml_text = daemon.file.read_text()
    daemon.ctl("set", "x/admittance/dampingLookup", "{x: [0, 0.5], y: [40, 60]}",
               "x/admittance/velocityIntegrator/outputMin", "-0.1", "x/stopTime", "0.25")
    assert daemon.ctl("get", DAMPING).stdout == "[40, 60]\n"
    assert daemon.ctl("get", "x/stopTime", "x/state").stdout == "x/stopTime 250ms\nx/state 0\n"
    listed = [line.split() for line in daemon.ctl("list").stdout.splitlines()]
    assert ["x/stopTime", "250ms", "set"] in listed and [POSITION, "0", "m", "output"] in listed

    dumped = tmp_path / "dumped.yaml"
    dumped.write_text(daemon.ctl("dump").stdout)
    assert f"hash {daemon.status()['hash']}" in admitctl("check", dumped).stdout
    assert start_daemon(dumped.read_text()).ctl("dump").stdout == dumped.read_text()

    daemon.ctl("unset", "x/admittance")
    assert daemon.ctl("diff").stdout == "x/stopTime: 100ms -> 250ms (set)\n"
    assert daemon.file.read_text() == yaml_text
    daemon.ctl("unset", "x")
    daemon.write(tuned(massLookup=3))
    assert daemon.ctl("diff").stdout.startswith(f"{MASS}: 3 -> 2 (the file has changed")


def test_one_number_for_a_one_point_table_changes_only_its_y(start_daemon):
    daemon = start_daemon(tuned(massLookup={"numPoints": 1, "x": 0, "y": 2}))
    assert daemon.ctl("set", "x/admittance/massLookup", "3").stdout == f"{MASS}: 2 -> 3\n"
    assert daemon.ctl("set", "x/admittance/massLookup", "-1", check=False).stderr.startswith(MASS)


def test_a_long_duration_with_no_unit_is_questioned(start_daemon):
    daemon = start_daemon(tuned())
    assert "means seconds" in daemon.ctl("set", "x/watchdog/timeout", "250").stderr


def test_a_hung_disk_holds_up_no_tick_no_client_and_no_query(start_daemon):
    daemon = start_daemon(tuned())
    trap = daemon.state_dir / "set-values.yaml.new"
    os.mkfifo(trap)  # opening it for writing blocks until someone reads
    with begin(daemon, "set", MASS, "4") as setter:
        try:
            daemon.wait_for(MASS, 4)
            with daemon.client() as client:
                start_pushing(client)
            assert setter.poll() is None
            with pytest.raises(subprocess.TimeoutExpired):  # it waits its turn, and is given up
                daemon.ctl("set", MASS, "5", timeout=0.5)
        finally:
            trap.read_bytes()
    daemon.ctl("set", DAMPING, "50")
    assert (setter.returncode, daemon.get(MASS)) == (0, 4)


def test_queries_and_commands_are_answered_while_a_retune_waits_for_the_brake(start_daemon):
    daemon = start_daemon(with_shm(axis("x", stopTime="60s"), axis("y")))
    end = "x/admittance/positionIntegrator/outputMax"
    with daemon.client() as client:
        start_pushing(client)
        cruise = client[VELOCITY]
        with begin(daemon, "set", end, "0") as braking:
            exchange_until(client, lambda: client[VELOCITY] < cruise * 0.9999, "the braking")
            with begin(daemon, "set", MASS, "3") as queued:
                try:
                    assert daemon.status()["generation"] == 1
                    assert daemon.ctl("get", end).stdout == "null\n"
                    assert daemon.ctl("diff").stdout == ""
                    assert end in daemon.ctl("list").stdout and daemon.ctl("dump").stdout
                    assert "no fault is latched" in daemon.ctl("clear", "x", check=False).stderr
                    assert "only when" in daemon.ctl("reset", "x", check=False).stderr
                    assert (braking.poll(), queued.poll(), daemon.get(MASS)) == (None, None, 2)
                finally:
                    daemon.kill()  # rather than wait out the minute


def test_waiting_changes_keep_their_order_and_outlast_idle_connections(start_daemon):
    daemon = start_daemon(tuned())
    trap = daemon.state_dir / "set-values.yaml.new"
    os.mkfifo(trap)

    def ask(mass):
        client = connect(daemon)
        client.sendall(f"1\0set\0{MASS}\0{mass}\0\0".encode())
        client.shutdown(socket.SHUT_WR)
        daemon.ctl("get", MASS)  # by its answer, the request has been taken
        return client

    askers = [ask(mass) for mass in range(3, 3 + 65)]
    silent = [connect(daemon) for _ in range(100)]
    daemon.wait_for(MASS, 3)
    trap.read_bytes()
    replies = [client.recv(4096) for client in askers]
    for mass, reply in enumerate(replies[:64], 3):
        assert reply.startswith(f"0{MASS}: {mass - 1} -> {mass}\n".encode())
    assert b"64 changes are waiting" in replies[64] and len(silent) == 100


def test_rude_control_clients_hold_up_nobody(start_daemon):
    daemon = start_daemon(tuned())
    silent = [connect(daemon) for _ in range(100)]
    for request in (b"", b"1\0\0", b"9\0status\0\0", b"1\0nonsense\0\0", b"1\0get\0\0",
                    random.Random(6).randbytes(999), f"1\0set\0{MASS}\0" "3\0".encode()):
        with connect(daemon) as client:
            client.sendall(request)
            client.shutdown(socket.SHUT_WR)
            assert client.recv(1) == b"1"
    assert daemon.get(MASS) == 2 and len(silent) == 100
    assert (daemon.runtime_dir / "control.sock").stat().st_mode & 0o777 == 0o660


def test_tare_and_reset_by_command(start_daemon):
    daemon = start_daemon(tuned())
    with daemon.client() as client:
        start_pushing(client, force=4)
        assert "only when the axis or arm is idle" in daemon.ctl("reset", "x", check=False).stderr
        daemon.ctl("tare", "x")
        exchange_until(client, lambda: client["x/admittance/sensedForce"] == 0, "the tare")
        exchange_until(client, lambda: abs(client[VELOCITY]) < 1e-9, "the creep to end")
        assert client["x/state"] == RUNNING

        client["x/run"] = 0
        exchange_until(client, lambda: client["x/state"] == 4)
        assert client[POSITION] != 0
        daemon.ctl("reset", "x")
        assert daemon.get(POSITION) == 0


def test_set_shows_the_effective_mass_and_damping(start_daemon):
    daemon = start_daemon(tuned())
    assert daemon.ctl("set", MASS, "3").stderr == "x: effective mass 4 -> 6\n"
    assert daemon.ctl("set", "x/stopTime", "1s").stderr == ""
    done = daemon.ctl("set", "x/admittance/positionCoefficientLookup", "{x: [0, 1], y: [1, 5]}")
    assert done.stderr == ("x: effective mass 6 -> 3 to 15\n"
                           "x: effective damping 80 -> 40 to 200\n")


def test_diff_prints_yaml_that_can_be_pasted(start_daemon):
    def two_axes():
        return with_shm(axis("x"), axis("007", admittance=admittance(
            dampingLookup={"x": [0, 1], "y": [40, 60]})), axis("z"))

    daemon = start_daemon(two_axes())
    assert daemon.ctl("diff", "--yaml").stdout == ""
    daemon.ctl("set", MASS, "3", "007/admittance/dampingLookup/y", "[50, 70]", "retuneTime", "1s",
               "007/admittance/velocityIntegrator/outputMax", "0.1")
    text = daemon.ctl("diff", "--yaml").stdout
    assert text == """retuneTime: 1s
axes:
  - name: x
    admittance:
      massLookup: 3
  - name: 007
    admittance:
      dampingLookup: {x: [0, 1], y: [50, 70]}
      velocityIntegrator:
        outputMax: 0.1
"""
    pasted = two_axes()
    pasted["retuneTime"] = "1s"
    pasted["axes"][0]["admittance"]["massLookup"] = 3
    pasted["axes"][1]["admittance"]["dampingLookup"]["y"] = [50, 70]
    pasted["axes"][1]["admittance"]["velocityIntegrator"]["outputMax"] = 0.1
    daemon.write(pasted)
    assert daemon.ctl("reload").stdout == daemon.ctl("diff", "--yaml").stdout == ""
    assert daemon.status()["setValues"] == 0


@pytest.mark.parametrize("name, shown", [('größe "1"\n\\.yaml', True), ("\udcff.yaml", False)])
def test_status_is_json_whatever_the_files_name(make_daemon, name, shown):
    daemon = make_daemon(tuned())
    daemon.file = daemon.file.rename(daemon.file.with_name(name))
    status = daemon.start().status()
    assert status["file"] == (str(daemon.file) if shown else None)
    assert (status["period"], status["axes"][0]["actuator"]) == (0.001, None)
