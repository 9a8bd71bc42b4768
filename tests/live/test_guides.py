"""Runs the `sh` blocks of the guides, as they are written, and checks what the guides say will happen."""

import email
import email.policy
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import stripe
import svix.webhooks
from harness.client import Client, Http
from harness.listener import Listener
from harness.waiting import until
from processes import is_listening
from support import sql
from svix_source import TOKEN, Source
from watchpost_sdk import verify_webhook

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
# The ports that getting-started.md names. tests/live/run gives the tests a network of their own, where both are free.
SERVER_PORT = 8080
RECEIVER_PORT = 8000
# Those of prices.md.
BRIDGE_PORT = 8001
SMTP_PORT = 8025


def blocks(text, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S))


class Guide:
    """Runs one section at a time. Variables and functions carry over, as in the reader's shell."""

    def __init__(self, text, folder, environment):
        self.text = text
        self.folder = folder
        self.environment = environment
        sections = (section.split("\n", 1) for section in text.split("\n## "))
        self.unrun = {title: script for title, body in sections if (script := blocks(body, "sh"))}
        self.background_groups = []
        (folder / "state").touch()

    def output(self, title):
        """Returns what the section printed."""
        return self.shell(self.unrun.pop(title))

    def run(self, title):
        """Returns the `result` of each answer that the section printed."""
        output = self.output(title)
        results = []
        end = 0
        while (start := output.find("{", end)) >= 0:
            answer, end = json.JSONDecoder().raw_decode(output, start)
            results.append(answer["result"])
        return results

    def variable(self, name):
        return self.shell(f'printf %s "${name}"')

    def shell(self, commands):
        script = f"set -aeuo pipefail\n. ./state\n{commands}\n{{ export -p; declare -f; }} > state"
        process = subprocess.Popen(
            ["bash", "-c", script],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        if " &\n" in commands:
            self.background_groups.append(process.pid)
        try:
            stdout, stderr = process.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        assert process.returncode == 0, stdout + stderr
        return stdout

    def kill_background(self):
        for group in self.background_groups:
            with suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)


@pytest.fixture
def installed(tmp_path):
    """The environment of a reader who has `watchpost` on their PATH."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "watchpost").symlink_to(os.environ["WATCHPOST_BIN"])
    return {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}


@pytest.fixture
def getting_started(installed, tmp_path):
    """The first page as a new reader meets it: in a checkout, with its two scripts saved, and nothing running."""
    assert not is_listening(SERVER_PORT) and not is_listening(RECEIVER_PORT), "use tests/live/run"
    guide = Guide((DOCS / "getting-started.md").read_text(), tmp_path, installed)
    (tmp_path / "sdk").symlink_to(ROOT / "sdk")
    (tmp_path / "publish.py").write_text(blocks(guide.text, "python"))
    (tmp_path / "publish.mjs").write_text(blocks(guide.text, "js"))
    yield guide
    guide.kill_background()


@pytest.fixture
def guide(request, server, receiver, installed, tmp_path):
    """A page that continues from getting-started.md, with the test's own server and receiver."""
    environment = installed | {"WATCHPOST_URL": server.url, "WATCHPOST_KEY": server.admin.key}
    text = (DOCS / "getting-started.md").read_text().replace(f"http://127.0.0.1:{RECEIVER_PORT}/", receiver.url)
    first_page = Guide(text, tmp_path, environment)
    for title in ("Define two shortcuts", "Create a customer's workspace", "Create an endpoint"):
        first_page.run(title)

    guide = Guide((DOCS / request.param).read_text(), tmp_path, environment)
    (tmp_path / "sdk").symlink_to(ROOT / "sdk")
    yield guide
    guide.kill_background()
    assert not guide.unrun, "the guide has a section that no test runs"


@pytest.fixture
def customer(guide, server):
    """A client of the workspace that getting-started.md creates."""
    return server.client("acme")


def verified(request, secret, header="X-Webhook-Signature"):
    return verify_webhook(request.body, request.headers[header], secret)


def test_getting_started(getting_started):
    guide = getting_started
    # The binary under test stands in for the one that this command would build.
    assert guide.unrun.pop("Install") == "cargo install --locked --path infra/cli\n"
    assert guide.output("Start a server").strip() == "ok"
    for title in ("Define two shortcuts", "Register an event type", "Create a customer's workspace"):
        guide.run(title)
    guide.run("Create an endpoint")
    guide.run("Start a receiver")
    until(lambda: is_listening(RECEIVER_PORT))

    guide.run("Publish an event")
    http = Http(guide.variable("WATCHPOST_URL"))
    customer = Client(http, guide.variable("CUSTOMER_KEY"))
    endpoint = {"id": guide.variable("ENDPOINT")}
    customer.delivery(endpoint, status="delivered")
    [[delivery]] = guide.run("See the delivery")
    assert (delivery["status"], len(delivery["attempt_history"])) == ("delivered", 1)
    assert (guide.folder / "receiver.log").read_text().endswith("200 handled\n")

    event_ids = guide.output("Publish from your application").split()
    assert guide.shell("python3 publish.py && node publish.mjs").split() == event_ids
    for event_id in event_ids:
        customer.delivery(endpoint, event_id=event_id, status="delivered")
    inbox = sql(guide.folder / "receiver.db", "SELECT data FROM inbox")
    assert sorted(json.loads(data).get("invoice", "") for (data,) in inbox) == ["", "in_1001", "in_1002"]

    link = guide.output("Give the customer their dashboard").strip()
    assert Client(http).call("GET", link.removeprefix(http.url)).status == 200

    guide.run("Stop")
    until(lambda: not is_listening(SERVER_PORT) and not is_listening(RECEIVER_PORT))
    assert not guide.unrun, "the guide has a section that no test runs"


class UnreliableProxy(BaseHTTPRequestHandler):
    """Loses the server's answer to the first try, refuses the second for three seconds, and passes on the rest."""

    def __init__(self, server, tries, *arguments):
        self.watchpost = server
        self.tries = tries
        super().__init__(*arguments)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.tries.append(time.monotonic())
        if len(self.tries) == 2:
            self.answer(503, b"", {"Retry-After": "3"})
            return
        reply = self.watchpost.http.send("POST", self.path, dict(self.headers), body)
        if len(self.tries) > 1:
            self.answer(reply.status, reply.body, {})

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


PUBLISHING_SCRIPTS = ["python3 publish.py", "node publish.mjs"]


@pytest.mark.parametrize("script", PUBLISHING_SCRIPTS)
def test_the_publishing_code_retries_and_publishes_once(getting_started, server, api, receiver, script):
    endpoint = api.subscribe(receiver.url)
    tries = []
    with Listener(partial(UnreliableProxy, server, tries)) as proxy:
        event_id = getting_started.shell(f"WATCHPOST_URL={proxy.url} PUBLISH_KEY={server.admin.key} {script}").strip()

    _, refused, confirmed = tries
    assert confirmed - refused >= 3
    api.delivery(endpoint, event_id=event_id, status="delivered")
    assert [delivery["event_id"] for delivery in api.get("/v1/webhook-deliveries")] == [event_id]


@pytest.mark.parametrize("script", PUBLISHING_SCRIPTS)
def test_the_publishing_code_does_not_retry_a_refusal(getting_started, receiver, script):
    receiver.status = 400
    output = getting_started.shell(f"! WATCHPOST_URL={receiver.url} PUBLISH_KEY=any {script} 2>&1")
    assert "Watchpost refused the event" in output
    assert len(receiver.requests) == 1


@pytest.mark.parametrize("guide", ["plans.md"], indirect=True)
def test_plans(guide):
    [settings] = guide.run("Setting plans from Stripe")
    assert settings["stripe_prices"]["price_pro"].items() >= {"watch_item_limit": 500, "endpoint_limit": 50}.items()


@pytest.mark.parametrize("guide", ["watches.md"], indirect=True)
def test_watches(guide, receiver):
    *_, event = guide.run("An example")
    body = verified(receiver.request(1), guide.variable("SECRET"))
    shown = json.loads(blocks(guide.text, "json"))
    assert body.keys() == shown.keys()
    assert (body["event_id"], body["data"]) == (event["id"], shown["data"])
    assert [item["key"] for item in body["matched"]] == ["company:1234"]


@pytest.mark.parametrize("guide", ["snapshots.md"], indirect=True)
def test_snapshots(guide, receiver):
    Guide((DOCS / "watches.md").read_text(), guide.folder, guide.environment).run("An example")
    receiver.request(1)
    guide.run("An example")
    assert verified(receiver.request(2), guide.variable("SECRET"))["data"] == json.loads(blocks(guide.text, "json"))


@pytest.mark.parametrize("guide", ["outages.md"], indirect=True)
def test_outages(guide, customer, server, receiver):
    endpoint, receiver.status = {"id": guide.variable("ENDPOINT")}, 400
    server.publish("failed")
    customer.delivery(endpoint, status="failed")
    [delivery] = guide.run("Read a failed delivery")
    assert [(row["http_status"], row["error_code"]) for row in delivery["attempt_history"]] == [(400, "http_error")]
    assert (guide.folder / "body.json").read_bytes() == receiver.request(1).body

    kept, replies = guide.run("Keep your receiver's replies")
    assert (kept["keep_replies"], replies) == (True, [])

    path = f"/v1/webhooks/{endpoint['id']}"
    until(lambda: customer.get(path)["cooldown_until"])
    assert guide.run("Incidents")[0]["status"] == "acknowledged"

    witness = customer.subscribe(receiver.url + "/witness")
    customer.delivery(endpoint, event_id=server.publish("held"), status="pending")
    customer.delivery(witness, status="failed")
    customer.patch(path, {"enabled": False})
    customer.delivery(witness, event_id=server.publish("missed"))
    receiver.status, receiver.requests = 200, []
    [job] = guide.run("Recover from an outage")
    enabled = customer.get(path)
    assert (enabled["status"], enabled["cooldown_until"]) == ("active", None)
    receiver.request(3)
    assert sorted(json.loads(request.body)["data"] for request in receiver.requests) == ["failed", "held", "missed"]
    until(lambda: customer.get(f"/v1/jobs/{job['job_id']}")["queued"] == 2)
    until(lambda: customer.get(path)["incident"]["status"] == "resolved")

    guide.run("Replay events")
    recovered, replayed = receiver.received(6)[:3], receiver.requests[3:]
    assert sorted(request.body for request in replayed) == sorted(request.body for request in recovered)

    guide.run("Rotate a secret")
    server.publish("rotated")
    assert verified(receiver.request(7), guide.variable("NEXT_SECRET"))["data"] == "rotated"


@pytest.mark.parametrize("guide", ["support.md"], indirect=True)
def test_support(guide, customer, server, receiver):
    endpoint = {"id": guide.variable("ENDPOINT")}
    bystander = server.publish("another order", tags=["order:99", "user:7"])
    customer.delivery(endpoint, status="delivered")
    shipping = customer.subscribe(receiver.hook().url, "order.*")
    receiver.status, receiver.reply = 400, b"currency is missing"
    guide.output("Before you need it")
    failed = customer.delivery(endpoint, status="failed")
    refused = receiver.request(2)
    until(lambda: server.admin.get("/v1/admin/events?workspace_id=acme&tag=order:1234"))
    until(lambda: server.admin.get("/v1/admin/incidents"))

    def answer(question):
        """What the section printed, with its columns one space apart."""
        return re.sub(" +", " ", guide.output(f'"{question}"'))

    story = answer("We never got the event for order 1234")
    assert f"{failed['id']} acme {endpoint['id']} failed 1 http_error" in story
    assert f"NOT SENT TO REASON DETAIL\n{shipping['id']} not_subscribed" in story
    failing = answer("Who is failing?")
    assert f"acme {endpoint['id']} 127.0.0.1 http_error 400" in failing
    assert f"1 acme {endpoint['id']} http_error 400" in failing
    assert "Attempt 1: HTTP 400\n currency is missing" in answer("Why the 400?")
    assert (guide.folder / "body.json").read_bytes() == refused.body

    receiver.status = 200
    assert "queued 1\n" in answer("Send it again")
    assert receiver.request(3).body == refused.body
    until(lambda: not server.admin.get("/v1/admin/incidents"))
    assert "queued 2\n" in answer("We lost last night's data")
    assert {request.json["id"] for request in receiver.received(5)[3:]} == {bystander, failed["event_id"]}

    [key] = server.admin.get("/v1/admin/keys")
    changes = answer("Who changed our endpoint?")
    assert f"endpoint.updated\toperator:{key['actor']}" in changes
    assert f"endpoint.updated {endpoint['id']} acme {key['actor']}" in changes

    # An event is kept for longer than its deliveries, and its tag must still find it.
    until(lambda: len(customer.get("/v1/webhook-deliveries?status=delivered")) == 4)
    server.advance(20 * 86400)
    recent = server.publish("their next order", tags=["user:42"])
    delivery = customer.delivery(endpoint, event_id=recent, status="delivered")
    until(lambda: len(server.admin.get("/v1/admin/events?workspace_id=acme&tag=user:42")) == 2)
    answer("Erase this person")
    events = (failed["event_id"], recent, bystander)
    assert [server.admin.get(f"/v1/admin/events/{it}")["data"] for it in events] == [None, None, "another order"]
    assert customer.call("GET", f"/v1/webhook-deliveries/{delivery['id']}/payload").status == 410


@pytest.mark.parametrize("guide", ["controls.md"], indirect=True)
def test_controls(guide, customer, server, receiver):
    assert guide.run("Headers")[0]["header_names"] == ["Authorization"]
    guide.run("Filters")
    assert guide.run("Rate limits")[0]["rate_limit_per_second"] == 20
    guide.shell("OLD_SECRET=whsec_b3VyIG9sZCBzZW5kZXIncyBzZWNyZXQh RECEIVER=$RECEIVER/moved")
    guide.run("Moving from another sender")
    server.admin.patch("/v1/admin/settings", {"header_brand": "Acme"})
    for total in (99, 100):
        server.publish({"total": total})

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


@pytest.mark.parametrize("guide", ["svix.md"], indirect=True)
def test_svix(guide, server, receiver):
    with Source() as source:
        moved = source.endpoint(source.application("shop"), receiver.url)
        guide.shell(f"SVIX_URL={source.url} SVIX_AUTH_TOKEN={TOKEN}")
        guide.output("Move from Svix")
    server.admin.call("POST", "/api/v1/app/shop/msg", {"eventType": "invoice.paid", "payload": {}})
    request = receiver.request(1)
    svix.webhooks.Webhook(source.answers[f"{moved}/secret"]["key"]).verify(request.body, dict(request.headers))

    (guide.folder / "send.py").write_text(blocks(guide.text, "python"))
    guide.shell(f"{sys.executable} send.py")
    assert receiver.request(2).json == {"invoice": "in_42"}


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
    assert "watchpost_store_bytes" in (guide.folder / "metrics.txt").read_text()
    options = re.findall(r"--[a-z-]+|WATCHPOST_[A-Z_]+", guide.shell("watchpost serve --help"))
    assert [option for option in options if f"`{option}" not in guide.text] == ["--help"]

    receiver.status = 503
    server.publish()
    customer.delivery({"id": guide.variable("ENDPOINT")}, status="pending", attempts=1)
    guide.run("Rehearse an outage")
    receiver.request(2)


@pytest.mark.parametrize("guide", ["monitoring.md"], indirect=True)
def test_monitoring(guide, customer, server, receiver):
    receiver.status = 400
    server.publish()
    until(lambda: server.admin.get("/v1/admin/incidents"))
    output = guide.output("Who is failing")
    assert guide.variable("ENDPOINT") in output and "Open incidents" in output
    fields = re.findall(r"`(\w+)`", "".join(re.findall(r"^\| (`[^|]+) \|", guide.text.split("\n## ")[1], re.M)))
    assert set(fields) <= server.admin.get("/v1/admin/health").keys()

    guide.run("Metrics")
    metrics = (guide.folder / "metrics.txt").read_text()
    served = re.findall(r"^# TYPE (\w+)", metrics, re.M)
    assert sorted(served) == sorted(re.findall(r"^\| `(watchpost_\w+)`", guide.text, re.M))
    selectors = re.findall(r"(watchpost_\w+)(?:\{(.*?)\})?", blocks(guide.text, "yaml"))
    assert selectors
    for name, matchers in selectors:
        wanted = [
            label + (f'="{value}"' if test == "=" else "=")
            for label, test, value in re.findall(r'(\w+)(=~|!=|=)"(.*?)"', matchers)
        ]
        series = re.findall(rf"^{name}[{{ ].*", metrics, re.M)
        assert any(all(label in line for label in wanted) for line in series), name


@pytest.mark.parametrize("guide", ["land-parcels.md"], indirect=True)
def test_land_parcels(guide, server, receiver):
    def alert(number):
        return verified(receiver.request(number), guide.variable("SECRET"), "X-Landfeed-Signature")

    guide.run("Set up")
    assert guide.output("Load the places") == "Loaded 1 place.\nLoaded 2 places.\n"
    [webhook] = guide.run("Watch")
    assert guide.output("Load two daily exports") == blocks(guide.text, "text")
    flood, shown = alert(1), json.loads(blocks(guide.text, "json"))
    shown["matched"][0]["id"] = flood["matched"][0]["id"]
    assert flood.items() >= shown.items()

    guide.run("Publish")
    assert {body["type"]: sorted(item["label"] for item in body["matched"]) for body in (alert(2), alert(3))} == {
        "wz.changed": ["The warehouse site"],
        "pog.changed": ["The general plan", "The meadow", "The warehouse site"],
    }

    observer = server.workspace("observer", plan={"event_read_limit": None})
    until(lambda: len(observer.get("/v1/events")) == 3)
    *pages, usage = guide.run("Read the history")
    assert [[event["type"] for event in page] for page in pages] == [["flood.changed"], ["wz.changed"]]
    assert len((guide.folder / "alerts.csv").read_text().splitlines()) == 1 + 3
    assert (usage["events_read"], usage["watch_items"]) == (5, 3)

    until(lambda: len(server.client("developer").get(f"/v1/watches/{webhook['watch_id']}/attempts")) == 3)
    watch, attempts = guide.run("Change a watch")
    assert (len(watch["items"]), [attempt["http_status"] for attempt in attempts]) == (4, [200] * 3)
    assert len(receiver.requests) == 3


@pytest.mark.parametrize("guide", ["prices.md"], indirect=True)
def test_prices(guide, receiver):
    guide.run("Set up")
    until(lambda: is_listening(BRIDGE_PORT) and is_listening(SMTP_PORT))
    guide.output("Load two shops")
    by_webhook, by_mail = guide.run("Watch a price")
    assert [(it["current_price"], it["armed"]) for it in (by_webhook, by_mail)] == [("279.00", True)] * 2

    assert "2 watchlists fired" in guide.output("Refresh a shop")
    alert = verified(receiver.request(1), guide.variable("SECRET"))["data"]
    shown = json.loads(blocks(guide.text, "json"))
    shown["source"]["version"] = alert["source"]["version"]
    assert alert == shown | {"watchlist_id": by_webhook["id"], "crossing_id": alert["crossing_id"]}

    printed = guide.folder / "mail.txt"
    until(lambda: "END MESSAGE" in printed.read_text())
    mail = email.message_from_string(printed.read_text().split("-\n", 1)[1].lstrip(), policy=email.policy.default)
    link = urlsplit(mail["List-Unsubscribe"].strip("<>"))
    for words in ("Headphones X2", "€243.90", "Audio Shop", "https://audio.example/x2", link.geturl()):
        assert words in mail.get_content()
    reader = Client(Http(f"{link.scheme}://{link.netloc}"))
    assert reader.call("POST", f"{link.path}?{link.query}", b"List-Unsubscribe=One-Click").status == 200
    assert guide.shell(f"customer /v1/watchlists/{by_mail['id']} | jq .result.enabled") == "false\n"

    guide.run("Follow every change")
    change = json.loads(receiver.request(2).body)
    assert (change["type"], change["data"]["after"]["total"]) == ("price.changed", "1208.90")
    assert (len(receiver.requests), printed.read_text().count("END MESSAGE")) == (2, 1)
