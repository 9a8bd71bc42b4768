"""Neighbours whose events are too many or too large, each for 50 endpoints."""

import asyncio
import socket
from asyncio import StreamWriter

from harness.listener import LOOPBACK
from raw_receiver import RawReceiver, acknowledge
from report import Report
from rig import Rig, event

from neighbours.neighbour import ENDPOINTS, WORKSPACE, Neighbour, at_once, batch, text
from neighbours.scenario import play


class Subscriber(Neighbour):
    async def subscribe_all(self, url: str) -> None:
        await self.subscribe([f"{url}/{number}" for number in range(ENDPOINTS)])

    async def subscribe_a_dead_receiver(self) -> None:
        # Bound but not listening, so that connections are refused and nobody else can take the port.
        self._port_holder = socket.socket()
        self._port_holder.bind((LOOPBACK, 0))
        await self.subscribe_all(f"http://{LOOPBACK}:{self._port_holder.getsockname()[1]}")

    async def is_kept(self, event_id: str) -> bool:
        return await self.has_deliveries(event_id)


class Burst(Subscriber):
    # A million deliveries are too many for a receiver in Python.
    mode = "test"

    async def prepare(self) -> None:
        await self.subscribe_a_dead_receiver()

    async def misbehave(self) -> None:
        await self.publish_all(event(WORKSPACE, text(500)) | {"mode": self.mode}, 20_000, 100, connections=16)


class Outrun(Subscriber):
    async def prepare(self) -> None:
        await self.subscribe_a_dead_receiver()
        self._batch = batch(event(WORKSPACE, text(30_000)), 100)

    async def misbehave(self) -> None:
        async def keep_publishing() -> None:
            while True:
                await self.publish(self._batch)

        await at_once(4, keep_publishing)


class Large(Subscriber):
    async def prepare(self) -> None:
        async def answer_slowly(writer: StreamWriter) -> None:
            await asyncio.sleep(2)
            await acknowledge(writer)

        self._receiver = await RawReceiver(answer_slowly).start()
        await self.subscribe_all(self._receiver.url)

    async def misbehave(self) -> None:
        await self.publish_all(event(WORKSPACE, text(250_000)), 190, 10, connections=2)

    async def check(self, report: Report) -> None:
        report.at_least("requests to the slow receivers", self._receiver.requests, ENDPOINTS)
        await super().check(report)


async def burst(rig: Rig, report: Report) -> None:
    """20,000 events of 500 bytes at once, for 50 endpoints in test mode"""
    await play(rig, report, Burst)


async def outrun(rig: Rig, report: Report) -> None:
    """events of 30 KB, faster than they fan out, for 50 endpoints whose receiver is down"""
    await play(rig, report, Outrun)


async def large(rig: Rig, report: Report) -> None:
    """190 events of 250 KB, for 50 endpoints whose receivers take 2 s"""
    await play(rig, report, Large)
