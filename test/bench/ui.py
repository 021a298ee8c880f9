"""What a page with 16 signals at 1 kHz costs the tick, and whether its memory grows.

docs/ui.md has the command and the method. The exit status is 1 if a goal is missed.
"""

import argparse
import contextlib
import os
import statistics
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "system"))
from bed import (OTHER_CPU, TICK_CPU, Skip, in_turns, machine, need_realtime, on,  # noqa: E402
                 scratch)
from harness import Daemon, wait_until  # noqa: E402
from ui_client import Server, chromium, missing_for_browser  # noqa: E402

SIGNALS = ["admittance/sensedForce", "admittance/outputPVA/position",
           "admittance/outputPVA/velocity", "actuator/position"]
TICK_GOAL, MEMORY_GOAL = 1.1, 1.05
# On a shared host one turn's p99 can be twice the next's, with or without a page.
TURNS = 12
# By then the page's 60 s of ticks and their spare room have been written once.
SECONDS_TO_FILL = 80


def moving_machine():
    config = machine(4)
    for axis in config["axes"]:
        axis.update(startPosition=0, world={
            "hand": {"x": [0, 1, 3, 4], "y": [0, 8, -8, 0]}, "repeat": "4s", "noise": 0.2})
        axis.setdefault("supervision", {})["maxLateness"] = 0
    return config


@contextlib.contextmanager
def started(daemon):
    daemon.start(wrapper=on(f"{OTHER_CPU},{TICK_CPU}"))
    try:
        yield
        assert all(axis["state"] == "running" for axis in daemon.status()["axes"]), daemon.log
    finally:
        daemon.stop()


def open_scope(browser, server, paths):
    browser.get(f"http://{server.address.netloc}/style.css")
    browser.execute_script("sessionStorage.setItem('admitd.scope', arguments[0])", ",".join(paths))
    browser.get(server.url + "#scope")


def is_live(browser, count):
    return browser.execute_script(
        "return document.querySelector('#scope-note').textContent.startsWith('Live') && "
        "document.querySelectorAll('#scope .legend .swatch').length") == count


def tick_times(daemon, browser, server, paths, seconds, turns):
    """Each turn has a new daemon, as its percentiles count from its start."""
    def turn(has_page):
        if has_page:
            open_scope(browser, server, paths)
        else:
            browser.get("about:blank")
        with started(daemon):
            time.sleep(seconds / (2 * turns))
            status = daemon.status()
            assert not has_page or wait_until(lambda: is_live(browser, len(paths)))
        return [status]

    found = in_turns(turns, no_page=lambda: turn(False), page=lambda: turn(True))
    return {f"p99 of {key}, µs": [statistics.median(1e6 * status[key]["p99"] for status in side)
                                  for side in found.values()]
            for key in ("lateness", "computeTime")}


def memory_now(browser, server):
    browser.execute_cdp_cmd("HeapProfiler.collectGarbage", {})
    heap = browser.execute_cdp_cmd("Runtime.getHeapUsage", {})
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[1])
    return {"the page's heap and arrays, MB":
            (heap["usedSize"] + heap.get("backingStorageSize", 0)) / 1e6,
            "the page's DOM nodes": browser.execute_cdp_cmd("Memory.getDOMCounters", {})["nodes"],
            "the server's resident memory, MB": pages * os.sysconf("SC_PAGE_SIZE") / 1e6}


def least_memory(browser, server):
    """From another tab, or a frame's garbage would come between the collection and the count."""
    browser.execute_script("location.hash = '#records'")
    wait_until(lambda: browser.execute_script("return document.querySelector('#scope').hidden"))
    looks = [memory_now(browser, server) for _ in range(3)]
    browser.execute_script("location.hash = '#scope'")
    return {name: min(look[name] for look in looks) for name in looks[0]}


def memory(daemon, browser, server, paths, seconds):
    with started(daemon):
        open_scope(browser, server, paths)
        filling = min(SECONDS_TO_FILL, seconds / 2)
        time.sleep(filling)
        early = least_memory(browser, server)
        time.sleep(seconds - filling)
        late = least_memory(browser, server)
        assert is_live(browser, len(paths))
    return {name: [early[name], late[name]] for name in early}


def report(headings, rows, goal):
    """Returns whether each ratio meets the goal, if there is one."""
    print(f"{'':34}{headings[0]:>12}{headings[1]:>12}{'ratio':>8}")
    for name, (one, other) in rows.items():
        verdict = "" if not goal else "met" if other <= goal * one else "MISSED"
        print(f"{name:34}{one:12.4g}{other:12.4g}{other / one:8.2f}  {verdict}", flush=True)
    return not goal or all(other <= goal * one for one, other in rows.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duration", type=float, default=600, metavar="SECONDS",
                        help="of the memory's run; the tick's takes 40%% as long again")
    seconds = parser.parse_args().duration
    try:
        need_realtime()
        if package := missing_for_browser():
            raise Skip(f"{package} is missing")
    except Skip as reason:
        sys.exit(f"It cannot run here: {reason}")

    # The browser and the server stay off the tick's CPU.
    os.sched_setaffinity(0, {OTHER_CPU})
    config = moving_machine()
    paths = [f"{axis['name']}/{signal}" for axis in config["axes"] for signal in SIGNALS]
    with scratch() as folder, chromium() as browser, Server(
            folder / "run", "--listen", "127.0.0.1:0") as server:
        daemon = Daemon(folder, folder / "run", config)
        times = tick_times(daemon, browser, server, paths, seconds * 0.4,
                           TURNS if seconds >= 100 else 1)
        met = report(("no page", "page"), times, TICK_GOAL)
        is_long = seconds >= 2 * SECONDS_TO_FILL
        met &= report(("early", "at the end"), memory(daemon, browser, server, paths, seconds),
                      MEMORY_GOAL if is_long else None)
        if not is_long:
            print(f"Memory is judged from {2 * SECONDS_TO_FILL} s on: the buffers are filling.")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
