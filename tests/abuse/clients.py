"""API clients that idle, drip, never end, never read or reset"""

import asyncio
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from bystander import MAX_P99_MS, Bystander
from harness.listener import LOOPBACK
from report import Report
from rig import FEED_TYPE, MEGABYTE, MEMORY_CAP_MB, Rig
from wire import GONE, LoadClient, drip, reset

CLIENTS_EACH = 200
# The server waits 30 s for a head, and then 2 s for a refusal to be read.
LONGEST_SECONDS = 35
# More than the server keeps open.
CROWD = 3000
ESTABLISHED = 1


@dataclass
class Manner:
    start: bytes
    piece: bytes = b""
    pause: float = 1
    # How many of the server's waits it can use up, one after another.
    waits: int = 1


def manners(api: LoadClient) -> dict[str, Manner]:
    def post(*headers: str) -> bytes:
        return api.head("POST", "/v1/webhooks", *headers)

    return {
        "says nothing": Manner(b""),
        "idles after an answer": Manner(api.head("GET", "/healthz")),
        "drips its head": Manner(b"GET /healthz HTTP/1.1\r\nX-A: ", b"a"),
        "drips its body": Manner(post("Content-Length: 1000"), b" "),
        "stalls in a large body": Manner(post(f"Content-Length: {4 * MEGABYTE}") + b" " * 3 * MEGABYTE),
        "floods its head": Manner(b"GET /healthz HTTP/1.1\r\nX-A: ", b"a" * 65536, 0.01),
        "floods a body, a byte a chunk": Manner(post("Transfer-Encoding: chunked"), b"1\r\n \r\n" * 10_000, 0.01),
        # The close is queued behind the unread pages, so only the reset that a write draws can show it.
        "asks for 3 MiB pages and never reads": Manner(api.head("GET", "/v1/events?limit=100") * 3, b"\r\n", waits=2),
    }


async def seconds_until_closed(port: int, manner: Manner) -> float:
    """Watches the socket's state, since reading would be a favour to the server."""
    _, writer = await asyncio.open_connection(LOOPBACK, port, limit=1024)
    started = time.monotonic()
    connection = writer.get_extra_info("socket")

    async def misbehave() -> None:
        with suppress(*GONE):
            writer.write(manner.start)
            if manner.piece:
                await drip(writer, manner.piece, manner.pause)

    task = asyncio.create_task(misbehave())
    while time.monotonic() - started < (manner.waits + 1) * LONGEST_SECONDS and not writer.is_closing():
        if connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)[0] != ESTABLISHED:
            break
        await asyncio.sleep(0.5)
    task.cancel()
    writer.transport.abort()
    return time.monotonic() - started


async def reset_midway(port: int, api: LoadClient) -> None:
    _, writer = await asyncio.open_connection(LOOPBACK, port)
    writer.write(api.head("POST", "/v1/webhooks", "Content-Length: 1000") + b"{")
    await asyncio.sleep(0.1)
    reset(writer)


async def milliseconds(action: Callable[[], Awaitable[object]]) -> float:
    started = time.monotonic()
    await action()
    return (time.monotonic() - started) * 1000


async def run(rig: Rig, report: Report) -> None:
    await rig.start()
    port = rig.server.port
    api = LoadClient(rig.workspace("rough"))
    other = rig.workspace("other")
    for _ in range(20):
        large = {"type": FEED_TYPE, "subject": {"keys": ["a"]}, "data": "x" * 250_000}
        rig.server.admin.post("/v1/admin/events", large)
    bystander = await Bystander(rig).start()
    files_before = rig.open_files()

    lifetimes = {
        name: asyncio.gather(*(seconds_until_closed(port, manner) for _ in range(CLIENTS_EACH)))
        for name, manner in manners(api).items()
    }
    await asyncio.gather(*(reset_midway(port, api) for _ in range(CLIENTS_EACH)))
    report.figure("healthy workspace's p99, as they all arrive", await bystander.p99_ms(9), "ms")
    report.at_most("healthy workspace's p99, while they stay", await bystander.p99_ms(10), MAX_P99_MS, "ms")
    large_query = b'{"key": "b"}' + b" " * MEGABYTE
    took = await milliseconds(lambda: LoadClient(other).post("/v1/events/query", large_query))
    report.at_most("another customer's request of 1 MiB", took, 1000, "ms")
    for name, manner in manners(api).items():
        report.at_most(f"{name}: closed after", max(await lifetimes[name]), manner.waits * LONGEST_SECONDS, "s")

    crowd = [await asyncio.open_connection(LOOPBACK, port) for _ in range(CROWD)]
    took = await milliseconds(lambda: LoadClient(other).get("/v1/webhooks"))
    report.at_most(f"a new client's request, behind {CROWD:,} idle ones", took, MAX_P99_MS, "ms")
    for _, writer in crowd:
        writer.close()
    await asyncio.sleep(3)
    # Up to 64 are the idle connections to the healthy workspace's receiver.
    report.at_most("files left open", rig.open_files() - files_before, 20 + 64)
    report.at_most("peak memory", rig.peak_mb(), MEMORY_CAP_MB, "MB")
