"""The manual against the server: its routes, defaults and links."""

import json
import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def test_every_route_that_the_manual_names_exists(server):
    paths = server.admin.call("GET", "/openapi.json").json["paths"]
    served = {(method.upper(), path) for path, methods in paths.items() for method in methods}
    manual = "".join(page.read_text() for page in PAGES)
    named = set(re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/v1/[^ `?%]+)[ `?]", manual))
    assert named and named - served == set()


def test_the_stated_defaults_are_the_servers(server, api):
    settings = server.admin.get("/v1/admin/settings")
    actual = settings | server.admin.get("/v1/admin/workspaces/acme")["plan"]
    actual |= {f"retention.{name}": value for name, value in actual.pop("retention").items()}
    del actual["subscription_policy"], actual["watch_policy"], actual["portal"]
    tables = (DOCS / "api.md").read_text() + (DOCS / "plans.md").read_text()
    stated = re.findall(r"^\| `([a-z_.]+)` \| `([^`]+)` \| .+ \|$", tables, re.M)
    assert {name: json.loads(value) for name, value in stated} == actual


def test_every_option_of_serve_has_a_variable_that_the_manual_names():
    help_text = subprocess.check_output([os.environ["WATCHPOST_BIN"], "serve", "--help"], text=True, env={})
    options = dict(re.findall(r"^ +(?:-\w, )?--([\w-]+)(.*?)(?=^ +-|\Z)", help_text, re.M | re.S))
    del options["help"]
    variables = {name: re.findall(r"\[env: (\w+)", text) for name, text in options.items()}
    stated = re.findall(r"^\| `--([\w-]+)[^|]*\| `(\w+)", (DOCS / "serve.md").read_text(), re.M)
    assert variables and variables == {name: [variable] for name, variable in stated}


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in DOCS.glob("*.md") if f"](docs/{page.name})" not in readme] == []
