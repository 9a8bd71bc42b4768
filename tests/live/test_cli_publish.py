"""`watchpost publish`."""

import json
from pathlib import Path
from typing import Any

import pytest
from cli_support import Cli, Relay, problem
from harness.waiting import until

POINT = {"type": "Point", "coordinates": [21.0, 52.0]}


@pytest.fixture
def admin(server):
    admin = Cli(server.admin)
    admin.run("apply", "land-parcels")
    # These tests are about files, so their types take any subject.
    for name in ["flood.changed", "wz.changed"]:
        server.admin.put(f"/v1/admin/event-types/{name}", {"audience": "feed"})
    return admin


@pytest.fixture
def file(tmp_path):
    return tmp_path / "events.json"


def line(data, **fields):
    return json.dumps({"type": "flood.changed", "subject": {"keys": ["k"]}, "data": data, **fields}) + "\n"


def collection(*properties, **fields):
    features = [{"type": "Feature", "properties": each, "geometry": POINT} for each in properties]
    return json.dumps({"type": "FeatureCollection", "features": features, **fields}, indent=1)


class Ledger:
    """A relay's meddler that changes nothing, and notes the `data` of each distinct event that the server accepted."""

    def __init__(self):
        self.events = {}

    def __call__(self, number, body, forward):
        status, answer = forward(body)
        entries = zip(body["events"], answer["result"], strict=True)
        self.events |= {entry["id"]: event["data"] for event, entry in entries if "id" in entry}
        return status, answer

    @property
    def data(self):
        return sorted(self.events.values())


def test_data_reaches_the_receiver_byte_for_byte(admin, api, receiver):
    api.subscribe(receiver.url)
    data = '{"z": 1.10, "a": 12345678901234567890123, "city": "Ł\\u00f3dź"}'
    admin.run(
        "publish", "-", "--type", "invoice.paid", "--workspace", "acme", stdin=f'\ufeff{{"data": {data}}}\r\n\r\n'
    )
    assert receiver.request(1).body.decode().endswith(f'"data":{data}}}')


def test_an_interrupted_import_resumes_and_equal_lines_stay_distinct(admin, file):
    data, ledger = [number % 120 for number in range(650)], Ledger()
    file.write_text("".join(map(line, data)))
    with Relay(admin.client, lambda n, *rest: ledger(n, *rest) if n <= 2 else problem(500, "internal")) as relay:
        assert "run the same command again" in relay.cli.error(6, "publish", file)
    assert 0 < len(ledger.data) < len(data)
    with Relay(admin.client, ledger) as relay:
        assert relay.cli.json("publish", file)["accepted"] == len(data)
    assert ledger.data == sorted(data)


def test_a_corrected_file_repeats_nothing_and_another_import_does(admin, file):
    ledger = Ledger()
    with Relay(admin.client, ledger) as relay:
        file.write_text(line(1) + line(2, type="flod.changed") + line(3) + line(4, dedupe_key="mine"))
        out, errors = relay.cli.run("publish", file, "--json", code=3)
        assert "line 2: " in errors and "unknown_event_type" in errors and json.loads(out)["accepted"] == 3
        file.write_text(line(0) + line(1) + line(2) + line(3) + line(4, dedupe_key="mine"))
        relay.cli.run("publish", file, *errors.split()[-2:])
        assert ledger.data == [0, 1, 2, 3, 4]
        relay.cli.run("publish", file, "--import", "tomorrow")
        assert ledger.data == [0, 0, 1, 1, 2, 2, 3, 3, 4]


def test_a_file_that_is_overwritten_loses_no_event_that_equals_an_earlier_one(admin, file):
    with Relay(admin.client, ledger := Ledger()) as relay:
        for text in [line(1) + line(2), line(1) + line(3), line(1) + "\r\n" + line(3).replace(": ", ":")]:
            file.write_text(text)
            relay.cli.run("publish", file)
    assert ledger.data == [1, 1, 2, 3]


def test_what_the_deployment_could_not_take_is_sent_again(admin, file):
    ledger = Ledger()

    def meddle(number, body, forward):
        if number == 3:
            _, answer = ledger(number, {"events": body["events"][:1]}, forward)
            return 202, {"result": answer["result"] + [{"error": {"code": "unavailable", "detail": "again"}}] * 2}
        return problem([429, 503][number - 1], "busy") if number < 3 else ledger(number, body, forward)

    file.write_text(line(1) + line(2) + line(3))
    with Relay(admin.client, meddle) as relay:
        assert relay.cli.json("publish", file)["accepted"] == 3
    assert (ledger.data, len(json.loads(relay.bodies[-1])["events"])) == ([1, 2, 3], 2)


def test_a_batch_that_is_sent_again_still_counts_what_was_new(server: Any, admin: Cli, file: Path) -> None:
    file.write_text(line(0, dedupe_key="known"))
    admin.run("publish", file)
    server.advance(60)
    ledger = Ledger()

    def meddle(number: int, *request: Any) -> Any:
        if number < 3:
            return problem([429, 503][number - 1], "busy")
        answer = ledger(number, *request)
        return None if number == 3 else answer

    file.write_text(line(0, dedupe_key="known") + line(1) + line(2) + line(3, dedupe_key="twice") * 2)
    with Relay(admin.client, meddle) as relay:
        summary = relay.cli.json("publish", file)
    assert (summary["accepted"], summary["new"], ledger.data, len(relay.bodies)) == (5, 3, [0, 1, 2, 3], 4)
    assert "0 new, 5 known already" in admin.text("publish", file)


def test_large_events_go_in_requests_that_fit(admin, file):
    file.write_text("".join(line(f"{number:02}" * 125_000) for number in range(18)))
    with Relay(admin.client, ledger := Ledger()) as relay:
        relay.cli.run("publish", file)
    assert len(ledger.data) == 18 and max(map(len, relay.bodies)) <= 4 * 1024 * 1024


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (line(1)[:-2] + "\n", "not closed"),
        ('{"data": 1,}\n', "column 12: trailing comma"),
        ("# exported on Monday\n", "comment"),
        ("// " + line(1), "comment"),
        ('{"data": 1 /* euros */}\n', "comment"),
        (line(1, occurred_at="2026-02-01 12:00"), "--timezone"),
        ('{"attributes": {"OBJECTID": 1}, "geometry": {"x": 21, "y": 52}}\n', "f=geojson"),
        (line(1, subjekt=1), "subjekt"),
        (line(1, occurred_at="1.2.2026"), "RFC 3339"),
        (line(1, subject={"gmina_teryts": [602062]}), "leading zero"),
        (line(1, subject={"geometry": {"type": "Point", "coordinates": [637000, 486000]}}), "projected"),
        ('{"data": 1, "data": 2}\n', "twice"),
        ('{"type": "flood.changed", "data": "\udcb3"}\n', "UTF-8"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_sent(admin, file, bad, cause):
    file.write_text(line(1) + "\n" + bad + line(2), errors="surrogateescape")
    with Relay(admin.client, Ledger()) as relay:
        error = relay.cli.error(3, "publish", file)
    assert "line 3: " in error and cause in error and relay.bodies == []
    with Relay(admin.client, ledger := Ledger()) as relay:
        out, errors = relay.cli.run("publish", file, "--skip-bad-rows", "--json")
    assert "skipped line 3: " in errors and json.loads(out)["skipped"] == 1 and ledger.data == [1, 2]


@pytest.mark.parametrize(
    "text",
    [
        line(1) + line(2)[:-9],
        line(1) + "/*\n" + line(2) + "*/\n",
        line(1)[:-1] + ', "notify": false}\n',
        line(1) + '{\n"data": oops\n}\n',
        "[" + line(1) + ", oops]",
        "# nothing else\n",
        line(1, type="flod.changed"),
    ],
)
def test_skipping_is_no_cure_for_a_fault_that_reaches_past_its_row(admin: Cli, file: Path, text: str) -> None:
    file.write_text(text)
    with Relay(admin.client, ledger := Ledger()) as relay:
        assert "nothing was published" in relay.cli.error(3, "publish", file, "--skip-bad-rows")
    assert ledger.data == []


def test_skipped_rows_are_all_listed_and_can_be_added_later(admin: Cli, file: Path) -> None:
    with Relay(admin.client, ledger := Ledger()) as relay:
        file.write_text(line(1) + line(2, subjekt=1) * 30 + line(3, type="flod.changed"))
        out, errors = relay.cli.run("publish", file, "--skip-bad-rows")
        assert errors.count(": skipped line ") == 31 and "1 new" in out and "Skipped 31 bad rows" in out
        file.write_text(line(1) + line(2) + line(3))
        assert relay.cli.json("publish", file, *errors.split()[-2:])["new"] == 2
    assert ledger.data == [1, 2, 3]


def test_features_become_feed_events(server, admin, file):
    properties = {"ID": "146510_8.0502.1/3", "gmina_teryt": "", "label": "Wisła", "occurred_at": "2020-01-01T00:00:00Z"}
    file.write_text(collection(properties, None))
    admin.run("publish", file, "--type", "flood.changed", "--map", "parcel_id=ID", "--test", "--no-notify")
    server.workspace("reader")
    reader = server.client("reader", "test")
    until(lambda: len(reader.get("/v1/events")) == 2)
    [event] = reader.get("/v1/events?q=wisla")
    assert event["subject"] == {"geometry": POINT, "parcel_ids": [properties["ID"]], "label": "Wisła"}
    assert (event["data"], event["timestamp"]) == (properties, properties["occurred_at"])


def test_geojson_that_could_not_match_is_refused(admin, file):
    publish = ["publish", file, "--type", "flood.changed"]
    file.write_text(collection({}, {"parcel_id": "1/3"}))
    starts = [number for number, text in enumerate(file.read_text().splitlines(), 1) if text == "  {"]
    assert f"line {starts[1]}: " in admin.error(3, *publish)
    assert "--type" in admin.error(2, "publish", file)
    file.write_text(collection({}, crs={"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::2180"}}))
    assert "EPSG:4326" in admin.error(3, *publish)
    file.write_text(collection({"ID": "146510_8.0502.1/3"}))
    assert '"Id"' in admin.error(2, *publish, "--map", "parcel_ids=Id")
    file.write_text(collection({}, {})[:-5])
    assert "nothing was published" in admin.error(3, *publish)


def test_an_event_that_a_watch_could_miss_points_to_the_places(admin: Cli, file: Path) -> None:
    file.write_text(collection({}))
    error = admin.error(3, "publish", file, "--type", "mpzp.changed")
    assert "subject_incomplete" in error and "`watchpost places load`" in error


def feature(properties: dict[str, Any], geometry: Any = POINT, **members: Any) -> dict[str, Any]:
    return {"type": "Feature", "properties": properties, "geometry": geometry, **members}


def layer(*features: dict[str, Any], **members: Any) -> str:
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


def sent(admin: Cli, file: Path, text: str, *options: str) -> list[dict[str, Any]]:
    """Publishes GeoJSON, and returns its events as the server accepted them."""
    file.write_text(text)
    with Relay(admin.client, Ledger()) as relay:
        relay.cli.run("publish", file, "--type", "flood.changed", *options)
    return [event for body in relay.bodies for event in json.loads(body)["events"]]


def refusal(admin: Cli, file: Path, text: str, *options: str) -> str:
    file.write_text(text)
    return admin.error(3, "publish", file, "--type", "flood.changed", *options)


def test_a_sequence_is_the_same_import_as_its_collection(admin: Cli, file: Path) -> None:
    features = [feature({"n": 1}), feature({"n": 2})]
    expected = sent(admin, file, layer(*features))
    assert [event["data"] for event in expected] == [{"n": 1}, {"n": 2}]
    for start, indent in [("", None), ("\x1e", None), ("\x1e", 2)]:
        text = "".join(f"{start}{json.dumps(each, indent=indent)}\n" for each in features)
        assert sent(admin, file, text) == expected
    assert sent(admin, file, '\x1e{"type": "Fea' + text, "--skip-bad-rows") == expected


def test_dates_are_read_in_the_given_zone(admin: Cli, file: Path) -> None:
    dates = [1714213354000, "2024/04/27 10:22:34+00", "2024-04-27T12:22:34", "2024-04-27"]
    options = ["--map", "occurred_at=D", "--timezone", "Europe/Warsaw"]
    events = sent(admin, file, layer(*(feature({"D": date}) for date in dates)), *options)
    assert [event["occurred_at"] for event in events] == ["2024-04-27T10:22:34Z"] * 3 + ["2024-04-26T22:00:00Z"]
    assert "came twice" in refusal(admin, file, layer(feature({"D": "2024-10-27 02:30"})), *options)
    assert "Europe/Warsaw" in admin.error(2, "publish", file, "--timezone", "Warsaw")


def test_properties_that_went_through_a_shapefile_fill_the_same_fields(admin: Cli, file: Path) -> None:
    text = layer(feature({"GMINA_TERY": "0602062", "WHOLE_GMIN": 1, "Key": 17.0, "LABEL": " "}, None, id="a.7"))
    [event] = sent(admin, file, text, "--map", "dedupe_key=id")
    assert event["subject"] == {"gmina_teryts": ["0602062"], "whole_gmina": True, "keys": ["17"]}
    assert event["dedupe_key"] == "a.7"
    assert "keys" not in sent(admin, file, text, "--map", "keys=")[0]["subject"]


def test_a_feature_with_two_ids_that_differ_needs_a_choice(admin: Cli, file: Path) -> None:
    text = layer(feature({"id": 1}, id="roads.1"))
    assert "--map dedupe_key=feature.id or" in refusal(admin, file, text, "--map", "dedupe_key=id")
    for name, key in [("feature.id", "roads.1"), ("properties.id", "1")]:
        assert sent(admin, file, text, "--map", f"dedupe_key={name}")[0]["dedupe_key"] == key
    text = layer(feature({"id": 2}, id="2"), feature({"id": None}, id=3), feature({"id": 4}))
    assert [event["dedupe_key"] for event in sent(admin, file, text, "--map", "dedupe_key=id")] == ["2", "3", "4"]


def test_properties_for_one_field_are_merged_or_must_agree(admin: Cli, file: Path) -> None:
    parcel = "146510_8.0502.1/3"
    others = [None, [], "", [parcel]]
    text = layer(
        *(feature({"parcel_id": parcel, "parcel_ids": each}) for each in others), feature({"parcelId": parcel})
    )
    assert [event["subject"]["parcel_ids"] for event in sent(admin, file, text)] == [[parcel]] * 5
    both = {"gmina_teryt": "0602062", "gmina_teryts": ["1465011"], "label": None, "LABEL": "x", "A": "a", "B": "b"}
    [event] = sent(admin, file, layer(feature(both, None)), "--map", "keys=A", "--map", "keys=B")
    assert event["subject"] == {"gmina_teryts": ["0602062", "1465011"], "label": "x", "keys": ["a", "b"]}
    assert "--map label=" in refusal(admin, file, layer(feature({"label": "a", "LABEL": "b"})))


def test_a_list_that_was_written_as_text_is_a_list(admin: Cli, file: Path) -> None:
    def subjects(name: str, *values: Any) -> list[Any]:
        return [event["subject"] for event in sent(admin, file, layer(*(feature({name: v}, None) for v in values)))]

    lists = ['["a-1","2"]', "['a-1', '2']", "(2:a-1,2)", "{a-1,2}", '{"a-1", 2,NULL}', '["a-1", 2]', ["a-1", 2.0, None]]
    for name in ["key", "keys"]:
        assert subjects(name, *lists) == [{"keys": ["a-1", "2"]}] * len(lists)
    whole = ["{3F2504E0-4F89-11D3-9A0C-0305E82C3301}", "[draft]", "12E3", "(a)"]
    assert subjects("keys", *whole, '{"a,b"}') == [{"keys": [key]} for key in [*whole, "a,b"]]
    assert subjects("key", "Kowalski, Jan", "{a}") == [{"keys": ["Kowalski, Jan"]}, {"keys": ["{a}"]}]
    codes = ["{0602062,1465011}", "0602062; 1465011"]
    assert subjects("gmina_teryts", *codes) == [{"gmina_teryts": ["0602062", "1465011"]}] * 2


def test_a_key_that_is_damaged_or_in_doubt_is_refused(admin: Cli, file: Path) -> None:
    assert "--map key=" in refusal(admin, file, layer(feature({"keys": "a,b"})))
    for cut in ["(3:a,b)", "(3:a,b,...)", "(2:a,b", '["a","b', "{{a},{b}}"]:
        assert "cut short or unclear" in refusal(admin, file, layer(feature({"keys": cut})))
    for name in ["key", "keys", "dedupe_key"]:
        for rounded in ["5.90123E+12", "5,90123E+12", 1.2345678901234568e17, 9007199254740994.0]:
            assert "rounded" in refusal(admin, file, layer(feature({name: rounded})))


def test_an_empty_geometry_is_none_and_a_feature_is_named_by_number_and_id(admin: Cli, file: Path) -> None:
    empties = [None, {"type": "Point", "coordinates": []}, {"type": "GeometryCollection", "geometries": []}]
    events = sent(admin, file, layer(*(feature({"key": "k"}, empty) for empty in empties)))
    assert [event["subject"] for event in events] == [{"keys": ["k"]}] * 3
    swapped = {"type": "Point", "coordinates": [52, 21]}
    text = layer(feature({}), feature({}, empties[1], id="a.7"), feature({"OBJECTID": 9}, swapped))
    assert 'feature 2 (id "a.7") on line 1: its geometry is null or empty' in refusal(admin, file, text)
    errors = admin.run("publish", file, "--type", "flood.changed", "--skip-bad-rows")[1]
    assert "skipped feature 3 (OBJECTID 9) on line 1: " in errors and "swapped" in errors


@pytest.mark.parametrize(
    "marks",
    [
        {"exceededTransferLimit": True},
        {"properties": {"exceededTransferLimit": True}},
        {"totalFeatures": 40, "numberMatched": 40, "numberReturned": 1},
        {"links": [{"rel": "next", "href": "?offset=1"}]},
    ],
)
def test_one_page_of_a_layer_is_taken_only_on_request(admin: Cli, file: Path, marks: dict[str, Any]) -> None:
    after = layer(feature({"n": 1}), **marks)
    for text in [after, json.dumps(marks | json.loads(after))]:
        assert "cut short" in refusal(admin, file, text, "--skip-bad-rows")
        assert len(sent(admin, file, text, "--partial")) == 1


def test_rows_that_share_a_key_must_be_equal(admin: Cli, file: Path) -> None:
    first, other = feature({"dedupe_key": "P1", "part": 1}), feature({"dedupe_key": " P1", "part": 2})
    error = refusal(admin, file, layer(first, first, other))
    assert "feature 3 on line 1: it shares the dedupe_key" in error and "with feature 1 " in error
    assert len(sent(admin, file, layer(first, first))) == 1
    file.write_text(line(1, dedupe_key="k") + line(2, dedupe_key="k", type="wz.changed"))
    assert admin.json("publish", file)["new"] == 2


def test_a_watch_takes_a_layer_as_publish_does(server: Any, admin: Cli, file: Path) -> None:
    cli = Cli(server.workspace("gis", plan={"watch_item_limit": 1}))
    field = {"type": "Polygon", "coordinates": [[[21, 52], [22, 52], [22, 53], [21, 52]]]}
    repaired = {"type": "GeometryCollection", "geometries": [field, POINT]}
    file.write_text("".join(f"\x1e{json.dumps(feature({}, each))}\n" for each in [None, repaired]))
    assert cli.json("watches", "create", "--polygon", file)["items"][0]["polygon"] == field
    file.write_text(layer(feature({}, field), feature({}, id=7), exceededTransferLimit=True))
    error = cli.error(3, "watches", "create", "--polygon", file)
    assert "feature 2 (id 7)" in error and "cut short" in error


@pytest.mark.parametrize(
    ("event_type", "cause"),
    [
        ('"b": {"audience": "feed", "schema": {"type": "int"}}', 'the event type "b": schema/type: "int" is not one'),
        ('"a": {"audience": "workspace"}', '"a" is given twice'),
        ('// to do\n"b": {"audience": "feed"}', "line 2: this is a comment"),
    ],
)
def test_apply_names_the_cause_before_it_changes_anything(admin: Cli, file: Path, event_type: str, cause: str) -> None:
    start = '{"settings": {"header_brand": "New"}, "event_types": {"a": {"audience": "feed"},\n'
    file.write_text(start + event_type + "}}")
    assert cause in admin.error(3, "apply", file)
    assert admin.json("settings", "show")["header_brand"] == "Landfeed"
