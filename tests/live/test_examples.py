"""The example receivers and the e-mail bridge, behind a real server."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from harness.client import Client, Http
from harness.waiting import until
from processes import free_port
from support import BRIDGE, RECEIVERS, Mailbox, running, sql


@pytest.mark.parametrize("language", RECEIVERS)
def test_a_receiver_stores_a_delivery_once(server, api, receiver, tmp_path, language):
    port, database, secret = free_port(), tmp_path / "receiver.db", "one secret for both endpoints"
    with running(RECEIVERS[language], PORT=port, WEBHOOK_SECRET=secret, DATABASE=database):
        endpoint = api.subscribe(f"http://127.0.0.1:{port}/", secret=secret)
        api.subscribe(receiver.url, secret=secret)
        event_id = server.publish({"city": "Łódź"})
        api.delivery(endpoint, status="delivered", attempts=1)

        copy = receiver.request(1)
        signature = {"X-Webhook-Signature": copy.headers["X-Webhook-Signature"]}
        reply = Client(Http(f"http://127.0.0.1:{port}")).call("POST", "/", copy.body, signature)
        assert (reply.status, reply.body) == (200, b"duplicate")

    assert sql(database, "SELECT id FROM seen") == [(event_id,)]
    assert [json.loads(data) for (data,) in sql(database, "SELECT data FROM inbox")] == [{"city": "Łódź"}]


@pytest.fixture
def mailbox():
    with Mailbox() as mailbox:
        yield mailbox


@pytest.fixture
def operator(server):
    return server.client("operator")


@pytest.fixture
def bridge(operator, mailbox, tmp_path):
    """The running bridge's endpoint."""
    port = free_port()
    endpoint = operator.subscribe(f"http://127.0.0.1:{port}/", "email.requested")
    settings = {"PORT": port, "WEBHOOK_SECRET": endpoint["secret"], "DATABASE": tmp_path / "bridge.db"}
    with running(BRIDGE, **settings, **mailbox.bridge_settings):
        yield endpoint


def set_price(server, version, price):
    path = f"/v1/admin/sources/shops/versions/{version}"
    observation = {"canonical_product_id": "headphones", "price": price, "currency": "EUR"}
    server.admin.post(f"{path}/observations", {"observations": [observation]})
    job = server.admin.post(f"{path}/activate", {"expires_at": (datetime.now(UTC) + timedelta(days=1)).isoformat()})
    server.admin.wait_for_job(job)


def trigger_price_alert(server, api):
    set_price(server, "v1", "300")
    watchlist = {"canonical_product_id": "headphones", "condition": "target_price", "target_price": "250"}
    api.post("/v1/watchlists", {**watchlist, "channel": "email", "email": "buyer@example.com"})
    set_price(server, "v2", "249.95")


@pytest.mark.parametrize("failure", [{"RCPT": "451 4.3.0 Try later"}, {"DATA": Mailbox.LOSE_AND_DIE}], ids=str)
def test_a_price_alert_is_mailed_after_a_passing_smtp_failure(server, api, operator, bridge, mailbox, failure):
    mailbox.replies |= failure
    trigger_price_alert(server, api)
    operator.delivery(bridge, status="pending", attempts=1)
    server.advance(60)

    operator.delivery(bridge, status="delivered", attempts=2)
    assert mailbox.recipients == ["buyer@example.com"]
    assert mailbox.messages[0]["Subject"] == "headphones is now €249.95"


def test_a_refused_address_fails_at_once(server, api, operator, bridge, mailbox):
    mailbox.replies["RCPT"] = "550 5.1.1 No such user"
    trigger_price_alert(server, api)

    operator.delivery(bridge, status="failed", attempts=1)
    assert (mailbox.replies, mailbox.messages) == ({}, [])


def test_a_customer_is_mailed_when_an_incident_opens_and_ends(server, receiver, bridge, mailbox):
    api = server.workspace("acme", contact_email="ops@example.com")
    receiver.status = 410
    endpoint = api.subscribe(receiver.url)
    server.publish()
    until(lambda: mailbox.messages)
    receiver.status = 200
    api.post(f"/v1/webhooks/{endpoint['id']}/test", {"confirm": True})
    until(lambda: len(mailbox.messages) == 2)

    assert mailbox.recipients == ["ops@example.com"] * 2
    opened, resolved = mailbox.messages
    assert opened["Subject"] == f"Webhooks to {endpoint['id']} are failing"
    assert "http_error" in opened.get_content()
    assert resolved["Subject"] == f"Webhooks to {endpoint['id']} work again"
