"""What the noisy workspaces share. Each runs in a process of its own, so that it cannot delay the bystander."""

import asyncio
import math
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, ClassVar

from harness.client import Client, encode
from report import Report

from neighbours.caller import Caller

WORKSPACE = "noisy"
ENDPOINTS = 50
SAMPLE = 40
# How long the server gets to catch up once the load has stopped.
CATCH_UP_SECONDS = 18
# With no progress for this long, what is still missing counts as lost.
STALL_SECONDS = 10


async def at_once(connections: int, work: Callable[[], Awaitable[object]]) -> None:
    await asyncio.gather(*(work() for _ in range(connections)))


def text(size: int) -> str:
    """Random, so that the store cannot compress it away."""
    return secrets.token_urlsafe(size)[:size]


def batch(event: object, count: int) -> bytes:
    return encode({"events": [event] * count})


class Neighbour:
    mode = "live"
    plan: ClassVar[dict[str, int | None]] = {"watch_item_limit": None, "event_read_limit": None}

    def __init__(self, admin: Client) -> None:
        admin.post("/v1/admin/workspaces", {"id": WORKSPACE, "name": WORKSPACE, "plan": self.plan})
        key = admin.post(f"/v1/admin/workspaces/{WORKSPACE}/keys", {"mode": self.mode})["key"]
        self.api = Caller(Client(admin.transport, key), heeds_retry_after=False)
        self.operator = Caller(admin, heeds_retry_after=True)
        self.accepted: list[str] = []
        self._refused_entries = 0

    async def prepare(self) -> None:
        """Before the measurement, so this is where large bodies are built."""
        raise NotImplementedError

    async def misbehave(self) -> None:
        """It is cancelled when the measurement ends."""
        raise NotImplementedError

    async def is_kept(self, event_id: str) -> bool:
        """Whether an accepted event has got to where it belongs."""
        raise NotImplementedError

    async def check(self, report: Report) -> None:
        """After the measurement: was the load real, and is anything lost?"""
        report.at_least("noisy events accepted", len(self.accepted), 1)
        if self._refused_entries:
            report.figure("noisy events refused within a batch", self._refused_entries)
        await self._check_sample(report)

    def processed(self) -> int:
        """How many events the server's processor time went to."""
        return len(self.accepted)

    async def subscribe(self, urls: list[str]) -> None:
        for url in urls:
            await self.api.post("/v1/webhooks", {"url": url, "events": ["*"]})

    async def publish(self, body: bytes) -> int:
        """Sends a batch once, and gives how many of its events were accepted."""
        reply = await self.operator.attempt("POST", "/v1/admin/events/batch", body)
        entries = reply.result if reply else []
        ids = [entry["id"] for entry in entries if "id" in entry]
        self.accepted += ids
        if len(ids) < len(entries):
            self._refused_entries += len(entries) - len(ids)
            await asyncio.sleep(1)
        return len(ids)

    async def publish_all(self, event: object, total: int, per_batch: int, connections: int = 1) -> None:
        """Publishes again whatever is refused."""
        full = batch(event, per_batch)
        unsent = total

        async def work() -> None:
            nonlocal unsent
            while count := min(unsent, per_batch):
                unsent -= count
                accepted = await self.publish(full if count == per_batch else batch(event, count))
                unsent += count - accepted

        await at_once(connections, work)

    async def rows(self, query: str) -> list[Any]:
        page = (await self.api.insist("GET", query)).json
        rows = list(page["result"])
        while page["next_offset"]:
            page = (await self.api.insist("GET", f"{query}&offset={page['next_offset']}")).json
            rows += page["result"]
        return rows

    async def has_deliveries(self, event_id: str, endpoints: int = ENDPOINTS) -> bool:
        """One to each endpoint, delivered or still held. In test mode a delivery ends as cancelled."""
        statuses = {"pending", "sending", "cancelled" if self.mode == "test" else "delivered"}
        rows = await self.rows(f"/v1/webhook-deliveries?limit=100&event_id={event_id}")
        kept = [row for row in rows if row["event_id"] == event_id and row["status"] in statuses]
        return len({row["subscription_id"] for row in kept}) == endpoints

    async def is_in_history(self, event_id: str) -> bool:
        return bool(await self.rows(f"/v1/events?id={event_id}"))

    async def _check_sample(self, report: Report) -> None:
        """A backlog can outlast the scenario. While it still shrinks, what it holds is unconfirmed and not lost."""
        # From the end, so that the last event is always in.
        sample = self.accepted[:: -math.ceil(len(self.accepted) / SAMPLE) or 1][::-1]
        missing = list(sample)
        progressed_at = -math.inf
        with suppress(TimeoutError):
            async with asyncio.timeout(CATCH_UP_SECONDS):
                while missing:
                    for event_id in list(missing):
                        if await self.is_kept(event_id):
                            missing.remove(event_id)
                            progressed_at = time.monotonic()
                    await asyncio.sleep(0.5)
        name = f"noisy events, of a sample of {len(sample)},"
        if missing and time.monotonic() - progressed_at < STALL_SECONDS:
            report.figure(f"{name} in a backlog that still shrinks", len(missing), note="(not confirmed)")
        else:
            report.at_most(f"{name} lost or stuck", len(missing), 0)
