"""Short ways to call a deployment's API."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import urllib3
from clock import until
from receiver import Hook

Json = dict[str, Any]


@dataclass
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    @property
    def result(self) -> Any:
        assert 200 <= self.status < 300, f"{self.status} {self.body!r}"
        return self.json["result"]


# Takes a method, a path with its query, headers and a body.
Transport = Callable[[str, str, dict[str, str], bytes | None], Reply]


def over_http(url: str) -> Transport:
    def send(method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        reply = urllib3.request(method, url + path, headers=headers, body=body, retries=False, timeout=180)
        return Reply(reply.status, {name.lower(): value for name, value in reply.headers.items()}, reply.data)

    return send


@dataclass
class Client:
    send: Transport
    key: str

    def call(self, method: str, path: str, body: Json | bytes | None = None) -> Reply:
        headers = {"authorization": f"Bearer {self.key}", "content-type": "application/json"}
        return self.send(method, path, headers, json.dumps(body).encode() if isinstance(body, dict) else body)

    def get(self, path: str) -> Any:
        return self.call("GET", path).result

    def post(self, path: str, body: Json | bytes | None = None) -> Any:
        return self.call("POST", path, body).result

    def put(self, path: str, body: Json) -> Any:
        return self.call("PUT", path, body).result

    def patch(self, path: str, body: Json) -> Any:
        return self.call("PATCH", path, body).result

    def finish(self, job: Json) -> None:
        until(lambda: self.get(f"/v1/jobs/{job['job_id']}")["status"] == "done")


class Workspace(Client):
    """A new customer, with a live key."""

    def __init__(self, operator: Client, **plan: Any) -> None:
        self.operator, self.id = operator, f"shop_{secrets.token_hex(4)}"
        operator.put("/v1/admin/event-types/invoice.paid", {"audience": "workspace"})
        operator.post("/v1/admin/workspaces", {"id": self.id, "name": "A shop", "plan": plan})
        super().__init__(operator.send, operator.post(f"/v1/admin/workspaces/{self.id}/keys", {"mode": "live"})["key"])

    def subscribe(self, hook: Hook, event_type: str = "invoice.paid") -> Any:
        return self.post("/v1/webhooks", {"url": hook.url, "events": [event_type]})

    def publish(self, data: str = "1") -> Any:
        """`data` is JSON text. Returns the event's id."""
        event = f'{{"type":"invoice.paid","workspace_id":"{self.id}","data":{data}}}'
        return self.operator.post("/v1/admin/events", event.encode())["id"]

    def deliveries(self) -> Any:
        return self.get("/v1/webhook-deliveries?limit=100")

    def settled(self, *expected: tuple[str, int]) -> Any:
        """Waits until the deliveries have exactly these statuses and numbers of attempts, in any order."""

        def matching() -> Any:
            rows = self.deliveries()
            return sorted((row["status"], row["attempts"]) for row in rows) == sorted(expected) and rows

        return until(matching, show=self.deliveries)
