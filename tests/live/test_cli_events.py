"""`watchpost events`, and the question why an event did not come."""

import csv
import io
import json
from pathlib import Path
from typing import Any

import pytest
from cli_support import Cli, Relay
from harness.receiver import Receiver
from harness.server import Server
from harness.waiting import until
from land_support import PARCEL, square

PLAN = {"event_read_limit": None, "watch_item_limit": 5}


@pytest.fixture
def cli(server: Server) -> Cli:
    server.admin.put("/v1/admin/event-types/zone.changed", {"audience": "feed"})
    return Cli(server.workspace("reader", plan=PLAN))


def publish(server: Server, cli: Cli, *events: dict[str, Any]) -> list[str]:
    """Returns their ids once they are in the history."""
    whole = [{"type": "zone.changed", "data": 1, "subject": {"keys": ["k"]}, **event} for event in events]
    ids = [server.admin.post("/v1/admin/events", event)["id"] for event in whole]
    until(lambda: cli.json("events", "count")["count"] == len(ids))
    return ids


def test_each_selector_narrows(server: Server, cli: Cli, tmp_path: Path) -> None:
    subject = {"parcel_ids": [PARCEL], "keys": ["mine"], "label": "Łąka\u202e", "geometry": square(-9)}
    wanted, _ = publish(server, cli, {"subject": subject, "occurred_at": "2020-03-01T23:00:00Z"}, {})
    watch = cli.json("watches", "create", "--key", "mine", "--name", "Mine")
    (tmp_path / "area.json").write_text(json.dumps(square(-9)))
    for selectors in [
        ["--watch", watch["id"]],
        ["--id", wanted],
        ["--parcel", f"{PARCEL},{PARCEL}0"],
        ["--gmina", "1418032"],
        ["--key", "mine", "--types", "zone.changed", "--since", "1h", "--until", "2999-01-01"],
        ["--point", "-8.9,52.1"],
        ["--area", "-10,51,-8,53"],
        ["--polygon", tmp_path / "area.json"],
        ["--search", "laka"],
        ["--occurred-since", "2020-03-01", "--occurred-until", "2020-03-01"],
    ]:
        assert [event["id"] for event in cli.json("events", "list", *selectors)] == [wanted], selectors
    assert cli.text("events", "count", "--key", "mine") == "1 event.\n"
    assert "Łąka\\u202e" in cli.text("events", "list")
    assert "2026-03-01" in cli.error(2, "events", "list", "--since", "01.03.2026")


def test_an_export_is_for_a_spreadsheet_or_a_map(server: Server, cli: Cli, tmp_path: Path) -> None:
    feature = {"type": "Feature", "properties": {}, "geometry": square(21)}
    subject = {"gmina_teryts": ["0602062"], "label": "=1+1", "geometry": feature}
    publish(server, cli, {}, {"subject": subject, "data": {"n": 12345678901234567890123}})
    text = cli.text("events", "export", "--format", "csv")
    row, _ = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    assert (row["label"], row["gmina_teryts"], row["data"]) == ("'=1+1", "'0602062", '{"n":12345678901234567890123}')
    cli.run("events", "export", "--output", tmp_path / "map.geojson")
    features = json.loads((tmp_path / "map.geojson").read_text())["features"]
    assert [feature["geometry"] for feature in features] == [square(21), None]
    assert cli.json("events", "list")[0]["data"] == {"n": 12345678901234567890123}


def test_every_page_is_read_and_paid_for_once(server: Server, cli: Cli) -> None:
    ids = publish(server, cli, *[{}] * 105)
    before = cli.client.get("/v1/usage")["events_read"]

    def meddle(number: int, body: Any, forward: Any) -> Any:
        if number == 3:
            return 200, {"result": [], "next_offset": body["offset"]}
        answer = forward(body)
        return None if number == 1 else answer

    with Relay(cli.client, meddle) as relay:
        features = json.loads(relay.cli.text("events", "export", "--format", "geojson"))["features"]
    assert [feature["properties"]["id"] for feature in features] == ids[::-1]
    assert cli.client.get("/v1/usage")["events_read"] - before == 105
    assert "--all" in cli.run("events", "list", "--limit", 3)[1]


def test_the_read_limit_never_cuts_a_result_in_silence(server: Server, cli: Cli, tmp_path: Path) -> None:
    publish(server, cli, *[{}] * 5)
    lister, exporter, exact = (
        Cli(server.workspace(name, plan={"event_read_limit": limit})) for name, limit in [("a", 3), ("b", 3), ("c", 5)]
    )
    out, errors = lister.run("events", "list", "--all", "--json", code=1)
    assert len(json.loads(out)) == 3 and "incomplete" in errors and "read_limit_exceeded" in errors

    file = tmp_path / "events.csv"
    file.write_text("last week's")
    for _ in range(2):
        assert "read_limit_exceeded" in exporter.error(1, "events", "export", "--output", file)
        assert file.read_text() == "last week's"
        assert len((tmp_path / "events.csv.incomplete").read_text().splitlines()) == 1 + 3
    assert exact.json("events", "export", "--output", file)["events"] == 5


def test_why_an_event_did_not_come(server: Server, cli: Cli, receiver: Receiver) -> None:
    watch = cli.json("watches", "create", "--key", "k")
    webhook = cli.json("watches", "webhook", watch["id"], receiver.url)
    other, matching = publish(server, cli, {"subject": {"keys": ["other"]}}, {})
    receiver.request(1)
    assert "no_item_matched" in cli.text("watches", "explain", watch["id"], other)
    assert cli.json("endpoints", "explain", webhook["id"], matching)["reason"] == "queued"
