"""The real daemon's whole tick, by its own histogram. Each figure is the median of the turns'."""

import statistics
import subprocess

import yaml

from bed import (CLIENT_PRIORITY, OTHER_CPU, SHM, TICK_CPU, TICK_PRIORITY, TURNS, background,
                 in_turns, machine, need_realtime, need_release, on, program, rdt_sensor, running,
                 sample, shm_trips)
from harness import ADMITCTL, BUILD, ROOT, free_port
from report import SHARES, as_reported, percentiles

TURN_SECONDS = 2
FOLDED = {"foldSubsteps": True}


def typical(turns):
    return {share: (max if share == "max" else statistics.median)(turn[share] for turn in turns)
            for share in SHARES}


def timing(daemon):
    status = daemon.status()
    return {**as_reported(status["computeTime"]), "missed": status["missedTicks"] / status["ticks"]}


def steady_turn(period_us, busy_us):
    """What the host alone adds: the same arithmetic in every tick, on a few cache lines."""
    return percentiles(sample(*on(TICK_CPU, TICK_PRIORITY), program("steady"), period_us,
                              round(busy_us * 1000), TURN_SECONDS * 1_000_000 // period_us)["work"])


def tick(table, rounds):
    """Whole tick, 64 axes at 10 kHz"""
    need_realtime()
    release, lately = need_release(), {}

    def turn(name, build=BUILD, actuator=()):
        with running(machine(64, actuator, period="100us", **SHM), build=build) as daemon:
            shm_trips(daemon, 1000 * TURN_SECONDS, build)
            lately[name] = timing(daemon)
        return [lately[name]]

    turns = in_turns(
        TURNS * rounds, plain=lambda: turn("plain"), release=lambda: turn("release", release),
        folded=lambda: turn("folded", actuator=FOLDED),
        worst=lambda: turn("worst", actuator={**FOLDED, "rateLimit": 1e-4}),
        steady=lambda: [steady_turn(100, lately["plain"]["p50"])])

    def show(side, label):
        times = table.times(label, typical(turns[side]))
        table.note(f"{statistics.median(turn['missed'] for turn in turns[side]):.2%} of the ticks "
                   "were missed")
        return times

    baseline = show("release", "release 0.1.0")
    plain = show("plain", "admitd, the same bits")
    table.ratio(plain, baseline, "p99", 0.8)
    table.judge("p99 against its own p50", plain["p99"] / plain["p50"], 1.3)
    table.judge("p99", plain["p99"], 40, " us")
    table.judge("p99.9, against the period", plain["p99.9"], 100, " us")
    table.ratio(show("folded", "admitd, foldSubsteps"), baseline, "p99", 0.5)
    show("worst", "admitd, foldSubsteps, every axis saturated")
    steady = table.times("constant work, as long as the tick", typical(turns["steady"]))
    table.note(f"its p99 against its p50: {steady['p99'] / steady['p50']:.3g}x")


def sensed_arm(port):
    arm = yaml.safe_load((ROOT / "config/demo-arm.yaml").read_text())["arms"][0]
    del arm["world"], arm["payload"]
    arm.update(urdf=str(ROOT / "config" / arm["urdf"]), connect={"measuredWrench": "sensor"},
               watchdog={"timeout": "60s"})
    return {"version": 1, "period": "250us", "arms": [arm], "devices": [rdt_sensor(port)],
            "realtime": {"priority": TICK_PRIORITY, "cpu": TICK_CPU}}


def arm_tick(table, rounds):
    """Whole tick, an arm at 4 kHz with a sensor's stream and a recording"""
    need_realtime()
    lately = {}

    def turn():
        port = free_port()
        with background(*on(OTHER_CPU, CLIENT_PRIORITY), program("stream"), "push", port,
                        stdout=subprocess.PIPE) as sensor:
            assert sensor.stdout.readline()
            with running(sensed_arm(port)) as daemon:
                with background(ADMITCTL, "--runtime-dir", daemon.runtime_dir, "record",
                                "--duration", f"{TURN_SECONDS}s", "--full",
                                daemon.file.with_suffix(".rec"),
                                stderr=subprocess.DEVNULL) as recorder:
                    assert recorder.wait() == 0
                lately.update(timing(daemon))
                assert daemon.get("arm/running") == 1
        return [dict(lately)]

    turns = in_turns(TURNS * rounds, ours=turn, steady=lambda: [steady_turn(250, lately["p50"])])
    ours = table.times("admitd", typical(turns["ours"]))
    table.judge("p99.9 against its own p50", ours["p99.9"] / ours["p50"], 2)
    steady = table.times("constant work, as long as the tick", typical(turns["steady"]))
    table.note(f"its p99.9 against its p50: {steady['p99.9'] / steady['p50']:.3g}x")
