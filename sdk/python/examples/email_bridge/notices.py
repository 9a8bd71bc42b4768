"""What the mails about incidents, disabled endpoints and suspensions say."""

from typing import Any

from .content import Content
from .untrusted import one_line

_DETAILS = "\n\nWorkspace: {workspace_id}\nIncident: {incident_id}\nLast error: {error_code}\n"

# The subject and the text, filled in from the request's `data`.
TEMPLATES = {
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


def notice(template: str, data: dict[str, Any]) -> Content:
    values = {name: one_line(value) or "none" for name, value in {"error_code": None, **data}.items()}
    values |= SUSPENSIONS.get(values.get("reason", ""), _OTHER_SUSPENSION)
    subject, text = (part.format_map(values) for part in TEMPLATES[template])
    return Content(subject, text)
