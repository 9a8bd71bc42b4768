"""docs/runbook.md's move from one machine to AWS."""

import copy
import json
import os
import subprocess

import move
import pytest
from aws_stack import AwsStack
from export_file import ExportFile
from harness.server import Server
from refusal import Refusal
from signatures import signed_with
from workspace import Workspace

RETRY_SECONDS = 600


def watchpost(*arguments):
    subprocess.run([os.environ["WATCHPOST_BIN"], *arguments], check=True)


@pytest.fixture
def new_stack(stack, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", stack.emulator_url)
    fresh = copy.copy(stack)
    fresh.parameters = {name: value for name, value in stack.parameters.items() if name != "RestoredTableStreamArn"}
    with stack.packaged() as template:
        fresh.create("moved", template)
    yield fresh
    fresh.delete()


@pytest.fixture
def export(tmp_path):
    """Of a folder with a few rows."""
    with Server(tmp_path / "small") as server:
        server.workspace("acme")
    watchpost("export", "--data", tmp_path / "small", tmp_path / "small.jsonl")
    return tmp_path / "small.jsonl"


def test_a_data_folder_moves_into_a_new_stack(new_stack, export, receiver, tmp_path, monkeypatch):
    data, file, table = tmp_path / "data", tmp_path / "export.jsonl", "moved-imported"
    served, waiting, unsent = receiver.hook(), receiver.hook(500), receiver.hook()
    with Server(data) as server:
        policy = {"first_wait_seconds": RETRY_SECONDS, "jitter_percent": 0}
        server.admin.patch("/v1/admin/settings", {"subscription_policy": policy})
        watchpost("rotate-keyring", "--data", data)
        shop, other_shop = Workspace(server.admin), Workspace(server.admin)
        endpoint = shop.subscribe(served.url)
        secret = shop.subscribe(waiting.url, headers={"X-Token": "sealed"})["secret"]
        event = shop.publish('"before the move"')
        history = shop.settled(("delivered", 1), ("pending", 1))
        # An event that is accepted while the server stops has no attempt, and no alarm either.
        other_shop.subscribe(unsent.url)
        with server.stopping():
            last_event = other_shop.publish()
    watchpost("export", "--data", data, file)

    # The first run is cut short when some of its parts are in.
    written, write = [], move.NewTable.write

    def write_until_cut_short(self, items):
        written.extend(items)
        if len(written) > 20:
            raise ConnectionError
        write(self, items)

    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(move.NewTable, "write", write_until_cut_short)
        move.import_export(AwsStack(new_stack.name, new_stack.url), file, table)
    with pytest.raises(AssertionError, match="holds other data than this export"):
        new_stack.ops("import", export)
    name, _, stream = new_stack.ops("import", file).strip().partition("=")
    items = new_stack.aws("dynamodb").scan(TableName=table)["Items"]
    rows = [item for item in items if item["pk"]["S"] != move.PROGRESS]
    assert len(rows) == ExportFile(file).row_count
    assert any("ttl" in row for row in rows) and not any("sig" in row for row in rows)
    assert unsent.requests == []

    new_stack.update(**{name: stream})
    new_stack.ops("repair")
    for client in (shop, other_shop, server.admin):
        client.transport = new_stack.operator.transport
    assert shop.deliveries() == history
    assert shop.delivery(endpoint, status="delivered")["event_id"] == event
    assert b"before the move" in shop.call("GET", f"/v1/webhook-deliveries/{history[0]['id']}/payload").body
    other_shop.settled(("delivered", 1))

    # The schedule checks the old events once more, and finds nothing to add.
    with new_stack.repairing():
        new_stack.advance_until(lambda: len(waiting.requests) > 1, step=RETRY_SECONDS / 4)
        shop.settled(("delivered", 1), ("delivered", 2))
    retry = waiting.received(2)[1]
    assert retry.json["id"] == event and signed_with(retry, secret) and retry.headers["X-Token"] == "sealed"
    new_event = shop.publish()
    assert [request.json["id"] for request in served.received(2)] == [event, new_event]
    assert [request.json["id"] for request in unsent.received(1)] == [last_event]

    with pytest.raises(AssertionError, match="this stack has workspaces"):
        new_stack.ops("import", file)


def test_an_export_is_read_whole_or_refused(export):
    whole = export.read_bytes()
    file = ExportFile(export)
    for count in (1, 3, 1000):
        rows = [row for part in file.parts(count) for row, _ in file.rows(part)]
        assert rows == [json.loads(line) for line in whole.splitlines()[1:-1]]

    without_end = whole[: whole.rindex(b"\n", 0, -1) + 1]
    for damaged in (without_end, whole[: len(whole) // 2], whole.replace(b"name#acme", b"name#acne")):
        export.write_bytes(damaged)
        with pytest.raises(Refusal, match="cut short or damaged"):
            ExportFile(export)
    for other in (b"", b"[1]\n", b"\x1f\x8b\x08"):
        export.write_bytes(other)
        with pytest.raises(Refusal, match="was not written by"):
            ExportFile(export)
