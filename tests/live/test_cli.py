"""Managing a deployment from the command line."""

import json
import socket
import subprocess

import pytest
from cli_support import Cli, Relay, problem
from harness.client import Client, Http
from harness.waiting import until
from watchpost_sdk import verify_webhook


@pytest.fixture
def admin(server):
    return Cli(server.admin)


@pytest.fixture
def cli(api):
    return Cli(api)


def test_a_workspace_its_plan_and_its_keys(server, admin):
    admin.json("workspaces", "create", "Łódź Oy", "--id", "lodz", "--endpoint-limit", 3, "--contact-email", "a@b.test")
    plan = admin.json("plans", "set", "lodz", "--watch-item-limit", "unlimited", "--expires", "30d")
    assert (plan["endpoint_limit"], plan["watch_item_limit"], plan["expires_at"] is None) == (3, None, False)
    assert admin.json("plans", "set", "lodz", "--expires", "never", "--entitlements", "none") == plan | {
        "expires_at": None,
        "entitlements": [],
    }
    assert admin.json("workspaces", "update", "lodz", "--contact-email", "none")["contact_email"] is None
    assert "unlimited" in admin.text("usage") and "unlimited" in admin.text("plans", "show", "lodz")
    assert admin.text("workspaces", "portal-link", "lodz").startswith(f"{server.url}/dashboard/")

    key = admin.json("keys", "create", "--workspace", "lodz", "--test", "--scopes", "webhooks:read, events:read")
    assert (key["mode"], key["scopes"]) == ("test", ["webhooks:read", "events:read"])
    customer = Cli(Client(server.http, key["key"]))
    assert customer.json("usage")["workspace_id"] == "lodz"
    assert key["id"] in admin.text("keys", "list", "--workspace", "lodz")
    admin.run("keys", "revoke", key["id"], "--workspace", "lodz")
    assert "unauthorized" in customer.error(4, "usage")
    assert admin.json("keys", "create", "--operator", "--scopes", "publish")["scopes"] == ["publish"]

    assert "--yes" in admin.error(2, "workspaces", "delete", "lodz")
    admin.run("workspaces", "delete", "lodz", "--yes")
    admin.error(5, "workspaces", "show", "lodz")


def test_exit_codes_tell_failures_apart(admin, cli):
    assert "workspace_exists" in admin.error(1, "workspaces", "create", "Again", "--id", "acme")
    assert "WATCHPOST_KEY" in Cli(Client(admin.client.transport)).error(2, "usage")
    admin.error(2, "keys", "create")
    assert "missing.jsonl" in admin.error(3, "publish", "missing.jsonl")
    cli.error(4, "workspaces", "list")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        unreachable = Http(f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "WATCHPOST_URL" in Cli(Client(unreachable, "wp_live_x")).error(6, "usage")


def test_an_id_cannot_reach_another_route(admin, api):
    for key in ("..", ".\t.", "a/../..", "..\\"):
        assert "is not an id" in admin.error(2, "keys", "revoke", key, "--workspace", "acme")
    # API Gateway would decode these, and at a `?` it cuts the path short.
    for workspace in ("acme/keys", "acme?", "acme#", "acme%2Fkeys"):
        assert "is not an id" in admin.error(2, "workspaces", "show", workspace)
    assert admin.json("workspaces", "show", " acme ")["id"] == "acme"


def test_a_lost_answer_does_not_create_twice(server):
    def meddle(number, body, forward):
        reply = forward(body)
        return {1: None, 2: problem(503, "unavailable")}.get(number, reply)

    with Relay(server.admin, meddle) as relay:
        created = relay.cli.json("workspaces", "create", "Once")
    assert [row["id"] for row in server.admin.get("/v1/admin/workspaces") if row["name"] == "Once"] == [created["id"]]


def test_lists_follow_pages(server, admin):
    for number in range(105):
        server.admin.post("/v1/admin/workspaces", {"name": f"w{number}"})
    out, errors = admin.run("workspaces", "list")
    assert (len(out.splitlines()), "--all" in errors) == (1 + 25, True)
    assert len(admin.json("workspaces", "list", "--limit", 102)) == 102
    assert {row["name"] for row in admin.json("workspaces", "list", "--all")} >= {f"w{n}" for n in range(105)}


def test_a_customers_text_cannot_drive_the_terminal(api, cli, receiver):
    description = "a\x1b[2J\x9b\u202e\nstatus  forged"
    endpoint = api.subscribe(receiver.url, description=description)
    for out in [cli.text("endpoints", "show", endpoint["id"], *flag) for flag in ([], ["--json"])]:
        assert "forged" in out and not any(active in out for active in ["\x1b", "\x9b", "\u202e", "\nstatus  forged"])
    assert cli.json("endpoints", "show", endpoint["id"])["description"] == description


def test_headers_a_filter_a_rate_limit_and_an_imported_secret(server, cli, receiver, tmp_path):
    secret = "a secret from another sender"
    (tmp_path / "headers").write_text("\ufeffAuthorization: Bearer a:b\r\n\r\n")
    controls = ["-H", f"@{tmp_path / 'headers'}", "-H", "X-Team: red", "--filter", "event.data > 5", "--rate-limit", 9]
    create = ["endpoints", "create", receiver.url, "--events", "invoice.*", "--secret-file", "-"]
    endpoint = cli.json(*create, *controls, stdin=secret + "\n")
    assert endpoint["rate_limit_per_second"] == 9
    server.publish(1)
    server.publish(7)
    request = receiver.request(1)
    assert verify_webhook(request.body, request.headers["X-Webhook-Signature"], secret)["data"] == 7
    assert (request.headers["Authorization"], request.headers["X-Team"]) == ("Bearer a:b", "red")

    assert "hunter2" not in cli.error(2, "endpoints", "update", endpoint["id"], "-H", "hunter2")
    assert "cancels" in cli.error(2, "endpoints", "update", endpoint["id"], "--no-filter")
    bare = cli.json("endpoints", "update", endpoint["id"], "--no-headers", "--no-filter", "--no-rate-limit", "--yes")
    assert (bare["header_names"], bare["filter"], bare["rate_limit_per_second"]) == ([], None, None)


def test_a_failure_is_inspected_acknowledged_and_retried(server, api, cli, receiver):
    receiver.status = 400
    endpoint = api.subscribe(receiver.url)
    server.publish({"city": "Łódź"})
    failed = api.delivery(endpoint, status="failed")["id"]
    assert failed in cli.text("deliveries", "list", "--status", "failed", "--endpoint", endpoint["id"])
    assert cli.json("deliveries", "list", "--status", "delivered") == []
    assert cli.text("deliveries", "show", failed).splitlines()[-1].split()[2:4] == ["400", "http_error"]
    assert cli.text("deliveries", "payload", failed).encode() == receiver.request(1).body

    until(lambda: cli.json("endpoints", "incidents", endpoint["id"]))
    cli.run("endpoints", "acknowledge", endpoint["id"])
    assert "acknowledged" in cli.text("endpoints", "list")
    receiver.status = 200
    cli.run("endpoints", "resume", endpoint["id"])
    cli.run("deliveries", "retry", failed)
    api.delivery(endpoint, id=failed, status="delivered")
    server.advance(61)
    until(lambda: cli.json("deliveries", "metrics", "--endpoint", endpoint["id"])["by_status"].get("delivered") == 1)


def test_rotation_in_stages(api, cli, receiver):
    endpoint = api.subscribe(receiver.url)["id"]
    cli.run("endpoints", "rotate", endpoint, "--cancel", cli.json("endpoints", "rotate", endpoint)["rotation_id"])
    staged = cli.json("endpoints", "rotate", endpoint)
    cli.run("endpoints", "rotate", endpoint, "--activate", staged["rotation_id"])
    cli.run("endpoints", "test", endpoint)
    request = receiver.request(1)
    assert verify_webhook(request.body, request.headers["X-Webhook-Signature"], staged["secret"])["data"]["test"]
    assert "rate_limited" in cli.error(6, "endpoints", "test", endpoint)
    cli.run("endpoints", "delete", endpoint, "--yes")
    assert cli.json("endpoints", "list") == []


def test_recover_waits_for_its_job(server, api, cli, receiver):
    endpoint, witness = api.subscribe(receiver.url)["id"], api.subscribe(receiver.url + "/witness")
    cli.run("endpoints", "pause", endpoint)
    for number in range(3):
        api.delivery(witness, event_id=server.publish(number), status="delivered")
    cli.run("endpoints", "resume", endpoint)
    job = cli.json("endpoints", "recover", endpoint, "--since", "1h")
    assert (job["status"], job["queued"]) == ("done", 3)
    assert cli.json("jobs", "show", job["id"]) == job
    receiver.request(6)


@pytest.mark.parametrize("command", ["repair", "reseal"])
def test_the_operators_jobs(admin, command):
    assert admin.json(command)["status"] == "done"
    assert admin.json("jobs", "wait", admin.json(command, "--no-wait")["id"])["status"] == "done"


def test_a_watch(server, admin, receiver, tmp_path):
    admin.run("apply", "land-parcels")
    server.admin.put("/v1/admin/event-types/river.changed", {"audience": "feed", "subject_fields": ["keys"]})
    cli = Cli(server.workspace("builder", plan={"watch_item_limit": 5}))
    area = tmp_path / "area.geojson"
    area.write_text(json.dumps({"type": "Polygon", "coordinates": [[[21, 52], [22, 52], [22, 53]]]}))
    watch = cli.json("watches", "create", "--gmina", "0602062", "--polygon", area, "--types", "flood.changed")
    cli.run("watches", "remove", watch["id"], next(item["id"] for item in watch["items"] if "gmina_teryt" in item))
    out = cli.text("watches", "add", watch["id"], "--key", "river:1")
    assert "river:1" in out and "21.0, 52.0, 22.0, 53.0" in out and "0602062" not in out
    cli.run("watches", "add", watch["id"], "--gmina", "0602062", "--label", "Łąka\u202e")
    out = cli.text("watches", "rename", watch["id"], "Our sites")
    assert "Our sites" in out and "Łąka\\u202e" in out and "river.changed" in out
    assert "has no webhook" in cli.error(1, "watches", "explain", watch["id"], "evt_1")
    assert cli.json("watches", "webhook", watch["id"], receiver.url, "--rate-limit", 2)["rate_limit_per_second"] == 2
    assert "cancels" in cli.error(2, "watches", "webhook", watch["id"], receiver.url + "/other")
    assert cli.text("watches", "list").split()[-1] == receiver.url
    cli.run("watches", "delete", watch["id"], "--yes")
    assert cli.json("watches", "list") == []


def test_usage_shows_a_suspension_and_takes_a_month(server, admin):
    cli = Cli(server.workspace("lapsed", plan={"watch_item_limit": 1}))
    admin.run("plans", "set", "lapsed", "--expires", "1m")
    server.advance(300)
    assert "plan_expired" in cli.text("usage")
    for client in (cli, admin):
        assert "period" in client.error(1, "usage", "--period", "1999-01")


def test_presets_apply_again_and_keep_other_settings(admin):
    admin.run("settings", "set", "retention.history_days=30", "retention.delivery_days=9", "header_brand=Old")
    for preset in ["land-parcels", "prices", "land-parcels"]:
        admin.run("apply", preset)
    settings = admin.json("settings", "show")
    assert (settings["header_brand"], settings["retention"]) == ("Landfeed", {"history_days": 30, "delivery_days": 9})
    feed = [row for row in admin.json("event-types") if row["audience"] == "feed"]
    assert len(feed) == 7 + 2 + 1
    assert [row["name"] for row in feed if row["schema"] and not row["has_producer"]] == [
        "gunb_permit",
        "plan_general_adopted",
    ]


def test_a_number_that_would_be_rounded_is_not_applied(admin, tmp_path):
    path = tmp_path / "setup.json"
    document = '{"event_types": {"a.b": {"audience": "workspace",\n"schema": {"enum": [%s]}}}}'
    for number in ["12345678901234567890123", "-9223372036854775809", "0.12345678901234567890123"]:
        path.write_text(document % number)
        assert f"line 2: the number {number} cannot be kept exactly" in admin.error(3, "apply", path)
    path.write_text(document % r'18446744073709551615, 19.990, 1E+30, true, "\\", "\" 12345678901234567890123"')
    assert admin.json("apply", path)["event_types"] == ["a.b"]


def test_a_slip_in_a_document_changes_nothing(admin, tmp_path):
    path = tmp_path / "setup.json"
    path.write_text('{"settings": {"header_brand": "Acme"},\n"event_types": {"a.b": {"audiense": "feed"}}}')
    error = admin.error(3, "apply", path)
    assert "audiense" in error and "line 2" in error
    assert admin.json("settings", "show")["header_brand"] is None
    assert "land-parcels" in admin.error(3, "apply", "land-parcel")
    path.write_text(path.read_text().replace("audiense", "audience"), encoding="utf-16")
    assert admin.json("apply", path)["event_types"] == ["a.b"]


def test_completions_are_a_script_that_knows_the_commands(admin):
    script = admin.text("completions", "bash")
    assert "--forward-to" in script and "--allow-receiver" in script
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
