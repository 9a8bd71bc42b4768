//! Lists that find their few rows without reading the application's many.

use super::*;

/// A whole list in one page, and its read units. The least of three, since the repair job's reads come and go.
async fn metered(app: &App, path: &str) -> (Vec<Value>, f64) {
    let mut least = f64::MAX;
    for _ in 0..3 {
        app.meter.start();
        assert_eq!(app.admin.read(path).await["done"], true);
        least = least.min(app.meter.stop().read_units);
    }
    (app.admin.rows(path).await, least)
}

async fn send_many(app: &App, count: usize) {
    let events = vec![json!({"type": "invoice.paid", "workspace_id": "shop", "data": {}}); 100];
    for _ in 0..count / 100 {
        app.admin.post("/v1/admin/events/batch", json!({"events": events})).await;
    }
    app.settle().await;
}

fn id_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

#[tokio::test]
async fn a_quiet_endpoints_messages_are_found_without_reading_the_others() {
    let app = shop().await;
    let older = send(&app, json!({})).await;
    let (_, busy) = endpoint(&app, json!({}), &[]).await;
    let (_, quiet) = endpoint(&app, json!({"channels": ["rare"]}), &[]).await;
    let mut expected = Vec::new();
    for _ in 0..4 {
        expected.insert(0, send(&app, json!({"channels": ["rare"]})).await);
    }
    // A resend neither lists its message twice nor moves it.
    app.admin.svix("POST", &format!("{}/endpoint/{}/resend", expected[2], id_of(&quiet)), Value::Null).await;
    send_many(&app, 300).await;

    let (messages, units) = metered(&app, &format!("{quiet}/msg")).await;
    assert_eq!(
        Vec::from_iter(messages.iter().map(|it| text(&it["id"]))),
        Vec::from_iter(expected.iter().map(|it| id_of(it)))
    );
    // Each of the other messages would be two.
    assert!(units < 60.0, "{units}");
    let before = text(&messages[1]["timestamp"]);
    assert_eq!(app.admin.rows(&format!("{quiet}/msg?before={before}")).await, messages[2..]);

    let of_busy = app.admin.rows(&format!("{busy}/msg?before={}", text(&messages[0]["timestamp"]))).await;
    assert!(of_busy.len() == 3 && of_busy.iter().all(|it| it["id"] != id_of(&older)), "{of_busy:?}");
}

#[tokio::test]
async fn attempts_of_a_rare_tag_or_of_no_possible_status_are_found_without_reading_the_others() {
    let app = shop().await;
    let (_, path) = endpoint(&app, json!({}), &[500, 200]).await;
    let attempts = format!("{SHOP}/attempt/endpoint/{}", id_of(&path));
    for _ in 0..4 {
        send(&app, json!({"tags": ["rare"]})).await;
    }
    app.advance(MINUTE).await;
    let expected = app.admin.rows(&attempts).await;
    send_many(&app, 300).await;

    let (tagged, units) = metered(&app, &format!("{attempts}?tag=rare")).await;
    assert_eq!((tagged.len(), &tagged), (5, &expected));
    assert!(units < 60.0, "{units}");
    let (pending, units) = metered(&app, &format!("{attempts}?status=1")).await;
    assert!(pending.is_empty() && units < 8.0, "{units}");
}

#[tokio::test]
async fn replacing_an_application_leaves_alone_the_endpoints_that_have_its_rate_limit() {
    let app = shop().await;
    for _ in 0..45 {
        endpoint(&app, json!({}), &[]).await;
    }
    let replace = async || {
        app.meter.start();
        app.admin.svix("PUT", SHOP, json!({"name": "Shop", "uid": "shop", "throttleRate": 5})).await;
        let reads = app.meter.stop().table_reads;
        app.settle().await;
        reads
    };
    let changing = replace().await;
    let repeating = replace().await.min(replace().await);
    assert!(changing > 45 && repeating < 20, "{changing} and {repeating}");
}

#[tokio::test]
async fn a_busy_endpoints_stats_count_more_than_the_last_week() {
    let app = shop().await;
    let (_, path) = endpoint(&app, json!({}), &[]).await;
    send_many(&app, 2100).await;
    app.advance(8 * DAY).await;
    send(&app, json!({})).await;
    assert_eq!(app.admin.read(&format!("{path}/stats")).await["success"], 2101);
}
