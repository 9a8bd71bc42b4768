//! The OpenAPI document: the routes' own entries, what they all share, and the requests that receivers get.

use serde_json::{Value, json};
use utoipa::OpenApi;
use watchpost_domain::json::merge;

use crate::permission::{MODE_HEADER, WORKSPACE_HEADER};
use crate::{Problem, customer, operator};

#[derive(OpenApi)]
#[openapi(
    info(title = "Watchpost", description = "Webhooks and watches for companies that sell data through an API."),
    components(schemas(Problem))
)]
struct Base;

pub fn openapi() -> Value {
    let routes = customer::routes().merge(operator::routes()).into_openapi();
    let mut document = json!(Base::openapi().merge_from(routes));
    let paths = document["paths"].as_object_mut().into_iter().flatten();
    for (path, operations) in paths {
        for (method, operation) in operations.as_object_mut().into_iter().flatten() {
            complete(path, method, operation);
        }
    }
    let scheme =
        json!({"type": "http", "scheme": "bearer", "description": "A key: `wp_admin_…`, `wp_live_…` or `wp_test_…`."});
    let shared = json!({
        "components": {
            "securitySchemes": {"key": scheme},
            "parameters": acting_headers(),
            "schemas": {"WebhookBody": webhook_body()},
        },
        "webhooks": {"event": {"post": webhook()}},
    });
    merge(&mut document, shared);
    document
}

/// Adds the path's parameters, the key, the shared headers and the problem reply.
fn complete(path: &str, method: &str, operation: &mut Value) {
    let names = path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let mut parameters: Vec<Value> =
        names.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}})).collect();
    parameters.extend(operation["parameters"].as_array().cloned().unwrap_or_default());
    // A route that takes no key says so with `security(())`.
    let takes_key = operation.as_object_mut().and_then(|fields| fields.remove("security")).is_none();
    if takes_key {
        operation["security"] = json!([{"key": []}]);
        if !path.starts_with("/v1/admin/") {
            let header = |name| json!({"$ref": format!("#/components/parameters/{name}")});
            parameters.extend([WORKSPACE_HEADER, MODE_HEADER].map(header));
        }
        let describes_its_own = parameters.iter().any(|parameter| parameter["name"] == "Idempotency-Key");
        if matches!(method, "post" | "put") && !describes_its_own {
            parameters.push(json!({
                "name": "Idempotency-Key",
                "in": "header",
                "description": "For 24 hours, the same request with this key gets the first answer again.",
                "schema": {"type": "string", "minLength": 1, "maxLength": 255},
            }));
        }
    }
    operation["parameters"] = parameters.into();
    for response in operation["responses"].as_object_mut().into_iter().flat_map(|responses| responses.values_mut()) {
        response["description"] = "Success.".into();
    }
    let problem = json!({"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}});
    operation["responses"]["4XX"] = json!({"description": "Refused, and nothing changed.", "content": problem});
    operation["responses"]["5XX"] =
        json!({"description": "Our fault. A 503 is worth sending again.", "content": problem});
}

fn acting_headers() -> Value {
    json!({
        WORKSPACE_HEADER: {
            "name": WORKSPACE_HEADER,
            "in": "header",
            "description": "Only with an operator's key: the id of the workspace to act for.",
            "schema": {"type": "string"},
        },
        MODE_HEADER: {
            "name": MODE_HEADER,
            "in": "header",
            "description": "Only beside `Watchpost-Workspace`. It is `live` if left out.",
            "schema": {"$ref": "#/components/schemas/Mode"},
        },
    })
}

fn webhook() -> Value {
    let headers = [
        (
            "X-Webhook-Signature",
            "`t=<unix seconds>,v1=<hex>`: HMAC-SHA256 of `<t>.<body>`, keyed with the whole secret.",
        ),
        ("X-Webhook-Delivery", "The delivery's id."),
        ("X-Webhook-Endpoint", "The endpoint's id."),
        ("Idempotency-Key", "The body's `id`."),
        ("webhook-id", "The body's `id`."),
        ("webhook-timestamp", "Unix seconds."),
        ("webhook-signature", "As Standard Webhooks 1.0 defines it."),
    ];
    let header = |(name, description)| json!({"name": name, "in": "header", "required": true, "description": description, "schema": {"type": "string"}});
    let mut parameters = headers.map(header).to_vec();
    let mut of_a_test = header(("X-Webhook-Test", "`true` on a test, whose body may be the example of a real type."));
    of_a_test["required"] = json!(false);
    parameters.push(of_a_test);
    json!({
        "operationId": "receive_event",
        "summary": "What a receiver gets, at least once and in no promised order.",
        "parameters": parameters,
        "requestBody": {"required": true, "content": {"application/json": {"schema": {"$ref": "#/components/schemas/WebhookBody"}}}},
        "responses": {"2XX": {"description": "Acknowledges the delivery, if its head arrives within 15 seconds."}},
    })
}

fn webhook_body() -> Value {
    json!({
        "type": "object",
        "required": ["id", "type", "timestamp", "data"],
        "properties": {
            "id": {"type": "string", "description": "The event's id, or for a watch the delivery's. Deduplicate by it."},
            "type": {"type": "string"},
            "timestamp": {"type": "string", "format": "date-time"},
            "data": {"description": "The publisher's bytes, untouched."},
            "event_id": {"type": "string", "description": "For a watch."},
            "watch_id": {"type": "string", "description": "For a watch."},
            "matched": {"type": "array", "items": matched_item(), "description": "For a watch."},
            "subject": {
                "type": "object",
                "description": "For a watch: the event's subject. Above 64 KiB it is `{label, bbox, truncated: true}`.",
            },
        },
    })
}

fn matched_item() -> Value {
    let text = json!({"type": "string"});
    let by = json!({"const": "outline", "description": "Present if an outline stood in for an id or a geometry."});
    json!({
        "type": "object",
        "required": ["id"],
        "properties": {"id": text, "parcel_id": text, "gmina_teryt": text, "key": text, "label": text, "by": by},
    })
}
