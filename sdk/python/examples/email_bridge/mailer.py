"""Sends a mail at most once, and chooses the status that tells Watchpost whether to ask again."""

import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from http import HTTPStatus

from watchpost_sdk import WebhookEvent

from .ledger import Ledger, State
from .messages import Unsendable, compose, dedupe_key
from .settings import Settings

Answer = tuple[HTTPStatus, str]

# For each SMTP step. It may outlast Watchpost's 15 s: the send goes on, and the next attempt learns its outcome.
SMTP_TIMEOUT_SECONDS = 60

ALREADY: dict[State, Answer] = {
    "sent": (HTTPStatus.OK, "duplicate"),
    "sending": (HTTPStatus.CONFLICT, "being sent"),  # Watchpost retries a 409.
    "unknown": (HTTPStatus.UNPROCESSABLE_ENTITY, "the SMTP server never confirmed this mail; not sending it again"),
}


class Mailer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ledger = Ledger(settings.database)
        self._tls = ssl.create_default_context()

    def send(self, event: WebhookEvent) -> Answer:
        try:
            message, key = compose(event, self._settings.sender), dedupe_key(event)
            if state := self._ledger.state(key):
                return ALREADY[state]
            with closing(self._connect()) as smtp:
                self._greet(smtp)
                self._address(smtp, message)
                answer = self._hand_over(smtp, message, key)
                with suppress(OSError):  # A failed goodbye does not change what became of the mail.
                    smtp.quit()
                return answer
        except Unsendable as error:
            return HTTPStatus.UNPROCESSABLE_ENTITY, str(error)
        except OSError as error:  # smtplib's errors are among these.
            return HTTPStatus.SERVICE_UNAVAILABLE, f"SMTP failed: {error}"

    def _connect(self) -> smtplib.SMTP:
        host, port, name = self._settings.smtp_host, self._settings.smtp_port, self._settings.sender.domain
        if self._settings.smtp_security == "tls":
            return smtplib.SMTP_SSL(host, port, name, timeout=SMTP_TIMEOUT_SECONDS, context=self._tls)
        return smtplib.SMTP(host, port, name, timeout=SMTP_TIMEOUT_SECONDS)

    def _greet(self, smtp: smtplib.SMTP) -> None:
        if self._settings.smtp_security == "starttls":
            smtp.starttls(context=self._tls)
        smtp.ehlo_or_helo_if_needed()
        if self._settings.smtp_user:
            smtp.login(self._settings.smtp_user, self._settings.smtp_password)

    def _address(self, smtp: smtplib.SMTP, message: EmailMessage) -> None:
        recipient = message["To"].addresses[0].addr_spec
        options = [] if recipient.isascii() else ["SMTPUTF8"]
        if options and not smtp.has_extn("smtputf8"):
            raise Unsendable("the SMTP server takes only ASCII addresses")
        code, reply = smtp.mail(self._settings.sender.addr_spec, options)
        if code != 250:
            raise smtplib.SMTPResponseException(code, reply)
        _require_accepted(*smtp.rcpt(recipient))

    def _hand_over(self, smtp: smtplib.SMTP, message: EmailMessage, key: str) -> Answer:
        """SMTP cannot join a transaction, so the claim is committed first and given up only on a clear refusal."""
        content = message.as_bytes()
        if not self._ledger.claim(key):
            return ALREADY["sending"]
        try:
            _require_accepted(*smtp.data(content))
        except (Unsendable, smtplib.SMTPResponseException):
            self._ledger.release(key)
            raise
        except OSError:
            self._ledger.settle(key, "unknown")
            return ALREADY["unknown"]
        self._ledger.settle(key, "sent")
        return HTTPStatus.OK, "sent"


def _require_accepted(code: int, reply: bytes) -> None:
    if 200 <= code < 300:
        return
    # 530 and 5.7.x (log in first, relaying denied) are about our account. The mail waits until that is repaired.
    if code >= 500 and code != 530 and not reply.startswith(b"5.7."):
        raise Unsendable(f"the SMTP server refused it with {code}")
    raise smtplib.SMTPResponseException(code, reply)
