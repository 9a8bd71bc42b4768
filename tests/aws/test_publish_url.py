"""The function URL at which events can also be published."""

from urllib.parse import urlsplit

import pytest
from clock import REQUEST_SECONDS
from harness.client import Client, Http
from signatures import signed_as_by_svix
from workspace import Application, svix


@pytest.fixture(scope="module")
def url(deployed):
    deployed.update(PublishUrl="true", AdminReservedConcurrency="5")
    url_id = urlsplit(deployed.output("PublishUrl")).hostname.partition(".")[0]
    yield Http(f"{deployed.emulator_url}/_aws/lambda-url/{url_id}", REQUEST_SECONDS)
    deployed.update(PublishUrl="false", AdminReservedConcurrency="0")
    assert deployed.lambdas.list_function_url_configs(FunctionName=deployed.id_of("Admin"))["FunctionUrlConfigs"] == []


def test_events_published_there_arrive(url, stack, shop, receiver):
    hook, event = receiver.hook(), {"type": "invoice.paid", "workspace_id": shop.id, "data": "Łódź"}
    shop.subscribe(hook.url)
    publisher = Client(url, stack.operator.post("/v1/admin/keys", {"scopes": ["publish"]})["key"])
    publisher.post("/v1/admin/events", event)
    publisher.post("/v1/admin/events/batch", {"events": [event] * 2})
    assert [request.json["data"] for request in hook.received(3)] == ["Łódź"] * 3


@pytest.mark.parametrize("ending", ["msg", "msg/"])
def test_svixs_messages_sent_there_arrive(url, stack, receiver, ending):
    app, hook = Application(stack.operator), receiver.hook()
    _, secret = app.add_endpoint(hook.url)
    path, message = f"{app.path}/{ending}?with_content=false", {"eventType": "a.b", "payload": {"city": "Łódź"}}
    assert Client(url).call("POST", f"/api/v1{path}", message).status == 401
    publisher = Client(url, stack.operator.post("/v1/admin/keys", {"scopes": ["publish"]})["key"])
    sent = svix(publisher, "POST", path, message)
    [request] = hook.received(1)
    assert (request.headers["svix-id"], request.json) == (sent["id"], message["payload"])
    assert signed_as_by_svix(request, secret)


def test_it_asks_for_an_operators_key(url, shop):
    event = {"type": "invoice.paid", "workspace_id": shop.id, "data": 1}
    assert [Client(url, key).call("POST", "/v1/admin/events", event).status for key in ("", shop.key)] == [401, 403]


def test_it_answers_nothing_else(url, stack, shop):
    operator = Client(url, stack.operator.key)
    for method, path in [
        ("DELETE", f"/v1/admin/workspaces/{shop.id}"),
        ("POST", "/v1/admin/keys"),
        ("POST", "/v1/admin/events/other"),
        ("POST", "/v1/billing/stripe"),
        ("GET", f"/v1/admin/events?workspace_id={shop.id}"),
        ("POST", "/api/v1/app"),
        ("DELETE", f"/api/v1/app/{shop.id}"),
        ("GET", f"/api/v1/app/{shop.id}/msg"),
        ("POST", f"/api/v1/app/{shop.id}/endpoint"),
        ("POST", f"/api/v1/app/{shop.id}/endpoint/msg"),
        ("POST", f"/api/v1/app/{shop.id}/msg/one/endpoint/other/resend"),
        ("POST", f"/api/v1/auth/app-portal-access/{shop.id}"),
        ("GET", "/console"),
        ("GET", "/healthz"),
    ]:
        reply = operator.call(method, path)
        assert reply.status == 400 and "/v1/admin/events" in reply.json["detail"], (method, path)
    assert stack.operator.get(f"/v1/admin/workspaces/{shop.id}")["id"] == shop.id


def test_preflight_does_not_count_the_stacks_own_reservation_as_anothers(url, stack):
    # MiniStack leaves a template's reservations out of the account's total.
    admin = {"FunctionName": stack.id_of("Admin")}
    stack.lambdas.put_function_concurrency(**admin, ReservedConcurrentExecutions=5)
    try:
        assert stack.lambdas.get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"] == 995
        report = stack.ops("preflight")
    finally:
        stack.lambdas.delete_function_concurrency(**admin)
    assert "AdminReservedConcurrency=5 (kept from the stack)" in report and "at most, of 1,000" in report


def test_it_cannot_be_deployed_without_a_reservation(url, stack):
    with pytest.raises(AssertionError, match=r"PublishUrl\s+needs\s+AdminReservedConcurrency"):
        stack.update(AdminReservedConcurrency="0")
