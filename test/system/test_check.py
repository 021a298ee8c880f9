"""admitctl check, on the real binary."""

import re

import pytest
import yaml

from harness import POSITION, ROOT, admitctl, admittance, axis, configuration

# Nothing in this one deserves a warning.
CAREFUL = {"positionIntegrator": {"outputMin": -1, "outputMax": 1},
           "velocityLimiterLookup": {"x": [0, 0.1], "y": [0.1, 1]},
           "torqueLimiter": {"enable": True, "min": -50, "max": 50}}
NO_SPEED_LIMIT = {"outputMin": "-.inf", "outputMax": ".inf"}


@pytest.fixture
def write(tmp_path):
    def write_file(model, **axis_keys):
        path = tmp_path / "axis.yaml"
        one_axis = axis(admittance=admittance(**model), startPosition=0, **axis_keys)
        path.write_text(yaml.safe_dump(configuration(one_axis)))
        return path
    return write_file


def reported(done, label):
    return re.search(rf"^  {label} +(.*)$", done.stdout, re.MULTILINE).group(1)


@pytest.mark.parametrize("path", sorted(ROOT.glob("config/*.yaml")), ids=lambda path: path.name)
def test_every_example_is_valid(path):
    assert admitctl("check", path).stdout.startswith("valid: ")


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
])
def test_each_trap_gets_its_one_warning(write, change, words):
    warnings = admitctl("check", write({**CAREFUL, **change})).stderr.splitlines()
    assert len(warnings) == 1 and words in warnings[0]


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


@pytest.mark.parametrize("options", ["--delay 5ms", "--contact-stiffness 0",
                                     "--contact-stiffness 1e4 --delay 5"])
def test_wrong_contact_options_are_usage_errors(write, options):
    assert admitctl("check", write({}), *options.split(), check=False).returncode == 2


def verdict(path, stiffness, delay):
    done = admitctl("check", path, "--contact-stiffness", stiffness, "--delay", delay)
    words = reported(done, "contact")
    return words.split()[0], float(re.search(r"above (\S+)", words).group(1)), done.stderr


def test_the_contact_examples_are_told_apart():
    stable = verdict(ROOT / "config/contact-stable.yaml", 20000, "5ms")
    assert (stable[0], stable[2]) == ("stable", "")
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
