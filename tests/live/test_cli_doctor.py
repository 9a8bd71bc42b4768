"""`watchpost doctor`."""

import json
import re
import shlex
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from subprocess import Popen

import pytest
from cli_support import Cli
from harness.client import Client, Http, Json, Reply
from harness.listener import LOOPBACK, Listener
from harness.server import Server
from harness.waiting import until

STAGES = ["reach", "table", "sealing", "publish", "fan-out", "first-attempt", "retry", "signature", "clean-up"]
# Past the default policy's first wait, and short of the time after which the repair job steps in.
RETRY_SECONDS = 40
Meddler = Callable[[str, bytes, Callable[[bytes], Reply]], Reply | None]


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "data", allow_receiver="127.0.0.1/32") as server:
        yield server


class Proxy(Listener):
    """`meddle("METHOD /path", body, forward)` gives each reply, or None to leave the request alone."""

    def __init__(self, server: Server, meddle: Meddler) -> None:
        super().__init__(_Proxied)
        self.upstream = server.http
        self.meddle = meddle
        self.cli = Cli(Client(Http(self.url), server.admin.key))


class _Proxied(BaseHTTPRequestHandler):
    def relay(self) -> None:
        def forward(body: bytes) -> Reply:
            headers = {name: value for name, value in self.headers.items() if name.lower() != "content-length"}
            return self.server.upstream.send(self.command, self.path, headers, body)

        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        reply = self.server.meddle(f"{self.command} {self.path}", body, forward) or forward(body)
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_POST = do_DELETE = relay


def answer(status: int, **fields: object) -> Reply:
    return Reply(status, {}, json.dumps(fields).encode())


def failing(prefix: str) -> Meddler:
    return lambda request, *_: answer(500, code="internal_error", detail="no") if request.startswith(prefix) else None


@contextmanager
def at_the_retry(cli: Cli, *options: object) -> Iterator[Popen[str]]:
    """Gives a doctor that has seen its first attempt fail."""
    with cli.start("doctor", "--json", *options) as process:
        try:
            lines = iter(process.stderr.readline, "")
            assert next(line for line in lines if line.startswith("first-attempt")).split()[1] == "ok"
            yield process
        finally:
            process.kill()


def report_of(process: Popen[str], code: int) -> Json:
    assert process.wait(30) == code, process.stderr.read()
    return json.loads(process.stdout.read())


def not_ok(report: Json) -> dict[str, str]:
    assert [stage["name"] for stage in report["stages"]] == STAGES
    return {stage["name"]: stage["status"] for stage in report["stages"] if stage["status"] != "ok"}


def failure(report: Json, name: str) -> str:
    """Checks that this stage alone failed and that the clean-up followed, and gives all that is said of it."""
    unreached = STAGES[STAGES.index(name) + 1 : None if name == "reach" else -1]
    assert not_ok(report) == {name: "failed"} | dict.fromkeys(unreached, "not_run")
    assert report["status"] == "failed"
    stage = report["stages"][STAGES.index(name)]
    return f"{stage['detail']} | {stage['look']['aws']} | {stage['look']['serve']}"


def workspaces(server: Server) -> list[str]:
    return [row["id"] for row in server.admin.get("/v1/admin/workspaces") if row["id"] != "operator"]


def metric(server: Server, name: str) -> float:
    lines = server.admin.call("GET", "/metrics").body.decode().splitlines()
    return sum(float(line.split()[-1]) for line in lines if line.startswith(f"watchpost_{name}"))


def set_policy(server: Server, **fields: object) -> None:
    server.admin.patch("/v1/admin/settings", {"subscription_policy": fields})


@pytest.fixture
def notices(server, receiver):
    """Gives the types of the incident events and mails that the operator has been sent."""
    operator = server.client("operator")
    endpoint = operator.subscribe(receiver.url, "incident.*", "endpoint.*", "email.requested", "*")

    def types():
        until(lambda: metric(server, 'queue_messages{queue="stream"') == 0)
        return [row["event_type"] for row in operator.get(f"/v1/webhook-deliveries?subscription_id={endpoint['id']}")]

    return types


def test_a_healthy_server_passes_every_stage_and_nothing_is_left_or_changed(server, notices):
    def state():
        paths = ["admin/workspaces", "admin/settings", "admin/keys", "event-types"]
        return [server.admin.get(f"/v1/{path}") for path in paths]

    before = state()
    with at_the_retry(Cli(server.admin)) as doctor:
        assert len(workspaces(server)) == 1 and metric(server, "attempts_total") == 1
        server.advance(RETRY_SECONDS)
        report = report_of(doctor, 0)
    assert not_ok(report) == {} and report["status"] == "ok" and report["clean_up_command"] is None
    assert all(stage["duration_ms"] >= 0 for stage in report["stages"])
    assert 30 <= float(re.search(r"retry is due in ([\d.]+) s", json.dumps(report))[1]) <= 36
    assert metric(server, "attempts_total") == 2 and metric(server, 'attempts_total{outcome="success"}') == 1
    assert state() == before and notices() == []
    log = server.log_file.read_text()
    assert "planned_failure" in log and '"ERROR"' not in log
    assert not re.search("wp_(live|admin)_|whsec_", log + json.dumps(report))


def test_a_person_gets_a_line_for_each_stage_and_a_summary(server):
    with Cli(server.admin).start("doctor") as doctor:
        lines = [doctor.stdout.readline() for _ in range(STAGES.index("retry"))]
        server.advance(RETRY_SECONDS)
        lines += doctor.stdout.readlines()
        assert (doctor.wait(), doctor.stderr.read()) == (0, "")
    assert [re.match(r"(\S+) +ok +[\d.]+ m?s  \w", line)[1] for line in lines[:-1]] == STAGES
    assert lines[-1] == "All 9 stages passed.\n"


def test_a_sink_that_the_guard_refuses_is_skipped_and_the_rest_is_checked(tmp_path):
    with Server(tmp_path / "data", allow_receiver="127.0.0.2/32") as server:
        report = Cli(server.admin).json("doctor")
        assert not_ok(report) == dict.fromkeys(["first-attempt", "retry", "signature"], "skipped")
        assert report["status"] == "skipped"
        text = Cli(server.admin).text("doctor", "--sink-url", f"https://{LOOPBACK}")
        assert "(unsafe_url)" in text and "--allow-receiver 127.0.0.1/32" in text
        assert text.endswith("6 of 9 stages passed. Skipped, and so not checked: first-attempt, retry, signature.\n")
        assert metric(server, "events_accepted_total") == 2 and metric(server, "attempts_total") == 0
        assert workspaces(server) == []


@pytest.mark.parametrize(
    ("policy", "reason"),
    [
        ({"max_attempts": 1}, "max_attempts is 1"),
        ({"cooldown_after": 1}, "cooldown_after is 1"),
        ({"disable_after": 1}, "disable_after is 1"),
        ({"round_seconds": 20}, "round_seconds"),
        ({"first_wait_seconds": 3600}, "--max-retry-wait 4320"),
    ],
)
def test_the_sink_does_not_fail_where_that_would_open_an_incident_or_take_long(server, notices, policy, reason):
    set_policy(server, **policy)
    report = Cli(server.admin).json("doctor")
    assert not_ok(report) == {"retry": "skipped"} and reason in report["stages"][STAGES.index("retry")]["detail"]
    assert metric(server, "attempts_total") == 1 and notices() == []


def test_a_long_wait_is_sat_out_on_request(server):
    set_policy(server, first_wait_seconds=600, jitter_percent=0)
    with at_the_retry(Cli(server.admin), "--max-retry-wait", 600) as doctor:
        server.advance(600)
        assert not_ok(report_of(doctor, 0)) == {}


def test_a_key_that_is_not_an_administrators_fails_the_first_stage(server):
    publisher = server.admin.post("/v1/admin/keys", {"scopes": ["publish"]})["key"]
    customer = server.workspace("acme").key
    for key, code in [("wp_admin_wrong", "unauthorized"), (publisher, "insufficient_scope"), (customer, "scope")]:
        said = failure(Cli(Client(server.http, key)).json("doctor", code=4), "reach")
        assert code in said and "show-operator-key" in said and "admin.key" in said and key not in said
    assert workspaces(server) == ["acme"]


@pytest.fixture
def closed_port():
    """Bound, so that nothing else can be there, but not listening."""
    with socket.socket() as bound:
        bound.bind((LOOPBACK, 0))
        yield f"http://{LOOPBACK}:{bound.getsockname()[1]}"


def test_a_wrong_address_fails_the_first_stage(server, closed_port):
    for url, code in [(closed_port, 6), (f"{server.url}/v1", 5)]:
        assert "Url output" in failure(Cli(server.admin).json("doctor", "--server", url, code=code), "reach")
    out, errors = Cli(server.admin).run("doctor", "--server", closed_port, code=6)
    assert re.match(r"reach +FAILED .*no answer.*\n  On AWS: .+\n  With serve: .+\ntable +not run\n", out)
    assert errors.startswith("error: the stage reach failed: no answer")


def test_options_that_make_no_sense_are_refused(server):
    assert "--sink-url" in Cli(server.admin).error(2, "doctor", "--sink-url", "example.com")
    assert "--timeout" in Cli(server.admin).error(2, "doctor", "--timeout", 120)


def test_a_broken_keyring_fails_the_sealing_and_not_the_table(server, tmp_path):
    (tmp_path / "data" / "keyring.json").write_text("{}")
    server.advance(31)
    said = failure(Cli(server.admin).json("doctor", code=6), "sealing")
    assert "the secret Keyring" in said and "keyring.json" in said
    assert workspaces(server) == []


@pytest.mark.parametrize(
    ("route", "stage", "place"),
    [
        ("GET /v1/event-types", "reach", "STACK-api"),
        ("POST /v1/admin/workspaces", "table", "throttles of Table"),
        ("POST /v1/admin/events", "publish", "STACK-admin"),
        ("GET /v1/webhook-deliveries?", "fan-out", "STACK-api"),
    ],
)
def test_a_request_that_fails_points_at_what_answers_it(server, route, stage, place):
    with Proxy(server, failing(route)) as proxy:
        assert place in failure(proxy.cli.json("doctor", code=6), stage)
    assert workspaces(server) == []


def test_an_event_that_is_never_fanned_out_points_at_the_stream(server):
    def lose_the_event(request, *_):
        return answer(202, result={"id": "evt_" + "0" * 23}) if request == "POST /v1/admin/events" else None

    with Proxy(server, lose_the_event) as proxy:
        said = failure(proxy.cli.json("doctor", "--timeout", 1, code=1), "fan-out")
    assert "no delivery after 1 s" in said and "STACK-dispatcher" in said and "`stream`" in said
    assert workspaces(server) == []


@pytest.mark.parametrize(("seen", "stage", "place"), [(0, "first-attempt", "queue Sends"), (1, "retry", "SlowSends")])
def test_an_attempt_that_never_comes_points_at_its_queue(server, seen, stage, place):
    def hide_attempts(request, body, forward):
        if not request.startswith("GET /v1/webhook-deliveries/"):
            return None
        delivery = forward(body).result
        return answer(
            200, result=delivery | {"status": "pending", "attempt_history": delivery["attempt_history"][:seen]}
        )

    set_policy(server, first_wait_seconds=1)
    with Proxy(server, hide_attempts) as proxy:
        said = failure(proxy.cli.json("doctor", "--timeout", 3, code=1), stage)
    assert "no attempt 3 s after" in said and place in said and "/watchpost/STACK" in said


def test_a_retry_as_late_as_the_repair_job_is_not_healthy(server):
    with at_the_retry(Cli(server.admin)) as doctor:
        server.advance(RETRY_SECONDS + 120)
        assert "repair job" in failure(report_of(doctor, 1), "retry")


def test_a_sink_url_that_leads_elsewhere_fails_the_first_attempt(server, receiver, closed_port):
    def said_of(url):
        return failure(Cli(server.admin).json("doctor", "--sink-url", url, code=1), "first-attempt")

    assert "(transport_error: connection_refused)" in said_of(closed_port)
    assert "with 200, not 503" in said_of(receiver.url + "/")
    assert receiver.request(1).path == "/hook/v1/doctor/sink?fail_first=true"
    assert server.admin.key not in str(receiver.request(1).headers)
    set_policy(server, max_attempts=1)
    assert "with 200, not 204" in said_of(receiver.url)
    assert workspaces(server) == []


def test_a_body_that_is_changed_on_the_way_fails_the_signature(server):
    with (
        Proxy(server, lambda _, body, forward: forward(body + b"\n")) as proxy,
        at_the_retry(Cli(server.admin), "--sink-url", proxy.url) as doctor,
    ):
        server.advance(RETRY_SECONDS)
        assert "signature_mismatch" in failure(report_of(doctor, 1), "signature")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_still_cleans_up(server, notices, stop):
    with at_the_retry(Cli(server.admin)) as doctor:
        doctor.send_signal(stop)
        report = report_of(doctor, 1)
    assert not_ok(report) == {"retry": "interrupted", "signature": "not_run"} and report["status"] == "interrupted"
    server.advance(RETRY_SECONDS)
    assert workspaces(server) == [] and notices() == []


def test_ctrl_c_waits_for_a_workspace_that_is_being_created(server):
    arrived = threading.Event()
    deleting = threading.Event()

    def hold_the_creation(request, *_):
        if request == "POST /v1/admin/workspaces":
            arrived.set()
            # A doctor that did not wait would send its deletion now.
            deleting.wait(1)
        elif request.startswith("DELETE"):
            deleting.set()

    with Proxy(server, hold_the_creation) as proxy, proxy.cli.start("doctor", "--json") as doctor:
        assert arrived.wait(30)
        doctor.send_signal(signal.SIGINT)
        statuses = not_ok(report_of(doctor, 1))
    assert "table" not in statuses and statuses["sealing"] == "interrupted"
    assert workspaces(server) == []


def test_a_second_ctrl_c_gives_up_the_clean_up_and_says_so(server):
    deleting = threading.Event()
    released = threading.Event()

    def hold_the_deletion(request, *_):
        if request.startswith("DELETE"):
            deleting.set()
            released.wait(60)

    with Proxy(server, hold_the_deletion) as proxy, at_the_retry(proxy.cli) as doctor:
        doctor.send_signal(signal.SIGINT)
        assert deleting.wait(30)
        doctor.send_signal(signal.SIGINT)
        report = report_of(doctor, 1)
        assert not_ok(report)["clean-up"] == "interrupted" and workspaces(server)[0] in report["clean_up_command"]
        released.set()


def test_a_failed_clean_up_gives_the_command_that_finishes_it(server):
    set_policy(server, max_attempts=1)
    broken = threading.Event()
    broken.set()
    with Proxy(server, lambda *request: failing("DELETE")(*request) if broken.is_set() else None) as proxy:
        out, errors = proxy.cli.run("doctor", code=6)
        assert re.search("^clean-up +FAILED", out, re.M) and len(workspaces(server)) == 1
        broken.clear()
        Cli(server.admin).run(*shlex.split(re.search("run: watchpost (.+)", errors)[1]))
    assert workspaces(server) == []


def test_a_creation_whose_answer_is_lost_is_repeated_without_harm(server):
    statuses = []

    def lose_the_first_answer(request, body, forward):
        if request != "POST /v1/admin/workspaces":
            return None
        reply = forward(body)
        statuses.append(reply.status)
        return answer(502) if reply.status == 201 else reply

    set_policy(server, max_attempts=1)
    with Proxy(server, lose_the_first_answer) as proxy:
        assert not_ok(proxy.cli.json("doctor")) == {"retry": "skipped"}
    assert statuses == [201, 409] and workspaces(server) == []


def test_a_reader_that_goes_away_does_not_stop_the_clean_up(server):
    with Cli(server.admin).start("doctor") as doctor:
        assert next(line for line in doctor.stdout if line.startswith("first-attempt"))
        doctor.stdout.close()
        server.advance(RETRY_SECONDS)
        assert doctor.wait(30) == 0
    assert workspaces(server) == []
