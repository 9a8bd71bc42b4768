"""The file that `watchpost export` writes: a head, a line for each row, and an end that vouches for both."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from refusal import Refusal

FORMAT = 1
LONGEST_HEAD = 1024 * 1024


class ExportFile:
    def __init__(self, path: Path) -> None:
        """Reads all of it, so that one which was cut short or damaged on its way is refused before a row is loaded."""
        self.path = path
        with path.open("rb") as file:
            last = file.readline(LONGEST_HEAD)
            head = parse(last)
            if head.get("watchpost_export") != FORMAT:
                raise Refusal(f"{path} was not written by this release's `watchpost export`")
            self.start = file.tell()
            digest, length = hashlib.sha256(), 0
            for line in file:
                digest.update(last)
                length += len(last)
                last = line
        self.end = length
        self.sha256 = digest.hexdigest()
        if parse(last).get("sha256") != self.sha256:
            raise Refusal(f"{path} is cut short or damaged; copy or export it again")
        self.row_count = int(parse(last)["rows"])
        self.keyring = str(head["keyring"])

    def parts(self, count: int) -> list[range]:
        """Ranges of bytes that each hold whole rows, and together all."""
        edges = []
        with self.path.open("rb") as file:
            for number in range(count + 1):
                file.seek(self.start + (self.end - self.start) * number // count - 1)
                file.readline()
                edges.append(file.tell())
        return [range(edges[number], edges[number + 1]) for number in range(count)]

    def rows(self, part: range) -> Iterator[tuple[dict[str, Any], int]]:
        """Each with the place of the next."""
        with self.path.open("rb") as file:
            file.seek(part.start)
            while file.tell() < part.stop:
                yield json.loads(file.readline()), file.tell()


def parse(line: bytes) -> dict[str, Any]:
    """Empty unless it is a JSON object."""
    try:
        return dict(json.loads(line))
    except (TypeError, ValueError):
        return {}
