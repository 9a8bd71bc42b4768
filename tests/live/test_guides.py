"""Runs the `sh` blocks of the two guides, as they are written, and checks what the guides say will happen."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import until
from watchpost_sdk import verify_webhook

DOCS = Path(__file__).parents[2] / "docs"


class Guide:
    """Runs one section at a time. Variables and functions carry over, as in the reader's shell."""

    def __init__(self, name, folder, environment):
        self.folder, self.environment = folder, environment
        sections = (section.split("\n", 1) for section in (DOCS / name).read_text().split("\n## "))
        scripts = {title: "".join(re.findall(r"^```sh\n(.*?)^```$", text, re.M | re.S)) for title, text in sections}
        self.unrun = {title: script for title, script in scripts.items() if script}
        (folder / "state").touch()

    def run(self, title):
        """Returns the `result` of each answer that the section printed."""
        script = f"set -aeuo pipefail\n. ./state\n{self.unrun.pop(title)}\n{{ export -p; declare -f; }} > state"
        done = subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=60
        )
        assert done.returncode == 0, done.stdout + done.stderr
        results, end = [], 0
        while (start := done.stdout.find("{", end)) >= 0:
            answer, end = json.JSONDecoder().raw_decode(done.stdout, start)
            results.append(answer["result"])
        return results


@pytest.fixture
def guide(request, server, receiver, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "watchpost").symlink_to(os.environ["WATCHPOST_BIN"])
    environment = {"WATCHPOST_URL": server.url, "WATCHPOST_KEY": server.admin.key, "RECEIVER": receiver.url}
    guide = Guide(request.param, tmp_path, environment | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"})
    yield guide
    assert not guide.unrun, "the guide has a section that no test runs"


@pytest.mark.parametrize("guide", ["land-parcels.md"], indirect=True)
def test_land_parcels(guide, server, receiver):
    guide.run("Set up")
    [webhook] = guide.run("Watch")
    guide.run("Publish")

    receiver.request(3)
    bodies = [verify_webhook(r.body, r.headers["X-Landfeed-Signature"], webhook["secret"]) for r in receiver.requests]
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
    request = receiver.request(1)
    alert = verify_webhook(request.body, request.headers["X-Webhook-Signature"], endpoint["secret"])["data"]
    assert (alert["watchlist_id"], alert["price"], alert["target_price"]) == (watchlist["id"], "249.99", "250")
    assert alert["source"]["version"].startswith("tuesday-")

    guide.run("Follow every change")
    change = json.loads(receiver.request(2).body)
    assert (change["type"], change["data"]["price"]) == ("price.changed", "1199.00")
