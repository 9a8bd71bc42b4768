"""Shapes that miss each other, though their bounding boxes cannot show it."""

import math
from collections.abc import Iterable

from harness.client import Json

MOST_VERTICES = 20_000
WEST, SOUTH = 19, 52
# The disc lies below every comb's teeth, and within the box of each tooth.
CENTRE = (WEST + 0.8, SOUTH + 0.2)
RADIUS = 0.1
# Within the disc's box, and outside the disc.
BESIDE_THE_DISC = (CENTRE[0] + 0.9 * RADIUS, CENTRE[1] + 0.9 * RADIUS)


def _polygon(ring: Iterable[tuple[float, float]]) -> Json:
    return {"type": "Polygon", "coordinates": [[[round(x, 7), round(y, 7)] for x, y in ring]]}


def disc(vertices: int = MOST_VERTICES, radius: float = RADIUS) -> Json:
    angles = (number * math.tau / vertices for number in range(vertices))
    return _polygon((CENTRE[0] + radius * math.cos(at), CENTRE[1] + radius * math.sin(at)) for at in angles)


def comb(vertices: int = MOST_VERTICES, shift: float = 0) -> Json:
    """Its spine is 0.1° long, and its teeth reach 1° to the north-east. `shift` moves it east."""
    west = WEST + shift
    zigzag = vertices - 2
    teeth = [(west + 0.1 * number / zigzag + number % 2, SOUTH + number % 2) for number in range(zigzag)]
    return _polygon([*teeth, (west + 0.1, SOUTH - 0.01), (west, SOUTH - 0.01)])
