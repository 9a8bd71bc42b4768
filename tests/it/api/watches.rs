//! `/v1/watches`: items, and the events that they match.

use super::support::*;

#[tokio::test]
async fn a_watch_gets_one_delivery_per_event_that_names_every_item_that_matched() {
    let app = feed_app().await;
    let items = json!([{"parcel_id": PARCEL}, {"gmina_teryt": "1465011"}, {"polygon": square(21.0, 52.0, 0.1)},
        {"key": "company:1"}, {"key": "company:2"}, {"key": "company:1", "types": ["mpzp.changed"]}]);
    let (hook, watch, endpoint) = app.watch(items, &[]).await;
    let event = app
        .detect("all", json!({"parcel_ids": [PARCEL], "geometry": point(21.05, 52.05), "keys": ["company:1"]}))
        .await;
    let id = each(&watch["items"], "id");
    let delivery = app.latest(&endpoint).await;
    let matched = json!([{"id": id[0], "parcel_id": PARCEL}, {"id": id[1], "gmina_teryt": "1465011"}, {"id": id[2]},
        {"id": id[3], "key": "company:1"}]);
    let [request] = &hook.received()[..] else { panic!("{:?}", hook.data()) };
    assert_has(
        &request.json(),
        json!({"id": delivery["id"], "event_id": event, "watch_id": watch["id"],
        "type": "flood.changed", "matched": matched, "data": "all"}),
    );
    assert_eq!(["webhook-id", "idempotency-key"].map(|name| request.header(name)), [delivery["id"].as_str(); 2]);
    assert!(request.is_signed_with(&text(&endpoint["secret"])));
}

#[tokio::test]
async fn codes_match_however_they_were_typed_and_only_where_they_belong() {
    let app = feed_app().await;
    let named = |code: &str| json!({"gmina_teryts": [code]});
    let whole = |code: &str| json!({"gmina_teryts": [code], "whole_gmina": true});
    let parcel = |id: &str| json!({"parcel_ids": [id]});
    for (item, hits, misses) in [
        (
            json!({"parcel_id": " 066301_1.0021.ar_10.5/1\t"}),
            vec![parcel("066301_1.0021.AR_10.5/1 "), whole("066301")],
            vec![parcel("066301_1.0021.AR_10.5/10"), named("0663011")],
        ),
        (json!({"gmina_teryt": "060206_2"}), vec![named("0602063"), parcel("060206_5.0001.7")], vec![whole("0602072")]),
        (
            json!({"gmina_teryt": "0602064"}),
            vec![named("060206"), whole("0602063")],
            vec![parcel("060206_5.0001.7"), whole("0602065")],
        ),
        (json!({"gmina_teryt": "146501"}), vec![parcel(PARCEL), named("1465028")], vec![named("1464011")]),
        (
            json!({"gmina_teryt": "1061029"}),
            vec![whole("1061011"), named("106102_9")],
            vec![named("1061011"), whole("1061039")],
        ),
        (json!({"key": "z\u{307}el"}), vec![json!({"keys": ["żel"]})], vec![json!({"keys": ["zel"]})]),
        (
            json!({"key": " Spółka #1\u{0} "}),
            vec![json!({"keys": ["Spółka #1\u{0}"]})],
            vec![json!({"keys": ["spółka #1\u{0}"]})],
        ),
    ] {
        let (hook, watch, _) = app.watch(json!([item]), &[]).await;
        for subject in hits.iter().chain(&misses) {
            app.detect_with(json!({"subject": subject, "data": subject})).await;
        }
        assert_eq!(hook.data(), hits, "{item}");
        app.api.delete(&path(&watch)).await;
    }
}

#[tokio::test]
async fn an_item_that_could_never_match_is_refused_with_its_place_and_cause() {
    let app = feed_app().await;
    app.admin.put("/v1/admin/event-types/planned", json!({"audience": "feed", "has_producer": false})).await;
    app.admin.put("/v1/admin/event-types/mapped", json!({"audience": "feed", "subject_fields": ["geometry"]})).await;
    for (item, code, words) in [
        (json!({}), "invalid_request", "exactly one"),
        (json!({"key": "k", "parcel_id": PARCEL}), "invalid_request", "exactly one"),
        (json!({"key": " "}), "invalid_request", "key"),
        (json!({"parcel": PARCEL}), "invalid_request", "parcel"),
        (json!({"parcel_id": "1/3"}), "invalid_request", "parcel_id"),
        (json!({"gmina_teryt": 1_465_011}), "invalid_request", "leading zero"),
        (json!({"gmina_teryt": "602062"}), "invalid_request", "leading zero"),
        (json!({"gmina_teryt": "1502011"}), "invalid_request", "leading zero"),
        (json!({"key": "k", "types": []}), "invalid_request", "types"),
        (json!({"key": "k", "types": ["invoice.paid"]}), "invalid_request", "workspace type"),
        (json!({"key": "k", "types": ["flood.*"]}), "unknown_event_type", "flood.*"),
        (json!({"key": "k", "types": ["flood.changed", "planned"]}), "event_type_has_no_producer", "planned"),
        (json!({"key": "k", "types": ["mapped"]}), "selector_not_supplied", "subject_fields"),
    ] {
        let detail = app
            .api
            .call("POST", "/v1/watches", json!({"items": [{"key": "fine"}, item]}))
            .await
            .assert_refused(400, code);
        assert!(detail.starts_with("items[1]") && detail.contains(words), "{detail}");
    }
    app.api.call("POST", "/v1/watches", json!({"items": []})).await.assert_invalid("items");
    assert_eq!(app.api.get("/v1/usage").await["watch_items"], 0);
}

#[tokio::test]
async fn an_edit_takes_effect_as_a_whole_and_keeps_the_secret_and_the_queue() {
    let app = feed_app().await;
    app.plan(json!({"watch_item_limit": 1})).await;
    let (hook, watch, endpoint) = app.watch(json!([{"key": "old"}]), &[500, 200]).await;
    app.detect("queued", json!({"keys": ["old"]})).await;
    let before = app.read(&watch).await;
    let old = each(&watch["items"], "id");
    for (edit, status) in [
        (json!({"enabled": false, "remove_items": old, "add_items": [{"key": "a"}, {"key": "b"}]}), 403),
        (json!({"enabled": false, "remove_items": old, "add_items": [{"parcel_id": "1/3"}]}), 400),
        (json!({"remove_items": ["itm_unknown"], "add_items": [{"key": "a"}]}), 400),
        (json!({"remove_items": old}), 400),
    ] {
        assert_eq!(app.api.call("PATCH", &path(&watch), edit).await.status, status);
        assert_eq!(app.read(&watch).await, before);
    }
    app.api.patch(&path(&watch), json!({"remove_items": old, "add_items": [{"key": "new"}]})).await;
    app.advance(HOUR).await;
    app.advance(40 * DAY).await;
    for key in ["old", "a", "new"] {
        app.detect(key, json!({"keys": [key]})).await;
    }
    assert_eq!(hook.data(), ["queued", "queued", "new"]);
    assert_eq!(hook.received()[0].body, hook.received()[1].body);
    assert!(hook.received()[2].is_signed_with(&text(&endpoint["secret"])));
}

#[tokio::test]
async fn racing_edits_all_count() {
    let app = feed_app().await;
    let (hook, watch, _) = app.watch(json!([{"key": "first"}]), &[]).await;
    let route = path(&watch);
    let keys = ["a", "b", "c", "d", "e", "f"];
    join_all(keys.map(|key| app.api.patch(&route, json!({"add_items": [{"key": key}]})))).await;
    app.detect("all", json!({"keys": keys})).await;
    assert_eq!(sorted(each(&bodies(&hook)[0]["matched"], "key")), keys);
    assert_eq!(app.api.get("/v1/usage").await["watch_items"], 7);
}

#[tokio::test]
async fn a_late_fan_out_goes_by_the_items_of_the_moment_of_acceptance() {
    let app = feed_app().await;
    let (hook, watch, _) = app.watch(json!([{"key": "old"}]), &[]).await;
    app.workers.stop().await;
    let event = |data: &str| json!({"type": "flood.changed", "data": data, "subject": {"keys": ["old", "new"]}});
    app.admin.post("/v1/admin/events", event("before")).await;
    app.api
        .patch(&path(&watch), json!({"remove_items": each(&watch["items"], "id"), "add_items": [{"key": "new"}]}))
        .await;
    app.admin.post("/v1/admin/events", event("after")).await;
    let (newcomer, _, _) = app.watch(json!([{"key": "new"}]), &[]).await;

    let _app = app.restart().await;
    let matched = bodies(&hook).iter().map(|body| json!([body["data"], each(&body["matched"], "key")])).collect();
    assert_eq!(sorted(matched), [json!(["after", ["new"]]), json!(["before", ["old"]])]);
    assert_eq!(newcomer.data(), NONE);
}

#[tokio::test]
async fn a_limit_lowered_below_the_items_in_use_suspends_watches_until_enough_are_removed() {
    let app = feed_app().await;
    let (hook, watch, endpoint) = app.watch(json!([{"key": "a"}, {"key": "b"}, {"key": "c"}]), &[500, 200]).await;
    let (_, subscription) = app.subscribe(&[]).await;
    app.detect("queued", json!({"keys": ["a"]})).await;
    app.plan(json!({"watch_item_limit": 1})).await;
    app.advance(HOUR).await;
    let statuses = [app.read(&watch).await, app.read(&endpoint).await, app.read(&subscription).await];
    assert_eq!(each(&statuses, "status"), ["suspended", "suspended", "active"]);
    for (position, status) in [(2, "suspended"), (1, "active")] {
        app.detect("during", json!({"keys": ["a"]})).await;
        let edited = app.api.patch(&path(&watch), json!({"remove_items": [watch["items"][position]["id"]]})).await;
        assert_eq!(edited["status"], status);
    }
    app.settle().await;
    assert_eq!(hook.data(), ["queued", "queued"]);
}

#[tokio::test]
async fn modes_and_imports_reach_no_live_watch() {
    let app = feed_app().await;
    let (hook, _, _) = app.watch(json!([{"key": "k"}]), &[]).await;
    let sandbox = app.sandbox().await;
    let rehearsal = sandbox.post("/v1/watches", json!({"items": [{"key": "k"}]})).await;
    sandbox.put(&under(&rehearsal, "webhook"), json!({"url": hook.url})).await;
    let test = app.detect_with(json!({"subject": {"keys": ["k"]}, "mode": "test"})).await;
    app.detect_with(json!({"subject": {"keys": ["k"]}, "notify": false})).await;
    app.detect("news", json!({"keys": ["k"]})).await;
    assert_eq!(hook.data(), ["news"]);
    let rehearsed = sandbox.all("/v1/webhook-deliveries").await;
    assert_eq!(
        json!([each(&rehearsed, "event_id"), each(&rehearsed, "last_error_code")]),
        json!([[test], ["test_mode"]])
    );
}

#[tokio::test]
async fn the_largest_watch_meets_the_largest_event_in_one_delivery() {
    let app = feed_app().await;
    let key = |n: usize| format!("{n:0>400}");
    let items = |count| (0..count).map(|n| json!({"key": key(n)})).collect::<Vec<_>>();
    app.api.call("POST", "/v1/watches", json!({"items": items(1001)})).await.assert_invalid("1000");
    let client = app.api.idempotent("large");
    let body = json!({"items": items(1000)});
    let watch = client.post("/v1/watches", body.clone()).await;
    assert!(client.post("/v1/watches", body).await == watch && app.read(&watch).await == watch);
    app.api.call("PATCH", &path(&watch), json!({"add_items": items(1)})).await.assert_invalid("1000");
    let hook = app.receivers.hook(&[]);
    app.api.put(&under(&watch, "webhook"), json!({"url": hook.url})).await;
    // The tidying that follows a large change must spare what the watch names.
    app.advance(HOUR).await;
    app.advance(40 * DAY).await;

    let parcels: Vec<_> = (0..9000).map(|n| format!("146510_8.0502.{n}")).collect();
    let subject = json!({"keys": (0..1000).map(key).collect::<Vec<_>>(), "parcel_ids": parcels});
    let event = app.detect(&"x".repeat(250_000), subject).await;
    let [body] = &bodies(&hook)[..] else { panic!("{} deliveries", hook.received().len()) };
    assert!(["id", "key"].iter().all(|field| each(&body["matched"], field) == each(&watch["items"], field)));
    assert_eq!(body["subject"], json!({"label": null, "bbox": null, "truncated": true}));
    assert_eq!(each(&app.api.get("/v1/events?id=146510_8.0502.8999").await, "id"), [event]);
}

#[tokio::test]
async fn an_event_reaches_each_of_more_watches_than_one_page_holds_once() {
    let app = feed_app().await;
    let hook = app.receivers.hook(&[]);
    let items = json!({"items": [{"gmina_teryt": "1465011"}, {"parcel_id": PARCEL}]});
    let mut watches = Vec::new();
    for _ in 0..210 {
        let watch = app.api.post("/v1/watches", items.clone()).await;
        app.api.put(&under(&watch, "webhook"), json!({"url": hook.url})).await;
        watches.push(watch);
    }
    app.detect("wide", json!({"gmina_teryts": ["1465011"], "whole_gmina": true})).await;
    assert_eq!(sorted(each(&bodies(&hook), "watch_id")), each(&watches, "id"));
}
