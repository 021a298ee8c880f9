"""simulate between two pipes: each row is answered before the next is written."""

import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

from harness import ADMITCTL, BUILD, FORCE, PATIENCE, ROOT, admitctl, run

SIMULATE = ["simulate", ROOT / "config/starting-point.yaml", "-", "--signals", FORCE]


@contextmanager
def dialogue(*options, encoding="utf-8"):
    """Gives a function that writes text, and reads the forces of so many rows."""
    with subprocess.Popen([ADMITCTL, *SIMULATE, *options], stdin=subprocess.PIPE, bufsize=0,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        def say(text, answers=1):
            process.stdin.write(text.encode(encoding))
            return [float(process.stdout.readline().split(b",")[1]) for _ in range(answers)]

        give_up = threading.Timer(PATIENCE, process.kill)
        give_up.start()
        try:
            assert process.stdout.readline() == f"time,{FORCE}\n".encode()
            yield say, process
        finally:
            give_up.cancel()


def test_the_manuals_example():
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/simulation.md").read_text(), re.S)
    done = run(sys.executable, "-c", script, cwd=ROOT, timeout=PATIENCE,
               env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
    assert done.stdout == "at rest at 0.0150 m\n"


@pytest.mark.parametrize("header, row, options", [
    (FORCE, "{k}", []),
    (f"time,{FORCE}", "0.00{k},{k}", []),
    (f"time,{FORCE}\r", "0.00{k},{k}\r", []),
    (f"time,{FORCE}", "0.00{k},{k}\n\n# sent", []),
    (f"# time {FORCE}", "0.00{k} {k}.000", []),
    (f"Run 4\ntime;{FORCE};note", "0,00{k};{k},000;é", []),
    (f"Time,{FORCE}", "10:00:00.00{k},{k}", []),
    (f"label,{FORCE}", "push,{k}", []),
    ("%time,field.z", "170000000000{k}000000,{k}", ["--map", f"field.z={FORCE}"]),
    ("a,b", "7,{k}", ["--map", f"2={FORCE}", "--rate", "1000"]),
    ("", "{k}.0,{k}", ["--map", "1=time_ms", "--map", f"2={FORCE}"]),
])
def test_each_row_is_answered_at_once(header, row, options):
    with dialogue(*options) as (say, process):
        say(header + "\n", 0)
        assert [say(row.format(k=k) + "\n") for k in range(4)] == [[0], [1], [2], [3]]
        assert process.communicate()[0] == b"" and process.returncode == 0


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
def test_no_encoding_holds_a_row_back(encoding):
    with dialogue(encoding=encoding) as (say, _):
        assert say(f"{FORCE},note\r\n1,é\r\n") + say("2,ô\r\n") == [1, 2]


def test_a_row_is_answered_with_every_tick_up_to_its_time():
    with dialogue() as (say, process):
        assert say(f"time,{FORCE}\n0,1\n") == [1]
        assert say("0.003,2\n", 3) == [1, 1, 2]
        assert say("0.0045,3\n") == [2]
        assert say("0.004999999,4\n") == [4]
        assert say("0.005,5\n0.007,6\n", 2) == [5, 6]
        assert b":6: this row came after its tick" in process.communicate()[1]


def test_an_ambiguous_number_is_refused_without_waiting_for_another():
    with dialogue() as (say, process):
        say(f"{FORCE}\n1,234\n", 0)
        assert process.wait() == 1 and b"could be 1.234 or 1234" in process.stderr.read()


def test_rows_that_have_come_count_as_in_a_file():
    table = f"time;{FORCE}\n0;7\n0;1,234\n0,001;0,5\n"
    assert admitctl(*SIMULATE, input=table).stdout.split()[1:] == ["0,1.234", "0.001,0.5"]
