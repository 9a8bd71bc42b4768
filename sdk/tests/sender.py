"""Posts signed events the way Watchpost does."""

import hmac
import json
import time
from contextlib import closing
from http.client import HTTPConnection

SECRET = "whsec_dGhlIHNlY3JldCB0aGF0IHRoZSB0ZXN0cyBzaWduIHdpdGg="


def deliver(port: int, id: str, type: str, data: object, secret: str = SECRET, age: int = 0) -> tuple[int, str]:
    event = {"id": id, "type": type, "timestamp": "2026-01-01T00:00:00Z", "data": data}
    body, timestamp = json.dumps(event, ensure_ascii=False).encode(), int(time.time()) - age
    signature = hmac.digest(secret.encode(), b"%d.%s" % (timestamp, body), "sha256").hex()
    return post(port, body, {"X-Webhook-Signature": f"t={timestamp},v1={signature}"})


def post(port: int, body: bytes, headers: dict[str, str]) -> tuple[int, str]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=20)) as connection:
        connection.request("POST", "/", body, headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()
