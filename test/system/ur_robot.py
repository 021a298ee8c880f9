"""A Universal Robot's RTDE on loopback, which runs config/ur-servo.script itself.

Its time advances by one cycle a packet, and it waits for a writer's answer to each, so that a busy
machine slows the robot too.
"""

import math
import re
import select
import socket
import struct

from harness import ROOT
from mock_device import Mock

STOPPED, PLAYING, PAUSED = 1, 2, 4
NORMAL, REDUCED, PROTECTIVE_STOP = 1, 2, 3
HOME = [0.0, -1.2, 1.5, -1.9, -math.pi / 2, 0.3]
FORMATS = {"DOUBLE": "d", "VECTOR6D": "6d", "UINT32": "I", "INT32": "i"}
TYPES = {"timestamp": "DOUBLE", "actual_q": "VECTOR6D", "actual_TCP_force": "VECTOR6D",
         "runtime_state": "UINT32", "robot_mode": "INT32", "safety_mode": "INT32",
         "speed_scaling": "DOUBLE", "target_speed_fraction": "DOUBLE"}
SCRIPT = ROOT / "config/ur-servo.script"


def packet(kind, payload=b""):
    return struct.pack(">HB", 3 + len(payload), ord(kind)) + payload


def text_packet(text, level=2, version=2):
    if version == 1:
        return packet("M", bytes([level]) + text)
    return packet("M", bytes([len(text)]) + text + b"\x05robot" + bytes([level]))


class UrRobot(Mock):
    def __init__(self, **changes):
        self.timestamp, self.actual_q, self.actual_TCP_force = 100.0, list(HOME), [0.0] * 6
        self.runtime_state, self.robot_mode, self.safety_mode = PLAYING, 7, NORMAL
        self.speed_scaling = self.target_speed_fraction = 1.0
        self.software, self.accepts_version, self.recipe_ids = (5, 11, 0, 108249), True, (7, 9)
        self.lacks, self.in_use, self.first_register = set(), set(), 24
        self.chatter = b""  # sent before each reply
        self.piece = None  # the bytes that arrive together, if not whole packets
        self.sends_data, self.clock_runs, self.runs_loop, self.hangs_up = True, True, True, False
        self.packets_to_skip, self.extra, self.on_cycle = 0, [], lambda: None
        # An earlier client's.
        self.registers = {f"input_double_register_{n}": 2.0 for n in range(48)}
        self.registers.update({f"input_int_register_{n}": 5 for n in range(48)})
        self.writes, self.connections, self.rate, self.inputs = [], 0, None, []
        self.program, self.is_engaged, self.greatest_lead = None, False, 0
        vars(self).update(changes)
        self.listener, self.client = socket.create_server(("127.0.0.1", 0)), None
        self.address = "127.0.0.1:%d" % self.listener.getsockname()[1]
        super().__init__()

    def release(self):
        self.hang_up()
        self.listener.close()

    def entry(self, **keys):
        return {"name": "robot", "driver": "ur-rtde", "address": self.address, "timeout": "30s",
                **keys}

    def hang_up(self):
        if self.client:
            self.client.close()
        self.client = None

    def accept(self):
        self.hang_up()
        self.client = self.listener.accept()[0]
        self.client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.heard, self.unsent, self.is_started, self.version = b"", b"", False, 1
        self.connections, self.inputs = self.connections + 1, []
        self.has_sent = self.is_owed = False  # a first packet only shows the time

    def send(self, data, flush=False):
        self.unsent += data
        piece = self.piece or len(self.unsent)
        while self.unsent and (flush or len(self.unsent) >= piece):
            self.client.sendall(self.unsent[:piece])
            self.unsent = self.unsent[piece:]

    def recipe(self, names, number):
        types = ["NOT_FOUND" if name in self.lacks else "IN_USE" if name in self.in_use
                 else TYPES.get(name) or ("INT32" if "_int_" in name else "DOUBLE")
                 for name in names]
        return bytes([number * (set(types) <= set(FORMATS))]) + ",".join(types).encode()

    def reply_to(self, kind, payload):
        if kind == "V":
            self.version = 2 if payload == b"\0\2" and self.accepts_version else 1
            return bytes([self.version == 2])
        if kind == "v":
            return struct.pack(">4I", *self.software)
        assert self.version == 2
        if kind == "O":
            self.rate, = struct.unpack(">d", payload[:8])
            self.outputs = payload[8:].decode().split(",")
            return self.recipe(self.outputs, self.recipe_ids[0])
        if kind == "I":
            self.inputs = payload.decode().split(",")
            return self.recipe(self.inputs, self.recipe_ids[1])
        assert kind == "S" and self.outputs
        self.is_started = True
        return b"\1"

    def take_inputs(self, payload):
        assert self.is_started and payload[0] == self.recipe_ids[1]
        layout = "".join("i" if "_int_" in name else "d" for name in self.inputs)
        self.registers.update(zip(self.inputs, struct.unpack(">" + layout, payload[1:])))
        counter, target = self.setpoint()
        self.is_owed = False
        self.writes.append((counter, target, list(self.actual_q)))
        if counter:
            self.greatest_lead = max(self.greatest_lead, math.dist(target, self.actual_q))

    def listen(self):
        if not (data := self.client.recv(65536)):
            return self.hang_up()
        self.heard += data
        while len(self.heard) >= max(3, size := int.from_bytes(self.heard[:2], "big")):
            kind, payload, self.heard = chr(self.heard[2]), self.heard[3:size], self.heard[size:]
            if kind == "U":
                self.take_inputs(payload)
            else:
                self.send(self.chatter + packet(kind, self.reply_to(kind, payload)), flush=True)

    def setpoint(self):
        first = self.first_register
        return (self.registers[f"input_int_register_{first}"],
                [self.registers[f"input_double_register_{first + i}"] for i in range(6)])

    def servoj(self, target, t, lookahead_time, gain):
        share = min(1, self.speed_scaling * self.target_speed_fraction * t / lookahead_time)
        self.actual_q = [q + share * (goal - q) for q, goal in zip(self.actual_q, target)]
        return True

    def load_program(self):
        """URScript is near enough to Python. Each call that takes a cycle becomes a yield."""
        text = re.sub(r"(?m)^ *end$", "", SCRIPT.read_text())
        text = re.sub(r"(?m)^( +)(servoj|stopj|sync)\(", r"\1yield \2(", text)
        text = text.replace("first_register = 24", f"first_register = {self.first_register}")
        names = {
            "read_input_integer_register": lambda n: self.registers[f"input_int_register_{n}"],
            "read_input_float_register": lambda n: self.registers[f"input_double_register_{n}"],
            "get_actual_joint_positions": lambda: list(self.actual_q), "norm": abs,
            "get_steptime": lambda: 1 / self.rate, "servoj": self.servoj,
            "stopj": lambda deceleration: False, "sync": lambda: False, "__builtins__": {}}
        exec(text, names)
        return names["admitd_servo"]()

    def move(self):
        if self.runtime_state == STOPPED or not self.runs_loop:
            self.program = None
        elif not self.program:
            self.program = self.load_program()
        self.is_engaged = bool(self.program and self.runtime_state == PLAYING
                               and self.safety_mode <= REDUCED and next(self.program))

    def cycle(self):
        skipped = self.packets_to_skip
        self.packets_to_skip -= skipped
        self.timestamp += self.clock_runs * (1 + skipped) / self.rate
        self.is_owed = self.has_sent and self.clock_runs and not self.piece and self.inputs
        self.has_sent = True
        self.on_cycle()
        self.move()
        data = bytes([self.recipe_ids[0]])
        for name in self.outputs:
            value = getattr(self, name)
            data += struct.pack(">" + FORMATS[TYPES[name]],
                                *(value if isinstance(value, list) else [value]))
        self.send((self.extra.pop(0) if self.extra else b"") + packet("U", data))

    def step(self):
        """One cycle, with all that arrives during it."""
        select.select([], [], [], 0.002)
        try:
            if select.select([self.listener], [], [], 0)[0]:
                self.accept()
            if self.client and select.select([self.client], [], [], 0)[0]:
                self.listen()
            if self.hangs_up:
                self.hang_up()
            if self.client and self.is_started and self.sends_data and not self.is_owed:
                self.cycle()
        except ConnectionError:
            self.hang_up()
