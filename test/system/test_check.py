"""admitctl check, on the real binary."""

import re

import pytest
import yaml

from harness import POSITION, ROOT, admitctl, admittance, axis, configuration

# Nothing in this one deserves a warning.
CAREFUL = {"positionIntegrator": {"outputMin": -1, "outputMax": 1},
           "velocityLimiterLookup": {"x": [0, 0.1], "y": [0.1, 1]},
           "torqueLimiter": {"enable": True, "min": -50, "max": 50}}
STEP = {"x": [0.1, 0.101], "y": [40, 200]}
NO_SPEED_LIMIT = {"outputMin": "-.inf", "outputMax": ".inf"}


@pytest.fixture
def write(tmp_path):
    def write_file(model, top=(), **axis_keys):
        path = tmp_path / "axis.yaml"
        one_axis = axis(admittance=admittance(**model), startPosition=0,
                        **{"supervision": {"guardedStart": True}, **axis_keys})
        path.write_text(yaml.safe_dump(configuration(one_axis, **dict(top))))
        return path
    return write_file


def reported(done, label):
    return re.search(rf"^  {label} +(.*)$", done.stdout, re.MULTILINE).group(1)


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_every_example_is_valid(path):
    assert admitctl("check", path).stdout.startswith("valid: ")


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_an_example_is_warned_only_of_what_its_comments_explain(path):
    explained = {"arm-polishing.yaml": ["world"],
                 "starting-point.yaml": ["velocityLimiterLookup", "torqueLimiter"]}
    warned = re.findall(r"(\w+): warning: ", admitctl("check", path).stderr)
    assert warned == explained.get(path.name, [])


def test_effective_values_are_printed(write):
    done = admitctl("check", write({**CAREFUL, "stiffnessLookup": 400}))
    assert reported(done, "mass M") == "4 kg"
    assert reported(done, "damping D") == "80 N s/m"
    assert reported(done, "stiffness K") == "400 N/m"
    assert reported(done, "time constant M/D") == "0.05 s"
    assert reported(done, "natural frequency").startswith("10 rad/s")
    assert reported(done, "damping ratio").startswith("1 ")
    assert reported(done, "largest push").startswith("10 N")
    assert done.stderr == ""


def test_tables_that_vary_give_ranges(write):
    done = admitctl("check", write({"velocityCoefficientLookup": {"x": [0, 1], "y": [1, 3]}}))
    assert reported(done, "mass M") == "4 to 12 kg"
    assert reported(done, "damping D") == "80 to 240 N s/m"
    assert reported(done, "time constant M/D") == "0.05 s"


@pytest.mark.parametrize("change, words", [
    ({"velocityCoefficientLookup": {"numPoints": 0}}, "by 0.01"),
    ({"velocityCoefficientLookup": 0}, "by 0.01"),
    ({"stiffnessLookup": 2500}, "ζ is 0.4, below 0.5"),
    ({"dampingLookup": 0}, "coasts"),
    ({"measuredTorqueDeadZone": 0}, "creep"),
    ({"positionIntegrator": {"outputMax": 1}}, "no travel limits"),
    ({"velocityLimiterLookup": None}, "no taper"),
    ({"torqueLimiter": {}}, "accelerating force is unlimited"),
    ({"positionCoefficientLookup": {"x": [0.1, 0.1005], "y": [1, 5]}},
     "positionCoefficientLookup: warning: a step from 1 to 5 between x = 0.1 and 0.1025"),
    ({"positionCoefficientLookup": {"x": [n / 1e4 for n in range(40)],
                                    "y": [5 - n / 10 for n in range(40)]}}, "the damping jumps"),
    ({"velocityCoefficientLookup": {"x": [0.1, 0.101], "y": [1, 3]}}, "the damping jumps"),
    ({"positionLimitLookup": {"x": [0.05, 0.051], "y": [20, 0]}}, "the force jumps"),
    ({"velocityLimiterLookup": {"x": [0.05, 0.051], "y": [0.1, 1]}}, "the speed jumps"),
    ({"dampingLookup": STEP, "dampingLookupLowPass": {"enable": False}}, "the damping jumps"),
])
def test_each_trap_gets_its_one_warning(write, change, words):
    warnings = admitctl("check", write({**CAREFUL, **change})).stderr.splitlines()
    assert len(warnings) == 1 and words in warnings[0]


@pytest.mark.parametrize("change", [
    {"positionCoefficientLookup": {"x": [0.1, 0.15], "y": [1, 5]}},
    {"positionCoefficientLookup": {"x": [0.1, 0.1001], "y": [0.1, 1]}},  # below its floor
    {"dampingLookup": STEP},
])
def test_a_slope_or_a_smoothed_step_is_no_trap(write, change):
    assert admitctl("check", write({**CAREFUL, **change})).stderr == ""


def test_only_check_asks_for_a_guarded_start(write):
    path = write(CAREFUL, supervision={})
    [warning] = admitctl("check", path).stderr.splitlines()
    assert "x/supervision/guardedStart: warning" in warning
    assert "guardedStart" not in admitctl("simulate", path, "--duration", "2ms").stderr


def served(**register):
    return {"modbus": {"listen": 1502,
                       "registers": [{"signal": POSITION, "address": 100, **register}]}}


def polled(**register):
    return {"devices": [{"name": "drive", "address": "127.0.0.1:1502", "write": [
        {"signal": "x/valid", "address": 0}, {"signal": POSITION, "address": 1, **register}]}]}


@pytest.mark.parametrize("travel, top, words", [
    ((-1, 1), served(type="int32", scale=1e-9), None),
    ((-1, 3), served(type="int32", scale=1e-9), "does not fit register 100 of the Modbus server"),
    ((-3.2768, 3.2767), polled(type="int16", scale=1e-4), None),
    ((-3.2768, 3.2767), polled(type="int16", scale=-1e-4), "holds -3.2767 to 3.2768"),
    ((-1, 1), polled(type="uint32", scale=1e-6), "does not fit register 1 of drive"),
    ((-1, 1), polled(type="int32"), "in steps of 1;"),
    ((1000, 1001), polled(type="float32"), "float32 moves in steps of 6.1e-05"),
    ((1000, 1001), polled(type="float64"), None),
    ((1000, 1001), {"modbus": {"listen": 1502}}, "too coarse in the standard Modbus map"),
])
def test_a_position_register_must_carry_the_travel(write, travel, top, words):
    path = write({**CAREFUL, "positionIntegrator": dict(zip(("outputMin", "outputMax"), travel))},
                 top)
    warnings = [line for line in admitctl("check", path).stderr.splitlines()
                if "the travel of" in line]
    assert [words in line for line in warnings] == ([True] if words else [])
    assert "the travel of" not in admitctl("simulate", path, "--duration", "2ms").stderr


def test_axes_can_be_picked(tmp_path):
    path = tmp_path / "three.yaml"
    path.write_text(yaml.safe_dump(configuration(*(axis(name, startPosition=0) for name in "xyz"))))
    done = admitctl("check", path, "--axis", "z", "--axis", "x")
    assert re.findall(r"^axis (\w)", done.stdout, re.MULTILINE) == ["x", "z"]
    assert ": y/" not in done.stderr
    refused = admitctl("check", path, "--axis", "yy", check=False)
    assert refused.returncode == 1 and "the nearest is 'y'" in refused.stderr


def test_a_rotary_axis_meets_a_surface_at_its_radius(write):
    path = write(CAREFUL)
    at_radius = admitctl("check", path, "--contact-stiffness", "2e6", "--radius", "0.5")
    assert "at 500000 N m/rad" in reported(at_radius, "contact")
    assert reported(at_radius, "mass M") == "4 kg m²"
    assert "N m s/rad" in at_radius.stderr and "N s/m" not in at_radius.stdout + at_radius.stderr
    as_torque = admitctl("check", path, "--contact-stiffness", "5e5", "--rotary")
    assert as_torque.stdout == at_radius.stdout
    assert "for linear axes" in admitctl("check", path, "--contact-stiffness", "2e6").stdout


def test_no_speed_limit_is_a_warning_if_meant_and_a_refusal_if_left_out(write):
    meant = admitctl("check", write({"velocityIntegrator": NO_SPEED_LIMIT}))
    assert "no speed limits" in meant.stderr
    path = write({"velocityIntegrator": {}})
    done = admitctl("check", path, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.match(rf"{re.escape(str(path))}:\d+:\d+: x/admittance/velocityIntegrator: ",
                    done.stderr)


def test_a_missing_file_is_refused(tmp_path):
    done = admitctl("check", tmp_path / "none.yaml", check=False)
    assert done.returncode == 1 and "none.yaml" in done.stderr


@pytest.mark.parametrize("options", ["--delay 5ms", "--contact-stiffness 0", "--radius 1",
                                     "--contact-stiffness 1e4 --radius -1",
                                     "--contact-stiffness 1e4 --delay 5"])
def test_wrong_contact_options_are_usage_errors(write, options):
    assert admitctl("check", write({}), *options.split(), check=False).returncode == 2


def verdict(path, stiffness, delay):
    done = admitctl("check", path, "--contact-stiffness", stiffness, "--delay", delay)
    words = reported(done, "contact")
    return words.split()[0], float(re.search(r"above (\S+)", words).group(1)), done.stderr


def test_the_contact_examples_are_told_apart():
    stable = verdict(ROOT / "config/contact-stable.yaml", 20000, "5ms")
    assert stable[0] == "stable" and "dampingLookup" not in stable[2]
    bouncing = verdict(ROOT / "config/contact-bouncing.yaml", 20000, "5ms")
    assert bouncing[0] == "UNSTABLE" and "bounce" in bouncing[2]


def follower(**more):
    return {"connect": {"actuator/demand": POSITION},
            "actuator": {"naturalFrequency": 200, "dampingRatio": 0.7, "substeps": 5, **more}}


@pytest.mark.parametrize("mass, stiffness, delay, axis_keys", [
    (4, 20000, "5ms", {}),
    (4, 20000, "0", {}),
    (0.2, 5000, "20ms", {}),
    (4, 20000, "5ms", follower()),
    (4, 20000, "2ms", follower(samplingTime="4ms")),
    (4, 20000, "2ms", {"sensor": {"lowPassOmega": 150}}),
    (4, 20000, "2ms", {"sensor": {"notchFrequency": 30}}),
    (10, 50000, "3ms", {**follower(), "sensor": {"lowPassOmega": 300, "notchFrequency": 50}}),
])
def test_the_contact_verdict_agrees_with_simulation(write, mass, stiffness, delay, axis_keys):
    def with_damping(damping):
        model = {"massLookup": mass, "dampingLookup": damping, "positionCoefficientLookup": 1,
                 "damperTorqueLimit": ".inf", "measuredTorqueDeadZone": 0}
        world = {"hand": 5, "delay": delay, "wall": {"stiffness": stiffness}}
        return write(model, world=world, **axis_keys)

    needed = verdict(with_damping(80), stiffness, delay)[1]
    for share, expected in (0.95, "UNSTABLE"), (1.05, "stable"):
        path = with_damping(share * needed)
        assert verdict(path, stiffness, delay)[0] == expected
        trace = admitctl("simulate", path, "--duration", "90s", "--signals", POSITION).stdout
        late = [float(row.split(",")[1]) for row in trace.splitlines()[-1000:]]
        swing = (max(late) - min(late)) / (5 / stiffness)
        assert swing < 0.02 if expected == "stable" else swing > 1
