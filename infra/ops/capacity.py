"""How much of an account's Lambda concurrency a stack can use at once, and which parameters fit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

Sizes = Mapping[str, int]

RESERVATION = "AdminReservedConcurrency"
OPERATOR_RATE = "OperatorRequestsPerSecond"
CUSTOMER_RATE = "CustomerRequestsPerSecond"
TRIGGER_CAPS = ("SenderConcurrency", "SlowSenderConcurrency", "WorkerConcurrency")

# AWS refuses a reservation that leaves less than this to the functions without one.
MUST_STAY_UNRESERVED = 100
# Lambda admits ten requests a second for each execution, which also suits requests of up to 100 ms.
REQUESTS_PER_EXECUTION = 10
# The stream has a shard for each partition of the table.
NEW_TABLE_SHARDS = 4
WRITE_UNITS_PER_SHARD = 1000

# What a step down takes off, and where it stops.
STEP_AND_LEAST = {
    **dict.fromkeys(TRIGGER_CAPS, (1, 2)),
    **dict.fromkeys(("DispatchersPerShard", RESERVATION), (1, 1)),
    **dict.fromkeys((CUSTOMER_RATE, OPERATOR_RATE), (REQUESTS_PER_EXECUTION, REQUESTS_PER_EXECUTION)),
}
PARAMETERS = (*STEP_AND_LEAST, "WarmWriteUnits")


@dataclass(frozen=True)
class Use:
    what: str
    executions: int
    parameter: str | None = None


def executions_for(requests_per_second: int) -> int:
    return math.ceil(requests_per_second / REQUESTS_PER_EXECUTION)


def uses(sizes: Sizes) -> list[Use]:
    shards = max(NEW_TABLE_SHARDS, sizes["WarmWriteUnits"] // WRITE_UNITS_PER_SHARD)
    reserved = Use("reserved for the operator", sizes[RESERVATION], RESERVATION)
    unreserved = Use("the operator's requests", executions_for(sizes[OPERATOR_RATE]), OPERATOR_RATE)
    return [
        Use("senders", sizes["SenderConcurrency"], "SenderConcurrency"),
        Use("slow senders", sizes["SlowSenderConcurrency"], "SlowSenderConcurrency"),
        Use("workers", sizes["WorkerConcurrency"], "WorkerConcurrency"),
        Use("the repair job", 1),
        Use(f"dispatchers, on {shards} shards", shards * sizes["DispatchersPerShard"], "DispatchersPerShard"),
        Use("customers' requests", executions_for(sizes[CUSTOMER_RATE]), CUSTOMER_RATE),
        reserved if sizes[RESERVATION] else unreserved,
    ]


def needed(sizes: Sizes) -> int:
    return sum(use.executions for use in uses(sizes))


def most_reservable(available: int) -> int:
    """`available` is the quota, less what functions outside the stack have reserved."""
    return max(0, available - MUST_STAY_UNRESERVED)


def fits(sizes: Sizes, available: int) -> bool:
    return needed(sizes) <= available and sizes[RESERVATION] <= most_reservable(available)


def shrunk(sizes: Sizes, defaults: Sizes, available: int) -> dict[str, int]:
    """Sizes that fit, or else the least there are. Whatever is largest beside its default gives way first."""
    usual = {**defaults, RESERVATION: executions_for(defaults[OPERATOR_RATE])}
    result = {**sizes, RESERVATION: min(sizes[RESERVATION], most_reservable(available))}
    in_use = [use.parameter for use in uses(result) if use.parameter]
    while not fits(result, available) and (
        spare := [name for name in in_use if result[name] > STEP_AND_LEAST[name][1]]
    ):
        name = max(spare, key=lambda name: result[name] / usual[name])
        step, least = STEP_AND_LEAST[name]
        result[name] = max(least, result[name] - step)
    return result
