"""The pages and forms of the dashboard and the console."""

import time
from functools import partial

from breadth.case import Case, Coverage, Sample, Uncovered
from breadth.fixtures import fill_path
from breadth.pages import console, dashboard, routes
from breadth.pages.browser import Browser
from breadth.pages.recipe import Visit
from breadth.values import Values
from breadth.world import World

RECIPES = dashboard.RECIPES | console.RECIPES
KEYS = {"/dashboard": "$customer_key", "/console": "$operator_key"}


def cover(coverage: Coverage, _: World) -> None:
    existing = routes.find()
    coverage.add("pages and forms", existing, RECIPES, partial(_cases, existing))


def _cases(existing: list[str], name: str) -> list[Case]:
    method, path = name.split()
    visits = RECIPES.get(name, [Visit()] if method == "GET" else [])
    if not visits:
        raise Uncovered("add a recipe under tests/breadth/pages")
    cases = []
    for visit in visits:
        target = fill_path(path, visit.path) + (f"?{visit.query}" if visit.query else "")
        page = visit.form_on or (target if f"GET {path}" in existing else target.rpartition("/")[0])
        sample = partial(_sample, target, page if method == "POST" else None, visit)
        cases.append(Case(f"{name} {visit.label}".strip(), sample, changes_state=method == "POST"))
    return cases


def _sample(target: str, page_of_form: str | None, visit: Visit, world: World) -> Sample:
    values = Values(world)
    target, typed = values.fill(target), values.fill(visit.typed)
    site = "/" + target.split("/")[1].partition("?")[0]
    browser = Browser(world.http)
    browser.sign_in(site, values.fill(visit.key or KEYS[site]))
    if page_of_form:
        world.settle()
        send = partial(browser.post, target, browser.form(values.fill(page_of_form), target, typed))
    else:
        send = partial(browser.get, target)
    started = time.perf_counter()
    reply = send()
    seconds = time.perf_counter() - started
    assert reply.status == (visit.status or (303 if page_of_form else 200)), f"{target} got {reply.status}"
    is_turned_away = "/sign-in" in reply.headers.get("location", "") and not target.endswith("/sign-out")
    assert not is_turned_away, f"{target} asks to sign in"
    return Sample(seconds, len(reply.body))
