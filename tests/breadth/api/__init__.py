"""The operations of the OpenAPI documents that the server serves."""

import time
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

from harness.client import Client, Json, encode

from breadth.api import customer, operator, svix
from breadth.api.recipe import Ask
from breadth.case import Case, Coverage, Sample, Uncovered
from breadth.fixtures import fill_path, query_values
from breadth.values import Values
from breadth.world import World

# Routes that are in no document.
UNDOCUMENTED = ["/healthz", "/metrics", "/openapi.json", "/api/v1/openapi.json"]
METHODS = {"get", "put", "post", "patch", "delete", "head", "options"}


def cover(coverage: Coverage, world: World) -> None:
    native = _operations(world, "/openapi.json")
    of_operator = {name: operation for name, operation in native.items() if " /v1/admin/" in name}
    of_customer = {name: operation for name, operation in native.items() if name not in of_operator}
    others: dict[str, Json] = {f"GET {path}": {"responses": {"200": {}}} for path in UNDOCUMENTED}
    for kind, operations, recipes, key in [
        ("customer's operations", of_customer, customer.RECIPES, "$customer_key"),
        ("operator's operations", of_operator, operator.RECIPES, "$operator_key"),
        ("Svix operations", _operations(world, "/api/v1/openapi.json"), svix.RECIPES, "$operator_key"),
        ("other routes", others, {}, "$operator_key"),
    ]:
        coverage.add(kind, operations, recipes, partial(_cases, operations, recipes, key))


def _operations(world: World, address: str) -> dict[str, Json]:
    document = world.operator.call("GET", address).json

    def resolved(parameter: Json) -> Json:
        name = parameter.get("$ref", "").rpartition("/")[2]
        return dict(document["components"]["parameters"][name]) if name else parameter

    return {
        f"{method.upper()} {path}": operation | {"parameters": [resolved(it) for it in operation.get("parameters", [])]}
        for path, item in document["paths"].items()
        for method, operation in item.items()
        if method in METHODS
    }


def _cases(operations: dict[str, Json], recipes: dict[str, list[Ask]], key: str, name: str) -> list[Case]:
    method, path = name.split()
    operation = operations[name]
    # A change is never derived, since it might use up a fixture.
    asks = recipes.get(name, [Ask()] if method == "GET" else [])
    if not asks:
        raise Uncovered("add a recipe under tests/breadth/api")
    if method == "GET":
        asks = asks + _filtered(asks[0], path, operation)
    statuses = {int(status) for status in operation["responses"] if status.startswith("2")}
    return [
        Case(
            f"{name} {ask.label}".strip(),
            partial(_sample, method, fill_path(path, ask.path), replace(ask, key=ask.key or key), statuses),
            changes_state=method != "GET",
        )
        for ask in asks
    ]


def _filtered(plain: Ask, path: str, operation: Json) -> list[Ask]:
    """The same request with each optional parameter of the query in turn."""
    optional = [it["name"] for it in operation.get("parameters", []) if it["in"] == "query" and not it.get("required")]
    asks = [
        replace(plain, query=plain.query | {name: value}) for name in optional for value in query_values(path, name)
    ]
    return [ask for ask in asks if ask != plain]


def _sample(method: str, path: str, ask: Ask, statuses: set[int], world: World) -> Sample:
    values = Values(world)
    if ask.complete:
        ask = ask.complete(world)
    target = values.fill(path) + (f"?{urlencode(values.fill(ask.query))}" if ask.query else "")
    body = None if ask.body is None else encode(values.fill(ask.body))
    client = Client(world.http, values.fill(ask.key or "$customer_key"))
    if method != "GET":
        world.settle()
    started = time.perf_counter()
    reply = client.call(method, target, body, ask.headers)
    seconds = time.perf_counter() - started
    assert reply.status in statuses, f"{target} got {reply.status} {reply.body[:300]!r}"
    if ask.check:
        assert ask.check(reply.result), f"{target} did nothing: {reply.body[:300]!r}"
    return Sample(seconds, len(reply.body))
