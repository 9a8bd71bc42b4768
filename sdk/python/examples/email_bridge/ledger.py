"""Which mails have gone out. One bridge process owns the file."""

import sqlite3
import threading
from typing import Literal

# `unknown`: the SMTP server may have taken the mail, but its answer was never seen.
State = Literal["sending", "sent", "unknown"]


class Ledger:
    def __init__(self, path: str) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect(path, check_same_thread=False)
        self._write("CREATE TABLE IF NOT EXISTS mail (key TEXT PRIMARY KEY, state TEXT NOT NULL)")
        self._write("UPDATE mail SET state = 'unknown' WHERE state = 'sending'")

    def state(self, key: str) -> State | None:
        with self._lock:
            row = self._database.execute("SELECT state FROM mail WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def claim(self, key: str) -> bool:
        """Whether the caller is the one who may send this mail."""
        return self._write("INSERT OR IGNORE INTO mail VALUES (?, 'sending')", key) == 1

    def settle(self, key: str, state: State) -> None:
        self._write("UPDATE mail SET state = ? WHERE key = ?", state, key)

    def release(self, key: str) -> None:
        self._write("DELETE FROM mail WHERE key = ?", key)

    def _write(self, statement: str, *values: str) -> int:
        with self._lock, self._database:
            return self._database.execute(statement, values).rowcount
