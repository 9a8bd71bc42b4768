"""Sends a mail at least once, and chooses the status that tells Watchpost whether to ask again."""

import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from http import HTTPStatus

from watchpost_sdk import WebhookEvent

from .ledger import Ledger
from .messages import Unsendable, compose, dedupe_key
from .settings import Settings

Answer = tuple[HTTPStatus, str]

# For each SMTP step. It may outlast Watchpost's 15 s: the send goes on, and the next attempt learns its outcome.
SMTP_TIMEOUT_SECONDS = 60


class Mailer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ledger = Ledger(settings.database)
        self._tls = ssl.create_default_context()

    def send(self, event: WebhookEvent) -> Answer:
        try:
            message, key = compose(event, self._settings.sender), dedupe_key(event)
            with self._ledger.claim(key) as is_first:
                if not is_first:
                    return HTTPStatus.CONFLICT, "being sent"  # Watchpost retries a 409.
                if self._ledger.is_sent(key):
                    return HTTPStatus.OK, "duplicate"
                self._hand_over(message, key)
                return HTTPStatus.OK, "sent"
        except Unsendable as error:
            return HTTPStatus.UNPROCESSABLE_ENTITY, str(error)
        except OSError as error:  # smtplib's errors are among these.
            return HTTPStatus.SERVICE_UNAVAILABLE, f"SMTP failed: {error}"

    def _hand_over(self, message: EmailMessage, key: str) -> None:
        """A mail counts as sent only once it is confirmed. If that is lost it goes again, with the same Message-ID."""
        with closing(self._connect()) as smtp:
            self._greet(smtp)
            self._address(smtp, message)
            _require_accepted(*smtp.data(message.as_bytes()))
            self._ledger.mark_sent(key)
            with suppress(OSError):  # A failed goodbye does not change what became of the mail.
                smtp.quit()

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


def _require_accepted(code: int, reply: bytes) -> None:
    if 200 <= code < 300:
        return
    # 530 and 5.7.x (log in first, relaying denied) are about our account. The mail waits until that is repaired.
    if code >= 500 and code != 530 and not reply.startswith(b"5.7."):
        raise Unsendable(f"the SMTP server refused it with {code}")
    raise smtplib.SMTPResponseException(code, reply)
