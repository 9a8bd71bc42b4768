"""A healthy workspace, whose latency shows what others' trouble costs it."""

import asyncio
import math
import time
from contextlib import suppress
from typing import Self

from harness.client import encode
from harness.listener import LOOPBACK
from raw_receiver import Answer, RawReceiver, WatchReceiver, acknowledge
from report import p99_ms
from rig import Rig, event, feed_event, until
from wire import NO_ANSWER

EVENTS_PER_SECOND = 100
MAX_P99_MS = 100


class Bystander:
    name = "healthy workspace"

    def __init__(self, rig: Rig, host: str = LOOPBACK, answer: Answer = acknowledge) -> None:
        self._rig = rig
        self._host = host
        self._receiver = RawReceiver(answer)
        self._event = encode(event("healthy"))
        # Of the latest measurement: publishes that were refused or not answered, and accepted events that never came.
        self.not_accepted = 0
        self.missing = 0

    async def start(self) -> Self:
        await self._receiver.start()
        self._rig.workspace("healthy").subscribe(self._receiver.url.replace(LOOPBACK, self._host), "*")
        return self

    async def p99_ms(self, seconds: int) -> float:
        """As `measure`, where every publish has to be accepted."""
        latency = await self.measure(seconds)
        assert not self.not_accepted, f"{self.not_accepted} of the {self.name}'s events were not accepted"
        return latency

    async def measure(self, seconds: int, patience: float = 10) -> float:
        """The p99 in ms from when each publish was due until it arrived, so that a stall counts for all it holds up."""
        due_by_id: dict[str, float] = {}
        arrivals = self._receiver.arrivals

        async def publish(due: float) -> None:
            with suppress(*NO_ANSWER):
                reply = await self._rig.operator.call("POST", "/v1/admin/events", self._event)
                if reply.status == 202:
                    due_by_id[reply.result["id"]] = due

        async def is_over() -> bool:
            is_answered = all(task.done() for task in publishes)
            return not self._rig.is_running() or (is_answered and due_by_id.keys() <= arrivals.keys())

        started = time.monotonic()
        publishes = []
        for number in range(seconds * EVENTS_PER_SECOND):
            due = started + number / EVENTS_PER_SECOND
            await asyncio.sleep(due - time.monotonic())
            publishes.append(asyncio.create_task(publish(due)))
        with suppress(TimeoutError):
            await until(is_over, patience)
        for task in publishes:
            task.cancel()
        self.not_accepted = len(publishes) - len(due_by_id)
        self.missing = len(due_by_id.keys() - arrivals.keys())
        delays = [arrivals.get(accepted, math.inf) - due for accepted, due in due_by_id.items()]
        return p99_ms(delays + [math.inf] * self.not_accepted)


class WatchingBystander(Bystander):
    """The same workspace's watch, with feed events of its own. Start it after the `Bystander`."""

    name = "healthy watch"

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self._receiver = WatchReceiver()
        self._event = encode(feed_event({"keys": ["healthy"]}))

    async def start(self) -> Self:
        await self._receiver.start()
        api = self._rig.server.client("healthy")
        watch = api.post("/v1/watches", {"items": [{"key": "healthy"}]})
        api.put(f"/v1/watches/{watch['id']}/webhook", {"url": self._receiver.url})
        return self
