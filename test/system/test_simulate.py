"""admitctl simulate, on the real binary."""

import csv
import math
import subprocess
import threading

import pytest

from harness import ADMITCTL, FORCE, PATIENCE, POSITION, ROOT, VELOCITY, admitctl

STARTING_POINT = ROOT / "config/starting-point.yaml"
VECTORS = ROOT / "test/vectors"


def columns(text):
    rows = list(csv.DictReader(text.splitlines()))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


def simulate(table, *options, config=STARTING_POINT, **more):
    return admitctl("simulate", config, "-", *options, input=table, **more)


def forces_used(table, *options):
    return columns(simulate(table, "--signals", FORCE, *options).stdout)[FORCE]


@pytest.mark.parametrize("name", ["hits-limits", "rate-limited"])
def test_the_vectors_are_matched(name):
    got = columns(admitctl("simulate", VECTORS / f"{name}.yaml", VECTORS / f"{name}.in.csv").stdout)
    for signal, expected in columns((VECTORS / f"{name}.expected.csv").read_text()).items():
        assert got[signal] == pytest.approx(expected, rel=0, abs=1e-12)


@pytest.mark.parametrize("demand, published", [
    (lambda k: float(k == 5), "-0.008721 0.02343"),
    (lambda k: k * 0.1, "0 0.3491"),
    (lambda k: math.sin(2 * k * 0.1), "-0.1891 0.2788"),
    (lambda k: [-2, -1, -0.5, 0, 0.5, 1, 2, 3][k % 8], "-0.03292 0.07704"),
], ids=["impulse", "ramp", "sine", "table"])
def test_the_published_actuator_ranges(tmp_path, demand, published):
    config = tmp_path / "fin.yaml"
    config.write_text("{version: 1, period: 0.1, axes: [{name: x, actuator: {}}]}")
    table = "x/actuator/demand\n" + "".join(f"{demand(k)}\n" for k in range(60))
    position = columns(simulate(table, config=config).stdout)["x/actuator/position"]
    assert f"{min(position):.4g} {max(position):.4g}" == published


def test_a_row_is_a_tick_and_every_output_is_written():
    done = simulate(f"{FORCE}\n" + "5\n" * 50)
    got = columns(done.stdout)
    assert got["time"] == [k * 0.001 for k in range(50)]
    assert got[VELOCITY][-1] == pytest.approx(-5 / 80 * (1 - math.exp(-1)), rel=1e-13)
    assert set(got["x/admittance/enabled"]) == set(got["x/state"]) == {1}
    assert FORCE not in got and "x/actuator/position" not in got
    assert done.stderr == ""


@pytest.mark.parametrize("heading, times", [
    ("time", "0 0.002 0.0035 0.005"),
    ("Time (ms)", "0 2 3.5 5"),
    ("t_us", "0 2000 3500 5000"),
    ("timestamp", "1700000000.000 1700000000.002 1700000000.0035 1700000000.005"),
])
def test_a_row_holds_until_the_next_time(heading, times):
    rows = "".join(f"{time},{force}\n" for force, time in enumerate(times.split(), 1))
    assert forces_used(f"{heading},{FORCE}\n{rows}") == [1, 1, 2, 2, 3, 4]


def test_a_command_between_two_ticks_is_not_lost():
    table = f"time,{FORCE},x/tare\n0,3,0\n0.0012,3,1\n0.0014,3,0\n0.5,3,0\n"
    sensed = columns(simulate(table).stdout)["x/admittance/sensedForce"]
    assert (sensed[0], sensed[-1]) == (3, 0)


def test_duration_cuts_the_input_short_or_holds_its_last_row():
    assert forces_used(f"{FORCE}\n1\n2\n3\n", "--duration", "2ms") == [1, 2]
    assert forces_used(f"{FORCE}\n1\n2\n3\n", "--duration", "0.005") == [1, 2, 3, 3, 3]


def test_map_names_the_columns_of_a_foreign_file():
    table = "Bench log\n\nZeit;Fz;Notiz\n0;1,5;los\n2;2,5;\n"
    options = ["--map", "Zeit=time_ms", "--map", f"fz={FORCE}"]
    assert forces_used(table, *options) == [1.5, 1.5, 2.5]
    assert "columns not used: Notiz" in simulate(table, *options).stderr


def test_a_table_that_feeds_nothing_says_so():
    assert "no column feeds an input" in simulate("time\n0\n0.01\n").stderr


def test_signals_come_in_the_order_asked_and_by_the_start_of_their_path():
    header = simulate(f"{FORCE}\n1\n", "--signals", "x/state,x/admittance/outputPVA").stdout
    assert header.splitlines()[0].split(",") == [
        "time", "x/state", POSITION, VELOCITY, "x/admittance/outputPVA/acceleration"]


def test_no_watchdog_applies_and_run_can_be_played():
    got = columns(simulate(f"time,{FORCE},x/run\n0,5,1\n2,5,0\n2.2,5,0\n").stdout)
    assert [got["x/state"][k] for k in (0, 1999, 2000, 2200)] == [1, 1, 2, 4]


def test_warnings_and_faults_are_told_once():
    assert simulate(f"{FORCE}\n1\nnan\nnan\n").stderr.count("0.001 s: x: measuredTorque is") == 1
    done = admitctl("simulate", ROOT / "config/contact-bouncing.yaml", "--duration", "4s")
    assert done.stderr.count("fault 6 (oscillation)") == 1
    assert len(done.stdout.splitlines()) == 4001


def test_missing_velocity_limits_are_only_a_warning(tmp_path):
    config = tmp_path / "free.yaml"
    config.write_text("{version: 1, period: 1ms, axes: "
                      "[{name: x, admittance: {massLookup: 2, dampingLookup: 40}}]}")
    assert "no velocity limit" in simulate(f"{FORCE}\n1\n", config=config).stderr


@pytest.mark.parametrize("table, options, status, words", [
    ("x/admittance/measuredTorqe\n1\n", [], 1, f"the nearest is '{FORCE}'"),
    ("force\n1\n", [], 1, "use --map"),
    (f"{FORCE}\n", [], 1, "no rows"),
    (f"{FORCE},{FORCE}\n1,2\n", [], 1, "both feed"),
    (f"time,{FORCE}\n0,1\n1e-3,much\n", [], 1, ":3: column"),
    (f"time,{FORCE}\n0.002,1\n0.001,1\n", [], 1, ":3: the time goes back"),
    (f"time,{FORCE}\n0,1\nnan,1\n", [], 1, "not finite"),
    (f"time [h],{FORCE}\n0,1\n", [], 1, "s, ms, us or ns"),
    (f"t,time,{FORCE}\n0,0,1\n", [], 1, "could be the time"),
    ("force\n1\n", ["--map", f"forse={FORCE}"], 1, "the nearest is 'force'"),
    ("force\n1\n", ["--map", f"force={POSITION}"], 1, "an output"),
    (f"{FORCE}\n1\n", ["--signals", "x/stat"], 1, "the nearest is 'x/state'"),
    ("force\n1\n", ["--map", "force"], 2, "COLUMN=PATH"),
    (f"{FORCE}\n1\n", ["--duration", "0"], 2, "above 0"),
])
def test_bad_input_is_refused_with_its_cause(table, options, status, words):
    done = simulate(table, *options, check=False)
    assert done.returncode == status
    assert words in done.stderr


def test_a_failed_write_is_not_a_success():
    with open("/dev/full", "w") as full:
        done = subprocess.run([ADMITCTL, "simulate", STARTING_POINT, "--duration", "1ms"],
                              stdout=full, stderr=subprocess.PIPE, text=True, timeout=PATIENCE)
    assert done.returncode == 1
    assert "No space left" in done.stderr


def test_output_comes_while_the_input_is_still_open():
    with subprocess.Popen([ADMITCTL, "simulate", STARTING_POINT, "-", "--signals", "x/state"],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        give_up = threading.Timer(PATIENCE, process.kill)
        give_up.start()
        process.stdin.write(f"{FORCE}\n" + "1\n" * 2000)
        process.stdin.flush()
        first = [process.stdout.readline() for _ in range(3)]
        process.stdin.close()
        rest = process.stdout.read()
        give_up.cancel()
    assert first == ["time,x/state\n", "0,1\n", "0.001,1\n"]
    assert (process.returncode, rest.count("\n")) == (0, 1998)
