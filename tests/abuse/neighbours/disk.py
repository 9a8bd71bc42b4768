"""Neighbours who make the server write much that no plan counts."""

import re
import uuid
from typing import ClassVar

from harness.client import encode
from report import Report
from rig import MEGABYTE, Rig, feed_event

from neighbours import shapes
from neighbours.neighbour import Neighbour, at_once, text
from neighbours.scenario import play

MAX_GROWTH_MB = 256
WATCH_ITEMS = 10


class Queries(Neighbour):
    # Reads in test mode do not count against the plan.
    mode = "test"
    plan: ClassVar[dict[str, int | None]] = {}

    async def prepare(self) -> None:
        for _ in range(20):
            await self.publish_all(feed_event({"keys": ["large"]}, text(250_000), mode=self.mode), 1, 1)
        self._largest_page = 0

    async def misbehave(self) -> None:
        query = encode({"key": "large", "limit": 100})

        async def keep_asking() -> None:
            while True:
                reply = await self.api.attempt("POST", "/v1/events/query", query, f"Idempotency-Key: {uuid.uuid4()}")
                self._largest_page = max(self._largest_page, len(reply.body) if reply else 0)

        await at_once(4, keep_asking)

    async def is_kept(self, event_id: str) -> bool:
        return await self.is_in_history(event_id)

    async def check(self, report: Report) -> None:
        report.at_least("largest page", self._largest_page / MEGABYTE, 2, "MB")
        await super().check(report)


class Watches(Neighbour):
    plan: ClassVar[dict[str, int | None]] = {"watch_item_limit": WATCH_ITEMS}

    async def prepare(self) -> None:
        discs = [shapes.disc(15_500, shapes.RADIUS + number / 100) for number in range(WATCH_ITEMS)]
        self._watch = encode({"items": [{"polygon": disc} for disc in discs]})
        self._created = 0

    async def misbehave(self) -> None:
        while True:
            reply = await self.api.insist("POST", "/v1/watches", self._watch)
            self._created += 1
            # Parsing the polygons in the reply would slow the load.
            watch_id = re.findall(rb'"(wch_\w+)"', reply.body)[0].decode()
            await self.api.insist("DELETE", f"/v1/watches/{watch_id}")

    async def check(self, report: Report) -> None:
        """It has no events to lose."""
        report.at_least(f"watches of {len(self._watch) / 1e6:.1f} MB created", self._created, 2)


async def play_writer(rig: Rig, report: Report, kind: type[Neighbour]) -> None:
    outcome = await play(rig, report, kind)
    report.at_most("growth of the data folder, at its largest", outcome.usage.most_growth_mb, MAX_GROWTH_MB, "MB")


async def queries(rig: Rig, report: Report) -> None:
    """history pages of 3 MB for a test key, each with a new Idempotency-Key"""
    await play_writer(rig, report, Queries)


async def watches(rig: Rig, report: Report) -> None:
    """creating and deleting watches with 4 MB of polygons, on a plan of 10 items"""
    await play_writer(rig, report, Watches)
