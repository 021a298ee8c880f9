"""Work in contact on the real binaries: the examples, check, the manual and the transports."""

import csv
import io
import os
import re
import time

import pytest
import yaml

from harness import (BUILD, FORCE, PATIENCE, POSITION, REFERENCE, ROOT, admit, admitctl, admittance,
                     axis, configuration, exchange_until, run, wait_until, with_shm)
from modbus_client import RUN, Client, serve

CONTROL = {"approachSpeed": 0.015, "contactStiffness": 70000, "delay": "14ms"}
GUARDS = {"guardedStart": True, "maxForce": 60}
LIMITS = {"outputMin": -0.25, "outputMax": 0.25}


def columns(text):
    rows = list(csv.DictReader(io.StringIO(text)))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


def simulate(example, inputs, *signals):
    done = admitctl("simulate", ROOT / "config" / example, "-", "--duration", "10s",
                    "--signals", ",".join(signals), input=inputs)
    trace = columns(done.stdout)
    return [trace[name] for name in signals]


def balance(inputs):
    return simulate("balancer.yaml", inputs, "hook/admittance/outputPVA/position", "hook/fault",
                    "hook/addedDamping")


def test_the_balancer_floats_its_load_follows_the_hand_and_stays_when_unloaded():
    height, fault, added = balance((ROOT / "config/balancer.csv").read_text())
    assert not any(fault) and not any(added[:2000]) and max(added) > 100
    assert all(abs(now - 0.5) < 1e-3 for now in height[:1800])
    assert all(abs(now - 0.7) < 2e-3 for now in height[5500:])


def test_the_balancers_hook_shoots_up_if_nobody_says_that_the_load_has_gone():
    plc = (ROOT / "config/balancer.csv").read_text().splitlines()[:-2]
    assert balance("\n".join(plc))[0][-1] > 1


def test_the_polisher_touches_gently_and_rides_the_part():
    force, touching, fault = simulate("polishing.yaml", "head/forceTarget\n20\n",
                                      "head/admittance/sensedForce", "head/inContact", "head/fault")
    touch = touching.index(1)
    assert 650 < touch < 700 and all(touching[touch:]) and not any(fault)
    assert max(force[:2000]) < 24
    assert all(abs(now - 20) < 0.5 for now in force[touch + 500:2000] + force[3500:5000])
    assert all(abs(now - 20) < 5 for now in force[2000:])


@pytest.mark.parametrize("arguments", [
    ("balancer.yaml", "--contact-stiffness", 5000, "--delay", "14ms"),
    ("polishing.yaml", "--force-target", 20, "--contact-stiffness", 70000, "--delay", "14ms")])
def test_the_examples_fall_into_no_trap(arguments):
    assert admitctl("check", ROOT / "config" / arguments[0], *arguments[1:]).stderr == ""


PRESSES = {"forceControl": CONTROL}
CALMS = {"stabilizer": {"enable": True, "delay": "5ms"}}
SURFACE = ("--contact-stiffness", 20000, "--delay", "5ms")
# The warning, a file and options without it, and what brings it on.
TRAPS = [
    ("approachSpeed: .* above the target", PRESSES, ("--force-target", -20), {},
     ("--force-target", -10)),
    ("approachSpeed: .* above the target", PRESSES, ("--force-target", 20),
     {"admittance": admittance(velocityIntegrator={**LIMITS, "inputMin": -1})}, None),
    ("approachSpeed: .* above supervision/maxForce", PRESSES, (),
     {"supervision": {"maxForce": 15}}, None),
    ("approachSpeed: .* may bounce", PRESSES, (), {"admittance": admittance(maxJerk=20)}, None),
    ("approachSpeed: .* velocity limit", PRESSES, (),
     {"forceControl": {**CONTROL, "approachSpeed": 15}}, None),
    ("maxForce: .* wrong sign", PRESSES, (), {"supervision": {}}, None),
    ("maxForce: .* not above the target", PRESSES, (), {}, ("--force-target", 60)),
    ("timeout: .* it is off", PRESSES, (), {"watchdog": {"timeout": 0}}, None),
    ("timeout: .* 105 N", PRESSES, (), {"watchdog": {"timeout": "100ms"}}, None),
    ("contactStiffness: .* 3 times", PRESSES, SURFACE, {}, ("--contact-stiffness", 210000)),
    ("forceControl/delay: .* 30ms", PRESSES, SURFACE, {}, (*SURFACE[:3], "30ms")),
    ("forceControl: .* ignored", {}, (), {}, ("--force-target", 5)),
    ("stabilizer/delay: .* 14ms", CALMS, SURFACE, {}, (*SURFACE[:3], "14ms")),
    ("stabilizer/enable: .* nothing", CALMS, (), {"admittance": admittance(dampingLookup=0)}, None),
    ("oscillationCycles: .* before", CALMS, (),
     {"supervision": {"oscillation": True, "oscillationCycles": 2}}, None),
    ("dampingLookup: .* bounce", CALMS, SURFACE, {"stabilizer": {}}, None),
    ("maxJerk: .* bounce", {"admittance": admittance(maxJerk=2000)}, SURFACE,
     {"admittance": admittance(maxJerk=20)}, None),
]


@pytest.mark.parametrize("warning, keys, options, changes, other_options", TRAPS)
def test_check_warns_of_a_trap_only_when_it_is_there(tmp_path, warning, keys, options, changes,
                                                     other_options):
    def is_warned(keys, options):
        one = axis(**{"supervision": GUARDS, "watchdog": {"timeout": "20ms"}, **keys})
        (tmp_path / "x.yaml").write_text(yaml.safe_dump(with_shm(one)))
        return re.search(warning, admitctl("check", tmp_path / "x.yaml", *options).stderr)
    assert not is_warned(keys, options)
    assert is_warned({**keys, **changes}, other_options or options)


@pytest.mark.parametrize("keys, words", [
    ({"forceControl": {"delay": "5ms"}}, "contactStiffness"),
    ({"forceControl": {"contactStiffness": 1000}}, "delay"),
    ({"admittance": admittance(maxJerk=1e-9)}, "maxJerk: it must be at least")])
def test_what_cannot_work_is_refused_by_name(tmp_path, keys, words):
    (tmp_path / "x.yaml").write_text(yaml.safe_dump(configuration(axis(**keys))))
    done = admitctl("check", tmp_path / "x.yaml", check=False)
    assert done.returncode == 1 and words in done.stderr


def test_the_tuning_guide_leads_from_a_bounce_to_rest(tmp_path):
    page = (ROOT / "docs/tuning.md").read_text()
    (tmp_path / "config").symlink_to(ROOT / "config")
    done = run("sh", "-ec", "".join(re.findall(r"```bash\n(.*?)```", page, re.DOTALL)),
               cwd=tmp_path, env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    assert re.search(r"contactStiffness +(200|199)\d\d N/m\ndelay +5 ms", done.stdout)
    advised = float(re.search(r"effective damping of ([\d.]+)", done.stderr)[1])
    assert "UNSTABLE" in done.stdout and f"damping of {advised:.0f} N s/m" in page
    bounce, calm = (columns((tmp_path / name).read_text()) for name in ("bounce.csv", "calm.csv"))
    assert bounce["x/fault"][-1] == 6 and not any(calm["x/fault"])
    assert max(map(abs, calm["x/admittance/sensedForce"][2000:])) < 0.5
    assert sorted(path.name for path in tmp_path.glob("*.png")) == ["bounce.png", "calm.png"]


def test_a_shared_memory_client_presses_and_its_end_halts_the_axis(start_daemon):
    daemon = start_daemon(with_shm(axis(
        forceControl={**CONTROL, "delay": "2ms"},
        world={"wall": {"position": 0.0005, "stiffness": 70000}, "delay": "2ms"})))
    with daemon.client() as client:
        client.claim("x")
        client["x/run"], client[REFERENCE], client[FORCE], client["x/forceTarget"] = 1, 0, 0, 20
        client.exchange(PATIENCE)
        exchange_until(client, lambda: client["x/inContact"]
                       and abs(client["x/admittance/sensedForce"] - 20) < 0.05)
        assert "it is pressing" in daemon.ctl("tare", "x", check=False).stderr
    daemon.wait_for("x/state", 3)
    assert daemon.get(POSITION) == pytest.approx(0.0005 + 20 / 70000, abs=2e-5)


def test_a_new_writer_inherits_the_load_and_the_limit_switch_but_no_target(start_daemon):
    daemon = start_daemon(with_shm(axis()))
    with daemon.client() as client:
        client.claim("x")
        client["x/payloadMass"], client["x/slowNegative"], client["x/forceTarget"] = 20, 1, 5
        client.exchange(PATIENCE)
    with daemon.client() as client:
        wait_until(lambda: claims(client))
        client[FORCE] = 20 * 9.81
        exchange_until(client, lambda: client[FORCE] > 0)
        assert client["x/admittance/sensedForce"] == 0
        assert (client["x/slowNegative"], client["x/forceTarget"]) == (1, 0)


def claims(client):
    try:
        client.claim("x")
    except admit.Error:
        return False
    return True


def test_a_plc_has_registers_for_all_of_it(start_daemon):
    daemon = serve(start_daemon, axis(forceControl=CONTROL,
                                      world={"wall": {"position": -0.0005, "side": "below",
                                                      "stiffness": 70000}}))
    plc = Client(daemon.port)
    plc.write(1026, "4f", -20, 0.125, 0.25, 0.5)
    plc.write(1000, "HHf24xf", RUN, 1, 0, 0)
    wait_until(lambda: plc.read(1050) & 1 << 7)
    assert [daemon.get(f"x/{name}") for name in ("forceTarget", "payloadMass", "slowPositive",
                                                 "slowNegative")] == [-20, 0.125, 0.25, 0.5]


def test_a_target_that_was_left_does_not_press_at_the_next_clients_start(start_daemon):
    daemon = serve(start_daemon, axis(forceControl=CONTROL, watchdog={"timeout": 0.1}))
    Client(daemon.port).write(1026, "f", 20)
    time.sleep(0.2)
    Client(daemon.port).write(1000, "HHf24xf", RUN, 1, 0, 0)
    daemon.wait_for_log("dropped forceTarget of axis x")
    daemon.wait_for("x/valid", 1)
    assert daemon.get("x/forceTarget") == daemon.get(POSITION) == 0


def test_a_recording_that_begins_in_mid_swing_replays_bit_for_bit(start_daemon, tmp_path):
    grip = {"stiffness": 9000, "goal": {"x": [0, 0.1, 0.2], "y": [0, 0.01, 0]}}
    daemon = serve(start_daemon, axis(
        admittance=admittance(maxJerk=300), stabilizer={"enable": True, "delay": "14ms"},
        retuneTime="60s", world={"grip": grip, "repeat": "200ms", "delay": "14ms"}))
    plc = Client(daemon.port)
    plc.write(1000, "HHf24xf", RUN, 1, 0, 0)
    wait_until(lambda: plc.read(1090, "f") > 0)
    plc.write(1028, "2f", 1, 0.9)
    daemon.ctl("record", "--duration", "300ms", "--full", tmp_path / "x.rec")
    trace = columns(admitctl("replay", tmp_path / "x.rec").stdout)
    assert min(trace["x/addedDamping"]) > 0 and len(set(trace[POSITION])) > 100
