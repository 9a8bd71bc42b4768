"""`watchpost places`."""

import json
import math
from pathlib import Path
from typing import Any

import pytest
from cli_support import Cli, Relay, problem
from harness.server import Server
from land_support import BOW_TIE, GMINA, PARCEL, layer, square


@pytest.fixture
def admin(server: Server) -> Cli:
    admin = Cli(server.admin)
    admin.run("apply", "land-parcels")
    return admin


def load(cli: Cli, text: str, *options: str, code: int = 0) -> str:
    """Returns all that it printed."""
    return "".join(cli.run("places", "load", "-", *options, stdin=text, code=code))


def parcel(number: int, geometry: Any = None) -> tuple[Any, Any]:
    return {"parcel_id": f"141803_2.0001.{number}"}, geometry or square(21)


def test_places_are_loaded_shown_and_loaded_again(admin: Cli) -> None:
    text = layer(({"KOD": GMINA, "NAZWA": " Łąki\u202e "}, square(21)))
    for _ in range(2):
        assert "Loaded 1 place." in load(admin, text, "--map", "gmina_teryt=KOD", "--map", "name=NAZWA")
    assert admin.json("places", "get", GMINA)["geometry"] == square(21)
    assert "Łąki\\u202e" in admin.text("places", "get", GMINA)
    admin.error(5, "places", "get", PARCEL)
    load(admin, layer(({"PARCEL_ID": PARCEL, "gmina_teryt": GMINA}, square(21, side=0.125))))
    assert admin.json("places", "get", PARCEL)["geometry"] == square(21, side=0.125)
    assert admin.json("places", "get", GMINA)["geometry"] == square(21)


def test_a_large_file_goes_in_batches_and_outlasts_a_busy_deployment(admin: Cli) -> None:
    text = layer(*(parcel(number, square(21 + number / 4096, side=1 / 4096)) for number in range(1, 2101)))
    with Relay(admin.client, lambda n, body, forward: problem(503, "busy") if n == 1 else forward(body)) as relay:
        assert "Loaded 2100 places." in load(relay.cli, text)
    assert sorted(len(json.loads(body)["places"]) for body in relay.bodies[1:]) == [100, 1000, 1000]
    admin.run("places", "get", "141803_2.0001.2100")


def test_the_largest_outline_fits_however_it_is_written(admin: Cli, tmp_path: Path) -> None:
    angles = (2 * math.pi * step / 100_000 for step in range(100_000))
    ring = [[21 + math.cos(angle) / 7, 52 + math.sin(angle) / 7, 100.25] for angle in angles]
    text = layer(({"gmina_teryt": GMINA}, {"type": "Polygon", "coordinates": [ring]}))
    (tmp_path / "round.json").write_text(json.dumps(json.loads(text), indent=1))
    assert admin.json("places", "load", tmp_path / "round.json")["loaded"] == 1


def test_the_parts_of_one_place_are_joined(admin: Cli) -> None:
    other_spelling = {"parcel_id": "141803_3.0001.1"}, square(23)
    text = layer(parcel(1, square(22)), parcel(2), parcel(1, square(21)), parcel(1, square(22)), other_spelling)
    assert "Loaded 2 places, 1 of them joined" in load(admin, text)
    parts = [square(west)["coordinates"] for west in (21, 22, 23)]
    assert admin.json("places", "get", PARCEL)["geometry"] == {"type": "MultiPolygon", "coordinates": parts}


def test_features_that_may_not_be_one_place_are_refused(admin: Cli) -> None:
    named = [({"gmina_teryt": GMINA, "name": name}, square(21)) for name in ("Łazy", "Mroków")]
    assert '"Łazy" and "Mroków"' in load(admin, layer(*named), code=3)
    town, village, either = (({"parcel_id": f"141803_{kind}.0001.1"}, square(21)) for kind in (4, 5, 2))
    assert "Checked 2 places" in load(admin, layer(town, village), "--dry-run")
    assert "another kind digit" in load(admin, layer(town, either), code=3)


def test_a_place_with_a_bad_part_is_skipped_whole(admin: Cli) -> None:
    out = load(admin, layer(parcel(1), parcel(1, BOW_TIE), parcel(2)), "--skip-bad-rows")
    assert "Loaded 1 place" in out and "one of its parts is bad" in out
    admin.error(5, "places", "get", PARCEL)


def test_every_bad_feature_is_named_and_nothing_is_sent(admin: Cli) -> None:
    point = {"type": "Point", "coordinates": [21, 52]}
    bad = [parcel(2, BOW_TIE), parcel(3, point), (parcel(4)[0], None), ({"parcel_id": "1/3"}, point), ({}, point)]
    errors = load(admin, layer(parcel(1), *bad), code=3).splitlines()
    causes = ["crosses itself", "give a Polygon", "null or empty", "not a whole parcel id", "has no id"]
    for number, (error, cause) in enumerate(zip(errors[:-1], causes, strict=True), 2):
        assert f"feature {number} " in error and cause in error
    admin.error(5, "places", "get", PARCEL)
    assert "leading zero" in load(admin, layer(({"gmina_teryt": 602062}, square(21))), code=3)


def test_what_only_the_deployment_refuses_is_named_too(admin: Cli) -> None:
    swapped = square(52, 21)
    out = load(admin, layer(parcel(2, swapped), parcel(1), parcel(3, swapped)), code=3)
    assert "feature 1 (" in out and "feature 3 (" in out and "swapped" in out and "the rest were loaded" in out
    admin.run("places", "get", PARCEL)
    text = layer(*(parcel(number, swapped if number <= 30 else None) for number in range(1, 101)))
    assert "stopped there" in load(admin, text, code=3)
    with Relay(admin.client, lambda _, body, forward: forward(body)) as relay:
        assert "Loaded 70 places (30 bad rows left out)" in load(relay.cli, text, "--skip-bad-rows")
    assert sum(len(json.loads(body)["places"]) for body in relay.bodies) < 300


def test_a_slip_in_an_option_or_a_part_of_a_layer_loads_nothing(admin: Cli) -> None:
    text = layer(({"ID": PARCEL}, square(21)))
    for options in [[], ["--map", "parcel_id=Id"]]:
        assert 'it has "ID"' in load(admin, text, *options, code=2)
    assert '"NAZWA"' in load(admin, text, "--map", "parcel_id=ID", "--map", "name=NAZWA", code=2)
    assert "give one" in load(admin, text, "--map", "parcel_id=ID", "--map", "gmina_teryt=ID", code=2)
    page = layer(parcel(1), exceededTransferLimit=True)
    assert "--partial" in load(admin, page, code=3)
    assert "cut short" in load(admin, layer(parcel(1), parcel(2))[:-20], code=3)
    admin.error(5, "places", "get", PARCEL)
    load(admin, page, "--partial")
