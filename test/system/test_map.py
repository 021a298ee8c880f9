"""admitctl map."""

import csv
import re

import pytest
import yaml

from harness import ROOT, admitctl, axis, configuration
from modbus_client import ACTUATOR, Client, serve

LAYOUTS = {"int16": "h", "float32": "f"}
OWN = {"registers": [
    {"signal": "x/admittance/measuredTorque", "type": "int16", "scale": 0.25},
    {"signal": "y/admittance/externalDampingFactor", "type": "float64", "address": 996}]}


@pytest.fixture
def print_map(tmp_path):
    def with_config(config, *options, **keywords):
        (tmp_path / "map.yaml").write_text(yaml.safe_dump(config))
        return admitctl("map", tmp_path / "map.yaml", *options, **keywords)

    return with_config


def rows_of(done):
    assert done.stdout.isascii()
    return list(csv.DictReader(done.stdout.splitlines()))


def test_map_version_1_has_not_shifted(print_map):
    """PLC programs depend on every line of the golden file. Only ever add to it."""
    config = configuration(axis(actuator=ACTUATOR), axis("y", actuator=ACTUATOR), modbus={})
    columns = ("address", "reference", "bit", "bitAddress", "access", "type", "signal")
    lines = [",".join(row[column] for column in columns)
             for row in rows_of(print_map(config, "--format", "csv"))]
    golden = (ROOT / "test/vectors/register-map-1.csv").read_text().splitlines()
    assert [line for line in [",".join(columns), *lines] if line in golden] == golden


def test_the_daemon_serves_each_signal_where_the_map_says(start_daemon):
    daemon = serve(start_daemon, axis(actuator=ACTUATOR), axis("y"), modbus=OWN)
    client = Client(daemon.port)
    rows = [row for row in rows_of(admitctl("map", daemon.file, "--format", "csv"))
            if row["access"] == "write" and row["type"] in LAYOUTS]
    assert len(rows) == 32
    for count, row in enumerate(rows, 1):
        client.write(int(row["address"]), LAYOUTS[row["type"]], count)
        # Some inputs are held while the axis waits, so the block's register is the witness.
        last, = [other for other in rows if other["signal"] == row["signal"]][-1:]
        assert client.read(int(last["address"]), "f") == count * float(row["scale"])
    daemon.wait_for("y/admittance/externalDampingFactor", 28)
    assert client.read(996, "d") == 28


def test_the_table_has_both_notations_and_only_what_exists(print_map):
    table = print_map(configuration(axis(), axis("y", source="none"), modbus=OWN)).stdout
    for line in (r"100 +40101 +write +int16 +x/admittance/measuredTorque +0.25 N a count",
                 r"1052 +41053 +read +float32 +x/admittance/outputPVA/position +m",
                 r"write +bit 5 +x/clearFault +coil 5", r"1100 +41101 +read +uint16 +y/control"):
        assert re.search(rf"^ +{line}$", table, re.MULTILINE), line
    assert "actuator/" not in table


NAME = r"[A-Za-z]+(?:_[A-Za-z0-9]+)*"
DECLARATIONS = rf"(?:{NAME} : [A-Z]+(?: := \d+)?; )+"
# The part of the standard's grammar that the file needs.
LIBRARY = (
    rf"PROGRAM (?P<program>{NAME}) VAR_EXTERNAL (?P<external>{DECLARATIONS})END_VAR "
    rf"VAR {DECLARATIONS}END_VAR {NAME} := {NAME} = \d+; END_PROGRAM "
    rf"CONFIGURATION {NAME} VAR_GLOBAL (?P<values>{DECLARATIONS})END_VAR "
    rf"RESOURCE {NAME} ON {NAME} VAR_GLOBAL CONSTANT (?P<constants>{DECLARATIONS})END_VAR "
    rf"TASK (?P<task>{NAME})\(INTERVAL := T#(?P<interval>\d+(?:\.\d+)?)ms, PRIORITY := \d+\); "
    rf"PROGRAM {NAME} WITH (?P=task) : (?P=program); END_RESOURCE END_CONFIGURATION")


def library_of(done):
    library = re.fullmatch(LIBRARY, " ".join(re.sub(r"\(\*.*?\*\)", "", done.stdout).split()))
    assert library, done.stdout
    return library


def test_declarations_are_valid_short_and_unique_for_any_axis_name(print_map):
    names = ["x", "X", "x_", "x-", "a--b", "a__b", "_", "__", "1", "VAR", "user_x", "x_heartbeat",
             "axis0", "axis14", "a" * 31, "a" * 30 + "b", *("n" * size for size in range(2, 20))]
    longest = f"{'a' * 31}/admittance/accelerationTorqueCorrection"
    own = {"registers": [{"signal": signal} for signal in ("x/tick", longest) * 2]}
    config = configuration(*(axis(name, actuator=ACTUATOR) for name in names), modbus=own,
                           period="250us")
    library = library_of(print_map(config, "--format", "iec"))
    assert library["interval"] == "0.25" and library["external"] in library["values"]

    declared = re.findall(r"(\w+) : ", library["values"] + library["constants"])
    assert max(map(len, declared)) == 32
    assert len({name.upper() for name in declared}) == len(declared)
    stems, addresses = zip(*re.findall(r"admitAt(\w+) : UINT := (\d+)", library["constants"]))
    assert list(stems) == re.findall(r"admit(\w+) : ", library["values"])
    assert list(addresses) == [
        row["address"] for row in rows_of(print_map(config, "--format", "csv")) if not row["bit"]]


def test_a_name_is_shortened_only_as_far_as_it_must_be(print_map):
    config = configuration(axis(), axis("shoulder_pan_joint"), modbus={})
    constants = library_of(print_map(config, "--format", "iec"))["constants"]
    for name, value in {"admitAt_x_measuredTorque": 1002, "admitAt_x_outputPVA_acceleration": 1056,
                        "admitAt_x_accTorqueCorr": 1074, "admitAt_axis1_outPVA_pos": 1152,
                        "admitAt_shoulder_pan_joint_state": 1179, "admitControlBit_clearFault": 5,
                        "admitControlBit_connSpringRefPos": 3}.items():
        assert f"{name} : UINT := {value};" in constants


def test_map_refuses_clearly(print_map):
    done = print_map(configuration(), check=False)
    assert done.returncode == 1 and "no modbus section" in done.stderr and not done.stdout
    done = print_map(configuration(modbus={}), "--format", "xml", check=False)
    assert done.returncode == 2 and "table, csv or iec" in done.stderr
