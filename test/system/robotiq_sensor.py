"""A Robotiq FT 300 on a pseudo-terminal. Tests set its attributes to make it misbehave."""

import os
import select
import struct
import time

from mock_device import Mock, Port, with_crc

START = bytes.fromhex("09 10 01 9A 00 01 02 02 00 CD CA")
START_REPLY = bytes.fromhex("09 10 01 9A 00 01 21 52")
IDENTIFY = bytes.fromhex("09 03 01 F4 00 01 C5 4C")
STOP = b"\xff" * 50


class RobotiqSensor(Mock):
    def __init__(self, link, **changes):
        self.counts, self.noise = [150, -200, 1000, 100, -250, 0], 1
        self.streams, self.has_power, self.is_plugged_in = False, True, True
        self.stops_to_miss, self.answers_start, self.letters = 0, True, b"FT"
        self.mangle = lambda frame: frame
        self.piece = None  # the bytes that arrive together, if not whole frames
        self.heard, self.unsent, self.starts, self.sent = b"", b"", 0, 0
        vars(self).update(changes)
        self.port = Port(link)
        super().__init__()

    def release(self):
        self.port.unplug()

    def entry(self, **keys):
        return {"name": "sensor", "driver": "robotiq-ft", "address": str(self.port.link),
                "timeout": "30s", "frozenAfter": "30s", **keys}

    def obey(self):
        if STOP in self.heard:
            self.streams &= self.stops_to_miss > 0
            self.stops_to_miss -= self.stops_to_miss > 0
            self.heard, self.unsent = self.heard.split(STOP, 1)[1], b""
        elif self.streams:
            pass  # it answers Modbus or it streams, never both
        elif IDENTIFY in self.heard:
            self.heard = self.heard.split(IDENTIFY, 1)[1]
            if self.letters:
                self.port.write(with_crc(b"\x09\x03\x02" + self.letters))
        elif START in self.heard:
            self.heard, self.streams, self.starts = b"", True, self.starts + 1
            self.port.write(START_REPLY * self.answers_start)

    def send_frame(self):
        self.sent += 1
        *counts, tz = self.counts
        tz += self.noise * (self.sent % 7)
        frame = with_crc(b"\x20\x4e" + struct.pack("<6h", *counts, tz))
        self.unsent += self.mangle(frame)
        whole = len(self.unsent) - len(self.unsent) % (self.piece or 1)
        self.port.write(self.unsent[:whole])
        self.unsent = self.unsent[whole:]

    def step(self):
        if self.is_plugged_in != (self.port.master is not None):
            self.port.plug_in() if self.is_plugged_in else self.port.unplug()
        if self.port.master is None:
            return time.sleep(0.005)
        if select.select([self.port.master], [], [], 0.005)[0]:
            self.heard += os.read(self.port.master, 4096)
        if not self.has_power:
            self.heard, self.streams = b"", False
        self.obey()
        if self.streams:
            self.send_frame()
