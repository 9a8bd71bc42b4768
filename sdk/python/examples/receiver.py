"""A receiver that acts on each event once, however often it is delivered.

    WEBHOOK_SECRET=whsec_... python receiver.py

Also read: WEBHOOK_SECRET_NEXT (during a rotation), PORT (8000) and DATABASE (receiver.db).
"""

import json
import os
import sqlite3
import sys
from contextlib import closing
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from watchpost_sdk import WebhookEvent, WebhookVerificationError, verify_webhook

SECRETS = [os.environ.get("WEBHOOK_SECRET", ""), os.environ.get("WEBHOOK_SECRET_NEXT", "")]
DATABASE = os.environ.get("DATABASE", "receiver.db")
MAX_BODY_BYTES = 4 * 1024 * 1024
SCHEMA = """
    CREATE TABLE IF NOT EXISTS seen (id TEXT PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS inbox (type TEXT NOT NULL, data TEXT NOT NULL);
"""


def handle(database: sqlite3.Connection, event: WebhookEvent) -> None:
    """Your own change goes here."""
    database.execute("INSERT INTO inbox VALUES (?, ?)", (event["type"], json.dumps(event["data"])))


def handle_once(event: WebhookEvent) -> bool:
    """Commit the id and the change together, so that a crash leaves both or neither. False for a duplicate."""
    with closing(sqlite3.connect(DATABASE)) as database, database:
        is_new = database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (event["id"],)).rowcount == 1
        if is_new:
            handle(database, event)
        return is_new


class Receiver(BaseHTTPRequestHandler):
    timeout = 15

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            return self.answer(HTTPStatus.LENGTH_REQUIRED, "Content-Length is required")
        if int(length) > MAX_BODY_BYTES:
            return self.answer(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the body is too large")
        try:
            event = verify_webhook(self.rfile.read(int(length)), self.headers["X-Webhook-Signature"], SECRETS)
            self.answer(HTTPStatus.OK, "handled" if handle_once(event) else "duplicate")
        except WebhookVerificationError as error:
            self.answer(HTTPStatus.UNAUTHORIZED, error.code)
        except sqlite3.Error as error:
            self.log_error("%s", error)
            self.answer(HTTPStatus.INTERNAL_SERVER_ERROR, "not stored")

    def answer(self, status: HTTPStatus, text: str) -> None:
        self.log_message("%d %s", status, text)
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # Deliveries come in bursts, and the default is 5.


def main() -> None:
    if not SECRETS[0].strip():
        sys.exit("Set WEBHOOK_SECRET to the endpoint's secret.")
    with closing(sqlite3.connect(DATABASE)) as database:
        database.executescript(SCHEMA)
    with Server(("127.0.0.1", int(os.environ.get("PORT", "8000"))), Receiver) as server:
        print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
