"""Moving the clock of clock.c, and waiting for the emulators."""

import os
import sys
from functools import partial

from harness import waiting

# The emulators are slow, and each poll slows them further.
WAIT_SECONDS = 60
REQUEST_SECONDS = 180
until = partial(waiting.until, seconds=WAIT_SECONDS, pause=0.2)


def advance(seconds: float) -> None:
    with open(os.environ["CLOCK_OFFSET_FILE"], "r+b", buffering=0) as file:
        offset = int.from_bytes(file.read(8), sys.byteorder) + round(seconds)
        file.seek(0)
        file.write(offset.to_bytes(8, sys.byteorder))
