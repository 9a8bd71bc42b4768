"""`watchpost listen`."""

import json
import signal
from contextlib import contextmanager

import pytest
from cli_support import Cli
from harness.waiting import until
from standardwebhooks import Webhook
from watchpost_sdk import verify_webhook


@pytest.fixture
def sandbox(server, api):
    return server.client("acme", "test")


@contextmanager
def listening(client, receiver, *options):
    """Gives the line that it prints when it is ready, and the process."""
    with Cli(client).start("listen", "--forward-to", receiver.url, "--json", *options) as process:
        try:
            ready = process.stdout.readline()
            assert ready, process.stderr.read()
            yield json.loads(ready), process
            process.send_signal(signal.SIGINT)
            assert process.wait(15) == 0
        finally:
            process.kill()


def test_each_test_delivery_is_forwarded_once_and_signed(server, sandbox, receiver):
    with listening(sandbox, receiver, "--events", "invoice.*") as (ready, _):
        server.publish("live")
        events = [{"type": "invoice.paid", "workspace_id": "acme", "mode": "test", "data": n} for n in range(150)]
        for batch in (events[:100], events[100:]):
            server.admin.post("/v1/admin/events/batch", {"events": batch})
        receiver.request(150)
        server.publish(150, mode="test")
        receiver.request(151)
    bodies = [verify_webhook(r.body, r.headers["X-Webhook-Signature"], ready["secret"]) for r in receiver.requests]
    assert sorted(body["data"] for body in bodies) == list(range(151))
    assert Webhook(ready["secret"]).verify(receiver.requests[0].body, dict(receiver.requests[0].headers)) == bodies[0]
    assert sandbox.get("/v1/webhooks") == []
    with listening(sandbox, receiver) as (again, _):
        assert again["secret"] == ready["secret"]


def test_an_existing_endpoint_is_followed_from_now_or_replayed(server, sandbox, receiver):
    endpoint = sandbox.subscribe(receiver.url)
    sandbox.delivery(endpoint, event_id=server.publish("before", mode="test"))
    receiver.status = 500
    with listening(sandbox, receiver, "--endpoint", endpoint["id"], "--brand", "Acme") as (_, process):
        server.publish("after", mode="test")
        assert json.loads(process.stdout.readline())["http_status"] == 500
    assert receiver.request(1).headers["X-Acme-Endpoint"] == endpoint["id"]
    with listening(sandbox, receiver, "--endpoint", endpoint["id"], "--since", "10m"):
        until(lambda: len(receiver.requests) == 3)
    assert [json.loads(request.body)["data"] for request in receiver.requests] == ["after", "before", "after"]


def test_a_watchs_delivery_is_signed_under_its_own_id(server, sandbox, receiver):
    server.admin.put("/v1/admin/event-types/thing.changed", {"audience": "feed"})
    server.admin.patch("/v1/admin/workspaces/acme", {"plan": {"watch_item_limit": 1}})
    watch = sandbox.post("/v1/watches", {"items": [{"key": "k"}]})
    endpoint = sandbox.put(f"/v1/watches/{watch['id']}/webhook", {"url": receiver.url})
    with listening(sandbox, receiver, "--endpoint", endpoint["id"]):
        server.publish(type="thing.changed", workspace_id=None, subject={"keys": ["k"]}, mode="test")
        request = receiver.request(1)
    assert request.headers["webhook-id"] == json.loads(request.body)["id"] == request.headers["X-Webhook-Delivery"]


def test_a_live_key_is_refused(api, receiver):
    assert "test key" in Cli(api).error(2, "listen", "--forward-to", receiver.url)
