"""A client of the API."""

import json
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

from harness.waiting import until

Json = dict[str, Any]


@dataclass
class Reply:
    status: int
    # The names are in lower case.
    headers: dict[str, str]
    body: bytes
    # Each `Set-Cookie`, of which `headers` has only the last.
    cookies: list[str] = field(default_factory=list)

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def result(self) -> Any:
        assert 200 <= self.status < 300, f"{self.status} {self.body!r}"
        return self.json["result"]


class Transport(Protocol):
    """How a request reaches the API: over HTTP, or as the event of a Lambda."""

    url: str

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply: ...


@dataclass
class Http:
    """A new connection for each request. The path is sent as it is written, and no proxy is used."""

    url: str
    timeout: float = 20

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        base = urlsplit(self.url)
        with closing(HTTPConnection(base.netloc, timeout=self.timeout)) as connection:
            connection.request(method, base.path + path, body, headers)
            reply = connection.getresponse()
            received = {name.lower(): value for name, value in reply.getheaders()}
            return Reply(reply.status, received, reply.read(), reply.headers.get_all("Set-Cookie", []))


def encode(body: object) -> bytes:
    """Bytes stay as they are, and anything else becomes JSON."""
    return body if isinstance(body, bytes) else json.dumps(body).encode()


@dataclass
class Client:
    """`call` gives the reply, whatever it is. The other methods require success and give its `result`."""

    transport: Transport
    key: str = ""

    def call(self, method: str, path: str, body: object = None, headers: dict[str, str] | None = None) -> Reply:
        defaults = {"authorization": f"Bearer {self.key}"} if self.key else {}
        content = None
        if body is not None:
            defaults["content-type"] = "application/json"
            content = encode(body)
        overrides = {name.lower(): value for name, value in (headers or {}).items()}
        return self.transport.send(method, path, defaults | overrides, content)

    def get(self, path: str) -> Any:
        return self.call("GET", path).result

    def get_all(self, path: str) -> list[Any]:
        """Every page of a list. `path` has a query."""
        page = self.call("GET", path)
        rows = list(page.result)
        while offset := page.json["next_offset"]:
            page = self.call("GET", f"{path}&offset={quote(offset, safe='')}")
            rows += page.result
        return rows

    def post(self, path: str, body: object = None) -> Any:
        return self.call("POST", path, body).result

    def put(self, path: str, body: object) -> Any:
        return self.call("PUT", path, body).result

    def patch(self, path: str, body: object) -> Any:
        return self.call("PATCH", path, body).result

    def subscribe(self, url: str, *events: str, **fields: object) -> Any:
        return self.post("/v1/webhooks", {"url": url, "events": events or ["invoice.paid"], **fields})

    def delivery(self, endpoint: Json, **expected: object) -> Json:
        """Waits for a delivery to the endpoint with these fields, such as `status="failed"`."""

        def rows() -> Any:
            return self.get(f"/v1/webhook-deliveries?subscription_id={endpoint['id']}")

        def first_match() -> Json | None:
            return next((row for row in rows() if expected.items() <= row.items()), None)

        return until(first_match, show=rows)

    def wait_for_job(self, job: Json, seconds: float = 15) -> None:
        until(lambda: self.get(f"/v1/jobs/{job['job_id']}")["status"] == "done", seconds=seconds)
