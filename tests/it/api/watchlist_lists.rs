//! Creating many watchlists, and finding them again.

use super::support::*;

fn of(product: &str, fields: Value) -> Value {
    merged(merged(tv_below_250(), json!({"canonical_product_id": product})), fields)
}

async fn app_with_products() -> App {
    let app = App::start().await;
    app.offers("shop", json!([{"price": 300, "name": "Telewizor ŻÓŁTY"}, observation("radio", 300)])).await;
    app
}

#[tokio::test]
async fn a_batch_answers_for_each_watchlist_in_order() {
    let app = app_with_products().await;
    app.plan(json!({"watchlist_limit": 20})).await;
    let mut watchlists = vec![of("none", json!({})), json!(7), of("tv", json!({"percent": 5}))];
    watchlists.extend((0..21).map(|number| of("tv", json!({"label": number.to_string()}))));
    let request = json!({"watchlists": watchlists});
    let entries = app.api.idempotent("once").post("/v1/watchlists/batch", request.clone()).await;
    let codes = each(&each(&entries, "error"), "code");
    assert_eq!(codes[..3], ["source_unavailable", "invalid_request", "invalid_request"]);
    assert_eq!((codes.len(), &codes[22], &codes[23]), (24, &Value::Null, &json!("plan_limit_exceeded")));
    assert_eq!(app.read(&entries[19]).await["label"], "16");
    assert_eq!(app.api.idempotent("once").post("/v1/watchlists/batch", request).await, entries);
    assert_eq!(app.api.all("/v1/watchlists").await.len(), 20);

    for count in [0, 101] {
        let request = json!({"watchlists": vec![tv_below_250(); count]});
        app.api.call("POST", "/v1/watchlists/batch", request).await.assert_invalid("100");
    }
}

#[tokio::test]
async fn a_batch_can_skip_those_that_exist() {
    let app = app_with_products().await;
    let existing = app.watchlist(json!({})).await.result();
    let unlike = [json!({"target_price": 249}), json!({"label": "x"}), json!({"canonical_product_id": "radio"})];
    let mut watchlists = vec![of("tv", json!({"target_price": "250.00"}))];
    watchlists.extend(unlike.iter().cycle().take(30).map(|fields| of("tv", fields.clone())));
    let entries = app.api.post("/v1/watchlists/batch", json!({"watchlists": watchlists, "skip_existing": true})).await;
    assert_eq!((&entries[0]["id"], &entries[28]["id"]), (&existing["id"], &entries[1]["id"]));
    assert_eq!(each(&entries, "duplicate").iter().filter(|duplicate| duplicate.is_null()).count(), 3);
    assert_eq!(app.api.all("/v1/watchlists").await.len(), 4);
}

#[tokio::test]
async fn the_list_is_narrowed_by_product_or_by_words_and_keeps_to_its_tenant() {
    let app = app_with_products().await;
    for others in [app.sandbox().await, app.workspace("other", json!({})).await] {
        others.post("/v1/watchlists", tv_below_250()).await;
        assert_eq!(others.all("/v1/watchlists?canonical_product_id=tv").await.len(), 1);
    }
    for (product, label) in [("tv", "one"), ("radio", "two"), ("tv", "three"), ("tv", "four")] {
        app.api.post("/v1/watchlists", of(product, json!({"label": label}))).await;
    }
    for (query, labels) in [
        ("canonical_product_id=tv", &["four", "three", "one"][..]),
        ("q=zolty", &["four", "three", "one"]),
        ("q=RADIO+tw", &["two"]),
        ("q=our&canonical_product_id=tv", &["four"]),
        ("canonical_product_id=none", &[]),
    ] {
        let mut found = Vec::new();
        let mut offset = Some(String::new());
        while let Some(at) = offset {
            let page = app.api.call("GET", &format!("/v1/watchlists?{query}&limit=2&offset={at}"), "").await.json();
            found.extend(each(&page["result"], "label"));
            offset = page["next_offset"].as_str().map(str::to_owned);
        }
        assert_eq!(found, labels, "{query}");
    }
}
