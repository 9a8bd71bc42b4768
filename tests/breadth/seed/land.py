"""Places, watches, the feed's history, and a source of records."""

from typing import Any

from breadth.seed.words import phrase
from breadth.world import World, batches, each

FEED_TYPE = "plan.changed"
RARE_FEED_TYPE = "flood.changed"
PARCELS_IN_A_MUNICIPALITY = 100
MOST_ITEMS = 900


def square(west: float, south: float, side: float) -> dict[str, Any]:
    corners = [(0, 0), (side, 0), (side, side), (0, side), (0, 0)]
    return {"type": "Polygon", "coordinates": [[[round(west + x, 7), round(south + y, 7)] for x, y in corners]]}


def municipality_id(number: int) -> str:
    return f"14{number // 90 + 1:02}{number % 90 + 1:02}_2"


def parcel_id(number: int) -> str:
    municipality, parcel = divmod(number, PARCELS_IN_A_MUNICIPALITY)
    return f"{municipality_id(municipality)}.0001.{parcel + 1}"


def parcel_shape(number: int) -> dict[str, Any]:
    municipality, parcel = divmod(number, PARCELS_IN_A_MUNICIPALITY)
    west, south = _corner(municipality)
    return square(west + parcel % 10 * 0.01, south + parcel // 10 * 0.01, 0.002)


def record(number: int, status: str) -> dict[str, Any]:
    return {"id": str(number), "subject": {"keys": [f"company:{number}"]}, "data": {"status": status}}


def _corner(municipality: int) -> tuple[float, float]:
    return 15 + municipality % 40 * 0.1, 50 + municipality // 40 * 0.1


def _parcel_count(world: World) -> int:
    return world.count(20) * PARCELS_IN_A_MUNICIPALITY


def _item(world: World) -> dict[str, Any]:
    parcel = world.random.randrange(1, _parcel_count(world))
    forms: list[dict[str, Any]] = [
        {"parcel_id": parcel_id(parcel)},
        {"polygon": parcel_shape(parcel)},
        {"key": f"case:{world.unique()}"},
    ]
    return world.random.choice(forms) | {"label": phrase(world.random)}


def _feed_event(world: World, parcel: int, label: str, event_type: str = FEED_TYPE) -> dict[str, Any]:
    subject = {"parcel_ids": [parcel_id(parcel)], "geometry": parcel_shape(parcel), "keys": [f"plot:{parcel}"]}
    return {"type": event_type, "subject": subject | {"label": label}, "data": {"note": phrase(world.random, 30)}}


def begin(world: World) -> None:
    for name in (FEED_TYPE, RARE_FEED_TYPE, "company.changed"):
        world.operator.put(f"/v1/admin/event-types/{name}", {"audience": "feed"})
    places = [
        {
            "gmina_teryt": municipality_id(number),
            "name": phrase(world.random),
            "geometry": square(*_corner(number), 0.1),
        }
        for number in range(world.count(20))
    ]
    places += [{"parcel_id": parcel_id(n), "geometry": parcel_shape(n)} for n in range(_parcel_count(world))]
    for batch in batches(places, 1000):
        world.operator.post("/v1/admin/places", {"places": batch})
    _add_watches(world)
    _add_records(world)
    [rare] = world.publish(
        [_feed_event(world, 0, "zeppelin hangar", RARE_FEED_TYPE) | {"occurred_at": "2020-01-01T00:00:00Z"}]
    )
    world.names |= {"feed_event": rare, "feed_type": FEED_TYPE, "rare_feed_type": RARE_FEED_TYPE}
    world.names |= {"parcel": parcel_id(0), "municipality": municipality_id(0)}


def _add_watches(world: World) -> None:
    def add(items: list[dict[str, Any]]) -> str:
        watch = world.customer.post("/v1/watches", {"name": items[-1]["label"], "items": items})["id"]
        world.customer.put(f"/v1/watches/{watch}/webhook", {"url": f"{world.receiver}/watch"})
        return str(watch)

    busy = {"parcel_id": parcel_id(0), "label": "The busy parcel"}
    world.names["watch"] = add([busy])
    world.names["large_watch"] = add([busy, *(_item(world) for _ in range(min(MOST_ITEMS, world.count(90))))])
    world.names["spare_watch"] = add([_item(world)])
    each(add, [[_item(world) for _ in range(world.random.randint(1, 6))] for _ in range(world.count(120))])


def _add_records(world: World) -> None:
    for version, changed_share in (("first", 0), ("second", 0.02)):
        path = f"/v1/admin/sources/register/versions/{version}"
        statuses = ["closed" if world.random.random() < changed_share else "open" for _ in range(world.count(1000))]
        for batch in batches((record(*numbered) for numbered in enumerate(statuses)), 1000):
            world.operator.post(f"{path}/records", {"records": batch})
        world.operator.post(f"{path}/activate", {"type": "company.changed", "expires_at": world.time(days=20)})


def add_traffic(world: World, share: float) -> None:
    random = world.random
    count = round(world.count(2400) * share)
    parcels = [0 if random.random() < 0.1 else random.randrange(_parcel_count(world)) for _ in range(count)]
    world.publish(_feed_event(world, parcel, phrase(random)) for parcel in parcels)


def finish(world: World) -> None:
    world.names["watch_webhook"] = world.customer.get(f"/v1/watches/{world.names['watch']}/webhook")["id"]
