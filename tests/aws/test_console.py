"""The operator's work across workspaces, which API Gateway splits between the `admin` and `api` functions."""

import re
from urllib.parse import urlencode

import pytest
from clock import until
from harness.client import Client


class Browser(Client):
    """Keeps the cookies that it is given."""

    def __init__(self, transport):
        super().__init__(transport)
        self.cookies = []

    def visit(self, path):
        return self.call("GET", path, headers={"cookie": "; ".join(self.cookies)})

    def page(self, path):
        reply = self.visit(path)
        assert reply.status == 200, (reply.status, reply.headers)
        return reply.body.decode()

    def search(self, text):
        """Where the only match is, if there is one."""
        return self.visit(f"/console/search?{urlencode({'q': text})}").headers.get("location")

    def post_form(self, path, **fields):
        """Returns where it is sent."""
        headers = {"content-type": "application/x-www-form-urlencoded", "cookie": "; ".join(self.cookies)}
        reply = self.call("POST", path, urlencode(fields).encode(), headers)
        assert reply.status == 303, reply.body
        if cookie := reply.headers.get("set-cookie"):
            self.cookies.append(cookie.partition(";")[0])
        return reply.headers["location"]

    def submit(self, page, action):
        """Posts the hidden fields of the page's form that has this action."""
        [form] = re.findall(rf'<form [^>]*action="{action}".*?</form>', self.page(page), re.S)
        return self.post_form(action, **dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)))


@pytest.fixture
def console(stack):
    browser = Browser(stack.operator.transport)
    assert browser.visit("/console").headers["location"].startswith("/console/sign-in")
    assert browser.post_form("/console/sign-in", key=stack.operator.key) == "/console"
    return browser


def publish(shop, tag):
    event = {"type": "invoice.paid", "workspace_id": shop.id, "data": "the private payload", "tags": [tag]}
    return shop.operator.post("/v1/admin/events", event)["id"]


def test_the_console_serves_its_assets_and_opens_a_customers_dashboard(console, shop, receiver):
    endpoint = shop.subscribe(receiver.hook().url)
    [style_sheet, *_] = re.findall(r'href="(/console/assets/[^"]+\.css[^"]*)"', console.page("/console"))
    assert "{" in console.page(style_sheet)

    workspace = f"/console/workspaces/{shop.id}"
    assert console.submit(workspace, f"{workspace}/view-as") == "/dashboard"
    assert endpoint["id"] in console.page("/dashboard/endpoints")
    assert shop.id in console.page(f"/console/audit?workspace={shop.id}")


def test_support_finds_why_an_order_did_not_arrive_and_sends_it_again(stack, console, shop, receiver):
    def incidents():
        return [each for each in stack.operator.get("/v1/admin/incidents") if each["workspace_id"] == shop.id]

    hook = receiver.hook(404)
    endpoint = shop.subscribe(hook.url)
    event = publish(shop, "order:7001")
    delivery = shop.delivery(endpoint, status="failed")
    [incident] = until(incidents)
    assert (incident["endpoint_id"], incident["last_error_code"]) == (endpoint["id"], "http_error")
    story, endpoint_page = f"/console/events/{event}", f"/console/workspaces/{shop.id}/endpoints/{endpoint['id']}"
    assert endpoint_page in console.page("/console")

    found = [console.search(text) for text in ("Order #7001", event, shop.id, endpoint["id"])]
    assert found == [story, story, f"/console/workspaces/{shop.id}", endpoint_page]
    assert console.search(delivery["id"]) == f"{story}?workspace={shop.id}#{delivery['id']}"
    assert "No such route" in console.page(story) and "the private payload" in console.page(story)
    assert event in console.page(f"/console/workspaces/{shop.id}/events")
    assert [each["id"] for each in shop.get("/v1/webhook-deliveries?tag=order:7001")] == [delivery["id"]]

    console.submit(story, f"{story}/resend")
    # It waits out the cooldown that the 404 began.
    stack.advance_until(lambda: len(hook.requests) > 1, step=450)
    assert hook.received(2)[1].json["id"] == event
    until(lambda: not incidents())

    console.submit(f"{story}/erase", f"{story}/erase")
    assert "It was erased" in console.page(story) and "the private payload" not in console.page(story)


def test_an_erasure_cancels_what_waits_and_leaves_the_payload_in_no_row(stack, shop, receiver):
    def rows_with_the_payload():
        rows = stack.aws("dynamodb").get_paginator("scan").paginate(TableName=table).search("Items[].b.B")
        return sum(shop.id[::-1].encode() in body for body in rows)

    table = stack.output("TableName")
    stack.configure(subscription_policy={"first_wait_seconds": 600})
    endpoint = shop.subscribe(receiver.hook(503).url)
    event = shop.publish(f'"{shop.id[::-1]}"')
    shop.delivery(endpoint, status="pending", attempts=1)
    assert rows_with_the_payload() == 1
    assert stack.operator.call("DELETE", f"/v1/admin/events/{event}/payload").status == 204
    shop.delivery(endpoint, status="cancelled", last_error_code="payload_erased")
    assert rows_with_the_payload() == 0


def test_the_catalogue_lists_a_type_with_its_example_until_it_is_retired(stack, console, shop):
    def listed():
        return "parcel.lost" in [each["name"] for each in shop.get("/v1/event-types")]

    path = "/v1/admin/event-types/parcel.lost"
    stack.operator.put(path, {"audience": "workspace", "description": "It is nowhere", "examples": [{"id": "p-41"}]})
    assert listed() and "It is nowhere" in console.page("/console/event-types")
    assert "p-41" in console.page("/console/event-types/parcel.lost")
    assert stack.operator.call("DELETE", path).status == 204
    assert not listed()


def test_an_operator_finds_an_event_by_its_tag_and_replays_and_erases_it_for_a_workspace(stack, shop, receiver):
    operator, acting, hook = stack.operator, {"Watchpost-Workspace": shop.id}, receiver.hook()
    event_id = publish(shop, "order:1234")
    [found] = until(lambda: operator.get(f"/v1/admin/events?workspace_id={shop.id}&tag=order:1234"))
    assert found["id"] == event_id

    endpoint = operator.call("POST", "/v1/webhooks", {"url": hook.url, "events": ["invoice.paid"]}, acting).result
    assert [each["id"] for each in shop.get("/v1/webhooks")] == [endpoint["id"]]
    assert operator.call("GET", "/v1/webhooks", headers=acting | {"Watchpost-Mode": "test"}).result == []
    assert shop.call("GET", "/v1/webhooks", headers=acting).status == 400
    replay = {"event_ids": [event_id], "confirm": True}
    assert operator.call("POST", f"/v1/webhooks/{endpoint['id']}/replay", replay, acting).status == 202
    assert hook.received(1)[0].json["id"] == event_id

    delivery = shop.delivery(endpoint, status="delivered")
    assert operator.call("DELETE", f"/v1/admin/events/{event_id}/payload").status == 204
    assert shop.call("GET", f"/v1/webhook-deliveries/{delivery['id']}/payload").status == 410
