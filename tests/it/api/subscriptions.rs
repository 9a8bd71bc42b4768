//! `/v1/webhooks`: what a subscription takes, and what a change does to its queue.

use super::support::*;

#[tokio::test]
async fn a_new_subscription_reads_back_tidied_and_without_its_secret() {
    let app = App::start().await;
    let typed =
        json!({"url": " https://a.example/in?x=1\n", "events": [" invoice.paid", "incident.*", "invoice.paid"]});
    let mut made = app.api.post("/v1/webhooks", typed).await;
    assert_has(
        &made,
        json!({"url": "https://a.example/in?x=1", "events": ["incident.*", "invoice.paid"], "watch_id": null,
        "enabled": true, "status": "active", "disabled_reason": null, "consecutive_failures": 0, "cooldown_until": null,
        "last_error_code": null, "incident": null, "missed_since": null}),
    );
    let secret = text(&made.as_object_mut().unwrap().remove("secret").unwrap());
    assert!(secret.starts_with("whsec_") && secret.len() == 50 && secret.ends_with('='), "{secret}");
    assert_eq!(app.api.get(&format!("/v1/webhooks/%20{}%0A", text(&made["id"]))).await, made);
    assert_eq!(app.api.all("/v1/webhooks").await, [made]);
}

#[tokio::test]
async fn a_bad_url_or_choice_is_refused_on_creation_and_on_a_change() {
    let app = feed_app().await;
    app.admin.put("/v1/admin/event-types/planned", json!({"audience": "workspace", "has_producer": false})).await;
    app.receivers
        .names
        .lock()
        .insert("mixed.example".into(), ["8.8.8.8", "10.0.0.1"].map(|a| a.parse().unwrap()).into());
    let (_, endpoint) = app.subscribe(&[]).await;
    let before = app.read(&endpoint).await;
    for (fields, code) in [
        (json!({"url": "a.example/hook"}), "invalid_url"),
        (json!({"url": "http://a.example/"}), "invalid_url"),
        (json!({"url": "https://a.example:8443/"}), "invalid_url"),
        (json!({"url": "https://user:password@a.example/"}), "invalid_url"),
        (json!({"url": "https://a.example/#part"}), "invalid_url"),
        (json!({"url": "https://[::1]/"}), "unsafe_url"),
        (json!({"url": "https://MIXED.example/"}), "unsafe_url"),
        (json!({"events": []}), "invalid_request"),
        (json!({"events": ["invoice.payed"]}), "unknown_event_type"),
        (json!({"events": ["invoice*"]}), "unknown_event_type"),
        (json!({"events": ["email.requested"]}), "unknown_event_type"),
        (json!({"events": ["planned"]}), "event_type_has_no_producer"),
        (json!({"events": ["*", "flood.changed"]}), "event_type_needs_watch"),
    ] {
        let body = merged(json!({"url": "https://a.example/", "events": ["*"]}), fields);
        app.api.call("POST", "/v1/webhooks", &body).await.assert_refused(400, code);
        app.api.call("PATCH", &path(&endpoint), body).await.assert_refused(400, code);
    }
    assert_eq!(app.api.all("/v1/webhooks").await, [before]);
}

#[tokio::test]
async fn wildcards_take_later_types_once_each_and_never_a_feed() {
    let app = feed_app().await;
    let (prefixed, _) =
        app.subscribe_with(&app.api, json!({"events": ["invoice.*", "invoice.paid", "flood.*"]}), &[]).await;
    let (everything, _) = app.subscribe_with(&app.api, json!({"events": ["*"]}), &[]).await;
    let names = ["invoice.paid", "invoice.line.added", "invoices.sent"];
    for name in names {
        app.admin.put(&format!("/v1/admin/event-types/{name}"), json!({"audience": "workspace"})).await;
        app.publish_with(json!({"type": name, "data": name})).await;
    }
    app.detect("feed", json!({"keys": ["k"]})).await;
    assert_eq!(prefixed.data(), names[..2]);
    assert_eq!(everything.data(), names);
}

#[tokio::test]
async fn a_late_fan_out_goes_by_the_moment_of_acceptance() {
    let app = App::start().await;
    let (paused, pausing) = app.subscribe(&[]).await;
    let (_, deleted) = app.subscribe(&[]).await;
    let (rechosen, choosing) = app.subscribe_with(&app.api, json!({"events": ["webhook.test"]}), &[]).await;
    app.workers.stop().await;
    let publish = async |data: &str| {
        app.admin.post("/v1/admin/events", json!({"type": "invoice.paid", "workspace_id": "acme", "data": data})).await
    };
    publish("first").await;
    let (newcomer, _) = app.subscribe(&[]).await;
    app.api.delete(&path(&deleted)).await;
    app.api.patch(&path(&pausing), json!({"enabled": false})).await;
    publish("second").await;
    app.api.patch(&path(&pausing), json!({"enabled": true})).await;
    app.api.patch(&path(&choosing), json!({"events": ["invoice.paid"]})).await;
    app.plan(json!({"expires_at": "2020-01-01T00:00:00Z"})).await;
    publish("suspended").await;
    app.plan(json!({"expires_at": null})).await;
    publish("third").await;

    let app = app.restart().await;
    assert_eq!(sorted(paused.data()), ["first", "third"]);
    assert_eq!(sorted(newcomer.data()), ["second", "third"]);
    assert_eq!(rechosen.data(), ["third"]);
    assert_eq!(each(&app.deliveries(&deleted).await, "last_error_code"), ["endpoint_deleted"]);
}

#[tokio::test]
async fn a_pause_holds_the_queue_and_skips_what_comes_meanwhile() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe(&[500, 200]).await;
    app.publish("queued").await;
    let paused = app.enable(&endpoint, false).await;
    assert_has(&paused, json!({"enabled": false, "status": "paused"}));
    app.publish("skipped").await;
    app.advance(HOUR).await;
    assert_eq!((hook.received().len(), app.deliveries(&endpoint).await.len()), (1, 1));
    assert!(time(&paused["missed_since"]) > time(&endpoint["created_at"]));
    assert_eq!(app.enable(&endpoint, false).await["missed_since"], paused["missed_since"]);

    assert_has(&app.enable(&endpoint, true).await, json!({"status": "active", "missed_since": paused["missed_since"]}));
    assert_eq!(hook.data(), ["queued", "queued"]);
}

#[tokio::test]
async fn a_real_change_or_a_deletion_cancels_the_queue_at_once() {
    let app = App::start().await;
    let moved = app.receivers.hook(&[]);
    for (method, body, code) in [
        ("PATCH", json!({"url": moved.url}), "endpoint_changed"),
        ("PATCH", json!({"events": ["*"]}), "endpoint_changed"),
        ("PATCH", json!({"filter": "event.data == 1"}), "endpoint_changed"),
        ("DELETE", json!({}), "endpoint_deleted"),
    ] {
        let (hook, endpoint) = app.subscribe(&[500]).await;
        app.publish(1).await;
        assert!(app.api.call(method, &path(&endpoint), body).await.status < 300);
        let cancelled = json!({"status": "cancelled", "last_error_code": code, "attempts": 1, "next_attempt_at": null});
        assert_has(&app.latest(&endpoint).await, cancelled.clone());
        app.advance(HOUR).await;
        assert_has(&app.latest(&endpoint).await, cancelled);
        assert_eq!((hook.received().len(), moved.received().len()), (1, 0));
        app.api.call("DELETE", &path(&endpoint), "").await;
    }
}

#[tokio::test]
async fn saving_the_same_values_changes_nothing_even_if_a_type_has_lost_its_producer() {
    let app = App::start().await;
    let (hook, endpoint) =
        app.subscribe_with(&app.api, json!({"events": ["invoice.paid", "incident.*"]}), &[500, 200]).await;
    app.publish(1).await;
    app.admin.put("/v1/admin/event-types/invoice.paid", json!({"audience": "workspace", "has_producer": false})).await;
    let respelt = format!(" {} ", hook.url.replace(".example", ".EXAMPLE:443"));
    let same =
        json!({"url": respelt, "events": ["incident.*", " invoice.paid", "incident.*"], "description": "billing"});
    assert_has(
        &app.api.patch(&path(&endpoint), same).await,
        json!({"consecutive_failures": 1, "description": "billing"}),
    );
    app.advance(MINUTE).await;
    assert_eq!(app.latest(&endpoint).await["status"], "delivered");
}

#[tokio::test]
async fn a_request_on_the_wire_keeps_its_true_outcome_and_spares_the_new_url() {
    let app = App::start().await;
    for (status, outcome) in [(200, "delivered"), (400, "failed"), (500, "cancelled")] {
        let (hook, endpoint) = app.subscribe(&[status]).await;
        let wire = hook.hold().await;
        app.api.post(&under(&endpoint, "test"), json!({"confirm": true})).await;
        hook.wait_for(1).await;
        app.api.patch(&path(&endpoint), json!({"url": "https://moved.example/"})).await;
        assert_eq!(app.latest(&endpoint).await["status"], "sending");
        drop(wire);
        app.settle().await;
        let delivery = app.latest(&endpoint).await;
        assert_eq!(delivery["status"], outcome);
        assert_eq!(each(&delivery["attempt_history"], "http_status"), [status]);
        assert_has(&app.read(&endpoint).await, json!({"consecutive_failures": 0, "cooldown_until": null}));
    }
}

#[tokio::test]
async fn a_test_event_passes_any_filter_reaches_one_endpoint_and_comes_once_a_minute() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"filter": "event.data.amount > 1"}), &[]).await;
    let (bystander, _) = app.subscribe_with(&app.api, json!({"events": ["*", "webhook.test"]}), &[]).await;
    let route = under(&endpoint, "test");
    for unconfirmed in [json!({}), json!({"confirm": false})] {
        app.api.call("POST", &route, unconfirmed).await.assert_invalid("confirm");
    }
    let replies = join_all((0..5).map(|_| app.api.call("POST", &route, json!({"confirm": true})))).await;
    let (queued, limited): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 202);
    assert_eq!(queued.len(), 1);
    limited[0].assert_refused(429, "rate_limited");
    assert!((1..=60).contains(&limited[0].header("retry-after").unwrap().parse::<u32>().unwrap()));

    app.advance(MINUTE).await;
    let queued = queued[0].result();
    assert_has(&bodies(&hook)[0], json!({"id": queued["event_id"], "type": "webhook.test", "data": {"test": true}}));
    assert_has(&app.latest(&endpoint).await, json!({"id": queued["delivery_id"], "status": "delivered"}));
    app.send_test(&endpoint).await;
    assert_eq!((hook.received().len(), bystander.received().len()), (2, 0));
    app.enable(&endpoint, false).await;
    app.api.call("POST", &route, json!({"confirm": true})).await.assert_refused(409, "endpoint_inactive");
}

#[tokio::test]
async fn a_url_is_shown_with_the_path_and_query_that_will_be_sent() {
    let app = App::start().await;
    for (typed, shown) in [
        ("https://A.example:443//a%2Fb/?y=%7e&x=[1]+2", None),
        ("https://a.example?x", None),
        ("https://a.example/a/../b", Some("https://a.example/b")),
        ("https://a.example/łódź?q='x'", Some("https://a.example/%C5%82%C3%B3d%C5%BA?q=%27x%27")),
    ] {
        let made = app.api.post("/v1/webhooks", json!({"url": typed, "events": ["*"]})).await;
        assert_eq!(made["url"], shown.unwrap_or(typed));
    }
}

#[tokio::test]
async fn a_star_leaves_out_our_notices_and_none_of_the_operators_types() {
    let app = App::start().await;
    let (hook, _) = app.subscribe_with(&app.api, json!({"events": ["*"]}), &[]).await;
    for name in ["incident.created", "endpoint.deployed"] {
        app.admin.put(&format!("/v1/admin/event-types/{name}"), json!({"audience": "workspace"})).await;
        app.publish_with(json!({"type": name})).await;
    }
    app.subscribe(&[400]).await;
    app.publish("opens an incident").await;
    assert_eq!(each(&bodies(&hook), "type"), ["incident.created", "endpoint.deployed", "invoice.paid"]);
    let reserved =
        app.admin.call("PUT", "/v1/admin/event-types/watchpost.mine", json!({"audience": "workspace"})).await;
    reserved.assert_invalid("built-in");
}
