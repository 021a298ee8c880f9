"""A serial line on a pseudo-terminal, with pymodbus's RTU framer and units at its far end."""

import os
import select
import time

from pymodbus.datastore import ModbusSequentialDataBlock, ModbusSlaveContext
from pymodbus.factory import ServerDecoder
from pymodbus.framer.rtu_framer import ModbusRtuFramer

from mock_device import Mock, Port
from modbus_device import READ_HOLDING, REGISTER_COUNT, to_registers


class RtuLine(Mock):
    def __init__(self, link, units):
        self.units = {unit: ModbusSlaveContext(**{
            table: ModbusSequentialDataBlock(1, [0] * REGISTER_COUNT)
            for table in ("hr", "ir", "co", "di")}) for unit in units}
        self.framer = ModbusRtuFramer(ServerDecoder())
        self.mangle = lambda unit, reply: reply
        self.requests, self.collisions, self.is_plugged_in = [], 0, True
        self.port = Port(link)
        super().__init__()

    def release(self):
        self.port.unplug()

    def entry(self, name, unit, **keys):
        return {"name": name, "driver": "modbus-rtu", "address": str(self.port.link),
                "baud": 115200, "unit": unit, "timeout": "30s", **keys}

    def put(self, unit, address, value):
        self.units[unit].setValues(READ_HOLDING, address, to_registers(value))

    def registers(self, unit, address, count):
        return self.units[unit].getValues(READ_HOLDING, address, count)

    def answer(self, request):
        unit = request.unit_id
        self.requests.append((unit, request.function_code))
        response = request.execute(self.units[unit])
        response.unit_id = unit
        reply = self.mangle(unit, self.framer.buildPacket(response))
        self.collisions += bool(select.select([self.port.master], [], [], 0.001)[0])
        self.port.write(reply)

    def step(self):
        if self.is_plugged_in != (self.port.master is not None):
            self.port.plug_in() if self.is_plugged_in else self.port.unplug()
        if self.port.master is None:
            time.sleep(0.005)
        elif select.select([self.port.master], [], [], 0.005)[0]:
            self.framer.processIncomingPacket(os.read(self.port.master, 4096), self.answer,
                                              list(self.units), single=False)
