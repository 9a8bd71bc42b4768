"""a backup, and then the rewrite that follows an erasure, while four clients publish"""

import asyncio
import shutil
import time
from collections.abc import Awaitable

from publishers import Publish, fill, publishing, seconds_between
from raw_receiver import RawReceiver
from report import Report, p99_ms
from rig import PAST_EVERY_LEASE, Rig, until

DAY = 24 * 3600


async def report_waits(report: Report, name: str, publishes: list[Publish], work: Awaitable[None], bound: int) -> None:
    began = time.monotonic()
    await work
    ended = time.monotonic()
    # For the publishes that are still under way.
    await asyncio.sleep(1)
    seconds = seconds_between(publishes, began, ended)
    report.figure(f"{name}: lasted", ended - began, "s")
    report.figure(f"{name}: a publish's p99", p99_ms(seconds), "ms", f"(of {len(seconds):,})")
    report.at_most(f"{name}: the longest publish", max(seconds) * 1000, bound, "ms")


async def run(rig: Rig, report: Report) -> None:
    await rig.start()
    report.figure("events in the store", await fill(rig), note=f"({rig.data_mb()} MB)")
    receiver = await RawReceiver().start()
    rig.workspace("acme").subscribe(receiver.url, "*")
    copy = rig.data.with_name("copy")
    async with publishing(rig, "acme") as publishes:
        await report_waits(report, "nothing else", publishes, asyncio.sleep(5), 250)
        confirmed = {publish.event_id for publish in publishes}
        await report_waits(report, "a backup", publishes, rig.command("backup", copy), 250)

    async def is_rewritten() -> bool:
        return "removed erased data" in rig.server.log_file.read_text()

    await rig.operator.call("DELETE", f"/v1/admin/events/{publishes[0].event_id}/payload")
    await rig.age_events()
    rig.server.advance(DAY)
    async with publishing(rig, "acme") as publishes:
        await report_waits(report, "the rewrite", publishes, until(is_rewritten, 600), 1000)

    await rig.stop()
    shutil.rmtree(rig.data)
    copy.rename(rig.data)
    await rig.start()
    await rig.advance(PAST_EVERY_LEASE)
    api = rig.server.client("acme")
    events = {row["id"] for row in rig.server.admin.get_all("/v1/admin/events?workspace_id=acme&limit=100")}
    delivered = [row["event_id"] for row in api.get_all("/v1/webhook-deliveries?status=delivered&limit=100")]
    report.at_most("events confirmed before the backup that the copy lacks", len(confirmed - events), 0)
    report.equal("each event of the copy ends with one delivery", sorted(delivered) == sorted(events), True)
