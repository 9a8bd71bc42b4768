"""MiniStack, which stands in for AWS. It keeps everything in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from processes import server

ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def ministack(port: int, log: Path, also_on: str | None = None, **settings: str) -> Iterator[str]:
    """Yields its URL. It listens on loopback, and on the address `also_on`."""
    url = f"http://127.0.0.1:{port}"
    command: list[str | Path] = [ROOT / "target/tools/ministack/bin/hypercorn", "ministack.app:app"]
    command += ["--workers=0", "--keep-alive=75", f"--bind=127.0.0.1:{port}"]
    command += [f"--bind={also_on}:{port}"] if also_on else []
    settings |= {"GATEWAY_PORT": str(port), "AWS_ENDPOINT_URL": url, "SFTP_ENABLED": "0", "IOT_MTLS_ENABLED": "0"}
    # It unpacks the functions among its temporary files, and leaves them there.
    with server(command, port, log, settings | {"TMPDIR": str(log.parent)}):
        yield url
