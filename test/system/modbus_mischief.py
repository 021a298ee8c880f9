"""modbus_mischief.py PORT COUNT: misbehaving clients on loopback, until stdin ends.

It prints a line once all are connected, and at the end how many bytes they sent.
"""

import itertools
import random
import select
import socket
import struct
import sys

from modbus_client import CONTROL, frame, read_pdu, write_pdu

READ = frame(read_pdu(1000, 125))
chance = random.Random(1)
trickle = itertools.cycle(READ)

# What each kind sends next, whether it reads, and whether it then resets its connection.
KINDS = [
    (lambda: READ * 40, True, False),
    (lambda: READ * 40, False, False),
    (lambda: bytes([next(trickle)]), True, False),
    (lambda: READ + b"\0\0", True, False),
    (lambda: chance.randbytes(50), True, False),
    (lambda: frame(chance.randbytes(chance.randint(1, 253))), True, False),
    (lambda: frame(write_pdu(CONTROL, bytes(8))), True, False),
    (lambda: frame(write_pdu(CONTROL, bytes(8))[:-2]), True, False),
    (lambda: READ[:9], False, True),
    (lambda: b"", False, False),
]


def connect(port):
    connection = socket.create_connection(("127.0.0.1", port), source_address=("127.0.0.2", 0))
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.setblocking(False)
    return connection


def main(port, count):
    connections, sent = [connect(port) for _ in range(count)], 0
    print("connected", flush=True)
    while not select.select([sys.stdin], [], [], 0.005)[0]:
        for index, connection in enumerate(connections):
            message, reads, ends = KINDS[index % len(KINDS)]
            try:
                sent += connection.send(message())
                ends |= reads and not connection.recv(1 << 16)
            except BlockingIOError:
                pass
            except ConnectionError:
                ends = True
            if ends:
                connection.close()
                connections[index] = connect(port)
    print(sent)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
