"""Docker images made of this machine's files, so that no registry is needed."""

import os
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOTS = "/etc/ssl/certs/ca-certificates.crt"


def docker(*arguments: str | Path) -> list[str]:
    return subprocess.check_output(["docker", *arguments], text=True).split()


def has_engine() -> bool:
    return bool(shutil.which("docker")) and subprocess.run(["docker", "info"], capture_output=True).returncode == 0


@contextmanager
def local_image(
    purpose: str, folder: Path, files: Sequence[str], to_run: Path, renamed: Mapping[str, Path] | None = None
) -> Iterator[str]:
    """It also has the libraries of the programs in /bin among `files`, and those of `to_run`."""
    programs = [path for path in files if path.startswith("/bin/")]
    libraries = re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", *programs, to_run], text=True))
    name = f"watchpost-test-{purpose}-{os.getpid()}"
    with tarfile.open(folder / f"{name}.tar", "w", dereference=True) as archive:
        for path in {*files, *libraries}:
            archive.add(path)
        for place, source in (renamed or {}).items():
            archive.add(source, place)
    docker("import", "--change=ENV PATH=/usr/local/bin:/bin", folder / f"{name}.tar", name)
    try:
        yield name
    finally:
        docker("rmi", *docker("images", name, "--format={{.Repository}}:{{.Tag}}"))
