"""`watchpost layer load`, and what it shares with `source`."""

import json
from typing import Any

import pytest
from cli_support import Cli, Relay, problem
from harness.receiver import Receiver
from harness.server import Server
from land_support import BOW_TIE, PARCEL, layer, square

LOAD = ["layer", "load", "-", "--source", "zones", "--type", "zone.changed"]


@pytest.fixture
def admin(server: Server) -> Cli:
    server.admin.put("/v1/admin/event-types/zone.changed", {"audience": "feed"})
    return Cli(server.admin)


def zone(id: Any, geometry: Any = None, **properties: Any) -> tuple[Any, Any]:
    return {"ID": id, **properties}, geometry or square(21)


def counts(cli: Cli, text: str, *options: str) -> tuple[int, ...]:
    job = cli.json(*LOAD, "--id", "ID", *options, stdin=text)["job"]
    return tuple(job[name] for name in ("added", "changed", "removed", "unchanged"))


def test_changes_reach_a_watch_and_a_change_back_is_one(server: Server, admin: Cli, receiver: Receiver) -> None:
    customer = server.workspace("builder", plan={"watch_item_limit": 1})
    watch = customer.post("/v1/watches", {"items": [{"polygon": square(21)}]})
    customer.put(f"/v1/watches/{watch['id']}/webhook", {"url": receiver.url})
    options = ["--ignore", "EXPORTED", "label", "--map", "key=CODE"]
    days = [layer(zone(7, use=use, CODE="k", EXPORTED=day, label=day)) for day, use in enumerate("AABA")]
    assert "baseline" in admin.text(*LOAD, "--id", "ID", *options, stdin=days[0])
    assert [counts(admin, day, *options) for day in days[1:]] == [(0, 0, 0, 1), (0, 1, 0, 0), (0, 1, 0, 0)]
    bodies = [json.loads(receiver.request(number).body) for number in (1, 2)]
    afters = sorted((body["data"]["after"] for body in bodies), key=lambda after: after["use"])
    assert afters == [{"ID": 7, "use": use, "CODE": "k"} for use in "AB"]
    assert bodies[0]["subject"] == {"geometry": square(21), "keys": ["k"]}


def test_an_id_is_the_same_however_it_is_exported(admin: Cli) -> None:
    counts(admin, layer(zone(7)), "--ignore", "ID")
    for id in ["7", 7.0, " 7.0"]:
        assert counts(admin, layer(zone(id)), "--ignore", "ID") == (0, 0, 0, 1)


def test_a_large_layer_goes_in_batches_and_outlasts_a_busy_deployment(admin: Cli) -> None:
    counts(admin, layer(*(zone(number) for number in range(2100))))
    text = layer(*(zone(number, **({"use": "U"} if number == 2000 else {})) for number in range(2, 2101)))
    with Relay(admin.client, lambda n, body, forward: problem(503, "busy") if n in (1, 5) else forward(body)) as relay:
        assert counts(relay.cli, text) == (1, 1, 2, 2097)
    assert json.loads(relay.bodies[-1])["expected_count"] == 2099


@pytest.mark.parametrize(
    ("text", "options", "code", "cause"),
    [
        (layer(zone(1), zone(2), zone("1")), [], 3, 'feature 3 (ID "1") on line 1: feature 1 has the same id'),
        (layer(zone(1), zone(None)), [], 3, "feature 2 on line 1: it has no id"),
        (layer(zone(1), ({}, square(21))), [], 3, "feature 2 on line 1: it has no id"),
        (layer(zone(1), zone("5.90123E+12")), [], 3, "rounded"),
        (layer(zone(1), ({"ID": 2}, None)), [], 3, "null or empty"),
        (layer(zone(1), zone(2, BOW_TIE), zone(3, BOW_TIE)), [], 3, 'feature 3 (ID "3") on line 1: '),
        (layer(zone(1), zone(2, square(637000, 486000))), [], 3, "projected"),
        (layer(zone(1), zone(2))[:-30], [], 3, "cut short"),
        (layer(zone(1), exceededTransferLimit=True), [], 3, "export the whole layer"),
        (layer(zone(1), crs={"properties": {"name": "EPSG:4267"}}), [], 3, "EPSG:4326"),
        (layer(), [], 3, "has no features"),
        (layer(({"Id": 1}, square(21))), [], 2, 'it has "Id"'),
        (layer(zone(1, DATE=1)), ["--ignore", "DATA"], 2, '"DATA"'),
        (layer(zone(1)), ["--map", "label=NAZWA"], 2, '"NAZWA"'),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_fault_leaves_the_source_as_it_was(admin: Cli, text: str, options: list[str], code: int, cause: str) -> None:
    counts(admin, layer(zone(1), zone(2)))
    before = admin.json("source", "list")
    assert cause in admin.run(*LOAD, "--id", "ID", *options, stdin=text, code=code)[1]
    assert admin.json("source", "list") == before


def test_a_layer_that_a_watch_could_miss_points_to_the_places(admin: Cli) -> None:
    admin.run("apply", "land-parcels")
    command = [*LOAD[:-1], "flood.changed", "--id", "ID"]
    text = layer(*(zone(number, PARCEL=PARCEL) for number in range(30)))
    errors = admin.run(*command, stdin=text, code=3)[1]
    assert "`watchpost places load`" in errors and "the rest were not checked" in errors
    admin.run(*command, "--map", "parcel_ids=PARCEL", stdin=text)


def test_a_file_that_shrank_needs_consent(admin: Cli) -> None:
    def zones(count: int) -> str:
        return layer(*(zone(number) for number in range(count)))

    def prices(count: int) -> str:
        return "canonical_product_id,price,currency\n" + "".join(f"p{number},9.99,EUR\n" for number in range(count))

    for command, text in [([*LOAD, "--id", "ID"], zones), (["source", "load", "-", "--source", "shops"], prices)]:
        admin.run(*command, stdin=text(100))
        assert "--allow-shrink" in admin.run(*command, stdin=text(40), code=1)[1]
        admin.run(*command, "--allow-shrink", stdin=text(40))
    rows = sorted(line.split()[:4] for line in admin.text("source", "list").splitlines()[1:])
    assert rows == [["shops", "observations", "current", "40"], ["zones", "records", "current", "40"]]
