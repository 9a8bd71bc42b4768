"""Changing the keyring and the first operator key while traffic flows."""

import hashlib
import json
import secrets
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

from aws_stack import KEY_PREFIX, AwsStack
from refusal import Refusal, Unauthorized

# Twice as long as a process keeps a secret.
SPREAD_SECONDS = 60
# Idempotency records are sealed too. They are not resealed, and expire after a day.
OLD_KEY_SECONDS = 24 * 3600 + SPREAD_SECONDS

Wait = Callable[[float], None]


def wait_for_processes(seconds: float) -> None:
    print(f"waiting {seconds:.0f} s until every process has read it", file=sys.stderr)
    time.sleep(seconds)


def rotate_keyring(stack: AwsStack, wait: Wait = wait_for_processes) -> str:
    """Every process can open the new key before any seals with it. Safe to run again after an interruption."""
    # A wrong URL or a revoked key shows before anything has changed.
    stack.call("GET", "/v1/admin/keys")
    keyring = json.loads(stack.read("keyring"))
    version = str(1 + max(int(name) for name in keyring if name != "current"))
    for change in ({version: secrets.token_hex(32)}, {"current": version}):
        keyring |= change
        stack.write("keyring", json.dumps(keyring))
        wait(SPREAD_SECONDS)
    stack.run_job("/v1/admin/reseal")
    return f"stored secrets are now sealed with key {version}; run drop-old-keys after 24 hours"


def drop_old_keys(stack: AwsStack) -> str:
    keyring = json.loads(stack.read("keyring"))
    current = keyring["current"]
    old = sorted(keyring.keys() - {"current", current})
    if not old:
        return "the keyring has no old keys"
    if (left := stack.changed_at("keyring") + OLD_KEY_SECONDS - time.time()) > 0:
        raise Refusal(f"answers kept for Idempotency-Key may still need the old keys; wait {left / 3600:.1f} hours")
    # In case the rotation was interrupted before its own reseal.
    stack.run_job("/v1/admin/reseal")
    stack.write("keyring", json.dumps({"current": current, current: keyring[current]}))
    return f"dropped key {', '.join(old)}"


def adopt_keyring(stack: AwsStack, text: str) -> str:
    """Refuses a stack in use, whose own secrets would no longer open."""
    if '"current"' not in text:
        raise Refusal("that secret is not a Watchpost keyring")
    if stack.is_in_use():
        raise Refusal("this stack has workspaces, whose secrets need its own keyring; adopt one only in a new stack")
    stack.write("keyring", text)
    return "the keyring is adopted"


def replace_operator_key(stack: AwsStack, wait: Wait = wait_for_processes) -> str:
    """Revokes first, so that the leak ends at once and an interrupted run can be repeated."""
    with suppress(Unauthorized):  # It is revoked already.
        stack.call("DELETE", f"/v1/admin/keys/{own_key_id(stack)}")
    stack.write("operator key", KEY_PREFIX + secrets.token_hex(24))
    wait(SPREAD_SECONDS)
    own_key_id(stack)
    return "the old key is revoked and the new one works; show-operator-key prints it"


def own_key_id(stack: AwsStack) -> str:
    """Keys are listed by their `actor`, a one-way name that the service derives in this way."""
    actor = digest(b"actor", digest(b"token", stack.operator_key().encode()))[:8].hex()
    path = "/v1/admin/keys?limit=100"
    page = stack.call("GET", path)
    while not (ids := [key["id"] for key in page["result"] if key["actor"] == actor]):
        if not page["next_offset"]:
            raise Refusal("the first operator key is not in GET /v1/admin/keys")
        page = stack.call("GET", f"{path}&offset={quote(page['next_offset'], safe='')}")
    return str(ids[0])


def digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(len(part).to_bytes(8, "little") + part for part in parts)).digest()
