"""A real `watchpost serve`, a small API client, and a receiver that records. conftest.py makes fixtures of them."""

import json
import os
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]


def until(condition: Callable[[], T], show: Callable[[], object] = str, seconds: float = 15) -> T:
    """Polls for a true value and returns it. `show` adds to the failure's message."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s: {show()}"
        time.sleep(0.05)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def result(self) -> Any:
        assert 200 <= self.status < 300, f"{self.status} {self.body.decode()}"
        return self.json["result"]


@dataclass
class Client:
    """`call` gives the reply, whatever it is. The other methods require success and give its `result`."""

    port: int
    key: str = ""

    def call(self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None) -> Reply:
        """`body` is sent as it is when it is bytes, and as JSON otherwise."""
        defaults = {"Authorization": f"Bearer {self.key}"} if self.key else {}
        if body is not None:
            defaults["Content-Type"] = "application/json"
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=20)) as connection:
            connection.request(method, path, body, defaults | (headers or {}))
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def get(self, path: str) -> Any:
        return self.call("GET", path).result

    def post(self, path: str, body: object = None) -> Any:
        return self.call("POST", path, body).result

    def put(self, path: str, body: object) -> Any:
        return self.call("PUT", path, body).result

    def patch(self, path: str, body: object) -> Any:
        return self.call("PATCH", path, body).result

    def subscribe(self, url: str, *events: str, **fields: object) -> Json:
        return self.post("/v1/webhooks", {"url": url, "events": events or ["invoice.paid"], **fields})

    def delivery(self, endpoint: Json, **expected: object) -> Json:
        """Waits for a delivery to the endpoint with these fields, such as `status="failed"`."""

        def rows() -> list[Json]:
            return self.get(f"/v1/webhook-deliveries?subscription_id={endpoint['id']}")

        return until(lambda: next((row for row in rows() if expected.items() <= row.items()), None), show=rows)


@dataclass
class Server:
    port: int
    admin: Client

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def client(self, workspace: str, mode: str = "live", **fields: object) -> Client:
        key = self.admin.post(f"/v1/admin/workspaces/{workspace}/keys", {"mode": mode, **fields})["key"]
        return Client(self.port, key)

    def workspace(self, name: str, **fields: object) -> Client:
        self.admin.post("/v1/admin/workspaces", {"id": name, "name": name, **fields})
        return self.client(name)

    def publish(self, data: object = 1, **fields: object) -> str:
        event = {"type": "invoice.paid", "workspace_id": "acme", "data": data, **fields}
        return self.admin.post("/v1/admin/events", event)["id"]

    def advance(self, seconds: int) -> None:
        """Moves the service's clock. Wait until no attempt is in flight, or the jump makes it look abandoned."""
        self.admin.post("/v1/admin/clock", {"advance_seconds": seconds})


@contextmanager
def serve(data: Path, *flags: str) -> Iterator[Server]:
    """Runs the binary named by WATCHPOST_BIN. pytest shows its log when a test fails."""
    port = free_port()
    command = [os.environ["WATCHPOST_BIN"], "serve", "--listen", f"127.0.0.1:{port}", "--data", data]
    with subprocess.Popen([*command, "--allow-receiver", "127.0.0.0/8", *flags]) as process:

        def is_ready() -> bool:
            assert process.poll() is None, f"the server exited with {process.returncode}"
            try:
                return Client(port).call("GET", "/healthz").status == 200
            except ConnectionError:
                return False

        try:
            until(is_ready, show=lambda: "/healthz does not answer 200")
            yield Server(port, Client(port, (data / "admin.key").read_text().strip()))
        finally:
            process.kill()


@dataclass
class Request:
    path: str
    headers: HTTPMessage
    body: bytes


class Receiver(ThreadingHTTPServer):
    """Records each POST and answers it with `status`, which a test may change."""

    def __init__(self, status: int = 200) -> None:
        super().__init__(("127.0.0.1", 0), _Recorder)
        self.status = status
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}/hook"

    def __enter__(self) -> "Receiver":
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def request(self, number: int) -> Request:
        """Waits for the first, second, ... request."""
        until(lambda: len(self.requests) >= number, show=lambda: f"{len(self.requests)} of {number} requests")
        return self.requests[number - 1]


class _Recorder(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        status = self.server.status  # Read first: a test that sees the request may change it at once.
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append(Request(self.path, self.headers, body))
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()
