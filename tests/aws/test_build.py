"""What `sam build` makes must run on Lambda, whichever machine made it."""

import os
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
from emulator import ROOT

# Amazon Linux 2023's.
LAMBDA_GLIBC = (2, 34)


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("host", ["aarch64-unknown-linux-gnu", "x86_64-unknown-linux-gnu", "aarch64-apple-darwin"])
@pytest.mark.parametrize(("sam_passes", "target"), [([], "x86_64"), (["--arm64"], "aarch64")])
def test_the_target_follows_the_architecture_and_not_the_host(tmp_path, host, sam_passes, target):
    """cargo-lambda is told of another host, and its call of `cargo build` is recorded instead of run."""
    rustc, cargo, recorded = shutil.which("rustc"), shutil.which("cargo"), tmp_path / "arguments"
    environment = os.environ | {
        "RUSTC": script(tmp_path / "rustc", f'{rustc} "$@" | sed "s/^host: .*/host: {host}/"'),
        "CARGO": script(tmp_path / "cargo", f'[ "$1" = build ] || exec {cargo} "$@"\necho "$@" >{recorded}'),
        "CARGO_TARGET_DIR": str(tmp_path / "target"),
    }
    command = ["cargo-lambda", "lambda", "build", "--skip-target-check", *sam_passes]
    subprocess.run(command, cwd=ROOT / "functions/api", env=environment, check=True)
    assert re.findall(r"--target[ =](\S+)", recorded.read_text()) == [f"{target}-unknown-linux-gnu"]


def test_zig_is_pinned():
    """cargo-lambda takes any version, and Zig chooses which glibc the binaries need."""
    assert f"ziglang=={version('ziglang')}" in (ROOT / "infra/local/requirements-sam.txt").read_text().split()


@pytest.mark.parametrize("function", ["Api", "Admin", "Dispatcher", "Sender", "Worker"])
def test_a_binary_needs_no_newer_glibc_than_lambda_has(function):
    binary = Path(os.environ["WATCHPOST_SAM_BUILD"], function, "bootstrap")
    needs = subprocess.check_output(["readelf", "--version-info", binary], text=True)
    assert max((int(major), int(minor)) for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", needs)) <= LAMBDA_GLIBC
