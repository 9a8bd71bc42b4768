"""The Dockerfile on a real Docker engine, and the systemd unit."""

import json
import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from clock import until
from emulator import ROOT
from harness.client import Client, Http
from harness.receiver import Receiver
from images import ROOTS, docker, has_engine, local_image
from sam_local import bridge_address
from signatures import signed_with
from workspace import Workspace

# Compiling takes many minutes. So this checks that the sources are there, and installs the binary that is under test.
CARGO = """#!/bin/sh -e
test "$*" = "install --locked --path infra/cli --root /built"
test -f Cargo.lock -a -f infra/cli/src/main.rs -a -f infra/presets/prices.json -a -f tests/Cargo.toml -a ! -e target
mkdir -p /built/bin
mv /watchpost /built/bin/
"""


@pytest.fixture
def image(tmp_path):
    binary, cargo, name = tmp_path / "watchpost", tmp_path / "cargo", f"watchpost-test-{os.getpid()}"
    subprocess.run(["strip", "-o", binary, os.environ["WATCHPOST_BIN"]], check=True)
    cargo.write_text(CARGO)
    cargo.chmod(0o755)
    tools = ["/bin/sh", "/bin/mkdir", "/bin/mv", ROOTS]
    with (
        local_image("build", tmp_path, tools, binary, {"bin/cargo": cargo, "watchpost": binary}) as build,
        local_image("runtime", tmp_path, ["/bin/cat"], binary) as runtime,
    ):
        bases = [f"--build-arg=BUILD_IMAGE={build}", f"--build-arg=RUNTIME_IMAGE={runtime}"]
        docker("build", "--quiet", "--force-rm", *bases, f"--tag={name}", ROOT)
        docker("build", "--quiet", *bases, "--target=build", f"--tag={name}:build", ROOT)
        yield name
        # The first stage has a tag only so that it can be removed.
        docker("rmi", name, f"{name}:build")


def inspect(container):
    return json.loads(subprocess.check_output(["docker", "inspect", container]))[0]


@contextmanager
def running(image, *options):
    """Yields the container and a client with its first key, once its own health check passes."""
    options += ("--read-only", "--cap-drop=ALL", "--health-interval=200ms")
    [container] = docker("run", "--detach", *options, image)
    try:
        until(lambda: inspect(container)["State"]["Health"]["Status"] == "healthy", lambda: docker("logs", container))
        http = Http(f"http://{inspect(container)['NetworkSettings']['IPAddress']}:8080")
        [key] = docker("exec", container, "cat", "/data/admin.key")
        yield container, Client(http, key)
    finally:
        docker("rm", "--force", "--volumes", container)


@pytest.mark.skipif(not has_engine(), reason="no Docker engine is running, so the Dockerfile was not tested")
def test_the_image_delivers_backs_up_and_stops_cleanly(image):
    with ExitStack() as cleanup, Receiver(address=bridge_address()) as receiver:
        data, backups = (docker("volume", "create")[0] for _ in range(2))
        cleanup.callback(docker, "volume", "rm", data, backups)
        volumes = [f"--volume={data}:/data", f"--volume={backups}:/backups"]
        with running(image, *volumes, f"--env=WATCHPOST_ALLOW_RECEIVER={bridge_address()}") as (container, operator):
            assert docker("exec", container, "cat", "/proc/1/status").count("10001") >= 8
            shop = Workspace(operator)
            secret = shop.subscribe(receiver.url)["secret"]
            shop.publish()
            assert signed_with(receiver.request(1), secret)
            shop.settled(("delivered", 1))
            docker("exec", container, "watchpost", "backup", "/backups/monday")
            docker("stop", "--time=30", container)
            assert inspect(container)["State"]["ExitCode"] == 0

        # With no range allowed, a start needs the root certificates.
        with running(image, *volumes, "--env=WATCHPOST_DATA=/backups/monday") as (_, operator):
            shop.transport = operator.transport
            shop.settled(("delivered", 1))


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed, so its unit was not checked")
def test_systemd_finds_nothing_wrong_with_the_unit(tmp_path):
    unit = tmp_path / "watchpost.service"
    text = Path(ROOT, "infra/systemd/watchpost.service").read_text()
    unit.write_text(text.replace("/usr/local/bin/watchpost", os.environ["WATCHPOST_BIN"]))
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, unit.name in verified.stderr) == (0, False), verified.stderr
    subprocess.run(["systemd-analyze", "security", "--offline=true", "--threshold=20", unit], check=True)
