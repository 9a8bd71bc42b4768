import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from sender import SECRET, deliver, post
from support import RECEIVERS, environment, running, sql


@pytest.fixture(params=RECEIVERS)
def command(request):
    return RECEIVERS[request.param]


@pytest.fixture
def database(tmp_path):
    return tmp_path / "receiver.db"


@pytest.fixture
def port(command, database):
    with running(command, WEBHOOK_SECRET=SECRET, WEBHOOK_SECRET_NEXT="the staged secret", DATABASE=database) as port:
        yield port


def inbox(database):
    return [json.loads(data) for (data,) in sql(database, "SELECT data FROM inbox")]


def test_acts_once_across_a_restart(command, database):
    for answer in ("handled", "duplicate"):
        with running(command, WEBHOOK_SECRET=SECRET, DATABASE=database) as port:
            assert deliver(port, "evt_1", "invoice.paid", {"city": "Łódź"}) == (200, answer)
    assert inbox(database) == [{"city": "Łódź"}]


def test_acts_once_on_racing_duplicates(port, database):
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda n: deliver(port, f"evt_{n // 8}", "invoice.paid", n // 8), range(32)))
    assert {status for status, _ in answers} == {200}
    assert sorted(inbox(database)) == [0, 1, 2, 3]


def test_a_failed_change_does_not_use_up_the_id(port, database):
    sql(database, "ALTER TABLE inbox RENAME TO broken")
    assert deliver(port, "evt_1", "invoice.paid", 1) == (500, "not stored")
    sql(database, "ALTER TABLE broken RENAME TO inbox")
    assert deliver(port, "evt_1", "invoice.paid", 1) == (200, "handled")
    assert inbox(database) == [1]


def test_accepts_the_staged_secret(port):
    assert deliver(port, "evt_1", "invoice.paid", 1, secret="the staged secret") == (200, "handled")


def test_stores_nothing_that_it_cannot_trust(port, database):
    assert deliver(port, "evt_1", "invoice.paid", 1, secret="another") == (401, "signature_mismatch")
    assert deliver(port, "evt_1", "invoice.paid", 1, age=400) == (401, "timestamp_out_of_tolerance")
    assert post(port, b"{}", {}) == (401, "missing_signature")
    assert post(port, b"", {"Content-Length": "99999999"})[0] == 413
    assert sql(database, "SELECT id FROM seen") == inbox(database) == []


def test_does_not_start_without_a_secret(command, database):
    result = subprocess.run(command, env=environment(DATABASE=database), capture_output=True, text=True, timeout=20)
    assert result.returncode == 1
    assert "Set WEBHOOK_SECRET" in result.stderr
