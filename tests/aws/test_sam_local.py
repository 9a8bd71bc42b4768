"""`infra/local/run`, on a real Docker engine."""

import os
from pathlib import Path

import pytest
from clock import REQUEST_SECONDS, WAIT_SECONDS, until
from emulator import ROOT
from harness.client import Client, Http
from harness.receiver import Receiver
from images import ROOTS, docker, has_engine, local_image
from processes import free_port, server
from sam_local import bridge_address
from signatures import signed_as_by_svix, signed_with
from workspace import Application, Workspace, svix

pytestmark = pytest.mark.skipif(not has_engine(), reason="no Docker engine is running, so sam local was not tested")


@pytest.fixture
def image(tmp_path):
    """In place of AWS's image, so that no registry is needed: what SAM and the functions use, from this machine."""
    bootstrap = Path(os.environ["WATCHPOST_SAM_BUILD"], "Api/bootstrap")
    with local_image("sam", tmp_path, ["/bin/sh", "/bin/mv", "/bin/chmod", ROOTS], to_run=bootstrap) as name:
        yield name


def test_an_event_goes_from_publish_to_verified_delivery(image, tmp_path):
    port, log = free_port(), tmp_path / "run.log"
    command = [ROOT / "infra/local/run", f"--port={port}", f"--image={image}", f"--output={tmp_path}"]
    # Containers keep the real time, so this run does without the tests' clock.
    with Receiver(address=bridge_address()) as receiver, server(command, port, log, {"LD_PRELOAD": ""}):
        until(lambda: "Ready." in log.read_text(), show=log.read_text)
        http = Http(f"http://127.0.0.1:{port}", REQUEST_SECONDS)
        operator = Client(http, (tmp_path / "admin.key").read_text().strip())
        operator.patch("/v1/admin/settings", {"subscription_policy": {"first_wait_seconds": 2}})
        shop, hook = Workspace(operator), receiver.hook(500)
        secret = shop.subscribe(hook.url)["secret"]
        event_id = shop.publish()

        for request in hook.received(2, seconds=120):
            assert request.json["id"] == event_id and signed_with(request, secret)
        shop.settled(("delivered", 2))

        # The template names some methods of Svix's paths, and the others must still reach the default route.
        app, hook = Application(operator), receiver.hook()
        _, secret = app.add_endpoint(hook.url)
        assert app.uid in [each["uid"] for each in svix(operator, "GET", "/app")["data"]]
        app.send()
        svix(operator, "POST", f"{app.path}/msg/", {"eventType": "invoice.paid", "payload": {}})
        assert all(signed_as_by_svix(request, secret) for request in hook.received(2, seconds=120))

        operator.wait_for_job(operator.post("/v1/admin/repair"), WAIT_SECONDS)
        assert len(containers_of(image)) == 5
    assert containers_of(image) == []


def containers_of(image):
    return docker("ps", "--all", "--quiet", f"--filter=ancestor={image}")
