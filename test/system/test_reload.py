"""Reloads: by command, signal and watch, and what the setpoint does meanwhile."""

import random
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import (ADMITCTL, FORCE, PATIENCE, POSITION, RUNNING, SANITIZED, VELOCITY, admitctl,
                     axis, configuration, exchange_until, start_pushing, wait_until, with_shm)
from tuning_example import DAMPING, DAMPING_IN_USE, MASS, Watcher, tuned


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
