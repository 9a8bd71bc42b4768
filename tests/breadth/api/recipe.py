"""How a request differs from what its operation and the fixtures give."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from breadth.world import World


@dataclass(frozen=True)
class Ask:
    body: object = None
    # The parameters that are not the usual fixtures.
    path: dict[str, str] = field(default_factory=dict)
    query: dict[str, str] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    # If not the API's usual one.
    key: str = ""
    # Tells it from the operation's other requests, where the path and the query do not.
    note: str = ""
    # Gives the request that is sent instead, for one that has to be signed.
    complete: "Callable[[World], Ask] | None" = None
    # For an operation that reports a refusal inside a success.
    check: Callable[[Any], bool] | None = None

    @property
    def label(self) -> str:
        parameters = [f"{name}={value}" for name, value in (self.path | self.query).items()]
        return " ".join([*parameters, self.note]).strip()


def none_refused(entries: list[dict[str, Any]]) -> bool:
    return not any(entry.get("error") for entry in entries)
