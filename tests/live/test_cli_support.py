"""Looking after customers from the command line: acting for them, the event log, replays and health."""

import json
from datetime import datetime, timedelta, timezone

import pytest
from cli_support import Cli
from harness.client import Client
from harness.waiting import until


@pytest.fixture
def admin(server):
    return Cli(server.admin)


def ids(rows, field="id"):
    return [row[field] for row in rows]


def test_the_operator_acts_for_a_workspace_and_a_reader_only_looks(server, admin, api, receiver):
    create = ["endpoints", "create", receiver.url, "--events", "invoice.*", "--metadata", "crm=a=1"]
    assert "add --workspace" in admin.error(4, *create)
    live = admin.json(*create, "--workspace", "acme")["id"]
    in_test_mode = admin.json(*create, "--workspace", " acme ", "--test")["id"]
    assert [(row["id"], row["metadata"]) for row in api.get("/v1/webhooks")] == [(live, {"crm": "a=1"})]
    assert "operator's key" in Cli(api).error(2, "endpoints", "list", "--workspace", "acme")
    assert '"Acme"' in admin.error(5, "endpoints", "list", "--workspace", "Acme")

    key = admin.json("keys", "create", "--operator", "--scopes", "read", "--name", "Night shift", "--expires", "1h")
    reader = Cli(Client(server.http, key["key"]))
    assert "Night shift" in reader.text("keys", "list", "--operator")
    assert ids(reader.json("endpoints", "list", "--workspace", "acme", "--test")) == [in_test_mode]
    assert "scope admin" in reader.error(4, "endpoints", "pause", live, "--workspace", "acme")
    newest = reader.json("audit", "--workspace", "acme", "--limit", 2)
    assert [(row["target_id"], row["mode"]) for row in newest] == [(in_test_mode, "test"), (live, "live")]
    server.advance(3601)
    reader.error(4, "audit")


def test_events_and_deliveries_are_found_by_tag_type_and_time(server, admin, api, receiver):
    server.admin.put("/v1/admin/event-types/order.shipped", {"audience": "workspace"})
    endpoint = api.subscribe(receiver.url, "*")
    first = server.publish(tags=["order:1", "Łódź & co+"], dedupe_key="first")
    second = server.publish(type="order.shipped", tags=["order:1"])
    api.delivery(endpoint, event_id=first)
    accepted = datetime.fromisoformat(api.delivery(endpoint, event_id=second)["created_at"])
    in_helsinki = accepted.astimezone(timezone(timedelta(hours=2))).isoformat()
    until(lambda: len(server.admin.get("/v1/admin/events?workspace_id=acme&tag=order:1")) == 2)

    for options, expected in [
        (["--tag", "order:1"], [second, first]),
        (["--tag", "Łódź & co+"], [first]),
        (["--tag", "order:1", "--type", "order.*"], [second]),
        (["--since", in_helsinki], [second]),
        (["--since", "1h", "--until", accepted.date()], [second, first]),
        (["--since", accepted.date() + timedelta(days=1)], []),
    ]:
        assert ids(admin.json("log", "list", "--workspace", "acme", *options)) == expected, options
        assert ids(admin.json("deliveries", "list", "--workspace", "acme", *options), "event_id") == expected, options
    assert first in admin.text("log", "list", "--workspace", "acme", "--dedupe-key", "first")
    # The + is not encoded, as when someone types it for curl.
    assert ids(server.admin.get(f"/v1/admin/events?workspace_id=acme&since={in_helsinki}")) == [second]
    assert ids(api.get(f"/v1/webhook-deliveries?since={in_helsinki}"), "event_id") == [second]
    assert "2026-03-01" in admin.error(2, "log", "list", "--workspace", "acme", "--since", "1.3.2026")


def test_a_story_keeps_the_data_as_it_was_and_takes_an_id_as_it_is_pasted(server, admin, api, receiver):
    data = '{\n\t"serial": 12345678901234567890123,\r\n\t"city": "Łódź  "\n}'
    endpoint = api.subscribe(receiver.url)
    body = f'{{"type": "invoice.paid", "workspace_id": "acme", "data": {data}}}'
    event = server.admin.post("/v1/admin/events", body.encode())["id"]
    delivery = api.delivery(endpoint, status="delivered")["id"]
    late = api.subscribe(receiver.url)["id"]

    for pasted in (f" {event}\n", f'"{event}",', f"{event}.", event.upper()):
        assert admin.json("log", "show", pasted)["data"] == json.loads(data)
    out = admin.text("log", "show", event)
    assert '{"serial":12345678901234567890123,"city":"Łódź  "}' in out
    assert delivery in out and f"{late}  before_creation" in out
    assert admin.json("log", "show", delivery)["id"] == event
    assert "starts with evt_" in admin.error(2, "log", "show", late)
    assert "starts with wd_" in Cli(api).error(2, "deliveries", "show", event)
    assert Cli(api).json("deliveries", "replies", f"`{delivery}`") == []

    assert "--yes" in admin.error(2, "log", "erase", event)
    assert admin.json("log", "show", event)["payload_erased_at"] is None


def test_a_replay_sends_what_is_older_than_the_endpoint_and_says_what_it_skipped(server, admin, api, receiver):
    wanted, filtered, erased = (server.publish(total) for total in (100, 1, 100))
    logged = until(lambda: server.admin.get("/v1/admin/events?workspace_id=acme")[2:])
    day = logged[0]["accepted_at"][:10]
    admin.run("log", "erase", erased, "--yes")
    endpoint = api.subscribe(receiver.url, filter="event.data >= 100")["id"]
    cli = Cli(api)

    for selection in (["--since", day], ["--event", f"{wanted}, {filtered}", "--event", erased]):
        job = cli.json("endpoints", "replay", endpoint, *selection)
        assert (job["queued"], job["skipped_by_reason"]) == (1, {"filtered_out": 1, "payload_erased": 1})
    assert [request.json["id"] for request in receiver.received(2)] == [wanted, wanted]
    for mistyped in ("invoice.payed", "invoices.*"):
        assert "unknown_event_type" in cli.error(1, "endpoints", "replay", endpoint, "--since", day, "--type", mistyped)
    assert "--since" in cli.error(2, "endpoints", "replay", endpoint)
    assert cli.json("endpoints", "recover", endpoint, "--since", day, "--until", "2999-01-01")["queued"] == 0


def test_health_counts_the_incident_and_the_backlog(server, admin, api, receiver):
    receiver.status = 404
    endpoint = api.subscribe(receiver.url)
    api.delivery(endpoint, event_id=server.publish(), status="failed")
    until(lambda: server.admin.get("/v1/admin/incidents"))
    api.delivery(endpoint, event_id=server.publish(), status="pending")

    def has_been_counted():
        server.advance(60)
        return server.admin.get("/v1/admin/health")["waiting"]["count"]

    until(has_been_counted, pause=0.2)
    rows = [" ".join(line.split()) for line in admin.text("health").splitlines()]
    for figure in ("Open incidents 1 ", "Waiting for an endpoint 1 ", "Given up, last hour 1 ", "Last day "):
        assert any(row.startswith(figure) for row in rows), rows
    assert admin.json("health")["incidents"]["count"] == 1
