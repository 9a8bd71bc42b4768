//! What one workspace may take, and that staying within it changes no result.

use std::f64::consts::TAU;

use watchpost_service::Options;
use watchpost_store::ports::Clock;

use super::by_hand::Rig;
use super::support::*;

/// About 40 bytes for each vertex.
fn circle(longitude: f64, radius: f64, vertices: u32) -> Value {
    let vertex = |number| {
        let (north, east) = (TAU * f64::from(number % vertices) / f64::from(vertices)).sin_cos();
        [longitude + radius * east, 52.0 + radius * north]
    };
    json!({"type": "Polygon", "coordinates": [Vec::from_iter((0..=vertices).map(vertex))]})
}

#[tokio::test(start_paused = true)]
async fn a_workspace_past_its_request_limit_is_refused_alone() {
    let rig = Rig::start().await;
    let admin = rig.another_process(Options { requests_per_second: 2.try_into().ok(), ..Options::default() });
    let client_of = async |workspace: &str| {
        let key = admin.post(&format!("/v1/admin/workspaces/{workspace}/keys"), json!({"mode": "live"})).await;
        admin.with_key(&text(&key["key"]))
    };
    let flood = async |client: &Client| join_all((0..30).map(|_| client.call("GET", "/v1/event-types", ""))).await;
    let replies = flood(&client_of("acme").await).await;
    assert_eq!((count(&replies, 200), replies[29].header("retry-after")), (20, Some("1")));
    replies[29].assert_refused(429, "rate_limited");

    let second_key = client_of("acme").await;
    assert_eq!(count(&flood(&second_key).await, 200), 0);
    assert_eq!([count(&flood(&client_of("other").await).await, 200), count(&flood(&admin).await, 200)], [20, 30]);
    rig.set_time(rig.host.now() + SECOND);
    assert_eq!(count(&flood(&second_key).await, 200), 2);
}

#[tokio::test(start_paused = true)]
async fn creating_and_deleting_stops_at_a_days_storage_and_small_changes_still_work() {
    let rig = Rig::start().await;
    rig.admin.patch("/v1/admin/workspaces/acme", json!({"plan": {"watch_item_limit": 1}})).await;
    let customer = rig.customer().await;
    let endpoint = customer.all("/v1/webhooks").await.remove(0);
    let types = Vec::from_iter((0..200).map(|number| format!("{number}{}.*", "x".repeat(120))));
    let subscription = json!({"url": rig.hook.url, "events": types});
    let mut rounds = 0;
    let refusal = loop {
        let reply = customer.call("POST", "/v1/webhooks", &subscription).await;
        if reply.status != 201 {
            break reply;
        }
        customer.delete(&path(&reply.result())).await;
        rounds += 1;
        assert!(rounds < 3000, "it is never refused");
    };
    assert!(rounds > 900 && refusal.assert_refused(429, "rate_limited").contains("52 MB"), "{rounds} {refusal:?}");
    let watch = json!({"items": [{"polygon": circle(20.0, 1.0, 1000)}]});
    customer.call("POST", "/v1/watches", &watch).await.assert_refused(429, "rate_limited");
    customer.patch(&path(&endpoint), json!({"enabled": false})).await;
    customer.patch(&path(&endpoint), json!({"enabled": true})).await;
    customer.post(&under(&endpoint, "secret-rotation"), json!({})).await;
    customer.delete(&path(&endpoint)).await;
    let in_another_process = rig.another_process(Options::default()).with_key(&customer.key);
    in_another_process.call("POST", "/v1/watches", &watch).await.assert_refused(429, "rate_limited");

    rig.set_time(rig.host.now() + SECOND * refusal.header("retry-after").unwrap().parse::<u32>().unwrap());
    customer.post("/v1/watches", watch).await;
}

#[tokio::test]
async fn a_replayed_history_query_has_the_same_events_and_stores_only_their_ids() {
    let app = feed_app().await;
    for letter in ["a", "b", "c"] {
        app.detect(&letter.repeat(200_000), json!({"keys": ["k"]})).await;
    }
    let client = app.api.idempotent("k");
    app.meter.start();
    let first = client.call("POST", "/v1/events/query", json!({"limit": 2})).await;
    assert!(app.meter.stop().write_units < 10);

    app.detect("later", json!({"keys": ["k"]})).await;
    let again = client.call("POST", "/v1/events/query", json!({"limit": 2})).await;
    assert!(again.header("idempotency-replayed") == Some("true") && again.body == first.body);
    assert_eq!(app.api.get("/v1/usage").await["events_read"], 2);
}

#[tokio::test]
async fn a_history_page_ends_short_among_large_events_that_miss_and_the_next_goes_on() {
    let app = feed_app().await;
    let wanted = app.detect("wanted", json!({"geometry": point(20.9, 52.9)})).await;
    for _ in 0..40 {
        app.detect(&"x".repeat(250_000), json!({"geometry": circle(20.0, 1.0, 20)})).await;
    }
    let query = "/v1/events?point=20.9,52.9";
    let first = app.api.call("GET", query, "").await.json();
    assert!(first["result"] == json!([]) && first["next_offset"].is_string());
    assert_eq!(each(&app.api.all(query).await, "id"), [wanted]);
}

#[tokio::test]
async fn a_watch_too_costly_for_a_shared_page_gets_the_same_delivery_from_a_job() {
    let (app, recorder) = recorded_app().await;
    let app = with_feed(app).await;
    let areas = (0..20).map(|number| json!({"polygon": circle(20.0, 0.91 + f64::from(number) / 50.0, 500)}));
    let (hook, watch, _) = app.watch(areas.chain([json!({"key": "k"})]).collect(), &[]).await;
    // It lies 1.2 degrees from their centre, and within the boxes of all.
    app.detect("a", json!({"geometry": point(20.85, 52.85), "keys": ["k"]})).await;

    let [body] = &bodies(&hook)[..] else { panic!("{:?}", hook.data()) };
    assert_eq!(each(&body["matched"], "id"), each(&watch["items"], "id")[15..]);
    assert!(recorder.ever_held("job#match#"));
}

#[tokio::test]
async fn large_events_that_wait_for_memory_are_bound_by_a_pause_made_meanwhile() {
    const ENDPOINTS: usize = 20;
    const EVENTS: usize = 10;
    let app = App::start().await;
    let hook = app.receivers.hook(&[]);
    let mut endpoints = Vec::new();
    for _ in 0..ENDPOINTS {
        endpoints.push(app.api.post("/v1/webhooks", json!({"url": hook.url, "events": ["*"]})).await);
    }
    let held = hook.hold().await;
    let event = json!({"type": "invoice.paid", "workspace_id": "acme", "data": "x".repeat(250_000)});
    app.admin.post("/v1/admin/events/batch", json!({"events": vec![event; EVENTS]})).await;
    hook.wait_for(120).await;
    for endpoint in &endpoints {
        app.api.patch(&path(endpoint), json!({"enabled": false})).await;
    }
    drop(held);
    app.settle().await;
    assert!(hook.received().len() <= 32 * 1024 * 1024 / 250_000);

    for endpoint in &endpoints {
        app.enable(endpoint, true).await;
    }
    assert_eq!(hook.received().len(), ENDPOINTS * EVENTS);
}

#[tokio::test]
async fn a_watch_too_costly_for_one_page_of_a_job_still_names_every_item_that_matched() {
    let app = feed_app().await;
    let areas = |radii: [f64; 4]| Vec::from_iter(radii.map(|radius| json!({"polygon": circle(20.0, radius, 19_000)})));
    let (hook, mut watch, _) = app.watch(areas([1.3, 1.0, 1.0, 1.0]).into(), &[]).await;
    for radii in [[1.0, 1.3, 1.0, 1.0], [1.0, 1.0, 1.0, 1.3]] {
        watch = app.api.patch(&path(&watch), json!({"add_items": areas(radii)})).await;
    }
    app.detect("a", json!({"geometry": point(20.85, 52.85)})).await;

    let [body] = &bodies(&hook)[..] else { panic!("{:?}", hook.data()) };
    assert_eq!(each(&body["matched"], "id"), [0, 5, 11].map(|item| watch["items"][item]["id"].clone()));
}
