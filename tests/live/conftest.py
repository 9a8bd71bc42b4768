import subprocess

import pytest
from dashboard_support import browser_page, sign_in
from harness.receiver import Receiver
from harness.server import Server


@pytest.fixture
def server(tmp_path):
    """A fresh server with a movable clock and the event type `invoice.paid`."""
    with Server(tmp_path / "data", allow_receiver="127.0.0.0/8") as server:
        server.admin.put("/v1/admin/event-types/invoice.paid", {"audience": "workspace"})
        yield server


@pytest.fixture
def api(server):
    """A live client of the workspace `acme`."""
    return server.workspace("acme")


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def page(server, api):
    """A browser that is signed in to `acme` with its key."""
    with browser_page(server.port) as page:
        sign_in(page, api.key)
        yield page


@pytest.fixture
def load(tmp_path):
    """The `source load` command that loads this text, or these bytes."""

    def load(content, *options):
        (tmp_path / "prices").write_bytes(content if isinstance(content, bytes) else content.encode())
        return "source", "load", tmp_path / "prices", "--source", "shops", *options

    return load


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mounted = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk], capture_output=True, text=True)
    if mounted.returncode:
        pytest.skip(f"cannot mount a small tmpfs: {mounted.stderr.strip()}")
    yield disk
    subprocess.run(["umount", disk], check=True)
