"""admitctl map, and what the manual ships for a PLC programmer."""

import csv
import re
import struct

import pytest
import yaml

from harness import FAULTED, IDLE, ROOT, RUNNING, admitctl, axis, configuration, wait_until
from modbus_client import ACTUATOR, CONTROL, STATUS, Client, serve
from structured_text import translate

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
    assert [",".join(columns), *lines] == golden


def test_the_daemon_serves_each_signal_where_the_map_says(start_daemon):
    daemon = serve(start_daemon, axis(actuator=ACTUATOR), axis("y"), modbus=OWN)
    client = Client(daemon.port)
    rows = [row for row in rows_of(admitctl("map", daemon.file, "--format", "csv"))
            if row["access"] == "write" and row["type"] in LAYOUTS]
    assert len(rows) == 24
    for count, row in enumerate(rows, 1):
        client.write(int(row["address"]), LAYOUTS[row["type"]], count)
        # Some inputs are held while the axis waits, so the block's register is the witness.
        last, = [other for other in rows if other["signal"] == row["signal"]][-1:]
        assert client.read(int(last["address"]), "f") == count * float(row["scale"])
    daemon.wait_for("y/admittance/externalDampingFactor", 24)
    assert client.read(996, "d") == 24


def test_the_table_has_both_notations_and_only_what_exists(print_map):
    table = print_map(configuration(axis(), axis("y", source="none"), modbus=OWN)).stdout
    for line in (r"100 +40101 +write +int16 +x/admittance/measuredTorque +0.25 N a count",
                 r"1052 +41053 +read +float32 +x/admittance/outputPVA/position +m",
                 r"write +bit 5 +x/clearFault +coil 5", r"1100 +41101 +read +uint16 +y/control"):
        assert re.search(rf"^ +{line}$", table, re.MULTILINE), line
    assert "actuator/" not in table


def test_declarations_are_valid_and_unique_for_any_axis_name(print_map):
    names = ["x", "X", "x_", "x-", "a--b", "a__b", "_", "__", "1", "VAR", "user_x", "x_heartbeat"]
    own = {"registers": [{"signal": "x/tick"}, {"signal": "x/tick"}]}
    config = configuration(*map(axis, names), modbus=own)
    text = re.sub(r"\(\*.*?\*\)", "", print_map(config, "--format", "iec").stdout)
    lines = [line.strip() for line in text.splitlines() if line.startswith(" ")]
    declared = [re.fullmatch(r"([A-Za-z]+(?:_[A-Za-z0-9]+)*) : [A-Z]+(?: := (\d+))?;", line)
                for line in lines]
    assert all(declared)
    assert len({match[1].upper() for match in declared}) == len(declared)
    assert [match[2] for match in declared if match[1].startswith("admitAt_")] == [
        row["address"] for row in rows_of(print_map(config, "--format", "csv")) if not row["bit"]]
    assert "admitAt_x_measuredTorque : UINT := 1002;" in lines


def test_map_refuses_clearly(print_map):
    done = print_map(configuration(), check=False)
    assert done.returncode == 1 and "no modbus section" in done.stderr and not done.stdout
    done = print_map(configuration(modbus={}), "--format", "xml", check=False)
    assert done.returncode == 2 and "table, csv or iec" in done.stderr


class Handshake:
    """config/plc-handshake.st, translated to Python, as a PLC on a real connection."""

    def __init__(self, client):
        source = (ROOT / "config/plc-handshake.st").read_text()
        source = re.sub(r"\((\w+) AND (\w+_BIT)\)", r"(\1 & \2)", source)
        for old, new in {"16#": "0x", "<>": "!=", " MOD ": " % ", "NOT ": "not "}.items():
            source = source.replace(old, new)
        declarations, body = source.rsplit("END_VAR", 1)
        self.client, self.step = client, translate(body)
        self.values = dict.fromkeys(re.findall(r"^ +(\w+) :", declarations, re.MULTILINE), 0)
        self.values.update(TRUE=True, FALSE=False, ABS=abs)
        exec(translate(declarations), self.values)

    def cycle(self):
        values = self.values
        exec(self.step, values)
        sent = map(values.get, ("control", "heartbeat", "measuredTorque", "referencePosition"))
        read = self.client.exchange(CONTROL, struct.pack(">HHf24xf", *sent), STATUS, "HHf50xH")
        values.update(zip(("status", "heartbeatEcho", "outputPosition", "state"), read))

    def until(self, name, value, **inputs):
        self.values.update(inputs)
        wait_until(lambda: self.cycle() or self.values[name] == value, f"{name} = {value}")


def test_the_handshake_seeds_starts_stops_and_clears_a_fault(start_daemon):
    daemon = serve(start_daemon, axis(supervision={"maxLateness": 0, "maxForce": 100}))
    plc = Handshake(Client(daemon.port))
    plc.until("linked", True, position=0.25, linkTimeout=10)
    plc.until("follow", True, enable=True)
    assert plc.values["setpoint"] == 0.25

    plc.until("state", FAULTED, force=200)
    plc.until("state", IDLE, force=0, acknowledge=True, position=0.5)
    plc.until("heartbeat", plc.values["heartbeat"] + 20)
    plc.until("heartbeat", plc.values["heartbeat"] + 1, enable=False, acknowledge=False)
    assert plc.values["state"] == IDLE and not plc.values["follow"]
    plc.until("follow", True, enable=True)
    assert (plc.values["state"], plc.values["setpoint"]) == (RUNNING, 0.5)
    plc.until("follow", False, enable=False)
    assert plc.values["state"] == IDLE
