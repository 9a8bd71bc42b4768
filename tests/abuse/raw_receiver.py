"""A receiver on a raw socket. Unlike the harness's, it can misbehave, keeps connections, and bears the load."""

import asyncio
import json
import time
from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Self

from harness.listener import LOOPBACK
from wire import GONE, Message, read_message

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
Answer = Callable[[StreamWriter], Awaitable[None]]


async def acknowledge(writer: StreamWriter) -> None:
    writer.write(OK)


async def acknowledge_and_close(writer: StreamWriter) -> None:
    writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
    writer.close()


async def say_nothing(_: StreamWriter) -> None:
    pass


class RawReceiver:
    url: str

    def __init__(self, answer: Answer = acknowledge) -> None:
        self.answer = answer
        # By event id, when it first arrived.
        self.arrivals: dict[str, float] = {}
        self.requests = 0
        self.connections = 0

    async def start(self) -> Self:
        self._listener = await asyncio.start_server(self._converse, LOOPBACK, 0, backlog=4096)
        self.url = f"http://{LOOPBACK}:{self._listener.sockets[0].getsockname()[1]}/hook"
        return self

    def forget(self) -> None:
        self.arrivals = {}
        self.requests = 0

    def event_id(self, request: Message) -> str:
        return request.headers["webhook-id"]

    async def _converse(self, reader: StreamReader, writer: StreamWriter) -> None:
        self.connections += 1
        with suppress(*GONE, asyncio.CancelledError):
            while True:
                request = await read_message(reader)
                self.arrivals.setdefault(self.event_id(request), time.monotonic())
                self.requests += 1
                await self.answer(writer)
        self.connections -= 1
        writer.close()


class WatchReceiver(RawReceiver):
    def event_id(self, request: Message) -> str:
        """A watch's `webhook-id` is the delivery's."""
        return str(json.loads(request.body)["event_id"])
