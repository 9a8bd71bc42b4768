"""The served OpenAPI document against the server that serves it: schemathesis, and a generated client."""

import hashlib
import hmac
import importlib
import itertools
import json
import random
import subprocess
import time
from collections import Counter

import hypothesis
import pytest
import requests
import schemathesis
from harness.client import Client
from harness.receiver import Receiver
from harness.server import Server
from harness.waiting import until
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
SEED = 1
STRIPE_SECRET = "whsec_stripe_secret_for_tests"
SQUARE = {"type": "Polygon", "coordinates": [[[21, 52], [21.1, 52], [21.1, 52.1], [21, 52.1], [21, 52]]]}


class Deployment:
    """Makes calls whose replies are held to the document, and remembers what they created."""

    def __init__(self, server, receiver):
        self.server, self.receiver = server, receiver
        config = {"generation": {"database": "none"}, "cache": {"enabled": False}}
        document = Client(server.http).call("GET", "/openapi.json").json
        self.schema = schemathesis.openapi.from_dict(document, config=schemathesis.Config.from_dict(config))
        self.session = requests.Session()
        self.session.trust_env = False
        self.api = Client(server.http)
        # A real value for each path parameter, by the segment before it.
        self.ids = {"event-types": "invoice.paid", "workspaces": "acme", "sources": "shops", "versions": "monday"}
        self.succeeded, self.good_bodies = set(), {}
        # For the operations that need one.
        self.good_queries = {}

    def real_parameters(self, path):
        pairs = itertools.pairwise(path.split("/"))
        return {name.strip("{}"): self.ids[parent] for parent, name in pairs if name.startswith("{")}

    def send(self, case, **headers):
        key = self.server.admin.key if case.path.startswith("/v1/admin/") else self.api.key
        headers["Authorization"] = f"Bearer {key}"
        reply = case.call(base_url=self.server.url, session=self.session, headers=headers)
        case.validate_response(reply, checks=CHECKS)
        if reply.status_code < 300:
            self.succeeded.add(case.operation.label)
        return reply

    def call(self, label, body=None, **headers):
        method, path = label.split()
        content = {} if body is None else {"body": body, "media_type": "application/json"}
        query = self.good_queries.get(label, {})
        case = self.schema[path][method].Case(path_parameters=self.real_parameters(path), query=query, **content)
        reply = self.send(case, **headers)
        assert reply.status_code < 300, f"{label}: {reply.text}"
        self.good_bodies[label] = body
        return reply.json().get("result") if reply.content else None

    def operations(self, method=""):
        labels = (operation.ok().label for operation in self.schema.get_all_operations())
        return [label for label in labels if label.startswith(method)]


def set_up_workspace(it):
    it.call("PATCH /v1/admin/settings", {"header_brand": "Acme", "keep_private_replies": True})
    event_type = {"audience": "workspace", "schema": {"type": "object"}, "examples": [{"amount": 2}]}
    it.call("PUT /v1/admin/event-types/{name}", event_type)
    it.server.admin.put("/v1/admin/event-types/flood.changed", {"audience": "feed"})
    it.call("POST /v1/admin/workspaces", {"id": "acme", "name": "Acme", "contact_email": "ops@acme.example"})
    unlimited = {"endpoint_limit": None, "watch_item_limit": None, "event_read_limit": None}
    it.call("PATCH /v1/admin/workspaces/{id}", {"plan": unlimited, "metadata": {"crm": "7"}})
    it.api = Client(it.server.http, it.call("POST /v1/admin/workspaces/{id}/keys", {"mode": "live"})["key"])
    key = {"scopes": ["publish", "read"], "name": "Billing", "expires_at": "2100-01-01T00:00:00Z"}
    it.ids["keys"] = it.call("POST /v1/admin/keys", key)["id"]
    it.call("POST /v1/admin/workspaces/{id}/portal-links", {})
    it.call("POST /v1/admin/repair")
    it.call("POST /v1/admin/reseal")
    event, now = {"type": "invoice.created"}, int(time.time())
    signature = hmac.new(STRIPE_SECRET.encode(), f"{now}.{json.dumps(event)}".encode(), hashlib.sha256).hexdigest()
    it.call("POST /v1/billing/stripe", event, **{"Stripe-Signature": f"t={now},v1={signature}"})


def fail_and_recover(it):
    controls = {"headers": {"X-Team": "billing"}, "filter": "event.data.amount > 0", "rate_limit_per_second": 100}
    controls |= {"keep_replies": True, "metadata": {"team": "billing"}}
    endpoint = it.call("POST /v1/webhooks", {"url": it.receiver.url, "events": ["invoice.*"], **controls})
    it.ids["webhooks"], it.receiver.status = endpoint["id"], 404
    event = {"type": "invoice.paid", "workspace_id": "acme", "data": {"amount": 1}, "tags": ["order:1"]}
    it.ids["events"] = it.call("POST /v1/admin/events", event)["id"]
    it.ids["webhook-deliveries"] = it.api.delivery(endpoint, status="failed")["id"]
    incident = until(lambda: it.call("GET /v1/webhooks/{id}")["incident"])
    it.call("POST /v1/webhooks/{id}/incidents/acknowledge", {"incident_id": incident["id"]})
    until(lambda: it.call("GET /v1/admin/incidents"))
    until(lambda: it.call("GET /v1/admin/failures")["endpoints"])
    assert it.call("GET /v1/webhook-deliveries/{id}/replies")
    attempt = it.receiver.request(1)
    signed = {name: value for name, value in attempt.headers.items() if "webhook" in name.lower()}
    it.call("POST /v1/doctor/sink", attempt.body, **signed)
    it.receiver.status = 200
    it.call("POST /v1/webhook-deliveries/{id}/retry")
    it.call("POST /v1/admin/events/batch", {"events": [event, {"type": "unknown", "data": 1}]})
    it.call("POST /v1/webhooks/{id}/test", {"confirm": True, "event_type": "invoice.paid"})
    it.call("PATCH /v1/webhooks/{id}", {"enabled": True, "description": "Billing"})
    recovery = {"since": endpoint["created_at"], "include": ["failed", "missed"], "confirm": True}
    it.call("POST /v1/webhooks/{id}/recover", recovery)
    replay = {"event_ids": [it.ids["events"], "evt_" + "0" * 23], "types": ["invoice.*"], "confirm": True}
    it.ids["jobs"] = it.call("POST /v1/webhooks/{id}/replay", replay)["job_id"]
    until(lambda: it.call("GET /v1/jobs/{id}")["skipped_by_reason"])
    it.call("POST /v1/webhooks/{id}/replay", {"since": endpoint["created_at"], "confirm": True})
    it.api.subscribe(it.receiver.url, "order.*")
    assert it.call("GET /v1/admin/events/{id}")["unreached"]
    it.good_queries["GET /v1/admin/events"] = {"workspace_id": "acme"}
    for ending, confirmation in [("cancel", {}), ("activate", {"confirm": True})]:
        rotation = {"rotation_id": it.call("POST /v1/webhooks/{id}/secret-rotation")["rotation_id"]}
        it.call(f"POST /v1/webhooks/{{id}}/secret-rotation/{ending}", rotation | confirmation)


def watch_places_and_prices(it):
    items = [{"polygon": SQUARE}, {"parcel_id": "146510_8.0502.1/3"}, {"gmina_teryt": "146501_1"}]
    it.ids["watches"] = it.call("POST /v1/watches", {"items": items})["id"]
    it.call("PATCH /v1/watches/{id}", {"add_items": [{"key": "vistula", "types": ["flood.changed"]}]})
    webhook = it.call("PUT /v1/watches/{id}/webhook", {"url": it.receiver.url})
    it.call("POST /v1/watches/{id}/webhook/rotate")
    subject = {"geometry": SQUARE, "keys": ["vistula"], "gmina_teryts": ["1465011"], "label": "Powiśle"}
    it.call("POST /v1/admin/events", {"type": "flood.changed", "subject": subject, "data": None})
    it.api.delivery(webhook, status="delivered")
    until(lambda: it.call("POST /v1/events/query", {"area": SQUARE}))
    version = "POST /v1/admin/sources/{id}/versions/{version}"
    prices = [{"canonical_product_id": "headphones", "price": "279.00", "currency": "EUR", "seller": "Valo"}]
    it.call(f"{version}/observations", {"observations": prices})
    it.call(f"{version}/activate", {"expires_at": "2100-01-01T00:00:00Z"})
    watchlist = {"canonical_product_id": "headphones", "condition": "target_price", "channel": "webhook"}
    it.ids["watchlists"] = it.call("POST /v1/watchlists", watchlist | {"target_price": 250})["id"]
    drop = watchlist | {"condition": "percent_drop", "percent": 10, "label": "Gift"}
    it.call("POST /v1/watchlists/batch", {"watchlists": [drop, drop | {"currency": "PLN"}]})
    it.call("PATCH /v1/watchlists/{id}", {"target_price": "249.90"})
    it.ids["versions"] = "tuesday"  # An active version takes no more prices.


def load_places_and_records(it):
    it.call("POST /v1/admin/places", {"places": [{"gmina_teryt": "1465011", "name": "Warszawa", "geometry": SQUARE}]})
    it.good_queries["GET /v1/admin/places"] = {"gmina_teryt": "1465011"}
    version = "POST /v1/admin/sources/{id}/versions/{version}"
    it.ids["sources"] = "zones"
    it.call(f"{version}/records", {"records": [{"id": "7", "subject": {"geometry": SQUARE}, "data": 1}]})
    activation = {"type": "flood.changed", "expires_at": "2100-01-01T00:00:00Z"}
    job = it.server.admin.post("/v1/admin/sources/zones/versions/tuesday/activate", activation)["job_id"]
    it.schema["/v1/jobs/{id}"]["GET"].Case(path_parameters={"id": job}).call_and_validate(
        it.server.url, it.session, {"Authorization": f"Bearer {it.server.admin.key}"}, checks=CHECKS
    )
    it.ids["versions"] = "wednesday"
    it.call("POST /v1/events/count", {"watch_id": it.ids["watches"], "occurred_since": "2026-01-01"})
    it.good_queries["GET /v1/webhooks/{id}/explain"] = {"event_id": it.call("GET /v1/events")[0]["id"]}


@pytest.fixture
def deployment(tmp_path, monkeypatch):
    """A server with one of everything."""
    monkeypatch.setenv("WATCHPOST_STRIPE_SECRET", STRIPE_SECRET)
    monkeypatch.chdir(tmp_path)  # Hypothesis keeps its caches in the working folder.
    with Server(tmp_path / "data", "--log", "error") as server, Receiver() as receiver:
        deployment = Deployment(server, receiver)
        for story in (set_up_workspace, fail_and_recover, watch_places_and_prices, load_places_and_records):
            story(deployment)
        server.advance(60)
        until(lambda: deployment.call("GET /v1/webhook-metrics")["series"])
        yield deployment


def test_every_operation_succeeds_with_a_reply_that_the_document_describes(deployment):
    for label in deployment.operations("GET"):
        deployment.call(label)
    deployment.call("DELETE /v1/admin/events/{id}/payload")
    assert deployment.call("GET /v1/admin/events/{id}")["payload_erased_at"]
    deployment.call("DELETE /v1/admin/event-types/{name}")
    assert deployment.call("GET /v1/event-types/{name}")["retired_at"]
    deployment.call("DELETE /v1/admin/keys/{key_id}")
    deployment.call("DELETE /v1/watches/{id}/webhook")
    for things in ("watches", "watchlists", "webhooks"):
        deployment.call(f"DELETE /v1/{things}/{{id}}")
    deployment.ids["keys"] = deployment.call("GET /v1/admin/workspaces/{id}/keys")[0]["id"]
    deployment.call("DELETE /v1/admin/workspaces/{id}/keys/{key_id}")
    deployment.call("DELETE /v1/admin/workspaces/{id}/portal-sessions")
    deployment.call("DELETE /v1/admin/workspaces/{id}")
    assert set(deployment.operations()) - deployment.succeeded == set()


def pinned(value, url, field=None):
    """The value with `url` in place of anything that the server might look up or dial."""
    match value:
        case dict():
            return {name: pinned(inner, url, name) for name, inner in value.items()}
        case list():
            return [pinned(inner, url) for inner in value]
        case str() if field == "url" or "//" in value:
            return url
        case bytes():
            return value.replace(b"/", b"")
    return value


def blend(good, generated, dice):
    """The good value with one generated field in it, at any depth."""
    match good, generated:
        case dict(), dict() if generated:
            name = dice.choice(list(generated))
            return good | {name: blend(good.get(name), generated[name], dice)}
        case [dict() as first, *_], [other, *_]:
            return [blend(first, other, dice)]
    return generated


def test_generated_requests_get_no_5xx_and_no_reply_outside_the_document(deployment):
    statuses, faults, dice = Counter(), {}, random.Random(SEED)

    def fuzz(operation, mode):
        @hypothesis.seed(SEED)
        @hypothesis.settings(
            max_examples=35 if operation.body else 20 if operation.query else 4,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(operation.as_strategy(mode))
        def attempt(case):
            # A wholly made-up request is refused at its first id or field, so most are good in all but one field.
            if dice.random() < 0.7:
                case.path_parameters, case.headers = deployment.real_parameters(case.path), {}
                case.query = blend(deployment.good_queries.get(operation.label, {}), case.query, dice)
                case.body = blend(deployment.good_bodies.get(operation.label), case.body, dice)
            case.body = pinned(case.body, deployment.receiver.url)
            try:
                statuses[deployment.send(case).status_code] += 1
            except schemathesis.core.failures.FailureGroup as failures:
                faults.setdefault(operation.label, failures.message)

        attempt()

    # What takes things away from the other operations goes last, the operator's at the very end.
    def turn(operation):
        method, is_admin = operation.method.upper(), operation.path.startswith("/v1/admin/")
        return is_admin, method == "DELETE", method == "PATCH", -len(operation.path)

    for operation in sorted((operation.ok() for operation in deployment.schema.get_all_operations()), key=turn):
        for mode in schemathesis.GenerationMode:
            fuzz(operation, mode)
    assert not faults, "\n\n".join(f"{label}\n{fault}" for label, fault in faults.items())
    assert all(statuses[status] > 20 for status in (200, 201, 400, 404)), statuses


def test_a_generated_client_subscribes_and_reads_a_delivery(server, api, receiver, tmp_path, monkeypatch):
    (tmp_path / "openapi.json").write_bytes(api.call("GET", "/openapi.json").body)
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    options = "--path openapi.json --config config.json --output-path generated --meta none --fail-on-warning"
    subprocess.run(["openapi-python-client", "generate", *options.split()], cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path)

    def module(name):
        return importlib.import_module(f"generated.{name}")

    client = module("client").AuthenticatedClient(server.url, token=api.key, httpx_args={"trust_env": False})
    subscription = module("models").NewSubscription(url=receiver.url, events=["invoice.paid"])
    endpoint = module("api.endpoints.create_subscription").sync(client=client, body=subscription).result
    assert endpoint.secret.startswith("whsec_")
    event_id = server.publish({"invoice": 7})
    api.delivery({"id": endpoint.id}, status="delivered")

    [listed] = module("api.deliveries.list_deliveries").sync(client=client, subscription_id=endpoint.id).result
    delivery = module("api.deliveries.get_delivery").sync(listed.id, client=client).result
    assert (delivery.event_id, delivery.status) == (event_id, "delivered")
    assert [attempt.http_status for attempt in delivery.attempt_history] == [200]
    refusal = module("api.deliveries.get_delivery").sync("wd_unknown", client=client)
    assert refusal.code == "not_found"
