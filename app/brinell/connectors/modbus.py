"""Read-only Modbus TCP. Input and holding registers hold the same map."""

import math
import struct
from collections.abc import Sequence
from datetime import datetime

from pymodbus.constants import ExcCodes
from pymodbus.pdu import ModbusPdu, PDUexception
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice
from pymodbus.simulator.simcore import SimCore

from brinell.connectors.output import Changes
from brinell.monitoring.rollups import MACHINES_FROM, ROLL_UP_REGISTERS, ROLL_UP_TAGS
from brinell.monitoring.tags import BLOCK_REGISTERS, TAGS, Tag, Tags
from brinell.service.plant.overview import PLANT, Subject

MAP_VERSION = 1
NO_POINT = 0xFFFF
"""Fills the block of a slot that is empty, since zeros would read as a quiet machine."""
_READS = (3, 4)
_SUMMARY_AT = 8


def _registers_of(tags: Tags, table: Sequence[Tag], size: int) -> tuple[int, ...]:
    """Integers take one register; floats and times in seconds take two, high word first."""
    block = bytearray(2 * size)
    for tag in table:
        if tag.register is None:
            continue
        value, offset = tags[tag.name], 2 * tag.register
        if tag.kind is float:
            struct.pack_into(">f", block, offset, math.nan if value is None else min(value, 3e38))
        elif tag.kind is datetime:
            seconds = int(datetime.fromisoformat(value).timestamp()) if value else 0
            struct.pack_into(">I", block, offset, seconds)
        else:
            struct.pack_into(">H", block, offset, min(value, NO_POINT - 1))
    return struct.unpack(f">{size}H", block)


def _only_reads(sending: bool, pdu: ModbusPdu) -> ModbusPdu:
    """pymodbus answers diagnostics, files and queues by itself, with made-up data."""
    if sending and getattr(pdu, "exception_code", None) == ExcCodes.ILLEGAL_FUNCTION:
        is_read = pdu.function_code & 0x7F in _READS  # whose count must then be wrong
        code = ExcCodes.ILLEGAL_VALUE if is_read else ExcCodes.ILLEGAL_FUNCTION
    elif sending or pdu.function_code in _READS:
        return pdu
    else:
        code = ExcCodes.ILLEGAL_FUNCTION
    return PDUexception(pdu.dev_id, pdu.function_code, code, transaction_id=pdu.transaction_id)


class _Registers(SimCore):
    """Answers from the tags, where pymodbus would hold 65,536 registers a unit."""

    def __init__(self, device: SimDevice) -> None:
        super().__init__(device)
        self.heartbeat = 0
        self.plant: Tags = {}
        self.by_place: dict[tuple[int, int], Tags] = {}

    def _block_at(self, unit: int, address: int) -> tuple[int, Sequence[int]]:
        """Its first address, and its registers."""
        if address < BLOCK_REGISTERS:
            own = [0] * BLOCK_REGISTERS
            own[:4] = self.heartbeat % 2**16, MAP_VERSION, *divmod(self.heartbeat, 2**16)
            summary = _registers_of(self.plant, ROLL_UP_TAGS, ROLL_UP_REGISTERS)
            own[_SUMMARY_AT : _SUMMARY_AT + len(summary)] = summary
            return 0, own
        is_point = address < MACHINES_FROM
        table, size = (TAGS, BLOCK_REGISTERS) if is_point else (ROLL_UP_TAGS, ROLL_UP_REGISTERS)
        tags = self.by_place.get((unit, first := address - address % size))
        return first, _registers_of(tags, table, size) if tags else [NO_POINT] * size

    async def async_getValues(
        self, device_id: int, func_code: int, address: int, count: int = 1
    ) -> list[int] | ExcCodes:
        if address + count > 2**16:
            return ExcCodes.ILLEGAL_ADDRESS
        unit = 1 if device_id in (0, 255) else device_id  # both mean "this server" over TCP
        values: list[int] = []
        while len(values) < count:
            first, block = self._block_at(unit, address + len(values))
            values += block[address + len(values) - first :]
        return values[:count]


class Modbus:
    def __init__(self, host: str, port: int) -> None:
        self._address = (host, port)
        self._device = SimDevice(0, [SimData(0, datatype=DataType.REGISTERS, readonly=True)])
        self._registers = _Registers(self._device)
        self._places: dict[Subject, tuple[int, int]] = {}

    async def start(self, everything: Changes, heartbeat: int) -> None:
        await self.publish(everything, heartbeat)
        self._server = ModbusTcpServer(self._device, address=self._address, trace_pdu=_only_reads)
        self._server.context = self._registers
        await self._server.serve_forever(background=True)

    async def publish(self, changes: Changes, heartbeat: int) -> None:
        registers = self._registers
        for subject in changes.keys() & self._places.keys():
            registers.by_place.pop(self._places.pop(subject), None)
        for subject, tags in changes.items():
            if tags and "modbus_address" in tags:
                self._places[subject] = place = (tags["modbus_unit"], tags["modbus_address"])
                registers.by_place[place] = tags
        registers.plant, registers.heartbeat = changes.get(PLANT) or registers.plant, heartbeat

    async def stop(self) -> None:
        await self._server.shutdown()
