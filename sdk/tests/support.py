"""Runs the examples as processes, and an SMTP server for the bridge. The live tests use this too."""

import os
import socket
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import SMTP, Envelope, Session

SDK = Path(__file__).resolve().parent.parent
RECEIVERS = {
    "python": [sys.executable, str(SDK / "python/examples/receiver.py")],
    "typescript": ["node", str(SDK / "typescript/examples/receiver.ts")],
}
BRIDGE = [sys.executable, "-m", "email_bridge"]


def environment(**settings: object) -> dict[str, str]:
    """Nothing else is inherited, so a developer's own SMTP settings never reach a test."""
    base = {"PATH": os.environ["PATH"], "PYTHONPATH": SDK / "python/examples", "PORT": 0}
    return {name: str(value) for name, value in {**base, **settings}.items()}


@contextmanager
def running(command: list[str], **settings: object) -> Iterator[int]:
    """Gives the example's port once it listens, and kills it at the end."""
    with subprocess.Popen(command, env=environment(**settings), stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("listening on "), "the example did not start"
            yield int(line.rpartition(":")[2])
        finally:
            process.kill()


def sql(database: Path, statement: str) -> list[tuple[Any, ...]]:
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


class Mailbox:
    """An SMTP server that keeps what it accepts. `replies` maps MAIL, RCPT or DATA to its next reply."""

    # For DATA: close the connection without an answer, having kept the mail or not.
    KEEP_AND_DIE, LOSE_AND_DIE = "keep and die", "lose and die"

    def __init__(self, **options: Any) -> None:
        self.messages: list[EmailMessage] = []
        self.recipients: list[str] = []
        self.replies: dict[str, str] = {}
        self.has_mail = threading.Event()
        self.may_confirm = threading.Event()
        self.may_confirm.set()
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._server = Controller(self, "127.0.0.1", self.port, server_hostname="mail.test", **options)

    def __enter__(self) -> "Mailbox":
        self._server.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.may_confirm.set()
        self._server.stop()

    @property
    def bridge_settings(self) -> dict[str, object]:
        sender = "Alerts <alerts@example.com>"
        return {"SMTP_HOST": "127.0.0.1", "SMTP_PORT": self.port, "SMTP_SECURITY": "none", "MAIL_FROM": sender}

    async def handle_MAIL(self, server: SMTP, session: Session, envelope: Envelope, address: str, _: object) -> str:
        envelope.mail_from = address
        return self.replies.pop("MAIL", "250 OK")

    async def handle_RCPT(self, server: SMTP, session: Session, envelope: Envelope, address: str, _: object) -> str:
        envelope.rcpt_tos.append(address)
        return self.replies.pop("RCPT", "250 OK")

    async def handle_DATA(self, server: SMTP, session: Session, envelope: Envelope) -> str:
        reply = self.replies.pop("DATA", "250 OK")
        if reply in ("250 OK", self.KEEP_AND_DIE):
            self.recipients += envelope.rcpt_tos
            self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
            self.has_mail.set()
            await server.loop.run_in_executor(None, self.may_confirm.wait)
        if reply in (self.KEEP_AND_DIE, self.LOSE_AND_DIE):
            server.transport.abort()
        return reply
