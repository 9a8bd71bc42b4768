"""What is timed, and the rule that nothing is left out."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from breadth.world import World


@dataclass(frozen=True)
class Sample:
    seconds: float
    answer_bytes: int


@dataclass(frozen=True)
class Case:
    name: str
    # Prepares what it needs, and then times one request. It fails an assertion unless that succeeds.
    sample: Callable[[World], Sample]
    changes_state: bool
    # Below this, a difference between the sizes is taken for noise.
    floor_seconds: float = 0.001
    # Such a case runs last, since the others' state expires.
    moves_clock: bool = False


class Uncovered(Exception):
    """There is no way to make a request for something that exists."""


@dataclass
class Coverage:
    cases: list[Case] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)

    def add(
        self, kind: str, existing: Collection[str], recipes: Iterable[str], cases_of: Callable[[str], list[Case]]
    ) -> None:
        """Takes the cases of everything that exists, and notes what is on one side only."""
        if not existing:
            self.faults.append(f"no {kind} were found")
        self.faults += [f"{name} has a recipe, but does not exist" for name in recipes if name not in existing]
        self.counts[kind] = 0
        for name in existing:
            try:
                self.cases += cases_of(name)
                self.counts[kind] += 1
            except Uncovered as lack:
                self.faults.append(f"{name} is not covered: {lack}")
