"""Makes a request into a message, with its addresses and headers."""

import hashlib
import re
from email.header import Header
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from typing import Any

from watchpost_sdk import WebhookEvent

from .content import Content
from .notices import notice
from .price_alert import price_alert
from .untrusted import Link, web_link

MAX_LINE_BYTES = 998  # SMTP's limit.

# With `refold_source="none"`, a header given to `set_raw` goes out as it is.
_POLICY = SMTP.clone(cte_type="7bit", refold_source="none")

# One bare address. `=?` would start an encoded word, which a mail program decodes into something else.
_ADDRESS = re.compile(r"(?!.*=\?)([\w!#$%&'*+/=?^`{|}~-]+(?:\.[\w!#$%&'*+/=?^`{|}~-]+)*)@([\w.-]+)")


class Unsendable(Exception):
    """This mail can never be sent, so asking again is of no use."""


def parse_address(text: str) -> Address:
    match = _ADDRESS.fullmatch(text.strip())
    if not match:
        raise Unsendable("not one e-mail address")
    try:
        return Address(username=match[1], domain=match[2].encode("idna").decode())
    except UnicodeError as error:
        raise Unsendable("the address has an invalid domain") from error


def dedupe_key(event: WebhookEvent) -> str:
    """A price alert can come again under a new event id, but keeps its `crossing_id`."""
    crossing_id = event["data"]["data"].get("crossing_id")
    return f"crossing:{crossing_id}" if crossing_id else f"event:{event['id']}"


def compose(event: WebhookEvent, sender: Address) -> EmailMessage:
    try:
        recipient = parse_address(event["data"]["to"])
        content = _content(event["data"])
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise Unsendable(f"unknown template, or missing or invalid data: {error}") from error

    message = EmailMessage(_POLICY.clone(utf8=not recipient.addr_spec.isascii()))
    message["From"] = sender
    message["To"] = recipient
    message.set_raw("Subject", _encoded_subject(content.subject))
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = f"<{hashlib.sha256(dedupe_key(event).encode()).hexdigest()[:32]}@{sender.domain}>"
    message["Auto-Submitted"] = "auto-generated"
    if content.unsubscribe:
        _add_unsubscribe_headers(message, content.unsubscribe)
    message.set_content(content.text)
    message["Content-Language"] = content.language  # After `set_content`, which clears the Content- headers.
    return message


def _content(request: dict[str, Any]) -> Content:
    if request["template"] == "watchlist.triggered":
        return price_alert(request["data"], web_link(request.get("unsubscribe_url")))
    return notice(request["template"], request["data"])


def _encoded_subject(subject: str) -> str:
    """Encoded here because `EmailMessage` can lose or add a space where it folds text that is not ASCII."""
    without_encoded_words = subject.replace("=?", "= ?")
    return Header(without_encoded_words, header_name="Subject").encode(maxlinelen=76)


def _add_unsubscribe_headers(message: EmailMessage, link: Link) -> None:
    """RFC 8058. Set raw, because a long URL would be folded into encoded words, which mail providers do not read."""
    value = f"<{link.url}>"
    if len(f"List-Unsubscribe: {value}") <= MAX_LINE_BYTES:
        message.set_raw("List-Unsubscribe", value)
        message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
