"""A healthy workspace, whose latency shows what others' trouble costs it."""

import asyncio
import math
import time
from typing import Self

from raw_receiver import RawReceiver
from report import p99_ms
from rig import Rig

EVENTS_PER_SECOND = 100
MAX_P99_MS = 100


class Bystander:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._receiver = RawReceiver()

    async def start(self) -> Self:
        await self._receiver.start()
        self._rig.workspace("healthy").subscribe(self._receiver.url, "*")
        return self

    async def p99_ms(self, seconds: int) -> float:
        """From when each publish was due until it arrived, so that a stall counts for all that it holds up."""

        async def publish(due: float) -> tuple[str, float]:
            return (await self._rig.publish("healthy"))[0], due

        started = time.monotonic()
        publishes = []
        for number in range(seconds * EVENTS_PER_SECOND):
            due = started + number / EVENTS_PER_SECOND
            await asyncio.sleep(due - time.monotonic())
            publishes.append(asyncio.create_task(publish(due)))
        published = await asyncio.gather(*publishes)
        give_up_at = time.monotonic() + 10
        while time.monotonic() < give_up_at and any(event not in self._receiver.arrivals for event, _ in published):
            await asyncio.sleep(0.05)
        return p99_ms([self._receiver.arrivals.get(event, math.inf) - due for event, due in published])
