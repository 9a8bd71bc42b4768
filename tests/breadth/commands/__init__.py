"""The commands that `watchpost --help` leads to."""

import os
import re
import shlex
import shutil
import subprocess
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from threading import Timer

from live import svix_source

from breadth.case import Case, Coverage, Sample, Uncovered
from breadth.commands.recipes import RECIPES, Run
from breadth.values import Values
from breadth.world import PATIENCE_SECONDS, World

# Starting a process varies by more than a request takes.
FLOOR_SECONDS = 0.005


def cover(coverage: Coverage, world: World) -> None:
    coverage.add("commands", _commands(world.binary, []), RECIPES, _cases)


def _commands(binary: Path, words: list[str]) -> list[str]:
    text = subprocess.check_output([binary, *words, "--help"], text=True)
    section = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    below = [name for name in re.findall(r"^  (\S+)", section, re.MULTILINE) if name != "help"]
    return [command for name in below for command in _commands(binary, [*words, name])] or [" ".join(words)]


def _cases(command: str) -> list[Case]:
    if command not in RECIPES:
        raise Uncovered("add a recipe to tests/breadth/commands/recipes.py")
    run = RECIPES[command]
    name = f"watchpost {command} {run.arguments}".strip()
    sample = partial(_sample, command, run)
    return [Case(name, sample, run.changes_state, FLOOR_SECONDS, run.moves_clock)]


def _sample(command: str, run: Run, world: World) -> Sample:
    values = Values(world)
    with ExitStack() as stack:
        if "$svix_url" in run.arguments:
            source = stack.enter_context(svix_source.Source())
            values["svix_url"] = _offer_an_import(source, world)
        arguments: list[str | Path] = [world.binary, *command.split(), *values.fill(shlex.split(run.arguments))]
        # The caller's own variables could point a command at a real deployment.
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith(("WATCHPOST_", "OTEL_"))
        }
        environment |= {"WATCHPOST_URL": world.server.url, "WATCHPOST_KEY": values.fill(run.key), "no_proxy": "*"}
        environment["SVIX_AUTH_TOKEN"] = svix_source.TOKEN
        if run.changes_state:
            world.settle()
        seconds, output = _time(arguments, environment, run.ready)
    written = _remove(Path(values["new_path"])) if "new_path" in values else 0
    return Sample(seconds, len(output) + written)


def _time(arguments: list[str | Path], environment: dict[str, str], ready: str) -> tuple[float, str]:
    """Until it exits, or prints a line with `ready` in it."""
    started = time.perf_counter()
    with subprocess.Popen(
        arguments,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        assert process.stdout
        watchdog = Timer(PATIENCE_SECONDS, process.kill)
        watchdog.start()
        try:
            lines = []
            for line in process.stdout:
                lines.append(line)
                if ready and ready in line:
                    return time.perf_counter() - started, "".join(lines)
            code = process.wait()
            assert code == 0 and not ready, f"exited with {code}: {''.join(lines)[-500:]}"
            return time.perf_counter() - started, "".join(lines)
        finally:
            process.terminate()
            process.communicate()
            watchdog.cancel()


def _offer_an_import(source: svix_source.Source, world: World) -> str:
    """One new application, beside the first, without which the import would take this for another environment."""
    source.add("/app", id="app_2" + "a" * 26, uid="imported", name="Imported", metadata={})
    source.answers[f"/app/app_2{'a' * 26}/endpoint"] = []
    source.endpoint(source.application(world.unique()), f"{world.receiver}/imported")
    return source.url


def _remove(path: Path) -> int:
    """Returns the bytes that the file or folder held."""
    size = sum(file.stat().st_blocks * 512 for file in [path, *path.rglob("*")])
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
    return size
