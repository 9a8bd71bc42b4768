"""What fills in the parameters of a path or a query, so that most requests need no recipe."""

import re
from collections.abc import Mapping

from breadth.case import Uncovered

# By how the path ends at the parameter. The longest match counts.
IN_PATH = {
    "/workspaces/{id}": "$workspace",
    "/event-types/{name}": "$type",
    "/event-types/{id}": "$type",
    "/events/{id}": "$event",
    "/jobs/{id}": "$job",
    "/watches/{id}": "$watch",
    "/watchlists/{id}": "$watchlist",
    "/webhooks/{id}": "$endpoint",
    "/endpoints/{id}": "$endpoint",
    "/endpoints/{endpoint}": "$endpoint",
    "/webhook-deliveries/{id}": "$delivery",
    "/deliveries/{id}": "$delivery",
    "/versions/{version}": "$unique",
    "/assets/{name}": "style.css",
    "/app/{app}": "$app",
    "/app-portal-access/{app}": "$app",
    "/dashboard-access/{app}": "$app",
    "/endpoint/{endpoint}": "$svix_endpoint",
    "/operational-webhook/endpoint/{endpoint}": "$operational_endpoint",
    "/msg/{msg}": "$message",
    "/attempt/{attempt}": "$attempt",
    "/event-type/{name}": "$type",
    "/background-task/{task}": "$task",
}

_STATUSES = ["pending", "sending", "delivered", "failed", "cancelled"]

# Each value makes one more case of every GET that takes the parameter. Most find few rows, and the oldest, which is
# the hardest for a list. A key may begin with a part of the path, and the longest match counts.
IN_QUERY: dict[str, list[str]] = {
    "limit": [],
    "offset": [],
    "iterator": [],
    "workspace_id": ["$workspace"],
    "subscription_id": ["$endpoint", "$down_endpoint", "$spare_endpoint"],
    "event_id": ["$event"],
    "type": ["$rare_type"],
    "event_type": ["$rare_type"],
    "tag": ["rare"],
    "dedupe_key": ["rare"],
    "mode": ["test"],
    "status": _STATUSES,
    "since": ["$first_time", "$now"],
    "until": ["$early_time"],
    "period": ["$month"],
    "include_retired": ["true"],
    "canonical_product_id": ["$product"],
    "q": ["zeppelin", "amber birch"],
    "id": ["$feed_event"],
    "parcel_id": [],
    "parcel_ids": ["$parcel"],
    "gmina_teryt": ["$municipality"],
    "/admin/places gmina_teryt": [],
    "key": ["plot:0"],
    "point": ["15.001,50.001"],
    "area": ["15,50,15.05,50.05", "14,49,24,55"],
    "types": ["$rare_feed_type"],
    "watch_id": ["$watch", "$large_watch"],
    "occurred_since": ["$now"],
    "occurred_until": ["2021-01-01T00:00:00Z"],
    "order": ["ascending"],
    "before": ["$early_time"],
    "after": ["$first_time"],
    "event_types": ["$rare_type"],
    "channel": ["rare"],
    "endpoint_id": ["$svix_endpoint"],
    "status_code_class": ["300", "400"],
    "with_content": ["true"],
    "with_msg": ["true"],
    "expanded_statuses": ["true"],
    "include_archived": ["true"],
    "task": ["endpoint.recover"],
    "/api/v1 status": ["0", "1", "2", "3"],
    "/api/v1/background-task status": ["running"],
}


def fill_path(path: str, given: Mapping[str, str]) -> str:
    """`given` goes before the fixtures."""

    def value(parameter: re.Match[str]) -> str:
        if parameter[1] in given:
            return given[parameter[1]]
        endings = [ending for ending in IN_PATH if path[: parameter.end()].endswith(ending)]
        if not endings:
            raise Uncovered(f"add a fixture for {parameter[0]} to IN_PATH, or give it in a recipe")
        return IN_PATH[max(endings, key=len)]

    return re.sub(r"\{\*?(\w+)\}", value, path)


def query_values(path: str, parameter: str) -> list[str]:
    keys = [key for key in IN_QUERY if key.rpartition(" ")[2] == parameter and key.rpartition(" ")[0] in path]
    if not keys:
        raise Uncovered(f"add values for the parameter {parameter} to IN_QUERY")
    return IN_QUERY[max(keys, key=len)]
