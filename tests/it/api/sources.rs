//! `/v1/admin/sources`: versions, and the deliveries that are tied to them.

use super::support::*;

#[tokio::test]
async fn versions_that_are_begun_in_one_microsecond_share_no_offers() {
    let app = app_ticking_by(0).await;
    app.workers.stop().await;
    for product in ["tv", "radio", "lamp"] {
        app.load(product, json!([observation(product, 300)])).await.result();
    }
    let activation = json!({"expires_at": app.service.now() + DAY, "expected_count": 1});
    app.admin.post("/v1/admin/sources/shop/versions/lamp/activate", activation).await;
    app.watchlist(json!({"canonical_product_id": "lamp"})).await.result();
    app.watchlist(json!({"canonical_product_id": "tv"})).await.assert_refused(409, "source_unavailable");
}

#[tokio::test]
async fn only_a_complete_version_begun_after_the_current_one_becomes_current() {
    let app = App::start().await;
    app.activate("unknown", DAY).await.assert_refused(409, "incomplete_version");
    app.load("slow", json!([observation("tv", 1)])).await.result();
    for _ in 0..2 {
        app.load("fast", json!([observation("tv", 300), observation(" radio ", "20")])).await.result();
    }
    app.watchlist(json!({})).await.assert_refused(409, "source_unavailable");

    let route = "/v1/admin/sources/shop/versions/fast/activate";
    let expecting = |count: u64| json!({"expires_at": "2999-01-01T00:00:00Z", "expected_count": count});
    app.admin.call("POST", route, expecting(4)).await.assert_refused(409, "incomplete_version");
    app.admin.call("POST", route, json!({"expires_at": "2020-01-01T00:00:00Z"})).await.assert_invalid("expires_at");
    assert_eq!(app.admin.call("POST", route, expecting(2)).await.status, 202);
    app.activate("slow", DAY).await.assert_refused(409, "stale_version");
    assert_eq!(app.load("fast", json!([observation("tv", 2)])).await.status, 409);
    assert_has(&app.watchlist(json!({})).await.result(), json!({"current_price": "300", "currency": "EUR"}));
}

#[tokio::test]
async fn a_bad_observation_is_refused_by_its_place_and_nothing_of_its_call_is_loaded() {
    let app = App::start().await;
    for (fields, words) in [
        (json!({"price": "1 249,99"}), "comma"),
        (json!({"price": -1}), "negative"),
        (json!({"price": null}), "price"),
        (json!({"currency": "zł"}), "currency"),
        (json!({"canonical_product_id": ""}), "canonical_product_id"),
        (json!({"canonical_product_id": "radio"}), "twice"),
    ] {
        let reply = app.load("1", json!([observation("radio", 5), merged(observation("tv", 1), fields)])).await;
        reply.assert_invalid("observations[1]");
        reply.assert_invalid(words);
    }
    app.load("1", (0..1001).map(|n| observation(&n.to_string(), 1)).collect()).await.assert_invalid("1000");
    app.activate("1", DAY).await.assert_refused(409, "incomplete_version");
}

#[tokio::test]
async fn a_new_version_or_an_expiry_cancels_what_is_unsent_for_good() {
    let app = App::start().await;
    app.admin.patch("/v1/admin/settings", json!({"subscription_policy": {"first_wait_seconds": 3600}})).await;
    let (hook, endpoint) = app.subscribe(&[500]).await;
    for code in ["source_superseded", "source_expired"] {
        app.load(code, json!([observation("tv", 1)])).await.result();
        app.activate(code, 10 * MINUTE).await.result();
        app.publish_with(json!({"data": code, "source": {"id": "shop", "version": code}})).await;
        if code == "source_superseded" {
            app.price(2).await;
        } else {
            app.advance(10 * MINUTE).await;
        }
        let delivery = app.latest(&endpoint).await;
        assert_has(&delivery, json!({"status": "cancelled", "last_error_code": code}));
        app.api.call("POST", &under(&delivery, "retry"), "").await.assert_refused(409, "source_invalid");
    }
    app.advance(2 * HOUR).await;
    assert_eq!(hook.received().len(), 2);
}

#[tokio::test]
async fn a_replaced_version_is_cleared_away() {
    let (app, table) = recorded_app().await;
    app.load("1", json!([observation("discontinued", 1)])).await.result();
    app.activate("1", DAY).await.result();
    assert_eq!(table.holding("discontinued").await.len(), 1);
    app.price(1).await;
    app.advance(10 * MINUTE).await;
    assert_eq!(table.holding("discontinued").await, []);
}
