//! What an earlier release stores after a rollback. `formats` has what it stored before.

use watchpost_domain::ids::Mode;
use watchpost_store::keys;
use watchpost_store::ports::{Expect, Table, Write};

use super::support::*;

#[tokio::test]
async fn what_the_first_release_stored_during_a_rollback_is_upgraded_too() {
    let app = feed_app().await;
    let event = app.detect("old", json!({"parcel_ids": [PARCEL]})).await;
    app.advance(2 * MINUTE).await;
    // As that release leaves them: the event is under its own spelling alone, and the watermark has no trailer.
    let table = app.workers.table.clone();
    let mut watermark = table.get(&[keys::watermark()]).await.unwrap().remove(0).unwrap();
    watermark.body.truncate(watermark.body.len() - 1);
    let common_id = keys::history(Mode::Live, "parcel:146510_2.0502.1/3").key(&event);
    table.write(&[Write::Put(watermark, Expect::Anything), Write::Delete(common_id, Expect::Anything)]).await.unwrap();
    drop(table);
    let respelled = "/v1/events?id=146510_8.0502.AR_2.1/3";
    assert_eq!(app.api.all(respelled).await, NONE);
    assert_eq!(each(&app.restart().await.api.all(respelled).await, "id"), [event]);
}
