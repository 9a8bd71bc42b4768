//! A row that a newer release wrote, or that is damaged, holds up only its own work.

use bytes::Bytes;
use watchpost_store::ports::{Expect, Item, Table, Write};

use super::support::*;

/// Makes the row with this id unreadable, and returns it as it was.
async fn spoil(table: &Recorder, prefix: &str, id: &Value) -> Item {
    let keys = table.holding(&text(id)).await;
    let key = keys.into_iter().find(|key| key.partition.starts_with(prefix) && key.sort == text(id)).unwrap();
    let item = table.get(&[key]).await.unwrap().remove(0).unwrap();
    put(table, Item { body: Bytes::from_static(b"\x02from the future"), ..item.clone() }).await;
    item
}

async fn put(table: &Recorder, item: Item) {
    table.write(&[Write::Put(Item { signal: false, ..item }, Expect::Anything)]).await.unwrap();
}

#[tokio::test]
async fn an_endpoint_that_cannot_be_read_gets_its_events_once_it_can_and_the_others_at_once() {
    let (app, table) = recorded_app().await;
    let app = with_feed(app).await;
    let (sound, _) = app.subscribe(&[]).await;
    let (spoilt, subscription) = app.subscribe(&[]).await;
    let (sound_watch, ..) = app.watch(json!([{"key": "k"}]), &[]).await;
    let (spoilt_watch, watch, _) = app.watch(json!([{"key": "k"}]), &[]).await;
    let rows = [spoil(&table, "sub#", &subscription["id"]).await, spoil(&table, "watch#", &watch["id"]).await];

    app.publish("paid").await;
    app.detect("flood", json!({"keys": ["k"]})).await;
    let counts = || [&sound, &sound_watch, &spoilt, &spoilt_watch].map(|hook| hook.received().len());
    assert_eq!(counts(), [1, 1, 0, 0]);
    assert_eq!((app.api.all("/v1/webhooks").await.len(), app.api.all("/v1/watches").await.len()), (1, 1));
    app.api.call("GET", &path(&subscription), "").await.assert_refused(500, "internal_error");

    app.advance(HOUR).await;
    for row in rows {
        put(&table, row).await;
    }
    app.advance(11 * MINUTE).await;
    assert_eq!(counts(), [1; 4]);
}

#[tokio::test]
async fn a_held_delivery_that_cannot_be_read_is_neither_the_probe_nor_forgotten() {
    let (app, table) = recorded_app().await;
    let (hook, endpoint) = app.subscribe(&[400, 200]).await;
    for data in ["starts a cooldown", "spoilt", "sound"] {
        app.publish(data).await;
    }
    let row = spoil(&table, "d#", &app.deliveries(&endpoint).await[1]["id"]).await;
    app.advance(16 * MINUTE).await;
    app.advance(2 * MINUTE).await;
    assert_eq!((hook.data().split_off(1), app.deliveries(&endpoint).await.len()), (vec![json!("sound")], 2));

    put(&table, row).await;
    app.advance(11 * MINUTE).await;
    assert_eq!(hook.data()[2], "spoilt");
}

#[tokio::test]
async fn a_watchlist_that_cannot_be_read_silences_no_other() {
    let (app, table) = recorded_app().await;
    let (hook, _) = app.subscribe_with(&app.api, json!({"events": ["watchlist.triggered"]}), &[]).await;
    app.price(300).await;
    let spoilt = app.watchlist(json!({})).await.result();
    let sound = app.watchlist(json!({})).await.result();
    spoil(&table, "wl#", &spoilt["id"]).await;
    app.price(200).await;
    assert_eq!(each(&hook.data(), "watchlist_id"), [sound["id"].clone()]);
}

#[tokio::test]
async fn a_marker_that_cannot_be_read_does_not_keep_the_probe_from_being_chosen() {
    let (app, table) = recorded_app().await;
    let (hook, endpoint) = app.subscribe(&[400, 200]).await;
    app.publish("starts a cooldown").await;
    app.publish("spoilt").await;
    let spoilt = text(&app.latest(&endpoint).await["id"]);
    app.publish("sound").await;
    let marker = table.holding(&spoilt).await.into_iter().find(|key| key.partition.starts_with("back#")).unwrap();
    let marker = table.get(&[marker]).await.unwrap().remove(0).unwrap();
    put(&table, Item { body: Bytes::from_static(b"\x02from the future"), ..marker.clone() }).await;

    app.advance(16 * MINUTE).await;
    assert_eq!(hook.data(), ["starts a cooldown", "sound"]);
    put(&table, marker).await;
    app.advance(11 * MINUTE).await;
    assert_eq!(hook.data(), ["starts a cooldown", "sound", "spoilt"]);
}
