"""`watchpost publish`."""

import json

import pytest
from cli_support import Cli, Relay, problem
from harness import until

POINT = {"type": "Point", "coordinates": [21.0, 52.0]}


@pytest.fixture
def admin(server):
    admin = Cli(server.admin)
    admin.run("apply", "land-parcels")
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


def test_large_events_go_in_requests_that_fit(admin, file):
    file.write_text("".join(line(f"{number:02}" * 125_000) for number in range(18)))
    with Relay(admin.client, ledger := Ledger()) as relay:
        relay.cli.run("publish", file)
    assert len(ledger.data) == 18 and max(map(len, relay.bodies)) <= 4 * 1024 * 1024


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (line(1)[:-2] + "\n", "JSON"),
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
