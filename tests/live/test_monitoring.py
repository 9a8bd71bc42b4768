"""What `watchpost serve` tells its operator: metrics, traces, the log, and the console's front page."""

import json
import re
import socket
from pathlib import Path

import pytest
from dashboard_support import browser_page, follow, sees, sign_in_to_console
from harness.client import Client
from harness.listener import LOOPBACK
from harness.receiver import Receiver
from harness.server import Server
from harness.waiting import until
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status

MANUAL = Path(__file__).parents[2] / "docs/monitoring.md"
EVENT = {"type": "invoice.paid", "workspace_id": "acme", "data": "the payload"}
TRACE = "0af7651916cd43dd8448eb211c80319c"
PARENT = "00f067aa0ba902b7"
TRACED = {"traceparent": f"00-{TRACE}-{PARENT}-01"}


def samples(client):
    lines = client.call("GET", "/metrics").body.decode().splitlines()
    return {name: float(value) for name, value in (line.split(" ") for line in lines if line[0] != "#")}


def log(server):
    return [json.loads(line) for line in server.log_file.read_text().splitlines()]


def test_metrics_count_events_and_attempts_for_the_operator_alone(server, api, receiver):
    endpoint = api.subscribe(receiver.url)
    for receiver.status, status in [(200, "delivered"), (500, "pending")]:
        server.publish()
        api.delivery(endpoint, status=status, attempts=1)
    expected = {
        "watchpost_events_accepted_total": 2,
        'watchpost_attempts_total{outcome="success"}': 1,
        'watchpost_attempts_total{outcome="http_error"}': 1,
        'watchpost_queue_messages{queue="sends",state="in_flight"}': 0,
    }
    until(lambda: expected.items() <= samples(server.admin).items(), show=lambda: samples(server.admin))
    assert samples(server.admin)['watchpost_queue_messages{queue="sends",state="delayed"}'] >= 1
    assert [client.call("GET", "/metrics").status for client in (Client(server.http), api)] == [401, 403]


def test_the_manual_lists_every_metric_and_its_alerts_read_series_that_exist_from_the_start(server):
    until(lambda: "watchpost_health_age_seconds" in samples(server.admin))
    served = re.findall(r"^# TYPE (\w+)", server.admin.call("GET", "/metrics").body.decode(), re.M)
    assert sorted(served) == sorted(re.findall(r"^\| `(watchpost_\w+)` \|", MANUAL.read_text(), re.M))

    rules = "\n".join(re.findall(r"^ +expr: .+", MANUAL.read_text(), re.M))
    selectors = re.findall(r'(watchpost_\w+)(?:\{(\w+="\w+"))?', rules)
    series = [name.partition("{") for name in samples(server.admin)]
    found = [(name, label) for name, label in selectors if any(name == it and label in has for it, _, has in series)]
    assert selectors and found == selectors


def test_a_reader_scrapes_attempts_the_backlog_incidents_and_what_was_given_up_on(server, api, receiver):
    reader = Client(server.http, server.admin.post("/v1/admin/keys", {"scopes": ["read"]})["key"])
    retried = api.subscribe(receiver.hook(503).url)
    refusing = api.subscribe(receiver.hook(400).url)
    server.publish()
    api.delivery(retried, status="pending", attempts=1)
    api.delivery(refusing, status="failed")
    server.publish()
    api.delivery(retried, status="delivered")
    until(lambda: samples(reader)['watchpost_queue_messages{queue="sends",state="in_flight"}'] == 0)
    server.advance(200)
    expected = {
        "watchpost_attempt_duration_seconds_count": 4,
        'watchpost_delivery_latency_seconds_count{attempt="first"}': 1,
        'watchpost_delivery_latency_seconds_bucket{attempt="later",le="60"}': 0,
        'watchpost_delivery_latency_seconds_bucket{attempt="later",le="300"}': 1,
        "watchpost_deliveries_given_up_total": 1,
        "watchpost_open_incidents": 1,
    }
    until(lambda: expected.items() <= samples(reader).items(), show=lambda: samples(reader))
    server.advance(60)
    until(lambda: samples(reader)['watchpost_backlog_oldest_age_seconds{state="waiting"}'] >= 260)
    assert samples(reader)['watchpost_backlog_deliveries{state="waiting"}'] == 1


def test_requests_are_counted_by_their_routes_pattern_whatever_callers_type(server, api):
    def call(word):
        api.call("GET", f"/v1/webhooks/{word}")
        for method, path in [("GET", f"/{word}"), (word, "/v1/webhooks"), ("GET", f"/dashboard/{word}")]:
            api.call(method, path)
        server.admin.call("POST", "/v1/admin/events", {word: 1})

    call("FIRST")
    series = samples(server.admin).keys()
    call("SECOND")
    counted = samples(server.admin)
    assert counted.keys() == series
    expected = {
        'watchpost_api_errors_total{route="/v1/webhooks/{id}",status="404"}': 2,
        'watchpost_api_errors_total{route="/v1/admin/events",status="400"}': 2,
        'watchpost_api_errors_total{route="/dashboard",status="404"}': 2,
        'watchpost_api_errors_total{route="unmatched",status="404"}': 2,
        'watchpost_api_errors_total{route="unmatched",status="405"}': 2,
        'watchpost_api_request_duration_seconds_count{method="POST",route="/v1/admin/events"}': 2,
    }
    assert {name: counted.get(name) for name in expected} == expected


def test_a_failed_attempts_log_line_names_the_workspace_the_event_and_the_cause(server, api, receiver):
    with socket.socket() as not_listening:
        not_listening.bind((LOOPBACK, 0))
        unreachable = api.subscribe(f"http://{LOOPBACK}:{not_listening.getsockname()[1]}/private-path")
        refusing = api.subscribe(receiver.hook(400).url)
        event = server.publish()
        causes = [
            (api.delivery(unreachable, attempts=1), {"code": "transport_error", "detail": "connection_refused"}),
            (api.delivery(refusing, attempts=1), {"code": "http_error", "status": 400}),
        ]
    failures = {line["delivery"]: line for line in log(server) if line["message"] == "an attempt failed"}
    for delivery, cause in causes:
        assert failures[delivery["id"]].items() >= {"workspace": "acme", "event": event, **cause}.items()
    assert "private-path" not in server.log_file.read_text()


def test_the_console_shows_who_is_failing_and_leads_to_the_endpoint(server, api, receiver):
    api.subscribe(receiver.hook(404).url)
    server.publish()
    until(lambda: server.admin.get("/v1/admin/incidents"))
    with browser_page(server.port) as page:
        sign_in_to_console(page, server.admin.key)
        sees(page, "No such route")
        follow(page, "acme")
        sees(page, "An incident is open")


class Collector(Receiver):
    """Takes OTLP over HTTP."""

    def spans(self, name):
        exports = [ExportTraceServiceRequest.FromString(request.body) for request in self.requests]
        scopes = [scope for export in exports for resource in export.resource_spans for scope in resource.scope_spans]
        return [span for scope in scopes for span in scope.spans if span.name == name]


def attributes(holder):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in holder.attributes}


def links(span):
    return [(link.trace_id.hex(), link.span_id.hex()) for link in span.links]


@pytest.fixture
def collector():
    with Collector() as collector:
        yield collector


@pytest.fixture
def traced(tmp_path, collector):
    """Starts a server on the test's data folder, with these variables beside the collector's address."""

    def start(**variables):
        environment = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.listener.url, **variables}
        server = Server(tmp_path / "data", environment=environment)
        server.admin.put("/v1/admin/event-types/invoice.paid", {"audience": "workspace"})
        return server

    return start


def stop(server):
    """Which exports the spans that are left."""
    server.terminate()
    assert server.process.wait(60) == 0


def test_each_attempt_links_to_the_publishers_span_even_after_a_restart(traced, collector, receiver):
    hook = receiver.hook(503)
    with traced(OTEL_EXPORTER_OTLP_HEADERS="x-api-key=for-the-collector") as server:
        api = server.workspace("acme")
        endpoint = api.subscribe(hook.url)
        event = server.admin.call("POST", "/v1/admin/events", EVENT, TRACED).result["id"]
        delivery = api.delivery(endpoint, status="pending", attempts=1)
        stop(server)
    with traced(OTEL_SERVICE_NAME="hooks") as server:
        server.advance(600)
        server.client("acme").delivery(endpoint, status="delivered")
        stop(server)

    [request] = collector.spans("POST /v1/admin/events")
    assert (request.trace_id.hex(), request.parent_span_id.hex()) == (TRACE, PARENT)
    assert (request.kind, attributes(request)["http.response.status_code"]) == (Span.SPAN_KIND_SERVER, 202)
    failed, retry = collector.spans("attempt")
    assert links(failed) == links(retry) == [(TRACE, PARENT)]
    assert (failed.status.code, retry.status.code) == (Status.STATUS_CODE_ERROR, Status.STATUS_CODE_UNSET)
    ids = {"watchpost.workspace_id": "acme", "watchpost.event_id": event, "watchpost.delivery_id": delivery["id"]}
    assert attributes(failed).items() >= {**ids, "error.type": "http_error", "http.response.status_code": 503}.items()
    assert attributes(retry).items() >= {**ids, "watchpost.attempt": 2}.items()

    first, last = collector.requests[0], collector.requests[-1]
    assert (first.path, first.headers["x-api-key"]) == ("/v1/traces", "for-the-collector")
    resources = [ExportTraceServiceRequest.FromString(each.body).resource_spans[0].resource for each in (first, last)]
    assert [attributes(resource)["service.name"] for resource in resources] == ["watchpost", "hooks"]
    exported = b"".join(request.body for request in collector.requests)
    private = [EVENT["data"], endpoint["secret"], api.key, hook.url.rsplit("/")[-1]]
    assert [text for text in private if text.encode() in exported] == []
    assert [request.headers["traceparent"] for request in hook.requests] == [None, None]


def test_a_batchs_events_share_its_traceparent_and_a_malformed_one_is_ignored(traced, collector, receiver):
    with traced() as server:
        server.workspace("acme").subscribe(receiver.url)
        batch = server.admin.call("POST", "/v1/admin/events/batch", {"events": [EVENT, EVENT]}, TRACED).result
        cut_short = {"traceparent": f"00-{TRACE[:16]}-{PARENT}-01"}
        unlinked = [server.publish(), server.admin.call("POST", "/v1/admin/events", EVENT, cut_short).result["id"]]
        receiver.received(4)
        stop(server)
    linked = {attributes(span)["watchpost.event_id"]: links(span) for span in collector.spans("attempt")}
    assert linked == {entry["id"]: [(TRACE, PARENT)] for entry in batch} | {event: [] for event in unlinked}


@pytest.mark.parametrize(
    ("name", "value", "is_mistake"),
    [
        ("OTEL_SDK_DISABLED", "true", False),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "", False),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", True),
    ],
)
def test_without_traces_events_are_delivered_and_keep_no_traceparent(
    traced, collector, receiver, name, value, is_mistake
):
    receiver.next_statuses = [503]
    with traced(**{name: value}) as server:
        api = server.workspace("acme")
        endpoint = api.subscribe(receiver.url)
        server.admin.call("POST", "/v1/admin/events", EVENT, TRACED)
        api.delivery(endpoint, status="pending", attempts=1)
        stop(server)
        assert [name in line["error"] for line in log(server) if line["level"] == "ERROR"] == [True] * is_mistake
    assert collector.requests == []
    with traced() as server:
        server.advance(600)
        receiver.received(2)
        stop(server)
    assert [links(span) for span in collector.spans("attempt")] == [[]]


def test_a_collector_that_never_answers_holds_up_neither_deliveries_nor_a_stop(traced, receiver):
    with socket.create_server((LOOPBACK, 0)) as silent:
        address = f"http://{LOOPBACK}:{silent.getsockname()[1]}"
        forever = {"OTEL_EXPORTER_OTLP_TIMEOUT": "600000", "OTEL_BSP_MAX_QUEUE_SIZE": "4"}
        with traced(OTEL_EXPORTER_OTLP_ENDPOINT=address, **forever) as server:
            server.workspace("acme").subscribe(receiver.url)
            for _ in range(20):
                server.publish()
            receiver.received(20)
            stop(server)
            assert "dropp" in server.log_file.read_text()
