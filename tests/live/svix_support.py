"""Whichever version of Svix's Python library is installed, under one set of names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import pytest
import svix
from harness.receiver import Request
from harness.server import Server
from harness.waiting import until
from svix import api
from svix.exceptions import HttpError, HTTPValidationError, WebhookVerificationError
from svix.webhooks import Webhook

VERSION = tuple(map(int, svix.__version__.split(".")[:2]))
# An attempt's or a message's status, and what set an attempt off.
SUCCESS, FAIL, SENDING = 0, 2, 3
SCHEDULED, MANUAL = 0, 1
# An endpoint's field for the event types that it wants.
TYPES = "event_types" if VERSION >= (2,) else "filter_types"


def since(*version: int) -> pytest.MarkDecorator:
    return pytest.mark.skipif(version > VERSION, reason=f"svix {svix.__version__} does not have it")


def either(holder: object, *names: str) -> Any:
    """The first of these attributes that this version has."""
    return getattr(holder, next((name for name in names if hasattr(holder, name)), names[0]))


EndpointUpdate = either(api, "EndpointUpsertIn", "EndpointUpdate")
EventTypeUpdate = either(api, "EventTypeUpsertIn", "EventTypeUpdate")
MessageCreateOptions = either(api, "MessageCreateOptions", "PostOptions")
AttemptListOptions = either(api, "MessageAttemptListByEndpointOptions", "MessageAttemptListOptions")
# From version 2, the library asks for payloads and replies to be left out unless it is told otherwise.
WITH_CONTENT = {"with_content": True} if VERSION >= (2,) else {}


def connect(server: Server, token: str = "", kind: type = api.Svix) -> Any:
    """All that a company changes: the URL and the token. Without a URL the library would call Svix."""
    return kind(token or server.admin.key, api.SvixOptions(server_url=server.url))


def update(resource: Any) -> Callable[..., Any]:
    return either(resource, "upsert", "update")


def operational_endpoints(client: api.Svix) -> Any:
    if hasattr(client, "operational_webhook"):
        return client.operational_webhook.endpoint
    return client.operational_webhook_endpoint


def raw_message(text: str, content_type: str | None = None) -> api.MessageIn:
    return either(getattr(api, "message", api), "message_in_raw")("invoice.paid", text, content_type)


def plain(value: Any) -> Any:
    """Old versions wrap some maps in a class."""
    return value.to_dict() if hasattr(value, "to_dict") else value


def verifies(request: Request, secret: str) -> bool:
    try:
        Webhook(secret).verify(request.body, dict(request.headers))
    except WebhookVerificationError:
        return False
    return True


def signature(request: Request, secret: str) -> str:
    """What the library makes of it. This serves once the server's clock is too far ahead for `verifies`."""
    sent = datetime.fromtimestamp(int(request.headers["svix-timestamp"]), UTC)
    return Webhook(secret).sign(request.headers["svix-id"], sent, request.body.decode())


@contextmanager
def refused(status: int, code: str) -> Iterator[None]:
    with pytest.raises(HttpError) as raised:
        yield
    assert (raised.value.status_code, raised.value.code) == (status, code) and raised.value.detail


@contextmanager
def invalid(*location: str) -> Iterator[None]:
    with pytest.raises(HTTPValidationError) as raised:
        yield
    [problem] = raised.value.detail
    assert (raised.value.status_code, problem.loc) == (422, list(location)) and problem.msg


def pages(fetch: Callable[[str | None], Any]) -> list[list[Any]]:
    """Follows a list's iterator to its end."""
    found = [fetch(None)]
    while not found[-1].done:
        assert len(found) < 20
        found.append(fetch(found[-1].iterator))
    return [page.data for page in found]


class Customer:
    """A new application, and the calls that most scenarios make on one."""

    def __init__(self, client: api.Svix, uid: str) -> None:
        self.client, self.uid = client, uid
        self.id = client.application.create(api.ApplicationIn(name="A shop", uid=uid)).id

    def endpoint(self, url: str, **fields: object) -> str:
        return self.client.endpoint.create(self.uid, api.EndpointIn(url=url, **fields)).id

    def secret(self, endpoint: str) -> str:
        return self.client.endpoint.get_secret(self.uid, endpoint).key

    def send(self, payload: Any = None, event_type: str = "invoice.paid", **fields: object) -> str:
        message = api.MessageIn(event_type=event_type, payload=payload or {"total": 1}, **fields)
        return self.client.message.create(self.uid, message).id

    def payload(self, message: str) -> Any:
        options = [api.MessageGetOptions(**WITH_CONTENT)] if WITH_CONTENT else []
        return self.client.message.get(self.uid, message, *options).payload

    def messages(self, count: int) -> list[str]:
        """Waits until at least this many are listed, which a message is once it has been fanned out."""

        def listed() -> list[str]:
            return [message.id for message in self.client.message.list(self.uid).data]

        return until(lambda: len(ids := listed()) >= count and ids, show=listed)

    def attempts(self, message: str, count: int) -> list[Any]:
        """Waits until at least this many are recorded. The newest is first."""

        def recorded() -> list[Any]:
            return self.client.message_attempt.list_by_msg(self.uid, message).data

        return until(lambda: len(rows := recorded()) >= count and rows, show=recorded)

    def stats(self, endpoint: str) -> dict[str, int]:
        """The counts that are not zero."""
        stats = self.client.endpoint.get_stats(self.uid, endpoint)
        return {name: count for name in ("success", "pending", "sending", "fail") if (count := getattr(stats, name))}
