"""A stack of the first release, with its own template and binaries, is upgraded while it has work of every kind."""

import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from clock import WAIT_SECONDS, until
from emulator import ROOT, ministack
from processes import free_port
from signatures import signed_at, signed_with
from stack import ACCOUNT, DISPATCHER, SENDER, SLOW_SENDER, WORKER, Stack, built_template
from workspace import Workspace

FIRST_RELEASE = "567ebd1f359993f1c332a8942ec9558ccf1cfb65"
# Longer than one SQS timer, so that the first release starts a chain which today's code must go on with.
RETRY_SECONDS = 1200
PLOT = {"keys": ["plot-1"]}
# One parcel with another kind digit and no map sheet, which the first release took for another parcel.
STORED_PARCEL, RESPELT_PARCEL = "066301_4.0021.AR_10.5/1", "066301_1.0021.5/1"


@pytest.fixture
def old_stack(tmp_path):
    if subprocess.run(["git", "cat-file", "-e", FIRST_RELEASE], cwd=ROOT, capture_output=True).returncode:
        pytest.skip("this clone lacks the first release, so the upgrade was not tested; run `git fetch --unshallow`")
    # Cargo compares the clock with the times of files, which the tests' clock does not move.
    command, real_time = [ROOT / "tests/aws/build-release", FIRST_RELEASE], os.environ | {"LD_PRELOAD": ""}
    built = subprocess.check_output(command, env=real_time, text=True).strip()
    with ministack(free_port(), tmp_path / "ministack.log", **ACCOUNT) as url:
        yield Stack(url, Path(built, "template.yaml"))


class Customer(Workspace):
    """A workspace with one endpoint, which answers with `statuses` and then with 200."""

    def __init__(self, stack, receiver, *statuses):
        super().__init__(stack.operator)
        self.hook = receiver.hook(*statuses)
        self.failures, self.sent = len(statuses), []
        self.endpoint = self.subscribe(self.hook.url)

    def send(self):
        self.sent.append(self.publish())

    def accepted(self):
        return [request.json["id"] for request in self.hook.requests[self.failures :]]


class Watcher(Workspace):
    def __init__(self, stack, receiver, **item):
        super().__init__(stack.operator, watch_item_limit=1, event_read_limit=1000)
        stack.operator.put("/v1/admin/event-types/plot.changed", {"audience": "feed"})
        self.hook, self.sent = receiver.hook(), []
        watch = self.post("/v1/watches", {"items": [item]})
        self.endpoint = self.put(f"/v1/watches/{watch['id']}/webhook", {"url": self.hook.url})

    def send(self, **subject):
        event = {"type": "plot.changed", "data": 1, "subject": subject or PLOT}
        self.sent.append(self.operator.post("/v1/admin/events", event)["id"])

    def accepted(self):
        return [request.json["event_id"] for request in self.hook.requests]

    def history(self, parcel):
        return [event["id"] for event in self.post("/v1/events/query", {"parcel_ids": [parcel]})]


class Shopper(Workspace):
    """Has one watchlist that has fired, and one that is armed."""

    def __init__(self, stack, receiver):
        super().__init__(stack.operator)
        self.hook = receiver.hook()
        self.subscribe(self.hook.url, "watchlist.triggered")
        self.reprice("valo", 300)
        wish = {"canonical_product_id": "headphones", "condition": "target_price", "channel": "webhook"}
        self.watchlists = [self.post("/v1/watchlists", wish | {"target_price": price})["id"] for price in (250, 150)]
        self.reprice("valo", 200)
        self.settled(("delivered", 1))

    def reprice(self, source, price):
        path = f"/v1/admin/sources/{source}/versions/{price}"
        offer = {"canonical_product_id": "headphones", "price": price, "currency": "EUR"}
        self.operator.post(f"{path}/observations", {"observations": [offer]})
        job = self.operator.post(f"{path}/activate", {"expires_at": "2100-01-01T00:00:00Z"})
        self.operator.wait_for_job(job, WAIT_SECONDS)

    def check_that_only_the_armed_one_fires(self):
        self.reprice("another-shop", 100)
        self.settled(*[("delivered", 1)] * 2)
        assert [request.json["data"]["watchlist_id"] for request in self.hook.requests] == self.watchlists


def state(stack):
    secrets = stack.aws("secretsmanager")
    keyring = secrets.get_secret_value(SecretId=stack.output("KeyringArn"))["SecretString"]
    return keyring, [stack.id_of(name) for name in ("Table", "Keyring", "Sends", "Jobs", "Gateway", DISPATCHER)]


def code(stack):
    return {function["CodeSha256"] for function in stack.lambdas.list_functions()["Functions"]}


def start_a_cooldown(cooling):
    """Three retries and a new delivery wait behind it."""
    for count in (1, 2, 3):
        cooling.send()
        cooling.settled(*[("pending", 1)] * count)
    until(lambda: cooling.get(f"/v1/webhooks/{cooling.endpoint['id']}")["cooldown_until"])
    cooling.send()
    cooling.settled(("pending", 0), *[("pending", 1)] * 3)


def check_that_parcels_are_refiled(stack, landowner):
    """The schedule starts the job, which comes to the history after the watches."""
    assert landowner.history(STORED_PARCEL) == landowner.sent and landowner.history(RESPELT_PARCEL) == []
    with stack.repairing():
        # Seldom, since a run of repair under which the clock leaps is out of time, and logs that it is behind.
        until(lambda: landowner.history(RESPELT_PARCEL) or stack.advance(60), seconds=150, pause=10)
    assert landowner.history(STORED_PARCEL) == landowner.history(RESPELT_PARCEL) == landowner.sent
    landowner.send(parcel_ids=[RESPELT_PARCEL])
    landowner.settled(*[("delivered", 1)] * 2)
    assert landowner.accepted() == landowner.sent


def test_the_first_release_upgrades_in_place_and_loses_nothing(old_stack, receiver):
    stack = old_stack
    stack.configure(subscription_policy={"first_wait_seconds": RETRY_SECONDS, "jitter_percent": 0})
    healthy, watcher = Customer(stack, receiver), Watcher(stack, receiver, key="plot-1")
    retrying, cooling = Customer(stack, receiver, 500), Customer(stack, receiver, 500, 500, 500)
    customers = [healthy, watcher, retrying, cooling]

    def deliveries():
        return [len(customer.deliveries()) for customer in customers]

    shopper = Shopper(stack, receiver)
    landowner = Watcher(stack, receiver, parcel_id=STORED_PARCEL)
    landowner.send(parcel_ids=[STORED_PARCEL])
    landowner.settled(("delivered", 1))
    until(lambda: landowner.history(STORED_PARCEL))
    retrying.send()
    retrying.settled(("pending", 1))
    start_a_cooldown(cooling)
    until(lambda: stack.count("Sends", "Delayed") >= 4)

    with ExitStack() as stops:
        stops.enter_context(stack.stopped(SENDER))
        for customer in (healthy, healthy, watcher, cooling):
            customer.send()
        until(lambda: deliveries() == [2, 1, 1, 5] and stack.count("Sends") >= 4)

        stops.enter_context(stack.stopped(WORKER))
        job = stack.operator.post("/v1/admin/reseal")
        until(lambda: stack.count("Jobs"))

        stops.enter_context(stack.stopped(DISPATCHER))
        for customer in (healthy, watcher, cooling):
            customer.send()
        assert deliveries() == [2, 1, 1, 5]
        assert not any(customer.accepted() for customer in customers)

        advice = stack.ops("preflight")
        assert "SenderConcurrency=4 (kept from the stack)" in advice and '"SenderConcurrency=200",' in advice
        old_state, old_code, upgraded_at = state(stack), code(stack), time.time()
        stack.deploy(built_template())
        assert state(stack) == old_state and not code(stack) & old_code

    # The repair job is off, so only what the first release left in the queues and the stream can do this.
    healthy.settled(*[("delivered", 1)] * 3)
    watcher.settled(*[("delivered", 1)] * 2)
    stack.operator.wait_for_job(job, WAIT_SECONDS)
    for customer in (healthy, watcher):
        customer.send()

    def missing():
        return [set(customer.sent) - set(customer.accepted()) for customer in customers]

    stack.advance_until(lambda: not any(missing()), step=60, show=missing)
    cooling.settled(*[("delivered", 1)] * 3, *[("delivered", 2)] * 3)
    retrying.settled(("delivered", 2))
    for customer in customers:
        assert sorted(customer.accepted()) == sorted(customer.sent)
        assert all(signed_with(request, customer.endpoint["secret"]) for request in customer.hook.requests)
    failure, retry = retrying.hook.requests
    assert signed_at(retry) - signed_at(failure) >= RETRY_SECONDS
    # Only the first was queued by the first release, and a delivery's body never changes.
    bodies = {request.json["event_id"]: request.json for request in watcher.hook.requests}
    assert [bodies[event].get("subject", "absent") for event in watcher.sent] == ["absent", PLOT, PLOT]
    check_that_parcels_are_refiled(stack, landowner)
    shopper.check_that_only_the_armed_one_fires()
    assert stack.count("DeadLetters") == stack.count("StreamDeadLetters") == 0
    assert [line for line in stack.log_lines(upgraded_at) if '"ERROR"' in line] == []
    mappings = [
        stack.lambdas.get_event_source_mapping(UUID=stack.id_of(name)) for name in (SENDER, SLOW_SENDER, WORKER)
    ]
    assert [mapping["ScalingConfig"]["MaximumConcurrency"] for mapping in mappings] == [4, 200, 2]
