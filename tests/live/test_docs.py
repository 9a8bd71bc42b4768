"""The manual against the server: its routes, defaults and links."""

import json
import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
API = (DOCS / "api.md").read_text()


def test_every_route_that_the_manual_names_exists(server):
    paths = server.admin.call("GET", "/openapi.json").json["paths"]
    served = {(method.upper(), path) for path, methods in paths.items() for method in methods}
    manual = API + (DOCS / "outages.md").read_text() + (DOCS / "controls.md").read_text()
    named = set(re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/v1/[^ `?]+)", manual))
    assert named and named - served == set()


def test_the_stated_defaults_are_the_servers(server, api):
    settings = server.admin.get("/v1/admin/settings")
    actual = settings | server.admin.get("/v1/admin/workspaces/acme")["plan"]
    actual |= {f"retention.{name}": value for name, value in actual.pop("retention").items()}
    del actual["subscription_policy"], actual["watch_policy"]
    stated = re.findall(r"^\| `([a-z_.]+)` \| `([^`]+)` \| .+ \|$", API, re.M)
    assert {name: json.loads(value) for name, value in stated} == actual


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in DOCS.glob("*.md"):
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = DOCS / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
