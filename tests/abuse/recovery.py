"""recovering 100,000 deliveries, half failed and half missed, with a kill -9 in each half"""

import asyncio
import time
from asyncio import StreamWriter

from raw_receiver import RawReceiver, acknowledge
from report import Report
from rig import MEMORY_CAP_MB, PAST_EVERY_LEASE, Rig, until
from wire import LoadClient

DELIVERIES = 100_000
KILL_AFTER = [25_000, 75_000]
BATCH, PUBLISHERS = 100, 4
# A leap of the clock is downtime, which uses up no round. So the round is made to end within the first cooldown.
SHORT_ROUND = {"round_seconds": 900, "cooldown_seconds": 3600}
PAST_THE_FIRST_RETRY = 60
PAST_THE_ROUND = 1000
RECOVER = {"since": "2000-01-01T00:00:00Z", "include": ["failed", "missed"], "confirm": True}


async def fail(writer: StreamWriter) -> None:
    writer.write(b"HTTP/1.1 503 Down\r\nContent-Length: 0\r\n\r\n")


async def run(rig: Rig, report: Report) -> None:
    await rig.start()
    api = rig.workspace("acme")
    receiver = await RawReceiver(fail).start()
    accepted: set[str] = set()

    async def publish_half() -> None:
        for _ in range(DELIVERIES // 2 // BATCH // PUBLISHERS):
            accepted.update(*await asyncio.gather(*(rig.publish("acme", BATCH) for _ in range(PUBLISHERS))))

    async def restart() -> int:
        nonlocal api
        peak = rig.peak_mb()
        rig.kill()
        await rig.start()
        api = rig.server.client("acme")
        return peak

    async def queued_by(job: str, enough: int) -> int:
        """Waits until the job is done, or has queued enough."""

        async def is_far_enough() -> bool:
            progress.update(await poller.get(f"/v1/jobs/{job}"))
            return bool(progress["status"] == "done" or int(progress["queued"]) >= enough)

        poller = LoadClient(api)
        progress: dict[str, str | int] = {}
        await until(is_far_enough, 600)
        return int(progress["queued"])

    rig.server.admin.patch("/v1/admin/settings", {"subscription_policy": SHORT_ROUND})
    endpoint = f"/v1/webhooks/{api.subscribe(receiver.url, '*')['id']}"
    await publish_half()
    await rig.advance(PAST_THE_FIRST_RETRY)
    await rig.advance(PAST_THE_ROUND)
    api.patch(endpoint, {"enabled": False})
    await publish_half()
    await rig.advance(PAST_EVERY_LEASE)
    receiver.answer = acknowledge
    receiver.forget()
    api.patch(endpoint, {"enabled": True})
    await rig.settle()
    report.equal("deliveries that arrive without a recovery", receiver.requests, 0)
    # So that the peaks below are the recovery's own.
    report.figure("peak memory while the backlog was made", await restart(), "MB")

    started = time.monotonic()
    peaks = []
    job = api.post(f"{endpoint}/recover", RECOVER)["job_id"]
    for enough in KILL_AFTER:
        report.at_most("killed with this many queued", await queued_by(job, enough), DELIVERIES - 1)
        peaks.append(await restart())
    report.equal("queued, by the job's count", await queued_by(job, DELIVERIES + 1), DELIVERIES)
    await rig.advance(PAST_EVERY_LEASE)
    report.figure("until the last arrived", max(receiver.arrivals.values()) - started, "s")
    report.at_most("deliveries lost", len(accepted - receiver.arrivals.keys()), 0)
    report.at_most("duplicates", receiver.requests - len(receiver.arrivals), DELIVERIES // 100)
    report.at_most("peak memory", max(*peaks, rig.peak_mb()), MEMORY_CAP_MB // 2, "MB")
    again = api.post(f"{endpoint}/recover", RECOVER)["job_id"]
    report.equal("queued by a second recovery", await queued_by(again, 1), 0)
