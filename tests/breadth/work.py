"""The cases whose work is more than their answer shows. These may grow as the state does, but no faster."""

import re

# What each works through, and patterns for the whole names of the cases.
WORKS_THROUGH = {
    "what it counts": [r"POST /v1/events/count .*", r"watchpost events count"],
    "every secret": [r"watchpost (rotate-keyring|drop-old-keys|reseal)"],
    "everything that waits": [r"watchpost repair"],
}


def works_through(name: str) -> str:
    reasons = (reason for reason, patterns in WORKS_THROUGH.items() if any(re.fullmatch(it, name) for it in patterns))
    return next(reasons, "")


def unused_patterns(names: list[str]) -> list[str]:
    patterns = (pattern for patterns in WORKS_THROUGH.values() for pattern in patterns)
    return [pattern for pattern in patterns if not any(re.fullmatch(pattern, name) for name in names)]
