"""The admittance model of axis.yaml, wired from LinuxCNC's stock HAL blocks."""

import math
import os
import platform
import pwd
from collections import Counter

from bed import AXIS, TICK_CPU, Skip, need_program, on, program, sample, scratch
from harness import run

MODEL = AXIS["admittance"]
PERIOD = 1e-3
WARM_UP = 50


class Netlist:
    """Blocks run in the order in which they are added. A block's output net has a given name."""

    def __init__(self):
        self.counts, self.lines = Counter(), []

    def block(self, kind, out, **pins):
        name = f"{kind}.{self.counts[kind]}"
        self.counts[kind] += 1
        self.lines += [f"addf {name} model", f"net {out} {name}.out"]
        for pin, value in pins.items():
            pin = f"{name}.{pin.replace('_', '-')}"
            self.lines.append(f"net {value} {pin}" if isinstance(value, str)
                              else f"setp {pin} {value}")
        return out

    def add(self, kind, source=None, **pins):
        return self.block(kind, f"n{len(self.lines)}", **({"in": source} if source else {}), **pins)

    def table(self, key, source):
        points = {f"{axis}_val_{index:02}": value
                  for axis in "xy" for index, value in enumerate(MODEL[key][axis])}
        return self.add("lincurve", source, **points)

    def filter(self, key, source):
        return self.add("lowpass", source, gain=1 - math.exp(-MODEL[key]["omega"] * PERIOD))

    def times(self, a, b):
        return self.add("mult2", in0=a, in1=b)

    def minus(self, a, b):
        return self.add("sum2", in0=a, in1=b, gain1=-1)

    def limit(self, source, size):
        return self.add("limit1", source, min=-size, max=size)


def wire_axis(net, index, force):
    """Less than admitd does: explicit Euler, one taper for both directions, no jog or offset."""
    x, v = f"x{index}", f"v{index}"
    rates, travel = MODEL["velocityIntegrator"], MODEL["positionIntegrator"]["outputMax"]
    speed, distance = net.add("abs", v), net.add("abs", x)
    room = net.minus(travel, distance)
    factor = net.times(net.table("positionCoefficientLookup", x),
                       net.table("velocityCoefficientLookup", speed))
    mass = net.filter("massLowPass", net.filter(
        "massLookupLowPass", net.times(net.table("massLookup", "virtual-mass"), factor)))
    damping = net.times(net.filter("dampingLookupLowPass", net.table("dampingLookup", speed)),
                        factor)
    stiffness = net.filter("stiffnessLookupLowPass", net.table("stiffnessLookup", distance))
    push_back = net.minus(net.table("positionLimitLookup", net.minus(travel, x)),
                          net.table("positionLimitLookup", net.add("sum2", in0=x, in1=travel)))
    spring = net.limit(net.add("sum2", in0=net.times(stiffness, x), in1=push_back),
                       MODEL["springTorqueLimit"])
    damper = net.limit(net.times(damping, v), MODEL["damperTorqueLimit"])
    push = net.add("deadzone", force, threshold=MODEL["measuredTorqueDeadZone"])
    torque = net.limit(net.minus(push, net.add("sum2", in0=spring, in1=damper)),
                       MODEL["torqueLimiter"]["max"])
    acceleration = net.limit(net.times(torque, net.add("invert", mass)), rates["inputMax"])
    net.filter("accelerationLowPass", acceleration)
    net.block("integ", v, **{"in": acceleration}, min=rates["outputMin"], max=rates["outputMax"])
    tapered = net.times(net.table("velocityLimiterLookup", room), v)
    net.block("integ", x, **{"in": net.limit(tapered, MODEL["positionIntegrator"]["inputMax"])},
              min=-travel, max=travel)


def script(axis_count, samples):
    net = Netlist()
    for index in range(axis_count):
        wire_axis(net, index, "force")
    points = ",".join([str(len(MODEL["massLookup"]["x"]))] * net.counts["lincurve"])
    return "\n".join([
        f"loadrt threads name1=model period1={round(PERIOD * 1e9)}",
        *(f"loadrt {kind} count={count}" + (f" personality={points}" if kind == "lincurve" else "")
          for kind, count in net.counts.items()),
        "loadrt siggen", "loadrt sampler depth=4000 cfg=sssf",
        "addf siggen.0.update model", "setp siggen.0.amplitude 14", "setp siggen.0.frequency 0.64",
        "net force siggen.0.sine", *net.lines, "sets virtual-mass 2.5", "addf sampler.0 model",
        "net whole model.time sampler.0.pin.0", "net source siggen.0.update.time sampler.0.pin.1",
        "net sampling sampler.0.time sampler.0.pin.2", "net x0 sampler.0.pin.3",
        "start", f"loadusr -w halsampler -n {samples + WARM_UP}", ""])


def blocks_per_axis():
    net = Netlist()
    wire_axis(net, 0, "force")
    return sum(net.counts.values())


def need_hal():
    need_program("halrun", "linuxcnc-uspace")
    if platform.machine() != "x86_64":
        raise Skip("HAL's unit of time is known here only for x86-64")


def time_blocks(axis_count, samples):
    """The thread's own time for each period, less the signal source and the sampler."""
    with scratch() as folder:
        (folder / "model.hal").write_text(script(axis_count, samples))
        user = {}
        if os.geteuid() == 0:  # LinuxCNC does not run as root
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        done = run(*on(TICK_CPU), "halrun", "-f", "model.hal", cwd=folder, check=False,
                   env={**os.environ, "HOME": str(folder)}, **user)
    rows = [list(map(float, words)) for words in map(str.split, done.stdout.splitlines())
            if len(words) == 4 and words[0].isdigit()][WARM_UP:]
    if done.returncode or not rows:
        raise Skip(f"halrun failed: {done.stderr.strip()}")
    assert max(abs(row[3]) for row in rows) > 0.005, "HAL's model did not move"
    us_per_count = sample(program("counter"))["million"][0] / 1e6
    return [(whole - source - sampling) * us_per_count for whole, source, sampling, _ in rows]
