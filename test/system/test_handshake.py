"""config/plc-handshake.st in a PLC, between the real daemon and a drive that obeys `follow`."""

import contextlib
import signal
import struct
import time

import pytest

from harness import FAULTED, IDLE, PATIENCE, POSITION, ROOT, RUNNING, STOPPING, axis
from modbus_client import CONTROL, FAULT, STATUS, VELOCITY, Client, serve
from modbus_device import Device, answer, refuse
from structured_text import FunctionBlock

SENT = ("control", "heartbeat", "measuredTorque", "referencePosition", "externalMassFactor",
        "externalDampingFactor", "presetNumber")
READ = ("status", "heartbeatEcho", "outputPosition", "state", "activePreset")


class Plc(FunctionBlock):
    """Its time passes only in its cycles. One exchange takes `cycles_per_exchange` of them."""

    def __init__(self, daemon, cycles_per_exchange):
        super().__init__((ROOT / "config/plc-handshake.st").read_text())
        self.daemon, self.cycles_per_exchange = daemon, cycles_per_exchange
        self.client, self.reply, self.is_stuck = Client(daemon.port), None, False
        # The link is never given up, and the heartbeat soon wraps.
        self.update(position=0.25, linkTimeout=1e5, heartbeat=65500)
        self()

    def exchange(self):
        data = struct.pack(">HHf24xf8xff44xH", *(self[name] for name in SENT))
        self.update(zip(READ, self.reply or ()))
        self.reply = self.client.exchange(CONTROL, data, STATUS, "HHf50xH38xH")

    def cycle(self, **inputs):
        if self["heartbeat"] % self.cycles_per_exchange == 0:
            self.exchange()
        followed = self["follow"]
        self(**inputs)
        if self["follow"] and not followed:
            assert abs(self["setpoint"] - self["position"]) <= self["seedTolerance"], "a step"
        if self["follow"] and not self.is_stuck:
            self["position"] = self["setpoint"]

    def until(self, condition, each_cycle=dict, **inputs):
        self.update(inputs)
        give_up = time.monotonic() + PATIENCE
        while True:
            self.cycle(**each_cycle())
            if condition():
                return
            assert time.monotonic() < give_up, f"gave up with {self}"

    def until_state(self, state, each_cycle=dict, **inputs):
        self.until(lambda: self["state"] == state, each_cycle, **inputs)

    def run_for(self, ticks, each_cycle=dict, **inputs):
        """Of the daemon's, and at least as many cycles."""
        end, cycles = self.client.read(2, "I") + ticks, iter(range(ticks))
        self.until(lambda: next(cycles, None) is None and self.client.read(2, "I") >= end,
                   each_cycle, **inputs)

    def start(self):
        self.cycle(enable=False)
        self.until(lambda: self["follow"] and self["seeded"], enable=True)
        assert self["state"] == RUNNING

    def reconnect(self):
        self.daemon.start()
        self.client = Client(self.daemon.port)


@pytest.fixture(params=[(False, 1), (True, 7)], ids=["unguarded", "guarded-slow"])
def make_plc(request, start_daemon):
    guarded, cycles_per_exchange = request.param

    def make(*other_axes, keys=(), top=(), **supervision):
        """`keys` are the first axis's, and `top` the configuration's."""
        supervision = {"maxLateness": 0, "guardedStart": guarded, **supervision}
        first = axis(supervision=supervision, **{"stopTime": "20ms", **dict(keys)})
        daemon = serve(start_daemon, first, *other_axes, **dict(top))
        plc = Plc(daemon, cycles_per_exchange)
        plc.until(lambda: plc["linked"])
        return plc

    return make


def test_it_starts_where_the_machine_is_and_follows_to_the_end_of_a_stop(make_plc):
    plc = make_plc()
    plc.start()
    assert plc["setpoint"] == 0.25
    plc.until(lambda: plc["position"] > 0.251, force=-10)
    plc.until(lambda: not plc["follow"], enable=False)
    assert plc["state"] == IDLE
    assert plc["position"] == pytest.approx(plc["outputPosition"], abs=1e-3)
    plc.update(force=0, position=0.5)
    plc.start()
    assert plc["setpoint"] == 0.5


def test_enabled_while_the_machine_coasts_it_starts_once_that_rests(make_plc):
    plc = make_plc()

    def coast():
        assert not plc["follow"]
        return {"position": plc["position"] + 1 / 4096}

    for _ in "waiting", "idle":
        plc.run_for(10, coast)
        plc.run_for(60, coast, enable=True)
        rest = plc["position"]
        plc.until(lambda: plc["follow"])
        assert plc["setpoint"] == rest
        plc.until_state(IDLE, enable=False)


def test_enabled_during_the_stop_ramp_it_starts_after_it(make_plc):
    plc = make_plc(keys={"stopTime": "200ms"})
    plc.start()
    plc.until(lambda: plc["position"] > 0.251, force=-10)
    plc.until(lambda: plc["state"] in (STOPPING, IDLE), enable=False, force=0)
    plc.until(lambda: plc["follow"] and plc["state"] == RUNNING, enable=True)


def fall_silent(plc):
    plc.daemon.ctl("set", "x/watchdog/timeout", "50ms")
    plc.daemon.wait_for("x/state", FAULTED)
    plc.daemon.ctl("unset", "x/watchdog/timeout")


def hold_the_daemon_up(plc):
    plc.daemon.ctl("set", "x/supervision/maxLateness", "20ms")
    while not plc.client.read(FAULT):
        plc.daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(0.05)
        plc.daemon.process.send_signal(signal.SIGCONT)
    plc.daemon.ctl("unset", "x/supervision/maxLateness")


def kill_the_daemon(plc):
    plc.daemon.kill()
    plc.reconnect()


def push_too_hard(plc):
    plc.until_state(FAULTED, force=200)


def jam_the_drive(plc):
    plc.daemon.ctl("set", "x/supervision/maxFollowingError", "0.005")
    plc.is_stuck = True
    plc.until_state(FAULTED, force=-20)
    plc.is_stuck = False


def shake(plc):
    def against_the_motion():
        velocity = plc.client.read(VELOCITY, "f")
        return {"force": 20 if velocity > 0 else -20} if abs(velocity) > 0.02 else {}

    plc.until_state(FAULTED, against_the_motion, force=20)


def fault_the_other_axis(plc):
    plc.client.write(CONTROL + 100, "HHf", 1, 1, 200)
    plc.until_state(FAULTED)
    plc.client.write(CONTROL + 100, "HHf", 0, 2, 0)


def run_off_the_scale(plc):
    plc.until_state(IDLE, enable=False)
    plc["position"] = 1e9
    plc.start()
    plc.until_state(FAULTED, force=-20)


CAUSES = {1: fall_silent, 2: hold_the_daemon_up, 3: kill_the_daemon, 4: push_too_hard,
          5: jam_the_drive, 6: shake, 7: fault_the_other_axis, 9: run_off_the_scale}


@pytest.mark.parametrize("fault", CAUSES)
def test_one_cycle_of_acknowledge_clears_a_fault_and_only_a_new_enable_starts(make_plc, fault):
    common = {"maxLateness": 0, "maxForce": 100, "group": "both"}
    plc = make_plc(axis("y", startPosition=0, supervision=common), oscillation=fault == 6,
                   oscillationFrequency=0.01, **common)
    plc.start()
    CAUSES[fault](plc)
    plc.until_state(FAULTED)
    assert plc.client.read(FAULT) == fault and plc["faulted"] and not plc["follow"]

    plc.run_for(5, force=0, position=0.5)
    plc.cycle(acknowledge=True)
    plc.until_state(IDLE, acknowledge=False)
    plc.run_for(60)
    assert plc["enable"] and plc["state"] == IDLE and not plc["follow"]
    plc.start()
    assert plc["setpoint"] == 0.5


def test_it_recovers_when_a_polled_drive_has_come_back_elsewhere(make_plc):
    with contextlib.closing(Device()) as drive:
        drive.put(0, 0.25)
        entry = drive.entry("drive", read=[{"name": "position", "address": 0}],
                            write=[{"signal": POSITION, "address": 10}, {"signal": "x/status"}])
        plc = make_plc(keys={"connect": {"admittance/referencePVA/position": "drive/position"}},
                       top={"devices": [entry]})
        plc.start()
        plc.until(lambda: drive.registers(12)[0] & 1)
        drive.behaviour, asked = refuse(4), len(drive.requests)
        plc.until(lambda: len(drive.requests) > asked + 2)
        drive.put(0, 0.75)
        drive.behaviour, plc.is_stuck = answer, True
        plc.until_state(FAULTED, position=0.75)
        assert plc.client.read(FAULT) == 10
        plc.until_state(IDLE, acknowledge=True)
        plc.start()
        plc.until(lambda: drive.registers(12)[0] & 1 and drive.number(10) == 0.75)


def test_a_held_acknowledge_clears_the_fault_when_its_cause_goes(make_plc):
    plc = make_plc(maxForce=100)
    plc.start()
    plc.until_state(FAULTED, force=200, acknowledge=True)
    plc.run_for(20)
    assert plc["faulted"]
    plc.until_state(IDLE, force=0)


def test_a_restart_that_it_hardly_notices_needs_a_new_enable(make_plc):
    plc = make_plc()
    plc.start()
    plc.daemon.stop()
    plc.reconnect()
    plc.until(lambda: not plc["follow"])
    plc.run_for(60, position=0.5)
    assert plc["enable"] and plc["state"] != RUNNING and not plc["follow"]
    plc.start()
    assert plc["setpoint"] == 0.5


def test_a_link_that_returns_needs_a_new_enable(make_plc):
    plc = make_plc()
    plc.start()
    for _ in range(102):
        plc(linkTimeout=0.1)
    assert not plc["linked"] and not plc["follow"]
    plc.until_state(IDLE, linkTimeout=1e5)
    plc.run_for(60)
    assert plc["enable"] and plc["state"] == IDLE
    plc.start()


def test_a_setpoint_that_stops_being_valid_stops_the_axis(make_plc):
    narrow = {"signal": "x/admittance/outputPVA/position", "type": "int16", "scale": 0.251 / 32767}
    plc = make_plc(top={"modbus": {"registers": [narrow]}})
    plc.start()
    plc.until_state(IDLE, force=-10)
    assert plc["position"] < 0.25101 and not plc["follow"]


def test_it_tares_before_a_start_and_while_running(make_plc):
    plc = make_plc()
    for offset in 23, -7:
        plc.run_for(5, force=offset)
        plc.cycle(tare=True)
        assert plc["taring"]
        plc.until(lambda: not plc["taring"], tare=False, enable=True)
        assert plc.client.read(1086, "f") == pytest.approx(offset)
        plc.until(lambda: plc["follow"])
        before = plc["position"]
        plc.run_for(30)
        assert plc["position"] == pytest.approx(before, abs=1e-6)


def test_the_factors_are_neutral_until_given(make_plc):
    plc = make_plc()
    plc.start()

    def coefficients():
        return [plc.daemon.get(f"x/admittance/{name}Coefficient") for name in ("mass", "damping")]

    assert coefficients() == [4, 80] and plc.daemon.get("x/warnings") == 0
    plc.until(lambda: coefficients() == pytest.approx([12, 40]), massFactor=3, dampingFactor=0.5)


def test_it_selects_a_preset_and_tells_when_that_is_active(make_plc):
    plc = make_plc(keys={"presets": [{"name": "fine", "admittance": {"dampingLookup": 400}}]})
    plc.start()
    assert plc["inPreset"]
    plc.cycle(preset=1)
    assert not plc["inPreset"]
    plc.until(lambda: plc["inPreset"])
    assert plc.daemon.get("x/activePreset") == 1
    plc.run_for(30, preset=2)
    assert not plc["inPreset"] and plc["follow"]
