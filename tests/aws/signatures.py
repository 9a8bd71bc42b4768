"""Checks a request's signatures with other people's code."""

from datetime import UTC, datetime

import standardwebhooks
import stripe
from harness.receiver import Request


def signed_at(request: Request) -> int:
    return int(request.headers["webhook-timestamp"])


def signed_as_by_svix(request: Request, secret: str) -> bool:
    """Svix's signature is that of Standard Webhooks, in headers with other names."""
    sent = datetime.fromtimestamp(int(request.headers["svix-timestamp"]), UTC)
    expected = standardwebhooks.Webhook(secret).sign(request.headers["svix-id"], sent, request.body.decode())
    return expected in request.headers["svix-signature"].split()


def signed_with(request: Request, secret: str) -> bool:
    """Whether both signatures are right. The X- header has the same form as Stripe's."""
    body = request.body.decode()
    try:
        stripe.WebhookSignature.verify_header(body, request.headers["X-Webhook-Signature"], secret, None)
    except stripe.SignatureVerificationError:
        return False
    sent = datetime.fromtimestamp(signed_at(request), UTC)
    expected = standardwebhooks.Webhook(secret).sign(request.headers["webhook-id"], sent, body)
    return expected in request.headers["webhook-signature"].split()
