"""Timing a case at both sizes, and judging its growth."""

from dataclasses import dataclass
from statistics import median

from breadth.case import Case, Sample
from breadth.work import works_through
from breadth.world import World

GROWTH = 10
# Time may grow this much more than the answer does. Deeper trees and colder caches explain that much.
TOLERANCE = 2
# What looks bad gets this many more rounds of timings before it is believed.
SECOND_LOOKS = 2
# A round ends early once it has taken this long.
ROUND_SECONDS = 4


@dataclass
class Result:
    case: Case
    # For each size, the small one first.
    samples: list[list[Sample]]

    @property
    def seconds(self) -> list[float]:
        return [median(sample.seconds for sample in size) for size in self.samples]

    @property
    def answer_bytes(self) -> list[float]:
        return [median(sample.answer_bytes for sample in size) for size in self.samples]

    @property
    def fair_growth(self) -> float:
        small, large = self.answer_bytes
        work: int = GROWTH ** len(works_through(self.case.name))
        return work if work > 1 else max(1, large / max(1, small))

    @property
    def excess(self) -> float:
        """How many times faster than the answer the time has grown."""
        small, large = self.seconds
        return large / small / self.fair_growth

    @property
    def outgrows(self) -> bool:
        """Noise only adds time, so the best timings must show it as well as the medians."""
        best = [min(sample.seconds for sample in size) for size in self.samples]
        return all(
            large > max(small * self.fair_growth * TOLERANCE, small * self.fair_growth + self.case.floor_seconds)
            for small, large in (self.seconds, best)
        )


def measure(case: Case, worlds: list[World], repeats: int) -> Result:
    result = Result(case, [[] for _ in worlds])
    _take_round(result, worlds, repeats)
    for _ in range(SECOND_LOOKS):
        if len(worlds) > 1 and result.outgrows:
            _take_round(result, worlds, repeats)
    return result


def _take_round(result: Result, worlds: list[World], repeats: int) -> None:
    spent = 0.0
    for _ in range(repeats):
        # By turns, so that a busy moment of the machine slows both sizes.
        for world, samples in zip(worlds, result.samples, strict=True):
            samples.append(result.case.sample(world))
            spent += samples[-1].seconds
            if result.case.changes_state:
                world.settle()
        if spent > ROUND_SECONDS:
            return
