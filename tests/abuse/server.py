"""The server under test: a child process on a data folder that outlives it."""

import asyncio
import re
import resource
import subprocess
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from wire import LOOPBACK, Client

MEGABYTE = 1024 * 1024
MEMORY_CAP_MB = 512
EVENT_TYPE = "invoice.paid"
FEED_TYPE = "parcel.changed"
# Past a lease, and past the time after which the repair job steps in.
PAST_EVERY_LEASE = 300


async def until(condition: Callable[[], Awaitable[object]], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not await condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition.__qualname__} is still not so after {seconds} s")
        await asyncio.sleep(0.02)


def event(workspace: str, data: object = "x" * 500) -> dict[str, object]:
    return {"type": EVENT_TYPE, "workspace_id": workspace, "data": data}


class Server:
    admin: Client

    def __init__(self, binary: Path, folder: Path) -> None:
        self._binary, self._data, self._log = binary, folder / "data", folder / "log"
        self._child: asyncio.subprocess.Process | None = None

    async def start(self, files: int = 8192) -> None:
        """Always under the memory cap, which is `ulimit -d`: an allocation past it fails and ends the process."""

        def set_limits() -> None:
            resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP_MB * MEGABYTE,) * 2)

        is_new = not self._data.exists()
        flags = ["--listen", f"{LOOPBACK}:0", "--data", str(self._data), "--allow-receiver", LOOPBACK, "--test-clock"]
        with self._log.open("a") as log:
            self._child = await asyncio.create_subprocess_exec(
                self._binary, "serve", *flags, stdout=subprocess.PIPE, stderr=log, preexec_fn=set_limits
            )
        assert self._child.stdout
        async for line in self._child.stdout:
            if listening := re.search(rb"listening on .*:(\d+)", line):
                self.admin = Client(int(listening[1]), (self._data / "admin.key").read_text().strip())
                break
        else:
            raise RuntimeError("the server did not start")
        if is_new:
            await self.admin.result("PUT", f"/v1/admin/event-types/{EVENT_TYPE}", {"audience": "workspace"})
            await self.admin.result("PUT", f"/v1/admin/event-types/{FEED_TYPE}", {"audience": "feed"})

    async def kill(self) -> None:
        if self._child and self._child.returncode is None:
            self._child.kill()
            await self._child.wait()

    def errors(self) -> list[str]:
        """With whatever is not a log line, such as a panic."""
        lines = self._log.read_text().splitlines()
        return [line for line in lines if '"level":"ERROR"' in line or not line.startswith("{")]

    def _process_file(self, name: str) -> Path:
        assert self._child
        return Path(f"/proc/{self._child.pid}/{name}")

    def peak_mb(self) -> int:
        """The most resident memory since its start."""
        return int(self._process_file("status").read_text().split("VmHWM:")[1].split()[0]) // 1024

    def open_files(self) -> int:
        return len(list(self._process_file("fd").iterdir()))

    async def workspace(self, name: str) -> Client:
        plan = dict.fromkeys(["endpoint_limit", "watch_item_limit", "event_read_limit"])
        await self.admin.result("POST", "/v1/admin/workspaces", {"id": name, "name": name, "plan": plan})
        return await self.client(name)

    async def client(self, workspace: str) -> Client:
        created = await self.admin.result("POST", f"/v1/admin/workspaces/{workspace}/keys", {"mode": "live"})
        return Client(self.admin.port, created["key"])

    async def publish(self, workspace: str, count: int = 1) -> list[str]:
        """Returns the ids of the accepted events. More than one go as a batch."""
        if count == 1:
            return [(await self.admin.result("POST", "/v1/admin/events", event(workspace)))["id"]]
        entries = await self.admin.result("POST", "/v1/admin/events/batch", {"events": [event(workspace)] * count})
        return [entry["id"] for entry in entries]

    async def is_idle(self) -> bool:
        metrics = (await self.admin.call("GET", "/metrics")).body
        return set(re.findall(rb'state="(?:ready|in_flight)"} (\d+)', metrics)) == {b"0"}

    async def settle(self) -> None:
        """Work passes between queues unseen, so one look is not enough."""

        async def stays_idle() -> bool:
            return await self.is_idle() and await asyncio.sleep(0.1, True) and await self.is_idle()

        await until(stays_idle, 600)

    async def advance(self, seconds: int) -> None:
        """Waits for quiet first, since a jump makes the attempts in flight look abandoned."""
        await self.settle()
        await self.admin.result("POST", "/v1/admin/clock", {"advance_seconds": seconds})
        await self.settle()
