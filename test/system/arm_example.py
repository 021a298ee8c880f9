"""config/arm.yaml for tests, and the example URDF's joints read without admitd."""

import math
import xml.etree.ElementTree as xml

import yaml

from harness import ROOT

URDF = ROOT / "config/six-joint-arm.urdf"
START = [0, 0.3, 1.5, 0, 1.34, 0]
WRENCH = [f"arm/measuredWrench/{name}" for name in ("fx", "fy", "fz", "tx", "ty", "tz")]
REFERENCES = [f"arm/joint{number}/referencePosition" for number in range(1, 7)]
SETPOINTS = [f"arm/joint{number}/outputPVA/position" for number in range(1, 7)]


def numbers(text):
    return [float(word) for word in text.split()]


# Each one's offset from the last, and its axis or None. No origin in that file is turned.
JOINTS = [(numbers(joint.find("origin").get("xyz")),
           None if joint.find("axis") is None else numbers(joint.find("axis").get("xyz")))
          for joint in xml.parse(URDF).findall("joint")]


def example(top=None, **changes):
    """It has no transport unless `top` adds one. A change to None removes the key."""
    arm = yaml.safe_load((ROOT / "config/arm.yaml").read_text())["arms"][0]
    arm["supervision"]["maxLateness"] = 0
    arm |= {"urdf": str(URDF), "watchdog": {"timeout": "60s"}, **changes}
    return {"version": 1, "period": "2ms", "realtime": {"required": False}, **(top or {}),
            "arms": [{key: value for key, value in arm.items() if value is not None}]}


def saved(folder, config):
    (folder / "arm.yaml").write_text(yaml.safe_dump(config))
    return folder / "arm.yaml"


def cross(a, b):
    return [a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3] for i in range(3)]


def turned(vector, axis, angle):
    along = sum(a * v for a, v in zip(axis, vector)) * (1 - math.cos(angle))
    return [v * math.cos(angle) + c * math.sin(angle) + a * along
            for v, c, a in zip(vector, cross(axis, vector), axis)]


def gravity_in_flange(positions):
    gravity = [0, 0, -9.80665]
    for (_, axis), position in zip(JOINTS, positions):
        gravity = turned(gravity, axis, -position)
    return gravity
