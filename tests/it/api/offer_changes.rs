//! A version of offers that is activated with a type.

use super::support::*;

async fn app_with_history() -> App {
    let app = feed_app().await;
    let schema = json!({"properties": {"currency": {"enum": ["EUR", "PLN"]}}});
    let feed = json!({"audience": "feed", "subject_fields": ["keys"], "schema": schema});
    app.admin.put("/v1/admin/event-types/price.changed", feed).await;
    app
}

async fn begin(app: &App, offers: Value) -> String {
    app.begin_offers("shop", offers, json!({"type": "price.changed"})).await
}

#[tokio::test]
async fn each_change_of_the_sources_best_offer_is_published_under_its_product() {
    let app = app_with_history().await;
    let (hook, ..) = app.watch(json!([{"key": "tv"}]), &[]).await;
    let baseline = begin(&app, json!([{"price": 300}, observation("radio", 5), observation("lamp", 7)])).await;
    let (alerts, _) = listen(&app, &[]).await;
    app.watchlist(json!({})).await.result();
    let offers = json!([{"price": 300}, {"price": 240, "shipping": 5, "seller": "x"}, observation("radio", 5), observation("fan", 1)]);
    let job = begin(&app, offers).await;
    app.settle().await;
    assert_has(&app.admin.get(&baseline).await, json!({"baseline": true, "unchanged": 3, "added": 0}));
    let counts = json!({"status": "done", "queued": 1, "added": 1, "changed": 1, "removed": 1, "unchanged": 1});
    assert_has(&app.admin.get(&job).await, counts);
    assert_eq!(alerts.data().len(), 1);

    begin(&app, json!([{"price": 240, "available": false}])).await;
    app.settle().await;
    let changes = hook.data();
    assert_eq!(each(&changes, "change"), ["changed", "removed"]);
    assert_has(&changes[0]["before"], json!({"price": "300", "seller": null, "source_id": "shop"}));
    assert_has(&changes[0]["after"], json!({"price": "240", "total": "245", "seller": "x", "currency": "EUR"}));
    assert_eq!(app.api.all("/v1/events?key=tv").await.len(), 2);
}

#[tokio::test]
async fn versions_in_quick_succession_lose_no_change_even_if_they_are_published_late() {
    let app = app_with_history().await;
    let version = |price: usize| json!(Vec::from_iter((0..20).map(|it| observation(&format!("sku-{it}"), price))));
    app.offers("shop", version(1)).await;
    app.workers.stop().await;
    for price in 2..5 {
        begin(&app, version(price)).await;
    }
    let app = app.restart_after(HOUR).await;
    for _ in 0..4 {
        app.advance(2 * MINUTE).await;
    }
    let changes = each(&app.api.all("/v1/events?key=sku-7").await, "data");
    assert_eq!(each(&each(&changes, "after"), "price"), ["4", "3", "2"]);
    assert_eq!(each(&each(&changes, "before"), "price"), ["3", "2", "1"]);
    assert_eq!(app.api.all("/v1/events?types=price.changed").await.len(), 60);
}

#[tokio::test]
async fn a_version_that_breaks_its_type_is_not_activated() {
    let app = app_with_history().await;
    app.load("1", json!([merged(observation("tv", 1), json!({"currency": "USD"}))])).await.result();
    for (event_type, code) in [("price.changed", "schema_violation"), ("invoice.paid", "invalid_request")] {
        let activation = json!({"type": event_type, "expires_at": "2200-01-01T00:00:00Z"});
        app.admin
            .call("POST", "/v1/admin/sources/shop/versions/1/activate", activation)
            .await
            .assert_refused(400, code);
    }
    assert_eq!(app.admin.all("/v1/admin/sources").await, NONE);
}
