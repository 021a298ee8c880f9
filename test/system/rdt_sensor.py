"""An ATI or OnRobot sensor on loopback. Tests set its attributes to make it misbehave."""

import select
import socket
import struct

from mock_device import Mock

STOP, START, FILTER, PERIOD = 0x00, 0x02, 0x81, 0x82


class RdtSensor(Mock):
    def __init__(self, **changes):
        self.counts = [1500000, -2000000, 10000000, 100000, -250000, 0]
        self.units, self.counts_per_unit, self.header = (2, 3), (10**6, 10**6), 0x1234
        self.status, self.next_statuses = 0, []
        self.noise = 1  # counts, on tz
        self.sample, self.sample_step, self.first_sequence = 70000, 7, 1
        self.records_in_a_datagram, self.datagrams_in_a_step = 1, 1
        self.starts_to_lose, self.records_to_lose, self.is_silent = 0, 0, False
        self.mangle = lambda datagram: [datagram]
        self.commands, self.queries, self.client, self.sequence, self.sent = [], 0, None, 0, 0
        vars(self).update(changes)
        self.udp = socket.socket(type=socket.SOCK_DGRAM)
        self.udp.bind(("127.0.0.1", 0))
        self.tcp = socket.create_server(("127.0.0.1", 0))
        self.address = "127.0.0.1:%d" % self.udp.getsockname()[1]
        self.calibration_port = self.tcp.getsockname()[1]
        super().__init__()

    def release(self):
        self.udp.close()
        self.tcp.close()

    def entry(self, **keys):
        """A test that wants a time-out or a frozen reading sets the limit."""
        counts = {} if "countsPerForce" in keys else {"calibrationPort": self.calibration_port}
        return {"name": "sensor", "driver": "ati-rdt", "address": self.address, "timeout": "30s",
                "frozenAfter": "30s", **counts, **keys}

    def take_command(self):
        request, sender = self.udp.recvfrom(64)
        header, command, argument = struct.unpack(">HHI", request)
        assert header == 0x1234
        self.commands.append((command, argument))
        if command == START and self.starts_to_lose:
            self.starts_to_lose -= 1
        elif command == START:
            self.client, self.sequence = sender, self.first_sequence - 1
        elif command == STOP:
            self.client = None

    def answer_query(self):
        with self.tcp.accept()[0] as client:
            try:
                assert client.recv(20, socket.MSG_WAITALL) in (b"\1" + bytes(19), b"")
                reply = struct.pack(">HBBII6H", self.header, *self.units, *self.counts_per_unit,
                                    *[15260] * 3, *[611] * 3)
                client.sendall(reply[:5])
                client.sendall(reply[5:])
            except ConnectionError:
                pass
        self.queries += 1

    def record(self):
        lost = self.records_to_lose
        self.records_to_lose -= lost
        self.sequence = (self.sequence + 1 + lost) % 2**32
        self.sample = (self.sample + self.sample_step) % 2**32
        self.sent += 1
        status = self.next_statuses.pop(0) if self.next_statuses else self.status
        *counts, tz = self.counts
        return struct.pack(">III6i", self.sequence, self.sample, status, *counts,
                           tz + self.noise * (self.sent % 11))

    def step(self):
        for ready in select.select([self.udp, self.tcp], [], [], 0.002)[0]:
            self.take_command() if ready is self.udp else self.answer_query()
        for _ in range(self.datagrams_in_a_step):
            if (client := self.client) and not self.is_silent:
                records = b"".join(self.record() for _ in range(self.records_in_a_datagram))
                for datagram in self.mangle(records):
                    self.udp.sendto(datagram, client)
