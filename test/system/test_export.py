"""Every export runs in its own toolchain and is compared with the engine."""

import math
import re
import shutil
import sys

import pytest

import structured_text
from harness import ROOT, admitctl
from toolchains import OCTAVE, output_of, run_tool, write_config

# It starts with a digit, holds a hyphen and ends in a keyword. The drivers rely on it.
AXIS = "2nd-end"
STRICT = "-O2 -ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -pedantic -Werror"
QUANTUM = 2.0**-32

# The driver's file name, then the commands; the last one reads demands and prints outputs.
PROGRAMS = {
    "c": ["driver.c", f"gcc -std=c99 {STRICT} driver.c -o driver", "./driver"],
    "cpp": ["driver.cpp", f"g++ -std=c++17 {STRICT} driver.cpp -o driver", "./driver"],
    "python": ["driver.py", f"{sys.executable} driver.py"],
    "matlab": ["driver.m", f"{OCTAVE} driver.m"],
    "java": ["Driver.java", "javac -Xlint:all -Werror Driver.java", "java -cp . Driver"],
    "rust": ["driver.rs", "rustc -D warnings driver.rs", "./driver"],
}
BENCHES = {
    "vhdl": [
        "driver.vhd",
        "ghdl -a --std=93 -Werror actuator_2nd_end.vhd driver.vhd",
        "ghdl --elab-run --std=93 driver",
    ],
    "verilog": ["driver.v", "iverilog -g2001 actuator_2nd_end.v driver.v", "vvp a.out"],
    "systemverilog": ["driver.v", "iverilog -g2012 actuator_2nd_end.sv driver.v", "vvp a.out"],
}
CASES = ["rate-limited", "hits-limits", "moving-start", "no-limits"]


def make_case(case, folder):
    """The configuration and the demands."""
    if case == "moving-start":
        actuator = (
            "{wn_fin: 40, z_fin: 0.2, fin_min: -2, fin_max: -0.5, fin_maxrate: 9,"
            " fin_act_0: -1, fin_act_vel: -20, substeps: 7}"
        )
        demands = [-1.5] * 9 + [math.nan, math.inf, -math.inf] + [5.0] * 30 + [-5.0] * 30
        return write_config(folder, actuator, AXIS, "10ms"), demands
    if case == "no-limits":
        actuator = "{wn_fin: 40, fin_min: -Inf, fin_max: .inf, fin_maxrate: 1e20, substeps: 7}"
        demands = [50.0] * 20 + [math.inf] + [-50.0] * 20
        return write_config(folder, actuator, AXIS, "10ms"), demands
    vectors = ROOT / "test" / "vectors"
    config = folder / "axis.yaml"
    config.write_text((vectors / f"{case}.yaml").read_text().replace("name: x", f"name: {AXIS}"))
    return config, [float(cell) for cell in (vectors / f"{case}.in.csv").read_text().split()[1:]]


def as_lines(values):
    return "".join(f"{value}\n" for value in values)


def engine(config, demands):
    signals = [f"{AXIS}/actuator/{name}" for name in ("position", "velocity", "acceleration")]
    table = as_lines([f"{AXIS}/actuator/demand", *demands])
    trace = output_of("simulate", config, "-", "--signals", ",".join(signals), stdin=table)
    return [[float(cell) for cell in line.split(",")[1:]] for line in trace.splitlines()[1:]]


def export(config, target):
    return output_of("export", config, AXIS, "--target", target)


def run_export(config, target, stdin):
    """Saves the export under the name that its first comment gives, and drives it."""
    folder, source = config.parent, export(config, target)
    (folder / re.search(r"([Aa]ctuator\w+\.\w+), ", source)[1]).write_text(source)
    driver, *commands = {**PROGRAMS, **BENCHES}[target]
    drivers = ROOT / "test" / "system" / "export_drivers"
    shutil.copy(drivers / f"{target.removeprefix('system')}.in", folder / driver)
    for command in commands[:-1]:
        run_tool(command, folder)
    read = from_port if target in BENCHES else float
    lines = run_tool(commands[-1], folder, stdin).splitlines()
    return [[read(cell) for cell in line.split()] for line in lines]


def assert_close(rows, expected, tolerance):
    assert len(rows) == len(expected) > 0
    for sample, (row, wanted) in enumerate(zip(rows, expected)):
        assert row == pytest.approx(wanted, rel=0, abs=tolerance), f"sample {sample}"


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("target", PROGRAMS)
def test_program_matches_the_engine(target, case, tmp_path):
    config, demands = make_case(case, tmp_path)
    # Java and Octave are particular about these spellings.
    text = as_lines(demands).replace("nan", "NaN")
    text = text.replace("inf", "Infinity" if target == "java" else "Inf")
    rows = run_export(config, target, text)
    assert_close(rows, engine(config, demands), 1e-12)


def edge(demand, reset=0, enable=1):
    return f"{reset}{enable}{round(demand / QUANTUM) % 2**64:064b}"


def from_port(bits):
    return (int(bits, 2) - int(bits[0]) * 2**64) * QUANTUM


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("target", BENCHES)
def test_hardware_model_matches_the_engine(target, case, tmp_path):
    config, demands = make_case(case, tmp_path)
    demands = [round(demand / QUANTUM) * QUANTUM for demand in demands if math.isfinite(demand)]
    expected = engine(config, demands)
    edges = [edge(demand) for demand in demands]
    # An edge without enable changes nothing, and a reset starts afresh.
    edges = [*edges[:5], edge(1, enable=0), *edges[5:], edge(1, reset=1), *edges[:5]]
    expected = [*expected[:5], expected[4], *expected[5:], expected[0], *expected[:5]]
    rows = run_export(config, target, as_lines(edges))
    assert_close(rows, expected, QUANTUM)
    assert "FOR SIMULATION ONLY" in export(config, target)


@pytest.mark.parametrize("case", CASES)
def test_structured_text_has_the_arithmetic_of_the_engine(case, tmp_path):
    config, demands = make_case(case, tmp_path)
    assert_close(structured_text.run(export(config, "st"), demands), engine(config, demands), 1e-12)


@pytest.mark.parametrize(
    "actuator",
    [
        "{}",
        "{fin_min: -Inf, fin_max: Inf, fin_maxrate: Inf}",
        "{wn_fin: 1e-9, z_fin: 1e9, fin_maxrate: 1e9}",
        "{z_fin: 1e-60, fin_min: -1e-200, fin_act_0: 1e-50, fin_act_vel: -1e-39}",
    ],
)
def test_structured_text_literals_fit_a_real(actuator, tmp_path):
    config = write_config(tmp_path, actuator, AXIS)
    source = export(config, "st")
    literals = [float(text) for text in re.findall(r"\d+\.\d+(?:e[-+]?\d+)?", source)]
    assert len(literals) > 20
    assert [value for value in literals if value and not 1.1755e-38 <= value <= 3.4028e38] == []
    demands = [0.2] * 5 + [-0.2] * 5
    assert_close(structured_text.run(source, demands), engine(config, demands), 1e-12)


def test_without_limits_no_demand_overflows_an_export(tmp_path):
    config, _ = make_case("no-limits", tmp_path)
    rows = run_export(config, "python", as_lines([1.7e308, -1.7e308] * 3))
    assert len(rows) == 6 and all(math.isfinite(cell) for row in rows for cell in row)


def test_one_step_is_one_sample_of_the_actuator(tmp_path):
    config = write_config(tmp_path, "{wn_fin: 50, samplingTime: 4ms}", AXIS)
    demands = [0.3] * 10 + [-0.1] * 10
    rows = run_export(config, "python", as_lines(demands))
    ticks = [demand for demand in demands for _ in range(4)]
    assert_close(rows, engine(config, ticks)[::4], 1e-12)


def test_simulink_script_hands_the_block_exact_values(tmp_path):
    actuator = "{wn_fin: 100/3, fin_min: -1e20, fin_act_0: 0.1, fin_act_vel: -1/7}"
    config = write_config(tmp_path, actuator, AXIS)
    result = admitctl("export", config, AXIS, "--target", "simulink")
    assert "do not cross" in result.stdout and "do not cross" in result.stderr
    stand_ins = """1;
        function loaded = bdIsLoaded(model), loaded = false; end
        function new_system(model), end
        function load_system(model), end
        function open_system(model), end
        function add_block(varargin), printf('%s\\n', varargin{:}); end
    """
    (tmp_path / "script.m").write_text(stand_ins + result.stdout)
    given = run_tool(f"{OCTAVE} script.m", tmp_path).splitlines()
    assert given[0] == "aerolibactuator/Nonlinear Second-Order Actuator"
    assert dict(zip(given[4::2], map(float, given[5::2]))) == {
        "wn_fin": 100 / 3,
        "z_fin": 0.3,
        "fin_max": 20 * math.pi / 180,
        "fin_min": -math.inf,
        "fin_maxrate": 500 * math.pi / 180,
        "fin_act_0": 0.1,
        "fin_act_vel": -1 / 7,
    }


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["x"], 2, "systemverilog"),
        (["x", "--target", "cobol"], 2, "systemverilog"),
        (["z", "--target", "c"], 1, "axes with an actuator: x"),
        (["y", "--target", "c"], 1, "y has no actuator"),
    ],
)
def test_refusals_name_the_choices(arguments, status, message, tmp_path):
    config = write_config(tmp_path, "{}")
    with config.open("a") as file:
        file.write("  - {name: y, admittance: {massLookup: 1, dampingLookup: 1}}\n")
    result = admitctl("export", config, *arguments, check=False)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr
