"""One server with its state, and the names by which recipes refer to that state."""

import itertools
import random
import re
import subprocess
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self, TypeVar

from harness.client import Client, Http
from harness.server import Server
from harness.waiting import until

T = TypeVar("T")
R = TypeVar("R")

STRIPE_SECRET = "whsec_of_the_benchmark"
PATIENCE_SECONDS = 600
# Moving the clock by hours can cause this error.
AFTER_A_JUMP = "the repair job is more than an hour behind"
UNLIMITED = dict.fromkeys(["endpoint_limit", "watch_item_limit", "watchlist_limit", "event_read_limit"])


class World:
    # With a live key of the workspace that holds the most.
    customer: Client

    def __init__(self, binary: Path, folder: Path, receiver: str, scale: float, seed: int) -> None:
        folder.mkdir()
        self.binary = binary
        self.folder = folder
        self.data = folder / "data"
        self.receiver = receiver
        self.scale = scale
        self.random = random.Random(seed)
        self._numbers = itertools.count()
        self._clock_ahead = 0.0
        environment = {"WATCHPOST_STRIPE_SECRET": STRIPE_SECRET}
        self.server = Server(self.data, "--request-limit", "0", program=[binary], environment=environment)
        self.http = Http(self.server.url, PATIENCE_SECONDS)
        self.operator = Client(self.http, self.server.admin.key)
        # What `$name` stands for in a recipe. Seeding adds to it.
        self.names = {"receiver": receiver, "data": str(self.data), "folder": str(folder)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.server.kill()

    def count(self, at_scale_one: int) -> int:
        return max(2, round(at_scale_one * self.scale))

    def unique(self) -> str:
        return f"n{next(self._numbers)}"

    def time(self, **from_now: float) -> str:
        """By the server's clock."""
        moment = datetime.now(UTC) + timedelta(seconds=self._clock_ahead) + timedelta(**from_now)
        return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def svix(self, method: str, path: str, body: object = None) -> Any:
        reply = self.operator.call(method, f"/api/v1{path}", body)
        assert 200 <= reply.status < 300, f"{method} {path}: {reply.status} {reply.body!r}"
        return reply.json if reply.body else None

    def publish(self, events: Iterable[dict[str, Any]]) -> list[str]:
        def send(batch: list[dict[str, Any]]) -> list[str]:
            entries = self.operator.post("/v1/admin/events/batch", {"events": batch})
            assert not any(entry.get("error") for entry in entries), entries
            return [entry["id"] for entry in entries]

        return [event for batch in batches(events, 100) for event in send(batch)]

    def settle(self) -> None:
        """Waits for the background work. It passes between queues unseen, so one look is not enough."""

        def is_idle() -> bool:
            metrics = self.operator.call("GET", "/metrics").body
            return set(re.findall(rb'state="(?:ready|in_flight)"} (\d+)', metrics)) == {b"0"}

        def stays_idle() -> bool:
            if not is_idle():
                return False
            time.sleep(0.002)
            return is_idle()

        until(stays_idle, seconds=PATIENCE_SECONDS, pause=0.005)

    def advance(self, seconds: float) -> None:
        """Waits for quiet first, since a jump makes the attempts in flight look abandoned."""
        self.settle()
        self.operator.post("/v1/admin/clock", {"advance_seconds": seconds})
        self._clock_ahead += seconds
        self.settle()

    def back_up(self, name: str) -> Path:
        """Gives a copy of the data folder that no server has open."""
        copy = self.folder / name
        subprocess.run([self.binary, "backup", "--data", self.data, copy], check=True, capture_output=True)
        return copy

    def logged_errors(self) -> list[str]:
        """With whatever is not a log line, such as a panic."""
        lines = self.server.log_file.read_text().splitlines()
        errors = [line for line in lines if '"level":"ERROR"' in line or not line.startswith("{")]
        return [line for line in errors if AFTER_A_JUMP not in line]


def batches(items: Iterable[T], size: int) -> list[list[T]]:
    every = list(items)
    return [every[start : start + size] for start in range(0, len(every), size)]


def each(action: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """A few at a time, so that their writes share a sync."""
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(action, items))
