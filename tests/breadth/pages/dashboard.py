"""Recipes for the dashboard."""

from breadth.pages.recipe import Visit, of_both_sites, with_queries

ENDPOINT = "/dashboard/endpoints/{id}"
WATCH = "/dashboard/watches/{id}"
SPARE = {"id": "$spare_endpoint"}
AS_APPLICATION = Visit(key="$app_key")
LARGE_WATCH = {"id": "$large_watch"}
BUSY_AND_DOWN = [Visit(), Visit(path={"id": "$down_endpoint"})]

RECIPES = {
    **of_both_sites("/dashboard", "$customer_key"),
    "GET /dashboard": [Visit(), Visit(query="range=7d"), AS_APPLICATION],
    "POST /dashboard/link": [Visit(query="token=$link_token")],
    "GET /dashboard/go": [
        Visit(query=f"to={page}", status=303, key="$app_key")
        for page in ("/endpoints/$svix_endpoint", "/messages/$message")
    ],
    "GET /dashboard/unsubscribe": [Visit(query="token=$unsubscribe_token")],
    "POST /dashboard/unsubscribe": [Visit(query="token=$unsubscribe_token", status=200)],
    "GET /dashboard/map/municipalities": with_queries("bbox=15,50,15.05,50.05", "bbox=14,49,24,55"),
    "GET /dashboard/event-types": with_queries("", "words=voided"),
    "GET /dashboard/endpoints": [Visit(), AS_APPLICATION],
    "POST /dashboard/endpoints/new": [Visit({"url": "$receiver/new", "events": "news.posted"}, status=200)],
    f"GET {ENDPOINT}": [
        *BUSY_AND_DOWN,
        *(Visit(path={"id": name}) for name in ("$flapping_endpoint", "$watch_webhook")),
        Visit(path={"id": "$app_endpoint"}, key="$app_key"),
    ],
    f"POST {ENDPOINT}/edit": [Visit({"description": "$unique"})],
    f"GET {ENDPOINT}/explain": with_queries("", "event_id=$event"),
    f"POST {ENDPOINT}/pause": [Visit(path={"id": "$active_endpoint"})],
    f"POST {ENDPOINT}/resume": [Visit(path={"id": "$paused_endpoint"})],
    f"POST {ENDPOINT}/test": [Visit(path={"id": "$new_endpoint"})],
    f"POST {ENDPOINT}/acknowledge": [Visit({"incident_id": "$open_incident"}, {"id": "$flapping_endpoint"})],
    f"GET {ENDPOINT}/delete": BUSY_AND_DOWN,
    f"POST {ENDPOINT}/delete": [Visit(path={"id": "$new_endpoint"})],
    f"POST {ENDPOINT}/secret": [Visit(path={"id": "$app_endpoint"}, key="$app_key", status=200)],
    f"POST {ENDPOINT}/rotate": [Visit(path={"id": "$active_endpoint"}, status=200)],
    f"POST {ENDPOINT}/activate-secret": [Visit({"rotation_id": "$rotation"}, SPARE)],
    f"POST {ENDPOINT}/discard-secret": [Visit({"rotation_id": "$rotation"}, SPARE)],
    f"GET {ENDPOINT}/recover": BUSY_AND_DOWN,
    f"POST {ENDPOINT}/recover": [Visit({"since": "$a_minute_ago", "include": "missed"})],
    f"GET {ENDPOINT}/recovery": [Visit(query="job=$recovery_job")],
    f"POST {ENDPOINT}/replay": [Visit({"since": "$a_minute_ago", "types": "$rare_type"})],
    f"GET {ENDPOINT}/replaying": [Visit(query="job=$job")],
    "GET /dashboard/deliveries": [
        *with_queries("", "endpoint=$down_endpoint", "status=failed", "status=cancelled", "type=$rare_type"),
        *with_queries("tag=rare", "event=$event"),
        AS_APPLICATION,
    ],
    "GET /dashboard/deliveries/{id}": [Visit(), Visit(path={"id": "$refused_delivery"})],
    "POST /dashboard/deliveries/{id}/retry": [Visit(path={"id": "$failed_delivery"})],
    "POST /dashboard/deliveries/{id}/resend": [Visit()],
    "POST /dashboard/watches/new": [Visit({"name": "New", "parcel_id": "$parcel"})],
    f"GET {WATCH}": [Visit(), Visit(path=LARGE_WATCH), Visit(path=LARGE_WATCH, query="find=busy")],
    f"POST {WATCH}/add": [Visit({"key": "$unique"}, path) for path in ({}, LARGE_WATCH)],
    f"POST {WATCH}/rename": [Visit({"name": "$unique"})],
    f"POST {WATCH}/change": [Visit({"remove": "$new_item"}, {"id": "$spare_watch"})],
    f"GET {WATCH}/webhook": [Visit(path={"id": "$new_watch"})],
    f"POST {WATCH}/webhook": [Visit({"url": "$receiver/watch"}, {"id": "$new_watch"}, status=200)],
    f"POST {WATCH}/delete": [Visit(path={"id": "$new_watch"})],
    "POST /dashboard/history": [
        Visit({"q": "zeppelin", "action": action}, status=200, note=action) for action in ("count", "list", "csv")
    ],
    "GET /dashboard/watchlists": with_queries("", "q=zeppelin"),
    "POST /dashboard/watchlists/new": [Visit({"canonical_product_id": "$product", "target_price": "5"})],
    "POST /dashboard/watchlists/import": [Visit({"spreadsheet": "$watchlists_csv"}, status=200)],
    "POST /dashboard/watchlists/{id}": [Visit({"target_price": "7", "label": "zeppelin $unique"})],
    "POST /dashboard/watchlists/{id}/delete": [Visit(path={"id": "$new_watchlist"})],
}
