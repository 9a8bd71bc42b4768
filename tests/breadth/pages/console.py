"""Recipes for the console."""

from breadth.pages.recipe import Visit, of_both_sites, with_queries

WORKSPACE = "/console/workspaces/{id}"
EVENT = "/console/events/{id}"
# A search with one result goes straight to it.
FOUND_AT_ONCE = ["zeppelins", "$endpoint", "$delivery", "$event"]

RECIPES = {
    **of_both_sites("/console", "$operator_key"),
    "GET /console/audit": with_queries("", "workspace=$workspace"),
    "GET /console/search": [
        *with_queries("q=amber", "q=amber+zeppelins", "q=customer-x", "q=rare", "q=127.0.0.1"),
        *(Visit(query=f"q={text}", status=303) for text in FOUND_AT_ONCE),
    ],
    "POST /console/new-workspace": [Visit({"name": "Amber Lake", "id": "$unique"})],
    f"GET {WORKSPACE}": [Visit(), Visit(path={"id": "$app"})],
    f"POST {WORKSPACE}/edit": [Visit({"contact_email": "$unique@example.com"})],
    f"POST {WORKSPACE}/view-as": [Visit()],
    f"GET {WORKSPACE}/events": with_queries("", "type=$rare_type", "tag=rare", "dedupe_key=rare", "mode=test"),
    f"GET {WORKSPACE}/endpoints": with_queries("", "of=watches"),
    f"GET {WORKSPACE}/endpoints/{{endpoint}}": [Visit(), Visit(path={"endpoint": "$down_endpoint"})],
    f"POST {WORKSPACE}/keys/new": [Visit({"name": "$unique"}, status=200)],
    f"POST {WORKSPACE}/keys/{{key}}/revoke": [
        Visit(path={"key": "$new_workspace_key"}, form_on="/console/workspaces/$workspace/keys")
    ],
    "POST /console/keys/new": [Visit({"name": "$unique", "scopes": "read"}, status=200)],
    "POST /console/keys/{key}/revoke": [Visit(path={"key": "$new_operator_key"}, form_on="/console/keys")],
    f"GET {EVENT}": [
        Visit(),
        Visit(path={"id": "$feed_event"}),
        Visit(path={"id": "$feed_event"}, query="workspace=$workspace"),
    ],
    f"POST {EVENT}/resend": [Visit({"endpoint": "$endpoint"})],
    f"POST {EVENT}/resume": [Visit(path={"id": "$held_event"})],
    f"POST {EVENT}/erase": [Visit(path={"id": "$new_event"})],
    "POST /console/new-event-type": [Visit({"name": "passing.$unique"})],
    "POST /console/event-types/{id}/edit": [Visit({"description": "$unique"})],
    "POST /console/event-types/{id}/retire": [Visit(path={"id": "$new_type"})],
}
