"""The operator's work across workspaces, which API Gateway splits between the `admin` and `api` functions."""

import re
from urllib.parse import urlencode

from clock import until
from harness.client import Client


class Browser(Client):
    """Keeps the cookies that it is given."""

    def __init__(self, transport):
        super().__init__(transport)
        self.cookies = []

    def page(self, path):
        reply = self.call("GET", path, headers={"cookie": "; ".join(self.cookies)})
        assert reply.status == 200, (reply.status, reply.headers)
        return reply.body.decode()

    def sign_in(self, path, **fields):
        """Returns where it is sent."""
        headers = {"content-type": "application/x-www-form-urlencoded", "cookie": "; ".join(self.cookies)}
        reply = self.call("POST", path, urlencode(fields).encode(), headers)
        assert reply.status == 303, reply.body
        self.cookies.append(reply.headers["set-cookie"].partition(";")[0])
        return reply.headers["location"]


def test_the_console_signs_an_operator_in_and_opens_a_customers_dashboard(stack, shop, receiver):
    endpoint = shop.subscribe(receiver.hook().url)
    browser = Browser(stack.operator.transport)
    assert browser.call("GET", "/console").headers["location"].startswith("/console/sign-in")
    assert browser.sign_in("/console/sign-in", key=stack.operator.key) == "/console"
    [style_sheet, *_] = re.findall(r'href="(/console/assets/[^"]+\.css[^"]*)"', browser.page("/console"))
    assert "{" in browser.page(style_sheet)

    workspace = f"/console/workspaces/{shop.id}"
    tokens = dict(re.findall(r'name="(csrf|once)" value="([^"]+)"', browser.page(workspace)))
    assert browser.sign_in(f"{workspace}/view-as", **tokens) == "/dashboard"
    assert endpoint["id"] in browser.page("/dashboard/endpoints")


def test_an_operator_finds_an_event_by_its_tag_and_replays_and_erases_it_for_a_workspace(stack, shop, receiver):
    operator, acting, hook = stack.operator, {"Watchpost-Workspace": shop.id}, receiver.hook()
    event = {"type": "invoice.paid", "workspace_id": shop.id, "data": "private", "tags": ["order:1234"]}
    event_id = operator.post("/v1/admin/events", event)["id"]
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
