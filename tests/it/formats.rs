//! What a released format stored must open whole. `formats/N.tar.gz` is never rewritten once format N is released.

use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use watchpost_domain::time::{HOUR, MINUTE, Timestamp};
use watchpost_store::ports::{Clock, SystemClock};
use watchpost_tests::app::App;
use watchpost_tests::client::text;
use watchpost_tests::receivers::Receivers;

const ARCHIVE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/it/formats/1.tar.gz");

/// The folder lives in the year 2100, so that nothing in it expires.
fn time_until(time: &str) -> Duration {
    time.parse::<Timestamp>().unwrap().since(SystemClock.now())
}

fn tar(flags: &str, folder: &TempDir, files: &[&str]) {
    assert!(
        Command::new("tar").args([flags, ARCHIVE, "-C"]).arg(folder.path()).args(files).status().unwrap().success()
    );
}

/// Later releases may add fields.
fn holds(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(_), Value::Object(then)) => then.iter().all(|(name, value)| holds(&now[name], value)),
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(a, b)| holds(a, b))
        }
        _ => now == then,
    }
}

fn land_event() -> Value {
    let subject = json!({"keys": ["k"], "parcel_ids": ["146510_8.0502.1/3"], "gmina_teryts": ["066301"], "label": "Wola",
        "geometry": {"type": "Point", "coordinates": [21.001, 52.001]}});
    json!({"type": "land.changed", "subject": subject, "data": "land"})
}

async fn activate(app: &App, version: &str, price: u32) {
    let path = format!("/v1/admin/sources/shop/versions/{version}");
    let prices = json!([{"canonical_product_id": "tea", "price": price, "currency": "EUR"}]);
    app.admin.post(&format!("{path}/observations"), json!({"observations": prices})).await;
    app.admin.post(&format!("{path}/activate"), json!({"expires_at": "2101-01-01T00:00:00Z"})).await;
    app.settle().await;
}

/// With the notes that were made of it.
fn open_the_archive(receivers: Arc<Receivers>) -> (App, Value) {
    let folder = Arc::new(TempDir::new().unwrap());
    tar("-xzf", &folder, &["."]);
    let notes: Value = serde_json::from_slice(&std::fs::read(folder.path().join("notes.json")).unwrap()).unwrap();
    std::fs::write(folder.path().join("clock"), (time_until(&text(&notes["now"])).as_secs() + 1).to_string()).unwrap();
    (App::open(folder, receivers), notes)
}

#[tokio::test]
async fn a_folder_of_format_1_reads_as_it_did_and_its_work_goes_on() {
    let receivers = Arc::new(Receivers::default());
    let [down, paused, watched] = [(); 3].map(|()| receivers.hook(&[]));
    let (app, notes) = open_the_archive(receivers);
    let api = app.admin.with_key(&text(&notes["key"]));
    for (path, then) in notes["answers"].as_object().unwrap() {
        let mut now = if path.starts_with("/v1/admin") { app.admin.get(path).await } else { api.get(path).await };
        let mut then = then.clone();
        // The built-in types are not stored.
        for types in [&mut now, &mut then].into_iter().filter_map(Value::as_array_mut) {
            types.retain(|event_type| event_type["built_in"] != true);
        }
        assert!(holds(&now, &then), "{path} was {then} and is {now}");
    }
    let replay = api.idempotent("first").post("/v1/webhooks", notes["request"].clone()).await;
    assert_eq!(replay["secret"], notes["secret"]);

    let resumed = format!("/v1/webhooks/{}", text(&notes["paused"]));
    api.patch(&resumed, json!({"enabled": true})).await;
    let everything = json!({"since": "2100-01-01T00:00:00Z", "include": ["missed"], "confirm": true});
    api.post(&format!("{resumed}/recover"), everything).await;
    app.admin.post("/v1/admin/events", land_event()).await;
    activate(&app, "3", 1).await;
    for _ in 0..4 {
        app.advance(HOUR).await;
    }
    let is_intact = |request: &watchpost_tests::receivers::Received| {
        request.is_signed_with(&text(&notes["secret"])) && request.header("x-token") == Some("sealed")
    };
    assert!(down.received().len() == 4 && down.received().iter().all(is_intact));
    assert_eq!(paused.data().iter().filter(|data| data.is_number() || data["price"].is_string()).count(), 5);
    assert_eq!(watched.received()[0].json()["matched"].as_array().unwrap().len(), 4);
}

#[tokio::test]
async fn parcels_of_format_1_are_found_by_any_spelling_and_by_outline_and_its_deliveries_keep_their_bodies() {
    let receivers = Arc::new(Receivers::default());
    let [_, _, watched] = [(); 3].map(|()| receivers.hook(&[]));
    let (app, notes) = open_the_archive(receivers);
    app.settle().await;
    let api = app.admin.with_key(&text(&notes["key"]));
    let respelled = "146510_9.0502.AR_3.1/3";
    assert_eq!(api.all(&format!("/v1/events?parcel_ids={respelled}")).await.len(), 1);
    let webhook = text(&api.all("/v1/watches").await[0]["webhook"]["id"]);
    let earlier = text(&api.all(&format!("/v1/webhook-deliveries?subscription_id={webhook}")).await[0]["id"]);
    let body = api.call("GET", &format!("/v1/webhook-deliveries/{earlier}/payload"), "").await.json();
    assert!(body["matched"].is_array() && body.get("subject").is_none(), "{body}");

    let outline = json!({"type": "Polygon", "coordinates": [[[20, 52], [20.01, 52], [20.01, 52.01]]]});
    for (is_loaded, subject) in [(false, json!({"parcel_ids": [respelled]})), (true, json!({"geometry": outline}))] {
        if is_loaded {
            app.admin
                .post("/v1/admin/places", json!({"places": [{"parcel_id": respelled, "geometry": outline}]}))
                .await;
            app.settle().await;
        }
        app.admin.post("/v1/admin/events", json!({"type": "land.changed", "subject": subject, "data": "new"})).await;
        app.settle().await;
        assert_eq!(watched.received().last().map(|request| request.json()["subject"].take()), Some(subject));
    }
}

#[tokio::test]
async fn an_incident_of_format_1_is_dated_when_its_endpoint_is_enabled() {
    let (app, notes) = open_the_archive(Arc::default());
    let api = app.admin.with_key(&text(&notes["key"]));
    let endpoints = api.all("/v1/webhooks").await;
    let failing = endpoints.iter().find(|endpoint| endpoint["incident"].is_object()).unwrap();
    assert!(failing["missed_since"].is_null());

    let enabled = api.patch(&format!("/v1/webhooks/{}", text(&failing["id"])), json!({"enabled": true})).await;
    let deliveries = api.all(&format!("/v1/webhook-deliveries?subscription_id={}", text(&failing["id"]))).await;
    assert_eq!(enabled["missed_since"], deliveries.last().unwrap()["created_at"]);
}

#[tokio::test]
async fn what_format_1_holds_is_found_by_the_operator_and_can_be_replayed_and_erased() {
    let receivers = Arc::new(Receivers::default());
    let [_, paused, _] = [(); 3].map(|()| receivers.hook(&[]));
    let (app, notes) = open_the_archive(receivers);
    app.settle().await;
    let operator = app.service.authenticate(&app.admin.key).await.unwrap();
    let search = async |text: &str| app.service.search(&operator, text).await.unwrap();
    assert_eq!(search("acm").await.workspaces[0].id, "acme");
    let endpoint = text(&notes["paused"]);
    for text in [&paused.url, &endpoint] {
        assert_eq!(search(text).await.endpoints[0].id.as_str(), endpoint);
    }
    assert_eq!(app.admin.all("/v1/admin/incidents").await.len(), 1);

    let events = app.admin.all("/v1/admin/events?workspace_id=acme&type=invoice.paid").await;
    let newest = format!("/v1/admin/events/{}", text(&events[0]["id"]));
    app.admin.delete(&format!("{newest}/payload")).await;
    let api = app.admin.acting_for("acme");
    api.patch(&format!("/v1/webhooks/{endpoint}"), json!({"enabled": true})).await;
    api.post(&format!("/v1/webhooks/{endpoint}/replay"), json!({"since": "2100-01-01", "confirm": true})).await;
    app.settle().await;
    let mut replayed = Vec::from_iter(paused.data().iter().filter_map(Value::as_u64));
    replayed.sort_unstable();
    assert_eq!(replayed, [0, 1, 2]);
    assert_eq!(app.admin.get(&newest).await["deliveries"][0]["last_error_code"], "payload_erased");
}

#[tokio::test]
#[ignore = "writes the archive of a format that is not released yet"]
async fn write_the_archive() {
    let is_released = std::path::Path::new(ARCHIVE).exists();
    assert!(!is_released, "{ARCHIVE} holds a released format and is never rewritten; give a new format a new file");
    let app = App::start().await;
    app.advance(time_until("2100-01-01T00:01:00Z")).await;
    app.plan(json!({"watch_item_limit": 10, "event_read_limit": 100})).await;
    app.admin.patch("/v1/admin/settings", json!({"header_brand": "Landfeed"})).await;
    app.admin
        .put("/v1/admin/event-types/land.changed", json!({"audience": "feed", "schema": {"type": "string"}}))
        .await;
    let [down, paused, watched] = [503, 200, 200].map(|status| app.receivers.hook(&[status]));
    let request = json!({"url": down.url, "events": ["invoice.paid"], "headers": {"X-Token": "sealed"},
        "filter": "event.data >= 0", "rate_limit_per_second": 1000});
    let endpoint = app.api.idempotent("first").post("/v1/webhooks", request.clone()).await;
    let path = format!("/v1/webhooks/{}", text(&endpoint["id"]));
    app.api.post(&format!("{path}/secret-rotation"), json!({})).await;
    let events = ["invoice.paid", "watchlist.triggered"];
    let paused = app.api.post("/v1/webhooks", json!({"url": paused.url, "events": events})).await["id"].take();
    app.api.patch(&format!("/v1/webhooks/{}", text(&paused)), json!({"enabled": false})).await;
    let square = json!({"type": "Polygon", "coordinates": [[[21, 52], [21.01, 52], [21.01, 52.01], [21, 52.01]]]});
    let items =
        json!([{"key": "k"}, {"parcel_id": "146510_8.0502.1/3"}, {"gmina_teryt": "066301"}, {"polygon": square}]);
    let watch = format!("/v1/watches/{}", text(&app.api.post("/v1/watches", json!({"items": items})).await["id"]));
    app.api.put(&format!("{watch}/webhook"), json!({"url": watched.url})).await;
    activate(&app, "1", 10).await;
    let watchlist = json!({"canonical_product_id": "tea", "condition": "target_price", "target_price": "9.99", "channel": "webhook"});
    app.api.post("/v1/watchlists", watchlist).await;
    activate(&app, "2", 11).await;
    app.admin.post("/v1/admin/events", land_event()).await;
    for number in 0..4 {
        app.publish(number).await;
    }
    app.advance(MINUTE).await;

    let lists = "admin/settings admin/workspaces admin/workspaces/acme/keys event-types webhooks webhook-deliveries \
        webhook-metrics webhook-audit watches watchlists events?key=k events?q=wola events?point=21.001,52.001";
    let others = [format!("{path}/incidents"), format!("{watch}/attempts")];
    let mut answers = serde_json::Map::new();
    for path in lists.split(' ').map(|list| format!("/v1/{list}")).chain(others) {
        let client = if path.starts_with("/v1/admin") { &app.admin } else { &app.api };
        answers.insert(path.clone(), client.get(&path).await);
    }
    let notes = json!({"now": app.service.now(), "key": app.api.key, "answers": answers, "request": request,
        "secret": endpoint["secret"], "paused": paused});
    std::fs::write(app.folder.path().join("notes.json"), notes.to_string()).unwrap();
    app.workers.stop().await;
    tar("-czSf", &app.folder, &["."]);
}
