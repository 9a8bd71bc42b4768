"""Prints figures for a release build of `watchpost serve`, and exits with 1 if one breaks its bound."""

import argparse
import asyncio
import resource
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

import backups
import clients
import hanging
import kills
import limits
import neighbours
import private_network
import receivers
import recovery
import restarts
from report import Report
from rig import Rig

MODULES = (kills, hanging, receivers, clients, limits, recovery, restarts, backups)
# By name, what it does in a line, and how to run it.
BENCHMARKS: dict[str, tuple[str | None, Callable[[Rig, Report], Awaitable[None]]]] = {
    **{module.__name__: (module.__doc__, module.run) for module in MODULES},
    **{name: (run.__doc__, run) for name, run in neighbours.SCENARIOS.items()},
}
GROUPS = {"neighbours": list(neighbours.SCENARIOS)}


async def measure(name: str, binary: Path, report: Report) -> None:
    summary, run = BENCHMARKS[name]
    print(f"\n== {name}: {summary}", flush=True)
    started = time.monotonic()
    # Beside the binary, since the system's temporary folder may be in memory, where an fsync is free.
    with tempfile.TemporaryDirectory(prefix="abuse-", dir=binary.parent) as folder:
        rig = Rig(binary, Path(folder))
        try:
            await run(rig, report)
            report.at_most("errors in the server's log", len(rig.errors()), 0)
        finally:
            rig.kill()
            print(*rig.errors()[:5], f"({time.monotonic() - started:.0f} s)", sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/abuse/run", description=__doc__)
    parser.add_argument("binary", type=Path)
    choices = ", ".join(sorted([*BENCHMARKS, *GROUPS]))
    parser.add_argument("names", nargs="*", default=list(BENCHMARKS), help=f"any of {choices}")
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file; build it with cargo build --release")
    names = [member for name in arguments.names for member in GROUPS.get(name, [name])]
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {', '.join(unknown)}; choose from {choices}")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    binary = arguments.binary.resolve()
    broken: list[str] = []
    for name in names:
        report = Report()
        if name in neighbours.NEED_A_PRIVATE_NETWORK and not private_network.is_inside():
            if not private_network.succeeds(sys.executable, __file__, str(binary), name):
                report.broken.append("see above")
        else:
            asyncio.run(measure(name, binary, report))
        broken += [f"{name}: {figure}" for figure in report.broken]
    # The run outside sums up.
    if not private_network.is_inside():
        print("\nBroken:\n  " + "\n  ".join(broken) if broken else "\nEvery bound holds.")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
