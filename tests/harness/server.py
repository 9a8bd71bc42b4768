"""A real `watchpost serve`, as a child process."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Self

from harness.client import Client, Http
from harness.listener import LOOPBACK
from harness.waiting import until

START_SECONDS = 120
SHOWN_LOG_CHARACTERS = 20_000


def serve_command(data: Path, program: Sequence[str | Path] = (), port: int = 0) -> list[str | Path]:
    """On any free port, unless given one. `program` runs in place of the binary that WATCHPOST_BIN names."""
    program = program or [os.environ["WATCHPOST_BIN"]]
    return [*program, "serve", "--listen", f"{LOOPBACK}:{port}", "--data", data]


class Server:
    """Starts at once, with a clock that `advance` moves. The end of a `with` block kills it."""

    def __init__(
        self,
        data: Path,
        *flags: str,
        allow_receiver: str = LOOPBACK,
        environment: Mapping[str, str] | None = None,
        log_file: Path | None = None,
        program: Sequence[str | Path] = (),
        port: int = 0,
    ) -> None:
        command = [*serve_command(data, program, port), "--allow-receiver", allow_receiver, "--test-clock", *flags]
        variables = {**os.environ, **(environment or {})}
        self.log_file = log_file or data.with_suffix(".log")
        self._output_file = self.log_file.with_suffix(".out")
        with self._output_file.open("w") as output, self.log_file.open("w") as log:
            # With no umask, its files have the modes that it asks for.
            self.process = subprocess.Popen(command, stdout=output, stderr=log, env=variables, umask=0)
        try:
            self.port = until(self._announced_port, show=self.log_file.read_text, seconds=START_SECONDS, pause=0.005)
            self.url = f"http://{LOOPBACK}:{self.port}"
            self.http = Http(self.url)
            self.admin = Client(self.http, (data / "admin.key").read_text().strip())
        except BaseException:
            self.kill()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        # pytest shows this when a test fails.
        print(self.log_file.read_text()[-SHOWN_LOG_CHARACTERS:])

    def _announced_port(self) -> int | None:
        assert self.process.poll() is None, f"exited with {self.process.returncode}: {self.log_file.read_text()}"
        announcement = re.search(rf"listening on http://{LOOPBACK}:(\d+)\n", self.output())
        return int(announcement[1]) if announcement else None

    def output(self) -> str:
        """What it has printed for the operator. The log is apart, in `log_file`."""
        return self._output_file.read_text()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    @contextmanager
    def stopping(self) -> Iterator[None]:
        """Within the block it has had SIGTERM and starts no attempt. A request that never ends keeps it up for 5 s."""
        with closing(HTTPConnection(LOOPBACK, self.port, timeout=START_SECONDS)) as connection:
            headers = {"Authorization": f"Bearer {self.admin.key}", "Content-Length": "2", "Expect": "100-continue"}
            connection.request("POST", "/v1/admin/events", headers=headers)
            assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
            self.terminate()
            yield
        assert self.process.wait(START_SECONDS) == 0

    def terminate(self, stop: int = signal.SIGTERM) -> None:
        """Returns once it has begun to stop."""
        self.process.send_signal(stop)
        until(lambda: "stopping once" in self.log_file.read_text())

    def workspace(self, name: str, **fields: object) -> Client:
        """Creates a workspace, and gives a live client of it."""
        self.admin.post("/v1/admin/workspaces", {"id": name, "name": name, **fields})
        return self.client(name)

    def client(self, workspace: str, mode: str = "live", **fields: object) -> Client:
        """With a new key of the workspace."""
        created = self.admin.post(f"/v1/admin/workspaces/{workspace}/keys", {"mode": mode, **fields})
        return Client(self.http, created["key"])

    def publish(self, data: object = 1, **fields: object) -> str:
        """Returns the event's id."""
        event = {"type": "invoice.paid", "workspace_id": "acme", "data": data, **fields}
        return str(self.admin.post("/v1/admin/events", event)["id"])

    def advance(self, seconds: float) -> None:
        """Moves its clock. Wait until no attempt is in flight, or the jump makes it look abandoned."""
        self.admin.post("/v1/admin/clock", {"advance_seconds": seconds})
