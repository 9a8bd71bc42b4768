"""A client that expects to be pushed back, and counts how it was answered."""

import asyncio
from typing import Any

from harness.client import Client, Reply, encode
from report import Report
from wire import NO_ANSWER, LoadClient

PUSHED_BACK = (429, 503)
# Sooner than any Retry-After, but not so soon that the load takes a core from the server.
RUDE_PAUSE = 0.1


class Caller:
    def __init__(self, client: Client, heeds_retry_after: bool) -> None:
        self._client = LoadClient(client)
        self._heeds_retry_after = heeds_retry_after
        self.successes = 0
        self._pushed_back = 0
        self._unanswered = 0
        self._first_unexpected = ""

    async def attempt(self, method: str, path: str, body: object = b"", *headers: str) -> Reply | None:
        """Gives the reply to a success. After anything else it pauses, and gives None."""
        pause = RUDE_PAUSE
        try:
            reply = await self._client.call(method, path, body, *headers)
        except NO_ANSWER:
            self._unanswered += 1
        else:
            if reply.status < 300:
                self.successes += 1
                return reply
            if reply.status not in PUSHED_BACK:
                self._first_unexpected = self._first_unexpected or f"{reply.status} {reply.body[:300]!r}"
            else:
                self._pushed_back += 1
                if self._heeds_retry_after:
                    pause = float(reply.headers.get("retry-after", 1))
        await asyncio.sleep(pause)
        return None

    async def insist(self, method: str, path: str, body: object = b"") -> Reply:
        """Tries until it succeeds. Each stage of a scenario has a time limit that ends this too."""
        content = encode(body)
        while not (reply := await self.attempt(method, path, content)):
            assert not self._first_unexpected, f"{method} {path}: {self._first_unexpected}"
        return reply

    async def post(self, path: str, body: object) -> Any:
        return (await self.insist("POST", path, body)).result

    def forget(self) -> None:
        self.successes = self._pushed_back = self._unanswered = 0

    def describe(self, report: Report, name: str) -> None:
        counts = (self.successes, self._pushed_back, self._unanswered)
        if any(counts):
            report.figure(f"{name}: succeeded / got 429 or 503 / no answer", "{:,} / {:,} / {:,}".format(*counts))
        if self._first_unexpected:
            report.equal(f"{name}: first other answer", self._first_unexpected, None)
