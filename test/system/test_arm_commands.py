"""What check, plot, map, status, export and doctor say of an arm."""

import re
import xml.etree.ElementTree as xml

import pytest

from arm_example import REFERENCES, START, WRENCH, example, saved
from harness import PATIENCE, ROOT, admitctl, axis, exchange_until, run

MODBUS = {"modbus": {"listen": "127.0.0.1:1502"}}
FEEL = example()["arms"][0]["translation"]
SCARA = {"urdf": str(ROOT / "test/fuzz/samples/urdf/three-joints.urdf"), "workspace": None}


def check(folder, *options, top=MODBUS, **changes):
    return admitctl("check", saved(folder, example(top, **changes)), *options)


@pytest.mark.parametrize("name", ["arm", "demo-arm", "pose-robot"])
def test_the_examples_have_no_traps(name):
    done = admitctl("check", ROOT / f"config/{name}.yaml")
    assert "\narm arm, source" in done.stdout and done.stderr == ""


def test_check_shows_the_chain_and_the_feel(tmp_path):
    feel = FEEL | {"dampingLookup": {"y": [100], "perDirection": [1, 2, 9]}}
    printed = check(tmp_path, startPosition=START, translation=feel, free=["x", "y"],
                    joints={"maxVelocity": 2.2, "maxAcceleration": 8}).stdout
    for line in ("joint1 +waist +-3 to 3 rad, 2 rad/s, 8 rad/s²", "elbow +-2.6 to 2.6 rad, 2.2 rad",
                 "reach +1.350 m", r"point at \[0.523, 0.000, 0.339\]", "free +x y in the base",
                 "damping D +100 to 200 N s/m", "M/D +0.04 to 0.08 s", "full speed by 50 N"):
        assert re.search(line, printed), line
    assert "rotation" not in printed


def test_a_list_gives_the_same_values_in_the_file_in_a_preset_and_when_set(start_daemon, tmp_path):
    curve = {"x": [0, 1], "y": [200, 300], "gain": 2}
    daemon = start_daemon(example(
        translation=FEEL | {"dampingLookup": [120, 120, 400], "stiffnessLookup": [0, 0, 0]},
        presets=[{"name": "soft", "translation": {"dampingLookup": [50, 60, 70]}},
                 {"name": "curved", "translation": {"dampingLookup": curve}}],
        free=["x", "y", "z"]))

    def dampings():
        (tmp_path / "dump.yaml").write_text(daemon.ctl("dump").stdout)
        report = admitctl("check", tmp_path / "dump.yaml").stdout
        return re.findall(r"damping D +(.*) N s/m", report)

    assert dampings()[:2] == ["120 to 400", "50 to 70"]
    daemon.ctl("set", "arm/translation/dampingLookup", "[90, 30, 30]",
               "arm/presets/curved/translation/dampingLookup", "[10, 20, 40]")
    assert dampings() == ["30 to 90", "50 to 70", "10 to 40"]
    daemon.stop()
    daemon.start()
    assert dampings() == ["30 to 90", "50 to 70", "10 to 40"]


@pytest.mark.parametrize("changes, key, words", [
    ({"payload": None}, "payload/mass", "sinks"),
    ({"workspace": None}, "workspace", "no walls"),
    ({"workspace": {"min": [-800, -800, 50]}}, "workspace", "cannot get to the inner side"),
    ({"startPosition": [0] * 6, "workspace": None}, "startPosition", "singularity"),
    ({"free": ["x", "rx", "ry"]}, "free", "two free rotations"),
    (SCARA, "free", "also turns the tool"),
    (SCARA | {"free": ["x"]}, "free", "no way to move"),
    ({"gravity": [0, 0, -1]}, "gravity", "9.81"),
    ({"world": {"noise": 0.1}}, "world", "remove it"),
    ({"joints": {"maxAcceleration": 1}}, "joints/maxAcceleration", "soft"),
    ({"supervision": {"maxForce": 100}}, "supervision/maxFollowingError", "off"),
    ({"supervision": {"maxFollowingError": 1}}, "supervision/maxForce", "off"),
    ({"translation": FEEL | {"dampingLookup": 0}}, "translation/dampingLookup", "coasts"),
    ({"translation": FEEL | {"stiffnessLookup": 5000}}, "translation/dampingLookup", "of 400 N"),
    ({"translation": FEEL | {"stiffnessLookup": 50}}, "translation/springTorqueLimit", "pulls"),
    ({"translation": FEEL | {"measuredTorqueDeadZone": 0}}, "translation/measuredTorqueDeadZone",
     "creep")])
def test_check_warns_of_a_trap(tmp_path, changes, key, words):
    assert re.search(f"arm/{key}: warning: .*{words}", check(tmp_path, **changes).stderr)


def test_locks_that_leave_a_short_arm_a_way_to_move_are_no_trap(tmp_path):
    assert "no way to move" not in check(tmp_path, **SCARA, free=["z"]).stderr


@pytest.mark.parametrize("signal, scale, words", [
    ("joint6/outputPVA/position", 1e-4, "-6.2 to 6.2 does not fit"),
    ("joint1/referencePosition", 1, "too coarse"),
    ("pose/z", 1e-5, "0.05 to 1.1 does not fit"),
    ("pose/qw", 1, "too coarse"),
    ("pose/z", 1e-4, None)])
def test_check_judges_an_arms_registers(tmp_path, signal, scale, words):
    register = {"address": 100, "signal": f"arm/{signal}", "type": "int16", "scale": scale}
    said = check(tmp_path, top={"modbus": MODBUS["modbus"] | {"registers": [register]}}).stderr
    assert words in said if words else said == ""


@pytest.mark.parametrize("share, verdict", [(0.7, "UNSTABLE"), (1.4, "stable")])
def test_the_contact_verdict_is_what_a_simulation_does(tmp_path, share, verdict):
    contact = "--contact-stiffness", "20000", "--delay", "10ms"
    needed = float(re.search(r"above (\S+) N s/m", check(tmp_path, *contact).stdout)[1])
    world = {"hand": {"fz": -10}, "delay": "10ms",
             "plane": {"point": [0, 0, 0.335], "stiffness": 20000}}
    feel = FEEL | {"dampingLookup": share * needed, "measuredTorqueDeadZone": 0}
    printed = check(tmp_path, *contact, top=None, translation=feel, world=world,
                    startPosition=START).stdout
    assert re.search(f"contact +{verdict} ", printed) and "linear axes" not in printed
    trace = admitctl("simulate", tmp_path / "arm.yaml", "-d", "3s", "--signals", "arm/sensedForce")
    ringing = max(float(line.split(",")[1]) for line in trace.stdout.splitlines()[-200:])
    assert ringing < 0.1 if verdict == "stable" else ringing > 5


@pytest.fixture(scope="module")
def demo_trace():
    return admitctl("simulate", ROOT / "config/demo-arm.yaml", "-d", "3s").stdout


def plot(folder, trace, *options, **more):
    return admitctl("plot", "-", "-o", folder / "out.svg", *options, input=trace, **more)


def texts(folder):
    return {"".join(element.itertext()).strip() for element in xml.parse(folder / "out.svg").iter()
            if element.tag.endswith("text")}


def test_plot_chooses_an_arms_signals(tmp_path, demo_trace):
    assert plot(tmp_path, demo_trace).stderr == ""
    assert texts(tmp_path) >= {"Force (N)", "Torque (N m)", "Position (m)", "Angle (rad)",
                               "arm/pose/z", "arm/joint6/outputPVA/position", "positionLimit"}
    assert "arm/pose/qw" not in texts(tmp_path)


def test_plot_draws_the_path_without_the_time_before_the_start(tmp_path):
    trace = "time,a/pose/x,a/pose/y,a/pose/z,a/valid\n0,0,0,0,0\n"
    assert "no row has a valid pose" in plot(tmp_path, trace, "--path", "a", check=False).stderr
    plot(tmp_path, trace + "1,10,20,30,1\n2,14,20,31,1\n", "--path", "a", "-t", "`id` <&>")
    assert texts(tmp_path) >= {"From above", "x (m)", "z (m)", "12", "20", "31", "`id` <&>"}
    assert "5" not in texts(tmp_path)
    assert "b/pose/x" in plot(tmp_path, trace, "--path", "b", check=False).stderr


def test_map_knows_a_sliding_joint_and_an_arms_bits(tmp_path):
    file = saved(tmp_path, example(MODBUS, **SCARA))
    table = admitctl("map", file).stdout
    assert re.search(r"joint1/outputPVA/velocity +m/s\n", table)
    assert re.search(r"joint2/outputPVA/velocity +rad/s\n", table) and "joint4" not in table
    declared = admitctl("map", file, "--format", "iec").stdout
    assert "heldByWalls : WORD" in declared and "disable" not in declared

    both = admitctl("map", saved(tmp_path, example(MODBUS | {"axes": [axis()]})), "--format", "iec")
    bits = re.findall(r"admit(?:Control|Status)Bit_\w+", both.stdout)
    assert len(bits) == len(set(bits))
    assert {"admitControlBit_disable", "admitStatusBit_heldBySingularity"} <= set(bits)


def test_status_names_an_arms_values_and_hides_a_setpoint_that_is_not_valid(start_daemon):
    daemon = start_daemon(example({"sharedMemory": {"enable": True}}, payload=None))
    with daemon.client() as client:
        client.claim("arm")
        for path, value in zip(REFERENCES + WRENCH, START + [0, 0, 0.5, 0, 0, 0]):
            client[path] = value
        client["arm/run"] = 0
        client.exchange(PATIENCE)
        waiting = daemon.ctl("status").stdout
        assert re.search(r"fz +-0.5000 N\n", waiting) and "pose" not in waiting
        client["arm/run"] = 1
        exchange_until(client, lambda: client["arm/running"])
        running = daemon.ctl("status").stdout.partition("arm arm: running")[2]
    assert re.search(r"pose +x +0.522\d +y +-?0.0000 +z +0.339\d m\n", running)
    assert max(map(len, running.splitlines())) <= 80


def test_export_calls_an_arm_an_arm():
    done = admitctl("export", ROOT / "config/arm.yaml", "arm", "--target", "c", check=False)
    assert done.returncode == 1 and "arm arm has no actuator" in done.stderr


def test_the_demo_refuses_a_word_that_it_does_not_know():
    done = run(ROOT / "scripts/demo", "leg", check=False)
    assert done.returncode == 2 and done.stderr.startswith("Usage: scripts/demo [arm | ui]")
