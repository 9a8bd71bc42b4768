"""`import svix`, from a stand-in for Svix."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from cli_support import Cli
from svix.webhooks import Webhook
from svix_source import TOKEN, Source, change, new_secret


@pytest.fixture
def source():
    with Source() as source:
        yield source


@pytest.fixture
def run(server, source, tmp_path):
    """Imports, and returns the report."""
    (token := tmp_path / "token").write_text(TOKEN + "\r\n")
    command = "import", "svix", "--from", source.url + "/api/v1/", "--token-file", token
    return lambda *options, code=0: Cli(server.admin).json(*command, *options, code=code)


@pytest.fixture
def call(server):
    def call(method, path, body=None):
        reply = server.admin.call(method, "/api/v1" + path, body)
        assert reply.status < 300, reply.body
        return reply.json if reply.body else None

    return call


def counts(report, kind):
    return {name: count for name, count in report["totals"][kind].items() if count}


def reasons(report, result):
    return {finding["id"]: finding["reason"] for finding in report["findings"] if finding["result"] == result}


def id_in(path):
    return path.rsplit("/", 1)[1]


def test_a_receiver_verifies_with_its_old_secret_and_the_old_ids_work(source, run, call, receiver):
    schemas = {"1": {"type": "object", "examples": [{"n": 1}]}}
    source.add("/event-type", name="Order-Paid", description="", archived=True, schemas=schemas)
    shop = source.application("shop")
    fields = {"uid": "main", "filterTypes": ["Order-Paid"], "channels": ["eu"], "rateLimit": 5, "metadata": {"a": "b"}}
    main = source.endpoint(shop, receiver.url, **fields)
    source.answers[f"{main}/headers"]["headers"] = {"X-Tenant": "Łódź"}
    crowded = source.application("crowded")
    for _ in range(51):
        source.endpoint(crowded, receiver.url, disabled=True)
    operational = source.endpoint("/operational-webhook/endpoint", receiver.url, filterTypes=["endpoint.disabled"])
    source.failures[f"{main}/secret"] = [429, 503]

    assert counts(run("--dry-run"), "endpoints") == {"created": 53}
    assert call("GET", "/app")["data"] == []
    report = run()
    assert (counts(report, "applications"), counts(report, "endpoints")) == ({"created": 2}, {"created": 53})
    assert report["findings"] == []
    assert call("GET", main).items() >= (fields | {"id": id_in(main), "disabled": False}).items()
    assert call("GET", "/event-type/Order-Paid").items() >= {"archived": True, "schemas": schemas}.items()
    assert call("GET", operational)["filterTypes"] == ["endpoint.disabled"]
    assert [set(counts(run(), kind)) for kind in ("event_types", "applications", "endpoints")] == [{"unchanged"}] * 3

    call("POST", shop.replace("endpoint", "msg"), {"eventType": "Order-Paid", "payload": {"n": 1}, "channels": ["eu"]})
    request = receiver.request(1)
    Webhook(source.answers[f"{main}/secret"]["key"]).verify(request.body, dict(request.headers))
    assert (request.json, request.headers["X-Tenant"].encode("latin-1").decode()) == ({"n": 1}, "Łódź")


def test_an_endpoint_that_would_lose_something_waits_until_it_is_mended(source, run, call, receiver):
    shop = source.application("shop")
    hidden, transformed, signed, routed = (source.endpoint(shop, receiver.url) for _ in range(4))
    source.answers[f"{hidden}/headers"] = {"headers": {"X-A": "1"}, "sensitive": ["Authorization"]}
    source.answers[f"{transformed}/transformation"] = {"enabled": True, "code": "function handler(w) { return w }"}
    source.answers[f"{signed}/secret"] = {"key": "whpk_" + "A" * 43 + "="}
    source.answers[f"{routed}/headers"]["headers"] = {"Host": "inner.example"}
    private, long = source.endpoint(shop, "https://10.0.0.1/"), source.endpoint(shop, receiver.url + "x" * 2048)
    words = {hidden: "authorization", transformed: "transformation", signed: "ed25519", routed: "host"}
    words |= {private: "private", long: "2048"}

    listed = reasons(run("--dry-run"), "paused")
    assert reasons(run(), "paused") == listed
    for path, word in words.items():
        endpoint = call("GET", path)
        assert word in listed[id_in(path)]
        assert (endpoint["disabled"], endpoint["pausedReason"]) == (True, listed[id_in(path)])
    assert call("GET", f"{signed}/secret")["key"].startswith("whpk_")

    call("PATCH", f"{hidden}/headers", {"headers": {"authorization": "Bearer 1"}})
    call("PATCH", transformed, {"disabled": False})
    assert set(reasons(run(), "paused")) == {id_in(path) for path in (signed, routed, private, long)}
    call("POST", "/app/shop/msg", {"eventType": "a", "payload": {}})
    assert {request.headers["Authorization"] for request in receiver.received(2)} == {"Bearer 1", None}


def test_each_side_keeps_its_own_changes_and_a_conflict_is_named(source, run, call, receiver):
    shop = source.application("shop")
    theirs, both, mended, disputed = (source.endpoint(shop, receiver.url) for _ in range(4))
    source.answers[f"{theirs}/headers"]["headers"] = {"X-Old": "1"}
    source.answers[f"{mended}/headers"]["sensitive"] = ["Authorization"]
    run()
    for path in (theirs, mended, disputed):
        change(source.row(path), url=receiver.url + "moved")
        source.answers[f"{path}/secret"] = {"key": new_secret()}
    source.answers[f"{theirs}/headers"]["headers"] = {"X-New": "2"}
    call("POST", f"{both}/secret/rotate", rotated := {"key": new_secret()})
    call("PATCH", both, {"disabled": True})
    change(source.row(both), description="Changed there")
    call("PATCH", f"{mended}/headers", {"headers": {"Authorization": "Bearer 1"}})
    call("PATCH", disputed, {"url": receiver.url + "ours"})

    assert reasons(run(), "kept") == {id_in(disputed): "both sides have changed its url; --overwrite takes Svix's"}
    for path in (theirs, mended):
        assert call("GET", path).items() >= {"url": receiver.url + "moved", "disabled": False}.items()
        for part in ("secret", "headers"):
            assert call("GET", f"{path}/{part}") == source.answers[f"{path}/{part}"]
    assert call("GET", disputed)["url"] == receiver.url + "ours"
    assert call("GET", f"{disputed}/secret") == source.answers[f"{disputed}/secret"]
    assert counts(run("--overwrite"), "endpoints") == {"updated": 1, "unchanged": 3}
    assert call("GET", disputed)["url"] == receiver.url + "moved"
    assert call("GET", both).items() >= {"description": "Changed there", "disabled": True}.items()
    assert call("GET", f"{both}/secret") == rotated


def test_what_svix_has_deleted_is_paused_and_uids_follow_their_new_holders(source, run, call, receiver):
    shop, _, _, left = (source.application(uid) for uid in ("shop", "east", "west", "left"))
    gone, of_the_left = (source.endpoint(under, receiver.url, uid="main") for under in (shop, left))
    run()
    own = call("POST", shop, {"url": receiver.url})["id"]
    source.answers[shop].clear()
    successor = source.endpoint(shop, receiver.url, uid="main")
    source.answers["/app"].pop()
    source.application("left")
    _, east, west, newcomer = source.answers["/app"]
    change(east, uid="west")
    change(west, uid="east")

    for report in (run("--dry-run"), run(), run()):
        assert {finding["id"] for finding in report["findings"]} == {id_in(gone), id_in(of_the_left)}
    assert [call("GET", path)["disabled"] for path in (gone, of_the_left, f"{shop}/{own}")] == [True, True, False]
    assert call("GET", f"{shop}/main")["id"] == id_in(successor)
    for app in (east, west, newcomer):
        assert call("GET", f"/app/{app['uid']}")["id"] == app["id"]


def test_another_environment_is_refused(server, source, run, call, receiver, tmp_path):
    endpoint = source.endpoint(source.application("shop"), receiver.url)
    run()
    source.answers["/app"].clear()
    source.application("shop")
    command = "import", "svix", "--from", source.url, "--token-file", tmp_path / "token"
    assert "environment" in Cli(server.admin).error(2, *command)
    assert call("GET", endpoint)["disabled"] is False


def test_two_at_once_copy_everything_once(source, run, call, receiver):
    for number in range(20):
        source.endpoint(source.application(f"shop{number}"), receiver.url, uid="main")
    with ThreadPoolExecutor() as pool:
        assert [report["findings"] for report in pool.map(lambda _: run(), range(2))] == [[], []]
    assert [len(call("GET", f"/app/{app['id']}/endpoint")["data"]) for app in call("GET", "/app")["data"]] == [1] * 20


def test_what_cannot_be_copied_is_named_and_the_rest_arrives(server, source, run, call, receiver):
    server.workspace("acme")
    source.endpoint(source.application("acme"), receiver.url)
    source.add("/event-type", name="broken", description="", schemas={"1": {"type": "no such"}})
    shop = source.application("shop")
    fine = source.endpoint(shop, receiver.url)
    source.add(shop.replace("endpoint", "destination"), id="strm_1", type="sqs")

    listed = reasons(run("--dry-run"), "not copied")
    assert (
        set(reasons(run(code=1), "not copied")) == set(listed) == {"broken", "strm_1", source.answers["/app"][0]["id"]}
    )
    assert call("GET", fine)["disabled"] is False
    assert call("GET", "/app/acme/endpoint")["data"] == []


def test_a_missing_or_wrong_token_is_named(server, source, tmp_path):
    command = "import", "svix", "--from", source.url
    assert "SVIX_AUTH_TOKEN" in Cli(server.admin).error(2, *command)
    (token := tmp_path / "token").write_text("wrong")
    assert "reading from Svix: Invalid token" in Cli(server.admin).error(4, *command, "--token-file", token)
