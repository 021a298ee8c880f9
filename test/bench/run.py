"""Measures admitd beside its baselines, idle and under stress-ng. Run it with `make bench`."""

import argparse
import contextlib
import os
import platform
import re
from pathlib import Path

from bed import CPUS, OTHER_CPU, Skip, cpus_kept_awake, need_program, stress
from harness import BUILD
from report import Table, draw_histogram
from rows import ROWS

LOADS = {"idle": "idle", "stress": "under stress-ng"}
MOST_SECONDS_A_ROUND = 200


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--load", choices=LOADS, help="only this load")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each side; 5 if omitted")
    parser.add_argument("--picture", type=Path, default=BUILD / "latency.png",
                        help="where the wake row draws its histogram")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(unknown)}; there are {', '.join(ROWS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def describe_host():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{model[1] if model else platform.machine()}, {len(CPUS)} CPUs, Linux "
          f"{platform.release()} {'with' if 'PREEMPT_RT' in platform.version() else 'without'} "
          f"PREEMPT_RT, load average {os.getloadavg()[0]:.1f} at the start")


def main():
    arguments = parse_arguments()
    describe_host()
    os.sched_setaffinity(0, {OTHER_CPU})
    table, panels = Table(), {}
    for row in map(ROWS.get, arguments.rows or ROWS):
        for load in [arguments.load] if arguments.load else LOADS:
            table.begin(f"{row.__doc__}, {LOADS[load]}")
            try:
                with cpus_kept_awake(), (contextlib.nullcontext() if load == "idle" else
                                         stress(MOST_SECONDS_A_ROUND * arguments.rounds)):
                    if lateness := row(table, arguments.rounds):
                        panels[LOADS[load]] = lateness
            except Skip as why:
                table.skip(why)
    if panels:
        table.title = "The histogram"
        try:
            need_program("gnuplot", "gnuplot-nox")
            draw_histogram(panels, arguments.picture)
            print(f"\nThe histogram is in {arguments.picture}")
        except Skip as why:
            table.skip(why)
    table.sum_up()


main()
