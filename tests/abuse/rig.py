"""The server under test, held to a memory cap, on a data folder that outlives each start."""

import asyncio
import os
import re
import subprocess
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from harness.client import Client
from harness.server import Server
from wire import LoadClient

MEGABYTE = 1024 * 1024
MEMORY_CAP_MB = 512
EVENT_TYPE = "invoice.paid"
FEED_TYPE = "parcel.changed"
# Past a lease, and past the time after which the repair job steps in.
PAST_EVERY_LEASE = 300


async def until(condition: Callable[[], Awaitable[object]], seconds: float = 120) -> None:
    """Unlike the harness's, it lets the receivers in this event loop go on."""
    deadline = time.monotonic() + seconds
    while not await condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition.__qualname__} is still not so after {seconds} s")
        await asyncio.sleep(0.02)


def event(workspace: str, data: object = "x" * 500) -> dict[str, object]:
    return {"type": EVENT_TYPE, "workspace_id": workspace, "data": data}


def feed_event(subject: object, data: object = "x" * 500, **fields: object) -> dict[str, object]:
    return {"type": FEED_TYPE, "subject": subject, "data": data, **fields}


def has_deliveries(api: Client, *statuses: str) -> bool:
    for status in statuses:
        query = f"/v1/webhook-deliveries?limit=100&status={status}"
        page = api.call("GET", query).json
        while not page["result"] and page["next_offset"]:
            page = api.call("GET", f"{query}&offset={page['next_offset']}").json
        if page["result"]:
            return True
    return False


class Rig:
    # With the operator's key, for the latest start.
    operator: LoadClient

    def __init__(self, binary: Path, folder: Path) -> None:
        self._binary = binary
        self._folder = folder
        self.data = folder / "data"
        self._starts: list[Server] = []

    @property
    def server(self) -> Server:
        return self._starts[-1]

    async def start(self, files: int = 8192, port: int = 0) -> None:
        """The memory cap is `ulimit -d`: an allocation past it fails and ends the process."""
        program = ["prlimit", f"--nofile={files}", f"--data={MEMORY_CAP_MB * MEGABYTE}", str(self._binary)]
        log_file = self._folder / f"start-{len(self._starts)}.log"
        # In a thread, so that the receivers can answer its first attempts.
        server = await asyncio.to_thread(Server, self.data, program=program, log_file=log_file, port=port)
        self._starts.append(server)
        self.operator = LoadClient(server.admin)
        if len(self._starts) == 1:
            server.admin.put(f"/v1/admin/event-types/{EVENT_TYPE}", {"audience": "workspace"})
            server.admin.put(f"/v1/admin/event-types/{FEED_TYPE}", {"audience": "feed"})

    async def stop(self) -> None:
        self.server.process.terminate()
        code = await asyncio.to_thread(self.server.process.wait)
        assert code == 0, f"exited with {code}"

    async def command(self, *arguments: str | Path) -> None:
        """Runs one of the commands on the data folder."""
        await asyncio.to_thread(subprocess.check_output, [self._binary, *arguments, "--data", self.data])

    def kill(self) -> None:
        if self._starts:
            self.server.kill()

    def errors(self) -> list[str]:
        """From every start, with whatever is not a log line, such as a panic."""
        lines = [line for server in self._starts for line in server.log_file.read_text().splitlines()]
        return [line for line in lines if '"level":"ERROR"' in line or not line.startswith("{")]

    def _process_file(self, name: str) -> Path:
        return Path(f"/proc/{self.server.process.pid}/{name}")

    def peak_mb(self) -> int:
        """The most resident memory since its start."""
        return int(self._process_file("status").read_text().split("VmHWM:")[1].split()[0]) // 1024

    def is_running(self) -> bool:
        return self.server.process.poll() is None

    def threads(self) -> int:
        return len(list(self._process_file("task").iterdir()))

    def processor_seconds(self) -> float:
        user, system = self._process_file("stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def data_mb(self) -> int:
        """By blocks, since a file may be sparse."""
        blocks = 0
        for folder, _, names in os.walk(self.data):
            for name in names:
                # The store deletes files as it compacts.
                with suppress(FileNotFoundError):
                    blocks += Path(folder, name).stat().st_blocks
        return blocks * 512 // MEGABYTE

    def open_files(self) -> int:
        return len(list(self._process_file("fd").iterdir()))

    def workspace(self, name: str) -> Client:
        unlimited = dict.fromkeys(["endpoint_limit", "watch_item_limit", "event_read_limit"])
        return self.server.workspace(name, plan=unlimited)

    async def publish(self, workspace: str, count: int = 1) -> list[str]:
        """Returns the ids of the accepted events. More than one go as a batch."""
        if count == 1:
            return [(await self.operator.post("/v1/admin/events", event(workspace)))["id"]]
        entries = await self.operator.post("/v1/admin/events/batch", {"events": [event(workspace)] * count})
        return [entry["id"] for entry in entries]

    async def is_idle(self) -> bool:
        metrics = (await self.operator.call("GET", "/metrics")).body
        return set(re.findall(rb'state="(?:ready|in_flight)"} (\d+)', metrics)) == {b"0"}

    async def settle(self) -> None:
        """Work passes between queues unseen, so one look is not enough."""

        async def stays_idle() -> bool:
            if not await self.is_idle():
                return False
            await asyncio.sleep(0.1)
            return await self.is_idle()

        await until(stays_idle, 600)

    async def advance(self, seconds: int) -> None:
        """Waits for quiet first, since a jump makes the attempts in flight look abandoned."""
        await self.settle()
        self.server.advance(seconds)
        await self.settle()

    async def age_events(self) -> None:
        """Makes history of the events so far. Until two runs of repair have seen them, each start checks them again."""
        for _ in range(2):
            await self.advance(PAST_EVERY_LEASE)
