"""Runs test_svix.py with each old version of Svix's library. A process can import only one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# tests/live/run installs each into a folder that is named for its version.
FOLDERS = [Path(folder) for folder in os.environ["OLD_SVIX_LIBRARIES"].split(os.pathsep)]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_an_old_library_passes_every_scenario(folder, tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(folder), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def python(*arguments):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=600)
        if done.returncode:
            pytest.fail(done.stdout + done.stderr, pytrace=False)
        return done.stdout

    assert python("-c", "import svix; print(svix.__version__)").strip() == folder.name
    scenarios = Path(__file__).with_name("test_svix.py")
    options = ["--quiet", "--tb=short", "--disable-warnings", f"--basetemp={tmp_path}"]
    assert " passed" in python("-m", "pytest", *options, scenarios)
