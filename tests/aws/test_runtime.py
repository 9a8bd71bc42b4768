"""What MiniStack's triggers and gateway ignore, on each binary under aws-lambda-rie."""

import base64
import json
import re
import time

import clock
import pytest
from harness.client import Client, Reply
from runtime import http_event, runtime_in
from workspace import Workspace

SCHEDULED = {"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}}


@pytest.fixture(scope="module")
def runtime(tmp_path_factory):
    with runtime_in(tmp_path_factory.mktemp("runtime")) as runtime:
        yield runtime


@pytest.fixture(scope="module")
def api(runtime):
    with runtime.function("Api") as api:
        yield api


@pytest.fixture(scope="module")
def admin(runtime):
    with runtime.function("Admin") as admin:
        yield admin


@pytest.fixture(scope="module")
def operator(runtime, admin):
    return Client(admin, runtime.operator_key)


@pytest.fixture
def shop(runtime, operator, api):
    shop = Workspace(operator)
    shop.transport = api
    runtime.stream_records()
    while runtime.take_messages() or runtime.take_messages("SLOW_SENDS"):
        pass
    return shop


def dispatch_all(runtime):
    with runtime.function("Dispatcher") as dispatcher:
        while records := runtime.stream_records():
            assert dispatcher.failures(records) == []


def deliver_all(runtime):
    dispatch_all(runtime)
    with runtime.function("Sender") as sender:
        assert sender.failures(runtime.take_messages()) == []


def errors(function):
    return [line["message"] for line in function.logged() if line.get("level") == "ERROR"]


def test_a_base64_body_reaches_the_receiver_byte_for_byte(runtime, shop, receiver):
    hook = receiver.hook()
    shop.subscribe(hook.url)
    data = '[ "Żółć 🦀", 1e400 ]'
    shop.publish(data)
    deliver_all(runtime)
    assert hook.received(1)[0].body.endswith(f'"data":{data}}}'.encode())


def test_a_failed_stream_record_is_handed_back_by_its_sequence_number(runtime, shop, receiver):
    hook = receiver.hook()
    shop.subscribe(hook.url)
    shop.publish()
    records = runtime.stream_records()
    signalled = [
        each["dynamodb"]["SequenceNumber"] for each in records if "sig" in each["dynamodb"].get("NewImage", {})
    ]
    assert 0 < len(signalled) < len(records)

    missing = {f"WATCHPOST_{name}": "missing" for name in ("TABLE", "SENDS_QUEUE", "SLOW_SENDS_QUEUE", "JOBS_QUEUE")}
    with runtime.function("Dispatcher", **missing) as broken:
        assert sorted(broken.failures(records)) == signalled
        assert "handed records back to be tried again" in errors(broken)

    with runtime.function("Dispatcher") as dispatcher:
        assert dispatcher.failures(records) == dispatcher.failures(records) == []
    deliver_all(runtime)
    hook.received(1)


def test_a_poison_stream_record_holds_up_nothing(runtime, shop, receiver):
    hook = receiver.hook()
    shop.subscribe(hook.url)
    shop.publish()
    records = runtime.stream_records()

    def record(name, **change):
        return {**records[0], "eventName": name, "dynamodb": {"SequenceNumber": "1", "SizeBytes": 1, **change}}

    keys = {"pk": {"S": "a"}, "sk": {"S": "b"}}
    poison = record("INSERT", NewImage={**keys, "sig": {"S": "1"}, "v": {"S": "not a number"}})
    with runtime.function("Dispatcher") as dispatcher:
        assert dispatcher.failures([poison, record("REMOVE", Keys=keys), *records]) == []
        assert errors(dispatcher) == ["skipped an unreadable record"]
    deliver_all(runtime)
    hook.received(1)


@pytest.mark.parametrize("name", ["Sender", "Worker"])
def test_a_poison_message_fails_alone(runtime, name):
    stale = json.dumps({"row": {"partition": "job#finished", "sort": "-"}, "alarm": None, "hops": 0})
    with runtime.function(name) as function:
        records = [{"messageId": "poison", "body": "<html>"}, {"messageId": "stale", "body": stale}]
        assert function.failures(records) == ["poison"]


def test_our_failure_is_handed_back_and_a_receivers_is_not(runtime, shop, receiver):
    hook = receiver.hook(500)
    shop.subscribe(hook.url)
    shop.publish()
    dispatch_all(runtime)
    messages = runtime.take_messages()

    with runtime.function("Sender", WATCHPOST_TABLE="missing") as broken:
        assert sorted(broken.failures(messages)) == sorted(message["messageId"] for message in messages)
    with runtime.function("Sender") as sender:
        assert sender.failures(messages) == []
        assert errors(sender) == []
    shop.settled(("pending", 1))


def test_a_failed_member_of_a_pack_goes_on_as_a_message_of_its_own(runtime, shop, receiver):
    hook = receiver.hook()
    shop.subscribe(hook.url)
    published = {shop.publish() for _ in range(3)}
    dispatch_all(runtime)
    [message] = runtime.take_messages()
    poison = {"row": {"partition": "nothing", "sort": "-"}, "alarm": None, "hops": 0}
    pack = message | {"body": json.dumps([poison, *json.loads(message["body"])])}

    with runtime.function("Sender", WATCHPOST_TABLE="missing") as broken:
        assert broken.failures([pack]) == [pack["messageId"]]
    with runtime.function("Sender") as sender:
        assert sender.failures([pack]) == []
        assert {request.json["id"] for request in hook.received(3)} == published
        clock.advance(10)
        [alone] = runtime.take_messages("JOBS")
        assert json.loads(alone["body"])["row"] == poison["row"]
        assert sender.failures([alone]) == [alone["messageId"]]


def test_the_sender_reports_lateness_as_the_metric_that_the_alarm_reads(runtime, shop, receiver):
    shop.subscribe(receiver.hook().url)
    shop.publish()
    dispatch_all(runtime)
    clock.advance(100)
    with runtime.function("Sender") as sender:
        assert sender.failures(runtime.take_messages()) == []
        [line] = [line for line in sender.logged() if "_aws" in line]

    alarm = runtime.template["Resources"]["LatenessAlarm"]["Properties"]
    [metric] = line["_aws"]["CloudWatchMetrics"]
    assert metric["Namespace"] == alarm["Namespace"]["Fn::Sub"].replace("${AWS::StackName}", "watchpost-local")
    assert (metric["Dimensions"], metric["Metrics"]) == ([[]], [{"Name": alarm["MetricName"], "Unit": "Seconds"}])
    assert line[alarm["MetricName"]] >= 100
    assert abs(line["_aws"]["Timestamp"] / 1000 - time.time()) < 300


def test_the_repair_job_reports_a_sender_that_never_runs_to_the_same_alarm(runtime, shop, receiver):
    shop.subscribe(receiver.hook().url)
    shop.publish()
    dispatch_all(runtime)
    resources = runtime.template["Resources"]
    overdue, alarm = resources["OverdueMetric"]["Properties"], resources["LatenessAlarm"]["Properties"]
    [metric] = overdue["MetricTransformations"]
    assert (metric["MetricNamespace"], metric["MetricName"]) == (alarm["Namespace"], alarm["MetricName"])
    field = re.fullmatch(r"{ \$\.(\w+) > 0 }", overdue["FilterPattern"])[1]

    with runtime.function("Worker") as worker:
        for _ in range(alarm["DatapointsToAlarm"]):
            clock.advance(130)
            worker.invoke(SCHEDULED)
        assert sum(line.get(field, 0) > 0 for line in worker.logged()) == alarm["DatapointsToAlarm"]


def test_a_session_travels_in_the_gateways_cookie_arrays(shop, api):
    form = {"content-type": "application/x-www-form-urlencoded"}
    signed_in = api.invoke(http_event("POST", "/dashboard/sign-in", form, f"key={shop.key}".encode()))
    [cookie] = signed_in["cookies"]
    assert signed_in["statusCode"] == 303 and "set-cookie" not in signed_in["headers"]
    assert {"HttpOnly", "Secure"} <= set(cookie.split("; "))

    def overview(*cookies):
        return api.invoke(http_event("GET", "/dashboard", {}) | {"cookies": ["theme=dark", *cookies, "z=1"]})

    page = overview(cookie.partition(";")[0])
    assert page["statusCode"] == 200 and "A shop" in page["body"]
    assert overview()["headers"]["location"].startswith("/dashboard/sign-in")


def send_decoded(function, key, method, path, query="", **headers):
    """`path` is as the function gets it, after the gateway has decoded it."""
    event = http_event(method, "/", {"authorization": f"Bearer {key}", **headers})
    reply = function.invoke(event | {"rawPath": path, "rawQueryString": query})
    assert "statusCode" in reply, f"{path!r} with {query!r} crashed the function: {reply}"
    return Reply(reply["statusCode"], reply["headers"], (reply["body"] or "").encode())


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("other/keys/../../ID", 400),
        ("./ID", 400),
        ("other/keys/..\\..\\ID", 400),
        ("ID#/keys/key_1", 400),
        ("ID?/keys/key_1", 400),
        # These are ids like any other, and name nothing.
        ("other/keys/%2e%2e/%2E./ID", 404),
        ("other/keys/.\t./.\r\n./ID", 404),
        ("other/keys/..%2F..%2FID", 404),
    ],
)
def test_an_id_cannot_reach_the_route_that_erases_a_workspace(admin, operator, shop, path, status):
    reply = send_decoded(admin, operator.key, "DELETE", "/v1/admin/workspaces/" + path.replace("ID", shop.id))
    assert operator.get(f"/v1/admin/workspaces/{shop.id}")["id"] == shop.id
    assert (reply.status, reply.headers["content-type"]) == (status, "application/problem+json")
    assert reply.json["request_id"] == reply.headers["x-request-id"]


@pytest.mark.parametrize("path", ["/v1/webhooks/../event-types", "/dashboard/endpoints/../usage", "@x/healthz", None])
def test_the_customers_function_refuses_such_a_path_too(api, shop, path):
    reply = send_decoded(api, shop.key, "GET", path)
    assert (reply.status, reply.json["code"]) == (400, "invalid_request")
    assert "check the ids" in reply.json["detail"]


def test_an_id_is_read_as_the_local_server_reads_it(admin, operator):
    name = "auth0|a.b+c:d@e..f"
    operator.post("/v1/admin/workspaces", {"id": name, "name": "A shop"})
    for typed, status in {name: 200, f" {name}\r\n": 200, name.replace("|", "%7C"): 404, f"a\t{name[1:]}": 404}.items():
        assert send_decoded(admin, operator.key, "GET", f"/v1/admin/workspaces/{typed}").status == status, typed


def test_no_character_in_a_path_or_a_query_crashes_a_function(api, shop):
    for character in [*map(chr, range(128)), "ż", "🦀"]:
        assert send_decoded(api, "none", "GET", f"/v1/webhooks/a{character}b").status in {400, 401, 404}
        assert send_decoded(api, "none", "GET", "/v1/webhooks", f"limit=1{character}").status == 401
    # Cut short at the `#`, this would be a valid query.
    assert send_decoded(api, shop.key, "GET", "/v1/webhooks", "limit=1#0").status == 400


@pytest.mark.parametrize(
    "headers",
    [
        {"x-forwarded-proto": "https://hooks.example.com/healthz#"},
        {"x-forwarded-proto": "https,http"},
        {"host": "hooks.example.com/healthz#"},
        {"host": "hooks.example.com:99999"},
    ],
)
def test_no_header_changes_the_route(api, shop, headers):
    assert send_decoded(api, shop.key, "GET", "/v1/webhooks", **headers).result == []


def test_a_scheduled_repair_that_fails_is_an_error_of_the_function(runtime):
    with runtime.function("Worker") as worker:
        assert "errorType" not in worker.invoke(SCHEDULED)
    with runtime.function("Worker", WATCHPOST_TABLE="missing") as broken:
        assert "errorType" in broken.invoke(SCHEDULED)
        assert errors(broken)


def test_a_bad_setting_stops_a_function_with_its_name(runtime):
    with runtime.function("Sender", WATCHPOST_ALLOW_RECEIVERS="10.0.0.0/99") as sender:
        sender.invoke_raw({"Records": []})
        assert "WATCHPOST_ALLOW_RECEIVERS" in sender.logged()[0]["error"]


def test_a_full_page_of_escapes_fits_lambdas_reply(runtime, operator, api):
    operator.put("/v1/admin/event-types/map.changed", {"audience": "feed"})
    reader = Workspace(operator, event_read_limit=None)
    for _ in range(16):
        operator.post("/v1/admin/events", {"type": "map.changed", "subject": {"keys": ["k"]}, "data": '"' * 125_000})
    dispatch_all(runtime)
    with runtime.function("Worker") as worker:
        while messages := runtime.take_messages("JOBS"):
            assert worker.failures(messages) == []

    raw = api.invoke_raw(http_event("GET", "/v1/events?key=k", {"authorization": f"Bearer {reader.key}"}))
    page = base64.b64decode(json.loads(raw)["body"])
    assert len(page) > 2.5 * 2**20
    # As text it would have doubled, to about Lambda's limit of 6 MiB.
    assert len(raw) < 1.34 * len(page)
    assert json.loads(page)["result"][0]["data"] == '"' * 125_000
