"""Publishers that carry on while the server is restarted, backed up or rewritten, and note how long each event took."""

import asyncio
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from rig import Rig, event
from wire import NO_ANSWER

PUBLISHERS = 4
PAUSE_SECONDS = 0.005
FILLING_SECONDS = 30


@dataclass
class Publish:
    event_id: str
    began: float
    ended: float

    @property
    def seconds(self) -> float:
        """From its first try until it was accepted."""
        return self.ended - self.began


@asynccontextmanager
async def publishing(rig: Rig, workspace: str) -> AsyncIterator[list[Publish]]:
    """The list grows until the block ends. A failed connection is tried again, and any other refusal is an error."""
    accepted: list[Publish] = []
    enough = asyncio.Event()

    async def publish_until_accepted() -> str:
        key = f"Idempotency-Key: {os.urandom(8).hex()}"
        while True:
            try:
                return str((await rig.operator.call("POST", "/v1/admin/events", event(workspace), key)).result["id"])
            except NO_ANSWER:
                await asyncio.sleep(PAUSE_SECONDS)

    async def keep_publishing() -> None:
        while not enough.is_set():
            began = time.monotonic()
            accepted.append(Publish(await publish_until_accepted(), began, time.monotonic()))
            await asyncio.sleep(PAUSE_SECONDS)

    async with asyncio.TaskGroup() as group:
        for _ in range(PUBLISHERS):
            group.create_task(keep_publishing())
        yield accepted
        enough.set()


def seconds_between(publishes: list[Publish], start: float, end: float) -> list[float]:
    """How long each took that was under way at some time between the two."""
    return [publish.seconds for publish in publishes if publish.began <= end and publish.ended >= start]


async def fill(rig: Rig) -> int:
    """Gives the store a history, of events that hardly compress. Returns their number."""
    rig.workspace("history")
    until = time.monotonic() + FILLING_SECONDS
    count = 0
    while time.monotonic() < until:
        events = [event("history", os.urandom(1000).hex()) for _ in range(100)]
        count += len(await rig.operator.post("/v1/admin/events/batch", {"events": events}))
    await rig.age_events()
    return count
