"""Applications, endpoints, messages, attempts and tasks of Svix's API. `$app` gets the most."""

from typing import Any

from harness.waiting import until

from breadth.receiver import DOWN, REFUSE
from breadth.seed.accounts import key_of
from breadth.seed.traffic import event
from breadth.seed.words import WORDS, phrase
from breadth.world import UNLIMITED, World, each

APP = "globex"


def add_endpoint(world: World, path: str, app: str = APP, **fields: object) -> str:
    return str(world.svix("POST", f"/app/{app}/endpoint", {"url": world.receiver + path, **fields})["id"])


def send(world: World, refused: bool = False, app: str = APP, **fields: object) -> str:
    message = {"eventType": "invoice.paid", "payload": {"note": REFUSE if refused else "paid"}, **fields}
    return str(world.svix("POST", f"/app/{app}/msg", message)["id"])


def attempt_of(world: World, message: str) -> str:
    path = f"/app/{APP}/msg/{message}/endpoint/{world.names['svix_endpoint']}/attempt"
    return str(until(lambda: world.svix("GET", path)["data"], seconds=60, pause=0.002)[0]["id"])


def begin(world: World) -> None:
    def add_application(application: tuple[str, str]) -> None:
        uid, name = application
        world.svix("POST", "/app", {"uid": uid, "name": name})
        add_endpoint(world, f"/{uid}", uid)
        send(world, app=uid)

    each(add_application, [(f"tenant-{number}", phrase(world.random)) for number in range(world.count(100))])
    app = world.svix("POST", "/app", {"uid": APP, "name": "Globex"})
    world.operator.patch(f"/v1/admin/workspaces/{app['id']}", {"plan": UNLIMITED})
    invoices = ["invoice.paid", "invoice.voided"]
    world.names |= {
        "app": APP,
        "app_key": key_of(world, APP),
        "svix_endpoint": add_endpoint(world, "/busy", eventTypes=invoices),
        "svix_down_endpoint": add_endpoint(world, DOWN, eventTypes=invoices),
        "svix_spare_endpoint": add_endpoint(world, "/spare", eventTypes=["news.posted"]),
    }
    rare = send(world, eventType="invoice.voided", tags=["rare"], channels=["rare"])
    world.names |= {"message": rare, "attempt": attempt_of(world, rare)}


def add_traffic(world: World, share: float) -> None:
    count = round(world.count(2400) * share)
    random = world.random
    messages: list[dict[str, Any]] = [
        {"refused": random.random() < 0.2, "channels": [random.choice(WORDS)], "eventId": world.unique()}
        for _ in range(count // 6 + 1)
    ]
    each(lambda fields: send(world, **fields), messages)
    # Native events are messages too, and can be sent in batches.
    world.publish(event(world, APP) for _ in range(count - len(messages)))


def finish(world: World) -> None:
    world.settle()
    endpoint = f"/app/{APP}/endpoint/{world.names['svix_endpoint']}"
    for _ in range(world.count(60)):
        task = world.svix("POST", f"{endpoint}/bulk-replay", {"since": world.time(), "tag": "nothing"})
    world.names["task"] = task["id"]
    each(lambda _: add_endpoint(world, "/crowd", eventTypes=["news.posted"]), range(world.count(120)))
    world.names["broadcast"] = send(world, eventType="news.posted")
    operational = {"url": f"{world.receiver}/operational", "filterTypes": ["endpoint.disabled"]}
    added = each(lambda _: world.svix("POST", "/operational-webhook/endpoint", operational), range(world.count(10)))
    world.names["operational_endpoint"] = added[0]["id"]
    listed = world.operator.call("GET", "/v1/webhooks?limit=1", headers={"Watchpost-Workspace": APP}).result
    world.names["app_endpoint"] = listed[0]["id"]
