"""200 endpoints that hang, under ulimit -n 1024"""

import asyncio

from bystander import MAX_P99_MS, Bystander
from raw_receiver import RawReceiver, say_nothing
from report import Report
from rig import MEMORY_CAP_MB, Rig

ENDPOINTS = 200
EVENTS_EACH = 20
FILES = 1024
# Longer than an attempt, so it takes in the wave of timeouts and the attempts that follow.
SECONDS = 20


async def run(rig: Rig, report: Report) -> None:
    await rig.start(files=FILES)
    bystander = await Bystander(rig).start()
    hanging = await RawReceiver(say_nothing).start()
    # A workspace each is the harder case, since workspaces take turns.
    names = [f"hanging-{number}" for number in range(ENDPOINTS)]
    for name in names:
        rig.workspace(name).subscribe(hanging.url, "*")
    report.figure("healthy workspace's p99, before", await bystander.p99_ms(5), "ms")

    latency = asyncio.create_task(bystander.p99_ms(SECONDS))
    for name in names:
        await rig.publish(name, EVENTS_EACH)
    most_hanging = most_files = 0
    while not latency.done():
        most_hanging = max(most_hanging, hanging.connections)
        most_files = max(most_files, rig.open_files())
        await asyncio.sleep(0.5)
    report.at_most("healthy workspace's p99, meanwhile", latency.result(), MAX_P99_MS, "ms")
    report.at_least("attempts hanging at once", most_hanging, ENDPOINTS)
    report.at_most("open files", most_files, FILES - 1)
    report.at_most("peak memory", rig.peak_mb(), MEMORY_CAP_MB // 4, "MB")
