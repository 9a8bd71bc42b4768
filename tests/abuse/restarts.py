"""SIGTERM and a new start, while four clients publish and attempts wait for a slow receiver"""

import asyncio
import time
from asyncio import StreamWriter

from publishers import fill, publishing, seconds_between
from raw_receiver import RawReceiver, acknowledge
from report import Report
from rig import Rig

ROUNDS = 10
SLOW_SECONDS = 3


async def answer_slowly(writer: StreamWriter) -> None:
    await asyncio.sleep(SLOW_SECONDS)
    await acknowledge(writer)


async def run(rig: Rig, report: Report) -> None:
    await rig.start()
    report.figure("events in the store", await fill(rig), note=f"({rig.data_mb()} MB)")
    prompt = await RawReceiver().start()
    slow = await RawReceiver(answer_slowly).start()
    rig.workspace("acme").subscribe(prompt.url, "*")
    rig.workspace("slow").subscribe(slow.url, "*")
    accepted_while_stopping = []
    longest_waits = []
    async with publishing(rig, "acme") as publishes:
        for _ in range(ROUNDS):
            slow_events = set(await rig.publish("slow", 10))
            while not slow_events <= slow.arrivals.keys():
                await asyncio.sleep(0.02)
            stopped_at = time.monotonic()
            before = len(publishes)
            await rig.stop()
            accepted_while_stopping.append(len(publishes) - before)
            await rig.start(port=rig.server.port)
            await asyncio.sleep(2)
            longest_waits.append(max(seconds_between(publishes, stopped_at, time.monotonic())) * 1000)
    await rig.settle()

    accepted = {publish.event_id for publish in publishes}
    report.figure("restarts", ROUNDS)
    report.at_least("fewest events accepted between a SIGTERM and the exit", min(accepted_while_stopping), 20)
    report.figure("a restart's longest publish, with its retries: the median", sorted(longest_waits)[ROUNDS // 2], "ms")
    report.at_most("the worst", max(longest_waits), 1000, "ms")
    delays = [prompt.arrivals[each.event_id] - each.ended for each in publishes if each.event_id in prompt.arrivals]
    report.figure("the longest delay from acceptance to arrival", max(delays), "s", f"(a drain takes {SLOW_SECONDS})")
    report.at_most("deliveries lost", len(accepted - prompt.arrivals.keys()), 0)
    report.at_most("events stored twice by a retry", len(prompt.arrivals.keys() - accepted), 0)
    report.at_most("duplicates", sum(each.requests - len(each.arrivals) for each in (prompt, slow)), 0)
