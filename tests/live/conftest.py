import pytest
from harness import Receiver, serve


@pytest.fixture
def server(tmp_path):
    """A fresh server with a movable clock and the event type `invoice.paid`."""
    with serve(tmp_path / "data", "--test-clock") as server:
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
