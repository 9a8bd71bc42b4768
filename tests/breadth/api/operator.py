"""Recipes for the operator's API."""

from breadth.api.recipe import Ask, none_refused
from breadth.seed.accounts import ORDER_SCHEMA
from breadth.seed.land import parcel_shape, record
from breadth.seed.prices import offer

EVENT = {"type": "$type", "workspace_id": "$workspace", "data": {"order": 1}, "tags": ["$unique"]}
FEED_EVENT = {"type": "$feed_type", "subject": {"geometry": parcel_shape(0)}, "data": {}}
VERSION = "/v1/admin/sources/{id}/versions/{version}"

RECIPES = {
    "PUT /v1/admin/event-types/{name}": [
        Ask({"audience": "workspace", "description": "$unique", "schema": ORDER_SCHEMA, "examples": [{"order": 1}]})
    ],
    "DELETE /v1/admin/event-types/{name}": [Ask(path={"name": "$new_type"})],
    "GET /v1/admin/events": [Ask(query={"workspace_id": "$workspace"}), Ask(query={"tag": "rare"})],
    "POST /v1/admin/events": [Ask(EVENT), Ask(FEED_EVENT, note="to the feed")],
    "POST /v1/admin/events/batch": [Ask({"events": [EVENT, FEED_EVENT] * 2}, check=none_refused)],
    "GET /v1/admin/events/{id}": [Ask(), Ask(path={"id": "$feed_event"}), Ask(path={"id": "$event_for_all"})],
    "DELETE /v1/admin/events/{id}/payload": [Ask(path={"id": "$new_event"})],
    "POST /v1/admin/keys": [Ask({"scopes": ["read"]})],
    "DELETE /v1/admin/keys/{key_id}": [Ask(path={"key_id": "$new_operator_key"})],
    "GET /v1/admin/places": [Ask(query={"parcel_id": "$parcel"}), Ask(query={"gmina_teryt": "$municipality"})],
    "POST /v1/admin/places": [
        Ask({"places": [{"parcel_id": "$parcel", "name": "$unique", "geometry": parcel_shape(0)}]}),
        Ask(
            {"places": [{"gmina_teryt": "320101_2", "name": "$unique", "geometry": parcel_shape(100_000)}]},
            note="a municipality",
        ),
    ],
    "POST /v1/admin/repair": [Ask()],
    "POST /v1/admin/reseal": [Ask()],
    "PATCH /v1/admin/settings": [Ask({"header_brand": "$unique"})],
    f"POST {VERSION}/activate": [
        Ask({"expires_at": "$next_week"}, {"id": "discounter", "version": "$loaded_offers"}),
        Ask({"expires_at": "$next_week", "type": "company.changed"}, {"id": "notices", "version": "$loaded_records"}),
    ],
    f"POST {VERSION}/observations": [Ask({"observations": [offer(0, 900)]}, {"id": "department-store"})],
    f"POST {VERSION}/records": [Ask({"records": [record(0, "open")]}, {"id": "register"})],
    "POST /v1/admin/workspaces": [Ask({"id": "$unique", "name": "Amber Lake"})],
    "PATCH /v1/admin/workspaces/{id}": [
        Ask({"metadata": {"note": "$unique"}}),
        Ask({"plan": {"expires_at": "$next_week"}}, note="its plan"),
    ],
    "DELETE /v1/admin/workspaces/{id}": [Ask(path={"id": "$new_workspace"})],
    "POST /v1/admin/workspaces/{id}/keys": [Ask({"mode": "live"})],
    "DELETE /v1/admin/workspaces/{id}/keys/{key_id}": [Ask(path={"key_id": "$new_workspace_key"})],
    "POST /v1/admin/workspaces/{id}/portal-links": [Ask({})],
    "DELETE /v1/admin/workspaces/{id}/portal-sessions": [Ask()],
}
