"""Prints figures for a release build of `watchpost serve`, and exits with 1 if one breaks its bound."""

import argparse
import asyncio
import resource
import sys
import tempfile
import time
from pathlib import Path

import clients
import hanging
import kills
import limits
import receivers
import recovery
from report import Report
from rig import Rig

BENCHMARKS = {module.__name__: module for module in (kills, hanging, receivers, clients, limits, recovery)}


async def measure(name: str, binary: Path, report: Report) -> None:
    print(f"\n== {name}: {BENCHMARKS[name].__doc__}", flush=True)
    started = time.monotonic()
    # Beside the binary, since the system's temporary folder may be in memory, where an fsync is free.
    with tempfile.TemporaryDirectory(prefix="abuse-", dir=binary.parent) as folder:
        rig = Rig(binary, Path(folder))
        try:
            await BENCHMARKS[name].run(rig, report)
            report.at_most("errors in the server's log", len(rig.errors()), 0)
        finally:
            rig.kill()
            print(*rig.errors()[:5], f"({time.monotonic() - started:.0f} s)", sep="\n")


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/abuse/run", description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("names", nargs="*", default=list(BENCHMARKS), help=f"any of {', '.join(BENCHMARKS)}")
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file; build it with cargo build --release")
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is called {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    report = Report()
    for name in arguments.names:
        asyncio.run(measure(name, arguments.binary.resolve(), report))
    print(f"\nBroken: {'; '.join(report.broken)}" if report.broken else "\nEvery bound holds.")
    return 1 if report.broken else 0


if __name__ == "__main__":
    sys.exit(main())
