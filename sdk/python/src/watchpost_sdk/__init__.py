"""Verify webhooks sent by Watchpost."""

import hmac
import json
import re
import time
from collections.abc import Sequence
from typing import Any, Literal, TypedDict, cast

__all__ = [
    "ErrorCode",
    "WebhookError",
    "WebhookEvent",
    "WebhookUsageError",
    "WebhookVerificationError",
    "verify_webhook",
]

_SIGNATURE = re.compile(r"t=([0-9]{1,12}),v1=([0-9a-f]{64})")

ErrorCode = Literal[
    "missing_signature",
    "malformed_signature",
    "signature_mismatch",
    "timestamp_out_of_tolerance",
    "invalid_body",
    "body_not_raw",
    "missing_secret",
]


class _WatchFields(TypedDict, total=False):
    event_id: str
    watch_id: str
    # The items that matched: each one's `id`, selector and `label`, and `"by": "outline"` if an outline decided it.
    matched: list[dict[str, Any]]
    # What the event is about. Above 64 KiB it is only `label`, `bbox` and `"truncated": true`.
    subject: dict[str, Any]


class WebhookEvent(_WatchFields):
    """A delivery's body. Only a watch's webhook gets `event_id`, `watch_id`, `matched` and `subject`."""

    id: str
    type: str
    timestamp: str
    data: Any


class WebhookError(Exception):
    """Any error of this module. `code` is stable, and the message holds no secret and nothing of the body."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        super().__init__(code, message)
        self.code: ErrorCode = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class WebhookVerificationError(WebhookError):
    """The request cannot be trusted. Answer 401."""


class WebhookUsageError(WebhookError):
    """The receiver's own code or configuration is wrong. Let it become a 500, so that Watchpost tries again."""


def verify_webhook(
    raw_body: bytes | bytearray | memoryview | str,
    signature_header: str | None,
    secret: str | Sequence[str | None],
    *,
    tolerance_seconds: float = 300,
    now: float | None = None,
) -> WebhookEvent:
    """Check a delivery's signature and age, and return its parsed body.

    Args:
        raw_body: The body exactly as it arrived.
        signature_header: The value of `X-Webhook-Signature`.
        secret: The endpoint's secret, or several during a rotation. Unset entries are skipped.
        tolerance_seconds: How far the signature's time may lie from `now`, either way.
        now: Unix seconds, to use in place of the system's clock.

    Raises:
        WebhookVerificationError: The request is not a fresh one from Watchpost.
        WebhookUsageError: The body was already parsed, or there is no secret.
    """
    body, keys = _raw_bytes(raw_body), _keys(secret)
    timestamp, signature = _parse_header(signature_header)

    signed = f"{timestamp}.".encode() + body
    if not any(hmac.compare_digest(hmac.digest(key, signed, "sha256"), signature) for key in keys):
        raise WebhookVerificationError(
            "signature_mismatch",
            "The signature does not match. Check that the secret is this endpoint's, whole, "
            "and that the body was not parsed and written again.",
        )

    # Checked after the signature, so that this error always means a replay or a wrong clock.
    age = (time.time() if now is None else now) - int(timestamp)
    if not abs(age) <= tolerance_seconds:
        raise WebhookVerificationError(
            "timestamp_out_of_tolerance",
            f"The signature's time is {abs(age):.0f} s in the {'past' if age > 0 else 'future'}, "
            f"and {tolerance_seconds:g} s are allowed. The request is a replay, or this machine's clock is wrong.",
        )
    return _parse_event(body)


def _raw_bytes(raw_body: object) -> bytes:
    if isinstance(raw_body, str):
        return raw_body.encode(errors="surrogatepass")
    if isinstance(raw_body, bytes | bytearray | memoryview):
        return bytes(raw_body)
    raise WebhookUsageError(
        "body_not_raw",
        f"raw_body must be bytes or str, not {type(raw_body).__name__}. The signature covers the exact bytes "
        "that were sent, and an already parsed body has lost them. Pass request.get_data() in Flask, "
        "request.body in Django, or await request.body() in FastAPI.",
    )


def _keys(secret: object) -> set[bytes]:
    given = secret if isinstance(secret, Sequence) and not isinstance(secret, str) else [secret]
    # Anyone can sign with an empty key, so an unset variable must never become one.
    secrets = [text for text in given if isinstance(text, str) and text.strip()]
    if not secrets:
        raise WebhookUsageError("missing_secret", "secret must be the endpoint's secret as a str, or a list of them.")
    # A secret read from a file ends in a newline, while an imported one may really end in a space.
    return {form.encode() for text in secrets for form in (text, text.strip())}


def _parse_header(header: str | None) -> tuple[str, bytes]:
    if not header:
        raise WebhookVerificationError("missing_signature", "The request has no X-Webhook-Signature header.")
    match = _SIGNATURE.fullmatch(header.strip())
    if not match:
        raise WebhookVerificationError(
            "malformed_signature",
            "The signature must read t=<seconds>,v1=<64 hex digits>. Pass X-Webhook-Signature, not webhook-signature.",
        )
    return match[1], bytes.fromhex(match[2])


def _parse_event(body: bytes) -> WebhookEvent:
    try:
        event = json.loads(body.decode())
    except ValueError as error:
        raise WebhookVerificationError("invalid_body", "The body is signed, but is not JSON.") from error
    if not isinstance(event, dict):
        raise WebhookVerificationError("invalid_body", "The body is signed, but is not a JSON object.")
    return cast(WebhookEvent, event)
