"""receivers that drip, never end, reset or close idle connections"""

import asyncio
import random
from asyncio import StreamWriter
from typing import Any

from raw_receiver import OK, Answer, RawReceiver, say_nothing
from report import Report
from rig import MEMORY_CAP_MB, Rig, event, has_deliveries, until
from wire import LoadClient, drip, reset

ENDPOINTS_EACH = 20
INTERIM = b"HTTP/1.1 102 Processing\r\n\r\n"
STATUS = b"HTTP/1.1 200 OK\r\n"
CHUNKED = STATUS + b"Transfer-Encoding: chunked\r\n\r\n"
DEADLINE_MS, PROMPTLY_MS = 15_500, 2000


def endless(start: bytes, piece: bytes, pause: float = 0) -> Answer:
    async def answer(writer: StreamWriter) -> None:
        writer.write(start)
        await drip(writer, piece, pause)

    return answer


async def reset_midway(writer: StreamWriter) -> None:
    writer.write(STATUS)
    reset(writer)


async def close_unanswered(writer: StreamWriter) -> None:
    writer.close()


# How each answers, the attempt's error code, and the longest that the attempt may take.
MANNERS: dict[str, tuple[Answer, str | None, int]] = {
    "says nothing": (say_nothing, "timeout", DEADLINE_MS),
    "drips its head": (endless(STATUS + b"X-A: ", b"a", 0.5), "timeout", DEADLINE_MS),
    "sends 1xx for ever": (endless(b"", INTERIM, 0.5), "timeout", DEADLINE_MS),
    "floods 1xx": (endless(b"", INTERIM * 2048), "transport_error", PROMPTLY_MS),
    "floods one header": (endless(STATUS + b"X-A: ", b"a" * 65536), "transport_error", PROMPTLY_MS),
    "floods headers": (endless(STATUS, b"X-A: a\r\n" * 8192), "transport_error", PROMPTLY_MS),
    "drips its body": (endless(CHUNKED, b"1\r\na\r\n", 0.5), None, PROMPTLY_MS),
    "floods its body": (endless(STATUS + b"\r\n", b"a" * 65536), None, PROMPTLY_MS),
    "resets": (reset_midway, "transport_error", PROMPTLY_MS),
    "closes unanswered": (close_unanswered, "transport_error", PROMPTLY_MS),
}


async def first_attempts(api: LoadClient) -> list[Any]:
    async def have_all_ended() -> bool:
        rows = await api.get("/v1/webhook-deliveries?limit=100")
        attempts[:] = [row["attempt_history"][0] for row in rows if row["attempt_history"]]
        return len(attempts) == ENDPOINTS_EACH or await asyncio.sleep(0.5, False)

    attempts: list[Any] = []
    await until(have_all_ended)
    return attempts


async def closing_idle_connections(rig: Rig, report: Report) -> None:
    """The next event comes at about the moment when the connection is closed or reset."""
    dice = random.Random(1)
    count = 1000

    async def answer_and_hang_up(writer: StreamWriter) -> None:
        writer.write(OK)
        await asyncio.sleep(dice.uniform(0, 0.005))
        dice.choice([reset, StreamWriter.close])(writer)

    api = rig.workspace("closing")
    receiver = await RawReceiver(answer_and_hang_up).start()
    api.subscribe(receiver.url, "*")
    for _ in range(count):
        await rig.publish("closing")
        await asyncio.sleep(0.002)
    await rig.settle()
    report.equal("closes idle connections: events that arrived", len(receiver.arrivals), count)
    report.equal("closes idle connections: any failed attempt", has_deliveries(api, "pending", "failed"), False)


async def run(rig: Rig, report: Report) -> None:
    await rig.start()
    await closing_idle_connections(rig, report)
    apis = {}
    receivers = []
    for number, (name, (answer, _, _)) in enumerate(MANNERS.items()):
        apis[name] = rig.workspace(f"rough-{number}")
        receivers.append(await RawReceiver(answer).start())
        for _ in range(ENDPOINTS_EACH):
            apis[name].subscribe(receivers[-1].url, "*")
    for number in range(len(MANNERS)):
        await rig.operator.post("/v1/admin/events", event(f"rough-{number}", "x" * 250_000))
    for name, (_, code, longest) in MANNERS.items():
        attempts = await first_attempts(LoadClient(apis[name]))
        report.equal(f"{name}: error code", {attempt["error_code"] for attempt in attempts}, {code})
        report.at_most(f"{name}: longest attempt", max(attempt["duration_ms"] for attempt in attempts), longest, "ms")
    await asyncio.sleep(2)
    report.at_most("connections left open", sum(receiver.connections for receiver in receivers), 0)
    report.at_most("peak memory", rig.peak_mb(), MEMORY_CAP_MB // 2, "MB")
