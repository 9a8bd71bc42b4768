"""200 endpoints that hang, under ulimit -n 1024"""

import asyncio

from bystander import MAX_P99_MS, Bystander
from receiver import Receiver, say_nothing
from report import Report
from server import MEMORY_CAP_MB, Server

ENDPOINTS = 200
EVENTS_EACH = 20
FILES = 1024
# Longer than an attempt, so it takes in the wave of timeouts and the attempts that follow.
SECONDS = 20


async def run(server: Server, report: Report) -> None:
    await server.start(files=FILES)
    bystander, hanging = await Bystander(server).start(), await Receiver(say_nothing).start()
    # A workspace each is the harder case, since workspaces take turns.
    names = [f"hanging-{number}" for number in range(ENDPOINTS)]
    for name in names:
        await (await server.workspace(name)).subscribe(hanging.url)
    report.figure("healthy workspace's p99, before", await bystander.p99_ms(5), "ms")

    latency = asyncio.create_task(bystander.p99_ms(SECONDS))
    for name in names:
        await server.publish(name, EVENTS_EACH)
    most_hanging = most_files = 0
    while not latency.done():
        most_hanging, most_files = max(most_hanging, hanging.connections), max(most_files, server.open_files())
        await asyncio.sleep(0.5)
    report.at_most("healthy workspace's p99, meanwhile", latency.result(), MAX_P99_MS, "ms")
    report.at_least("attempts hanging at once", most_hanging, ENDPOINTS)
    report.at_most("open files", most_files, FILES - 1)
    report.at_most("peak memory", server.peak_mb(), MEMORY_CAP_MB // 4, "MB")
