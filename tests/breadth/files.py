"""Files for the commands. They are as large at both sizes, so that only the state differs."""

import json
import subprocess
from pathlib import Path

from breadth.seed import land, traffic
from breadth.world import World

ROWS = 20


def new_path(world: World) -> Path:
    return world.folder / world.unique()


def stopped_data(world: World) -> Path:
    copy = world.folder / "stopped"
    return copy if copy.exists() else world.back_up(copy.name)


def data_with_old_keys(world: World) -> Path:
    subprocess.run([world.binary, "rotate-keyring", "--data", world.data], check=True, capture_output=True)
    world.advance(25 * 3600)
    return world.data


def types_file(world: World) -> Path:
    return _write(world, ".json", json.dumps({"event_types": {"applied.once": {"audience": "workspace"}}}))


def events_file(world: World) -> Path:
    return _write(world, ".jsonl", "\n".join(json.dumps(traffic.event(world)) for _ in range(ROWS)))


def parcels_file(world: World) -> Path:
    features = [
        {
            "type": "Feature",
            "geometry": land.parcel_shape(number),
            "properties": {"parcel_id": land.parcel_id(number), "zone": world.unique()},
        }
        for number in range(1, ROWS)
    ]
    return _write(world, ".geojson", json.dumps({"type": "FeatureCollection", "features": features}))


def offers_file(world: World) -> Path:
    rows = [f"product-{number},{world.random.randint(900, 2000)},EUR" for number in range(ROWS)]
    return _write(world, ".csv", "\n".join(["sku,price,currency", *rows]))


def watchlists_csv(world: World) -> str:
    rows = [f"product-{number},5,{world.unique()}" for number in range(3)]
    return "\n".join(["Product,Target price,Label", *rows])


def watchlists_file(world: World) -> Path:
    return _write(world, ".csv", watchlists_csv(world))


def _write(world: World, suffix: str, text: str) -> Path:
    path = new_path(world).with_suffix(suffix)
    path.write_text(text)
    return path
