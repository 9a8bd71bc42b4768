"""Watches, layers, price watchlists and billing, on DynamoDB and through the worker."""

import json
import time
from datetime import UTC, datetime, timedelta

import stripe
from clock import WAIT_SECONDS
from signatures import signed_with
from stack import STRIPE_SECRET
from workspace import Workspace


def test_a_polygon_watch_hears_only_what_touches_it(stack, receiver):
    stack.operator.put("/v1/admin/event-types/flood.changed", {"audience": "feed"})
    owner, hook = Workspace(stack.operator, watch_item_limit=1), receiver.hook()
    triangle = {"type": "Polygon", "coordinates": [[[21.0, 52.2], [21.02, 52.2], [21.0, 52.22], [21.0, 52.2]]]}
    watch = owner.post("/v1/watches", {"items": [{"polygon": triangle}]})
    secret = owner.put(f"/v1/watches/{watch['id']}/webhook", {"url": hook.url})["secret"]

    def flood_at(*point):
        event = {"type": "flood.changed", "data": 1, "subject": {"geometry": {"type": "Point", "coordinates": point}}}
        return stack.operator.post("/v1/admin/events", event)["id"]

    flood_at(21.019, 52.219)  # Inside the triangle's bounding box, but not inside the triangle.
    inside = flood_at(21.005, 52.205)
    owner.settled(("delivered", 1))
    [request] = hook.received(1)
    assert signed_with(request, secret)
    assert (request.json["event_id"], request.json["watch_id"]) == (inside, watch["id"])


def rectangle(west, east):
    return {"type": "Polygon", "coordinates": [[[west, 51], [east, 51], [east, 51.01], [west, 51.01], [west, 51]]]}


def test_a_change_between_snapshots_reaches_a_parcel_by_its_outline(stack, receiver):
    operator, parcel = stack.operator, "066301_1.0021.5/1"

    def load(version, **zones):
        """Returns the job's counts. A zone is a shape and a depth."""
        path = f"/v1/admin/sources/floods/versions/{version}"
        records = [{"id": id, "subject": {"geometry": shape}, "data": depth} for id, (shape, depth) in zones.items()]
        operator.post(f"{path}/records", {"records": records})
        next_year = datetime.now(UTC) + timedelta(days=365)
        job = operator.post(f"{path}/activate", {"type": "flood.changed", "expires_at": next_year.isoformat()})
        operator.wait_for_job(job, WAIT_SECONDS)
        counts = operator.get(f"/v1/jobs/{job['job_id']}")
        return [counts[name] for name in ("added", "changed", "removed", "unchanged")]

    operator.put("/v1/admin/event-types/flood.changed", {"audience": "feed"})
    owner, hook = Workspace(operator, watch_item_limit=1), receiver.hook()
    # The watch comes first, so it is the worker that files it under the outline.
    watch = owner.post("/v1/watches", {"items": [{"parcel_id": parcel}]})
    secret = owner.put(f"/v1/watches/{watch['id']}/webhook", {"url": hook.url})["secret"]
    places = [{"parcel_id": parcel, "geometry": rectangle(22.50, 22.51)}]
    operator.wait_for_job(operator.post("/v1/admin/places", {"places": places}), WAIT_SECONDS)

    across, beside = rectangle(22.505, 22.52), rectangle(22.49, 22.50)
    assert load("monday", river=(across, 1), pond=(across, 1)) == [0, 0, 0, 2]
    assert load("tuesday", river=(across, 2), pond=(across, 1), ditch=(beside, 1)) == [1, 1, 0, 1]

    owner.settled(("delivered", 1))
    [request] = hook.received(1)
    assert signed_with(request, secret)
    assert request.json["data"] == {"change": "changed", "record_id": "river", "before": 1, "after": 2}
    assert request.json["matched"] == [{"id": watch["items"][0]["id"], "parcel_id": parcel, "by": "outline"}]
    assert request.json["subject"] == {"geometry": across}


def test_a_second_shops_price_below_the_target_triggers_a_watchlist(stack, shop, receiver):
    def reprice(version, price, seller="valo"):
        path = f"/v1/admin/sources/{seller}/versions/{version}"
        observation = {"canonical_product_id": "headphones", "price": price, "currency": "EUR", "seller": seller}
        stack.operator.post(f"{path}/observations", {"observations": [observation]})
        tomorrow = datetime.now(UTC) + timedelta(days=1)
        job = stack.operator.post(f"{path}/activate", {"expires_at": tomorrow.isoformat()})
        stack.operator.wait_for_job(job, WAIT_SECONDS)

    hook = receiver.hook()
    secret = shop.subscribe(hook.url, "watchlist.triggered")["secret"]
    reprice("monday", "299.00")
    wish = {"canonical_product_id": "headphones", "condition": "target_price", "target_price": 250}
    watchlist = shop.post("/v1/watchlists", {**wish, "channel": "webhook"})
    reprice("tuesday", "250.00")
    reprice("tuesday", "249.99", seller="audio")

    shop.settled(("delivered", 1))
    [request] = hook.received(1)
    assert signed_with(request, secret)
    assert (request.json["data"]["watchlist_id"], str(request.json["data"]["price"])) == (watchlist["id"], "249.99")
    assert request.json["data"]["offer"]["seller"] == "audio"


def test_an_event_signed_by_stripes_library_changes_a_plan(stack, shop):
    stack.configure(stripe_prices={"price_pro": {"watch_item_limit": 25}})
    subscription = {
        "id": "sub_1",
        "object": "subscription",
        "status": "active",
        "metadata": {"workspace_id": shop.id},
        "items": {"object": "list", "data": [{"price": {"id": "price_pro"}}]},
    }
    event = {"id": "evt_1", "type": "customer.subscription.created", "created": int(time.time())}
    body = json.dumps({**event, "object": "event", "data": {"object": subscription}}, indent=2)

    def status_when_signed_with(secret):
        signature = stripe.WebhookSignature.generate_signature_header(body, secret)
        headers = {"content-type": "application/json; charset=utf-8", "stripe-signature": signature}
        return shop.transport.send("POST", "/v1/billing/stripe", headers, body.encode()).status

    def slots():
        return stack.operator.get(f"/v1/admin/workspaces/{shop.id}")["plan"]["watch_item_limit"]

    assert status_when_signed_with("whsec_someone_elses") in (400, 401)
    assert slots() == 0
    assert status_when_signed_with(STRIPE_SECRET) == 200
    assert slots() == 25
