"""docs/runbook.md, on `watchpost serve`."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import clock
import procedures
from deployment import DataFolder
from emulator import ROOT
from harness.client import Client
from harness.server import Server
from signatures import signed_with
from workspace import Workspace


@contextmanager
def serving(data):
    """Ends with a clean stop, as the runbook asks before a backup."""
    with Server(data) as server:
        yield DataFolder(data, server.url), server.admin
        server.process.send_signal(signal.SIGINT)
        server.process.wait(clock.WAIT_SECONDS)


def server_clock(operator):
    """Moves the time by `--test-clock`, since a running server distrusts a machine's clock that leaps."""
    # A key of its own, since a test may revoke the first.
    timekeeper = Client(operator.transport, operator.post("/v1/admin/keys", {"scopes": ["admin"]})["key"])
    return lambda seconds: timekeeper.post("/v1/admin/clock", {"advance_seconds": seconds})


def test_the_keyring_rotates_while_traffic_flows(tmp_path, receiver):
    with serving(tmp_path / "data") as (folder, operator):
        keyring = folder.files["keyring"]
        advance_server = server_clock(operator)
        write = folder.write

        def write_now(secret, text):
            write(secret, text)
            # A file's time comes from the kernel, which knows nothing of the tests' clock.
            os.utime(keyring, (time.time(),) * 2)

        def advance(seconds):
            advance_server(seconds)
            os.utime(keyring, (keyring.stat().st_mtime - seconds,) * 2)

        folder.write = write_now
        procedures.rotate_the_keyring(folder, operator, receiver, advance)
    assert keyring.stat().st_mode & 0o777 == 0o600


def test_a_leaked_operator_key_is_replaced(tmp_path):
    with serving(tmp_path / "data") as (folder, operator):
        procedures.replace_the_operator_key(folder, operator, server_clock(operator))


def test_a_copy_of_the_data_folder_restores_secrets_and_unfinished_work(tmp_path, receiver):
    hook = receiver.hook(500)
    with serving(tmp_path / "data") as (_, operator):
        shop = Workspace(operator)
        secret = shop.subscribe(hook.url)["secret"]
        shop.publish()
        shop.settled(("pending", 1))
    subprocess.run(["cp", "-a", tmp_path / "data", tmp_path / "backup"], check=True)
    shutil.rmtree(tmp_path / "data")

    clock.advance(3600)
    with serving(tmp_path / "backup") as (_, operator):
        shop.transport = operator.transport
        shop.settled(("delivered", 2))
    assert signed_with(hook.received(2)[1], secret)


def test_a_mistyped_folder_is_named(tmp_path):
    command = ["python", ROOT / "infra/ops", f"--data={tmp_path}/nowhere", "show-operator-key"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("error: ") and "nowhere/admin.key" in done.stderr
