"""A neighbour whose host names are never answered."""

from contextlib import suppress

from bystander import Bystander
from harness.listener import LOOPBACK
from raw_receiver import RawReceiver, acknowledge_and_close
from report import Report
from rig import Rig, event
from wire import NO_ANSWER

from neighbours.name_server import NameServer
from neighbours.neighbour import ENDPOINTS, WORKSPACE, Neighbour
from neighbours.scenario import play

EVENTS = 40
MAX_THREADS = 50
HEALTHY_HOST = "healthy.watchpost.test"
SILENT_HOSTS = [f"silent-{number}.watchpost.test" for number in range(ENDPOINTS)]


class Unanswered(Neighbour):
    async def prepare(self) -> None:
        self._names = await NameServer().start()
        self._receiver = await RawReceiver().start()
        # The names still resolve here, since plain HTTP is accepted only for an allowed address.
        await self.subscribe([self._receiver.url.replace(LOOPBACK, host) for host in SILENT_HOSTS])

    async def misbehave(self) -> None:
        self._names.ignored.update(SILENT_HOSTS)
        self._names.questions.clear()
        await self.publish_all(event(WORKSPACE), EVENTS, EVENTS)

    async def is_kept(self, event_id: str) -> bool:
        return await self.has_deliveries(event_id)

    async def check(self, report: Report) -> None:
        questions = self._names.questions
        report.at_least("questions left unanswered", sum(questions[host] for host in SILENT_HOSTS), 1)
        report.at_least("questions about the healthy name", questions[HEALTHY_HOST], 1)
        await super().check(report)


async def unanswered(rig: Rig, report: Report) -> None:
    """40 events for 50 endpoints whose names DNS never answers"""
    # With a new connection for each delivery, the healthy workspace needs a lookup each time.
    outcome = await play(rig, report, Unanswered, Bystander(rig, HEALTHY_HOST, acknowledge_and_close))
    report.at_most("threads", outcome.usage.most_threads, MAX_THREADS)
    troubles: list[object] = ["no answer"]
    with suppress(*NO_ANSWER):
        endpoints = rig.server.client("healthy").get("/v1/webhooks")
        troubles = [field for endpoint in endpoints for field in ("cooldown_until", "incident") if endpoint[field]]
    report.equal("healthy endpoint's cooldown or incident", troubles, [])
