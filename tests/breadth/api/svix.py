"""Recipes for Svix's API."""

from breadth.api.recipe import Ask

APP = "/api/v1/app/{app}"
ENDPOINT = f"{APP}/endpoint/{{endpoint}}"
MESSAGE = f"{APP}/msg/{{msg}}"
EACH_ENDPOINT = [Ask(), *(Ask(path={"endpoint": name}) for name in ("$svix_down_endpoint", "$svix_spare_endpoint"))]
EACH_MESSAGE = [Ask(), Ask(path={"msg": "$broadcast"})]
WEBHOOK = {"post": {"requestBody": {"content": {"application/json": {"schema": {"type": "object"}}}}}}
SPEC = {"openapi": "3.1.0", "info": {"title": "Shop", "version": "1"}, "webhooks": {"imported.once": WEBHOOK}}


def _of_endpoints(root: str, spare: str, new: str, event_type: str) -> dict[str, list[Ask]]:
    """An application's endpoints and the operational ones have the same routes."""
    one = f"{root}/{{endpoint}}"
    fields = {"url": "$receiver/spare", "description": "$unique", "filterTypes": [event_type]}
    headers = Ask({"headers": {"X-Note": "$unique"}})
    return {
        f"POST {root}": [Ask(fields | {"uid": "$unique"})],
        f"PUT {one}": [Ask(fields, {"endpoint": spare})],
        f"PATCH {one}": [Ask({"description": "$unique"})],
        f"DELETE {one}": [Ask(path={"endpoint": new})],
        f"POST {one}/secret/rotate": [Ask({}, {"endpoint": new})],
        f"PUT {one}/headers": [headers],
        f"PATCH {one}/headers": [headers],
    }


RECIPES = {
    "POST /api/v1/app": [Ask({"name": "Amber Lake", "uid": "$unique"})],
    f"PUT {APP}": [Ask({"name": "Globex $unique", "uid": "$app"})],
    f"PATCH {APP}": [Ask({"name": "Globex $unique"})],
    f"DELETE {APP}": [Ask(path={"app": "$new_app"})],
    **_of_endpoints(f"{APP}/endpoint", "$svix_spare_endpoint", "$new_svix_endpoint", "news.posted"),
    **_of_endpoints(
        "/api/v1/operational-webhook/endpoint",
        "$operational_endpoint",
        "$new_operational_endpoint",
        "endpoint.disabled",
    ),
    f"GET {APP}/attempt/endpoint/{{endpoint}}": EACH_ENDPOINT,
    f"GET {ENDPOINT}/msg": EACH_ENDPOINT,
    f"GET {ENDPOINT}/stats": EACH_ENDPOINT,
    f"GET {APP}/attempt/msg/{{msg}}": EACH_MESSAGE,
    f"GET {MESSAGE}/endpoint": EACH_MESSAGE,
    f"POST {ENDPOINT}/send-example": [Ask({"eventType": "$type"})],
    f"POST {ENDPOINT}/recover": [Ask({"since": "$now"})],
    f"POST {ENDPOINT}/replay-missing": [Ask({"since": "$now"})],
    f"POST {ENDPOINT}/bulk-replay": [Ask({"since": "$now"})],
    f"POST {APP}/msg": [Ask({"eventType": "$type", "eventId": "$unique", "payload": {"order": 1}})],
    f"DELETE {MESSAGE}/content": [Ask(path={"msg": "$new_message"})],
    f"DELETE {MESSAGE}/attempt/{{attempt}}/content": [Ask()],
    f"POST {MESSAGE}/endpoint/{{endpoint}}/resend": [Ask()],
    "POST /api/v1/auth/app-portal-access/{app}": [Ask({})],
    "POST /api/v1/auth/dashboard-access/{app}": [Ask({})],
    "POST /api/v1/auth/app/{app}/expire-all": [Ask({})],
    "POST /api/v1/auth/logout": [Ask(key="$app_token")],
    "POST /api/v1/event-type": [Ask({"name": "passing.$unique", "description": "New"})],
    "PUT /api/v1/event-type/{name}": [Ask({"description": "$unique"}, {"name": "$new_type"})],
    "PATCH /api/v1/event-type/{name}": [Ask({"description": "$unique"})],
    "DELETE /api/v1/event-type/{name}": [Ask(path={"name": "$new_type"})],
    "POST /api/v1/event-type/import/openapi": [Ask({"spec": SPEC})],
    "POST /api/v1/import/check-url": [Ask({"url": "$receiver/checked"})],
    "POST /api/v1/import/check-event-type": [Ask({"name": "checked.only", "description": "New"})],
}
