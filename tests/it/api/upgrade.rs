//! What an earlier release stores after a rollback. `formats` has what it stored before.

use watchpost_domain::ids::Mode;
use watchpost_store::keys;
use watchpost_store::ports::{Expect, Item, Table, Write};
use watchpost_store::records::watchlist::Watchlist;
use watchpost_store::records::watermark::Watermark;
use watchpost_store::{decode, encode};

use super::support::*;

#[tokio::test]
async fn what_the_first_release_stored_during_a_rollback_is_upgraded_too() {
    let app = feed_app().await;
    let event = app.detect("old", json!({"parcel_ids": [PARCEL]})).await;
    app.advance(2 * MINUTE).await;
    // As that release leaves them: the event is under its own spelling alone, and the watermark has no trailer.
    let table = app.workers.table.clone();
    let mut watermark = table.get(&[keys::watermark()]).await.unwrap().remove(0).unwrap();
    watermark.body = encode(&decode::<Watermark>(&watermark.body).unwrap());
    let common_id = keys::history(Mode::Live, "parcel:146510_2.0502.1/3").key(&event);
    table.write(&[Write::Put(watermark, Expect::Anything), Write::Delete(common_id, Expect::Anything)]).await.unwrap();
    drop(table);
    let respelled = "/v1/events?id=146510_8.0502.AR_2.1/3";
    assert_eq!(app.api.all(respelled).await, NONE);
    assert_eq!(each(&app.restart().await.api.all(respelled).await, "id"), [event]);
}

#[tokio::test]
async fn watchlists_of_the_first_release_stay_armed_or_fired_and_follow_every_source() {
    let (app, recorder) = recorded_app().await;
    let (hook, _) = listen(&app, &[]).await;
    app.price(300).await;
    let fired = app.watchlist(json!({})).await.result();
    let armed = app.watchlist(json!({"target_price": 150})).await.result();
    app.price(200).await;
    app.advance(2 * MINUTE).await;

    // As that release leaves them: with no trailer, and with nothing filed under their product.
    let table = app.workers.table.clone();
    let mut writes = Vec::new();
    for partition in ["\"pwl#", "\"watched#", "\"lists#", "\"chart#"] {
        writes.extend(recorder.holding(partition).await.into_iter().map(|key| Write::Delete(key, Expect::Anything)));
    }
    for mut row in table.get(&recorder.holding("partition: \"wl#").await).await.unwrap().into_iter().flatten() {
        row.body = encode(&decode::<Watchlist>(&row.body).unwrap());
        writes.push(Write::Put(row, Expect::Anything));
    }
    let mut watermark = table.get(&[keys::watermark()]).await.unwrap().remove(0).unwrap();
    watermark.body = encode(&decode::<Watermark>(&watermark.body).unwrap());
    writes.push(Write::Put(watermark, Expect::Anything));
    assert_eq!(writes.len(), 8);
    table.write(&writes).await.unwrap();
    drop((table, recorder));

    let app = app.restart().await;
    assert_eq!(each(&app.api.all("/v1/watchlists?canonical_product_id=tv").await, "armed"), [true, false]);
    app.offers("another", json!([{"price": 100}])).await;
    assert_eq!(each(&hook.data(), "watchlist_id"), [fired["id"].clone(), armed["id"].clone()]);
}

#[tokio::test]
async fn incidents_and_backlogs_of_an_earlier_release_enter_the_lists_across_workspaces() {
    let (app, recorder) = recorded_app().await;
    let (_, endpoint) = app.subscribe(&[503]).await;
    app.publish_many(70).await;
    app.advance(MINUTE).await;

    // As that release leaves them: in no list, and with no trailer.
    let table = app.workers.table.clone();
    let rows = [recorder.holding("partition: \"back#").await, recorder.holding("partition: \"sub#").await].concat();
    let unlisted = |row| Write::Put(Item { listed: None, signal: false, ..row }, Expect::Anything);
    let mut writes = Vec::from_iter(table.get(&rows).await.unwrap().into_iter().flatten().map(unlisted));
    let mut watermark = table.get(&[keys::watermark()]).await.unwrap().remove(0).unwrap();
    watermark.body = encode(&decode::<Watermark>(&watermark.body).unwrap());
    writes.push(Write::Put(watermark, Expect::Anything));
    table.write(&writes).await.unwrap();
    drop((table, recorder));
    assert_eq!(app.admin.all("/v1/admin/incidents").await, NONE);

    let app = app.restart().await;
    assert_eq!(each(&app.admin.all("/v1/admin/incidents").await, "endpoint_id"), [endpoint["id"].clone()]);
    app.advance(MINUTE).await;
    let health = app.admin.get("/v1/admin/health").await;
    assert_has(&health["waiting"], json!({"count": 70, "accuracy": "at_least"}));
    assert_eq!(health["given_up_last_day"]["accuracy"], "at_least");
    app.advance(HOUR).await;
    app.advance(MINUTE).await;
    assert_has(&app.admin.get("/v1/admin/health").await["waiting"], json!({"count": 70, "accuracy": "exact"}));
}

#[tokio::test]
async fn mail_about_a_workspace_that_the_first_release_erased_is_erased() {
    let (app, recorder) = recorded_app().await;
    let (hook, ..) = bridge(&app, &[]).await;
    for id in ["leaver", "stayer"] {
        let client = app.workspace(id, json!({})).await;
        let contact = json!({"contact_email": format!("{id}@it.example")});
        app.admin.patch(&format!("/v1/admin/workspaces/{id}"), contact).await;
        app.subscribe_with(&client, json!({}), &[404]).await;
        app.publish_with(json!({"workspace_id": id})).await;
    }
    app.advance(3 * MINUTE).await;
    let mails = recorder.get(&recorder.holding("\"to\":\"leaver@").await).await.unwrap();
    app.admin.delete("/v1/admin/workspaces/leaver").await;
    app.advance(5 * MINUTE).await;

    // As that release leaves them: the mail is still there, and the watermark has no trailer.
    let kept = |mail| Write::Put(Item { signal: false, ..mail }, Expect::Anything);
    let mut writes = Vec::from_iter(mails.into_iter().flatten().map(kept));
    let mut watermark = recorder.get(&[keys::watermark()]).await.unwrap().remove(0).unwrap();
    watermark.body = encode(&decode::<Watermark>(&watermark.body).unwrap());
    writes.push(Write::Put(watermark, Expect::Anything));
    recorder.write(&writes).await.unwrap();
    drop(recorder);

    let app = app.restart().await;
    let statuses = async || {
        let paths = each(&bodies(&hook), "id").into_iter().map(|id| format!("/v1/admin/events/{}", text(&id)));
        join_all(paths.map(async |path| app.admin.call("GET", &path, "").await.status)).await
    };
    assert_eq!(statuses().await, [200, 200]);
    app.advance(HOUR).await;
    assert_eq!(statuses().await, [404, 200]);
}
