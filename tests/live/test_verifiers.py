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
    return secret.encode() if " " in secret else secret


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


SECRETS = {
    "our own": None,
    "words": "from another sender!",
    "bare base64": "4OHi4+Tl5ufo6err7O3u7/Dx8vP09fb3+Pn6+/z9/v8=",
    "bare base64 without padding": "4OHi4+Tl5ufo6err7O3u7/Dx8vP09fb3+Pn6+/z9/v8",
    "URL-safe base64": "4OHi4-Tl5ufo6err7O3u7_Dx8vP09fb3",
    "hex": "8f742231b10e8888abcd99aaabbb85a5",
    "whsec_ without padding": "whsec_4OHi4+Tl5ufo6err7O3u7/Dx8vP09fb3+Pn6+/z9/v8",
    "whsec_ with too much padding": "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw==",
    "whsec_ and URL-safe base64": "whsec_4OHi4-Tl5ufo6err7O3u7_Dx8vP09fb3",
}


@pytest.mark.parametrize("imported", SECRETS.values(), ids=SECRETS)
def test_a_delivery_passes_until_a_byte_changes(server, api, receiver, imported):
    endpoint = api.subscribe(receiver.url, secret=imported)
    secret = imported or endpoint["secret"]
    data = '{ "z": 1.50,\n "city": "Łódź 🌊", "a": "\\u00e9" }'.encode()
    event = server.admin.post("/v1/admin/events", b'{"type":"invoice.paid","workspace_id":"acme","data":%s}' % data)

    request = receiver.request(1)
    assert data in request.body
    assert json.loads(request.body)["id"] == request.headers["webhook-id"] == event["id"]
    assert_accepted(request, secret)
    assert_refused(replace(request, body=request.body.replace(b"1.50", b"1.5")), secret)


def test_a_bare_secrets_own_bytes_pass_too(server, api, receiver):
    api.subscribe(receiver.url, secret=SECRETS["hex"])
    server.publish()
    request = receiver.request(1)
    standardwebhooks.Webhook(SECRETS["hex"].encode()).verify(request.body, dict(request.headers))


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
    for request, id in ((before, before_id), (after, after_id)):
        event = watchpost_sdk.verify_webhook(request.body, request.headers["X-Webhook-Signature"], [old, new])
        assert event["id"] == id

    # For a day, the old secret still does for those who read `webhook-signature`.
    standardwebhooks_library(after, old)
    svix_library(after, old)
    assert after.headers["X-Webhook-Signature"].count("v1=") == 1
    api.delivery(endpoint, event_id=after_id, status="delivered")
    server.advance(24 * 3600)
    server.publish()
    assert_refused(receiver.request(3), old)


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
