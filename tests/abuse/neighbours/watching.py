"""Neighbours whose watches are costly to match against a large feed event."""

import asyncio
import json

from bystander import Bystander, WatchingBystander
from harness.client import Json
from raw_receiver import WatchReceiver
from report import Report
from rig import Rig, feed_event
from wire import Message

from neighbours import shapes
from neighbours.neighbour import Neighbour, batch
from neighbours.scenario import play

PAUSE_SECONDS = 0.5
# About 2 MB of polygons.
ITEMS_PER_REQUEST = 250


class MatchCounter(WatchReceiver):
    most_matched = 0

    def event_id(self, request: Message) -> str:
        self.most_matched = max(self.most_matched, len(json.loads(request.body)["matched"]))
        return super().event_id(request)


class Watcher(Neighbour):
    def near_misses(self) -> list[Json]:
        raise NotImplementedError

    async def prepare(self) -> None:
        self._receiver = await MatchCounter().start()
        # One small item does touch the event, so that a delivery shows when the matching is done.
        watch = await self.api.post("/v1/watches", {"items": [{"polygon": shapes.disc(4, 0.01)}]})
        path = f"/v1/watches/{watch['id']}"
        items = [{"polygon": polygon} for polygon in self.near_misses()]
        for start in range(0, len(items), ITEMS_PER_REQUEST):
            await self.api.insist("PATCH", path, {"add_items": items[start : start + ITEMS_PER_REQUEST]})
        await self.api.insist("PUT", f"{path}/webhook", {"url": self._receiver.url})
        self._batch = batch(feed_event({"geometry": shapes.disc()}), 1)

    async def misbehave(self) -> None:
        while True:
            await asyncio.gather(self.publish(self._batch), asyncio.sleep(PAUSE_SECONDS))

    async def is_kept(self, event_id: str) -> bool:
        return event_id in self._receiver.arrivals

    def processed(self) -> int:
        return len(self._receiver.arrivals)

    async def check(self, report: Report) -> None:
        await super().check(report)
        report.at_most("items that a large event matched", self._receiver.most_matched, 1)


class Comb(Watcher):
    def near_misses(self) -> list[Json]:
        return [shapes.comb()]


class Polygons(Watcher):
    def near_misses(self) -> list[Json]:
        # With the item that matches, as many as a watch can have.
        return [shapes.comb(300, shift=number / 10_000) for number in range(999)]


async def play_watcher(rig: Rig, report: Report, kind: type[Watcher]) -> None:
    outcome = await play(rig, report, kind, Bystander(rig), WatchingBystander(rig))
    seconds = max(0, outcome.usage.processor_seconds - outcome.quiet_processor_seconds)
    if outcome.processed_events:
        report.figure("processor time for each large event", f"{seconds / outcome.processed_events:.3f}", "s")
    else:
        report.figure("processor time, with no large event finished", seconds, "s")


async def comb(rig: Rig, report: Report) -> None:
    """a watch on a comb of 20,000 vertices, and two feed events a second of 20,000 vertices beside it"""
    await play_watcher(rig, report, Comb)


async def polygons(rig: Rig, report: Report) -> None:
    """a watch on 1,000 detailed polygons, and two feed events a second of 20,000 vertices beside them"""
    await play_watcher(rig, report, Polygons)
