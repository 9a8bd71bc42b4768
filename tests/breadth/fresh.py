"""What a request uses up, or needs in a certain state. A recipe's `$name` calls the function, outside the timing."""

import re

from harness.client import Client
from harness.waiting import until

from breadth.seed import accounts, land, prices, svix, traffic
from breadth.world import World


def unique(world: World) -> str:
    return world.unique()


def now(world: World) -> str:
    return world.time()


def a_minute_ago(world: World) -> str:
    """As a form's date field has it."""
    return world.time(minutes=-1)[: len("2000-01-01T00:00")]


def next_week(world: World) -> str:
    return world.time(days=7)


def month(world: World) -> str:
    return world.time()[: len("2000-01")]


def new_workspace(world: World) -> str:
    return str(world.operator.post("/v1/admin/workspaces", {"id": world.unique(), "name": "Short-lived"})["id"])


def new_operator_key(world: World) -> str:
    return str(world.operator.post("/v1/admin/keys", {"scopes": ["read"]})["id"])


def new_workspace_key(world: World) -> str:
    return str(world.operator.post(f"/v1/admin/workspaces/{accounts.WORKSPACE}/keys", {"mode": "live"})["id"])


def test_mode_key(world: World) -> str:
    return accounts.key_of(world, accounts.WORKSPACE, "test")


def link_token(world: World) -> str:
    link = world.operator.post(f"/v1/admin/workspaces/{accounts.WORKSPACE}/portal-links", {})
    return str(link["url"].partition("token=")[2])


def new_type(world: World) -> str:
    name = f"passing.{world.unique()}"
    world.operator.put(f"/v1/admin/event-types/{name}", {"audience": "workspace"})
    return name


def new_event(world: World) -> str:
    [event] = world.publish([traffic.event(world)])
    return event


def new_endpoint(world: World) -> str:
    return str(world.customer.subscribe(f"{world.receiver}/new", "link.checked")["id"])


def failed_delivery(world: World) -> str:
    return traffic.send_one(world, world.names["flapping_endpoint"], "link.checked", refused=True)


def open_incident(world: World) -> str:
    """Of `$flapping_endpoint`."""
    endpoint = world.names["flapping_endpoint"]
    traffic.send_one(world, endpoint, "link.checked", refused=False)
    traffic.start_cooldown(world, endpoint, "link.checked")
    return str(world.customer.get(f"/v1/webhooks/{endpoint}")["incident"]["id"])


def endpoint_with_incident(world: World) -> str:
    open_incident(world)
    return world.names["flapping_endpoint"]


def paused_endpoint(world: World) -> str:
    return str(world.customer.patch(f"/v1/webhooks/{world.names['spare_endpoint']}", {"enabled": False})["id"])


def active_endpoint(world: World) -> str:
    """`$spare_endpoint`, with no rotation pending."""
    path = f"/v1/webhooks/{world.names['spare_endpoint']}"
    endpoint = world.customer.patch(path, {"enabled": True})
    if pending := endpoint["pending_rotation"]:
        world.customer.post(f"{path}/secret-rotation/cancel", {"rotation_id": pending["rotation_id"]})
    return str(endpoint["id"])


def rotation(world: World) -> str:
    """Pending at `$spare_endpoint`."""
    return str(world.customer.post(f"/v1/webhooks/{active_endpoint(world)}/secret-rotation")["rotation_id"])


def new_watch(world: World) -> str:
    return str(world.customer.post("/v1/watches", {"items": [{"key": world.unique()}]})["id"])


def new_watch_with_webhook(world: World) -> str:
    watch = new_watch(world)
    world.customer.put(f"/v1/watches/{watch}/webhook", {"url": f"{world.receiver}/watch"})
    return watch


def new_item(world: World) -> str:
    """Of `$spare_watch`."""
    key = world.unique()
    watch = world.customer.patch(f"/v1/watches/{world.names['spare_watch']}", {"add_items": [{"key": key}]})
    return str(next(item["id"] for item in watch["items"] if item.get("key") == key))


def new_watchlist(world: World) -> str:
    return str(world.customer.post("/v1/watchlists", prices.watchlist())["id"])


def loaded_offers(world: World) -> str:
    """A version of the source `discounter` that is ready to be activated."""
    version = world.unique()
    offers = {"observations": [prices.offer(0, world.random.randint(100, 800))]}
    world.operator.post(f"/v1/admin/sources/discounter/versions/{version}/observations", offers)
    return version


def loaded_records(world: World) -> str:
    """The same for the source `notices`."""
    version = world.unique()
    records = {"records": [land.record(0, version)]}
    world.operator.post(f"/v1/admin/sources/notices/versions/{version}/records", records)
    return version


def unsubscribe_token(world: World) -> str:
    """From the mail of a new watchlist, whose target the next version meets."""
    address = f"{world.unique()}@example.com"
    world.customer.post("/v1/watchlists", prices.watchlist(target_price="5000", channel="email", email=address))
    prices.load(world, "discounter", [prices.offer(0, world.random.randint(100, 800))])
    mailer = Client(world.http, world.names["mailer_key"])

    def find() -> str | None:
        for delivery in mailer.get(f"/v1/webhook-deliveries?subscription_id={world.names['mail_endpoint']}&limit=3"):
            mail = mailer.call("GET", f"/v1/webhook-deliveries/{delivery['id']}/payload").body.decode()
            if f'"{address}"' in mail and (token := re.search(r"unsubscribe\?token=([\w.-]+)", mail)):
                return token[1]
        return None

    return until(find, pause=0.005)


def new_app(world: World) -> str:
    return str(world.svix("POST", "/app", {"name": "Short-lived"})["id"])


def app_token(world: World) -> str:
    return str(world.svix("POST", f"/auth/app-portal-access/{svix.APP}", {})["token"])


def new_svix_endpoint(world: World) -> str:
    return svix.add_endpoint(world, "/new", eventTypes=["link.checked"])


def new_operational_endpoint(world: World) -> str:
    return str(world.svix("POST", "/operational-webhook/endpoint", {"url": f"{world.receiver}/operational"})["id"])


def new_message(world: World) -> str:
    return svix.send(world)


def held_event(world: World) -> str:
    """Its delivery waits for an endpoint that is paused."""
    endpoint = world.names["flapping_endpoint"]
    traffic.start_cooldown(world, endpoint, "link.checked")
    [event] = world.publish([traffic.event(world, type="link.checked")])
    traffic.delivery_of(world, endpoint, event, "pending")
    world.customer.patch(f"/v1/webhooks/{endpoint}", {"enabled": False})
    return event
