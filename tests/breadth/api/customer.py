"""Recipes for the customer's API."""

from breadth.api import signed
from breadth.api.recipe import Ask, none_refused
from breadth.seed.land import parcel_shape
from breadth.seed.prices import watchlist

SEARCHES = [
    Ask({"parcel_ids": ["$parcel"]}, note="by parcel"),
    Ask({"watch_id": "$large_watch"}, note="by the large watch"),
    Ask({"area": parcel_shape(0), "q": "zeppelin"}, note="by shape and word"),
]
SPARE = {"id": "$spare_endpoint"}
LARGE_WATCH = {"id": "$large_watch"}

RECIPES = {
    "POST /v1/billing/stripe": [Ask(complete=signed.stripe_event)],
    "POST /v1/doctor/sink": [Ask(complete=signed.attempt_at_sink)],
    "POST /v1/events/count": SEARCHES,
    "POST /v1/events/query": SEARCHES,
    "POST /v1/watches": [Ask({"items": [{"parcel_id": "$parcel"}, {"polygon": parcel_shape(1)}]})],
    "GET /v1/watches/{id}": [Ask(), Ask(path=LARGE_WATCH)],
    "PATCH /v1/watches/{id}": [Ask({"add_items": [{"key": "$unique"}]}, path) for path in ({}, LARGE_WATCH)],
    "DELETE /v1/watches/{id}": [Ask(path={"id": "$new_watch"})],
    "PUT /v1/watches/{id}/webhook": [Ask({"url": "$receiver/watch"}, path) for path in ({}, LARGE_WATCH)],
    "DELETE /v1/watches/{id}/webhook": [Ask(path={"id": "$new_watch_with_webhook"})],
    "POST /v1/watches/{id}/webhook/rotate": [Ask()],
    "POST /v1/watchlists": [Ask(watchlist())],
    "POST /v1/watchlists/batch": [Ask({"watchlists": [watchlist(label="$unique")] * 3}, check=none_refused)],
    "PATCH /v1/watchlists/{id}": [Ask({"target_price": "6", "label": "zeppelin $unique"})],
    "DELETE /v1/watchlists/{id}": [Ask(path={"id": "$new_watchlist"})],
    "GET /v1/webhook-deliveries": [
        Ask(),
        *(Ask(query={"subscription_id": "$spare_endpoint", "status": status}) for status in ("failed", "pending")),
        Ask(query={"subscription_id": "$spare_endpoint", "event_id": "$event_for_all"}),
    ],
    "GET /v1/webhook-deliveries/{id}/replies": [Ask(path={"id": "$refused_delivery"})],
    "POST /v1/webhook-deliveries/{id}/retry": [Ask(path={"id": "$failed_delivery"})],
    "POST /v1/webhooks": [Ask({"url": "$receiver/new", "events": ["news.posted"]})],
    "GET /v1/webhooks/{id}": [Ask(), Ask(path={"id": "$down_endpoint"})],
    "PATCH /v1/webhooks/{id}": [Ask({"description": "$unique"}, path) for path in ({}, {"id": "$down_endpoint"})],
    "DELETE /v1/webhooks/{id}": [Ask(path={"id": "$new_endpoint"})],
    "GET /v1/webhooks/{id}/explain": [
        Ask(query={"event_id": "$event"}),
        Ask(path={"id": "$watch_webhook"}, query={"event_id": "$feed_event"}),
    ],
    "GET /v1/webhooks/{id}/incidents": [Ask(path={"id": "$flapping_endpoint"})],
    "POST /v1/webhooks/{id}/incidents/acknowledge": [
        Ask({"incident_id": "$open_incident"}, {"id": "$flapping_endpoint"})
    ],
    "POST /v1/webhooks/{id}/recover": [Ask({"since": "$now", "include": ["failed", "missed"], "confirm": True})],
    "POST /v1/webhooks/{id}/replay": [Ask({"event_ids": ["$event"], "confirm": True})],
    "POST /v1/webhooks/{id}/secret-rotation": [Ask(path={"id": "$active_endpoint"})],
    "POST /v1/webhooks/{id}/secret-rotation/activate": [Ask({"rotation_id": "$rotation", "confirm": True}, SPARE)],
    "POST /v1/webhooks/{id}/secret-rotation/cancel": [Ask({"rotation_id": "$rotation"}, SPARE)],
    "POST /v1/webhooks/{id}/test": [Ask({"confirm": True}, {"id": "$new_endpoint"})],
}
