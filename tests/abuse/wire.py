"""Just enough HTTP/1.1 over asyncio, on loopback only. It is quick enough to load the server from one process."""

import asyncio
import socket
import struct
from asyncio import StreamReader, StreamWriter
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from harness.client import Client, Reply, encode
from harness.listener import LOOPBACK

# What reading or writing raises once the other side has gone.
GONE = (ConnectionError, asyncio.IncompleteReadError)
# What a call raises if the server has died, dropped the connection or taken too long.
NO_ANSWER = (OSError, EOFError)


@dataclass
class Message:
    line: str
    headers: dict[str, str]
    body: bytes


async def read_message(reader: StreamReader) -> Message:
    line, *fields = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
    headers = {name.lower(): value.strip() for name, _, value in (field.partition(":") for field in fields)}
    return Message(line, headers, await reader.readexactly(int(headers.get("content-length", 0))))


async def drip(writer: StreamWriter, piece: bytes = b"a", seconds: float = 0.5) -> None:
    """Until the other side goes. With no pause it is a flood."""
    while True:
        writer.write(piece)
        await writer.drain()
        await asyncio.sleep(seconds)


def reset(writer: StreamWriter) -> None:
    if not writer.is_closing():
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        writer.transport.abort()


class LoadClient:
    """Calls as `client` would, for the load and for whatever is asked during it.

    The harness's client blocks the event loop, and with it the receivers, so it only sets up and checks afterwards.
    This one keeps its connections, and opens another when all are busy.
    """

    def __init__(self, client: Client) -> None:
        self._port = urlsplit(client.transport.url).port
        self._key = client.key
        self._idle: list[tuple[StreamReader, StreamWriter]] = []

    def head(self, method: str, path: str, *headers: str) -> bytes:
        start = [f"{method} {path} HTTP/1.1", f"Host: {LOOPBACK}", f"Authorization: Bearer {self._key}"]
        return "\r\n".join([*start, *headers, "", ""]).encode()

    async def call(self, method: str, path: str, body: object = b"", *headers: str) -> Reply:
        content = encode(body)
        self._idle = [(reader, writer) for reader, writer in self._idle if not reader.at_eof()]
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection(LOOPBACK, self._port)
        writer.write(self.head(method, path, f"Content-Length: {len(content)}", *headers) + content)
        try:
            message = await asyncio.wait_for(read_message(reader), 60)
        except BaseException:
            writer.transport.abort()
            raise
        status = int(message.line.split()[1])
        # After a refusal the server may close without saying so, having left the body unread.
        if (status < 400 or (status == 429 and not content)) and message.headers.get("connection") != "close":
            self._idle.append((reader, writer))
        else:
            writer.close()
        return Reply(status, message.headers, message.body)

    async def get(self, path: str) -> Any:
        return (await self.call("GET", path)).result

    async def post(self, path: str, body: object) -> Any:
        return (await self.call("POST", path, body)).result
