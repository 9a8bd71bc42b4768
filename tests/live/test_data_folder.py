"""The commands that work on a data folder, and what erasing leaves in its files."""

import json
import os
import signal
import socket
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
import standardwebhooks
from harness.client import Client
from harness.server import Server
from harness.waiting import until

HOUR = 3600


def watchpost(*arguments, code=0, **options):
    """Returns what it printed. It has no key, and no umask."""
    command = [os.environ["WATCHPOST_BIN"], *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, env={}, umask=0, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stderr if code else done.stdout


@pytest.fixture
def data(server, tmp_path):
    return tmp_path / "data"


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def leftovers(folder):
    return list(folder.glob(".watchpost-*"))


def verify(request, endpoint):
    return standardwebhooks.Webhook(endpoint["secret"]).verify(request.body, dict(request.headers))


@pytest.mark.parametrize("state", ["running", "stopped", "crashed"])
def test_a_backup_has_the_keys_the_clock_and_the_waiting_deliveries(server, api, data, receiver, tmp_path, state):
    hook = receiver.hook(500)
    endpoint = api.subscribe(hook.url)
    server.advance(100 * HOUR)
    event = server.publish()
    api.delivery(endpoint, status="pending", attempts=1)
    if state != "running":
        server.process.send_signal(signal.SIGTERM if state == "stopped" else signal.SIGKILL)
        server.process.wait(60)

    assert watchpost("backup", "--data", "data", "copy/", cwd=tmp_path) == "Backed up 1 MB to copy/\n"
    server.kill()
    copy = tmp_path / "copy"
    modes = {path.name: mode_of(path) for path in [copy, *copy.iterdir()]}
    assert modes == {"copy": 0o700, "store": 0o700, "admin.key": 0o600, "keyring.json": 0o600, "clock": 0o600}
    with Server(copy) as restored:
        assert restored.admin.key == server.admin.key
        restored.advance(HOUR)
        assert verify(hook.request(2), endpoint)["id"] == event
        Client(restored.http, api.key).delivery(endpoint, status="delivered", attempts=2)


def test_a_backup_under_load_has_every_event_that_was_confirmed_before_it(server, api, data, receiver, tmp_path):
    endpoint = api.subscribe(receiver.url)
    confirmed, enough = [], threading.Event()

    def publish():
        while not enough.is_set():
            confirmed.append(server.publish(os.urandom(500).hex()))

    with ThreadPoolExecutor() as pool:
        publishers = [pool.submit(publish) for _ in range(4)]
        try:
            until(lambda: len(confirmed) > 200, seconds=60)
            before = set(confirmed)
            watchpost("backup", "--data", data, tmp_path / "copy")
        finally:
            enough.set()
    assert [publisher.result() for publisher in publishers] and len(confirmed) > len(before)
    server.kill()

    def delivered():
        # By the endpoint's index, which has to agree with the rows.
        rows = api.get_all(f"/v1/webhook-deliveries?subscription_id={endpoint['id']}&limit=100")
        return {row["event_id"] for row in rows if row["status"] == "delivered"}

    with Server(tmp_path / "copy") as restored:
        api.transport = restored.http
        until(lambda: before <= delivered(), lambda: before - delivered(), seconds=60)


def test_a_backup_says_what_is_wrong_with_its_folders(data, tmp_path):
    (tmp_path / "used").mkdir()
    (tmp_path / "used/file").write_text("kept")
    (tmp_path / "link").symlink_to(data)
    for source, destination, complaint in [
        ("nowhere", "copy", "nowhere is not a data folder"),
        ("data", "used", "it exists already"),
        ("data", "used/file", "it exists already"),
        ("data", "data", "inside the data folder"),
        ("data", "link/store/copy", "inside the data folder"),
        ("data", "missing/copy", "cannot find the folder"),
    ]:
        assert complaint in watchpost("backup", "--data", source, destination, code=1, cwd=tmp_path)
    assert (tmp_path / "used/file").read_text() == "kept"
    assert not (tmp_path / "nowhere").exists() and not (tmp_path / "copy").exists()

    (tmp_path / "empty").mkdir()
    watchpost("backup", "--data", "link", "empty", cwd=tmp_path)
    assert (tmp_path / "empty/keyring.json").exists() and leftovers(tmp_path) == []


def test_a_folder_with_a_long_path_is_reached_and_by_its_owner_alone(tmp_path):
    data = tmp_path / ("long " * 30) / "data"
    with Server(data, log_file=tmp_path / "log"):
        assert watchpost("healthcheck", "--data", data) == "ok\n"
        assert mode_of(data / "control.sock") == 0o600
    assert "no server is running" in watchpost("healthcheck", "--data", data, code=1)


@pytest.mark.parametrize("state", ["running", "stopped"])
def test_a_backup_onto_a_full_disk_leaves_nothing(server, api, data, small_disk, state):
    for _ in range(10):
        server.publish(os.urandom(100_000).hex())
    if state == "stopped":
        server.kill()
    assert "name a new folder inside it" in watchpost("backup", "--data", data, small_disk, code=1)
    (small_disk / "ballast").write_bytes(bytes(15 * 1024 * 1024))
    assert "No space left" in watchpost("backup", "--data", data, small_disk / "copy", code=1)
    assert [path.name for path in small_disk.iterdir()] == ["ballast"]


def test_a_backup_does_not_take_the_space_that_the_server_needs(small_disk, tmp_path):
    with Server(small_disk / "data", log_file=tmp_path / "log") as server:
        server.admin.put("/v1/admin/event-types/invoice.paid", {"audience": "workspace"})
        server.workspace("acme")
        for _ in range(27):
            server.publish(os.urandom(100_000).hex())
        assert "use another disk" in watchpost("backup", "--data", small_disk / "data", small_disk / "copy", code=1)
        server.publish()


@pytest.mark.parametrize("cause", ["the server stopped", "interrupted"])
def test_a_backup_that_is_cut_short_leaves_nothing(server, data, tmp_path, cause):
    """The test passes on half of what a real server sends."""
    with socket.socket(socket.AF_UNIX) as real:
        real.connect(str(data / "control.sock"))
        real.sendall(b'"Backup"\n')
        whole = real.makefile("rb").read()
    server.kill()
    (data / "control.sock").unlink()
    command = [os.environ["WATCHPOST_BIN"], "backup", "--data", data, tmp_path / "copy"]
    with (
        socket.create_server(str(data / "control.sock"), family=socket.AF_UNIX) as listener,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as backup,
    ):
        with listener.accept()[0] as connection:
            connection.recv(100)
            connection.sendall(whole[: len(whole) // 2])
            until(lambda: list(tmp_path.glob(".watchpost-*/copy/store/keyspaces/1/tables/*")))
            if cause == "interrupted":
                backup.send_signal(signal.SIGINT)
                backup.wait(60)
        assert backup.wait(60) == 1 and cause in backup.stderr.read()
    assert not (tmp_path / "copy").exists() and leftovers(tmp_path) == []


def test_the_keyring_rotates_while_traffic_flows(server, api, data, receiver):
    endpoints = []

    def traffic():
        """Seals one more secret, and has every secret so far opened."""
        hook = receiver.hook()
        endpoints.append((hook, api.subscribe(hook.url)))
        event = server.publish()
        for hook, endpoint in endpoints:
            api.delivery(endpoint, event_id=event, status="delivered")
            assert verify(hook.requests[-1], endpoint)["id"] == event

    def keyring():
        return json.loads((data / "keyring.json").read_text())

    def repeatable_request():
        return server.admin.call("POST", "/v1/admin/keys", {"scopes": ["admin"]}, {"Idempotency-Key": "once"}).result

    server.advance(100 * HOUR)
    traffic()
    answer, first = repeatable_request(), keyring()["1"]
    assert "no old keys" in watchpost("drop-old-keys", "--data", data)
    assert "sealed with key 2. Run" in watchpost("rotate-keyring", "--data", data)
    traffic()
    server.advance(23 * HOUR)
    assert "wait 1.1 hours" in watchpost("drop-old-keys", "--data", data, code=1)
    assert repeatable_request() == answer

    server.advance(2 * HOUR)
    assert watchpost("drop-old-keys", "--data", data) == "Dropped key 1.\n"
    assert keyring().keys() == {"current", "2"} and first not in keyring().values()
    assert mode_of(data / "keyring.json") == 0o600
    traffic()


def test_a_leaked_operator_key_is_replaced_at_once(server, data):
    other = Client(server.http, server.admin.post("/v1/admin/keys", {"scopes": ["admin"]})["key"])
    leaked = []
    # The second is replaced before it was ever used.
    for _ in range(2):
        leaked.append(Client(server.http, (data / "admin.key").read_text().strip()))
        output = watchpost("replace-operator-key", "--data", data)
    new = Client(server.http, (data / "admin.key").read_text().strip())
    assert [client.call("GET", "/v1/admin/keys").status for client in [*leaked, new, other]] == [401, 401, 200, 200]
    assert new.key not in output + server.log_file.read_text() and mode_of(data / "admin.key") == 0o600


def test_an_export_needs_a_stopped_server_with_a_true_clock(server, data, tmp_path):
    file = tmp_path / "export.jsonl"
    assert "stop the server first" in watchpost("export", "--data", data, file, code=1)
    server.advance(HOUR)
    server.kill()
    assert "clock was moved" in watchpost("export", "--data", data, file, code=1)
    assert not file.exists() and leftovers(tmp_path) == []
    (data / "clock").unlink()
    watchpost("export", "--data", data, file)
    assert mode_of(file) == 0o600


def files_holding(folder, text):
    """Each text shares no four letters with anything else, so compression leaves it as it is."""
    found = set()
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            if path.is_file() and text.encode() in path.read_bytes():
                found.add("journal" if path.suffix == ".jnl" else path.parent.name)
    return found


def purges(server):
    return server.log_file.read_text().count("removed erased data")


@pytest.mark.parametrize("restart", [False, True])
def test_an_erased_workspace_is_gone_from_the_files_within_a_day(server, api, data, receiver, tmp_path, restart):
    old, new, kept = "QZJXKVWYHG", "BMFPLDTRNC", "TJRYDWBLFU"
    # The search files a name's words in lower case.
    name, description, url, tag, dedupe_key = "vkqzjwxfgb", "WUOZAEYIQJ", "HXGVCKSMZP", "KDNQBXSTEV", "ZLCWMGAPHO"
    before = [old, name, description, url, tag, dedupe_key]
    server.publish(kept)
    server.admin.post("/v1/admin/workspaces", {"id": "doomed", "name": name})
    server.client("doomed").subscribe(f"{receiver.url}/{url}", description=description)
    server.publish(old, workspace_id="doomed", tags=[tag], dedupe_key=dedupe_key)
    # A backup has all that in its tables, and what follows is in its journal.
    watchpost("backup", "--data", data, copy := tmp_path / "copy")
    with ExitStack() as servers:
        server = servers.enter_context(Server(copy))
        server.publish(new, workspace_id="doomed")
        assert server.admin.call("DELETE", "/v1/admin/workspaces/doomed").status == 204
        assert all("tables" in files_holding(copy, text) for text in before)
        assert files_holding(copy, new) == {"journal"}

        if restart:
            server.kill()
            server = servers.enter_context(Server(copy))
        server.advance(24 * HOUR)
        until(lambda: purges(server), seconds=60)
        assert [text for text in [*before, new] if files_holding(copy, text)] == []
        assert files_holding(copy, kept) == {"tables"}

        event = server.publish()
        server.kill()
        with Server(copy) as server:
            assert server.publish() > event and server.admin.get("/v1/admin/workspaces/acme")


@pytest.mark.parametrize("repeats", [1, 5000], ids=["plain", "compressed"])
def test_an_erased_payload_is_gone_from_the_files_within_a_day(server, api, data, receiver, tmp_path, repeats):
    """The journal compresses only long values, and keeps the first of the repeats as it is."""
    old, new, kept = "QZJXKVWYHG", "BMFPLDTRNC", "TJRYDWBLFU"
    endpoint = api.subscribe(receiver.url)
    kept_event, old_event = server.publish(kept * repeats), server.publish(old * repeats)
    watchpost("backup", "--data", data, copy := tmp_path / "copy")
    with Server(copy) as server:
        api.transport = server.http
        new_event = server.publish(new * repeats)
        for event in (old_event, new_event):
            api.delivery(endpoint, event_id=event, status="delivered")
            assert server.admin.call("DELETE", f"/v1/admin/events/{event}/payload").status == 204
        assert "tables" in files_holding(copy, old) and files_holding(copy, new) == {"journal"}

        # A backup leaves them out from the start.
        watchpost("backup", "--data", copy, later := tmp_path / "later")
        assert [text for text in (old, new, kept) if files_holding(later, text)] == [kept]

        server.advance(24 * HOUR)
        until(lambda: purges(server), seconds=60)
        assert [text for text in (old, new, kept) if files_holding(copy, text)] == [kept]
        assert server.admin.get(f"/v1/admin/events/{kept_event}")["data"] == kept * repeats
