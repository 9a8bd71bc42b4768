"""Which mails have gone out. One bridge process owns the file."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Ledger:
    def __init__(self, path: str) -> None:
        self._lock = threading.Lock()
        self._sending: set[str] = set()  # In memory, so that a crash leaves the mail to the next attempt.
        self._database = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
        self._database.execute("CREATE TABLE IF NOT EXISTS sent (key TEXT PRIMARY KEY)")

    @contextmanager
    def claim(self, key: str) -> Iterator[bool]:
        """Gives whether the caller is the only one at work on this mail."""
        with self._lock:
            is_first = key not in self._sending
            self._sending.add(key)
        try:
            yield is_first
        finally:
            if is_first:
                with self._lock:
                    self._sending.remove(key)

    def is_sent(self, key: str) -> bool:
        with self._lock:
            return self._database.execute("SELECT 1 FROM sent WHERE key = ?", (key,)).fetchone() is not None

    def mark_sent(self, key: str) -> None:
        with self._lock:
            self._database.execute("INSERT INTO sent VALUES (?)", (key,))
