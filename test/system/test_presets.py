"""Presets as a PLC and an operator meet them. scenario/presets_test.c has the motion."""

import csv
import io
import os
import re

import pytest
import yaml

from harness import (FAULTED, FORCE, IDLE, PATIENCE, POSITION, REFERENCE, ROOT, RUNNING, SANITIZED,
                     VELOCITY, admitctl, admittance, axis, exchange_until, run, start_pushing,
                     wait_until, with_shm)
from modbus_client import Client, serve

FINE = {"name": "fine", "admittance": {"dampingLookup": 400}}
HEAVY = {"name": "heavy", "admittance": {"massLookup": {"gain": 3}}}
OWN, IN_FINE = "x/admittance", "x/presets/fine/admittance"
PRESET_REGISTER, ACTIVE_REGISTER = 1048, 1099


def tuned(*presets, **changes):
    return with_shm(axis(presets=list(presets), admittance=admittance(**changes),
                         supervision={"maxLateness": 0}), retuneTime="50ms")


def select(client, number):
    client["x/preset"] = number
    exchange_until(client, lambda: client["x/activePreset"] == number, f"preset {number}")


def warnings(daemon):
    return [warning["name"] for warning in daemon.status()["axes"][0]["warnings"]]


def checked(tmp_path, config):
    (tmp_path / "a.yaml").write_text(config if isinstance(config, str) else yaml.safe_dump(config))
    return admitctl("check", "a.yaml", cwd=tmp_path, check=False)


def hash_of(tmp_path, config):
    done = checked(tmp_path, config)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[0].split()[-1]


def simulated(tmp_path, file, columns, rows, signals):
    """The output's rows as numbers, one for each row of the input."""
    with (tmp_path / "in.csv").open("w") as out:
        csv.writer(out).writerows([columns, *rows])
    text = admitctl("simulate", file, tmp_path / "in.csv", "--signals",
                    ",".join(signals)).stdout
    return [[float(row[name]) for name in signals] for row in csv.DictReader(io.StringIO(text))]


def arm(*presets):
    config = yaml.safe_load((ROOT / "config/arm.yaml").read_text())
    config["arms"][0].update(urdf=str(ROOT / "config/six-joint-arm.urdf"), presets=list(presets),
                             startPosition=[0, -1.2, 1.5, -1.9, -1.57, 0])
    del config["modbus"]
    return {**config, "realtime": {"required": False}, "sharedMemory": {"enable": True}}


def test_the_hand_guiding_example_carries_places_and_keeps_to_the_fixture(tmp_path):
    script = [(11, 0)] * 1000 + [(11, 1)] * 1000 + [(11, 2)] * 3000 + [(-11, 2)] * 3000
    rows = simulated(tmp_path, ROOT / "config/hand-guiding.yaml", [FORCE, "x/preset"], script,
                     [POSITION, VELOCITY, "x/activePreset"])
    position, velocity, active = zip(*rows)
    assert list(active) == [preset for _, preset in script]
    assert velocity[999] == pytest.approx(0.25, rel=0.01)
    assert max(velocity[1200:2000]) <= 0.05 and velocity[1999] == pytest.approx(0.025, rel=0.01)
    assert (max(position), position[-1]) == (pytest.approx(0.4), pytest.approx(0.2))
    assert max(abs(b - a) for a, b in zip(velocity, velocity[1:])) <= 2 * 0.001 * (1 + 1e-6)


def test_a_plc_selects_by_register_and_an_unknown_number_only_warns(start_daemon):
    daemon = serve(start_daemon, axis(presets=[FINE, HEAVY]))
    plc = Client(daemon.port)
    plc.write(PRESET_REGISTER, "H", 2)
    wait_until(lambda: plc.read(ACTIVE_REGISTER) == 2)
    status = daemon.status()["axes"][0]
    assert (status["activePreset"], status["activePresetName"]) == (2, "heavy")
    assert status["presets"] == ["fine", "heavy"]
    assert "preset 2, heavy" in daemon.ctl("status").stdout

    plc.write(PRESET_REGISTER, "H", 3)
    wait_until(lambda: "badPreset" in warnings(daemon))
    assert plc.read(ACTIVE_REGISTER) == 2
    plc.write(PRESET_REGISTER, "H", 0)
    wait_until(lambda: plc.read(ACTIVE_REGISTER) == 0 and not warnings(daemon))
    assert daemon.status()["axes"][0]["activePresetName"] is None
    daemon.wait_for_log("x: preset 0, its own tuning")
    assert re.findall(r"x: preset (\d+)", daemon.log) == ["2", "0"]


def test_the_preset_outlasts_its_client_and_its_daemon(start_daemon):
    daemon = start_daemon(tuned(HEAVY, FINE))
    with daemon.client() as client:
        start_pushing(client)
        select(client, 2)
    daemon.wait_for("x/state", FAULTED)
    for _ in range(2):
        with daemon.client() as client:
            client.claim("x")
            client[REFERENCE], client["x/heartbeat"] = 0.5, 7
            exchange_until(client, lambda: client[REFERENCE] == 0.5)
            assert client["x/activePreset"] == 2
        daemon.kill()
        daemon.start()
    with daemon.client() as client:
        client.claim("x")
        select(client, 0)
        select(client, 2)
        client.exchange(PATIENCE)

    daemon.kill()
    daemon.write(tuned(HEAVY))
    daemon.start()
    assert "no longer has the preset" in daemon.log and daemon.get("x/activePreset") == 0


def test_a_reload_changes_the_active_preset_but_cannot_take_it_from_a_running_axis(start_daemon):
    daemon = start_daemon(tuned())
    with daemon.client() as client:
        start_pushing(client)
        daemon.write(tuned(FINE, HEAVY))
        assert "x/presets: 0 entries -> fine, heavy" in daemon.ctl("reload").stdout
        select(client, 1)
        daemon.write(tuned({**FINE, "admittance": {"dampingLookup": 250}}))
        daemon.ctl("reload")
        exchange_until(client, lambda: abs(client[VELOCITY] - 5 / 500) < 1e-6, "the new damping")

        for presets, fate in ([], "be gone"), ([HEAVY, FINE], "become heavy"):
            daemon.write(tuned(*presets))
            assert f"preset 1, which would {fate}" in daemon.ctl("reload", check=False).stderr
        assert client["x/state"] == RUNNING

        client["x/run"] = 0
        exchange_until(client, lambda: client["x/state"] == IDLE)
        daemon.write(tuned())
        daemon.ctl("reload")
        wait_until(lambda: "badPreset" in warnings(daemon))
        assert daemon.get("x/activePreset") == 0


def test_a_set_shows_through_where_a_preset_does_not_override(start_daemon):
    daemon = start_daemon(tuned(FINE, HEAVY))
    assert daemon.ctl("set", f"{OWN}/dampingLookup", 50, f"{OWN}/massLookup", 5).stdout.count(
        "x/presets/fine/") == 0
    assert [daemon.get(f"x/presets/{name}/admittance/{table}Lookup/y") for name in ("fine", "heavy")
            for table in ("mass", "damping")] == [5, 400, 5, 50]
    with daemon.client() as client:
        client.claim("x")
        client[REFERENCE], client["x/run"] = 0, 1
        select(client, 2)
        exchange_until(client, lambda: client[f"{OWN}/massCoefficient"] == pytest.approx(30))

    listed = daemon.ctl("list", "x").stdout
    assert f"{IN_FINE}/dampingLookup/y" in listed and f"{IN_FINE}/massLookup" not in listed
    rows = [line.split() for line in daemon.ctl("list", "x/presets/fine").stdout.splitlines()]
    assert [f"{IN_FINE}/massLookup/y", "5", "inherited"] in rows


def test_a_value_set_in_a_preset_is_stored_until_the_file_edits_that_key(start_daemon):
    mass, damping = f"{IN_FINE}/massLookup/y", f"{IN_FINE}/dampingLookup/y"
    daemon = start_daemon(tuned(FINE))
    daemon.ctl("set", mass, 2, f"{IN_FINE}/dampingLookup", "inherited")
    assert f"{mass}: inherited -> 2 (set)" in daemon.ctl("diff").stdout
    assert yaml.safe_load(daemon.ctl("diff", "--yaml").stdout)["axes"][0]["presets"] == [
        {"name": "fine", "admittance": {"massLookup": {"y": 2}, "dampingLookup": "inherited"}}]

    daemon.kill()
    daemon.write(tuned(HEAVY, FINE, massLookup=7, dampingLookup=60))
    daemon.start()
    assert (daemon.get(mass), daemon.get(damping)) == (2, 60)
    daemon.write(tuned({**FINE, "admittance": {"dampingLookup": 300}}, massLookup=7))
    daemon.ctl("reload")
    assert (daemon.get(mass), daemon.get(damping)) == (2, 300)
    daemon.ctl("unset", "x/presets/fine")
    assert (daemon.get(mass), daemon.ctl("diff").stdout) == (7, "")
    daemon.ctl("unset", "x/presets/fine")

    daemon.ctl("set", f"{IN_FINE}/dampingLookup", 200)
    assert "dampingLookup: 200\n" in daemon.ctl("diff", "--yaml").stdout
    daemon.write(tuned())
    daemon.ctl("reload")
    assert daemon.status()["setValues"] == 0


@pytest.mark.parametrize("path, value, words", [
    (f"{IN_FINE}/massLookup", 0, f"{IN_FINE}/massLookup/y: point 1 is 0"),
    (f"{OWN}/positionIntegrator/outputMin", 0.2, f"{IN_FINE}/positionIntegrator/outputMax: 0.1 is"),
    (f"{IN_FINE}/massLookup", "{input: x/state}", "a preset cannot change this"),
    ("x/presets/fine/name", "other", "cannot change while the daemon runs"),
    ("x/presets", "[]", "edit the file and reload"),
    ("x/presets/fien/stopTime", 1, "the nearest is 'x/presets/fine/stopTime'"),
])
def test_a_set_that_would_spoil_a_preset_is_refused(start_daemon, path, value, words):
    daemon = start_daemon(tuned({**FINE, "admittance": {"positionIntegrator": {"outputMax": 0.1}}}))
    assert words in daemon.ctl("set", path, value, check=False).stderr
    assert daemon.status()["generation"] == 1


AXIS_PRESETS = [FINE, HEAVY, {"name": "same"}, {"name": "free", "stopTime": "100ms", "admittance": {
    "positionIntegrator": {"outputMax": None}, "stiffnessLookup": {"x": [0, 1], "y": [5, 6]}}}]
WALL = {"point": [0, 0, 0.1], "normal": [0, 0, 1]}
ARM_PRESETS = [{"name": "fine", "translation": {"dampingLookup": 900}, "free": ["x", "y"]},
               {"name": "walled", "workspace": {"halfSpaces": [WALL, WALL]}},
               {"name": "open", "workspace": {"halfSpaces": []}}]


@pytest.mark.parametrize("kind", ["axes", "arms"])
def test_a_dump_has_only_the_overrides_and_means_the_same(start_daemon, tmp_path, kind):
    config = tuned(*AXIS_PRESETS, positionIntegrator={"outputMax": 1})
    if kind == "arms":
        config = arm(*ARM_PRESETS)
        config["arms"][0]["workspace"]["halfSpaces"] = [WALL]
    daemon = start_daemon(config)
    dump = daemon.ctl("dump").stdout
    assert yaml.safe_load(dump)[kind][0]["presets"] == config[kind][0]["presets"]
    assert hash_of(tmp_path, dump) == daemon.status()["hash"]


def test_the_hash_tells_order_and_overrides_apart(tmp_path):
    default = {"name": "fine", "admittance": {"enable": True}}
    files = [tuned(), tuned({"name": "fine"}), tuned(default), tuned(FINE, HEAVY),
             tuned(HEAVY, FINE)]
    assert len({hash_of(tmp_path, config) for config in files}) == len(files)
    without = tuned()
    del without["axes"][0]["presets"]
    assert hash_of(tmp_path, without) == hash_of(tmp_path, tuned())


HEAD = """version: 1
period: 1ms
axes:
  - name: x
    admittance: {massLookup: 2, dampingLookup: 40, positionIntegrator: {outputMin: -1},
                 velocityIntegrator: {outputMin: -1, outputMax: 1}, torqueLimiter: {max: 5}}
    presets:
"""


@pytest.mark.parametrize("presets, words", [
    ("- {name: a, admittance: {massLookup: 0}}", "8:32: x/presets/a/admittance/massLookup/y: "),
    ("- {name: a, admittance: {positionIntegrator: {outputMax: -2}}}", "is not above outputMin"),
    ("- {name: a, admittance: {massLookup: {y: [1, 2]}}}", "x has 0 points and y has 2"),
    ("- {name: a, admittance: {velocityIntegrator: {outputMax: null}}}", "limit is missing"),
    ("- {name: a, admittance: {dampinLookup: 1}}", "the nearest valid key is 'dampingLookup'"),
    ("- {name: a, dampingLookup: 1}", "belongs under admittance"),
    ("- {name: a, sensor: {scale: 2}}", "8:19: x/presets/a/sensor: unknown key in a preset"),
    ("- {name: a, presets: []}", "unknown key in a preset"),
    ("- {name: a, admittance: {massLookup: {input: x/state}}}", "a preset cannot change this"),
    ("- {admittance: {massLookup: 1}}", "8:9: x/presets/1/name: this key is missing"),
    ("[{name: a}, {name: a}]", "entry 1 has this name already"),
    ("fine: {admittance: {massLookup: 1}}", "a list is needed"),
    (str([{"name": f"p{number}"} for number in range(16)]), "it has 16 entries"),
    ("[]\n  - {name: y, actuator: {wn_fin: 1, z_fin: 1}, presets: [{name: a, admittance: {}}]}",
     "y/presets/a/admittance: the unit's own tuning has no admittance"),
])
def test_a_bad_preset_is_refused_with_its_place(tmp_path, presets, words):
    done = checked(tmp_path, f"{HEAD}      {presets}\n")
    assert done.returncode == 1 and done.stderr.startswith("a.yaml:") and words in done.stderr


def test_check_shows_each_preset_and_only_its_own_warnings(tmp_path):
    done = checked(tmp_path, HEAD + """\
      - {name: same}
      - {name: loose, admittance: {dampingLookup: 0, anc: {slowAverageMaxSamples: 1}}}
""")
    assert [line.split(": ")[1] for line in done.stderr.splitlines() if "/presets/" in line] == [
        "x/presets/loose/admittance/anc/slowAverageMaxSamples",
        "x/presets/loose/admittance/dampingLookup"]
    assert "x/admittance/torqueLimiter: warning" in done.stderr
    assert "damping D            0 " in done.stdout.split("preset 2, loose")[1]


def test_a_recording_of_changes_replays_bit_for_bit(start_daemon, tmp_path):
    daemon = start_daemon({**tuned(FINE, HEAVY), "retuneTime": "600s"})
    full = tmp_path / "full.rec"
    with daemon.client() as client:
        start_pushing(client)
        select(client, 1)
        with daemon.recorded(full):
            daemon.ctl("set", f"{IN_FINE}/massLookup", 3)
            for _ in range(20):
                select(client, 2)
                select(client, 1)
            daemon.stop()
    done = admitctl("replay", full, "--signals", "x/activePreset")
    assert "matches the recorded signals bit for bit" in done.stderr
    assert {line.split(",")[1] for line in done.stdout.splitlines()[1:]} == {"1", "2"}


@pytest.mark.skipif(SANITIZED, reason="a sanitizer replaces the allocator")
def test_a_change_neither_allocates_nor_locks(make_daemon, tmp_path):
    spy, notes = tmp_path / "spy.so", tmp_path / "notes"
    run("gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", spy, ROOT / "test/system/thread_spy.c")
    daemon = make_daemon({**arm(*ARM_PRESETS), **tuned(FINE, HEAVY)})
    daemon.start(env={**os.environ, "LD_PRELOAD": str(spy), "SPY_FILE": str(notes)})
    notes.touch()
    with daemon.client() as client:
        start_pushing(client)
        client.claim("arm")
        for number in 1, 2, 0:
            client["arm/preset"] = number
            select(client, number)
            assert client["arm/activePreset"] == number
        daemon.ctl("reload")
    noted = notes.read_text().splitlines()
    assert "change calloc" in noted and [line for line in noted if line.startswith("tick ")] == []


@pytest.mark.parametrize("preset", [
    {"translation": {"maxVelocity": 0.01}},
    *({"workspace": {"max": [wall / 100, 1, 1]}} for wall in range(30, 46, 2))], ids=str)
def test_an_arm_keeps_its_acceleration_limit_for_a_lower_speed_or_a_nearer_wall(tmp_path, preset):
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump({"version": 1, "period": "2ms", "arms": [{
        "name": "arm", "retuneTime": "100ms", "sensor": {"wrench": "baseAtTool"}, "free": ["x"],
        "translation": {"massLookup": 8, "dampingLookup": 40, "maxVelocity": 0.25,
                        "maxAcceleration": 0.5},
        "presets": [{"name": "a", **preset}]}]}))
    rows = simulated(tmp_path, tmp_path / "arm.yaml", ["arm/measuredWrench/fx", "arm/preset"],
                     [(20, 0)] * 600 + [(20, 1)] * 1000, ["arm/twist/x"])
    assert rows[599] == [pytest.approx(0.25)] and rows[-1][0] < 0.0101
    assert max(abs(b[0] - a[0]) for a, b in zip(rows, rows[1:])) <= 0.5 * 0.002 * (1 + 1e-6)


@pytest.mark.parametrize("wall, waits", [(0.1, True), (0.3, True), (0.9, False)])
def test_an_arms_active_preset_waits_until_its_wall_can_be_kept(tmp_path, wall, waits):
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump({"version": 1, "period": "2ms", "arms": [{
        "name": "arm", "sensor": {"wrench": "baseAtTool"}, "free": ["x"],
        "translation": {"massLookup": 8, "dampingLookup": 40, "maxVelocity": 0.25,
                        "maxAcceleration": 0.5},
        "presets": [{"name": "a", "workspace": {"max": [wall, 1, 1]}}]}]}))
    rows = simulated(tmp_path, tmp_path / "arm.yaml", ["arm/measuredWrench/fx", "arm/preset"],
                     [(20, 0)] * 650 + [(20, 1)] * 600, ["arm/activePreset", "arm/pose/x"])
    change = [row[0] for row in rows].index(1)
    assert (change > 700) if waits else (change == 650)
    assert max(row[1] for row in rows) <= max(wall, rows[change - 1][1] + 1e-5)


def test_a_preset_that_raises_an_arms_jerk_limit_waits_for_a_stop_to_end(tmp_path):
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump({"version": 1, "period": "2ms", "arms": [{
        "name": "arm", "sensor": {"wrench": "baseAtTool"}, "free": ["x"],
        "translation": {"massLookup": 3, "dampingLookup": 20, "maxVelocity": 0.25, "maxJerk": 4},
        "presets": [{"name": "a", "translation": {"maxJerk": 1e6}}]}]}))
    rows = simulated(tmp_path, tmp_path / "arm.yaml",
                     ["arm/measuredWrench/fx", "arm/run", "arm/preset"],
                     [(20, 1, 0)] * 500 + [(20, 0, 0)] * 75 + [(20, 0, 1)] * 400,
                     ["arm/twist/x", "arm/activePreset"])
    assert rows[575][0] > 0.15 and rows[-1] == [0, 1]
    assert max(abs(b[0] - a[0]) for a, b in zip(rows, rows[1:])) < 0.003


def test_an_arms_preset_slows_it_and_locks_a_direction(tmp_path):
    config = arm({"name": "flat", "translation": {"dampingLookup": 1000}, "free": ["x", "y"]})
    config["arms"][0].update(sensor={"wrench": "baseAtTool"}, payload={})
    (tmp_path / "arm.yaml").write_text(yaml.safe_dump(config))
    columns = [f"arm/measuredWrench/{name}" for name in ("fx", "fy", "fz", "tx", "ty", "tz")]
    script = [(0, 6, 6, 0, 0, 0, preset) for preset in [0] * 400 + [1] * 600 + [0] * 600]
    rows = simulated(tmp_path, tmp_path / "arm.yaml", [*columns, "arm/preset"], script,
                     ["arm/twist/y", "arm/twist/z", "arm/activePreset"])
    active = [row[2] for row in rows]
    locked_at = active.index(1)
    assert 440 < locked_at <= 460
    assert active == [0] * locked_at + [1] * (1000 - locked_at) + [0] * 600
    assert max(abs(row[1]) for row in rows[locked_at:1000]) < 1e-6
    assert rows[399][:2] == pytest.approx([0.05, 0.05], rel=0.01)
    assert rows[999][:2] == pytest.approx([0.006, 0], abs=1e-4)
    assert rows[-1][:2] == pytest.approx([0.05, 0.05], rel=0.01)
    assert max(abs(b[i] - a[i]) for a, b in zip(rows, rows[1:]) for i in (0, 1)) < 0.002
