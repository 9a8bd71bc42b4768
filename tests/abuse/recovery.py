"""recovering 100,000 deliveries, half failed and half missed, with a kill -9 in each half"""

import asyncio
import time
from asyncio import StreamWriter

from receiver import Receiver, acknowledge
from report import Report
from server import MEMORY_CAP_MB, PAST_EVERY_LEASE, Server, until

DELIVERIES = 100_000
KILL_AFTER = [25_000, 75_000]
BATCH, PUBLISHERS = 100, 4
PAST_A_ROUND = 73 * 3600
RECOVER = {"since": "2000-01-01T00:00:00Z", "include": ["failed", "missed"], "confirm": True}


async def fail(writer: StreamWriter) -> None:
    writer.write(b"HTTP/1.1 503 Down\r\nContent-Length: 0\r\n\r\n")


async def run(server: Server, report: Report) -> None:
    await server.start()
    api, receiver = await server.workspace("acme"), await Receiver(fail).start()
    accepted: set[str] = set()

    async def publish_half() -> None:
        for _ in range(DELIVERIES // 2 // BATCH // PUBLISHERS):
            accepted.update(*await asyncio.gather(*(server.publish("acme", BATCH) for _ in range(PUBLISHERS))))

    async def restart() -> int:
        nonlocal api
        peak = server.peak_mb()
        await server.kill()
        await server.start()
        api = await server.client("acme")
        return peak

    async def queued_by(job: str, enough: int) -> int:
        """Waits until the job is done, or has queued enough."""

        async def is_far_enough() -> bool:
            progress.update(await api.result("GET", f"/v1/jobs/{job}"))
            return bool(progress["status"] == "done" or int(progress["queued"]) >= enough)

        progress: dict[str, str | int] = {}
        await until(is_far_enough, 600)
        return int(progress["queued"])

    endpoint = f"/v1/webhooks/{await api.subscribe(receiver.url)}"
    await publish_half()
    await server.advance(PAST_A_ROUND)
    await api.result("PATCH", endpoint, {"enabled": False})
    await publish_half()
    await server.advance(PAST_EVERY_LEASE)
    receiver.answer = acknowledge
    receiver.forget()
    await api.result("PATCH", endpoint, {"enabled": True})
    await server.settle()
    report.equal("deliveries that arrive without a recovery", receiver.requests, 0)
    # So that the peaks below are the recovery's own.
    report.figure("peak memory while the backlog was made", await restart(), "MB")

    started, peaks = time.monotonic(), []
    job = (await api.result("POST", f"{endpoint}/recover", RECOVER))["job_id"]
    for enough in KILL_AFTER:
        report.at_most("killed with this many queued", await queued_by(job, enough), DELIVERIES - 1)
        peaks.append(await restart())
    report.equal("queued, by the job's count", await queued_by(job, DELIVERIES + 1), DELIVERIES)
    await server.advance(PAST_EVERY_LEASE)
    report.figure("until the last arrived", max(receiver.arrivals.values()) - started, "s")
    report.at_most("deliveries lost", len(accepted - receiver.arrivals.keys()), 0)
    report.at_most("duplicates", receiver.requests - len(receiver.arrivals), DELIVERIES // 100)
    report.at_most("peak memory", max(*peaks, server.peak_mb()), MEMORY_CAP_MB // 2, "MB")
    again = (await api.result("POST", f"{endpoint}/recover", RECOVER))["job_id"]
    report.equal("queued by a second recovery", await queued_by(again, 1), 0)
