"""A name server that gives the loopback address for every name, except those that it is told to ignore."""

import asyncio
import socket
import struct
from collections import Counter
from typing import Any, Self

import private_network
from harness.listener import LOOPBACK

HEADER_BYTES = 12
TYPE_A = b"\x00\x01"
# A response, with recursion desired and available, and no error.
FLAGS = 0x8180
# The question's name, type A, class IN, and a TTL of 0 so that nothing may cache it.
ANSWER = struct.pack("!HHHIH", 0xC000 + HEADER_BYTES, 1, 1, 0, 4) + socket.inet_aton(LOOPBACK)


class NameServer(asyncio.DatagramProtocol):
    def __init__(self) -> None:
        self.ignored: set[str] = set()
        self.questions: Counter[str] = Counter()

    async def start(self) -> Self:
        assert private_network.is_inside(), "port 53 outside a private network is the machine's own"
        loop = asyncio.get_running_loop()
        self._transport, _ = await loop.create_datagram_endpoint(lambda: self, local_addr=(LOOPBACK, 53))
        return self

    def datagram_received(self, data: bytes, addr: Any) -> None:
        labels = []
        at = HEADER_BYTES
        while length := data[at]:
            labels.append(data[at + 1 : at + 1 + length].decode().lower())
            at += 1 + length
        name = ".".join(labels)
        self.questions[name] += 1
        if name not in self.ignored:
            answers = [ANSWER] if data[at + 1 : at + 3] == TYPE_A else []
            header = data[:2] + struct.pack("!5H", FLAGS, 1, len(answers), 0, 0)
            self._transport.sendto(b"".join([header, data[HEADER_BYTES : at + 5], *answers]), addr)
