"""What an import reads of Svix's cloud, from dictionaries that a test may change."""

import base64
import json
import secrets
import string
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from harness.listener import Listener

TOKEN = "testsk_of_the_stand_in.eu"
LONG_AGO = "2024-01-01T00:00:00Z"
PAGE = 2


def new_id(prefix: str) -> str:
    return f"{prefix}_2" + "".join(secrets.choice(string.ascii_letters) for _ in range(26))


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode()


def change(row: dict[str, Any], **fields: object) -> None:
    row.update(fields, updatedAt=datetime.now(UTC).isoformat())


class Source(Listener):
    """`answers` has a list or an object for each path. `failures` has statuses that a path gives first."""

    def __init__(self) -> None:
        super().__init__(_Handler)
        self.answers: dict[str, Any] = {"/app": [], "/event-type": []}
        self.failures: dict[str, list[int]] = {}

    def add(self, path: str, **fields: object) -> dict[str, Any]:
        row = {"createdAt": LONG_AGO, "updatedAt": LONG_AGO, **fields}
        self.answers.setdefault(path, []).append(row)
        return row

    def application(self, uid: str) -> str:
        """Returns the path of its endpoints."""
        app = self.add("/app", id=new_id("app"), uid=uid, name=uid.title(), metadata={})
        self.answers[path := f"/app/{app['id']}/endpoint"] = []
        return path

    def endpoint(self, under: str, url: str, **fields: object) -> str:
        """Returns its path."""
        path = f"{under}/{self.add(under, id=new_id('ep'), url=url, description='', **fields)['id']}"
        self.answers[f"{path}/secret"] = {"key": new_secret()}
        self.answers[f"{path}/headers"] = {"headers": {}, "sensitive": []}
        return path

    def row(self, path: str) -> dict[str, Any]:
        under, last = path.rsplit("/", 1)
        return next(row for row in self.answers[under] if row["id"] == last)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        address = urlsplit(self.path)
        status, value = self.look_up(address.path.removeprefix("/api/v1"), dict(parse_qsl(address.query)))
        body = json.dumps(value if status == 200 else {"code": "refused", "detail": value}).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def look_up(self, path: str, query: dict[str, str]) -> tuple[int, Any]:
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, "Invalid token"
        if failures := self.server.failures.get(path):
            return failures.pop(0), "not now"
        if not isinstance(found := self.server.answers.get(path), list):
            return (200, found) if found else (404, "Entity not found")
        end = int(query.get("iterator", 0)) + PAGE
        return 200, {"data": found[end - PAGE : end], "iterator": str(end), "done": end >= len(found)}

    def log_message(self, *_: object) -> None:
        pass
