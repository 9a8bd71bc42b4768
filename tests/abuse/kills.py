"""kill -9 under load, again and again"""

import asyncio
import random
import time
from contextlib import suppress

from receiver import Receiver
from report import Report
from server import PAST_EVERY_LEASE, Server
from wire import GONE

ROUNDS = 100
# One publisher for each, sending this many events a request.
BATCH_SIZES = [1, 1, 1, 1, 1, 1, 10, 10]


async def run(server: Server, report: Report) -> None:
    accepted: set[str] = set()

    async def keep_publishing(batch_size: int) -> None:
        with suppress(*GONE):
            while True:
                accepted.update(await server.publish("acme", batch_size))

    await server.start()
    api, receivers = await server.workspace("acme"), [await Receiver().start() for _ in range(2)]
    for receiver in receivers:
        await api.subscribe(receiver.url)
    dice, slowest_start, kills_with_work_left = random.Random(1), 0.0, 0
    for number in range(1, ROUNDS + 1):
        if number % 10 == 0:
            # So that the repair of earlier kills is itself killed.
            await server.settle()
            await server.admin.result("POST", "/v1/admin/clock", {"advance_seconds": PAST_EVERY_LEASE})
        before = len(accepted)
        publishers = asyncio.gather(*map(keep_publishing, BATCH_SIZES))
        while len(accepted) == before and not publishers.done():
            await asyncio.sleep(0.005)
        await asyncio.sleep(dice.uniform(0, 0.15))
        await server.kill()
        await publishers
        kills_with_work_left += any(accepted - receiver.arrivals.keys() for receiver in receivers)
        started = time.monotonic()
        await server.start()
        slowest_start = max(slowest_start, time.monotonic() - started)
    for _ in range(3):
        await server.advance(PAST_EVERY_LEASE)

    report.figure("kills", ROUNDS)
    report.at_least("kills that left accepted events undelivered", kills_with_work_left, ROUNDS // 2)
    report.figure("events accepted, each for two endpoints", len(accepted))
    report.at_most("deliveries lost", sum(len(accepted - receiver.arrivals.keys()) for receiver in receivers), 0)
    first, second = (receiver.arrivals.keys() for receiver in receivers)
    report.figure("events stored but never answered, and delivered", len(first - accepted))
    report.at_most("events that reached only one of the endpoints", len(first ^ second), 0)
    duplicates = sum(receiver.requests - len(receiver.arrivals) for receiver in receivers)
    report.figure("duplicates", duplicates, note=f"({duplicates / ROUNDS:.0f} a kill)")
    api = await server.client("acme")
    report.equal("any delivery left unfinished", await api.has_deliveries("pending", "sending", "failed"), False)
    report.at_most("slowest restart", slowest_start, 5, "s")
