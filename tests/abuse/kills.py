"""kill -9 under load, again and again"""

import asyncio
import random
import time
from contextlib import suppress

from raw_receiver import RawReceiver
from report import Report
from rig import PAST_EVERY_LEASE, Rig, has_deliveries
from wire import GONE

ROUNDS = 100
# One publisher for each, sending this many events a request.
BATCH_SIZES = [1, 1, 1, 1, 1, 1, 10, 10]


async def run(rig: Rig, report: Report) -> None:
    accepted: set[str] = set()

    async def keep_publishing(batch_size: int) -> None:
        with suppress(*GONE):
            while True:
                accepted.update(await rig.publish("acme", batch_size))

    await rig.start()
    api = rig.workspace("acme")
    receivers = [await RawReceiver().start() for _ in range(2)]
    for receiver in receivers:
        api.subscribe(receiver.url, "*")
    dice = random.Random(1)
    slowest_start = 0.0
    kills_with_work_left = 0
    for number in range(1, ROUNDS + 1):
        if number % 10 == 0:
            # So that the repair of earlier kills is itself killed.
            await rig.settle()
            rig.server.advance(PAST_EVERY_LEASE)
        before = len(accepted)
        publishers = asyncio.gather(*map(keep_publishing, BATCH_SIZES))
        while len(accepted) == before and not publishers.done():
            await asyncio.sleep(0.005)
        await asyncio.sleep(dice.uniform(0, 0.15))
        rig.kill()
        await publishers
        kills_with_work_left += any(accepted - receiver.arrivals.keys() for receiver in receivers)
        started = time.monotonic()
        await rig.start()
        slowest_start = max(slowest_start, time.monotonic() - started)
    for _ in range(3):
        await rig.advance(PAST_EVERY_LEASE)

    report.figure("kills", ROUNDS)
    report.at_least("kills that left accepted events undelivered", kills_with_work_left, ROUNDS // 2)
    report.figure("events accepted, each for two endpoints", len(accepted))
    report.at_most("deliveries lost", sum(len(accepted - receiver.arrivals.keys()) for receiver in receivers), 0)
    first, second = (receiver.arrivals.keys() for receiver in receivers)
    report.figure("events stored but never answered, and delivered", len(first - accepted))
    report.at_most("events that reached only one of the endpoints", len(first ^ second), 0)
    duplicates = sum(receiver.requests - len(receiver.arrivals) for receiver in receivers)
    report.figure("duplicates", duplicates, note=f"({duplicates / ROUNDS:.0f} a kill)")
    api = rig.server.client("acme")
    report.equal("any delivery left unfinished", has_deliveries(api, "pending", "sending", "failed"), False)
    report.at_most("slowest restart", slowest_start, 5, "s")
