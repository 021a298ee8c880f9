"""The real daemon guides an arm in MuJoCo, in lock step through libadmit.

The arm has mass and servos that lag by 10 ms. Its wrist sensor is noisy and mounted askew, and
feels the inertia of an off-centre tool. The table gives way by 3 kN/m.
"""

import contextlib
import ctypes
import math
import os
import random
from collections import namedtuple

import pytest
import yaml

from arm_example import JOINTS, REFERENCES, SETPOINTS, START, WRENCH, example, saved
from harness import PATIENCE, ROOT, RUNNING, admitctl, run

PERIOD, STEPS = 0.002, 4
TABLE, TABLE_STIFFNESS, BALL = 0.26, 3000, 0.01
PAYLOAD = {"mass": 1.5, "center": [0.02, -0.01, 0.08]}
# The sensor reports minus the load.
SENSOR = {"xyz": [0, 0, 0.03], "rpy": [0, 0, 0.6], "scale": -1}
DAMPING, TURN_DAMPING = 120, 4
Reading = namedtuple("Reading", "wrench joints tip orientation table")


def spaced(values):
    return " ".join(map(str, values))


def scene():
    links = "".join(
        f'<body pos="{spaced(offset)}"><inertial pos="0 0 0.05" mass="{3 - 0.4 * number}" '
        'diaginertia="0.02 0.02 0.01"/>'
        + (f'<joint name="j{number}" axis="{spaced(axis)}" damping="200" armature="1"/>'
           if axis else "") for number, (offset, axis) in enumerate(JOINTS))
    return f"""<mujoco>
      <compiler angle="radian"/>
      <option timestep="{PERIOD / STEPS}" gravity="0 0 -9.80665"/>
      <default><geom condim="1" solref="0.004 1"/></default>
      <worldbody>
        {links}
          <body pos="{spaced(SENSOR["xyz"])}" euler="{spaced(SENSOR["rpy"])}">
            <inertial pos="{spaced(PAYLOAD["center"])}" mass="{PAYLOAD["mass"]}"
                      diaginertia="0.003 0.003 0.002"/>
            <site name="wrist"/><site name="tip" pos="0 0 0.12"/>
            <geom pos="0 0 0.12" size="{BALL}"/>
          </body>
        {"</body>" * len(JOINTS)}
        <body pos="0.55 0 {TABLE - BALL - 0.02}">
          <joint name="give" type="slide" axis="0 0 1" stiffness="{TABLE_STIFFNESS}" damping="20"
                 springref="{0.2 * 9.80665 / TABLE_STIFFNESS}"/>
          <geom type="box" size="0.25 0.4 0.02" mass="0.2"/>
        </body>
      </worldbody>
      <actuator>{"".join(f'<position joint="j{n}" kp="20000"/>' for n in range(6))}</actuator>
      <sensor>
        <force site="wrist"/><torque site="wrist"/>
        {"".join(f'<jointpos joint="j{n}"/>' for n in range(6))}
        <framepos objtype="site" objname="tip"/><framequat objtype="site" objname="tip"/>
        <jointpos joint="give"/>
      </sensor>
    </mujoco>"""


def doubles(values):
    return (ctypes.c_double * len(values))(*values)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    built = tmp_path_factory.mktemp("mujoco") / "rig.so"
    run("cc", "-shared", "-fPIC", "-o", built, ROOT / "test/system/mujoco_arm.c", "-lmujoco")
    loaded = ctypes.CDLL(str(built))
    loaded.rig_open.restype = ctypes.c_char_p
    return loaded


@pytest.fixture
def step(library, tmp_path):
    """Advances the physics by a period, and gives what its sensors read."""
    (tmp_path / "scene.xml").write_text(scene())
    assert library.rig_open(bytes(tmp_path / "scene.xml"), doubles(START)) is None
    noise, sensors = random.Random(1), doubles([0] * 20)

    def advance(setpoints, hand=(0,) * 6):
        library.rig_step(doubles(setpoints), doubles(hand), STEPS, sensors)
        wrench = [sensors[i] + noise.gauss(0, 0.1 if i < 3 else 0.003) for i in range(6)]
        return Reading(wrench, sensors[6:12], sensors[12:15], sensors[15:19],
                       -TABLE_STIFFNESS * sensors[19])

    yield advance
    library.rig_close()


@pytest.fixture
def punctual():
    """Where it may, this thread goes before other tests. It sleeps in every exchange."""
    with contextlib.suppress(PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO | os.SCHED_RESET_ON_FORK, os.sched_param(1))
    yield
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def angle_between(a, b):
    return 2 * math.acos(min(1, abs(sum(x * y for x, y in zip(a.orientation, b.orientation)))))


def test_a_hand_guides_the_arm_and_rests_it_on_the_table(start_daemon, step, punctual):
    config = example({"clock": "input", "sharedMemory": {"enable": True}}, sensor=SENSOR,
                     payload=PAYLOAD)
    config["arms"][0]["rotation"]["measuredTorqueDeadZone"] = 0.1
    with start_daemon(config).client() as client:
        client.claim("arm")
        client["arm/run"] = 0
        readings, sent = [step(START) for _ in range(100)], START

        def push(seconds, *hand):
            nonlocal sent
            ticks, before = round(seconds / PERIOD), len(readings)
            while len(readings) < before + ticks:
                last_tick = client.tick
                for path, value in zip(WRENCH + REFERENCES,
                                       readings[-1].wrench + readings[-1].joints):
                    client[path] = value
                client.exchange(PATIENCE)
                assert client["arm/fault"] == 0
                setpoints = [client[path] for path in SETPOINTS] if client["arm/valid"] else START
                # While this process is held up the daemon's timer steps, so the physics catches up.
                steps = client.tick - last_tick if client["arm/state"] == RUNNING else 1
                for number in range(1, steps + 1):
                    between = [a + (b - a) * number / steps for a, b in zip(sent, setpoints)]
                    readings.append(step(between, [*hand, *[0] * (6 - len(hand))]))
                sent = setpoints
            return readings[-ticks:]

        push(0.01)
        client["arm/run"] = 1
        untouched = push(0.5)
        assert client["arm/state"] == RUNNING
        assert math.dist(untouched[0].tip, untouched[-1].tip) < 1e-6
        assert [client[f"arm/pose/{name}"] for name in "xyz"] == pytest.approx(untouched[-1].tip,
                                                                               abs=1e-5)

        led = push(1, 6, 12, 0)
        velocity = [(b - a) / 0.4 for a, b in zip(led[-201].tip, led[-1].tip)]
        assert velocity == pytest.approx([6 / DAMPING, 12 / DAMPING, 0], abs=1e-3)
        assert angle_between(led[0], led[-1]) < 0.005
        push(0.5)

        twisted = push(1, 0, 0, 0, 0, 0, 2)
        assert angle_between(twisted[-201], twisted[-1]) / 0.4 == pytest.approx(2 / TURN_DAMPING,
                                                                                rel=0.01)
        assert math.dist(twisted[0].tip, twisted[-1].tip) < 1e-3
        push(0.5)

        pressed = push(2.5, 0, 0, -15)
        touch = next(i for i, reading in enumerate(pressed) if reading.table > 1)
        assert all(reading.table > 1 for reading in pressed[touch:]), "it bounced"
        resting = pressed[-250:]
        assert all(reading.table == pytest.approx(15, abs=1.1) for reading in resting)
        assert max(math.dist(reading.tip, resting[0].tip) for reading in resting) < 1e-4
        assert resting[-1].tip[2] == pytest.approx(TABLE - 15 / TABLE_STIFFNESS, abs=1e-3)

        slid = push(1, 0, -6, -15)
        assert slid[0].tip[1] - slid[-1].tip[1] > 0.04
        assert all(reading.table == pytest.approx(15, abs=1.5) for reading in slid)

        let_go = push(1.5)[-250:]
        assert all(abs(reading.table) < 1.1 for reading in let_go)
        assert math.dist(let_go[0].tip, let_go[-1].tip) < 1e-4
        assert let_go[-1].tip[2] == pytest.approx(TABLE, abs=3e-3)


def test_calibrate_weighs_the_tool(step, tmp_path):
    lines, at = [",".join(WRENCH + REFERENCES)], START
    for wrist in ([0, 1.34, 0], [0, 0, 0], [0, 0, 1.5], [0, -1.5, 1.5], [0, 0, 3], [0, 0, -1.5]):
        goal = START[:3] + wrist
        for tick in range(500):
            reading = step([a + (b - a) * min(1, tick / 150) for a, b in zip(at, goal)])
            if tick >= 480:
                lines.append(",".join(map(str, reading.wrench + reading.joints)))
        at = goal
    done = admitctl("calibrate", saved(tmp_path, example(sensor=SENSOR, payload=None)), "arm", "-",
                    input="\n".join(lines))
    found = yaml.safe_load(done.stdout)["payload"]
    assert found["mass"] == pytest.approx(PAYLOAD["mass"], abs=0.005) and done.stderr == ""
    assert found["center"] == pytest.approx(PAYLOAD["center"], abs=5e-4)
