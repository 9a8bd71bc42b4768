"""requests past each stated limit, and the costliest within it, eight at once"""

import asyncio
import json
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from raw_receiver import RawReceiver
from report import Report
from rig import EVENT_TYPE, FEED_TYPE, MEGABYTE, MEMORY_CAP_MB, Rig
from wire import LoadClient

AT_ONCE = 8
MAX_MS = 1000
# As much as leaves room for the rest of a request.
ROOM = 4 * MEGABYTE - 1024
INVALID, GEOMETRY, TOO_LARGE = "400 invalid_request", "400 invalid_geometry", "413 payload_too_large"


@dataclass
class Case:
    name: str
    path: str
    body: str
    expected: str
    is_idempotent: bool = False


def repeated(element: str, count: int | None = None) -> str:
    """A JSON array that fills a request, unless it is given a length."""
    return "[" + ",".join([element] * (count or ROOM // (len(element) + 1))) + "]"


def nested(depth: int, core: str = "") -> str:
    return "[" * depth + core + "]" * depth


def star(vertices: int, inner: float = 1) -> str:
    """A circle, or with a small `inner` a star whose edges' bounds all overlap."""
    angles = ((number * math.tau / vertices, inner if number % 2 else 1) for number in range(vertices))
    ring = [[round(19 + size * math.cos(at), 9), round(52 + size * math.sin(at), 9)] for at, size in angles]
    return json.dumps({"type": "Polygon", "coordinates": [ring]})


def event(data: str) -> str:
    return f'{{"type":"{EVENT_TYPE}","workspace_id":"acme","data":{data}}}'


def publishing() -> Iterator[Case]:
    def subject(field: str, value: str) -> str:
        return f'{{"type":"{FEED_TYPE}","data":1,"subject":{{"{field}":{value}}}}}'

    path = "/v1/admin/events"
    yield Case("body of 4 MiB", path, event("1").ljust(4 * MEGABYTE), "202")
    yield Case("body of 4 MiB and a byte", path, event("1").ljust(4 * MEGABYTE + 1), TOO_LARGE)
    yield Case("body of 8 MiB", path, event("1").ljust(8 * MEGABYTE), TOO_LARGE)
    yield Case("data of 1 MiB", path, event(json.dumps("x" * (MEGABYTE - 2))), "202")
    yield Case("data of 1 MiB and a byte", path, event(json.dumps("x" * (MEGABYTE - 1))), TOO_LARGE)
    yield Case("nesting of 120", path, event(nested(119)), "202")
    yield Case("nesting of 121", path, event(nested(120)), INVALID)
    yield Case("nesting of 2,000,000", path, event(nested(2_000_000)), INVALID)
    yield Case("4 MiB of zeros, with an Idempotency-Key", path, event(repeated("0")), TOO_LARGE, True)
    yield Case("the same, nested 120 deep", path, event(nested(118, repeated("0"))), TOO_LARGE, True)
    yield Case("batch of 101", f"{path}/batch", f'{{"events":{repeated(event("1"), 101)}}}', INVALID)
    yield Case("batch that fills a request", f"{path}/batch", f'{{"events":{repeated("{}")}}}', INVALID)
    yield Case("subject of 10,001 ids", path, subject("keys", json.dumps(list(map(str, range(10_001))))), INVALID)
    yield Case("subject that fills a request", path, subject("gmina_teryts", repeated('{"":0}')), INVALID)
    observations = f'{{"observations":{repeated("""{"canonical_product_id":"a","price":1,"currency":"EUR"}""")}}}'
    yield Case("observations that fill a request", "/v1/admin/sources/a/versions/1/observations", observations, INVALID)


def watching() -> Iterator[Case]:
    def items(text: str) -> str:
        return f'{{"items":{text}}}'

    def polygon(text: str) -> str:
        return items(f'[{{"polygon":{text}}}]')

    def keys(count: int) -> str:
        return items(json.dumps([{"key": str(number)} for number in range(count)]))

    path = "/v1/watches"
    yield Case("20,000 vertices", path, polygon(star(20_000)), "201")
    yield Case("20,000 vertices in a star", path, polygon(star(20_000, 0.001)), "201")
    yield Case("20,001 vertices", path, polygon(star(20_001)), GEOMETRY)
    yield Case("vertices that fill a request", path, polygon(f'{{"coordinates":[{repeated("[1,1]")}]}}'), GEOMETRY)
    feature = f'{{"type":"Feature","geometry":null,"properties":{{"a":{repeated("""{"":0}""")}}}}}'
    yield Case("a Feature whose properties fill a request", path, polygon(feature), GEOMETRY)
    yield Case("1,000 items", path, keys(1000), "201")
    yield Case("1,001 items", path, keys(1001), INVALID)
    yield Case("items that fill a request", path, items(repeated("{}")), INVALID)
    yield Case("a code that fills a request", path, items(f'[{{"gmina_teryt":{repeated("""{"":0}""")}}}]'), INVALID)


def subscribing(url: str) -> Iterator[Case]:
    def case(name: str, expected: str = INVALID, **fields: object) -> Case:
        return Case(name, "/v1/webhooks", json.dumps({"url": url, "events": ["*"], **fields}), expected)

    yield case("filter of 1,024 characters", "201", filter=f"event.type == '{'a' * 1008}'")
    yield case("filter of 1,025 characters", filter=f"event.type == '{'a' * 1009}'")
    yield case("filter of 4 MiB", filter="(" * ROOM)
    yield case("filter of 500 brackets", filter="(" * 500 + "true" + ")" * 500)
    yield case("filter of 500 brackets behind a comment", filter="//'\n" + "(" * 500 + "true" + ")" * 500)
    yield case("filter with loops in loops", "201", filter="event.data.all(a, event.data.all(b, a == b))")
    yield case("filter with a huge pattern", filter="event.type.matches('((a{999}){999}){999}')")
    yield case("200,000 headers", headers={f"h{number}": "" for number in range(200_000)})
    yield case("800,000 event names", events=["a"] * 800_000)
    yield case("URL of 2,049 bytes", "400 invalid_url", url=url.ljust(2049, "a"))
    yield case("URL that is too long once encoded", "400 invalid_url", url=url + "ż" * 400)


async def run(rig: Rig, report: Report) -> None:
    await rig.start()
    api = LoadClient(rig.workspace("acme"))
    receiver = await RawReceiver().start()
    peak = 0
    for number, case in enumerate([*publishing(), *watching(), *subscribing(receiver.url)]):
        await rig.settle()
        client = rig.operator if case.path.startswith("/v1/admin") else api
        body = case.body.encode()
        keys = ([f"Idempotency-Key: {number}-{copy}"] if case.is_idempotent else [] for copy in range(AT_ONCE))
        started = time.monotonic()
        try:
            replies = await asyncio.gather(*(client.call("POST", case.path, body, *key) for key in keys))
            answers = {f"{reply.status} {reply.json.get('code', '')}".strip() for reply in replies}
            peak = max(peak, rig.peak_mb())
        except (OSError, EOFError):
            answers = {"no answer"}
            rig.kill()
            await rig.start()
            api = LoadClient(rig.server.client("acme"))
        if answers != {case.expected}:
            report.equal(case.name, answers, {case.expected})
        else:
            report.at_most(f"{case.name}: {case.expected}", (time.monotonic() - started) * 1000, MAX_MS, "ms")
    report.at_most("peak memory", peak, MEMORY_CAP_MB, "MB")
