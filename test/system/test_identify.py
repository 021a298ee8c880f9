"""identify, on traces from the simulated world and on ones that are computed here."""

import json
import math
import random
import re
import textwrap

import pytest

from arm_example import START, example, saved
from harness import FORCE, POSITION, ROOT, admitctl

PUSH = {"x": [0.1, 0.3, 1.6, 1.8], "y": [0, 10, 10, 0]}


def simulated(tmp_path, stiffness, damping, delay, period=0.001, hand=PUSH, signals="x",
              duration="2s", **more):
    side = "above" if max(hand["y"]) > 0 else "below"
    face = (4 if side == "above" else -4) / damping
    axis = {"name": "x", "startPosition": 0, **more,
            "world": {"hand": hand, "delay": delay, "noise": 0.05,
                      "wall": {"position": face, "side": side, "stiffness": stiffness}},
            "admittance": {"positionCoefficientLookup": 1, "massLookup": 4,
                           "dampingLookup": damping, "damperTorqueLimit": 1000,
                           "velocityIntegrator": {"outputMin": -0.25, "outputMax": 0.25}}}
    (tmp_path / "x.yaml").write_text(json.dumps({"version": 1, "period": period, "axes": [axis]}))
    return admitctl("simulate", tmp_path / "x.yaml", "--duration", duration, "-s", signals).stdout


def computed(position, force, delay=7, count=3000, noise=0.1, extra=lambda time: 0):
    """Rows of time, force and position at 1 kHz."""
    draw = random.Random(1)
    return [(k / 1000, force(position((k - delay - 1) / 1000)) + extra(k / 1000)
             + draw.gauss(0, noise), position(k / 1000)) for k in range(count)]


def table(rows, header=f"time,{FORCE},{POSITION}"):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def tapping(time):
    return 0.3 + 0.002 * math.sin(2 * math.pi * 1.5 * time)


def wall(position):
    return -30000 * max(position - 0.301, 0)


def identify(text, *options):
    return json.loads(admitctl("identify", "-", "x", "--json", *options, input=text).stdout)


def assert_found(found, stiffness, delay, noise):
    assert found["contactStiffness"] == pytest.approx(stiffness, rel=0.1)
    assert found["delay"] == pytest.approx(delay, abs=2e-5)
    assert found["noise"] == pytest.approx(noise, rel=0.25)


@pytest.mark.parametrize("stiffness, damping, delay, period", [
    (2000, 80, 0.005, 0.001), (20000, 80, 0.005, 0.001), (20000, 400, 0, 0.001),
    (70000, 1500, 0.014, 0.001), (200000, 200, 0.002, 0.001), (200000, 4000, 0.014, 0.001),
    (5000, 100, 0.06, 0.001), (20000, 200, 0.012, 0.004), (20000, 80, 0.00325, 0.00025)])
def test_a_simulated_wall(tmp_path, stiffness, damping, delay, period):
    found = identify(simulated(tmp_path, stiffness, damping, delay, period,
                               signals=f"{FORCE},{POSITION}"))
    assert_found(found, stiffness, delay, 0.05)
    assert found["wall"] == {"side": "above", "position": pytest.approx(4 / damping, rel=0.01)}


def test_a_wall_below_and_a_hand_that_outweighs_it(tmp_path):
    hand = {"x": [0.1, 0.11, 1.6, 1.61], "y": [0, -10, -10, 0]}
    found = identify(simulated(tmp_path, 2000, 80, 0.005, hand=hand))
    assert_found(found, 2000, 0.005, 0.05)
    assert found["wall"]["side"] == "below"


def test_the_sensors_scale_counts_and_its_filter_does_not(tmp_path):
    trace = simulated(tmp_path, 20000, 300, 0.005, sensor={"scale": 2, "lowPassOmega": 100})
    assert_found(identify(trace), 40000, 0.005, 0.1)


def test_simulates_default_output_will_do_with_a_note():
    trace = admitctl("simulate", ROOT / "config/contact-stable.yaml", "--duration", "4s").stdout
    assert_found(identify(trace), 20000, 0.005, 0.05)
    assert "no measuredTorque" in admitctl("identify", "-", "x", input=trace).stderr


def test_the_manuals_example():
    trace = admitctl("simulate", ROOT / "config/contact-bouncing.yaml", "-d", "4s", "-s", "x")
    done = admitctl("identify", "-", "x", input=trace.stdout)
    assert textwrap.indent(done.stdout, "    ") in (ROOT / "docs/identify.md").read_text()
    assert_found(identify(trace.stdout), 20000, 0.005, 0.05)


def test_tones_are_listed_and_widen_the_dead_zone():
    def hum(time):
        return 40 + 0.3 * math.sin(math.tau * 50.4 * time) + 0.1 * math.sin(math.tau * 117 * time)

    found = identify(table(computed(tapping, wall, extra=hum)))
    assert_found(found, 30000, 0.007, 0.1)
    assert found["frequencies"] == [
        {"frequency": pytest.approx(hertz, abs=0.3), "amplitude": pytest.approx(size, rel=0.15)}
        for hertz, size in [(50.4, 0.3), (117, 0.1)]]
    assert found["deadZone"] == pytest.approx(0.8, rel=0.15)
    assert identify(table(computed(tapping, wall)))["frequencies"] == []


def test_a_steady_swing_in_a_grip():
    rows = computed(lambda time: 0.002 * math.sin(40 * time), lambda x: 5000 * x, delay=14)
    found = identify(table(rows))
    assert_found(found, 5000, 0.014, 0.1)
    assert found["wall"] is None


def test_gaps_bad_readings_and_setpoints_that_are_not_valid():
    rows = [(time, "nan" if k % 400 == 0 else force, position * (k > 50), int(k > 50))
            for k, (time, force, position) in enumerate(computed(tapping, wall)) if k % 700 < 650]
    assert_found(identify(table(rows, f"time,{FORCE},{POSITION},x/valid")), 30000, 0.007, 0.1)


@pytest.mark.parametrize("header, row, options", [
    ("%time,field.f,field.p", "{ns},{force},{position}", "-m field.f=force -m field.p=position"),
    ("Force [N];Position (m)", "{force};{position}", "--rate 1000"),
    ("__time,/f,/p", "{time},,{position}\n{time},{force},", f"-m 2={FORCE} -m 3={POSITION}"),
])
def test_another_tools_log(header, row, options):
    text = header + "\n" + "".join(
        row.format(time=time, ns=17 * 10**17 + round(time * 1e9), force=force, position=position)
        + "\n" for time, force, position in computed(tapping, wall))
    assert_found(identify(text, *options.split()), 30000, 0.007, 0.1)


def test_one_touch_late_in_a_long_trace():
    def position(time):
        return 0.3 + 0.002 * math.exp(-((time - 68) / 0.1) ** 2)

    found = identify(table(computed(position, wall, count=70000)))
    assert_found(found, 30000, 0.007, 0.1)
    assert 67.9 < found["fit"]["from"] < found["fit"]["to"] < 68.1


def test_a_delay_that_the_trace_cannot_tell_comes_with_its_doubt(tmp_path):
    done = admitctl("identify", "-", "x", "--json", input=simulated(tmp_path, 2000, 300, 0.005))
    found = json.loads(done.stdout)
    assert abs(found["delay"] - 0.005) <= found["fit"]["delayDoubt"] + 1e-9
    assert re.search(r"the delay could be off by \d+ ms; a second touch", done.stderr)


@pytest.mark.parametrize("stiffness, damping", [(2000, 300), (2000, 600), (20000, 2000)])
def test_a_second_touch_at_another_speed_tells_that_delay(tmp_path, stiffness, damping):
    hand = {"x": [0.1, 0.3, 1.6, 1.7, 2.5, 2.6], "y": [0, 10, 10, -10, -10, 25]}
    found = identify(simulated(tmp_path, stiffness, damping, 0.005, hand=hand, duration="4s"))
    assert_found(found, stiffness, 0.005, 0.05)
    assert found["fit"]["delayDoubt"] == 0


@pytest.mark.parametrize("hand", [PUSH, {"x": [0.1, 0.3], "y": [0, 10]}, {"x": [0], "y": [0]}])
def test_a_hand_alone_is_no_contact(tmp_path, hand):
    done = admitctl("identify", "-", "x", input=simulated(tmp_path, 0, 80, 0.005, hand=hand),
                    check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(r"found no contact.*noise is 0\.0[45]", done.stderr)


@pytest.mark.parametrize("text, options, words", [
    (table(computed(tapping, lambda x: 0)), "x", "found no contact"),
    (table(computed(tapping, lambda x: wall(x) / 150)), "x", "found no contact"),
    (table((k, 0, 0) for k in range(100)), "x", "found no contact"),
    (table((k, "nan", "inf") for k in range(100)), "x", "found no contact"),
    (table((0, k, k) for k in range(100)), "x", "--rate"),
    (table([(0, 1, 1)]), "x", "too few"),
    (table([(0, 1, 1)]), "y", "y/admittance/measuredTorque"),
    (table([(0, 1, 1), (1, "much", 1)]), "x", ":3: column"),
    (f"time,{FORCE}\n0,1\n", "x", "--map COLUMN=position"),
    ("force,position\n0,1\n", "x", "--rate"),
    ("time,force,position,f\n0,1,1,1\n", "x --map f=forse", "--map f=forse"),
], ids=range(11))
def test_a_refusal_names_its_cause(text, options, words):
    done = admitctl("identify", "-", *options.split(), input=text, check=False)
    assert done.returncode == 1 and words in done.stderr, done.stderr


@pytest.mark.parametrize("kind", [{}, dict.fromkeys(["urdf", "base", "flange", "joints"])],
                         ids=["joints", "pose"])
def test_an_arm_on_a_table(tmp_path, kind):
    world = {"plane": {"point": [0, 0, 0.33], "stiffness": 20000}, "delay": "8ms", "noise": 0.05,
             "hand": {"fz": {"x": [0.1, 0.3], "y": [0, -10]}}}
    start = [0.5, 0, 0.34, 0, 0, 0, 1] if kind else START
    file = saved(tmp_path, example(world=world, startPosition=start, **kind))
    trace = admitctl("simulate", file, "-d", "2s").stdout
    found = json.loads(admitctl("identify", "-", "arm/z", "--json", input=trace).stdout)
    assert_found(found, 20000, 0.008, 0.05)
    assert found["wall"] == {"side": "below", "position": pytest.approx(0.33, abs=1e-4)}
    assert "as in arm/z" in admitctl("identify", "-", "arm", input=trace, check=False).stderr
    assert "robot/sensedWrench/fy" in admitctl("identify", "-", "robot/y", input=trace,
                                               check=False).stderr
