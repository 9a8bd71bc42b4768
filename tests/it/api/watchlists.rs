//! `/v1/watchlists`: when a price fires, and who hears of it.

use super::support::*;

#[tokio::test]
async fn it_starts_armed_fires_strictly_below_and_is_armed_again_at_the_target() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    app.price(100).await;
    let watchlist = app.watchlist(json!({"canonical_product_id": " tv "})).await.result();
    let version = app.price(101).await;
    for price in ["90", "250.00", "250", "249.99999999999999999999", "1"] {
        app.price(price).await;
    }
    let alerts = hook.data();
    assert_eq!(each(&alerts, "price"), ["101", "249.99999999999999999999"]);
    assert_has(
        &alerts[0],
        json!({"watchlist_id": watchlist["id"], "canonical_product_id": "tv", "target_price": "250",
        "currency": "EUR", "source": {"id": "shop", "version": version}}),
    );
    assert_ne!(alerts[0]["crossing_id"], alerts[1]["crossing_id"]);
}

#[tokio::test]
async fn a_version_without_the_product_or_in_another_currency_neither_fires_nor_arms() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    app.price(300).await;
    let watchlist = app.watchlist(json!({})).await.result();
    let priced_in = |currency: &str, price: u32| merged(observation("tv", price), json!({"currency": currency}));
    let versions = [
        priced_in("USD", 1),
        priced_in(" eur", 200),
        priced_in("PLN", 900),
        observation("radio", 900),
        priced_in("EUR", 199),
    ];
    for (name, (observation, shown)) in
        versions.into_iter().zip([None, Some("200"), None, None, Some("199")]).enumerate()
    {
        app.load(&name.to_string(), json!([observation])).await.result();
        app.activate(&name.to_string(), DAY).await.result();
        assert_has(&app.read(&watchlist).await, json!({"current_price": shown, "currency": "EUR"}));
    }
    assert_eq!(each(&hook.data(), "price"), ["200"]);
}

#[tokio::test]
async fn a_new_target_arms_it_and_a_paused_deleted_or_test_watchlist_is_silent() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    let sandbox = app.sandbox().await;
    app.subscribe_with(&sandbox, json!({"events": ["*"]}), &[]).await;
    app.price(300).await;
    assert_has(&sandbox.post("/v1/watchlists", tv_below_250()).await, json!({"current_price": null}));
    app.api.delete(&path(&app.watchlist(json!({})).await.result())).await;
    let watchlist = app.watchlist(json!({})).await.result();
    for (change, price) in [
        (json!({"enabled": false}), 1),
        (json!({"enabled": true}), 2),
        (json!({"target_price": "250.0"}), 3),
        (json!({"target_price": 240}), 4),
    ] {
        app.api.patch(&path(&watchlist), change).await;
        app.price(price).await;
    }
    assert_eq!(each(&hook.data(), "price"), ["2", "4"]);
    assert_eq!(sandbox.all("/v1/webhook-deliveries").await, NONE);
}

#[tokio::test]
async fn pausing_or_deleting_cancels_unsent_webhooks_and_resuming_alerts_afresh() {
    let app = App::start().await;
    let (hook, endpoint) = listen(&app, &[500, 500, 500, 200]).await;
    app.offers("a", json!([{"price": 300}])).await;
    let paused = app.watchlist(json!({})).await.result();
    let drop = json!({"condition": "percent_drop", "percent": 10, "target_price": null});
    let deleted = app.watchlist(drop).await.result();
    // The drop's two crossings are tied to different sources, so both of its alerts wait.
    app.offers("a", json!([{"price": 200}])).await;
    app.offers("b", json!([{"price": 100}])).await;
    app.enable(&paused, false).await;
    app.api.delete(&path(&deleted)).await;
    app.advance(HOUR).await;
    assert_eq!(each(&app.deliveries(&endpoint).await, "last_error_code"), ["watchlist_stopped"; 3]);
    assert_eq!(hook.received().len(), 3);

    app.enable(&paused, true).await;
    app.offers("b", json!([{"price": 99}])).await;
    assert_eq!(each(&hook.data()[3..], "watchlist_id"), [paused["id"].clone()]);
}

#[tokio::test]
async fn a_frequent_refresh_does_not_swallow_an_alert() {
    let app = App::start().await;
    let (healthy, _) = listen(&app, &[]).await;
    let (flaky, _) = listen(&app, &[500, 500, 200]).await;
    let (rejecting, rejected) = listen(&app, &[400, 200]).await;
    app.price(300).await;
    app.watchlist(json!({})).await.result();
    for price in [201, 202, 203, 204] {
        app.price(price).await;
    }
    app.enable(&rejected, true).await;
    app.price(205).await;
    assert_eq!(each(&healthy.data(), "price"), ["201"]);
    assert_eq!(each(&flaky.data(), "price"), ["201", "202", "203"]);
    assert_eq!(each(&rejecting.data(), "price"), ["201", "204"]);
    let crossings = each(&[healthy.data(), flaky.data(), rejecting.data()].concat(), "crossing_id");
    assert!(crossings.iter().all(|id| *id == crossings[0]));
}

#[tokio::test]
async fn mail_needs_an_active_bridge_and_one_that_it_refuses_is_not_asked_for_again() {
    let app = App::start().await;
    let (webhook, _) = listen(&app, &[]).await;
    app.price(300).await;
    let by_mail = json!({"channel": "email", "email": " Buyer@example.com "});
    app.watchlist(by_mail.clone()).await.assert_refused(409, "delivery_unavailable");
    let (hook, endpoint, operator) = bridge(&app, &[500, 422]).await;
    for (enabled, status) in [(false, 409), (true, 201)] {
        operator.patch(&path(&endpoint), json!({"enabled": enabled})).await;
        assert_eq!(app.watchlist(by_mail.clone()).await.status, status);
    }
    for price in [201, 202, 203] {
        app.price(price).await;
    }
    assert_eq!(each(&each(&hook.data(), "data"), "price"), ["201", "202"]);
    assert_has(&hook.data()[0], json!({"to": "Buyer@example.com", "template": "watchlist.triggered"}));
    assert_eq!(webhook.data(), NONE);
}

#[tokio::test]
async fn a_watchlist_that_could_never_fire_is_refused() {
    let app = App::start().await;
    bridge(&app, &[]).await;
    app.price(300).await;
    for (fields, words) in [
        (json!({"target_price": "249,99"}), "comma"),
        (json!({"target_price": 0}), "target_price"),
        (json!({"condition": "any_drop"}), "condition"),
        (json!({"email": "buyer@example.com"}), "email"),
        (json!({"channel": "email"}), "email"),
        (json!({"channel": "email", "email": "buyer@example.com\r\nBcc: x@example.com"}), "email"),
    ] {
        app.watchlist(fields).await.assert_invalid(words);
    }
    app.watchlist(json!({"canonical_product_id": "TV"})).await.assert_refused(409, "source_unavailable");
    app.advance(DAY).await;
    app.watchlist(json!({})).await.assert_refused(409, "source_unavailable");
}

#[tokio::test]
async fn a_version_that_is_replaced_before_its_evaluation_is_skipped() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    app.price(300).await;
    app.watchlist(json!({})).await.result();
    app.workers.stop().await;
    let mut jobs = Vec::new();
    for price in ["201", "202"] {
        app.load(price, json!([observation("tv", price)])).await.result();
        let route = format!("/v1/admin/sources/shop/versions/{price}/activate");
        jobs.push(app.admin.post(&route, json!({"expires_at": "2999-01-01T00:00:00Z"})).await);
    }
    let app = app.restart().await;
    assert_eq!(each(&hook.data(), "price"), ["202"]);
    for job in jobs {
        assert_eq!(app.admin.get(&format!("/v1/jobs/{}", text(&job["job_id"]))).await["status"], "done");
    }
}

#[tokio::test]
async fn an_alert_that_met_a_pause_comes_with_the_next_low_version() {
    let app = App::start().await;
    let (hook, endpoint) = listen(&app, &[]).await;
    app.price(300).await;
    app.watchlist(json!({})).await.result();
    for (enabled, price) in [(false, 1), (true, 2), (true, 3)] {
        app.api.patch(&path(&endpoint), json!({"enabled": enabled})).await;
        app.price(price).await;
    }
    assert_eq!(each(&hook.data(), "price"), ["2"]);
}

#[tokio::test]
async fn a_product_is_the_same_with_its_accents_composed_or_not() {
    let app = App::start().await;
    let version = "/v1/admin/sources/shop/versions/1";
    let observations = json!({"observations": [observation("z\u{307}el", 300)]});
    app.admin.post(&format!("{version}/observations"), observations).await;
    app.admin.post(&format!("{version}/activate"), json!({"expires_at": "2200-01-01T00:00:00Z"})).await;
    assert_eq!(app.watchlist(json!({"canonical_product_id": "żel"})).await.result()["current_price"], "300");
}

#[tokio::test]
async fn an_alert_that_nobody_has_acknowledged_goes_to_whoever_listens_next() {
    let app = App::start().await;
    app.price(300).await;
    let watchlist = app.watchlist(json!({})).await.result();
    app.price(201).await;
    assert_eq!(app.read(&watchlist).await["armed"], true, "nobody was subscribed");

    let (deaf, doomed) = listen(&app, &[500]).await;
    app.plan(json!({"expires_at": "2020-01-01T00:00:00Z"})).await;
    app.price(202).await;
    app.plan(json!({"expires_at": null})).await;
    app.price(203).await;
    app.api.delete(&path(&doomed)).await;
    app.price(204).await;

    let (hook, _) = listen(&app, &[]).await;
    app.price(205).await;
    let (too_late, _) = listen(&app, &[]).await;
    app.price(206).await;
    assert_eq!(
        [deaf.data(), hook.data(), too_late.data()].map(|alerts| each(&alerts, "price")),
        [&["203"][..], &["205"], &[]]
    );
    assert_eq!(deaf.data()[0]["crossing_id"], hook.data()[0]["crossing_id"]);
}

#[tokio::test]
async fn a_mail_that_one_bridge_never_sent_goes_to_its_successor() {
    let app = App::start().await;
    let (_, broken, operator) = bridge(&app, &[500]).await;
    app.price(300).await;
    app.watchlist(json!({"channel": "email", "email": "buyer@example.com"})).await.result();
    app.price(201).await;
    operator.delete(&path(&broken)).await;
    let (hook, ..) = bridge(&app, &[]).await;
    app.price(202).await;
    app.price(203).await;
    assert_eq!(each(&each(&hook.data(), "data"), "price"), ["202"]);
}

#[tokio::test]
async fn a_price_of_zero_is_no_price() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    app.price(0).await;
    app.watchlist(json!({})).await.assert_refused(409, "source_unavailable");
    app.price(300).await;
    let watchlist = app.watchlist(json!({})).await.result();
    for price in ["0.00", "200", "0", "199", "0"] {
        app.price(price).await;
    }
    assert_has(&app.read(&watchlist).await, json!({"current_price": null, "armed": false}));
    assert_eq!(each(&hook.data(), "price"), ["200"]);
}
