"""plot, through the real gnuplot. What is drawn is read back from the SVG."""

import os
import re
from xml.etree import ElementTree

import pytest

from harness import ROOT, admitctl

SVG = "{http://www.w3.org/2000/svg}"


def plot(tmp_path, text, *options):
    admitctl("plot", "-", "-o", tmp_path / "out.svg", *options, input=text)
    return ElementTree.parse(tmp_path / "out.svg")


def words_in(picture):
    return ["".join(text.itertext()).strip() for text in picture.iter(SVG + "text")]


def strokes_in(picture):
    """Each unbroken stroke of the first colour, as its points."""
    paths = " ".join(path.get("d") for path in picture.iter(SVG + "path")
                     if path.get("stroke", "").replace(" ", "") == "rgb(0,114,178)")
    strokes = []
    for piece in paths.split("M")[1:]:
        points = [(float(x), float(y)) for x, y in re.findall(r"([\d.]+),([\d.]+)", piece)]
        if strokes and strokes[-1][-1] == points[0]:
            strokes[-1] += points
        else:
            strokes.append(points)
    return strokes


def simulated(name):
    return admitctl("simulate", ROOT / f"config/{name}.yaml", "--duration", "2s").stdout


def test_the_default_panels(tmp_path):
    words = words_in(plot(tmp_path, simulated("contact-stable"), "--title", "A push"))
    assert {"A push", "Force (N)", "Velocity (m/s)", "Time (s)", "x/actuator/position",
            "x/admittance/outputPVA/position"} <= set(words)
    assert words.count("Position (m)") == 1 and "State" not in words

    words = words_in(plot(tmp_path, simulated("contact-bouncing")))
    assert {"State", "stopping", "Fault", "oscillation"} <= set(words)


def test_columns_by_name_or_path_and_warnings_in_words(tmp_path):
    text = "t (ms);Kraft, roh;x/warnings;x/actuator/position;other\n0;1,5;0;0;a\n500;2;65536;1;b\n"
    words = words_in(plot(tmp_path, text, "-s", "kraft, roh", "-s", "x/warnings,x/actuator"))
    assert {"Kraft, roh", "velocityLimit", "Position (m)", "0.5"} <= set(words)
    assert "other" not in words


@pytest.mark.parametrize("column, is_flat", [("arm/sensedWrench/tx", True), ("charge", False)])
def test_rounding_in_one_of_our_signals_is_drawn_flat(tmp_path, column, is_flat):
    [stroke] = strokes_in(plot(tmp_path, f"time,{column}\n0,2e-16\n1,-2e-16\n2,0\n"))[-1:]
    heights = [y for _, y in stroke]
    assert (max(heights) - min(heights) < 1) == is_flat


def test_a_column_of_remarks_is_left_out(tmp_path):
    words = words_in(plot(tmp_path, "time,a,Remarks\n0,1,\n1,2,checked\n2,3,4\n"))
    assert "a" in words and "Remarks" not in words


def test_png(tmp_path):
    admitctl("plot", "-", "-o", tmp_path / "out.PNG", input="time,a\n0,1\n1,2\n")
    assert (tmp_path / "out.PNG").read_bytes().startswith(b"\x89PNG")


def test_a_long_trace_is_thinned_and_keeps_its_peaks(tmp_path):
    peaks = {70001: 9, 70002: -9, 150003: 9}
    text = "time,a\n" + "".join(f"{k / 1000},{peaks.get(k, 0)}\n" for k in range(200000))
    [stroke] = strokes_in(plot(tmp_path, text))
    assert len(stroke) < 20000
    level = stroke[0][1]
    assert len({x for x, y in stroke if y < level - 50}) == 2
    assert len({x for x, y in stroke if y > level + 50}) == 1


@pytest.mark.parametrize("row", ["", "0.05,nan\n", "0.05,\n"])
def test_a_gap_is_not_bridged(tmp_path, row):
    text = "time,a\n" + "".join(row if k == 50 else f"{k / 1000},{k % 7}\n" for k in range(100))
    assert len(strokes_in(plot(tmp_path, text))) == 2


def test_uneven_time_stamps_are_no_gaps(tmp_path):
    text = "time,a\n" + "".join(f"{1.7e9 + k + k * k % 5 / 6},{k % 7}\n" for k in range(100))
    assert len(strokes_in(plot(tmp_path, text))) == 1


@pytest.mark.parametrize("text", [
    "time,a\n0,1\n", "a\n1\n2\n", "time,a,b\n0,nan,0\n1,inf,0\n", "time,a\n0,1e99\n1,-1e99\n",
    "time,a\n0,1e-320\n1,2e-320\n", "time,a\n0,1\n0,1.0000000000000002\n",
    "time,x/state,x/warnings\n0,1e30,-1\n1,1e30,1e30\n"])
def test_odd_values_still_give_a_picture(tmp_path, text):
    assert {"a", "State"} & set(words_in(plot(tmp_path, text)))


@pytest.mark.parametrize("name", [
    "`touch made`", "'; system 'touch made'; '", '"; system "touch made"; "', "@a_b^{c} <&> %s \\",
    "a[b[0]]>1", "&#x; &#x41; &amp;"])
def test_names_are_only_ever_text(tmp_path, name):
    quoted = '"' + name.replace('"', '""') + '"'
    output = tmp_path / f"|{name}.svg"
    admitctl("plot", "-", "-o", output.name, "--title", name + "\n!touch made", cwd=tmp_path,
             input=f"time,{quoted}\n0,1\n1,2\n")
    assert words_in(ElementTree.parse(output)).count(name) == 2
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("raw, shown", [
    (b"20\xb0 Pr\xfcfung", "20° Prüfung"), (b"\xff\xfeab", "ÿþab"), (b"a\x01\rb", "a  b"),
    ("a\uffff\ufffe".encode(), "a\ufffd\ufffd"), (("x" + "é" * 50).encode(), "x" + "é" * 39)])
def test_a_title_or_a_name_in_any_bytes(tmp_path, raw, shown):
    text = os.fsdecode(raw)
    picture = plot(tmp_path, "time,a\n0,1\n1,2\n", "--title", text, "--map", f"a={text}")
    assert words_in(picture).count(shown) == 2
    done = admitctl("plot", "-", "-o", tmp_path / "out.png", "-t", text, input="a\n1\n")
    assert done.stderr == ""


@pytest.mark.parametrize("text, options, status, words", [
    ("time,force\n0,1\n", ["-s", "forse"], 1, "the nearest is 'force'"),
    ("time,a\n", [], 1, "no rows"),
    ("time\n0\n", [], 1, "no column"),
    ("time,a\n1,1\n0,1\n", [], 1, ":3: the time"),
    ("time,a\n0,1\n1,x\n", [], 1, ":3: column"),
    ("time,a\n0,1\n", ["-o", "out.pdf"], 2, "OUT.svg"),
    ("time,a\n0,1\n", ["-o", "absent/out.svg"], 1, "cannot write")])
def test_a_refusal_says_why_and_keeps_the_old_picture(tmp_path, text, options, status, words):
    (tmp_path / "out.svg").write_text("old")
    done = admitctl("plot", "-", "-o", "out.svg", *options, input=text, cwd=tmp_path, check=False)
    assert done.returncode == status and words in done.stderr, done.stderr
    assert (tmp_path / "out.svg").read_text() == "old"


def test_a_missing_gnuplot_is_named(tmp_path):
    done = admitctl("plot", "-", "-o", tmp_path / "out.svg", input="time,a\n0,1\n", check=False,
                    env={"PATH": str(tmp_path)})
    assert done.returncode == 1 and "needs gnuplot" in done.stderr
