"""Sources of offers, their versions, and watchlists."""

from collections.abc import Iterable
from typing import Any

from harness.client import Client

from breadth.seed.accounts import key_of
from breadth.seed.words import phrase
from breadth.world import World, batches

PRODUCT = "product-0"


def offer(product: int, price: int) -> dict[str, Any]:
    return {"canonical_product_id": f"product-{product}", "price": str(price), "currency": "EUR", "name": "A thing"}


def watchlist(product: str = PRODUCT, **fields: object) -> dict[str, Any]:
    rule = {"condition": "target_price", "target_price": "5", "channel": "webhook"}
    return {"canonical_product_id": product, **rule, **fields}


def load(world: World, source: str, offers: Iterable[dict[str, Any]]) -> None:
    path = f"/v1/admin/sources/{source}/versions/{world.unique()}"
    for batch in batches(offers, 1000):
        world.operator.post(f"{path}/observations", {"observations": batch})
    world.operator.post(f"{path}/activate", {"expires_at": world.time(days=20)})


def begin(world: World) -> None:
    random = world.random
    products = range(world.count(2000))
    load(world, "department-store", (offer(product, random.randint(900, 2000)) for product in products))
    for shop in range(world.count(10)):
        load(
            world,
            f"shop-{shop}",
            (offer(product, random.randint(900, 2000)) for product in random.sample(products, min(len(products), 20))),
        )
    # The operator's workspace gets the mail, which has the link to unsubscribe.
    mailer = Client(world.http, key_of(world, "operator"))
    world.names["mail_endpoint"] = mailer.subscribe(f"{world.receiver}/mail", "email.requested")["id"]
    world.names["mailer_key"] = mailer.key
    world.names |= {
        "product": PRODUCT,
        "watchlist": world.customer.post("/v1/watchlists", watchlist(label="zeppelin"))["id"],
    }
    crowd = (
        watchlist(
            f"product-{random.choice(products[1:])}", label=phrase(random), target_price=str(random.randint(1, 800))
        )
        for _ in range(world.count(500))
    )
    for batch in batches(crowd, 100):
        entries = world.customer.post("/v1/watchlists/batch", {"watchlists": batch})
        assert not any(entry.get("error") for entry in entries), entries
    for _ in range(world.count(10)):
        load(world, "discounter", [offer(0, random.randint(100, 800))])
        world.settle()
