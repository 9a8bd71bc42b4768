//! `/v1/admin/settings` and `/v1/admin/event-types`.

use super::support::*;

const SETTINGS: &str = "/v1/admin/settings";

#[tokio::test]
async fn a_patch_changes_only_what_it_names_and_a_policy_takes_effect() {
    let app = App::start().await;
    let defaults = app.admin.get(SETTINGS).await;
    assert_has(&defaults, json!({"header_brand": null, "coverage": [-180.0, -90.0, 180.0, 90.0]}));
    let patch = json!({"subscription_policy": {"max_attempts": 2}, "watch_policy": {"disable_after": 4}});
    app.admin.patch(SETTINGS, patch.clone()).await;
    assert_eq!(app.admin.get(SETTINGS).await, merged(defaults, patch));

    let (_, endpoint) = app.subscribe(&[500]).await;
    app.publish(1).await;
    app.advance(MINUTE).await;
    assert_has(&app.latest(&endpoint).await, json!({"status": "failed", "attempts": 2}));
}

#[tokio::test]
async fn bad_settings_are_refused_by_field_and_change_nothing() {
    let app = App::start().await;
    let before = app.admin.get(SETTINGS).await;
    for (patch, words) in [
        (json!({"brand": "Landfeed"}), "brand"),
        (json!({"header_brand": "Land feed"}), "header_brand"),
        (json!({"coverage": [24, 49, 14, 55]}), "coverage"),
        (json!({"coverage": [14, 49]}), "coverage"),
        (json!({"watch_policy": {"first_wait_seconds": 0}}), "watch_policy: first_wait_seconds"),
        (json!({"watch_policy": null}), "watch_policy"),
        (json!({"watch_policy": []}), "watch_policy"),
        (json!({"retention": {"delivery_days": 6}}), "delivery_days"),
        (json!({"stripe_prices": {"price_1": {"limit": 1}}}), "stripe_prices.price_1"),
    ] {
        app.admin.call("PATCH", SETTINGS, patch).await.assert_invalid(words);
    }
    assert_eq!(app.admin.get(SETTINGS).await, before);
}

#[tokio::test]
async fn any_key_reads_the_types_and_the_built_in_ones_cannot_be_replaced() {
    let app = App::start().await;
    let fields = json!({"audience": "feed", "has_producer": false, "description": "A permit.",
        "schema": {"type": "object"}, "subject_fields": ["parcel_ids"]});
    app.admin.put("/v1/admin/event-types/gunb_permit", fields.clone()).await;
    let types = app.scoped(&["watchlists:read"]).await.all("/v1/event-types").await;
    assert_has(types.iter().find(|known| known["name"] == "gunb_permit").unwrap(), fields);
    assert!(each(&types, "name").contains(&json!("incident.opened")));

    for (name, fields, words) in [
        ("webhook.test", json!({}), "built in"),
        ("invoice.*", json!({}), "not the name"),
        ("a", json!({"schema": {"type": "whole"}}), "schema"),
        ("a", json!({"schema": {"$ref": "urn:example:elsewhere"}}), "schema"),
        ("a", json!({"subject_fields": ["keys"]}), "subject_fields"),
    ] {
        let body = merged(json!({"audience": "workspace"}), fields);
        app.admin.call("PUT", &format!("/v1/admin/event-types/{name}"), body).await.assert_invalid(words);
    }
}
