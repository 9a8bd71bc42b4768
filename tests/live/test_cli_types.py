"""Event types from the command line: their examples, retiring them, and reading them from an OpenAPI document."""

import json

import pytest
from cli_support import Cli

SHOP = """\
openapi: 3.1.0
info: {title: Shop, version: "1"}
webhooks:
  orderPaid:
    post:
      summary: An order was paid in Łódź.
      requestBody:
        content:
          application/json:
            schema:
              properties:
                type: {const: order.paid}
                data: {$ref: "#/components/schemas/Order"}
            example:
              type: order.paid
              data: {order: 1234, country: NO, day: 2026-03-01}
      responses:
        200: {description: OK}
  order/refunded:
    post:
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Order"}
components:
  schemas:
    Order:
      type: object
      required: [order]
      properties:
        order: {type: integer, minimum: 0, exclusiveMinimum: true, example: 7}
        note: {type: string, nullable: true}
"""


@pytest.fixture
def admin(server):
    return Cli(server.admin)


@pytest.fixture
def apply(tmp_path):
    """The `apply` command for a file with this text."""

    def apply(text, name="openapi.yaml", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return "apply", tmp_path / name

    return apply


def test_webhooks_become_types_whose_schemas_hold_and_whose_example_is_sent(server, admin, api, receiver, apply):
    assert "order.refunded" in admin.text(*apply(SHOP), "--dry-run")
    admin.error(5, "event-types", "show", "order.paid")
    assert admin.json(*apply(SHOP.replace("\n", "\r\n"), encoding="utf-8-sig"))["event_types"] == [
        "order.paid",
        "order.refunded",
    ]
    assert admin.json("event-types", "show", "order.paid")["description"] == "An order was paid in Łódź."
    assert admin.json("event-types", "show", "order.refunded")["examples"] == [{"order": 7}]

    def status(data):
        event = {"type": "order.paid", "workspace_id": "acme", "data": data}
        return server.admin.call("POST", "/v1/admin/events", event).status

    assert [status(data) for data in ({"order": 1, "note": None}, {"order": 0}, {"note": "a"})] == [202, 400, 400]
    Cli(api).run("endpoints", "test", api.subscribe(receiver.url)["id"], "--event-type", "order.paid")
    assert receiver.request(1).body.endswith(b'"data":{"order":1234,"country":"NO","day":"2026-03-01"}}')


def test_a_json_document_with_one_webhook_for_many_types(admin, apply):
    bodies = [{"properties": {"type": {"enum": [name]}, "data": {"type": "string"}}} for name in ("a.b", "a.c")]
    operation = {"requestBody": {"content": {"application/json": {"schema": {"oneOf": bodies}}}}}
    document = {"openapi": "3.0.3", "x-webhooks": {"all": {"post": operation | {"x-watchpost": {"audience": "feed"}}}}}
    command = [*apply(json.dumps(document, indent="\t"), "openapi.json"), "--dry-run"]
    expected = {"audience": "feed", "schema": {"type": "string"}}
    assert admin.json(*command)["event_types"] == {"a.b": expected, "a.c": expected}
    assert list(admin.json(*command, "--whole-body")["event_types"]) == ["all"]


def test_a_faulty_document_is_explained_and_changes_nothing(admin, apply):
    bad_example = SHOP.replace("order: 1234", "order: many")
    for text, words in [
        (bad_example, "data/order"),
        (SHOP.replace("#/components/schemas/Order", "order.yaml"), "bundle the document"),
        (SHOP.replace("webhooks:", "paths:"), "no `webhooks`"),
        (SHOP.replace("      summary", "\tsummary"), "not tabs"),
        (SHOP.replace("openapi: ", "openapi:\u00a0"), "no-break spaces"),
        (f"```yaml\n{SHOP}```\n", "remove the lines"),
        ("\n", "it is empty"),
    ]:
        assert words in admin.error(3, *apply(text))
    admin.error(5, "event-types", "show", "order.refunded")
    assert "left out" in admin.run(*apply(bad_example), "--skip-bad-examples")[1]
    assert admin.json("event-types", "show", "order.paid")["examples"] == []
    assert "rounded" in admin.run(*apply(SHOP.replace("1234", "12345678901234567890123")), "--dry-run")[1]


def test_examples_keep_their_digits_and_their_order(server, admin, apply):
    example = '{"serial":12345678901234567890123,"amount":19.90}'
    server.admin.put("/v1/admin/event-types/a.b", f'{{"audience": "workspace", "examples": [{example}]}}'.encode())
    for flags in ([], ["--json"]):
        assert example in admin.text("event-types", "show", "a.b", *flags)
    ours = {"event_types": {"a.b": {"audience": "workspace", "examples": [{"amount": 1}]}}}
    assert admin.json(*apply(json.dumps(ours, indent=2), "types.json"), "--dry-run") == ours


def test_a_retired_type_is_listed_on_request_and_comes_back_when_applied(admin, apply):
    admin.run(*apply(SHOP))
    assert "--yes" in admin.error(2, "event-types", "retire", "order.paid")
    admin.run("event-types", "retire", "order.paid", "--yes")
    assert "order.paid" not in admin.text("event-types")
    assert "order.paid" in admin.text("event-types", "list", "--retired")
    admin.run(*apply(SHOP))
    assert "order.paid" in admin.text("event-types")
