"""Neighbours who flood the API with a valid key, and do not heed Retry-After."""

import asyncio

from raw_receiver import RawReceiver
from report import Report
from rig import Rig, event, feed_event

from neighbours import shapes
from neighbours.neighbour import WORKSPACE, Neighbour, at_once
from neighbours.scenario import play

DELIVERIES = 200
SHAPES = 200


class Lists(Neighbour):
    async def prepare(self) -> None:
        self._receiver = await RawReceiver().start()
        await self.subscribe([self._receiver.url])
        await self.publish_all(event(WORKSPACE), DELIVERIES, 100)
        while len(self._receiver.arrivals) < DELIVERIES:
            await asyncio.sleep(0.05)

    async def misbehave(self) -> None:
        async def keep_listing() -> None:
            while True:
                await self.api.attempt("GET", "/v1/webhook-deliveries?limit=100")

        await at_once(200, keep_listing)

    async def is_kept(self, event_id: str) -> bool:
        return await self.has_deliveries(event_id, endpoints=1)

    async def check(self, report: Report) -> None:
        report.at_least("lists answered", self.api.successes, 1)
        await super().check(report)


class History(Neighbour):
    async def prepare(self) -> None:
        await self.publish_all(feed_event({"geometry": shapes.disc()}, notify=False), SHAPES, 5, connections=2)
        self._found = 0

    async def misbehave(self) -> None:
        x, y = shapes.BESIDE_THE_DISC

        async def keep_asking(selector: str) -> None:
            while True:
                if reply := await self.api.attempt("GET", f"/v1/events?limit=100&{selector}"):
                    self._found += len(reply.result)

        await asyncio.gather(
            at_once(16, lambda: keep_asking(f"point={x:.4f},{y:.4f}")),
            at_once(16, lambda: keep_asking(f"area={x:.4f},{y:.4f},{x + 0.005:.4f},{y + 0.005:.4f}")),
        )

    async def is_kept(self, event_id: str) -> bool:
        return await self.is_in_history(event_id)

    async def check(self, report: Report) -> None:
        report.at_most("events that the queries found", self._found, 0)
        await super().check(report)


async def lists(rig: Rig, report: Report) -> None:
    """lists of 100 deliveries, on 200 connections"""
    await play(rig, report, Lists)


async def history(rig: Rig, report: Report) -> None:
    """history queries that narrowly miss 200 shapes of 20,000 vertices, on 32 connections"""
    await play(rig, report, History)
