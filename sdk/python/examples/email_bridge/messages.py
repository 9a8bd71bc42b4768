"""What the mail says. Change the wording here."""

import hashlib
import re
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate

from watchpost_sdk import WebhookEvent

_DETAILS = "\n\nWorkspace: {workspace_id}\nIncident: {incident_id}\nLast error: {error_code}\n"

# The subject and the text, filled in from the request's `data`.
TEMPLATES = {
    "watchlist.triggered": (
        "{canonical_product_id} is now {price} {currency}",
        "{canonical_product_id} is now {price} {currency}, below your target of {target_price} {currency}.\n\n"
        "Watchlist: {watchlist_id}\n",
    ),
    "incident.opened": (
        "Webhooks to {endpoint_id} are failing",
        "Deliveries to your endpoint {endpoint_id} are failing.\n"
        "Once the receiver is repaired, send it a test event to release what is waiting." + _DETAILS,
    ),
    "incident.reminder": (
        "Webhooks to {endpoint_id} are still failing",
        "No delivery to your endpoint {endpoint_id} has succeeded since this incident began.\n"
        "Acknowledge the incident to stop these daily reminders." + _DETAILS,
    ),
    "incident.resolved": (
        "Webhooks to {endpoint_id} work again",
        "A delivery to your endpoint {endpoint_id} has succeeded. You can now retry those that failed.\n\n"
        "Workspace: {workspace_id}\nIncident: {incident_id}\n",
    ),
    "endpoint.disabled": (
        "Your endpoint {endpoint_id} was disabled",
        "Your endpoint {endpoint_id} was disabled and gets no new events.\n"
        "Repair the receiver, enable the endpoint, and recover the events that it missed." + _DETAILS,
    ),
    "watchpost.workspace.suspended": (
        "Your watches have stopped",
        "Your watches have sent no alerts since {from}, because {cause}.\n"
        "{remedy} Until then, no notice does not mean that nothing has changed.\n\n"
        "Workspace: {workspace_id}\n",
    ),
    "watchpost.workspace.resumed": (
        "Your watches work again",
        "Your watches send alerts again. They sent none from {from} until {until}, because {cause}.\n"
        "Search the history for that time to see what you missed.\n\n"
        "Workspace: {workspace_id}\n",
    ),
}

# What `{cause}` and `{remedy}` say for each `reason` of a suspension.
SUSPENSIONS = {
    "plan_expired": {"cause": "your plan expired", "remedy": "Renew it to start them again."},
    "watch_item_limit": {
        "cause": "they had more items than your plan allows",
        "remedy": "Remove some items, or move to a larger plan, to start them again.",
    },
}
_OTHER_SUSPENSION = {"cause": "your workspace was suspended", "remedy": "Your dashboard says how to start them again."}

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
        request = event["data"]
        recipient = parse_address(request["to"])
        # Each value stays on one line, so that a product's name cannot add a header or a paragraph.
        values = {name: _one_line(value) for name, value in {"error_code": None, **request["data"]}.items()}
        values |= SUSPENSIONS.get(values.get("reason", ""), _OTHER_SUSPENSION)
        subject, text = (part.format_map(values) for part in TEMPLATES[request["template"]])
    except (KeyError, TypeError, AttributeError) as error:
        raise Unsendable(f"unknown template, or missing data: {error}") from error

    message = EmailMessage(SMTP.clone(cte_type="7bit", utf8=not recipient.addr_spec.isascii()))
    message["From"] = sender
    message["To"] = recipient
    message["Subject"] = subject.replace("=?", "= ?")  # No encoded word either.
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = f"<{hashlib.sha256(dedupe_key(event).encode()).hexdigest()[:32]}@{sender.domain}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text)
    return message


def _one_line(value: object) -> str:
    return "none" if value is None else "".join(c if c.isprintable() else " " for c in str(value))
