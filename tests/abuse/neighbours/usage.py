"""What the server uses of the machine. It is sampled, so that a server that dies still leaves figures."""

import asyncio
from contextlib import suppress

from rig import Rig


class Usage:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self.peak_mb = 0
        self.most_threads = 0
        self.most_growth_mb = 0
        self.processor_seconds = 0.0
        self.start_counting()

    def start_counting(self) -> None:
        """Growth and processor time count from now. Memory and threads count from the server's start."""
        self._first_mb = self._rig.data_mb()
        self._first_seconds = self._rig.processor_seconds()
        self.most_growth_mb = 0

    def sample(self) -> None:
        self.most_growth_mb = max(self.most_growth_mb, self._rig.data_mb() - self._first_mb)
        self._sample_process()

    def _sample_process(self) -> None:
        # A process that has ended has no memory figures, and then no files in /proc.
        with suppress(OSError, IndexError):
            self.peak_mb = self._rig.peak_mb()
            self.most_threads = max(self.most_threads, self._rig.threads())
            self.processor_seconds = self._rig.processor_seconds() - self._first_seconds

    async def keep_sampling(self) -> None:
        while True:
            self.sample()
            # More often than the folder, since threads can pile up and end the server in a tenth of a second.
            for _ in range(10):
                await asyncio.sleep(0.025)
                self._sample_process()
