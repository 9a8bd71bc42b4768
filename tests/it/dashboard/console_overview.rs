//! The console's front page: who is failing, and the health of the whole.

use watchpost_domain::attempt::{ErrorCode, ErrorDetail};

use super::*;

const FRONT: &str = "/console";

/// Workspaces `shop0`, `shop1`… whose one endpoint each has just failed.
async fn fail_shops(app: &App, numbers: std::ops::Range<usize>) {
    let shops = numbers.map(|number| async move {
        let id = format!("shop{number}");
        app.subscribe_with(&app.workspace(&id, json!({})).await, json!({}), &[404]).await;
        app.admin.post("/v1/admin/events", json!({"type": "invoice.paid", "workspace_id": id, "data": 1})).await;
    });
    futures::future::join_all(shops).await;
    app.advance(MINUTE).await;
}

#[tokio::test]
async fn it_says_who_is_failing_and_why_until_a_delivery_succeeds() {
    let app = App::start().await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    console.get(FRONT).await.assert_shows(200, "Nobody is failing");

    app.admin.patch("/v1/admin/workspaces/acme", json!({"name": "Acme & Sons"})).await;
    let (hook, endpoint) = app.subscribe(&[401]).await;
    app.publish(1).await;
    let page = console.get(FRONT).await;
    for words in ["Acme &amp; Sons", "receiver0.example", "Access refused", "HTTP 401", "<strong>1</strong>"] {
        page.assert_shows(200, words);
    }
    let [link, given_up] = &page.rows()[..] else { panic!("{}", page.html) };
    assert_eq!(link, given_up);
    console.get(link).await.assert_shows(200, "An incident is open");

    let test = format!("/v1/webhooks/{}/test", text(&endpoint["id"]));
    let expired = Some(ErrorDetail::CertificateExpired);
    hook.reply([Response { detail: expired, ..Reply::Failed(ErrorCode::TlsError).into() }]);
    app.api.post(&test, json!({"confirm": true})).await;
    app.advance(MINUTE).await;
    let page = console.get(FRONT).await;
    page.assert_shows(200, "Certificate expired");
    assert!(page.html.find("Given up in the last day") < page.html.find("HTTP 401"), "{}", page.html);

    hook.answer(&[200]);
    app.api.post(&test, json!({"confirm": true})).await;
    app.settle().await;
    let page = console.get(FRONT).await;
    page.assert_shows(200, "Given up in the last day");
    page.assert_lacks("Failing now");
    app.advance(DAY).await;
    Browser::in_console(&app, &app.admin.key).await.get(FRONT).await.assert_shows(200, "Nobody is failing");
}

#[tokio::test]
async fn it_shows_the_traffic_the_backlog_and_late_sources_and_says_when_they_are_stale() {
    let app = App::start().await;
    let version = "/v1/admin/sources/shops/versions/1";
    app.admin.post(&format!("{version}/observations"), json!({"observations": [offer("tea", 9)]})).await;
    app.admin.post(&format!("{version}/activate"), json!({"expires_at": app.service.now() + 2 * MINUTE})).await;
    app.subscribe(&[]).await;
    app.subscribe(&[400]).await;
    app.publish("is given up on, and starts a cooldown").await;
    app.publish_many(6).await;
    app.advance(3 * MINUTE).await;
    app.advance(MINUTE).await;

    let console = Browser::in_console(&app, &app.admin.key).await;
    let page = console.get(FRONT).await;
    for words in [
        "Backlog</span><strong>6<",
        ">4 min ago<",
        "Deliveries, last hour</span><strong>14<",
        // The eighth is the notice of the incident.
        "Of 8 events",
        "Given up, last hour</span><strong>1<",
        "Delivered <b>7<",
        "1 source is late",
        "shops</code> expired",
    ] {
        page.assert_shows(200, words);
    }
    page.assert_lacks("watchpost doctor");
    app.workers.stop().await;
    app.workers.clock.advance(601).unwrap();
    console.get(FRONT).await.assert_shows(200, "These figures are out of date");
}

#[tokio::test]
async fn it_pages_through_all_who_fail_and_reads_no_more_for_more_of_them() {
    let app = App::start().await;
    let console = Browser::in_console(&app, &app.admin.key).await;
    let mut reads = Vec::new();
    for shops in [0..120, 120..360] {
        fail_shops(&app, shops).await;
        app.meter.start();
        console.get(FRONT).await.assert_shows(200, "No such route");
        reads.push(app.meter.stop());
    }
    // How the incidents fall into their shards is random, and may take one more call.
    assert!(reads[1].table_reads <= reads[0].table_reads + 2, "{reads:?}");
    // The failures are counted in the index, at some fifty to the unit and up to a bound.
    assert!(reads[1].read_units <= reads[0].read_units + 10.0, "{reads:?}");

    let mut listed = std::collections::BTreeSet::new();
    let mut next = Some(FRONT.to_owned());
    while let Some(link) = next {
        let page = console.get(&link).await;
        page.assert_shows(200, "Failing endpoints</span><strong>360<");
        listed.extend(page.rows());
        next = page.values("rel=\"next\" href=\"").pop();
    }
    assert_eq!(listed.len(), 360);
}
