"""Slow, failing and paced endpoints have a queue of their own, and deliveries share messages."""

import clock
import pytest
from clock import until
from signatures import signed_with
from stack import DISPATCHER, SENDER, SLOW_SENDER, WORKER
from workspace import Workspace

# A sender marks an endpoint as slow after an attempt of over two seconds.
SLOW_SECONDS = 3


def publish_many(shop, count):
    event = {"type": "invoice.paid", "workspace_id": shop.id, "data": 1}
    shop.operator.post("/v1/admin/events/batch", {"events": [event] * count})


def answer_slowly_once(hook):
    def answer(request):
        del hook.answer
        clock.advance(SLOW_SECONDS)
        return hook.answer(request)

    hook.answer = answer


def slow(shop, hook):
    answer_slowly_once(hook)
    shop.subscribe(hook.url)
    shop.publish()
    shop.settled(("delivered", 1))


def failing(shop, hook):
    hook.next_statuses.append(500)
    shop.subscribe(hook.url)
    shop.publish()
    shop.settled(("pending", 1))


def paced(shop, hook):
    shop.subscribe(hook.url, rate_limit_per_second=5)
    shop.publish()
    shop.settled(("delivered", 1))


@pytest.mark.parametrize("make", [slow, failing, paced])
def test_an_endpoint_that_may_take_long_waits_in_the_slow_queue_and_holds_up_no_other(stack, shop, receiver, make):
    stack.configure(subscription_policy={"first_wait_seconds": 600, "jitter_percent": 0})
    troubled, healthy = receiver.hook(), receiver.hook()
    make(shop, troubled)
    stack.advance(5)
    shop.subscribe(healthy.url)

    with stack.stopped(SLOW_SENDER):
        event_id = shop.publish()
        assert healthy.received(1)[0].json["id"] == event_id
        until(lambda: stack.count("SlowSends"))
        assert len(troubled.requests) == 1
    assert troubled.received(2)[1].json["id"] == event_id


def test_a_slow_endpoint_comes_back_after_a_quick_attempt_a_minute_later(stack, shop, receiver):
    hook = receiver.hook()
    slow(shop, hook)
    stack.advance(61)
    with stack.stopped(SENDER):
        shop.publish()
        shop.settled(*[("delivered", 1)] * 2)
    stack.advance(5)
    with stack.stopped(SLOW_SENDER):
        shop.publish()
        shop.settled(*[("delivered", 1)] * 3)


def test_a_sender_forwards_what_was_queued_before_its_endpoint_got_a_rate_limit(stack, shop, receiver):
    hook = receiver.hook()
    endpoint = shop.subscribe(hook.url)
    with stack.stopped(SLOW_SENDER):
        with stack.stopped(SENDER):
            shop.publish()
            until(lambda: shop.deliveries() and stack.count("Sends"))
            shop.patch(f"/v1/webhooks/{endpoint['id']}", {"rate_limit_per_second": 5})
            assert stack.count("SlowSends") == 0
        until(lambda: stack.count("SlowSends"))
        assert hook.requests == []
    shop.settled(("delivered", 1))


def test_many_deliveries_travel_in_few_messages_each_of_one_workspace(stack, shop, receiver):
    neighbour = Workspace(stack.operator)
    hooks = [receiver.hook() for _ in range(11)]
    secrets = [
        owner.subscribe(hook.url)["secret"] for owner, hook in zip([shop] * 10 + [neighbour], hooks, strict=True)
    ]
    with stack.stopped(SENDER):
        with stack.stopped(DISPATCHER):
            publish_many(shop, 3)
            publish_many(neighbour, 3)
        until(lambda: len(shop.deliveries() + neighbour.deliveries()) == 33 and stack.count("Sends") >= 3)
        packs = [message for message in stack.peek("Sends") if message[0]["row"]["partition"].startswith("d#")]
        assert sorted(map(len, packs)) == [3, 5, 25]

    shop.settled(*[("delivered", 1)] * 30)
    for hook, secret in zip(hooks, secrets, strict=True):
        requests = hook.received(3)
        assert len({request.json["id"] for request in requests}) == 3
        assert all(signed_with(request, secret) for request in requests)


def test_a_flood_is_left_to_the_worker_and_a_neighbour_behind_it_is_not(stack, shop, receiver):
    neighbour, flooded, quiet = Workspace(stack.operator), receiver.hook(), receiver.hook()
    shop.subscribe(flooded.url)
    neighbour.subscribe(quiet.url)
    with stack.stopped(WORKER):
        with stack.stopped(DISPATCHER):
            publish_many(shop, 60)
            publish_many(shop, 60)
            neighbour.publish()
            # A dispatcher that is behind leaves a workspace with over 100 deliveries in its batch to the worker.
            stack.advance(5)
        quiet.received(1)
        until(lambda: stack.count("Jobs"))
        assert not shop.deliveries()
    assert len({request.json["id"] for request in flooded.received(120)}) == 120
