"""Just enough HTTP/1.1 over asyncio, on loopback only. It is quick enough to load the server from one process."""

import asyncio
import json
import socket
import struct
from asyncio import StreamReader, StreamWriter
from dataclasses import dataclass
from typing import Any

LOOPBACK = "127.0.0.1"
# What reading or writing raises once the other side has gone.
GONE = (ConnectionError, asyncio.IncompleteReadError)


@dataclass
class Message:
    line: str
    headers: dict[str, str]
    body: bytes

    @property
    def status(self) -> int:
        return int(self.line.split()[1])

    @property
    def json(self) -> Any:
        return json.loads(self.body)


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


class Client:
    """Keeps its connections, and opens another when all are busy."""

    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self._idle: list[tuple[StreamReader, StreamWriter]] = []

    def head(self, method: str, path: str, *headers: str) -> bytes:
        start = [f"{method} {path} HTTP/1.1", f"Host: {LOOPBACK}", f"Authorization: Bearer {self.key}"]
        return "\r\n".join([*start, *headers, "", ""]).encode()

    async def call(self, method: str, path: str, body: object = b"", *headers: str) -> Message:
        """`body` is sent as it is when it is bytes, and as JSON otherwise."""
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self._idle = [(reader, writer) for reader, writer in self._idle if not reader.at_eof()]
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection(LOOPBACK, self.port)
        writer.write(self.head(method, path, f"Content-Length: {len(content)}", *headers) + content)
        reply = await asyncio.wait_for(read_message(reader), 60)
        # After a refusal the server may close without saying so, having left the body unread.
        if reply.status < 400:
            self._idle.append((reader, writer))
        else:
            writer.close()
        return reply

    async def result(self, method: str, path: str, body: object = b"") -> Any:
        reply = await self.call(method, path, body)
        if reply.status >= 300:
            raise RuntimeError(f"{method} {path} answered {reply.status}: {reply.body.decode()}")
        return reply.json["result"]

    async def subscribe(self, url: str) -> str:
        return str((await self.result("POST", "/v1/webhooks", {"url": url, "events": ["*"]}))["id"])

    async def has_deliveries(self, *statuses: str) -> bool:
        for status in statuses:
            query = f"/v1/webhook-deliveries?limit=100&status={status}"
            page = (await self.call("GET", query)).json
            while not page["result"] and page["next_offset"]:
                page = (await self.call("GET", f"{query}&offset={page['next_offset']}")).json
            if page["result"]:
                return True
        return False
