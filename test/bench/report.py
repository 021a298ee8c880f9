"""Percentiles, the table, and the histogram."""

import math
from collections import Counter

from harness import run

SHARES = {"p50": 0.5, "p99": 0.99, "p99.9": 0.999, "max": 1}
LABEL_WIDTH = 50
BINS_PER_DECADE = 12


def percentiles(samples):
    ordered = sorted(samples)
    return {name: ordered[math.ceil(share * len(ordered)) - 1] for name, share in SHARES.items()}


def as_reported(times):
    """The percentiles of a histogram in the daemon's status, in microseconds."""
    return {name: times[name.replace(".", "")] * 1e6 for name in SHARES}


class Table:
    def __init__(self):
        self.met, self.missed, self.skipped = [], [], []
        self.title, self.has_heading = "", False

    def begin(self, title):
        self.title = title
        self.has_heading = False
        print(f"\n{title}", flush=True)

    def times(self, label, samples):
        """Prints samples, or percentiles that are already known, and returns the percentiles."""
        if not self.has_heading:
            print(f"  {'in us':<{LABEL_WIDTH}}" + "".join(f"{name:>9}" for name in SHARES))
            self.has_heading = True
        found = samples if isinstance(samples, dict) else percentiles(samples)
        print(f"  {label:<{LABEL_WIDTH}}" + "".join(
            f"{value:9.{2 if value < 100 else 0}f}" for value in found.values()), flush=True)
        return found

    def note(self, text):
        print(f"    {text}", flush=True)

    def judge(self, what, value, most, unit="x"):
        is_met = value <= most
        text = f"{what}: {value:.3g}{unit}, target at most {most:g}{unit}"
        (self.met if is_met else self.missed).append(f"{self.title}: {text}")
        self.note(f"{text}: {'met' if is_met else 'MISSED'}")

    def ratio(self, ours, baseline, at, most):
        self.judge(f"ratio at {at}", ours[at] / baseline[at], most)

    def skip(self, why):
        self.skipped.append(f"{self.title}: {why}")
        self.note(f"SKIPPED: {why}")

    def sum_up(self):
        print(f"\n{len(self.met)} met, {len(self.missed)} missed, {len(self.skipped)} skipped")
        for mark, lines in (("MISSED", self.missed), ("SKIPPED", self.skipped)):
            for line in lines:
                print(f"  {mark} {line}")


def steps(samples):
    """Counts in bins of equal width on a logarithmic axis, from 10 ns, as gnuplot's data."""
    bins = Counter(math.floor(BINS_PER_DECADE * math.log10(max(us, 0.01))) for us in samples)
    return "".join(f"{10 ** (index / BINS_PER_DECADE):.4g} {bins[index] or 0.1}\n"
                   for index in range(min(bins) - 1, max(bins) + 2)) + "e\n"


def draw_histogram(panels, path):
    """One panel for each load, from {load: {label: samples}}."""
    script = f"""
        set terminal pngcairo size 860,{290 * len(panels)} font 'DejaVu Sans,10'
        set output '{path}'
        set multiplot layout {len(panels)},1
        set logscale xy; set grid lc '#dddddd' lt 1; set border 3; set tics nomirror
        set xrange [0.01:10000]; set yrange [0.7:60000]
        set xlabel 'wake-up lateness in µs'; set ylabel 'ticks'
        set linetype 1 lc '#777777'; set linetype 2 lc '#0072b2'; set linetype 3 lc '#d55e00'
        """
    for load, series in panels.items():
        script += f"set title '1 kHz, {load}'\nplot " + ", ".join(
            f"'-' with steps lw 2 title '{label}'" for label in series) + "\n"
        script += "".join(map(steps, series.values()))
    run("gnuplot", input=script)
