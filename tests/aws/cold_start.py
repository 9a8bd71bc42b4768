"""Prints each binary's cold start and peak memory. Run it through tests/aws/bench."""

import re
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from harness.client import Client, Json
from harness.receiver import Receiver
from runtime import Function, Runtime, http_event, runtime_in
from workspace import Workspace

STARTS = 11
EVENTS = 100
ENDPOINTS = 5
# Answered without a call to the emulator, whose slowness would be all that is measured.
FIRST_EVENTS: dict[str, Json] = {
    "Api": http_event("GET", "/v1/webhooks", {}),
    "Admin": http_event("GET", "/v1/admin/workspaces", {}),
    "Dispatcher": {"Records": []},
    "Sender": {"Records": []},
    "Worker": {"Records": []},
}


def cold_start_ms(runtime: Runtime, name: str) -> float:
    """The runtime starts the process on the first invocation, so this spans both."""
    with runtime.function(name) as function:
        started = time.perf_counter()
        reply = function.invoke(FIRST_EVENTS[name])
        elapsed = time.perf_counter() - started
    assert reply.get("statusCode") == 401 or reply.get("batchItemFailures") == [], reply
    return elapsed * 1000


def work(runtime: Runtime, functions: dict[str, Function]) -> None:
    operator = Client(functions["Admin"], runtime.operator_key)
    shop = Workspace(operator)
    shop.transport = functions["Api"]
    with Receiver() as receiver:
        hooks = [receiver.hook() for _ in range(ENDPOINTS)]
        for hook in hooks:
            shop.subscribe(hook.url)
        event = {"type": "invoice.paid", "workspace_id": shop.id, "data": "x" * 500}
        operator.post("/v1/admin/events/batch", {"events": [event] * EVENTS})
        operator.post("/v1/admin/repair")
        deadline = time.monotonic() + 600
        while any(len(hook.requests) < EVENTS for hook in hooks):
            assert time.monotonic() < deadline, "the deliveries did not arrive"
            functions["Dispatcher"].failures(runtime.stream_records())
            functions["Sender"].failures(runtime.take_messages("SENDS"))
            functions["Sender"].failures(runtime.take_messages("SLOW_SENDS"))
            functions["Worker"].failures(runtime.take_messages("JOBS"))
    assert len(shop.deliveries()) == 100


def peak_megabytes(function: Function) -> float:
    threads = Path(f"/proc/{function.emulator_pid}/task")
    [pid] = [child for thread in threads.iterdir() for child in (thread / "children").read_text().split()]
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) / 1024


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, runtime_in(Path(folder)) as runtime, ExitStack() as running:
        starts = {name: [cold_start_ms(runtime, name) for _ in range(STARTS)] for name in FIRST_EVENTS}
        functions = {name: running.enter_context(runtime.function(name)) for name in FIRST_EVENTS}
        work(runtime, functions)
        print("| Function | Cold start, median | Slowest | Peak memory | Binary |\n|---|---|---|---|---|")
        for name, function in functions.items():
            size = (runtime.build / name / "bootstrap").stat().st_size / 2**20
            times = f"{statistics.median(starts[name]):.0f} ms | {max(starts[name]):.0f} ms"
            print(f"| `{name.lower()}` | {times} | {peak_megabytes(function):.0f} MB | {size:.0f} MB |")


if __name__ == "__main__":
    main()
