"""`watchpost serve` as a process: its data folder, signals, accidents of disk and clock, and its log."""

import json
import os
import select
import shutil
import signal
import socket
import stat
import subprocess
import threading
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest
from harness.client import Client
from harness.receiver import Receiver
from harness.server import Server, serve_command
from harness.waiting import until

MEGABYTE = 1024 * 1024
DAY = 86_400
EVENT = {"type": "invoice.paid", "workspace_id": "acme", "data": 1}


class InspectedServer(Server):
    def log(self):
        return [json.loads(line) for line in self.log_file.read_text().splitlines()]

    def acme(self):
        self.admin.put("/v1/admin/event-types/invoice.paid", {"audience": "workspace"})
        return self.workspace("acme")


def try_to_start(data, **environment):
    """For a start that should be refused."""
    return subprocess.run(serve_command(data), capture_output=True, text=True, timeout=60, env=os.environ | environment)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def start(tmp_path):
    """Starts a server for a `with` block. Its log is never on the disk that a test fills."""

    def start(data, *flags, **environment):
        return InspectedServer(data, *flags, environment=environment, log_file=tmp_path / "server.log")

    return start


class HeldReceiver(Receiver):
    """Takes each request, and answers once it is let go."""

    def __init__(self):
        super().__init__()
        self.reached = threading.Event()
        self.let_go = threading.Event()

    def answer(self, request):
        self.reached.set()
        self.let_go.wait(60)
        return super().answer(request)


def arrived(receiver):
    return {request.headers["webhook-id"] for request in receiver.requests}


def test_the_first_start_writes_a_private_key_and_later_ones_keep_it(start, data):
    with start(data) as first:
        assert str(data / "admin.key") in first.output() and first.admin.key not in first.output()
        modes = {name: stat.S_IMODE((data / name).stat().st_mode) for name in ["admin.key", "keyring.json", "store"]}
        assert modes == {"admin.key": 0o600, "keyring.json": 0o600, "store": 0o700}
    with start(data) as second:
        assert "admin.key" not in second.output() and second.admin.key == first.admin.key
        assert second.admin.call("GET", "/v1/admin/settings").status == 200


@pytest.mark.parametrize("content", [None, "not a certificate"], ids=["missing", "not PEM"])
def test_a_start_without_root_certificates_names_the_cause(start, data, tmp_path, content):
    roots = tmp_path / "roots.pem"
    if content:
        roots.write_text(content)
    environment = {"SSL_CERT_FILE": str(roots), "SSL_CERT_DIR": ""}
    refused = try_to_start(data, **environment)
    assert (refused.returncode, data.exists()) == (1, False)
    assert f"SSL_CERT_FILE ({roots})" in refused.stderr
    with start(data, **environment) as allowing_receivers:
        assert any(line["level"] == "WARN" and str(roots) in line["cause"] for line in allowing_receivers.log())


def test_a_folder_that_another_process_holds_is_refused(start, data):
    with start(data) as server:
        second = try_to_start(data)
        assert (second.returncode, second.stdout) == (1, "")
        assert f"cannot open {data}: another process is using it" in second.stderr
        assert server.acme().get("/v1/webhooks") == []


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_after_a_signal_it_takes_events_until_the_attempt_in_flight_has_ended(start, data, stop):
    with HeldReceiver() as receiver:
        with start(data) as server, socket.create_connection(("127.0.0.1", server.port)):
            endpoint = server.acme().subscribe(receiver.url)
            first = server.publish()
            until(receiver.reached.is_set)
            server.terminate(stop)
            # More than the stream holds, so they have to be fanned out meanwhile.
            later = {server.publish() for _ in range(150)}
            assert server.admin.call("GET", "/healthz").status == 200
            receiver.let_go.set()
            assert server.process.wait(60) == 0
            assert [line for line in server.log() if line["level"] in ("WARN", "ERROR")] == []
            assert arrived(receiver) == {first} and not (data / "control.sock").exists()
        with start(data) as server:
            receiver.received(1 + len(later))
            assert arrived(receiver) == {first} | later
            (delivery,) = server.client("acme").get(f"/v1/webhook-deliveries?event_id={first}")
            assert (delivery["subscription_id"], delivery["status"]) == (endpoint["id"], "delivered")


def test_a_request_under_way_at_sigterm_is_answered_and_its_event_delivered(start, data, receiver):
    with start(data) as server, closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        server.acme().subscribe(receiver.url)
        body = json.dumps(EVENT).encode()
        headers = {"Authorization": f"Bearer {server.admin.key}", "Content-Length": len(body), "Expect": "100-continue"}
        connection.request("POST", "/v1/admin/events", headers=headers)
        assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
        server.terminate()
        meanwhile = server.publish()
        connection.send(body)
        reply = connection.getresponse()
        assert reply.status == 202
        event = json.load(reply)["result"]["id"]
        assert server.process.wait(60) == 0
    with start(data):
        until(lambda: arrived(receiver) == {event, meanwhile})


def test_a_stop_leaves_the_next_start_no_long_journal_to_read(start, data, receiver):
    with start(data) as server:
        server.acme().subscribe(receiver.url)
        with server.stopping():
            events = {server.publish(os.urandom(100_000).hex()) for _ in range(15)}
    assert [journal.stat().st_size for journal in data.glob("store/*.jnl")] == [0]
    with start(data):
        until(lambda: arrived(receiver) == events)


def test_variables_stand_in_for_options_and_an_empty_one_is_not_set(data, tmp_path):
    def refusal(**variables):
        """It gets as far as the port, which is taken."""
        with socket.create_server(("127.0.0.1", 0)) as taken:
            variables |= {"WATCHPOST_LISTEN": f"127.0.0.1:{taken.getsockname()[1]}", "WATCHPOST_DATA": str(data)}
            command = [os.environ["WATCHPOST_BIN"], "serve"]
            return subprocess.run(
                command, capture_output=True, text=True, timeout=60, env=variables, cwd=tmp_path
            ).stderr

    assert "cannot listen" in refusal(WATCHPOST_ALLOW_RECEIVER="127.0.0.1, 127.1.0.0/16", WATCHPOST_TEST_CLOCK="1")
    assert "cannot listen" in refusal(WATCHPOST_ALLOW_RECEIVER="", WATCHPOST_TEST_CLOCK="", WATCHPOST_LOG="")
    assert "give a range like" in refusal(WATCHPOST_ALLOW_RECEIVER="127.0.0.1,office")
    assert (data / "admin.key").exists()


def fill(path, size=None):
    """Without a size, until no byte is left."""
    with path.open("wb", buffering=0) as file:
        if size:
            file.write(bytes(size))
            return
        with pytest.raises(OSError, match="No space left"):
            while True:
                file.write(bytes(MEGABYTE))


@pytest.mark.parametrize("filled_by", ["events", "another program", "another program, with a restart"])
def test_a_full_disk_answers_503_loses_nothing_and_recovers(start, small_disk, filled_by):
    data, ballast = small_disk / "data", small_disk / "ballast"

    def publish_until_refused(server):
        for _ in range(1000):
            reply = server.admin.call("POST", "/v1/admin/events", EVENT | {"data": os.urandom(50_000).hex()})
            if reply.status != 202:
                break
            accepted.add(reply.result["id"])
        assert (reply.status, reply.json["code"], reply.headers["retry-after"]) == (503, "unavailable", "5")
        (logged,) = (line for line in server.log() if line.get("request_id") == reply.json["request_id"])
        assert logged["level"] == "ERROR" and "disk is full" in logged["cause"]

    def recovers(server):
        ballast.unlink()
        accepted.add(server.publish())
        api = server.client("acme")

        def all_delivered():
            server.advance(300)
            return not any(api.get(f"/v1/webhook-deliveries?status={status}") for status in ["pending", "sending"])

        until(lambda: all_delivered() and arrived(receiver) >= accepted, lambda: accepted - arrived(receiver), 60)
        assert arrived(receiver) == accepted
        assert server.admin.call("GET", "/healthz").status == 200

    with HeldReceiver() as receiver:
        with start(data) as server:
            api = server.acme()
            endpoint = api.subscribe(receiver.url)
            accepted = {server.publish() for _ in range(20)}
            until(receiver.reached.is_set)
            fill(ballast, 10 * MEGABYTE if filled_by == "events" else None)
            publish_until_refused(server)
            receiver.let_go.set()
            assert api.get(f"/v1/webhooks/{endpoint['id']}")["status"] == "active"
            if "restart" not in filled_by:
                return recovers(server)
        with start(data) as server:
            publish_until_refused(server)
            recovers(server)


def takes_100_kb(server, workspace="acme"):
    event = EVENT | {"workspace_id": workspace, "data": os.urandom(50_000).hex()}
    status = server.admin.call("POST", "/v1/admin/events", event).status
    assert status in (202, 503)
    return status == 202


def fill_with_events(server, workspace="acme"):
    """Publishes until the store is full, lets it free what it can, and fills that too."""
    for _ in range(2):
        until(lambda: not takes_100_kb(server, workspace), seconds=60)
        server.advance(60)


@pytest.mark.parametrize("filled_by", ["events", "another program"])
def test_a_full_disk_shows_in_the_health_and_a_key_can_still_be_revoked(start, small_disk, filled_by):
    with start(small_disk / "data") as server:
        api = server.acme()
        (key,) = server.admin.get("/v1/admin/workspaces/acme/keys")
        fill_with_events(server) if filled_by == "events" else fill(small_disk / "ballast")

        def health_says_full():
            # Freeing the journal may make room for one more event at any moment.
            if filled_by == "events" and takes_100_kb(server):
                return False
            health = server.admin.call("GET", "/healthz")
            return health.status == 503 and b"the disk is full" in health.body

        until(health_says_full)
        assert server.admin.call("DELETE", f"/v1/admin/workspaces/acme/keys/{key['id']}").status == 204
        assert api.call("GET", "/v1/webhooks").status == 401


@pytest.mark.parametrize("remedy", ["expiry", "erasure"])
def test_a_store_that_has_filled_its_disk_frees_it_again(start, small_disk, remedy):
    def a_minute_later(condition):
        server.advance(60)
        return condition()

    def is_mostly_free():
        return shutil.disk_usage(small_disk).free > 12 * MEGABYTE

    with start(small_disk / "data") as server:
        server.acme()
        server.workspace("flooder0")
        for round in range(3):
            fill_with_events(server, f"flooder{round}")
            if remedy == "expiry":
                server.advance(25 * DAY)
                until(lambda: a_minute_later(is_mostly_free), seconds=60)
            else:
                assert server.admin.call("DELETE", f"/v1/admin/workspaces/flooder{round}").status == 204
            successor = f"flooder{round + 1}"
            server.workspace(successor)
            for _ in range(40):
                until(lambda to=successor: a_minute_later(lambda: takes_100_kb(server, to)), seconds=60)
            until(lambda: a_minute_later(lambda: server.admin.call("GET", "/healthz").status == 200))


@pytest.mark.parametrize("damage", ["zeros in the middle", "its end cut off"])
def test_a_damaged_journal_is_refused_with_a_way_out_that_works(start, data, damage):
    with start(data) as server:
        server.acme()
        for _ in range(200):
            server.publish(os.urandom(100).hex())
        server.process.terminate()
        assert server.process.wait(60) == 0
    journal = data / "store/0.jnl"
    middle = len(journal.read_bytes().rstrip(b"\0")) // 2
    with journal.open("r+b") as file:
        file.seek(middle)
        file.write(bytes(4096)) if damage == "zeros in the middle" else file.truncate()

    refusal = try_to_start(data)
    assert refusal.returncode == 1 and "Restore the folder from a backup" in refusal.stderr
    subprocess.run(refusal.stderr.split("run in it: ")[1], shell=True, cwd=data, check=True)
    with start(data) as server:
        assert server.admin.get("/v1/admin/workspaces/acme")["name"] == "acme"


@pytest.fixture
def wall_clock(tmp_path):
    """Sets how many seconds wrong the wall clock is, and returns the environment for a server that has it."""

    def set_to(error):
        (tmp_path / "next").write_text(f"{error:+}")
        (tmp_path / "next").replace(tmp_path / "error")
        (library,) = Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")
        settings = {"FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        return settings | {"LD_PRELOAD": str(library), "FAKETIME_TIMESTAMP_FILE": str(tmp_path / "error")}

    return set_to


def test_time_goes_on_across_starts_with_a_wrong_wall_clock(start, data, receiver, wall_clock):
    events = []
    for error in [0, -DAY, +DAY, 0]:
        with start(data, **wall_clock(error)) as server:
            api = server.client("acme") if events else server.acme()
            endpoint = api.get("/v1/webhooks")[0] if events else api.subscribe(receiver.url)
            events.append(server.publish())
            api.delivery(endpoint, event_id=events[-1], status="delivered")
    assert events == sorted(events)


def test_a_wall_clock_that_steps_ahead_and_back_stops_no_timer(start, data, receiver, wall_clock):
    with start(data, **wall_clock(0)) as server:
        server.admin.patch("/v1/admin/settings", {"subscription_policy": {"first_wait_seconds": 1}})
        api = server.acme()
        endpoint = api.subscribe(receiver.url)
        wall_clock(400 * DAY)
        server.publish()
        api.delivery(endpoint, status="delivered")
        wall_clock(0)
        receiver.status = 500
        server.publish()
        assert receiver.request(3).body == receiver.request(2).body


def test_an_error_and_its_log_line_share_a_request_id(start, data):
    with start(data) as server:
        replies = [server.admin.call("POST", "/v1/admin/events", b"{"), Client(server.http).call("GET", "/nowhere")]
        logged = {line.get("request_id"): line for line in server.log()}
        for reply, code in zip(replies, ["invalid_request", "not_found"], strict=True):
            assert reply.json["request_id"] == reply.headers["x-request-id"]
            assert logged[reply.json["request_id"]]["code"] == reply.json["code"] == code


@pytest.mark.parametrize("level", ["debug", "trace"])
def test_the_log_holds_no_key_secret_payload_or_receivers_path(start, data, level):
    with Receiver(500) as receiver, start(data, "--log", level) as server:
        api = server.acme()
        endpoint = api.subscribe(f"{receiver.url}/hidden-path?hidden-query", headers={"X-Token": "hidden-header"})
        server.publish("hidden-payload")
        api.delivery(endpoint, status="pending", attempts=1)
        refused = api.call("POST", "/v1/webhooks?hidden-parameter", {"url": "hidden-typo"})
        log = server.log_file.read_text()
        assert refused.json["request_id"] in log
        assert [text for text in ["hidden", server.admin.key, api.key, endpoint["secret"]] if text in log] == []


def test_a_failed_attempts_log_line_names_its_delivery_and_event(start, data):
    with Receiver(500) as receiver, start(data) as server:
        api = server.acme()
        endpoint = api.subscribe(receiver.url)
        event = server.publish()
        delivery = api.delivery(endpoint, status="pending", attempts=1)
        (line,) = (line for line in server.log() if line["message"] == "an attempt failed")
        assert line["spans"] == [{"name": "send", "delivery": delivery["id"], "event": event}]


def test_proxy_variables_are_ignored(start, data, receiver):
    with Receiver() as proxy:
        names = ["http_proxy", "https_proxy", "all_proxy"]
        variables = dict.fromkeys([*names, *map(str.upper, names)], proxy.url) | {"no_proxy": "", "NO_PROXY": ""}
        with start(data, **variables) as server:
            api = server.acme()
            endpoint = api.subscribe(receiver.url)
            server.publish()
            api.delivery(endpoint, status="delivered")
        assert (len(receiver.requests), proxy.requests) == (1, [])


def test_uploads_that_stall_are_closed_before_they_fill_memory(start, data):
    with start(data) as server, ExitStack() as connections:
        api, closings = server.acme(), select.poll()
        head = f"POST /v1/webhooks HTTP/1.1\r\nAuthorization: Bearer {api.key}\r\nContent-Length: 250000\r\n\r\n"
        for _ in range(600):
            connection = connections.enter_context(socket.create_connection(("127.0.0.1", server.port), timeout=20))
            closings.register(connection, select.POLLIN)
            with suppress(ConnectionError):
                connection.sendall(head.encode() + b" " * 249_999)
        # 64 MiB has room for 268 of them.
        until(lambda: len(closings.poll(0)) >= 600 - 268, show=lambda: f"{len(closings.poll(0))} are closed")
        assert len(closings.poll(0)) < 600
        assert server.admin.call("POST", "/v1/admin/events", EVENT).status == 202
