"""From API Gateway through the table, its stream and SQS to a receiver."""

import json
import time
from datetime import datetime

from clock import until
from signatures import signed_at, signed_with
from stack import SLOW_SENDER


def test_an_event_arrives_signed_after_a_500_and_a_real_delay_timer(stack, shop, receiver):
    stack.configure(subscription_policy={"first_wait_seconds": 5, "jitter_percent": 0})
    hook = receiver.hook(500)
    secret = shop.subscribe(hook.url)["secret"]
    data = '{"total": 1.10,  "city":"Łódź \\u00e9"}'
    event_id = shop.publish(data)

    hook.received(1)
    until(lambda: stack.count("SlowSends", "Delayed"))
    first, second = hook.received(2)
    assert first.body == second.body
    assert second.json["id"] == event_id
    assert second.body.endswith(f'"data":{data}}}'.encode())
    assert signed_with(first, secret) and signed_with(second, secret)
    assert abs(time.time() - signed_at(second)) < 300

    [delivery] = shop.settled(("delivered", 2))
    failure, success = shop.get(f"/v1/webhook-deliveries/{delivery['id']}")["attempt_history"]
    assert (failure["http_status"], success["http_status"]) == (500, 200)
    assert (datetime.fromisoformat(success["started_at"]) - datetime.fromisoformat(failure["started_at"])).seconds >= 5


def test_a_long_wait_is_a_chain_of_timers_that_sqs_would_take(stack, shop, receiver):
    stack.configure(subscription_policy={"first_wait_seconds": 2400, "jitter_percent": 0})
    hook = receiver.hook(503)
    shop.subscribe(hook.url)
    shop.publish()
    shop.settled(("pending", 1))

    for hops in range(3):
        until(lambda: stack.count("SlowSends", "Delayed"))
        assert len(hook.requests) == 1
        with stack.stopped(SLOW_SENDER):
            stack.advance(900)
            assert max(wake["hops"] for message in stack.peek("SlowSends") for wake in message) == hops
    hook.received(2)
    shop.settled(("delivered", 2))


def test_a_cooldown_holds_the_backlog_until_one_probe_succeeds(stack, shop, receiver):
    hook = receiver.hook(500, 500, 500, 500)
    endpoint = f"/v1/webhooks/{shop.subscribe(hook.url)['id']}"
    for count in (1, 2, 3):
        shop.publish()
        shop.settled(*[("pending", 1)] * count)
    until(lambda: shop.get(endpoint)["cooldown_until"])
    first_cooldown = shop.get(endpoint)["cooldown_until"]
    shop.publish()
    shop.settled(("pending", 0), *[("pending", 1)] * 3)
    assert shop.get(endpoint)["incident"]["status"] == "open"

    # All four are due when the cooldown ends, and only the one with the fewest attempts goes out.
    stack.advance(301)
    shop.settled(*[("pending", 1)] * 4)
    until(lambda: shop.get(endpoint)["cooldown_until"] > first_cooldown)
    assert len(hook.requests) == 4

    stack.advance(301)
    until(lambda: shop.get(endpoint)["cooldown_until"] is None)
    stack.advance(60)
    shop.settled(*[("delivered", 2)] * 4)
    assert shop.get(endpoint)["incident"]["status"] == "resolved"


def test_a_rotation_signs_a_queued_delivery_with_the_new_secret(stack, shop, receiver):
    hook = receiver.hook(500)
    endpoint = shop.subscribe(hook.url)
    path = f"/v1/webhooks/{endpoint['id']}/secret-rotation"
    rotation = shop.post(path)
    shop.publish()
    shop.settled(("pending", 1))

    shop.post(f"{path}/activate", {"rotation_id": rotation["rotation_id"], "confirm": True})
    stack.advance(40)
    before, after = hook.received(2)
    assert signed_with(before, endpoint["secret"]) and not signed_with(before, rotation["secret"])
    assert signed_with(after, rotation["secret"]) and not signed_with(after, endpoint["secret"])


def test_each_route_reaches_its_own_function(stack, shop):
    assert shop.call("GET", "/healthz").status == 200
    assert "/v1/webhooks" in shop.call("GET", "/openapi.json").json["paths"]
    assert "invoice.paid" in [kind["name"] for kind in stack.operator.get("/v1/event-types")]
    assert shop.call("GET", "/v1/admin/workspaces").status == 403
    assert shop.call("GET", "/v1/nothing").json["code"] == "not_found"


def test_an_encoded_id_does_not_reach_another_route(stack, shop):
    reply = stack.operator.call("DELETE", f"/v1/admin/workspaces/other/keys/..%2F..%2F{shop.id}")
    assert (reply.status, reply.json["code"]) == (400, "invalid_request")
    assert stack.operator.get(f"/v1/admin/workspaces/%20{shop.id}%20")["id"] == shop.id


def test_a_private_address_outside_the_allowed_range_is_refused(shop):
    reply = shop.call("POST", "/v1/webhooks", {"url": "https://127.0.0.2/hook", "events": ["invoice.paid"]})
    assert (reply.status, reply.json["code"]) == (400, "unsafe_url")


def test_logs_are_json_with_the_request_id_and_without_secrets(stack, shop, receiver):
    started = time.time()
    hook = receiver.hook(500)
    secret = shop.subscribe(hook.url)["secret"]
    shop.publish('"a private payload"')
    shop.settled(("pending", 1))
    refusal = shop.call("GET", "/v1/webhooks?limit=0")
    assert refusal.json["request_id"] == refusal.headers["x-request-id"]

    until(lambda: any(refusal.json["request_id"] in line for line in stack.log_lines(started)))
    lines = [line for line in stack.log_lines(started) if not line.startswith(("START", "END", "REPORT"))]
    for private in (secret, shop.key, stack.operator.key, "a private payload", hook.url.rpartition("/")[2]):
        assert private not in "".join(lines)
    assert all("level" in entry or "_aws" in entry for entry in map(json.loads, lines))
