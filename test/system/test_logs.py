"""Logs as field tools save them, through simulate and plot. Each holds 2, 4 and 6 N, 2 ms apart."""

from xml.etree import ElementTree

import pytest

from harness import FORCE, ROOT, admitctl

LOGS = ROOT / "test/logs"
RIGHT = [2, 2, 4, 4, 6]
SAMPLES = {
    "rostopic.csv": f"--map field.wrench.force.z={FORCE}",
    "plotjuggler.csv": f"--map /wrench/z={FORCE}",
    "time-usec.csv": f"--map Fz={FORCE}",
    "clock-time.csv": f"--map Fz={FORCE}",
    "twincat-scope.csv": f"--map 1=time_ms --map fForce={FORCE}",
    "labview.lvm": f"--map X_Value=time --map Force={FORCE}",
    "unnamed-time.csv": f"--map 1=time --map Fz={FORCE}",
    "netft-demo.csv": f"--rate 500 --map Fz={FORCE}",
}


def sample(name):
    return (LOGS / name).read_text()


def simulate(text, options, **more):
    return admitctl("simulate", ROOT / "config/starting-point.yaml", "-", "--signals", FORCE,
                    *options.split(), input=text, **more)


def forces(done):
    return [float(row.split(",")[1]) for row in done.stdout.split()[1:]]


def stamped(heading, stamps):
    return f"{heading};{FORCE}\n" + "".join(
        f"{stamp};{2 * k}\n" for k, stamp in enumerate(stamps.split("|"), 1))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_simulated(name):
    assert forces(admitctl("simulate", ROOT / "config/starting-point.yaml", LOGS / name,
                           "--signals", FORCE, *SAMPLES[name].split())) == RIGHT


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_plotted_as_the_clean_file(tmp_path, name):
    def curve(path, *options):
        admitctl("plot", path, "-o", tmp_path / "out.svg", "--signals", FORCE, *options)
        return [path.get("d") for path in ElementTree.parse(tmp_path / "out.svg").iter()
                if path.get("stroke", "").replace(" ", "") == "rgb(0,114,178)"]

    start = 12 if name == "plotjuggler.csv" else 0
    (tmp_path / "clean.csv").write_text(stamped("time", f"{start}|{start}.0020|{start}.0040"))
    assert curve(LOGS / name, *SAMPLES[name].split()) == curve(tmp_path / "clean.csv") != []


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_with_semicolons_and_decimal_commas(name):
    lines = sample(name).replace(",", ";").replace("\t", ";").splitlines(keepends=True)
    text = "".join(line.replace(".", ",") if line[0].isdigit() else line for line in lines)
    assert forces(simulate(text, SAMPLES[name])) == RIGHT


@pytest.mark.parametrize("name, options", [
    ("rostopic.csv", f"--map %time=time --map 4={FORCE}"),
    ("twincat-scope.csv", f"--map 3=time --map 2={FORCE}"),
    ("labview.lvm", f"--map 1=time --map 2={FORCE}"),
    ("time-usec.csv", f"--map 1=time --map 2={FORCE}"),
    ("netft-demo.csv", f"--map 4={FORCE} --map Time=time --rate 500"),
    ("unnamed-time.csv", f"--map 2={FORCE} --rate 500"),
])
def test_columns_by_number(name, options):
    assert forces(simulate(sample(name), options)) == RIGHT


@pytest.mark.parametrize("heading, stamps", [
    *[(heading, "0|2|4") for heading in ("timeMs", "Time in ms", "Time [msec]", "time-millis",
                                         "time_in_ms", "timeInMs")],
    *[(heading, "0|2000|4000") for heading in ("t [\u00b5s]", "Time (\u03bcs)", "time_\u00b5s")],
    ("timestamp", "1700000000000000129|1700000000002000129|1700000000004000129"),
    ("time", "1.7e18|1.700000000002e18|1.700000000004e18"),
    ("Time", "23:59:59.998|00:00:00|0:00:00,002"),
    ("Time [hh:mm:ss]", "11:59:59.998 AM|12:00:00.000 PM|12:00:00.002 PM"),
    ("time", "2026-12-31T23:59:59.998Z|2027-01-01T00:00:00Z|2027-01-01T00:00:00.002000Z"),
    ("time", "2026-03-29 01:59:59.998+01:00|2026-03-29 03:00:00+02:00|2026-03-29 01:00:00.002Z"),
    ("DateTime", "28.02.2026 23:59:59,998|01.03.2026 00:00:00,000|01.03.2026 00:00:00,002"),
    ("time", "28.02.26 23:59:59,998|01.03.26 00:00:00,000|01.03.26 00:00:00,002"),
    ("time", "28-Feb-2026 23:59:59.998|01-Mar-2026 00:00:00.000|01-Mar-2026 00:00:00.002"),
    ("time", "2026/02/28/23:59:59.998|2026/03/01/00:00:00|2026/03/01/00:00:00.002"),
    ("rosbagTimestamp", "12000000000|12002000000|12004000000"),
    ("time", "3/2/26 23:59:59.998|3/3/26 00:00:00.000|3/3/2026 00:00:00.002"),
])
def test_ways_to_write_the_time(heading, stamps):
    assert forces(simulate(stamped(heading, stamps), "")) == RIGHT


def test_nanoseconds_keep_their_last_digit():
    text = stamped("time", "1700000000000000000|1700000000001000002|1700000000003000000")
    assert forces(simulate(text, "")) == [2, 2, 4, 6]


TWO_PACES = ("Name,fast,Name,slow\nData-Type,REAL64,Data-Type,REAL64\nSampleTime[ms],1,"
             "SampleTime[ms],2\n\n0,9,0,2\n1,9,2,4\n2,9,4,6\n3,9,,\n4,9\nEOF\n")
SEGMENT = "\t\nChannels\t1\t\nDelta_X\t0.002\t\n***End_of_Header***\t\t\nX_Value\tF\tComment\n"


@pytest.mark.parametrize("text, options", [
    ("%time,field.data\n0,2\n2000000,4\n4000000,6\n", f"--map field.data={FORCE}"),
    ("%time,field\n0,2\n0.002,4\n0.004,6\n", f"--map field={FORCE}"),
    ("%time,field0,field1\n0,9,2\n2000000,9,4\n4000000,9,6\n", f"--map field1={FORCE}"),
    (f"{SEGMENT}0\t2\n0.002\t4\n{SEGMENT}0.004\t6\n", f"--map X_Value=time --map F={FORCE}"),
    (f"{SEGMENT}\t2\n{SEGMENT}\t4\n{SEGMENT}\t6\n", f"--rate 500 --map F={FORCE}"),
    (TWO_PACES, f"--map 3=time_ms --map slow={FORCE}"),
    ("X_Value\ta\tX_Value\tb\tComment\n0\t9\t0\t2\n1\t9\t2\t4\tnow\n2\t9\t4\t6\n",
     f"--map 3=time_ms --map b={FORCE}"),
    ("0,2\n0.002,4\n0.004,6\n", f"--map 1=time --map 2={FORCE}"),
    ("Channels,2\n\nsec,F\n0,2\n0.002,4\n0.004,6\n", f"--map 1=time --map 2={FORCE}"),
    ("0,1,2\n0,2,9\n2,4,9\n4,6,9\n", f"--map 0=time_ms --map 1={FORCE}"),
    ("t_ms,101,205\n0,9,2\n2,9,4\n4,9,6\n", f"--map 205={FORCE}"),
    (f"timeMs,time,{FORCE}\n7,0,2\n8,0.002,4\n9,0.004,6\n", ""),
    (f"t,time,{FORCE}\nx,y,2\nx,y,4\nx,y,6\n", "--rate 500"),
    ("Time,F\nms,N\n0,2\n2,4\n4,6\n", f"--map 1=time --map 2={FORCE}"),
    ("loop_us,F\n0,2\n2000,4\n4000,6\n", f"--map loop_us=time --map F={FORCE}"),
])
def test_other_layouts(text, options):
    assert forces(simulate(text, options)) == RIGHT


def test_an_empty_cell_holds_and_is_no_edge():
    text = f"{FORCE},x/tare,n\n,,1\n3,1,1\n,,1\n,1,1\n"
    done = simulate(text, "--signals x/admittance/sensedForce --duration 0.5")
    assert forces(done)[:4] == [0, 3, 3, 3] and done.stdout.endswith(",3,3\n")


@pytest.mark.parametrize("text, options, status, words", [
    (sample("unnamed-time.csv"), f"--map Fz={FORCE}", 0, "use --map 1=time"),
    (sample("labview.lvm"), f"--map Force={FORCE}", 0, "use --map 1=time"),
    (sample("twincat-scope.csv"), f"--map fForce={FORCE}", 0, "use --map 1=time"),
    (f"{SEGMENT}\t2\n\t4\n", f"--map F={FORCE}", 0, "--rate"),
    (f"sec,nanosec,{FORCE}\n17,0,2\n17,2000000,4\n", "", 0, "--rate"),
    (f"{SEGMENT}\t2\n{SEGMENT.replace('F', 'G')}\t4\n", f"--rate 500 --map F={FORCE}", 1, ":11: "),
    (f"{FORCE},PLC time\n2,0\n4,0.002\n", "", 0, "use --map 2=time"),
    (stamped("timestamp", "5000|7000"), "-d 1ms", 0, "2000 seconds apart; if not, use --map 1="),
    (stamped("time", "17|17|17|17"), "", 0, "--rate"),
    (sample("netft-demo.csv"), f"--map Fz={FORCE}", 1, "--rate"),
    (stamped("time", "10:15:00|10:15:00"), "", 1, ":3: the clock has only whole seconds"),
    (stamped("time", "10:15:00.5|10:14:00.5"), "", 1, ":3: the time goes back"),
    (stamped("time", "10:15:00.5|7"), "", 1, "not written like the first"),
    (stamped("time", "1700000000000"), "", 1, "use --map 1=time_ms"),
    (stamped("time", "0|"), "", 1, ":3: column time: the cell is empty"),
    (TWO_PACES, f"--map 1=time_ms --map slow={FORCE}", 1, "use --map 3=time"),
    (TWO_PACES, "--map Name=time", 1, "give the number"),
    (f"time,{FORCE}\n0,\n1,\n", "", 1, "empty in every row"),
    (f"time,{FORCE},speed\n0,1\n", "", 1, "this row has 2 cells"),
    (f"n,{FORCE}\n1,2\nTotal,2\n", "--rate 500", 1, ':3: the row "Total" is no sample'),
    ("a,b\n1,2\n", f"--map 3={FORCE}", 1, "has columns 1 to 2"),
    ("a,b\n1,2\n", f"--map 0={FORCE}", 1, "has columns 1 to 2"),
    *[("a\n1\n", f"--rate {rate}", 2, "rows a second") for rate in ("0", "-5", "inf", "fast")],
])
def test_a_doubt_is_told_with_what_settles_it(text, options, status, words):
    done = simulate(text, options, check=False)
    assert done.returncode == status and words in done.stderr, done.stderr


def test_row_numbers_are_not_taken_for_a_time():
    done = simulate(f",{FORCE}\n0,2\n1,4\n2,6\n", "")
    assert forces(done) == [2, 4, 6] and done.stderr == ""


def test_nanoseconds_with_a_decimal_point_are_plotted_with_all_their_digits(tmp_path):
    def picture(ending):
        rows = "".join(f"{17 * 10**17 + k * 1000}{ending},{k % 3}\n" for k in range(9))
        admitctl("plot", "-", "-o", tmp_path / "out.svg", input="time,a\n" + rows)
        return (tmp_path / "out.svg").read_text()

    assert picture(".0") == picture("")
