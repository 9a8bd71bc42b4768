"""Moving the clock of clock.c, and waiting for real processes."""

import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def advance(seconds: float) -> None:
    with open(os.environ["CLOCK_OFFSET_FILE"], "r+b", buffering=0) as file:
        offset = int.from_bytes(file.read(8), sys.byteorder) + round(seconds)
        file.seek(0)
        file.write(offset.to_bytes(8, sys.byteorder))


def until(condition: Callable[[], T | None], seconds: float = 60, show: Callable[[], object] = str) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s: {show()}"
        time.sleep(0.2)
    return value
