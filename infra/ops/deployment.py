"""What the procedures need of a deployment: its two secrets and its API."""

import json
import os
import tempfile
import time
import urllib.error
import urllib.request
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Literal

Secret = Literal["keyring", "operator key"]
KEY_PREFIX = "wp_admin_"


class Refusal(Exception):
    """Its message is for the operator."""


class Unauthorized(Refusal):
    pass


class Deployment(ABC):
    url: str

    @abstractmethod
    def read(self, secret: Secret) -> str: ...

    @abstractmethod
    def write(self, secret: Secret, text: str) -> None: ...

    @abstractmethod
    def changed_at(self, secret: Secret) -> float: ...

    def operator_key(self) -> str:
        return KEY_PREFIX + self.read("operator key").strip().removeprefix(KEY_PREFIX)

    def call(self, method: str, path: str) -> Any:
        """The reply's JSON, or None for a reply without a body."""
        headers = {"Authorization": f"Bearer {self.operator_key()}"}
        request = urllib.request.Request(self.url.rstrip("/") + path, method=method, headers=headers)
        try:
            with urllib.request.urlopen(request, timeout=30) as reply:
                return json.loads(reply.read() or "null")
        except urllib.error.HTTPError as error:
            kind = Unauthorized if error.code == 401 else Refusal
            raise kind(f"{method} {path} was answered {error.code}: {error.read(1000)!r}") from error
        except urllib.error.URLError as error:
            raise Refusal(f"cannot reach {self.url} ({error.reason}); name the API with --url") from error

    def run_job(self, path: str) -> Any:
        """Starts a job, and returns it once it is done."""
        job_id = self.call("POST", path)["result"]["job_id"]
        while (job := self.call("GET", f"/v1/jobs/{job_id}")["result"])["status"] == "running":
            time.sleep(1)
        return job


class DataFolder(Deployment):
    def __init__(self, folder: Path, url: str | None) -> None:
        self.files = {"keyring": folder / "keyring.json", "operator key": folder / "admin.key"}
        self.url = url or "http://127.0.0.1:8080"

    def read(self, secret: Secret) -> str:
        return self.files[secret].read_text()

    def write(self, secret: Secret, text: str) -> None:
        """Whole, on disk, and still readable by the server's user alone, before it takes the old file's place."""
        path = self.files[secret]
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.write(f"{text}\n")
            file.flush()
            os.fchown(file.fileno(), path.stat().st_uid, -1)
            os.fsync(file.fileno())
        os.replace(file.name, path)
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)

    def changed_at(self, secret: Secret) -> float:
        return self.files[secret].stat().st_mtime
