"""The two requests that carry a signature."""

import base64
import hmac
import json
import time

from harness.client import encode

from breadth import fresh
from breadth.api.recipe import Ask
from breadth.world import STRIPE_SECRET, World


def _stripe_style(secret: str, now: int, body: bytes) -> str:
    return f"t={now},v1={hmac.new(secret.encode(), b'%d.%b' % (now, body), 'sha256').hexdigest()}"


def stripe_event(world: World) -> Ask:
    now = int(time.time())
    subscription = {
        "id": world.unique(),
        "status": "active",
        "metadata": {"workspace_id": fresh.new_workspace(world)},
        "items": {"data": [{"price": {"id": "price_pro"}}]},
    }
    event = {"id": world.unique(), "type": "customer.subscription.created", "created": now}
    body = encode(event | {"data": {"object": subscription}})
    headers = {"Stripe-Signature": _stripe_style(STRIPE_SECRET, now, body)}
    return Ask(body, headers=headers, check=lambda receipt: receipt["ignored"] is None)


def attempt_at_sink(world: World) -> Ask:
    now = int(time.time())
    delivery, secret = world.names["delivery"], world.names["endpoint_secret"]
    body = world.customer.call("GET", f"/v1/webhook-deliveries/{delivery}/payload").body
    event = json.loads(body)["id"]
    key = base64.b64decode(secret.removeprefix("whsec_"))
    standard = base64.b64encode(hmac.digest(key, f"{event}.{now}.".encode() + body, "sha256")).decode()
    headers = {
        "X-Webhook-Delivery": delivery,
        "X-Webhook-Endpoint": world.names["endpoint"],
        "X-Webhook-Signature": _stripe_style(secret, now, body),
        "webhook-id": event,
        "webhook-timestamp": str(now),
        "webhook-signature": f"v1,{standard}",
    }
    return Ask(body, headers=headers)
