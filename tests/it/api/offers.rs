//! The best offer among many sellers and sources, and the rules that follow it.

use watchpost_store::ports::{Expect, Item, Table, Write};
use watchpost_store::records::cursors::ProductCursor;
use watchpost_store::records::job::Job;
use watchpost_store::records::source::load_version;
use watchpost_store::{decode, encode, keys};

use super::support::*;

fn at(price: impl Into<Value>) -> Value {
    json!([{"price": price.into()}])
}

fn without_the_tv() -> Value {
    json!([{"canonical_product_id": "radio", "price": 1}])
}

async fn watch_for(app: &App, condition: &str, fields: Value) -> Value {
    app.watchlist(merged(json!({"condition": condition, "target_price": null}), fields)).await.result()
}

#[tokio::test]
async fn the_lowest_total_that_can_be_bought_in_any_source_counts() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    app.offers("a", json!([{"price": 299, "name": " Big\n TV "}])).await;
    app.offers("b", at(279)).await;
    let watchlist = app.watchlist(json!({"label": " Gift "})).await.result();
    assert_has(&watchlist, json!({"current_price": "279", "source_id": "b", "name": "Big TV", "problem": null}));

    let sold_out = json!({"price": 199, "seller": "x", "available": false});
    app.offers("b", json!([sold_out, {"price": 245, "shipping": 10, "seller": "y"}, {"price": 0, "shipping": 1}]))
        .await;
    app.offers("a", json!([{"price": 5, "currency": "PLN"}])).await;
    assert_eq!(hook.data(), NONE);

    let offer = json!({"price": "230", "shipping": "5.50", "seller": "z", "name": "TV", "url": "https://z.example/tv"});
    app.offers("new", json!([offer, {"price": 240, "url": "javascript:alert(1)"}])).await;
    let [alert] = &hook.data()[..] else { panic!("{:?}", hook.data()) };
    assert_has(alert, json!({"price": "235.50", "offer": offer, "label": "Gift", "condition": "target_price"}));
    assert_eq!(alert["source"]["id"], "new");
    assert_has(&app.read(&watchlist).await, json!({"current_price": "235.50", "offer": offer, "armed": false}));

    app.offers("new", json!([{"price": 240, "url": "javascript:alert(1)"}])).await;
    assert_eq!(app.read(&watchlist).await["offer"]["url"], Value::Null);
}

const EAN: &str = "5901234123457";
const PADDED_EAN: &str = "05901234123457";

#[tokio::test]
async fn a_barcode_is_one_product_however_each_shop_and_customer_pads_it() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    app.offers("a", json!([observation(EAN, 300)])).await;
    let of = |id| merged(tv_below_250(), json!({"canonical_product_id": id}));
    app.api.post("/v1/watchlists/batch", json!({"watchlists": [of(EAN), of(PADDED_EAN)]})).await;
    app.offers("b", json!([observation(PADDED_EAN, 200), observation(EAN, 200)])).await;
    assert_eq!(sorted(each(&hook.data(), "canonical_product_id")), [PADDED_EAN, EAN]);
    assert_eq!(each(&each(&hook.data(), "offer"), "price"), ["200"; 2]);
    for filter in ["canonical_product_id", "q"] {
        let found = app.api.all(&format!("/v1/watchlists?{filter}={PADDED_EAN}")).await;
        assert_eq!(each(&found, "current_price"), ["200"; 2], "{filter}");
    }
    let conflicting = json!([observation(EAN, 1), observation(PADDED_EAN, 2)]);
    app.load("1", conflicting).await.assert_invalid("given twice");
}

#[tokio::test]
async fn a_barcodes_changes_reach_a_watch_of_any_spelling_and_new_padding_is_no_change() {
    let app = feed_app().await;
    let (hook, ..) = app.watch(json!([{"key": EAN}]), &[]).await;
    for (id, price) in [(EAN, 300), (PADDED_EAN, 300), (PADDED_EAN, 200)] {
        app.begin_offers("a", json!([observation(id, price)]), json!({"type": "flood.changed"})).await;
        app.settle().await;
    }
    let [change] = &hook.data()[..] else { panic!("{:?}", hook.data()) };
    assert_has(&change["after"], json!({"canonical_product_id": PADDED_EAN, "total": "200"}));
}

#[tokio::test]
async fn a_padded_barcode_that_the_first_release_loaded_is_still_found() {
    let (app, recorder) = recorded_app().await;
    let (hook, _) = listen(&app, &[]).await;
    let load_as_it_did = async |name: &str, price: u32| {
        app.load(name, json!([observation(EAN, price)])).await.result();
        let begun_at = load_version(&app.store, "shop", name).await.unwrap().unwrap().begun_at;
        let [filed, padded] = [EAN, PADDED_EAN].map(|id| keys::offer(&keys::observations("shop", begun_at), id, None));
        let row = recorder.get(std::slice::from_ref(&filed)).await.unwrap().remove(0).unwrap();
        let moved = [Write::Put(Item { key: padded, ..row }, Expect::Anything), Write::Delete(filed, Expect::Anything)];
        recorder.write(&moved).await.unwrap();
        app.activate(name, DAY).await.result();
    };
    load_as_it_did("1", 300).await;
    assert_eq!(app.watchlist(json!({"canonical_product_id": PADDED_EAN})).await.result()["current_price"], "300");
    load_as_it_did("2", 200).await;
    assert_eq!(each(&hook.data(), "price"), ["200"]);

    app.admin.put("/v1/admin/event-types/price.changed", json!({"audience": "feed"})).await;
    let job = app.begin_offers("shop", json!([observation(PADDED_EAN, 190)]), json!({"type": "price.changed"})).await;
    app.settle().await;
    assert_has(&app.admin.get(&job).await, json!({"added": 0, "changed": 1, "removed": 0}));
}

#[tokio::test]
async fn a_product_that_leaves_a_source_is_followed_in_the_others() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    app.offers("a", at(300)).await;
    let watchlist = app.watchlist(json!({})).await.result();
    app.offers("a", without_the_tv()).await;
    assert_has(&app.read(&watchlist).await, json!({"current_price": null, "offer": null, "problem": "no_offer"}));
    app.offers("b", at(200)).await;
    app.offers("a", at(260)).await;
    app.offers("b", without_the_tv()).await;
    assert_has(&app.read(&watchlist).await, json!({"current_price": "260", "armed": true}));
    app.offers("b", at(201)).await;
    assert_eq!(each(&hook.data(), "price"), ["200", "201"]);
}

#[tokio::test]
async fn another_sources_version_does_not_repeat_an_alert_that_is_on_its_way() {
    let app = App::start().await;
    let (slow, _) = listen(&app, &[500, 200]).await;
    let (rejecting, _) = listen(&app, &[400, 200]).await;
    let (prompt, _) = listen(&app, &[]).await;
    app.offers("a", at(300)).await;
    app.watchlist(json!({})).await.result();
    for (source, price) in [("a", 200), ("b", 190), ("c", 400), ("b", 180)] {
        app.offers(source, at(price)).await;
    }
    app.advance(HOUR).await;
    app.offers("a", at(170)).await;
    let prices = [slow, rejecting, prompt].map(|hook| each(&hook.data(), "price"));
    assert_eq!(prices, [&["200", "200"][..], &["200", "180"], &["200"]]);
}

#[tokio::test]
async fn an_alert_that_its_source_cancels_comes_from_the_next_best() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[500, 200]).await;
    app.offers("a", at(300)).await;
    app.watchlist(json!({})).await.result();
    for (source, offers) in [("a", at(200)), ("b", at(210)), ("a", without_the_tv())] {
        app.offers(source, offers).await;
    }
    let alerts = hook.data();
    assert_eq!(each(&alerts, "price"), ["200", "210"]);
    assert_eq!(alerts[0]["crossing_id"], alerts[1]["crossing_id"]);
}

#[tokio::test]
async fn a_failed_alert_is_not_retried_once_another_has_told_it() {
    let app = App::start().await;
    let (hook, endpoint) = listen(&app, &[400, 200]).await;
    app.offers("a", at(300)).await;
    app.watchlist(json!({})).await.result();
    app.offers("a", at(200)).await;
    let failed = app.latest(&endpoint).await;
    app.offers("b", at(190)).await;
    app.advance(HOUR).await;
    app.api.call("POST", &under(&failed, "retry"), "").await.assert_refused(409, "alert_withdrawn");
    assert_eq!(hook.received().len(), 2);
}

#[tokio::test]
async fn a_drop_is_measured_from_creation_and_then_from_each_alert() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    app.offers("a", at(100)).await;
    let watchlist = watch_for(&app, "percent_drop", json!({"percent": 10})).await;
    for price in ["120", "90.01", "90", "89", "100", "81.01", "81"] {
        app.offers("a", at(price)).await;
    }
    assert_eq!([each(&hook.data(), "price"), each(&hook.data(), "previous_price")], [["90", "81"], ["100", "90"]]);
    assert_has(&app.read(&watchlist).await, json!({"percent": "10", "reference_price": "81", "target_price": null}));

    app.offers("a", at(200)).await;
    let changed = app.api.patch(&path(&watchlist), json!({"percent": "50"})).await;
    assert_eq!(changed["reference_price"], "200");
    app.api.call("PATCH", &path(&watchlist), json!({"target_price": 5})).await.assert_invalid("takes none");
}

#[tokio::test]
async fn a_drop_that_nobody_heard_of_does_not_lower_the_bar() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[500, 500, 200]).await;
    app.offers("a", at(100)).await;
    watch_for(&app, "percent_drop", json!({"percent": 10})).await;
    for price in [80, 85, 100, 90, 89] {
        app.offers("a", at(price)).await;
    }
    assert_eq!([each(&hook.data(), "price"), each(&hook.data(), "previous_price")], [["80", "85", "90"], ["100"; 3]]);
}

#[tokio::test]
async fn a_return_to_stock_follows_a_time_with_none_anywhere() {
    let app = App::start().await;
    let (hook, _) = listen(&app, &[]).await;
    let sold_out = || json!([{"price": 0, "available": false}]);
    app.offers("a", sold_out()).await;
    let watchlist = watch_for(&app, "back_in_stock", json!({})).await;
    assert_has(&watchlist, json!({"armed": true, "problem": null, "currency": "EUR"}));
    assert_eq!(app.watchlist(json!({"target_price": 1})).await.result()["problem"], "no_offer");
    for (source, offers) in [("a", at(5)), ("b", at(6)), ("a", sold_out()), ("a", at(7))] {
        app.offers(source, offers).await;
    }
    assert_eq!(watch_for(&app, "back_in_stock", json!({})).await["armed"], false);
    for (source, offers) in [("a", sold_out()), ("b", without_the_tv()), ("a", at(8))] {
        app.offers(source, offers).await;
    }
    assert_eq!(each(&hook.data(), "price"), ["5", "8", "8"]);
}

#[tokio::test]
async fn a_product_in_several_currencies_needs_one_chosen() {
    let app = App::start().await;
    app.offers("a", at(300)).await;
    app.offers("b", json!([{"price": 1200, "currency": "PLN"}])).await;
    app.watchlist(json!({})).await.assert_invalid("EUR, PLN");
    app.watchlist(json!({"currency": "USD"})).await.assert_invalid("only in EUR, PLN");
    assert_has(&app.watchlist(json!({"currency": "pln"})).await.result(), json!({"current_price": "1200"}));
}

#[tokio::test]
async fn a_watchlist_says_why_it_cannot_fire() {
    let app = App::start().await;
    app.offers("a", at(300)).await;
    let watchlist = app.watchlist(json!({})).await.result();
    assert_eq!(watchlist["problem"], "no_subscription");
    let (_, endpoint) = listen(&app, &[]).await;
    for (enabled, problem) in [(false, json!("no_subscription")), (true, json!(null))] {
        app.enable(&endpoint, enabled).await;
        assert_eq!(app.read(&watchlist).await["problem"], problem);
    }
    app.advance(DAY).await;
    assert_eq!(app.read(&watchlist).await["problem"], "source_expired");
    app.offers("b", at(310)).await;
    assert_has(&app.read(&watchlist).await, json!({"problem": null, "current_price": "310"}));
}

#[tokio::test]
async fn every_watchlist_of_a_popular_product_and_of_many_products_fires_once() {
    let app = App::start().await;
    app.plan(json!({"watchlist_limit": null})).await;
    let (hook, _) = listen(&app, &[]).await;
    let product = |number: usize| format!("sku-{number}");
    let version = |price: u32| json!(Vec::from_iter((0..900).map(|it| observation(&product(it), price))));
    app.offers("a", version(300)).await;
    let products = (0..300).map(|number| 3 * number).chain([1; 300]);
    let watchlists = products.map(|number| merged(tv_below_250(), json!({"canonical_product_id": product(number)})));
    for batch in Vec::from_iter(watchlists).chunks(100) {
        app.api.post("/v1/watchlists/batch", json!({"watchlists": batch})).await;
    }
    let job = app.begin_offers("b", version(200), json!({})).await;
    app.settle().await;
    app.offers("a", version(199)).await;
    assert_has(&app.admin.get(&job).await, json!({"status": "done", "queued": 600}));
    let mut told = sorted(each(&hook.data(), "watchlist_id"));
    assert_eq!(told.len(), 600);
    told.dedup();
    assert_eq!(told.len(), 600);
}

#[tokio::test]
async fn a_version_that_goes_on_from_the_last_ones_place_comes_round_to_every_watchlist() {
    let app = App::start().await;
    let products = Vec::from_iter((0..60).map(|number| format!("{}-{number}", ["a", "z"][number % 2])));
    let products = [products, vec!["tv".to_owned(); 40]].concat();
    app.offers("a", json!(Vec::from_iter(products.iter().map(|product| observation(product, 5))))).await;
    let in_stock = |id| json!({"canonical_product_id": id, "condition": "back_in_stock", "channel": "webhook"});
    app.api.post("/v1/watchlists/batch", json!({"watchlists": Vec::from_iter(products.iter().map(in_stock))})).await;
    app.workers.stop().await;

    // As if this evaluation had come past the last of the tv's watchlists when it was replaced.
    let job = app.begin_offers("a", at(5), json!({})).await;
    let table = app.workers.table.clone();
    let mut row = table.get(&[keys::job(job.rsplit('/').next().unwrap())]).await.unwrap().remove(0).unwrap();
    let mut replaced: Job = decode(&row.body).unwrap();
    let place = ProductCursor { from: "tv".into(), after: "~".into(), ..ProductCursor::default() };
    replaced.extras.products = vec![place; keys::PRODUCT_SHARDS];
    row.body = encode(&replaced);
    table.write(&[Write::Put(row, Expect::Anything)]).await.unwrap();
    drop(table);

    app.begin_offers("a", without_the_tv(), json!({})).await;
    assert_eq!(each(&app.restart().await.api.all("/v1/watchlists").await, "armed"), [true; 100]);
}

#[tokio::test]
async fn an_evaluation_reads_the_same_however_many_other_sources_list_the_products() {
    let mut reads = Vec::new();
    for others in [1, 8] {
        let app = App::start().await;
        let version = |price: u32| json!(Vec::from_iter((0..40).map(|it| observation(&format!("sku-{it}"), price))));
        for source in 0..=others {
            app.offers(&source.to_string(), version(300)).await;
        }
        let watchlists = (0..40).map(|it| merged(tv_below_250(), json!({"canonical_product_id": format!("sku-{it}")})));
        app.api.post("/v1/watchlists/batch", json!({"watchlists": Vec::from_iter(watchlists)})).await;
        app.settle().await;
        app.meter.start();
        app.offers("0", version(290)).await;
        reads.push(app.meter.stop().table_reads);
    }
    // A look at each source for each product would be 280 more. The repair job's own come and go.
    assert!(reads[1] < reads[0] + 100, "{reads:?}");
}

#[tokio::test]
async fn nothing_is_kept_of_a_product_that_nobody_watches() {
    let (app, table) = recorded_app().await;
    for source in ["a", "b"] {
        app.offers(source, json!([observation("teapot", 300)])).await;
    }
    let watchlist = app.watchlist(json!({"canonical_product_id": "teapot"})).await.result();
    app.api.delete(&path(&watchlist)).await;
    for source in ["a", "b"] {
        app.offers(source, without_the_tv()).await;
    }
    app.advance(10 * MINUTE).await;
    assert_eq!(table.holding("teapot").await, []);
    assert_eq!(table.holding(&text(&watchlist["id"])).await, []);
}

#[tokio::test]
async fn the_history_has_each_change_of_the_best_offer() {
    let app = App::start().await;
    app.offers("a", at(300)).await;
    let watchlist = app.watchlist(json!({})).await.result();
    for (source, offers) in
        [("b", at(400)), ("b", at(280)), ("a", without_the_tv()), ("b", without_the_tv()), ("a", at(9))]
    {
        app.advance(HOUR).await;
        app.offers(source, offers).await;
    }
    app.advance(2 * DAY).await;
    let caller = app.service.authenticate(&app.api.key).await.unwrap();
    let points = app.service.price_history(&caller, &text(&watchlist["id"])).await.unwrap();
    let shown = points.iter().map(|it| (it.at.since(time(&watchlist["created_at"])).as_secs() / 3600, it.price));
    assert_eq!(json!(Vec::from_iter(shown)), json!([[0, "300"], [2, "280"], [4, null], [5, "9"], [29, null]]));
}
