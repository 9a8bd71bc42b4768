"""A customer for each test, since the tests share one deployment."""

import secrets
from typing import Any

from clock import until
from harness.client import Client, Json


class Workspace(Client):
    """A new customer, with a live key."""

    def __init__(self, operator: Client, **plan: Any) -> None:
        self.operator = operator
        self.id = f"shop_{secrets.token_hex(4)}"
        operator.put("/v1/admin/event-types/invoice.paid", {"audience": "workspace"})
        operator.post("/v1/admin/workspaces", {"id": self.id, "name": "A shop", "plan": plan})
        created = operator.post(f"/v1/admin/workspaces/{self.id}/keys", {"mode": "live"})
        super().__init__(operator.transport, created["key"])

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


def svix(client: Client, method: str, path: str, body: object = None) -> Any:
    """A call of Svix's API that must succeed. Its answers have no envelope."""
    reply = client.call(method, f"/api/v1{path}", body)
    assert 200 <= reply.status < 300, f"{reply.status} {reply.body!r}"
    return reply.json if reply.body else None


class Application:
    """A new customer, made through Svix's API."""

    def __init__(self, operator: Client) -> None:
        self.operator = operator
        self.uid = f"shop-{secrets.token_hex(4)}"
        self.path = f"/app/{self.uid}"
        svix(operator, "POST", "/app", {"name": "A shop", "uid": self.uid})

    def add_endpoint(self, url: str) -> tuple[str, str]:
        """Returns its id and its secret."""
        endpoint = svix(self.operator, "POST", f"{self.path}/endpoint", {"url": url})["id"]
        return endpoint, svix(self.operator, "GET", f"{self.path}/endpoint/{endpoint}/secret")["key"]

    def send(self, payload: str = "{}") -> Any:
        """`payload` is JSON text. Returns the message's id."""
        message = f'{{"eventType":"invoice.paid","payload":{payload}}}'
        return svix(self.operator, "POST", f"{self.path}/msg", message.encode())["id"]

    def attempts(self, message: str, count: int) -> list[Json]:
        """Waits until at least this many are recorded. The newest is first."""

        def recorded() -> Any:
            return svix(self.operator, "GET", f"{self.path}/attempt/msg/{message}")["data"]

        return until(lambda: len(rows := recorded()) >= count and rows, show=recorded)
