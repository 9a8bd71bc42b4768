//! Answers are kept as JSON for a day, to be given again for an `Idempotency-Key`. They may gain optional fields.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use watchpost_service::access::{ApiKeyView, PortalLink};
use watchpost_service::batch::BatchEntry;
use watchpost_service::deliveries::DeliveryView;
use watchpost_service::endpoints::{EndpointView, IncidentView, QueuedTest, StagedRotation};
use watchpost_service::events::{Accepted, EventTypeView};
use watchpost_service::history::FeedEvent;
use watchpost_service::jobs::QueuedJob;
use watchpost_service::listing::Listing;
use watchpost_service::prices::WatchlistView;
use watchpost_service::sources::Loaded;
use watchpost_service::watches::WatchView;
use watchpost_service::workspaces::WorkspaceView;

use super::*;

/// Takes out of `now` whatever `then` does not have.
fn without_additions(now: &mut Value, then: &Value) {
    match now {
        Value::Object(fields) => {
            fields.retain(|name, _| then.get(name).is_some());
            fields.iter_mut().for_each(|(name, value)| without_additions(value, &then[name]));
        }
        Value::Array(values) => {
            values.iter_mut().enumerate().for_each(|(at, value)| without_additions(value, &then[at]))
        }
        _ => {}
    }
}

impl Pins {
    fn answer<T: Serialize + DeserializeOwned>(&mut self, name: &str, stored: Value) {
        let answer: T = serde_json::from_str(&stored.to_string()).unwrap_or_else(|error| panic!("{name}: {error}"));
        let mut replayed = json!(answer);
        without_additions(&mut replayed, &stored);
        replayed.sort_all_objects();
        self.check(name, &replayed.to_string());
    }
}

#[test]
fn stored_answers_can_be_given_again() {
    let incident =
        json!({"id": INCIDENT, "status": "open", "error_code": "timeout", "opened_at": time(1), "resolved_at": null});
    let endpoint = json!({"id": ENDPOINT, "url": "https://a.example/", "description": null, "events": ["*"],
        "watch_id": null, "enabled": true, "status": "active", "disabled_reason": null, "consecutive_failures": 0,
        "cooldown_until": null, "last_error_code": null, "incident": incident, "missed_since": null, "header_names": [],
        "filter": null, "rate_limit_per_second": null, "created_at": time(2), "secret": "whsec_c2VjcmV0",
        "pending_rotation": {"rotation_id": ROTATION, "expires_at": time(3)}});
    let attempt = json!({"started_at": time(1), "finished_at": time(2), "duration_ms": 1000, "error_code": "http_error",
        "http_status": 400, "next_attempt_at": null});
    let delivery = json!({"id": DELIVERY, "event_id": EVENT, "event_type": "invoice.paid", "subscription_id": ENDPOINT,
        "watch_id": null, "status": "pending", "attempts": 1, "manual_retries": 1, "last_error_code": "http_error",
        "next_attempt_at": time(3), "created_at": time(1), "attempt_history": [attempt]});
    let plan = json!({"entitlements": [], "endpoint_limit": 50, "watch_item_limit": 0, "watchlist_limit": 1000,
        "event_read_limit": 0, "expires_at": null});
    let workspace = json!({"id": "acme", "name": "Acme", "contact_email": null, "plan": plan, "created_at": time(1)});
    let key = json!({"id": KEY, "key": "wp_live_0", "mode": "live", "scopes": ["events:read"], "actor": "0a1b",
        "created_at": time(1)});
    let event_type = json!({"name": "flood.changed", "audience": "feed", "has_producer": true, "description": null,
        "schema": {}, "subject_fields": [], "built_in": false});
    let feed_event = json!({"id": EVENT, "type": "flood.changed", "timestamp": time(1), "detected_at": time(2),
        "subject": {"keys": ["k"]}, "data": 1});
    let watch = json!({"id": WATCH, "items": [{"id": ITEM, "key": "k"}], "enabled": true, "status": "active",
        "webhook": null, "created_at": time(1)});
    let watchlist = json!({"id": WATCHLIST, "canonical_product_id": "tea", "condition": "target_price",
        "target_price": "250", "current_price": "260.00", "currency": "EUR", "channel": "webhook", "email": null,
        "enabled": true, "armed": true, "source_id": "shop", "created_at": time(1)});
    let rotation = json!({"rotation_id": ROTATION, "secret": "whsec_c2VjcmV0", "expires_at": time(1)});
    let batch = json!([{"id": EVENT}, {"error": {"code": "unknown_event_type", "detail": "why"}}]);

    let mut pins = Pins::of("answer ");
    pins.answer::<Accepted>("event", json!({"id": EVENT}));
    pins.answer::<Vec<BatchEntry>>("batch", batch);
    pins.answer::<EventTypeView>("event type", event_type);
    pins.answer::<WorkspaceView>("workspace", workspace);
    pins.answer::<ApiKeyView>("key", key);
    pins.answer::<PortalLink>("portal link", json!({"url": "https://a.example/link", "expires_at": time(1)}));
    pins.answer::<EndpointView>("endpoint", endpoint);
    pins.answer::<IncidentView>("incident", incident);
    pins.answer::<StagedRotation>("rotation", rotation);
    pins.answer::<QueuedTest>("test", json!({"delivery_id": DELIVERY, "event_id": EVENT}));
    pins.answer::<DeliveryView>("delivery", delivery);
    pins.answer::<QueuedJob>("job", json!({"job_id": JOB}));
    pins.answer::<WatchView>("watch", watch);
    pins.answer::<Listing<FeedEvent>>("history", json!({"result": [feed_event], "next_offset": "MTph"}));
    pins.answer::<Loaded>("observations", json!({"accepted": 1}));
    pins.answer::<WatchlistView>("watchlist", watchlist);
    pins.finish();
}
