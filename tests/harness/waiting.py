"""Waiting for what another process does."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def until(
    condition: Callable[[], T | None], show: Callable[[], object] = str, seconds: float = 15, pause: float = 0.05
) -> T:
    """Polls for a true value and returns it. `show` adds to the failure's message."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s: {show()}"
        time.sleep(pause)
    return value
