"""A receiver that answers as told and checks signatures with other people's code."""

import json
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import standardwebhooks
import stripe
from clock import until


@dataclass
class Request:
    headers: Message
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def timestamp(self) -> int:
        return int(self.headers["webhook-timestamp"])

    def signed_with(self, secret: str) -> bool:
        """Whether both signatures are right. The X- header has the same form as Stripe's."""
        try:
            stripe.WebhookSignature.verify_header(self.body.decode(), self.headers["X-Webhook-Signature"], secret, None)
        except stripe.SignatureVerificationError:
            return False
        sent = datetime.fromtimestamp(self.timestamp, UTC)
        expected = standardwebhooks.Webhook(secret).sign(self.headers["webhook-id"], sent, self.body.decode())
        return expected in self.headers["webhook-signature"].split()


@dataclass
class Hook:
    """One URL. It answers with `statuses` in turn, and then with 200."""

    url: str
    statuses: list[int]
    requests: list[Request] = field(default_factory=list)

    def received(self, count: int, seconds: float = 60) -> list[Request]:
        until(lambda: len(self.requests) >= count, seconds, show=lambda: f"{len(self.requests)} of {count} requests")
        assert len(self.requests) == count
        return list(self.requests)


class Receiver(ThreadingHTTPServer):
    def __init__(self, address: str) -> None:
        super().__init__((address, 0), Handler)
        self.url = f"http://{address}:{self.server_port}"
        self.hooks: dict[str, Hook] = {}

    def hook(self, *statuses: int) -> Hook:
        path = f"/{secrets.token_hex(8)}"
        return self.hooks.setdefault(path, Hook(self.url + path, list(statuses)))


class Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        hook = self.server.hooks[self.path]
        hook.requests.append(Request(self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(hook.statuses.pop(0) if hook.statuses else 200)
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass


@contextmanager
def receiving(address: str = "127.0.0.1") -> Iterator[Receiver]:
    with Receiver(address) as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()
