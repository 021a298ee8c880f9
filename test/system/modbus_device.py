"""A polled device: a pymodbus server, behind a proxy that records requests and can misbehave."""

import asyncio
import collections
import contextlib
import struct
import threading
import time

from pymodbus.datastore import ModbusSequentialDataBlock, ModbusServerContext, ModbusSlaveContext

from harness import PATIENCE, free_port

try:
    from pymodbus.server import ModbusTcpServer
except ImportError:  # Debian 12's pymodbus 3.0
    from pymodbus.server.async_io import ModbusTcpServer

READ_HOLDING, READ_INPUT, WRITE_ONE, WRITE = 3, 4, 6, 16
REGISTER_COUNT = 1000
FORMATS = {"float32": "f", "float64": "d", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I"}

Request = collections.namedtuple("Request", "unit function address count data")


def to_registers(value, kind="float32", order="ABCD"):
    data = struct.pack(">" + FORMATS[kind], value)
    swaps_bytes = len(data) > 2 and order in ("BADC", "DCBA")
    words = list(struct.unpack(f"{'<' if swaps_bytes else '>'}{len(data) // 2}H", data))
    return words[::-1] if order in ("CDAB", "DCBA") else words


async def read_frame(reader):
    header = await reader.readexactly(6)
    return header + await reader.readexactly(int.from_bytes(header[4:], "big"))


# A behaviour is given the request, the server's reply and the client's stream.

async def answer(request, reply, client):
    client.write(reply)


async def stay_silent(request, reply, client):
    pass


async def trickle(request, reply, client):
    for byte in reply:
        client.write(bytes([byte]))
        await client.drain()
        await asyncio.sleep(0.05)


async def garble(request, reply, client):
    client.write(bytes([reply[0] ^ 0xff]) + reply[1:])


def refuse(code, functions=(READ_HOLDING, READ_INPUT, WRITE)):
    async def behaviour(request, reply, client):
        refusal = reply[:4] + bytes([0, 3, request.unit, request.function | 0x80, code])
        client.write(refusal if request.function in functions else reply)
    return behaviour


class Device:
    def __init__(self, host="127.0.0.1"):
        self.host, self.port = host, 0
        self.behaviour, self.next_behaviours = answer, []
        self.requests, self.connections = [], 0
        # Its blocks count from 1.
        self.store = ModbusSlaveContext(**{table: ModbusSequentialDataBlock(1, [0] * REGISTER_COUNT)
                                           for table in ("hr", "ir", "co", "di")})
        self.loop, self.clients = asyncio.new_event_loop(), set()
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.call(self.serve())
        self.switch_on()

    def call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(PATIENCE)

    async def serve(self):
        self.server_address = ("127.0.0.1", free_port())
        self.server = ModbusTcpServer(ModbusServerContext(self.store), address=self.server_address)
        self.serving = asyncio.create_task(self.server.serve_forever())
        while not self.serving.done():
            with contextlib.suppress(ConnectionRefusedError):
                _, probe = await asyncio.open_connection(*self.server_address)
                return probe.close()
            await asyncio.sleep(0.005)
        self.serving.result()

    async def relay(self, reader, client):
        self.connections, self.connected_at = self.connections + 1, time.monotonic()
        self.clients.add(client)
        replies, server = await asyncio.open_connection(*self.server_address)
        try:
            while True:
                frame = await read_frame(reader)
                request = Request(*struct.unpack(">BBHH", frame[6:12]), frame[13:])
                server.write(frame)
                reply = await read_frame(replies)
                self.requests.append(request)
                behaviour = self.next_behaviours.pop(0) if self.next_behaviours else self.behaviour
                await behaviour(request, reply, client)
        except (asyncio.IncompleteReadError, ConnectionError, asyncio.CancelledError):
            pass
        finally:
            self.clients.discard(client)
            client.close()
            server.close()

    def switch_on(self):
        self.proxy = self.call(asyncio.start_server(self.relay, self.host, self.port))
        self.port = self.proxy.sockets[0].getsockname()[1]

    def switch_off(self):
        async def drop_all():
            self.proxy.close()
            for client in list(self.clients):
                client.transport.abort()
        self.call(drop_all())

    def close(self):
        async def end_tasks():
            await self.server.shutdown()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        self.switch_off()
        self.call(end_tasks())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join(PATIENCE)
        self.loop.close()

    def entry(self, name, **keys):
        """Its item in `devices`. A test that wants a time-out sets one."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return {"name": name, "address": f"{host}:{self.port}", "timeout": "30s", **keys}

    def put(self, address, value, kind="float32", order="ABCD", function=READ_HOLDING):
        self.store.setValues(function, address, to_registers(value, kind, order))

    def registers(self, address, count=1):
        return self.store.getValues(READ_HOLDING, address, count)

    def number(self, address):
        return struct.unpack(">f", struct.pack(">2H", *self.registers(address, 2)))[0]

    def spans(self, since=0):
        """The different requests so far."""
        return {(each.function, each.address, each.count) for each in self.requests[since:]}
