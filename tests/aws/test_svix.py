"""Svix's API through the gateway, with each function under its own role."""

import json
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from clock import until
from harness.client import Client
from signatures import signed_as_by_svix
from stack import CACHE_SECONDS
from workspace import Application, svix

MEBIBYTE = 1024 * 1024
# Requests under /api/v1, by the function that must answer them.
REQUESTS = {
    "Admin": ["POST /app", "POST /app?get_if_exists=true", "POST /app/a/msg", "POST /app/a/msg/"],
    "Api": [
        "GET /app",
        "PUT /app/a",
        "GET /app/a/msg",
        "GET /app/a/msg/m",
        "POST /app/a/msg/m/endpoint/e/resend",
        "POST /app/a/msg/m/endpoint/e/resend/",
        "GET /app/a/attempt/msg/m",
        "GET /app/a/endpoint",
        "POST /app/a/endpoint",
        "PATCH /app/a/endpoint/e",
        "GET /app/a/endpoint/e/secret",
        "POST /app/a/endpoint/e/secret/rotate",
        "POST /app/a/endpoint/e/recover/",
        "POST /app/a/endpoint/e/send-example",
        "POST /event-type",
        "POST /auth/app-portal-access/a",
        "POST /operational-webhook/endpoint",
    ],
}


@pytest.fixture
def app(stack):
    return Application(stack.operator)


@contextmanager
def throttled(stack, function):
    name = {"FunctionName": stack.id_of(function)}
    stack.lambdas.put_function_concurrency(**name, ReservedConcurrentExecutions=0)
    try:
        yield
    finally:
        stack.lambdas.delete_function_concurrency(**name)


@pytest.mark.parametrize(("stopped", "running"), [("Admin", "Api"), ("Api", "Admin")])
def test_sending_reaches_one_function_and_customers_the_other(stack, stopped, running):
    """Both serve all of this API, so only stopping one shows which was asked."""

    def is_answered(request):
        method, path = request.split()
        return Client(stack.operator.transport).call(method, f"/api/v1{path}").status == 401

    with throttled(stack, stopped):
        assert list(filter(is_answered, REQUESTS[stopped] + REQUESTS[running])) == REQUESTS[running]


def test_an_old_librarys_paths_work_whichever_function_they_reach(stack, receiver):
    """They end with a slash, which no route's key can."""
    operator, hook = stack.operator, receiver.hook()
    app = f"/app/{svix(operator, 'POST', '/app/', {'name': 'A shop'})['id']}"
    endpoint = svix(operator, "POST", f"{app}/endpoint/", {"url": hook.url})["id"]
    sent = svix(operator, "POST", f"{app}/msg/", {"eventType": "invoice.paid", "payload": {}})
    [request] = hook.received(1)
    assert request.headers["svix-id"] == sent["id"]
    assert signed_as_by_svix(request, svix(operator, "GET", f"{app}/endpoint/{endpoint}/secret/")["key"])


def test_a_message_arrives_bare_and_signed_after_a_404(stack, app, receiver):
    hook, payload = receiver.hook(404), '{"total": 1.10,  "city":"Łódź \\u00e9"}'
    _, secret = app.add_endpoint(hook.url)
    message = app.send(payload)
    for request in hook.received(2):
        assert (request.headers["svix-id"], request.body) == (message, payload.encode())
        assert signed_as_by_svix(request, secret)
    success, failure = app.attempts(message, 2)
    assert (failure["responseStatusCode"], success["responseStatusCode"]) == (404, 200)
    # Five seconds, less a fifth.
    assert (datetime.fromisoformat(success["timestamp"]) - datetime.fromisoformat(failure["timestamp"])).seconds >= 4


def test_a_mebibyte_passes_the_limits_of_the_table_the_queue_and_lambda(stack, app, receiver):
    hook = receiver.hook()
    _, secret = app.add_endpoint(hook.url)
    # Every byte is escaped again in Lambda's event and in its reply.
    payload = json.dumps({"text": '"' * (MEBIBYTE // 2 - 6)})
    assert len(payload) == MEBIBYTE
    message = app.send(payload)
    [request] = hook.received(1)
    assert request.body == payload.encode() and signed_as_by_svix(request, secret)
    assert svix(stack.operator, "GET", f"{app.path}/msg/{message}")["payload"] == json.loads(payload)


def test_a_page_of_large_messages_fits_lambdas_reply(stack, app):
    payload = json.dumps({"text": '"' * (MEBIBYTE // 2 - 6)})
    sent = [app.send(payload) for _ in range(7)]

    def listed():
        pages = [svix(stack.operator, "GET", f"{app.path}/msg")]
        while not pages[-1]["done"]:
            pages.append(svix(stack.operator, "GET", f"{app.path}/msg?iterator={pages[-1]['iterator']}"))
        return [message["id"] for page in pages for message in page["data"]]

    until(lambda: len(svix(stack.operator, "GET", f"{app.path}/msg?with_content=false")["data"]) == len(sent))
    assert listed() == sent[::-1]


def test_a_portal_token_rotates_a_secret_and_has_a_missed_message_replayed(stack, app, receiver):
    began, hook = datetime.now(UTC) - timedelta(minutes=1), receiver.hook()
    missed = app.send()
    until(lambda: svix(stack.operator, "GET", f"{app.path}/msg")["data"])
    endpoint, old = app.add_endpoint(hook.url)
    token = svix(stack.operator, "POST", f"/auth/app-portal-access/{app.uid}", {})["token"]
    portal, path = Client(stack.operator.transport, token), f"{app.path}/endpoint/{endpoint}"
    svix(portal, "POST", f"{path}/secret/rotate", {})
    new = svix(portal, "GET", f"{path}/secret")["key"]
    svix(portal, "POST", f"{path}/replay-missing", {"since": began.isoformat()})
    [request] = hook.received(1)
    assert request.headers["svix-id"] == missed
    assert new != old and signed_as_by_svix(request, new) and signed_as_by_svix(request, old)


def test_the_api_and_the_sender_publish_operational_webhooks(stack, app, receiver):
    operations, hook = receiver.hook(), receiver.hook(500, 500, 500, 500)
    kinds = ["endpoint.created", "message.attempt.failing"]
    listeners = "/operational-webhook/endpoint"
    listener = svix(stack.operator, "POST", listeners, {"url": operations.url, "filterTypes": kinds})["id"]
    try:
        secret = svix(stack.operator, "GET", f"{listeners}/{listener}/secret")["key"]
        stack.advance(CACHE_SECONDS)
        endpoint, _ = app.add_endpoint(hook.url)
        message = app.send()
        app.attempts(message, 2)
        stack.advance_until(lambda: len(hook.requests) >= 4, step=450)
        requests = operations.received(2)
    finally:
        svix(stack.operator, "DELETE", f"{listeners}/{listener}")
    assert [(each.json["type"], each.json["data"]["endpointId"]) for each in requests] == [
        (kind, endpoint) for kind in kinds
    ]
    assert requests[1].json["data"]["msgId"] == message
    assert all(signed_as_by_svix(request, secret) for request in requests)
