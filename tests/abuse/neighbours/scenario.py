"""The course that every scenario takes, and the bounds that they share."""

import asyncio
from dataclasses import dataclass

from bystander import MAX_P99_MS, Bystander
from report import Report
from rig import Rig
from wire import NO_ANSWER

from neighbours.neighbour import CATCH_UP_SECONDS, Neighbour
from neighbours.process import NeighbourProcess
from neighbours.usage import Usage

# Longer than an attempt, so that it takes in the timeouts.
SECONDS = 20
QUIET_SECONDS = 2
MAX_MEMORY_MB = 256


@dataclass
class Outcome:
    usage: Usage
    # What the bystanders alone would have cost the server.
    quiet_processor_seconds: float = 0
    processed_events: int = 0


async def play(rig: Rig, report: Report, kind: type[Neighbour], *bystanders: Bystander) -> Outcome:
    """Starts the server and the bystanders too. A server that dies or hangs breaks a bound, and raises nothing."""
    bystanders = bystanders or (Bystander(rig),)
    await rig.start()
    usage = Usage(rig)
    outcome = Outcome(usage)
    sampling = asyncio.create_task(usage.keep_sampling())

    async def measure(seconds: int, patience: float) -> list[float]:
        return await asyncio.gather(*(bystander.measure(seconds, patience) for bystander in bystanders))

    try:
        with NeighbourProcess(kind, rig.server.admin) as neighbour:
            await neighbour.wait_until_prepared()
            for bystander in bystanders:
                await bystander.start()
            before = rig.processor_seconds()
            for bystander, latency in zip(bystanders, await measure(QUIET_SECONDS, 3), strict=True):
                report.figure(f"{bystander.name}'s p99, before", latency, "ms")
            outcome.quiet_processor_seconds = (rig.processor_seconds() - before) * SECONDS / QUIET_SECONDS

            usage.start_counting()
            neighbour.start_misbehaving(SECONDS)
            latencies = asyncio.create_task(measure(SECONDS, CATCH_UP_SECONDS))
            await asyncio.sleep(SECONDS)
            try:
                outcome.processed_events = await neighbour.check(report)
            finally:
                for bystander, latency in zip(bystanders, await latencies, strict=True):
                    report.at_most(f"{bystander.name}'s p99, meanwhile", latency, MAX_P99_MS, "ms")
                    report.at_most(f"{bystander.name}'s events not accepted", bystander.not_accepted, 0)
                    report.at_most(f"{bystander.name}'s events that did not arrive", bystander.missing, 0)
    except (*NO_ANSWER, AssertionError) as error:
        report.equal("what cut the scenario short", repr(error), None)
    sampling.cancel()
    usage.sample()
    report.at_most("peak memory", usage.peak_mb, MAX_MEMORY_MB, "MB")
    report.equal("the server is still running", rig.is_running(), True)
    return outcome
