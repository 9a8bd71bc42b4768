"""Settings, event types, workspaces and keys. One workspace, `$workspace`, gets the most of everything."""

from harness.client import Client

from breadth.receiver import DOWN
from breadth.seed.words import WORDS, phrase
from breadth.world import UNLIMITED, World, each

WORKSPACE = "acme"
# One pixel.
LOGO = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
ORDER_SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}, "note": {"type": "string"}}}


def customer_ids(world: World) -> list[str]:
    return [f"customer-{number}" for number in range(world.count(200))]


def catalogue(world: World) -> list[str]:
    return [f"{WORDS[number % len(WORDS)]}.kind_{number}" for number in range(world.count(120))]


def key_of(world: World, workspace: str, mode: str = "live") -> str:
    return str(world.operator.post(f"/v1/admin/workspaces/{workspace}/keys", {"mode": mode})["key"])


def begin(world: World) -> None:
    # One of the commands replaces the first key.
    world.operator = Client(world.http, world.operator.post("/v1/admin/keys", {"scopes": ["admin"]})["key"])
    settings = {"keep_private_replies": True, "stripe_prices": {"price_pro": {"watch_item_limit": 500}}}
    world.operator.patch(
        "/v1/admin/settings", settings | {"portal": {"name": "Acme", "accent": "#0a7d55", "logo": LOGO}}
    )
    _add_types(world)
    world.operator.post("/v1/admin/workspaces", {"id": WORKSPACE, "name": "Acme Zeppelins", "plan": UNLIMITED})
    world.operator.patch("/v1/admin/workspaces/operator", {"plan": UNLIMITED})
    world.customer = Client(world.http, key_of(world, WORKSPACE))
    world.names |= {"workspace": WORKSPACE, "customer_key": world.customer.key, "operator_key": world.operator.key}
    _add_customers(world)
    keys = range(world.count(100))
    each(lambda number: world.operator.post("/v1/admin/keys", {"name": f"staff {number}", "scopes": ["read"]}), keys)
    each(lambda number: key_of(world, WORKSPACE, "live" if number % 3 else "test"), keys)
    each(lambda _: world.operator.post(f"/v1/admin/workspaces/{WORKSPACE}/portal-links", {}), keys)


def _add_types(world: World) -> None:
    for name in ["invoice.paid", "invoice.voided", "link.checked", "news.posted", *catalogue(world)]:
        fields = {"description": phrase(world.random, 12), "schema": ORDER_SCHEMA, "examples": [{"order": 1}]}
        world.operator.put(f"/v1/admin/event-types/{name}", {"audience": "workspace", **fields})
    for name in catalogue(world)[1::10]:
        assert world.operator.call("DELETE", f"/v1/admin/event-types/{name}").status == 204
    world.names |= {"type": "invoice.paid", "rare_type": "invoice.voided"}


def _add_customers(world: World) -> None:
    def add(customer: tuple[str, str, bool]) -> None:
        workspace, name, is_down = customer
        fields = {"id": workspace, "name": name, "contact_email": f"{workspace}@example.com"}
        world.operator.post("/v1/admin/workspaces", fields)
        client = Client(world.http, key_of(world, workspace))
        client.subscribe(f"{world.receiver}{DOWN if is_down else ''}/{workspace}", "invoice.*")

    each(add, [(workspace, phrase(world.random), world.random.random() < 1 / 8) for workspace in customer_ids(world)])
