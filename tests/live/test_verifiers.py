"""Real deliveries pass our SDKs and the libraries that customers already use."""

import json
import subprocess
from dataclasses import replace

import pytest
import standardwebhooks
import stripe
import svix.webhooks
import watchpost_sdk
from support import SDK

VERIFY_IN_NODE = """
import { buffer } from "node:stream/consumers";
import { verifyWebhook } from "watchpost-sdk";
const [header, secret] = process.argv.slice(1);
await verifyWebhook(await buffer(process.stdin), header, secret).catch((error) => {
  if (error.code !== "signature_mismatch") throw error;
  process.exitCode = 3;
});
"""


class RefusedInNode(Exception):
    pass


def python_sdk(request, secret):
    watchpost_sdk.verify_webhook(request.body, request.headers["X-Webhook-Signature"], secret)


def typescript_sdk(request, secret):
    command = ["node", "--input-type=module", "--eval", VERIFY_IN_NODE, request.headers["X-Webhook-Signature"], secret]
    result = subprocess.run(command, input=request.body, cwd=SDK / "typescript", timeout=20)
    if result.returncode == 3:
        raise RefusedInNode
    result.check_returncode()


def standard_key(secret):
    """These libraries decode a str as base64, and take bytes as the key itself."""
    return secret if secret.startswith("whsec_") else secret.encode()


def standardwebhooks_library(request, secret):
    standardwebhooks.Webhook(standard_key(secret)).verify(request.body, dict(request.headers))


def svix_library(request, secret):
    svix.webhooks.Webhook(standard_key(secret)).verify(request.body, dict(request.headers))


def stripe_library(request, secret):
    stripe.WebhookSignature.verify_header(request.body, request.headers["X-Webhook-Signature"], secret, tolerance=300)


VERIFIERS = {
    python_sdk: watchpost_sdk.WebhookVerificationError,
    typescript_sdk: RefusedInNode,
    standardwebhooks_library: standardwebhooks.WebhookVerificationError,
    svix_library: svix.webhooks.WebhookVerificationError,
    stripe_library: stripe.SignatureVerificationError,
}


def assert_accepted(request, secret):
    for verify in VERIFIERS:
        verify(request, secret)


def assert_refused(request, secret):
    for verify, refusal in VERIFIERS.items():
        with pytest.raises(refusal):
            verify(request, secret)


@pytest.mark.parametrize("fields", [{}, {"secret": "from another sender!"}], ids=["our secret", "an imported secret"])
def test_a_delivery_passes_until_a_byte_changes(server, api, receiver, fields):
    endpoint = api.subscribe(receiver.url, **fields)
    secret = fields.get("secret") or endpoint["secret"]
    data = '{ "z": 1.50,\n "city": "Łódź 🌊", "a": "\\u00e9" }'.encode()
    event = server.admin.post("/v1/admin/events", b'{"type":"invoice.paid","workspace_id":"acme","data":%s}' % data)

    request = receiver.request(1)
    assert data in request.body
    assert json.loads(request.body)["id"] == request.headers["webhook-id"] == event["id"]
    assert_accepted(request, secret)
    assert_refused(replace(request, body=request.body.replace(b"1.50", b"1.5")), secret)


def test_a_retry_passes_however_late_it_is(server, api, receiver):
    receiver.status = 503
    endpoint = api.subscribe(receiver.url)
    server.publish()
    api.delivery(endpoint, status="pending", attempts=1)
    receiver.status = 200
    server.advance(3600)

    assert receiver.request(2).body == receiver.request(1).body
    assert_accepted(receiver.request(2), endpoint["secret"])


def test_a_receiver_with_both_secrets_misses_nothing_in_a_rotation(server, api, receiver):
    endpoint = api.subscribe(receiver.url)
    path = f"/v1/webhooks/{endpoint['id']}/secret-rotation"
    rotation = api.post(path)
    old, new = endpoint["secret"], rotation["secret"]
    before_id = server.publish()
    before = receiver.request(1)
    api.post(f"{path}/activate", {"rotation_id": rotation["rotation_id"], "confirm": True})
    after_id = server.publish()
    after = receiver.request(2)

    assert_accepted(before, old)
    assert_accepted(after, new)
    assert_refused(after, old)
    for request, id in ((before, before_id), (after, after_id)):
        event = watchpost_sdk.verify_webhook(request.body, request.headers["X-Webhook-Signature"], [old, new])
        assert event["id"] == id


def test_a_watchs_delivery_passes(server, api, receiver):
    server.admin.put("/v1/admin/event-types/flood.changed", {"audience": "feed"})
    server.admin.patch("/v1/admin/workspaces/acme", {"plan": {"watch_item_limit": 1}})
    watch = api.post("/v1/watches", {"items": [{"key": "river"}]})
    endpoint = api.put(f"/v1/watches/{watch['id']}/webhook", {"url": receiver.url})
    published = server.admin.post(
        "/v1/admin/events", {"type": "flood.changed", "data": 1, "subject": {"keys": ["river"]}}
    )

    request = receiver.request(1)
    assert_accepted(request, endpoint["secret"])
    event = json.loads(request.body)
    assert (event["event_id"], event["watch_id"]) == (published["id"], watch["id"])
    assert event["id"] == request.headers["webhook-id"] == request.headers["X-Webhook-Delivery"]
