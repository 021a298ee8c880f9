import os
import random
import re
import signal
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

from harness import (ADMITCTL, FORCE, PATIENCE, POSITION, RUNNING, SANITIZED, VELOCITY, admitctl,
                     admittance, axis, configuration, exchange_until, run, start_pushing,
                     wait_until, with_shm)

MASS, DAMPING = "x/admittance/massLookup/y", "x/admittance/dampingLookup/y"
DAMPING_IN_USE = "x/admittance/dampingCoefficient"


def tuned(top=(), **changes):
    return with_shm(axis(admittance=admittance(**changes)), **dict(top))


class Watcher(threading.Thread):
    """Pushes on axis x in step with the tick, and keeps the worst change per tick that it sees."""

    def __init__(self, daemon):
        super().__init__()
        self.client = daemon.client()
        start_pushing(self.client)
        self.ending, self.failure = False, None
        self.worst_step = self.worst_velocity_step = self.samples = 0

    def run(self):
        client = self.client
        try:
            while not self.ending:
                tick, position, velocity = client.tick, client[POSITION], client[VELOCITY]
                client.wait(PATIENCE)
                assert client["x/state"] == RUNNING
                ticks = client.tick - tick
                self.worst_step = max(self.worst_step, abs(client[POSITION] - position) / ticks)
                self.worst_velocity_step = max(self.worst_velocity_step,
                                               abs(client[VELOCITY] - velocity) / ticks)
                self.samples += 1
                client.write()
        except Exception as failure:
            self.failure = failure

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.ending = True
        self.join()
        self.client.close()
        assert self.failure is None


def begin(daemon, *arguments):
    return subprocess.Popen([ADMITCTL, "--runtime-dir", daemon.runtime_dir, *arguments],
                            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def connect(daemon):
    client = socket.socket(socket.AF_UNIX)
    client.settimeout(PATIENCE)
    client.connect(str(daemon.runtime_dir / "control.sock"))
    return client


def resident_kib(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1])


def test_damping_reloaded_from_80_to_8_under_a_push_glides(start_daemon):
    daemon = start_daemon(tuned())
    with Watcher(daemon) as watcher, daemon.client() as reader:
        daemon.write(tuned(dampingLookup=4, top={"retuneTime": "2s"}))
        assert daemon.ctl("reload").stdout == f"retuneTime: 500ms -> 2s\n{DAMPING}: 40 -> 4\n"
        on_the_way = {}
        while reader[DAMPING_IN_USE] != 8:
            reader.wait(PATIENCE)
            on_the_way[reader.tick] = reader[DAMPING_IN_USE]
    gliding = [(tick, value) for tick, value in on_the_way.items() if 8 < value < 80]
    (first_tick, first), (last_tick, last) = gliding[0], gliding[-1]
    assert (first - last) / (last_tick - first_tick) == pytest.approx(72 / 2000)
    assert watcher.worst_velocity_step < 1e-3
    daemon.wait_for_log(f"{DAMPING}: 40 -> 4")


def test_a_thousand_reloads_good_and_broken_leave_no_step_and_no_leak(start_daemon):
    quiet = {"recorder": {"duration": 0}}  # its buffer fills as time passes, reloads or not
    daemon = start_daemon(tuned(quiet))
    generator = random.Random(3)
    accepted = 0
    with Watcher(daemon) as watcher:
        for count in range(1000):
            config = tuned(quiet, massLookup=generator.uniform(1, 5),
                           dampingLookup=generator.uniform(10, 200),
                           useNegativeCoefficients=generator.random() < 0.2,
                           velocityIntegrator={"outputMin": -0.25,
                                               "outputMax": generator.uniform(0.01, 0.25)})
            breakage = generator.choice([None, None, None, "key", "range", "restart", "cut"])
            if breakage == "key":
                config["axes"][0]["admittance"]["stifnessLookup"] = 1
            elif breakage == "range":
                config["axes"][0]["admittance"]["massLookup"] = -1
            elif breakage == "restart":
                config["period"] = "2ms"
            daemon.write(config)
            if breakage == "cut":
                text = daemon.file.read_text()
                daemon.write(text[:generator.randrange(text.index("outputMax"))])
            assert daemon.ctl("reload", check=False).returncode == (1 if breakage else 0)
            accepted += not breakage
            if count == 200:
                resident = resident_kib(daemon)
        # AddressSanitizer holds freed memory back, and its leak check at exit does this job.
        assert SANITIZED or resident_kib(daemon) <= resident + 256
    assert daemon.status()["generation"] == 1 + accepted
    assert watcher.samples > 100 and watcher.worst_step <= 0.25e-3 * (1 + 1e-9)
    # The push and the damper give at most 15 N, on at least 2 kg.
    assert watcher.worst_velocity_step <= 15 / 2 * 1e-3


def test_a_misspelt_key_is_refused_and_the_old_tuning_runs_on(start_daemon):
    daemon = start_daemon(tuned())
    before = daemon.status()
    daemon.write(tuned(dampingLookup=4, stifnessLookup=100))
    line = 1 + daemon.file.read_text().split("stifness")[0].count("\n")

    refused = daemon.ctl("reload", check=False)
    message = (f"{daemon.file}:{line}:5: x/admittance/stifnessLookup: unknown key; "
               "the nearest valid key is 'stiffnessLookup'")
    assert (refused.returncode, refused.stdout, refused.stderr) == (1, "", message + "\n")
    daemon.wait_for_log(message)
    after = daemon.status()
    assert after["reloadRefused"] and not before["reloadRefused"]
    assert (after["hash"], after["generation"], daemon.get(DAMPING)) == (before["hash"], 1, 40)

    daemon.write(tuned())
    daemon.ctl("reload")
    assert not daemon.status()["reloadRefused"]


@pytest.mark.parametrize("config, named", [
    (with_shm(period="2ms"), "period (1ms -> 2ms)"),
    (with_shm(axis("x"), axis("y")), "axes (x -> x, y)"),
    (with_shm(axis("y")), "axes (x -> y)"),
    (with_shm(axis(actuator={})), "x/actuator (absent -> present)"),
    (with_shm(axis(source="shm"), modbus={"listen": 1}), "modbus (absent -> present)"),
    (configuration(), "sharedMemory/enable"),
])
def test_a_change_that_needs_a_restart_is_refused_by_name(start_daemon, config, named):
    daemon = start_daemon(with_shm())
    daemon.write(config)
    refused = daemon.ctl("reload", check=False)
    assert refused.returncode == 1 and "restart" in refused.stderr and named in refused.stderr


def test_actuator_limits_that_exclude_its_position_are_refused_and_not_stored(start_daemon):
    daemon = start_daemon(configuration({"name": "x", "actuator": {"initialPosition": 0.3},
                                         "supervision": {"maxLateness": 0}}))
    refused = daemon.ctl("set", "x/actuator/fin_max", "10*pi/180", check=False)
    assert refused.returncode == 1 and "exclude the actuator's present position" in refused.stderr
    assert not list(daemon.state_dir.glob("set-values*"))
    daemon.ctl("set", "x/actuator/fin_max", "0.31")
    assert daemon.get("x/actuator/maxDeflection") == daemon.get("x/actuator/fin_max") == 0.31


@pytest.mark.parametrize("side, force", [("outputMax", -5), ("outputMin", 5)])
def test_narrowing_the_travel_behind_a_moving_axis_ramps_it(start_daemon, tmp_path, side, force):
    daemon = start_daemon(tuned())
    recording = tmp_path / "all.rec"
    with daemon.client() as client, subprocess.Popen(
            [ADMITCTL, "--runtime-dir", daemon.runtime_dir, "record", "--full", recording]
    ) as record:
        try:
            wait_until(lambda: recording.exists() and recording.stat().st_size)
            start_pushing(client, force)
            daemon.ctl("set", f"x/admittance/positionIntegrator/{side}", "0")
            client.exchange()
            held, goal = client[POSITION], client.tick + 200
            exchange_until(client, lambda: client.tick > goal)
            assert (client["x/state"], client[POSITION], client[VELOCITY]) == (RUNNING, held, 0)
            client[FORCE] = -force
            exchange_until(client, lambda: abs(client[POSITION]) < abs(held) / 2)
        finally:
            record.terminate()
    speeds = [float(row.split(",")[1])
              for row in admitctl("replay", recording, "-s", VELOCITY).stdout.splitlines()[1:]]
    assert max(map(abs, speeds)) > 0.06
    assert max(abs(after - before) for before, after in zip(speeds, speeds[1:])) <= 5 / 4 * 0.001


def test_sighup_reloads(start_daemon):
    daemon = start_daemon(tuned())
    daemon.write(tuned(massLookup=3))
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for(MASS, 3)
    daemon.write("version: [")
    daemon.process.send_signal(signal.SIGHUP)
    daemon.wait_for_log("reload refused")
    assert daemon.get(MASS) == 3


def test_the_watch_waits_until_the_editor_has_finished(start_daemon):
    daemon = start_daemon(tuned({"watch": True}))
    text = daemon.file.read_text()
    with daemon.file.open("w") as editor:
        editor.write(text.replace("massLookup: 2", "massLookup: 3"))
        editor.flush()
        time.sleep(0.5)
        assert daemon.get(MASS) == 2
    daemon.wait_for(MASS, 3)

    for mass in 4, 5:
        draft = daemon.file.with_suffix(".tmp")
        draft.write_text(text.replace("massLookup: 2", f"massLookup: {mass}"))
        draft.rename(daemon.file)
        daemon.wait_for(MASS, mass)
    assert daemon.status()["generation"] == 4

    daemon.ctl("set", "watch", "off")
    daemon.write(text)
    time.sleep(0.5)
    assert daemon.get(MASS) == 5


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


@pytest.mark.parametrize("how", ["reload", "restart"])
def test_a_set_value_lasts_until_the_files_own_value_changes(start_daemon, how):
    daemon = start_daemon(tuned())

    def take_up(config):
        daemon.write(config)
        if how == "reload":
            daemon.ctl("reload")
        else:
            daemon.kill()
            daemon.start()

    daemon.ctl("set", MASS, "3", "x/admittance/dampingLookup", "{x: [0, 1], y: [10, 20]}")
    take_up(tuned(measuredTorqueDeadZone=1))
    assert daemon.ctl("get", MASS, DAMPING).stdout == f"{MASS} 3\n{DAMPING} [10, 20]\n"

    take_up(tuned(dampingLookup=50))
    assert (daemon.get(MASS), daemon.get(DAMPING)) == (3, 50)
    daemon.wait_for_log(f"{DAMPING}: the set value [10, 20] is dropped")
    take_up(tuned())
    assert (daemon.get(MASS), daemon.get(DAMPING)) == (3, 40)


def test_set_values_belong_to_their_file(start_daemon):
    daemon = start_daemon(tuned())
    daemon.ctl("set", MASS, "3")
    daemon.stop()
    first, daemon.file = daemon.file, daemon.file.with_name("größer 'x'.yaml")
    daemon.write(tuned())
    assert daemon.start().get(MASS) == 2 and "values for other files" in daemon.log
    daemon.ctl("set", DAMPING, "50")
    daemon.stop()
    assert daemon.start().get(DAMPING) == 50
    daemon.stop()
    daemon.file = first.parent / "state/.." / first.name
    assert (daemon.start().get(MASS), daemon.get(DAMPING)) == (3, 40)


def test_one_number_for_a_one_point_table_changes_only_its_y(start_daemon):
    daemon = start_daemon(tuned(massLookup={"numPoints": 1, "x": 0, "y": 2}))
    assert daemon.ctl("set", "x/admittance/massLookup", "3").stdout == f"{MASS}: 2 -> 3\n"
    assert daemon.ctl("set", "x/admittance/massLookup", "-1", check=False).stderr.startswith(MASS)


def test_a_long_duration_with_no_unit_is_questioned(start_daemon):
    daemon = start_daemon(tuned())
    assert "means seconds" in daemon.ctl("set", "x/watchdog/timeout", "250").stderr


def test_a_refused_reload_drops_no_set_value(start_daemon):
    daemon = start_daemon(tuned())
    daemon.ctl("set", MASS, "3", "x/admittance/positionIntegrator/outputMin", "0.5")
    daemon.write(tuned(massLookup=5, positionIntegrator={"outputMax": 0.4}))
    assert "conflicts with a value that was set" in daemon.ctl("reload", check=False).stderr
    daemon.write(tuned())
    daemon.stop()
    assert daemon.start().get(MASS) == 3


def test_a_kill_during_set_leaves_the_old_or_the_new_value(make_daemon):
    daemon = make_daemon(tuned())
    generator = random.Random(4)
    acknowledged = 2

    def keep_setting():
        nonlocal acknowledged
        while daemon.ctl("set", MASS, acknowledged + 1, DAMPING, 20 * (acknowledged + 1),
                         check=False).returncode == 0:
            acknowledged += 1

    daemon.start()
    for _ in range(60):
        setter = threading.Thread(target=keep_setting)
        before, began = acknowledged, time.monotonic()
        setter.start()
        wait_until(lambda: acknowledged > before, "a set")
        time.sleep(generator.uniform(0, time.monotonic() - began))
        daemon.kill()
        setter.join()
        daemon.start()
        assert daemon.get(MASS) in (acknowledged, acknowledged + 1)
        acknowledged = int(daemon.get(MASS))
        assert daemon.get(DAMPING) == 20 * acknowledged


@pytest.mark.skipif(SANITIZED, reason="a sanitizer's leak check cannot run under strace")
def test_a_value_is_on_the_disk_before_it_is_acknowledged(make_daemon, tmp_path):
    daemon = make_daemon(tuned())
    daemon.start(wrapper=["strace", "-D", "-f", "-y", "-o", tmp_path / "calls", "-e",
                          "trace=fsync,rename,renameat,renameat2,sendto"])
    daemon.ctl("set", MASS, "3")
    order = (r"fsync\(\d+<[^>]*set-values.yaml.new>.*rename.*set-values.yaml.*"
             rf"fsync\(\d+<{daemon.state_dir}>.*sendto")
    wait_until(lambda: re.search(order, (tmp_path / "calls").read_text(), re.DOTALL), "the calls")


def test_the_stored_values_of_format_1_still_open(make_daemon):
    daemon = make_daemon(tuned())
    daemon.state_dir.mkdir()
    (daemon.state_dir / "set-values.yaml").write_text(
        f"version: 1\ncount: 2\nvalues:\n  - file: '{daemon.file.resolve()}'\n    path: {MASS}\n"
        f"    value: 3\n    fileValue: 2\n  - file: '{daemon.file.resolve()}'\n"
        "    path: x/startPosition\n    value: '-0.5'\n    fileValue: 'null'\n")
    daemon.start()
    assert (daemon.get(MASS), daemon.get("x/startPosition")) == (3, -0.5)


@pytest.mark.parametrize("damage", [lambda text: "", lambda text: text[:text.rindex("  - file")],
                                    lambda text: text.replace("version: 1", "version: 2")])
def test_unreadable_stored_values_stop_the_start_and_are_left_alone(start_daemon, damage):
    daemon = start_daemon(tuned())
    daemon.ctl("set", MASS, "3", DAMPING, "50")
    daemon.stop()
    store = daemon.state_dir / "set-values.yaml"
    store.write_text(damaged := damage(store.read_text()))
    refused = run(*daemon.command, check=False)
    assert refused.returncode == 1 and refused.stderr.startswith(f"{store}:1:1: ")
    assert store.read_text() == damaged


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
