"""A customer for each test, since the tests share one deployment."""

import secrets
from typing import Any

from clock import until
from harness.client import Client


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
