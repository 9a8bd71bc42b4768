"""Takes a `Neighbour` through its stages in another process."""

import asyncio
import multiprocessing
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, Self

from harness.client import Client
from report import Report

from neighbours.neighbour import CATCH_UP_SECONDS, Neighbour

PREPARE_SECONDS = 40


async def _receive(pipe: Connection) -> Any:
    """Raises EOFError if the other process has ended."""
    while not pipe.poll():
        await asyncio.sleep(0.02)
    return pipe.recv()


async def _live(kind: type[Neighbour], admin: Client, pipe: Connection) -> None:
    neighbour = kind(admin)
    await neighbour.prepare()
    neighbour.api.forget()
    neighbour.operator.forget()
    pipe.send("prepared")

    seconds = await _receive(pipe)
    with suppress(TimeoutError):
        await asyncio.wait_for(neighbour.misbehave(), seconds)

    # Not before it is asked, since the checks would add to the load.
    await _receive(pipe)
    report = Report()
    neighbour.operator.describe(report, "noisy publishes")
    neighbour.api.describe(report, "noisy API calls")
    await neighbour.check(report)
    pipe.send((report.broken, neighbour.processed()))
    # Its receivers go on answering until the process is killed.
    await _receive(pipe)


def _main(kind: type[Neighbour], admin: Client, pipe: Connection) -> None:
    asyncio.run(_live(kind, admin, pipe))


class NeighbourProcess:
    """Runs for as long as a `with` block. A wait raises TimeoutError or EOFError if the process does not answer."""

    def __init__(self, kind: type[Neighbour], admin: Client) -> None:
        # A fork would inherit the running event loop.
        context = multiprocessing.get_context("spawn")
        self._pipe, self._far_end = context.Pipe()
        self._process = context.Process(target=_main, args=(kind, admin, self._far_end), daemon=True)

    def __enter__(self) -> Self:
        self._process.start()
        self._far_end.close()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.join()

    async def wait_until_prepared(self) -> None:
        await asyncio.wait_for(_receive(self._pipe), PREPARE_SECONDS)

    def start_misbehaving(self, seconds: int) -> None:
        self._pipe.send(seconds)

    async def check(self, report: Report) -> int:
        """Gives the neighbour's `processed`."""
        self._pipe.send("check")
        broken, processed = await asyncio.wait_for(_receive(self._pipe), CATCH_UP_SECONDS + 5)
        report.broken += broken
        return int(processed)
