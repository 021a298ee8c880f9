import contextlib
import fcntl
import os
import pty
import random
import select
import signal
import socket
import struct
import subprocess
import time

import pytest

from harness import (ADMITCTL, ADMITD, FAULTED, FORCE, IDLE, PATIENCE, POSITION, REFERENCE, RUNNING,
                     STOPPING, VELOCITY, WAITING, admit, admitctl, admittance, axis, configuration,
                     exchange_until, run, start_pushing, wait_until, with_shm)

ACTUATOR = "x/actuator/position"


def with_follower(**changes):
    actuator = {"naturalFrequency": 150, "dampingRatio": 0.7,
                "minDeflection": -9, "maxDeflection": 9}
    return with_shm(axis(actuator=actuator, connect={"actuator/demand": POSITION}, **changes))


def read_to_the_end(client):
    with contextlib.suppress(admit.Gone):
        while True:
            client.wait(PATIENCE)
            yield


def test_started_with_nothing_attached_it_waits_with_no_valid_setpoint(start_daemon):
    daemon = start_daemon(with_shm(axis(startPosition=0.2)))
    wait_until(lambda: daemon.status()["ticks"] > 300)
    assert (daemon.get("x/state"), daemon.get("x/valid")) == (WAITING, 0)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_ramps_every_axis_to_rest_before_the_exit(start_daemon, number):
    daemon = start_daemon(with_follower(stopTime="1s"))
    with daemon.client() as client:
        start_pushing(client)
        daemon.process.send_signal(number)
        ramp = [(client.tick, client[VELOCITY]) for _ in read_to_the_end(client)
                if client["x/state"] == STOPPING and client[VELOCITY] > 0]
        assert (client["x/state"], client["x/fault"]) == (FAULTED, 8)
        assert client[VELOCITY] == client["x/actuator/velocity"] == 0
    slope = (ramp[0][1] - ramp[-1][1]) / (ramp[-1][0] - ramp[0][0])
    assert slope == pytest.approx(5 / 80 / 1000, rel=1e-3)
    daemon.process.wait(PATIENCE)
    daemon.stop()

    assert list(daemon.runtime_dir.iterdir()) == []
    assert daemon.start().get("x/state") == WAITING


def test_200_kills_under_a_push_leave_no_step_in_the_setpoint(make_daemon):
    daemon = make_daemon(with_follower(startPosition=0))
    generator = random.Random(5)
    last = None
    for count in range(200):
        daemon.start()
        with daemon.client() as client:
            client.claim("x")
            # High from the first write on, clearFault is no edge.
            client["x/run"], client[FORCE], client["x/clearFault"] = 1, -5, 1
            client.exchange()
            if last:
                assert (client["x/state"], client["x/fault"], client[VELOCITY]) == (FAULTED, 3, 0)
                # It may have stored one tick that it did not live to publish.
                assert 0 <= client[POSITION] - last[0] <= 0.001 * 5 / 80 + 1e-12
                assert abs(client[ACTUATOR] - last[1]) <= 0.001 * 0.1
                held = client[POSITION]
                for level in 0, 1:
                    client["x/clearFault"] = level
                    client.write()
                exchange_until(client, lambda: client["x/state"] == RUNNING)
                assert 0 < client[POSITION] - held <= client.tick * 0.001 * 5 / 80
            time.sleep(generator.uniform(0, 0.02))
            daemon.kill()
            with contextlib.suppress(admit.Gone):
                client.read()
            last = client[POSITION], client[ACTUATOR]
        if count % 10 == 0:  # and in the middle of a start
            with subprocess.Popen(daemon.command, stderr=subprocess.DEVNULL) as starting:
                time.sleep(generator.uniform(0, 0.01))
                starting.kill()
    assert last[0] > 0


def test_the_tare_and_the_springs_anchor_outlive_a_kill(start_daemon):
    daemon = start_daemon(with_shm(axis(admittance=admittance(stiffnessLookup=400))))
    spring = "x/admittance/connectSpringReferencePosition"
    with daemon.client() as client:
        client.claim("x")
        client[FORCE] = 2
        client.exchange()
        daemon.ctl("tare", "x")
        exchange_until(client, lambda: client["x/admittance/sensedForce"] == 0)
        client[REFERENCE], client["x/run"], client[spring], client[FORCE] = 0.3, 1, 1, 6
        exchange_until(client, lambda: client[POSITION] < 0.295 and client["x/valid"])
        daemon.kill()
    with daemon.start().client() as client:
        client.claim("x")
        client[FORCE] = 6
        client.exchange()
        assert client["x/admittance/sensedForce"] == 4
        assert client["x/admittance/springReferencePosition"] == 0.3

    # An orderly stop keeps the tare alone.
    daemon.stop()
    with daemon.start().client() as client:
        client.claim("x")
        client[FORCE] = 6
        client.exchange()
        assert (client["x/state"], client["x/admittance/sensedForce"]) == (WAITING, 4)


def flip_newest_position(data):
    newest = struct.unpack_from("Q", data, 24)[0]
    data[32 + newest % 2 * 56 + 20] ^= 1
    return data


@pytest.mark.parametrize("damage, config, words", [
    (flip_newest_position, with_follower(), "damaged"),
    (lambda data: data[:50], with_follower(), "damaged"),
    (lambda data: b"", with_follower(), "damaged"),
    (lambda data: data, with_shm(), "its blocks have changed"),
    (lambda data: data, with_shm(axis("y"), axis("x")), "its blocks have changed"),
    (lambda data: data, with_shm(axis(actuator={"minDeflection": -0.2, "maxDeflection": 0.1})),
     "outside an actuator's limits"),
])
def test_unusable_retained_state_is_reported_and_not_used(start_daemon, damage, config, words):
    daemon = start_daemon(with_follower())
    with daemon.client() as client:
        start_pushing(client, position=0.3)
        daemon.kill()
    retained = daemon.runtime_dir / "retained"
    retained.write_bytes(damage(bytearray(retained.read_bytes())))
    daemon.write(config)
    assert daemon.start().get("x/state") == WAITING
    assert "retained state" in daemon.log and words in daemon.log


def test_retained_state_of_format_1_still_opens(make_daemon):
    daemon = make_daemon(with_follower())
    (daemon.runtime_dir / "retained").write_bytes(bytes.fromhex(
        "41444d4954524554010000000100000037728c7952b3f74bf9010000000000005e4dcd61f591a676"
        "000000000000f03f000000000000d03f000000000000d03f0000000000000000000000000000d03f"
        "000000000000000020d61c8c80c1e6fd000000000000f03f000000000000d03f000000000000d03f"
        "0000000000000000000000000000d03f0000000000000000"))
    daemon.start()
    assert (daemon.get("x/fault"), daemon.get(POSITION), daemon.get(ACTUATOR)) == (3, 0.25, 0.25)


def test_a_refused_start_keeps_the_held_setpoint(start_daemon):
    daemon = start_daemon(with_shm())
    with daemon.client() as client:
        start_pushing(client, position=0.3)
        daemon.kill()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for broken in ("version: 1", with_shm(realtime={"cpu": 1023, "required": False}),
                       configuration(axis("y"), modbus={"listen": taken.getsockname()[1]})):
            daemon.write(broken)
            assert run(*daemon.command, check=False).returncode == 1
    daemon.write(with_shm())
    assert daemon.start().get("x/fault") == 3 and daemon.get(POSITION) > 0.3


@pytest.mark.parametrize("shared", ["runtime_dir", "state_dir"])
def test_a_second_daemon_on_the_same_folder_is_refused(start_daemon, make_daemon, shared):
    first, second = start_daemon(with_shm()), make_daemon(with_shm())
    setattr(second, shared, getattr(first, shared))
    with first.client() as client:
        start_pushing(client)
        refused = run(*second.command, check=False)
        assert refused.returncode == 1 and "another admitd is running" in refused.stderr
        client.exchange()
        assert first.get("x/state") == RUNNING
    first.client().close()


def test_admitctl_finds_a_lone_daemon_in_the_xdg_folders(make_daemon, tmp_path):
    # Longer than a socket's address can be.
    environment = {"XDG_RUNTIME_DIR": str(tmp_path / ("r" * 120)), "XDG_STATE_HOME": str(tmp_path)}
    assert "no admitd answers" in admitctl("status", env=environment, check=False).stderr
    with subprocess.Popen([ADMITD, "-c", make_daemon(configuration()).file], env=environment,
                          stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: admitctl("status", env=environment, check=False).returncode == 0)
            admitctl("set", "x/stopTime", "1s", env=environment)
        finally:
            process.terminate()
    assert process.returncode == 0 and (tmp_path / "admitd/set-values.yaml").exists()


def test_wrong_usage_is_status_2_and_a_bad_file_status_1(tmp_path):
    for command in ([ADMITD], [ADMITD, "--bogus"], [ADMITD, "-c", "a", "b"], [ADMITCTL],
                    [ADMITCTL, "chek"], [ADMITCTL, "status", "--bogus"], [ADMITCTL, "get"]):
        done = run(*command, check=False)
        assert (done.returncode, done.stdout) == (2, "") and done.stderr
    missing = run(ADMITD, "-c", tmp_path / "none.yaml", "--runtime-dir", tmp_path, "--state-dir",
                  tmp_path, check=False)
    assert missing.returncode == 1 and "none.yaml: cannot read it" in missing.stderr


def test_a_warning_is_logged_once_and_a_flood_of_changes_is_limited(start_daemon):
    daemon = start_daemon(with_shm(axis(stopTime="1ms")))
    with daemon.client() as client:
        start_pushing(client)
        for count in range(600):
            client[FORCE] = float("nan") if count % 2 else 0
            client["x/run"] = count % 4 < 2
            client.exchange()
        client["x/run"], client[FORCE] = 1, 0
        exchange_until(client, lambda: client["x/state"] == RUNNING)
    daemon.wait_for_log("x: fault 1 (stale input)")  # the flood has not used up a fault's line
    assert daemon.log.count("x: warning: measuredTorque is not finite") == 1
    assert 5 <= daemon.log.count("x: running") < 75


def test_a_blocked_log_holds_up_nothing(make_daemon):
    reading, writing = os.pipe()
    os.write(writing, b"x" * fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096))
    daemon = make_daemon(with_shm()).start(stderr=writing)
    daemon.write("version: 1\n" + "k" * 900 + ": 1\n")
    with daemon.client() as client:
        start_pushing(client)
        for _ in range(5):
            assert daemon.ctl("reload", check=False).returncode == 1
        client["x/run"] = 0
        exchange_until(client, lambda: client["x/state"] == IDLE)
    daemon.stop()
    os.close(reading)
    os.close(writing)


def faulty_daemon(start_daemon):
    daemon = start_daemon(with_shm(axis(supervision={"maxLateness": 0, "maxForce": 20}),
                                   {"name": "fin", "actuator": {}}))
    client = daemon.client()
    start_pushing(client, position=0.25)
    client[FORCE], client["x/admittance/externalMassFactor"] = 30, 0
    exchange_until(client, lambda: client["x/state"] == FAULTED)
    return daemon, client


def test_status_shows_each_axis_in_words_and_as_json(start_daemon):
    daemon, client = faulty_daemon(start_daemon)
    with client:
        status, text = daemon.status(), daemon.ctl("status").stdout
        x, fin = status["axes"]
        assert (x["name"], x["state"], x["fault"], x["force"]) == ("x", "faulted", 4, 30)
        assert x["setpoint"]["position"] == pytest.approx(client[POSITION], abs=1e-12)
        assert f"{client[POSITION]:.6f}" in text
    assert [warning["name"] for warning in x["warnings"]] == ["badMassFactor"]
    assert x["faultText"] in text and x["warnings"][0]["text"] in text and x["inputAge"] > 0
    assert (fin["state"], fin["setpoint"], fin["faultText"]) == ("waiting", None, None)
    for times in status["lateness"], status["computeTime"]:
        assert 0 < times["p50"] <= times["p99"] <= times["p999"] <= times["max"]


def test_top_follows_the_daemon_and_quits_on_q(start_daemon):
    daemon, client = faulty_daemon(start_daemon)
    assert "needs a terminal" in daemon.ctl("top", check=False).stderr
    ours, theirs = pty.openpty()

    def shows(words):
        screen = b""
        while words not in screen:
            assert select.select([ours], [], [], PATIENCE)[0], screen
            screen = screen[-10000:] + os.read(ours, 4096)

    with client, subprocess.Popen([ADMITCTL, "--runtime-dir", daemon.runtime_dir, "top"],
                                  stdin=theirs, stdout=theirs,
                                  env={"TERM": "xterm", "COLUMNS": "120"}) as top:
        try:
            shows(b"maxForce")
            daemon.stop()
            shows(b"answer")
            os.write(ours, b"q")
            assert top.wait(PATIENCE) == 0
        finally:
            top.kill()
