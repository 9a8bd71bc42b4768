import hmac
import json
import pickle
import time
from pathlib import Path

import pytest
from watchpost_sdk import WebhookUsageError, WebhookVerificationError, verify_webhook

VECTORS = json.loads((Path(__file__).parent.parent / "vectors.json").read_bytes())
BODY, HEADER, SECRET, NOW = (VECTORS["valid"][1][key] for key in ("body", "x_webhook_signature", "secret", "timestamp"))
EVENT = json.loads(BODY)


def refusal(kind, body=BODY, header=HEADER, secret=SECRET, now=NOW, **options):
    with pytest.raises(kind) as caught:
        verify_webhook(body, header, secret, now=now, **options)
    return caught.value


def sign(secret, timestamp):
    return f"t={timestamp},v1={hmac.digest(secret.encode(), f'{timestamp}.{BODY}'.encode(), 'sha256').hex()}"


@pytest.mark.parametrize("vector", VECTORS["valid"], ids=lambda vector: vector["name"])
def test_accepts(vector):
    raw = vector["body"].encode()
    for body in (vector["body"], raw, bytearray(raw), memoryview(raw)):
        event = verify_webhook(body, vector["x_webhook_signature"], vector["secret"], now=vector["timestamp"])
        assert event == json.loads(raw)


@pytest.mark.parametrize("vector", VECTORS["invalid"], ids=lambda vector: vector["name"])
def test_refuses(vector):
    arguments = (vector[key] for key in ("body", "x_webhook_signature", "secret", "now"))
    assert refusal(WebhookVerificationError, *arguments).code == vector["code"]


def test_allows_300_seconds_either_way_or_what_it_is_told():
    assert verify_webhook(BODY, HEADER, SECRET, now=NOW - 300) == EVENT
    assert verify_webhook(BODY, HEADER, SECRET, now=NOW + 300) == EVENT
    assert verify_webhook(BODY, HEADER, SECRET, now=NOW + 900, tolerance_seconds=900) == EVENT
    for tolerance in (0, float("nan")):
        error = refusal(WebhookVerificationError, now=NOW + 1, tolerance_seconds=tolerance)
        assert error.code == "timestamp_out_of_tolerance"


def test_reads_the_systems_clock_by_default():
    assert verify_webhook(BODY, sign(SECRET, int(time.time())), SECRET) == EVENT
    assert "in the past" in str(refusal(WebhookVerificationError, header=sign(SECRET, 1), now=None))


@pytest.mark.parametrize("secret", [[SECRET, "another"], ("another", SECRET), [None, "", SECRET], f"{SECRET}\r\n"])
def test_accepts_any_of_several_secrets_and_one_saved_with_a_newline(secret):
    assert verify_webhook(BODY, HEADER, secret, now=NOW) == EVENT


def test_keeps_a_space_that_belongs_to_the_secret():
    assert verify_webhook(BODY, sign("ends in a space ", NOW), "ends in a space ", now=NOW) == EVENT


def test_never_uses_an_empty_key():
    for unset in ("", " \n", [], [None], None):
        assert refusal(WebhookUsageError, header=sign("", NOW), secret=unset).code == "missing_secret"
    assert refusal(WebhookVerificationError, header=sign("", NOW), secret=[SECRET, ""]).code == "signature_mismatch"


@pytest.mark.parametrize("parsed", [EVENT, [1], None, 7])
def test_says_why_a_parsed_body_cannot_be_verified(parsed):
    error = refusal(WebhookUsageError, body=parsed)
    assert error.code == "body_not_raw"
    assert "already parsed" in str(error)


def test_an_absent_header_is_the_requests_fault():
    assert refusal(WebhookVerificationError, header=None).code == "missing_signature"


def test_an_error_survives_a_trip_through_a_task_queue():
    error = refusal(WebhookVerificationError, secret=["one", "two"])
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), copy.code, str(copy)) == (WebhookVerificationError, "signature_mismatch", str(error))
