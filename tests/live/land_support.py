"""Made-up land, and GeoJSON files of it."""

import json
from typing import Any

GMINA = "1418032"
PARCEL = "141803_2.0001.1"


def square(west: float, south: float = 52, side: float = 0.25) -> dict[str, Any]:
    east, north = west + side, south + side
    return {
        "type": "Polygon",
        "coordinates": [[[west, south], [east, south], [east, north], [west, north], [west, south]]],
    }


BOW_TIE = {"type": "Polygon", "coordinates": [[[21, 52], [22, 53], [22, 52], [21, 53], [21, 52]]]}


def layer(*features: tuple[Any, Any], **members: Any) -> str:
    """From pairs of properties and a geometry."""
    listed = [{"type": "Feature", "properties": properties, "geometry": geometry} for properties, geometry in features]
    return json.dumps({"type": "FeatureCollection", "features": listed, **members})
