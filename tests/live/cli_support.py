"""For the command line's tests: a way to run it, and a relay that fails on purpose between it and the server."""

import json
import os
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any

from harness.client import Client, Http
from harness.listener import Listener

Answer = tuple[int, Any]
Meddler = Callable[[int, Any, Callable[[Any], Answer]], Answer | None]


@dataclass
class Cli:
    """Runs `watchpost` against a client's server, with its key."""

    client: Client

    def start(self, *arguments: object) -> subprocess.Popen[str]:
        environment = {"WATCHPOST_URL": self.client.transport.url, "WATCHPOST_KEY": self.client.key}
        command = [os.environ["WATCHPOST_BIN"], *map(str, arguments)]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8")

    def run(self, *arguments: object, code: int = 0, stdin: str = "") -> tuple[str, str]:
        with self.start(*arguments) as process:
            try:
                out, errors = process.communicate(stdin, timeout=60)
            finally:
                process.kill()
        assert process.returncode == code, out + errors
        return out, errors

    def text(self, *arguments: object, **options: Any) -> str:
        return self.run(*arguments, **options)[0]

    def json(self, *arguments: object, **options: Any) -> Any:
        return json.loads(self.text(*arguments, "--json", **options))

    def error(self, code: int, *arguments: object) -> str:
        return self.run(*arguments, code=code)[1]


class Relay(Listener):
    """`meddle(number, body, forward)` answers each POST with `(status, json)`, or with None to drop the connection."""

    def __init__(self, client: Client, meddle: Meddler) -> None:
        super().__init__(_Relayed)
        self.upstream = client
        self.meddle = meddle
        self.bodies: list[bytes] = []
        self.lock = threading.Lock()

    @property
    def cli(self) -> Cli:
        return Cli(Client(Http(self.url), self.upstream.key))


class _Relayed(BaseHTTPRequestHandler):
    def forward(self, body: object = None) -> Answer:
        headers = {name: self.headers[name] for name in ["Idempotency-Key"] if name in self.headers}
        reply = self.server.upstream.call(self.command, self.path, body, headers)
        return reply.status, reply.json

    def answer(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        self.answer(*self.forward())

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with self.server.lock:
            self.server.bodies.append(body)
            reply = self.server.meddle(len(self.server.bodies), json.loads(body), self.forward)
        if reply:
            self.answer(*reply)


def problem(status: int, code: str) -> Answer:
    return status, {"code": code, "detail": "the relay says no"}
