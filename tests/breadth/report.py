"""The tables of results."""

from breadth.measure import Result
from breadth.work import works_through

SLOWEST = 15
HEADINGS = f"{'excess':>7} {'small ms':>9} {'large ms':>9} {'small B':>11} {'large B':>11}"


def print_tables(results: list[Result]) -> None:
    print(f"\nWorst growth first. The excess is the growth of the time over that of the answer.\n{HEADINGS}")
    for result in sorted(results, key=lambda result: (result.outgrows, result.excess), reverse=True):
        print(_row(result))
    print(f"\nThe slowest at the large size.\n{HEADINGS}")
    for result in sorted(results, key=lambda result: result.seconds[-1], reverse=True)[:SLOWEST]:
        print(_row(result))


def _row(result: Result) -> str:
    times = " ".join(f"{seconds * 1000:>9,.1f}" for seconds in result.seconds)
    sizes = " ".join(f"{size:>11,.0f}" for size in result.answer_bytes)
    work = " and ".join(works_through(result.case.name))
    note = f" (works through {work})" if work else ""
    return f"{result.excess:>7.1f} {times} {sizes} {'!' if result.outgrows else ' '} {result.case.name}{note}"
