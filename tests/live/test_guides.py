"""Runs the `sh` blocks of the guides, as they are written, and checks what the guides say will happen."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import stripe
import svix.webhooks
from harness.waiting import until
from watchpost_sdk import verify_webhook

DOCS = Path(__file__).parents[2] / "docs"


def blocks(text, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S))


class Guide:
    """Runs one section at a time. Variables and functions carry over, as in the reader's shell."""

    def __init__(self, name, folder, environment):
        self.folder, self.environment, self.text = folder, environment, (DOCS / name).read_text()
        sections = (section.split("\n", 1) for section in self.text.split("\n## "))
        self.unrun = {title: script for title, text in sections if (script := blocks(text, "sh"))}
        (folder / "state").touch()

    def run(self, title):
        """Returns the `result` of each answer that the section printed."""
        output, results, end = self.shell(self.unrun.pop(title)), [], 0
        while (start := output.find("{", end)) >= 0:
            answer, end = json.JSONDecoder().raw_decode(output, start)
            results.append(answer["result"])
        return results

    def variable(self, name):
        return self.shell(f'printf %s "${name}"')

    def shell(self, commands):
        script = f"set -aeuo pipefail\n. ./state\n{commands}\n{{ export -p; declare -f; }} > state"
        done = subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=60
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout


@pytest.fixture
def guide(request, server, receiver, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "watchpost").symlink_to(os.environ["WATCHPOST_BIN"])
    environment = {"WATCHPOST_URL": server.url, "WATCHPOST_KEY": server.admin.key, "RECEIVER": receiver.url}
    guide = Guide(request.param, tmp_path, environment | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"})
    yield guide
    assert not guide.unrun, "the guide has a section that no test runs"


@pytest.fixture
def customer(guide, receiver, server):
    """Where a first delivery leaves the reader of another page."""
    Guide("api.md", guide.folder, guide.environment).run("A first delivery")
    customer = server.client("kahvila")
    customer.delivery({"id": guide.variable("ENDPOINT")}, status="delivered")
    receiver.requests.clear()
    return customer


def verified(request, secret, header="X-Webhook-Signature"):
    return verify_webhook(request.body, request.headers[header], secret)


@pytest.mark.parametrize("guide", ["api.md"], indirect=True)
def test_api(guide, receiver):
    *_, event = guide.run("A first delivery")
    body = verified(receiver.request(1), guide.variable("SECRET"))
    assert (body["id"], body["data"]) == (event["id"], {"total": 120})
    [settings] = guide.run("Plans from Stripe")
    assert settings["stripe_prices"]["price_pro"].items() >= {"watch_item_limit": 500, "endpoint_limit": 50}.items()


@pytest.mark.parametrize("guide", ["outages.md"], indirect=True)
def test_outages(guide, customer, server, receiver):
    endpoint, receiver.status = {"id": guide.variable("ENDPOINT")}, 400
    server.publish("failed", workspace_id="kahvila")
    customer.delivery(endpoint, status="failed")
    [delivery] = guide.run("Read a failed delivery")
    assert [(row["http_status"], row["error_code"]) for row in delivery["attempt_history"]] == [(400, "http_error")]
    assert (guide.folder / "body.json").read_bytes() == receiver.request(1).body

    path = f"/v1/webhooks/{endpoint['id']}"
    until(lambda: customer.get(path)["cooldown_until"])
    assert guide.run("Incidents")[0]["status"] == "acknowledged"

    witness = customer.subscribe(receiver.url + "/witness")
    customer.delivery(endpoint, event_id=server.publish("held", workspace_id="kahvila"), status="pending")
    customer.delivery(witness, status="failed")
    customer.patch(path, {"enabled": False})
    customer.delivery(witness, event_id=server.publish("missed", workspace_id="kahvila"))
    receiver.status, receiver.requests = 200, []
    [job] = guide.run("Recover from an outage")
    enabled = customer.get(path)
    assert (enabled["status"], enabled["cooldown_until"]) == ("active", None)
    receiver.request(3)
    assert sorted(json.loads(request.body)["data"] for request in receiver.requests) == ["failed", "held", "missed"]
    until(lambda: customer.get(f"/v1/jobs/{job['job_id']}")["queued"] == 2)
    until(lambda: customer.get(path)["incident"]["status"] == "resolved")

    guide.run("Rotate a secret")
    server.publish("rotated", workspace_id="kahvila")
    assert verified(receiver.request(4), guide.variable("NEXT_SECRET"))["data"] == "rotated"


@pytest.mark.parametrize("guide", ["controls.md"], indirect=True)
def test_controls(guide, customer, server, receiver):
    assert guide.run("Headers")[0]["header_names"] == ["Authorization"]
    guide.run("Filters")
    assert guide.run("Rate limits")[0]["rate_limit_per_second"] == 20
    guide.shell("OLD_SECRET=whsec_b3VyIG9sZCBzZW5kZXIncyBzZWNyZXQh RECEIVER=$RECEIVER/moved")
    guide.run("Moving from another sender")
    server.admin.patch("/v1/admin/settings", {"header_brand": "Acme"})
    for total in (99, 100):
        server.publish({"total": total}, workspace_id="kahvila")

    receiver.request(3)
    filtered, *moved = sorted(receiver.requests, key=lambda request: request.path)
    assert (json.loads(filtered.body)["data"]["total"], filtered.headers["Authorization"]) == (
        100,
        "Bearer for-my-gateway",
    )
    secret = guide.variable("OLD_SECRET")
    for request in moved:
        svix.webhooks.Webhook(secret).verify(request.body, dict(request.headers))
        stripe.WebhookSignature.verify_header(request.body, request.headers["X-Acme-Signature"], secret, 300)


def test_the_example_filters_tell_events_apart(server, api, receiver):
    filters = blocks((DOCS / "controls.md").read_text(), "cel").splitlines()
    endpoints = [api.subscribe(receiver.url, filter=text) for text in filters]
    witness = api.subscribe(receiver.url)
    no = {"currency": "SEK", "lines": [{"sku": "tea-1"}], "draft": True, "reference": "x", "price": "250.00"}
    yes = {"currency": "PLN", "lines": [{"sku": "coffee-1"}], "reference": "RF18", "price": "249.99"}
    no |= {"login": "żaneta", "name": "R2D2", "city": "Lodz"}
    yes |= {"login": "zaneta_1", "name": "Żaneta Kos-Wójcik", "city": "ŁÓDŹ"}
    api.delivery(witness, event_id=server.publish(no), status="delivered")
    wanted = server.publish(yes)
    receiver.request(len(filters) + 2)
    for endpoint in endpoints:
        assert [row["event_id"] for row in api.get(f"/v1/webhook-deliveries?subscription_id={endpoint['id']}")] == [
            wanted
        ]
    assert filters


@pytest.mark.parametrize("guide", ["serve.md"], indirect=True)
def test_serve(guide, customer, server, receiver):
    guide.run("Health and metrics")
    served = re.findall(r"^# TYPE (\w+)", (guide.folder / "metrics.txt").read_text(), re.M)
    assert sorted(served) == sorted(re.findall(r"^\| `(watchpost_\w+)`", guide.text, re.M))
    options = re.findall(r"--[a-z-]+|WATCHPOST_[A-Z_]+", guide.shell("watchpost serve --help"))
    assert [option for option in options if f"`{option}" not in guide.text] == ["--help"]

    receiver.status = 503
    server.publish(workspace_id="kahvila")
    customer.delivery({"id": guide.variable("ENDPOINT")}, status="pending", attempts=1)
    guide.run("Rehearse an outage")
    receiver.request(2)


@pytest.mark.parametrize("guide", ["land-parcels.md"], indirect=True)
def test_land_parcels(guide, server, receiver):
    guide.run("Set up")
    [webhook] = guide.run("Watch")
    guide.run("Publish")

    receiver.request(3)
    bodies = [verified(request, webhook["secret"], "X-Landfeed-Signature") for request in receiver.requests]
    assert {body["type"]: (body["data"], [sorted(item) for item in body["matched"]]) for body in bodies} == {
        "mpzp.changed": ({"zone": "MW"}, [["id", "parcel_id"]]),
        "pog.changed": ({"stage": "draft"}, [["gmina_teryt", "id"]]),
        "flood.changed": ({"river": "Wisła"}, [["id"]]),
    }

    observer = server.workspace("observer", plan={"event_read_limit": None})
    until(lambda: len(observer.get("/v1/events")) == 4)
    *pages, usage = guide.run("Read the history")
    assert [[event["data"] for event in page] for page in pages] == [[{"zone": "MW"}]] * 2 + [[{"river": "Odra"}]]
    assert (usage["events_read"], usage["watch_items"]) == (3, 3)

    until(lambda: len(server.client("developer").get(f"/v1/watches/{webhook['watch_id']}/attempts")) == 3)
    watch, attempts = guide.run("Change a watch")
    assert (len(watch["items"]), [attempt["http_status"] for attempt in attempts]) == (4, [200] * 3)
    assert len(receiver.requests) == 3


@pytest.mark.parametrize("guide", ["prices.md"], indirect=True)
def test_prices(guide, receiver):
    guide.run("Set up")
    guide.run("Load a version")
    endpoint, watchlist = guide.run("Watch a price")
    assert (watchlist["current_price"], watchlist["armed"]) == ("279.00", True)

    [[watchlist]] = guide.run("Refresh the prices")
    assert (watchlist["current_price"], watchlist["armed"]) == ("249.99", False)
    alert = verified(receiver.request(1), endpoint["secret"])["data"]
    assert (alert["watchlist_id"], alert["price"], alert["target_price"]) == (watchlist["id"], "249.99", "250")
    assert alert["source"]["version"].startswith("tuesday-")

    guide.run("Follow every change")
    change = json.loads(receiver.request(2).body)
    assert (change["type"], change["data"]["price"]) == ("price.changed", "1199.00")
