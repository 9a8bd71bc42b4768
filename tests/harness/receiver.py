"""A receiver of webhooks that records each request and answers as it is told."""

import json
import secrets
from dataclasses import dataclass, field
from email.message import Message
from functools import partial
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

from harness.listener import LOOPBACK, Listener
from harness.waiting import until


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Hook:
    """One URL. It answers with `next_statuses` in turn, and then with `status`. A test may change both."""

    url: str
    status: int = 200
    next_statuses: list[int] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    # The body of each answer.
    reply: bytes = b""

    def answer(self, request: Request) -> int:
        # Chosen first, since a test that sees the request may change the status at once.
        status = self.next_statuses.pop(0) if self.next_statuses else self.status
        self.requests.append(request)
        return status

    def request(self, number: int, seconds: float = 15) -> Request:
        """Waits for the first, second, ... request."""
        until(lambda: len(self.requests) >= number, lambda: f"{len(self.requests)} of {number} requests", seconds)
        return self.requests[number - 1]

    def received(self, count: int, seconds: float = 60) -> list[Request]:
        """Waits for this many requests, and fails if there are more."""
        self.request(count, seconds)
        requests = list(self.requests)
        assert len(requests) == count, f"{len(requests)} requests, not {count}"
        return requests


class Receiver(Hook):
    """Listens for as long as a `with` block. It is itself the hook of every path that `hook` has not given out."""

    def __init__(self, status: int = 200, address: str = LOOPBACK) -> None:
        self.listener = Listener(partial(_Handler, self), address)
        self.hooks: dict[str, Hook] = {}
        super().__init__(f"{self.listener.url}/hook", status)

    def __enter__(self) -> Self:
        self.listener.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.listener.__exit__()

    def hook(self, *next_statuses: int) -> Hook:
        """A new URL with its own record, for tests that share a receiver."""
        path = f"/{secrets.token_hex(8)}"
        self.hooks[path] = Hook(self.listener.url + path, next_statuses=list(next_statuses))
        return self.hooks[path]


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, receiver: Receiver, *arguments: Any) -> None:
        self.receiver = receiver
        super().__init__(*arguments)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        hook = self.receiver.hooks.get(self.path, self.receiver)
        self.send_response(hook.answer(Request(self.path, self.headers, body)))
        self.send_header("Content-Length", str(len(hook.reply)))
        self.end_headers()
        self.wfile.write(hook.reply)

    def log_message(self, *_: object) -> None:
        pass
