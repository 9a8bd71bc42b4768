"""Native endpoints, events, deliveries and incidents."""

from typing import Any

from harness.waiting import until

from breadth.receiver import DOWN, REFUSE
from breadth.seed.accounts import WORKSPACE, catalogue, customer_ids
from breadth.seed.words import phrase
from breadth.world import World, each

# A refusal starts no cooldown after this many successes in a minute.
SUCCESSES_THAT_EXCUSE = 10


def event(world: World, workspace: str = WORKSPACE, refused: bool = False, **fields: object) -> dict[str, Any]:
    order = world.random.randrange(10**9)
    data = {"order": order, "note": REFUSE if refused else phrase(world.random, 60)}
    return {"type": "invoice.paid", "workspace_id": workspace, "data": data, "tags": [f"order:{order}"], **fields}


def delivery_of(world: World, endpoint: str, event_id: str, status: str) -> str:
    """Waits until it has that status."""
    path = f"/v1/webhook-deliveries?subscription_id={endpoint}&event_id={event_id}"

    def find() -> str | None:
        return next((row["id"] for row in world.customer.get(path) if row["status"] == status), None)

    return until(find, show=lambda: world.customer.get(path), seconds=60, pause=0.002)


def send_one(world: World, endpoint: str, event_type: str, refused: bool) -> str:
    """Ends any cooldown first. Returns the delivery, once it has ended."""
    # Twice, since what the first releases may be refused and start another.
    for _ in range(2):
        world.settle()
        world.customer.patch(f"/v1/webhooks/{endpoint}", {"enabled": True})
    [sent] = world.publish([event(world, refused=refused, type=event_type)])
    delivery = delivery_of(world, endpoint, sent, "failed" if refused else "delivered")
    # The endpoint's incident and cooldown are written after the delivery.
    world.settle()
    return delivery


def start_cooldown(world: World, endpoint: str, event_type: str) -> None:
    """A minute passes first, so that no earlier successes excuse the refusal."""
    world.advance(61)
    send_one(world, endpoint, event_type, refused=True)


def begin(world: World) -> None:
    subscribe = world.customer.subscribe
    busy = subscribe(f"{world.receiver}/busy", "invoice.*", "watchlist.triggered", keep_replies=True)
    world.names |= {
        "endpoint": busy["id"],
        "endpoint_secret": busy["secret"],
        "down_endpoint": subscribe(f"{world.receiver}{DOWN}", "invoice.*")["id"],
        "flapping_endpoint": subscribe(f"{world.receiver}/flapping", "link.checked")["id"],
        "spare_endpoint": subscribe(f"{world.receiver}/spare", "news.posted")["id"],
        "first_time": world.time(),
    }
    # The oldest, so that a search which walks back to them passes everything else.
    [rare] = world.publish([event(world, type="invoice.voided", tags=["rare"], dedupe_key="rare")])
    world.names |= {"event": rare, "delivery": delivery_of(world, busy["id"], rare, "delivered")}
    world.names["early_time"] = world.time(milliseconds=1)
    for _ in range(world.count(15)):
        for refused in (True, False):
            send_one(world, world.names["flapping_endpoint"], "link.checked", refused)


def add_traffic(world: World, share: float) -> None:
    world.publish(event(world) for _ in range(SUCCESSES_THAT_EXCUSE))
    world.settle()
    count = round(world.count(2400) * share)
    world.publish(event(world, refused=world.random.random() < 0.1) for _ in range(count))
    world.publish(event(world, mode="test") for _ in range(count // 10))
    world.publish(event(world, type="amber.kind_0", tags=["unwanted"]) for _ in range(count // 10))
    world.publish(event(world, workspace) for workspace in world.random.choices(customer_ids(world), k=count // 2))


def finish(world: World) -> None:
    """The crowd of endpoints comes after most events, each of which would be held against all of it."""

    def add(event_type: str) -> str:
        return str(world.customer.subscribe(f"{world.receiver}/{event_type}", event_type, "news.posted")["id"])

    world.settle()
    current = [name for number, name in enumerate(catalogue(world)) if number % 10 != 1]
    crowd = each(add, world.random.choices(current, k=world.count(120)))
    [world.names["event_for_all"]] = world.publish([event(world, type="news.posted")])
    world.settle()
    for endpoint in crowd[::10]:
        assert world.customer.call("DELETE", f"/v1/webhooks/{endpoint}").status == 204
    world.names["refused_delivery"] = send_one(world, world.names["endpoint"], "invoice.paid", refused=True)
    send_one(world, world.names["endpoint"], "invoice.paid", refused=False)
    replay = {"event_ids": [world.names["event"]], "confirm": True}
    job = world.customer.post(f"/v1/webhooks/{world.names['endpoint']}/replay", replay)
    world.names["job"] = job["job_id"]
    recovery = {"since": world.time(minutes=-1), "include": ["missed"], "confirm": True}
    job = world.customer.post(f"/v1/webhooks/{world.names['endpoint']}/recover", recovery)
    world.names["recovery_job"] = job["job_id"]
