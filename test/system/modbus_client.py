"""A Modbus/TCP client on a bare socket, which can also send what no library would."""

import socket
import struct
import time

from harness import PATIENCE, configuration, free_port

CONTROL, HEARTBEAT, FORCE, REFERENCE = 1000, 1001, 1002, 1016
STATUS, ECHO, POSITION, VELOCITY, FAULT, STATE, WARNINGS = 1050, 1051, 1052, 1054, 1078, 1079, 1080
RUN, CLEAR_FAULT = 1 << 0, 1 << 5
ACTUATOR = {"naturalFrequency": 150, "dampingRatio": 0.7, "minDeflection": -1, "maxDeflection": 1}


def serve(start_daemon, *axes, modbus=None, wrapper=(), **changes):
    """A running daemon, with its port as an attribute."""
    port = free_port()
    section = {"listen": f"127.0.0.1:{port}", **(modbus or {})}
    daemon = start_daemon(configuration(*axes, modbus=section, **changes), wrapper=wrapper)
    daemon.port = port
    return daemon


def frame(pdu, transaction=1):
    return struct.pack(">HHHB", transaction, 0, len(pdu) + 1, 255) + pdu


def read_pdu(address, count):
    return struct.pack(">BHH", 3, address, count)


def write_pdu(address, data):
    return struct.pack(">BHHB", 16, address, len(data) // 2, len(data)) + data


def exchange_pdu(write_address, data, read_address, count):
    return b"\x17" + read_pdu(read_address, count)[1:] + write_pdu(write_address, data)[1:]


class Refused(Exception):
    """Its argument is the exception code."""


class Client:
    """Values are given as struct layouts, in the order ABCD."""

    def __init__(self, port, source="127.0.0.1"):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE, (source, 0))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.transaction = self.heartbeat = 0

    def __del__(self):
        self.socket.close()

    def take(self, size):
        data = b""
        while len(data) < size:
            if not (more := self.socket.recv(size - len(data))):
                raise ConnectionResetError
            data += more
        return data

    def reply(self, transaction):
        *header, length, unit = struct.unpack(">HHHB", self.take(7))
        assert (*header, unit) == (transaction, 0, 255)
        pdu = self.take(length - 1)
        if pdu[0] & 0x80:
            raise Refused(pdu[1])
        return pdu

    def ask(self, pdu):
        self.transaction = (self.transaction + 1) % 65536
        self.socket.sendall(frame(pdu, self.transaction))
        return self.reply(self.transaction)

    def refusal(self, pdu):
        """The exception code, or None."""
        try:
            self.ask(pdu)
        except Refused as refused:
            return refused.args[0]

    def read(self, address, layout="H"):
        reply = self.ask(read_pdu(address, struct.calcsize(">" + layout) // 2))
        values = struct.unpack(">" + layout, reply[2:])
        return values if len(values) > 1 else values[0]

    def write(self, address, layout, *values):
        self.ask(write_pdu(address, struct.pack(">" + layout, *values)))

    def exchange(self, write_address, data, read_address, layout):
        count = struct.calcsize(">" + layout) // 2
        reply = self.ask(exchange_pdu(write_address, data, read_address, count))
        return struct.unpack(">" + layout, reply[2:])

    def push(self, force, control=RUN):
        """One PLC cycle on the first axis. Returns the velocity setpoint."""
        self.heartbeat = (self.heartbeat + 1) % 65536
        data = struct.pack(">HHf", control, self.heartbeat, force)
        return self.exchange(CONTROL, data, VELOCITY, "f")[0]

    def is_served(self):
        try:
            return self.read(0) == 1
        except ConnectionError:
            return False

    def wait_for_close(self):
        try:
            while self.socket.recv(1 << 16):
                pass
        except ConnectionError:
            pass


def cycles(period):
    """Counts from 1, one number a period, and skips the periods that it was too late for."""
    due, count = time.monotonic(), 0
    while True:
        count += 1
        yield count
        due = max(due + period, time.monotonic() - period)
        time.sleep(max(due - time.monotonic(), 0))
