"""The cases whose work is more than their answer shows. These may grow as that work does, but no faster."""

import re

# What each works through, and patterns for how the names of the cases begin.
WORKS_THROUGH = {
    "what it counts": [
        r"POST /v1/events/count",
        r"watchpost events count",
        r"GET /v1/webhook-metrics subscription_id",
        r"GET /dashboard/endpoints/\{id\}( |$)",
    ],
    "every secret": [r"watchpost (rotate-keyring|drop-old-keys|reseal)"],
    "everything that waits": [r"watchpost repair"],
    "both sides' applications, to compare them": [r"watchpost import svix"],
    "the price sources, any of which may list the product": [
        r"POST /v1/watchlists",
        r"POST /dashboard/watchlists/(new|import)",
    ],
    "a watch's items": [
        r"POST /v1/events/(query|count) by the large watch",
        r"GET /v1/events watch_id=\$large_watch",
        r"POST /dashboard/watches/\{id\}/add id=\$large_watch",
    ],
    "a workspace's endpoints and watches, for their warnings": [r"GET /dashboard( |$)"],
    "a workspace's watches, which its form offers": [r"GET /dashboard/history$"],
    "an application's endpoints, which share its rate limit": [r"PUT /api/v1/app/\{app\}$"],
    "the event types, since a dedupe key counts within one": [r"GET \S+/events .*dedupe_key"],
    "the deliveries of a listed event that went to every endpoint": [
        r"GET /api/v1/app/\{app\}/\S+ msg=\$broadcast",
        r"GET /api/v1/app/\{app\}/msg( with_content=true)?$",
        r"GET /v1/admin/events workspace_id=\$workspace( since=\$first_time)?$",
        r"GET /console/workspaces/\{id\}/events$",
    ],
    "rows that no index narrows, up to a page's limit": [
        r"GET /v1/webhook-deliveries .*status=pending",
        r"GET /(v1|dashboard)/watchlists q=",
        r"GET /api/v1/app/\{app\}/attempt/endpoint/\S+ status",
        r"GET /api/v1/background-task (status|task)=",
    ],
}


def works_through(name: str) -> list[str]:
    return [work for work, patterns in WORKS_THROUGH.items() if any(re.match(it, name) for it in patterns)]


def unused_patterns(names: list[str]) -> list[str]:
    patterns = (pattern for patterns in WORKS_THROUGH.values() for pattern in patterns)
    return [pattern for pattern in patterns if not any(re.match(pattern, name) for name in names)]
