"""The runbook's procedures that are the same on AWS and on one machine, each with traffic flowing."""

import json
from collections.abc import Callable

import keys
import pytest
from deployment import Deployment, Refusal
from harness.client import Client
from harness.receiver import Receiver
from signatures import signed_with
from workspace import Workspace

Advance = Callable[[float], None]


def rotate_the_keyring(deployment: Deployment, operator: Client, receiver: Receiver, advance: Advance) -> None:
    shop, endpoints, published = Workspace(operator), [], []

    def traffic_then(seconds: float) -> None:
        """Seals one more secret, and has every secret so far opened."""
        hook = receiver.hook()
        endpoints.append((hook, shop.subscribe(hook.url)["secret"]))
        published.append(shop.publish())
        for age, (hook, secret) in enumerate(reversed(endpoints)):
            request = hook.received(age + 1)[-1]
            assert request.json["id"] == published[-1] and signed_with(request, secret)
        shop.settled(*[("delivered", 1)] * sum(len(hook.requests) for hook, _ in endpoints))
        advance(seconds)

    before = json.loads(deployment.read("keyring"))
    traffic_then(0)
    keys.rotate_keyring(deployment, wait=traffic_then)
    with pytest.raises(Refusal, match="Idempotency-Key"):
        keys.drop_old_keys(deployment)
    traffic_then(keys.OLD_KEY_SECONDS)
    keys.drop_old_keys(deployment)
    assert before[before["current"]] not in json.loads(deployment.read("keyring")).values()
    advance(keys.SPREAD_SECONDS)
    traffic_then(0)


def replace_the_operator_key(deployment: Deployment, operator: Client, advance: Advance) -> None:
    """Leaves `operator` with the new key."""
    leaked = Client(operator.transport, operator.key)
    keys.replace_operator_key(deployment, wait=advance)
    operator.key = deployment.operator_key()
    advance(30)
    for path in ("/v1/admin/workspaces", "/v1/event-types"):
        assert (leaked.call("GET", path).status, operator.call("GET", path).status) == (401, 200)
