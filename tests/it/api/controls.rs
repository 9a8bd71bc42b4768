//! Custom headers, filters, rate limits and imported secrets.

use watchpost_store::ports::{Expect, Table, Write};

use super::support::*;

#[tokio::test]
async fn headers_are_sent_never_shown_and_stay_behind_when_the_host_changes() {
    let app = App::start().await;
    let (hook, endpoint) =
        app.subscribe_with(&app.api, json!({"headers": {" Authorization ": " Bearer t0ken "}}), &[]).await;
    assert!(
        !json!([endpoint, app.read(&endpoint).await, app.api.get("/v1/webhooks").await]).to_string().contains("t0ken")
    );
    let moved = app.receivers.hook(&[]);
    for (change, receiver, expected) in [
        (json!({"description": "unrelated"}), &hook, Some("Bearer t0ken")),
        (json!({"url": format!("{}?v=2", hook.url)}), &hook, Some("Bearer t0ken")),
        (json!({"url": moved.url}), &moved, None),
        (json!({"url": hook.url, "headers": {"authorization": "Bearer again"}}), &hook, Some("Bearer again")),
        (json!({"headers": null}), &hook, None),
    ] {
        app.api.patch(&path(&endpoint), change.clone()).await;
        app.publish(change.clone()).await;
        let request = receiver.received().pop().unwrap();
        assert_eq!((request.json()["data"].take(), request.header("authorization")), (change, expected));
    }
}

#[tokio::test]
async fn bad_controls_are_refused_by_field() {
    let app = App::start().await;
    let too_many: serde_json::Map<_, _> = (0..21).map(|n| (format!("X-{n}"), json!("v"))).collect();
    for (field, value) in [
        ("headers", json!(too_many)),
        ("headers", json!({"X-Webhook-Signature": "v"})),
        ("headers", json!({"transfer-encoding": "v"})),
        ("headers", json!({"X-A": "1", "x-a": "2"})),
        ("headers", json!({"X-A": "1\r\nX-B: 2"})),
        ("filter", json!("event.data.amount = 5")),
        ("filter", json!("amount > 5")),
        ("filter", json!("event.data.name == “smart quotes”")),
        ("rate_limit_per_second", json!(0)),
        ("rate_limit_per_second", json!(0.5)),
        ("secret", json!("fifteen-letters")),
        ("secret", json!("zażółć gęślą jaźń, dwa razy")),
    ] {
        let body = json!({"url": "https://a.example/", "events": ["*"], field: value});
        app.api.call("POST", "/v1/webhooks", body).await.assert_invalid(field);
    }
}

#[tokio::test]
async fn a_deep_filter_is_refused_however_it_is_spelt() {
    let app = App::start().await;
    let nested = format!("{}true{}", "(".repeat(90), ")".repeat(90));
    for filter in [
        format!("// it's deep\n{nested}"),
        format!(r"r'\' == '' || {nested}"),
        format!("'''it's''' == '' || {nested}"),
        format!("{}1", "1==".repeat(330)),
        format!("{}1", "1 in ".repeat(200)),
    ] {
        let body = json!({"url": "https://a.example/", "events": ["*"], "filter": filter});
        app.api.call("POST", "/v1/webhooks", body).await.assert_invalid("too complex");
    }
}

#[tokio::test]
async fn a_filter_queues_only_what_it_matches_until_it_is_removed() {
    let app = App::start().await;
    let filter =
        "// Large ones (don't page us for the rest).\r\nevent.type == 'invoice.paid' && event.data.amount >= 100";
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"filter": filter}), &[]).await;
    for data in [
        json!({"amount": 99.99}),
        json!({"amount": "100"}),
        json!({"total": 100}),
        json!([100]),
        json!({"amount": 1e2}),
    ] {
        app.publish(data).await;
    }
    app.api.patch(&path(&endpoint), json!({"filter": null})).await;
    app.publish("anything").await;
    assert_eq!(hook.data(), [json!({"amount": 100.0}), json!("anything")]);
    assert_eq!(app.deliveries(&endpoint).await.len(), 2);
}

/// It rejects every event, in about 78,000 steps. That is within its share among 20 filters, and beyond it among 30.
fn costly_filter() -> String {
    let hundred = json!(Vec::from_iter(0..100));
    format!("[0, 1].exists(a, {hundred}.exists(b, b < 95 && {hundred}.exists(c, c < 0)))")
}

#[tokio::test]
async fn a_workspaces_filters_share_a_budget_and_what_is_beyond_it_is_delivered() {
    let app = App::start().await;
    let neighbour = app.workspace("neighbour", json!({})).await;
    let (neighbours_hook, _) = app.subscribe_with(&neighbour, json!({"filter": costly_filter()}), &[]).await;
    let (hook, _) = app.subscribe_with(&app.api, json!({"filter": costly_filter()}), &[]).await;
    let mut others = Vec::new();
    for _ in 0..30 {
        others.push(app.subscribe(&[]).await.1);
    }
    app.publish("alone").await;
    for other in &others {
        app.api.patch(&path(other), json!({"filter": "event.data == 0"})).await;
    }
    app.publish("crowded").await;
    app.publish_with(json!({"workspace_id": "neighbour"})).await;
    assert!(app.deliveries(&others[0]).await.len() == 1 && neighbours_hook.data().is_empty());
    for other in &others {
        app.api.delete(&path(other)).await;
    }
    app.publish("alone again").await;
    assert_eq!(hook.data(), ["crowded"]);
}

#[tokio::test]
async fn a_late_fan_out_shares_the_budget_as_it_was_when_the_event_was_accepted() {
    let app = App::start().await;
    let (hook, _) = app.subscribe_with(&app.api, json!({"filter": costly_filter()}), &[]).await;
    app.settle().await;
    app.workers.stop().await;
    let publish = async |data| {
        app.admin.post("/v1/admin/events", json!({"type": "invoice.paid", "workspace_id": "acme", "data": data})).await
    };
    publish("alone").await;
    let mut others = Vec::new();
    for _ in 0..30 {
        others.push(app.subscribe_with(&app.api, json!({"filter": "false"}), &[]).await.1);
    }
    publish("crowded").await;
    for other in &others {
        app.api.delete(&path(other)).await;
    }
    publish("alone again").await;
    app.restart().await.advance(10 * MINUTE).await;
    assert_eq!(hook.data(), ["crowded"]);
}

#[tokio::test]
async fn watches_share_a_budget_too() {
    let app = feed_app().await;
    let (hook, _, endpoint) = app.watch(json!([{"key": "k"}]), &[]).await;
    app.api.patch(&path(&endpoint), json!({"filter": costly_filter()})).await;
    app.detect("alone", json!({"keys": ["k"]})).await;
    for _ in 0..30 {
        let (_, _, other) = app.watch(json!([{"key": "k"}]), &[]).await;
        app.api.patch(&path(&other), json!({"filter": "false"})).await;
    }
    app.detect("crowded", json!({"keys": ["k"]})).await;
    assert_eq!(hook.data(), ["crowded"]);
}

#[tokio::test]
async fn more_large_events_than_may_be_held_parsed_are_all_judged() {
    let app = App::start().await;
    let (hook, _) = app.subscribe_with(&app.api, json!({"filter": "event.data.n % 6 == 0"}), &[]).await;
    let event =
        |n| json!({"type": "invoice.paid", "workspace_id": "acme", "data": {"n": n, "text": "x".repeat(250_000)}});
    app.admin.post("/v1/admin/events/batch", json!({"events": Vec::from_iter((0..12).map(event))})).await;
    app.settle().await;
    assert_eq!(sorted(each(&hook.data(), "n")), [0, 6]);
}

#[tokio::test]
async fn a_stored_filter_that_would_be_refused_passes_every_event_and_blocks_no_other_change() {
    let accepted = "event.data.matches('^a{0009}{09}$')";
    let refused = "event.data.matches('^a{9999}{99}$')";
    let (app, recorder) = recorded_app().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"filter": accepted}), &[]).await;
    app.settle().await;
    for mut item in app.workers.table.get(&recorder.holding(accepted).await).await.unwrap().into_iter().flatten() {
        let mut body = item.body.to_vec();
        let start = body.windows(accepted.len()).position(|bytes| bytes == accepted.as_bytes()).unwrap();
        body[start..][..refused.len()].copy_from_slice(refused.as_bytes());
        item.body = body.into();
        app.workers.table.write(&[Write::Put(item, Expect::Anything)]).await.unwrap();
    }

    for change in [json!({"description": "changed"}), json!({"filter": refused, "rate_limit_per_second": 5})] {
        assert_eq!(app.api.patch(&path(&endpoint), change).await["filter"], refused);
    }
    app.publish("b").await;
    assert_eq!(hook.data(), ["b"]);
    let another = json!({"filter": format!("!{refused}")});
    app.api.call("PATCH", &path(&endpoint), another).await.assert_invalid("too large");
}

#[tokio::test]
async fn a_rate_limit_spaces_attempts_and_waiting_uses_none_up() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"rate_limit_per_second": 2}), &[]).await;
    app.publish_many(30).await;
    let attempts = each(&app.deliveries(&endpoint).await, "attempt_history");
    let mut starts: Vec<_> =
        attempts.iter().filter_map(|history| history.get(0)).map(|first| time(&first["started_at"])).collect();
    starts.sort();
    assert!(starts.windows(3).all(|three| three[2].since(three[0]) >= SECOND), "{starts:?}");

    app.api.patch(&path(&endpoint), json!({"rate_limit_per_second": null})).await;
    app.settle().await;
    assert_eq!(sorted(hook.data()), Vec::from_iter(0..30));
    assert_eq!(each(&app.deliveries(&endpoint).await, "attempts"), [1; 30]);
}

#[tokio::test]
async fn a_watchs_webhook_takes_the_same_controls_and_an_imported_secret() {
    let app = feed_app().await;
    let (hook, watch, _) = app.watch(json!([{"key": "k"}]), &[]).await;
    let secret = "from another sender";
    let controls =
        json!({"url": hook.url, "secret": secret, "headers": {"X-Tenant": "7"}, "filter": "event.data == 'big'"});
    app.api.put(&under(&watch, "webhook"), controls).await;
    for data in ["small", "big"] {
        app.detect(data, json!({"keys": ["k"]})).await;
    }
    assert_eq!(hook.data(), ["big"]);
    assert!(hook.received()[0].is_signed_with(secret) && hook.received()[0].header("x-tenant") == Some("7"));
}

#[tokio::test]
async fn a_line_under_a_rate_limit_holds_up_no_test_and_is_forgotten_with_its_deliveries() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"rate_limit_per_second": 1}), &[]).await;
    app.publish_many(200).await;
    app.api.post(&under(&endpoint, "test"), json!({"confirm": true})).await;
    app.settle().await;
    assert!(hook.data().contains(&json!({"test": true})));

    app.api.patch(&path(&endpoint), json!({"url": format!("{}?new", hook.url)})).await;
    app.publish_many(5).await;
    let newest = &app.deliveries(&endpoint).await[..5];
    let is_near = |due: &Value| due.is_null() || time(due) < app.service.now() + 20 * SECOND;
    assert!(each(newest, "next_attempt_at").iter().all(is_near), "{newest:?}");
}

#[tokio::test]
async fn a_new_rate_limit_does_not_cut_a_retrys_wait_short() {
    let app = App::start().await;
    let (hook, endpoint) = app.subscribe_with(&app.api, json!({"rate_limit_per_second": 5}), &[500]).await;
    app.publish(1).await;
    app.api.patch(&path(&endpoint), json!({"rate_limit_per_second": 4})).await;
    app.settle().await;
    assert_eq!(hook.data(), [1]);
}

#[tokio::test]
async fn a_url_that_is_too_long_once_encoded_is_refused() {
    let body = json!({"url": format!("https://a.example/{}", "ż".repeat(400)), "events": ["*"]});
    App::start().await.api.call("POST", "/v1/webhooks", body).await.assert_refused(400, "invalid_url");
}
