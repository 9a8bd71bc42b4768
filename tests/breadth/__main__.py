"""Times every route, page and command on two servers, one with ten times the other's state.

It exits with 1 if one of them is left out, does not succeed, or grows clearly faster than its answer.
"""

import argparse
import re
import signal
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from breadth import api, commands, pages, report
from breadth.case import Case, Coverage
from breadth.measure import GROWTH, Result, measure
from breadth.receiver import Receiver
from breadth.seed import seed
from breadth.work import unused_patterns
from breadth.world import World

QUICK_SCALE = 0.01


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/breadth/run", description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--quick", action="store_true", help="run each once on tiny state, and judge no time")
    parser.add_argument("--scale", type=float, default=1, help="multiplies both sizes of state (default: 1)")
    parser.add_argument("--repeats", type=int, default=7, help="timings of each at each size (default: 7)")
    parser.add_argument("--only", type=re.compile, default="", metavar="REGEX", help="run those whose name matches")
    parser.add_argument("--seed", type=int, default=1, help="another number gives other state (default: 1)")
    arguments = parser.parse_args()
    if not arguments.binary.is_file():
        parser.error(f"{arguments.binary} is not a file; build it with cargo build --release")
    if arguments.scale <= 0 or arguments.repeats < 1:
        parser.error("--scale and --repeats must be positive")
    return arguments


def run(cases: list[Case], worlds: list[World], repeats: int, faults: list[str]) -> list[Result]:
    results = []
    # Reads come first, since what the changes add would narrow the gap between the sizes.
    for case in sorted(cases, key=lambda case: (case.moves_clock, case.changes_state)):
        try:
            results.append(measure(case, worlds, repeats))
        except AssertionError as failure:
            faults.append(f"{case.name} failed: {failure}")
    return results


def main() -> int:
    arguments = parse_arguments()
    binary = arguments.binary.resolve()
    scales = [QUICK_SCALE] if arguments.quick else [arguments.scale, arguments.scale * GROWTH]
    # So that the servers and their folders do not outlive it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    started = time.monotonic()
    with ExitStack() as stack:
        # Beside the binary, since the system's temporary folder may be in memory, where an fsync is free.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="breadth-", dir=binary.parent)))
        receiver = stack.enter_context(Receiver())
        worlds = [
            stack.enter_context(World(binary, folder / f"scale-{scale:g}", receiver.url, scale, arguments.seed))
            for scale in scales
        ]
        coverage = Coverage()
        for surface in (api, pages, commands):
            surface.cover(coverage, worlds[0])
        print("Covered:", ", ".join(f"{count} {kind}" for kind, count in coverage.counts.items()), flush=True)
        unused = unused_patterns([case.name for case in coverage.cases])
        coverage.faults += [f"no case is named like {pattern}, which is in work.py" for pattern in unused]
        cases = [case for case in coverage.cases if arguments.only.search(case.name)]
        faults = coverage.faults if cases else [*coverage.faults, "--only matches nothing"]
        for world in worlds:
            seed(world)
            print(f"Seeded scale {world.scale:g} after {time.monotonic() - started:.0f} s", flush=True)
        results = run(cases, worlds, 1 if arguments.quick else arguments.repeats, faults)
        faults += [f"the server logged {line}" for world in worlds for line in world.logged_errors()[:5]]
    if not arguments.quick:
        report.print_tables(results)
        faults += [f"{result.case.name} grows faster than its answer" for result in results if result.outgrows]
    print(f"\n{len(results)} of {len(cases)} cases succeeded in {time.monotonic() - started:.0f} s.")
    for fault in faults:
        print("FAULT:", fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
