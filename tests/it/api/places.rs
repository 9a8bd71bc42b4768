//! Outlines, and how they let ids and shapes stand in for one another.

use geo::Relate;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::support::*;

const GMINA: &str = "1418032";
const FIELD: &str = "141803_2.0001.1";
const NEXT_DOOR: &str = "141803_2.0001.2";
const EVENTS: &str = "/v1/admin/events";

fn outlines() -> [(&'static str, Value); 3] {
    [(GMINA, square(20.5, 51.5, 1.0)), (FIELD, square(21.0, 52.0, 0.25)), (NEXT_DOOR, square(21.25, 52.0, 0.25))]
}

async fn require(app: &App, name: &str, fields: Value) {
    app.admin
        .put(&format!("/v1/admin/event-types/{name}"), json!({"audience": "feed", "subject_fields": fields}))
        .await;
}

async fn history(app: &App, query: &str) -> Vec<Value> {
    sorted(each(&app.api.all(&format!("/v1/events?{query}")).await, "data"))
}

#[tokio::test]
async fn each_form_reaches_each_form_whether_the_item_or_the_outline_came_first() {
    let app = feed_app().await;
    let items = [place(FIELD), place(GMINA), json!({"polygon": square(21.1, 52.1, 0.01)})];
    let mut watches = join_all(items.iter().map(|item| app.watch(json!([item]), &[]))).await;
    app.places(&outlines()).await;
    watches.extend(join_all(items.iter().map(|item| app.watch(json!([item]), &[]))).await);
    app.detect("shape", json!({"geometry": square(21.05, 52.05, 0.1)})).await;
    app.detect("parcel", json!({"parcel_ids": [FIELD]})).await;
    app.detect("whole", json!({"gmina_teryts": [GMINA], "whole_gmina": true})).await;
    app.detect("far away", json!({"geometry": square(17.0, 50.0, 0.1)})).await;

    let by_outline = [vec!["shape"], vec!["shape"], vec!["parcel", "whole"]];
    for ((hook, watch, _), by_outline) in watches.iter().zip(by_outline.iter().cycle()) {
        assert_eq!(hook.data(), ["shape", "parcel", "whole"]);
        let outlined = bodies(hook).into_iter().filter(|body| body["matched"][0]["by"] == "outline");
        assert_eq!(each(&Vec::from_iter(outlined), "data"), *by_outline);
        assert_eq!(history(&app, &format!("watch_id={}", text(&watch["id"]))).await, ["parcel", "shape", "whole"]);
    }
    for query in [format!("parcel_ids={FIELD}"), format!("gmina_teryt={GMINA}"), "point=21.105,52.105".into()] {
        assert_eq!(history(&app, &query).await, ["parcel", "shape", "whole"], "{query}");
    }
}

#[tokio::test]
async fn an_items_own_form_decides_when_the_subject_has_it() {
    let app = feed_app().await;
    app.places(&outlines()).await;
    let (parcel, _, _) = app.watch(json!([place(FIELD)]), &[]).await;
    let (area, _, _) = app.watch(json!([{"polygon": square(21.3, 52.1, 0.01)}]), &[]).await;
    let on_the_field = square(21.1, 52.1, 0.01);
    app.detect("another parcel", json!({"parcel_ids": [NEXT_DOOR], "geometry": on_the_field})).await;
    app.detect("somewhere in it", json!({"gmina_teryts": [GMINA]})).await;
    app.detect("here in it", json!({"gmina_teryts": [GMINA], "geometry": on_the_field})).await;
    assert_eq!((parcel.data(), area.data()), (vec![json!("here in it")], vec![]));
}

#[tokio::test]
async fn a_new_outline_moves_its_items_and_leaves_the_history_as_it_was_filed() {
    let app = feed_app().await;
    app.places(&outlines()).await;
    let (hook, watch, _) = app.watch(json!([place(FIELD)]), &[]).await;
    app.detect("before", json!({"parcel_ids": [FIELD]})).await;
    app.places(&[("141803_5.0001.1", square(20.6, 51.6, 0.1))]).await;
    app.detect("old place", json!({"geometry": point(21.1, 52.1)})).await;
    app.detect("new place", json!({"geometry": point(20.65, 51.65)})).await;
    assert_eq!(hook.data(), ["before", "new place"]);
    assert_eq!(app.read(&watch).await["items"][0]["bbox"][0], 20.6);
    assert_eq!(history(&app, "point=21.2,52.2").await, ["before"]);
    assert_eq!(history(&app, "point=20.61,51.61").await, NONE);
}

#[tokio::test]
async fn an_unchanged_outline_is_not_written_again() {
    let app = feed_app().await;
    let ring =
        (0..100_000).map(|n| f64::from(n) * 6.28e-5).map(|it| [21.0 + it.cos(), 52.0 + it.sin()].map(|x| x as f32));
    let large = [(GMINA, json!({"type": "Polygon", "coordinates": [Vec::from_iter(ring)]})), outlines()[1].clone()];
    app.places(&large).await;
    app.watch(json!([place(FIELD), place(GMINA)]), &[]).await;
    app.settle().await;
    app.meter.start();
    app.places(&large).await;
    let written = app.meter.stop().write_units_by_partition;
    assert!(written.keys().all(|name| name.starts_with("job#") || name.starts_with("index timer")), "{written:?}");
    let shown = app.admin.get(&format!("/v1/admin/places?gmina_teryt={GMINA}")).await;
    assert_eq!(shown["geometry"]["coordinates"][0].as_array().unwrap().len(), 100_001);
}

#[tokio::test]
async fn a_bad_call_loads_nothing_and_names_the_place() {
    let app = feed_app().await;
    let good = json!({"parcel_id": FIELD, "geometry": square(21.0, 52.0, 0.25)});
    for (bad, code) in [
        (json!({"parcel_id": NEXT_DOOR, "geometry": point(21.0, 52.0)}), "invalid_geometry"),
        (json!({"parcel_id": NEXT_DOOR, "geometry": square(52.0, 21.0, 1.0)}), "invalid_geometry"),
        (json!({"parcel_id": FIELD, "geometry": square(21.0, 52.0, 0.5)}), "invalid_request"),
        (json!({"gmina_teryt": 1_418_032, "geometry": square(21.0, 52.0, 1.0)}), "invalid_request"),
        (json!({"geometry": square(21.0, 52.0, 1.0)}), "invalid_request"),
    ] {
        let refusal = app.admin.call("POST", "/v1/admin/places", json!({"places": [good, bad]})).await;
        assert!(refusal.assert_refused(400, code).starts_with("places[1]: "));
    }
    app.admin.call("GET", &format!("/v1/admin/places?parcel_id={FIELD}"), "").await.assert_refused(404, "not_found");
}

#[tokio::test]
async fn a_parcel_on_two_sheets_is_two_places_and_an_id_without_one_means_both() {
    let app = feed_app().await;
    let [first, second, any] = ["066301_1.0021.AR_1.5", "066301_1.0021.AR_2.5", "066301_1.0021.5"];
    app.places(&[(first, square(22.0, 51.0, 0.01)), (second, square(22.1, 51.0, 0.01))]).await;
    let (hook, _, _) = app.watch(json!([place(first), place(second), place(any)]), &[]).await;
    app.detect("second", json!({"geometry": point(22.105, 51.005)})).await;
    app.detect("between", json!({"geometry": point(22.05, 51.005)})).await;
    let [body] = &bodies(&hook)[..] else { panic!("{:?}", hook.data()) };
    assert_eq!(each(&body["matched"], "parcel_id"), [second, any]);
    let third = json!({"items": [place("066301_1.0021.AR_3.5")]});
    app.api.call("POST", "/v1/watches", third).await.assert_refused(400, "unknown_place");
}

#[tokio::test]
async fn a_required_field_may_be_left_out_only_where_outlines_stand_in() {
    let app = feed_app().await;
    require(&app, "flood.changed", json!(["parcel_ids", "geometry", "gmina_teryts"])).await;
    let publish = async |subject| {
        app.admin.call("POST", EVENTS, json!({"type": "flood.changed", "data": 1, "subject": subject})).await
    };
    let detail = publish(json!({"geometry": point(21.1, 52.1)})).await.assert_refused(400, "subject_incomplete");
    assert!(detail.contains("parcel_ids") && detail.contains("places"), "{detail}");

    app.places(&outlines()).await;
    app.places(&[("1418042", square(21.5, 51.5, 1.0))]).await;
    for (subject, lacking) in [
        (json!({"geometry": point(21.1, 52.1)}), None),
        (json!({"geometry": square(21.4, 52.0, 0.1)}), None),
        (json!({"parcel_ids": [FIELD, NEXT_DOOR]}), None),
        (json!({"gmina_teryts": ["1418042"], "whole_gmina": true}), None),
        (json!({"geometry": square(21.4, 52.0, 0.2)}), Some("1418042")),
        (json!({"geometry": point(17.0, 50.0)}), Some("municipalities")),
        (json!({"parcel_ids": [FIELD, "141803_2.0001.15", NEXT_DOOR]}), Some("141803_2.0001.15")),
        (json!({"gmina_teryts": ["1418052"], "whole_gmina": true}), Some("1418052")),
        (json!({"gmina_teryts": [GMINA]}), Some("parcel_ids")),
    ] {
        let reply = publish(subject.clone()).await;
        match lacking {
            Some(words) => assert!(reply.assert_refused(400, "subject_incomplete").contains(words), "{subject}"),
            None => assert_eq!(reply.status, 202, "{subject}"),
        }
    }
}

#[tokio::test]
async fn a_subject_with_nothing_to_match_only_enters_the_history() {
    let app = feed_app().await;
    for subject in [json!({}), json!({"label": "Wola", "parcel_ids": []})] {
        let event = json!({"type": "flood.changed", "data": 1, "subject": subject});
        app.admin.call("POST", EVENTS, &event).await.assert_refused(400, "subject_incomplete");
        app.admin.post(EVENTS, merged(event, json!({"notify": false}))).await;
    }
}

#[tokio::test]
async fn an_item_that_cannot_fire_is_refused_or_says_so() {
    let app = feed_app().await;
    require(&app, "flood.changed", json!(["geometry"])).await;
    let create = async |item: Value| app.api.call("POST", "/v1/watches", json!({"items": [item]})).await;
    let of_both_types = merged(place(FIELD), json!({"types": ["flood.changed", "mpzp.changed"]}));
    assert!(create(of_both_types.clone()).await.assert_refused(400, "selector_not_supplied").contains("flood.changed"));
    let items = json!([place(FIELD), place("141803_2.0001.999"), place("1418042"), {"key": "k"}]);
    let (_, watch, _) = app.watch(items, &[]).await;
    assert_eq!(each(&watch["items"], "unreached_types"), vec![json!(["flood.changed"]); 4]);
    assert_eq!(each(&watch["items"], "problem"), vec![Value::Null; 4]);

    app.places(&outlines()).await;
    require(&app, "mpzp.changed", json!(["parcel_ids"])).await;
    let items = app.read(&watch).await["items"].take();
    assert_eq!(json!(each(&items, "problem")), json!([null, "unknown_place", "unknown_place", "unreachable"]));
    assert_eq!(items[0]["unreached_types"], json!([]));
    create(of_both_types).await.result();
    for unknown in ["141803_2.0001.999", "1418042"] {
        create(place(unknown)).await.assert_refused(400, "unknown_place");
    }
    let permits_at = |west| json!({"polygon": square(west, 52.0, 0.1), "types": ["mpzp.changed"]});
    create(permits_at(21.0)).await.result();
    create(permits_at(17.0)).await.assert_refused(400, "selector_not_supplied");
}

#[tokio::test]
async fn a_parcel_that_was_divided_or_merged_says_so_and_still_matches_its_ground() {
    let app = feed_app().await;
    let [divided, merged_away, kept, west, east, merger] =
        ["801", "80/1", "80/2", "801/1", "801/2", "80/5"].map(|number| format!("141803_5.0001.{number}"));
    let plot = |id, west: f64, side| (String::as_str(id), square(west, 52.0, side));
    app.places(&[plot(&divided, 21.0, 0.25), plot(&merged_away, 21.25, 0.125), plot(&kept, 21.5, 0.25)]).await;
    let items = json!([place(&divided), place(&merged_away), place(&kept)]);
    let (hook, watch, _) = app.watch(items.clone(), &[]).await;
    assert_eq!(each(&watch["items"], "problem"), vec![Value::Null; 3]);
    app.places(&[plot(&west, 21.0, 0.2), plot(&east, 21.2, 0.05), plot(&merger, 21.25, 0.2501)]).await;
    for watch in [app.read(&watch).await, app.api.post("/v1/watches", json!({"items": items})).await] {
        assert_eq!(json!(each(&watch["items"], "problem")), json!(["unknown_place", "unknown_place", null]));
    }
    app.detect("flood", json!({"geometry": point(21.1, 52.1)})).await;
    assert_eq!(hook.data(), ["flood"]);
}

#[tokio::test]
async fn a_parcel_in_no_loaded_municipality_or_in_a_half_loaded_city_says_so() {
    let app = feed_app().await;
    app.places(&[(GMINA, square(20.0, 52.0, 0.5)), ("1465011", square(21.0, 52.0, 0.5))]).await;
    let (_, watch, _) = app.watch(json!([place("141830_2.0001.1"), place(FIELD), place("146505_8.0101.7")]), &[]).await;
    assert_eq!(json!(each(&watch["items"], "problem")), json!(["unknown_place", null, null]));
    app.places(&[(PARCEL, square(21.0, 52.0, 0.1))]).await;
    assert_eq!(app.read(&watch).await["items"][2]["problem"], "unknown_place");
}

#[tokio::test]
async fn a_flood_over_a_thousand_watched_parcels_is_one_delivery_that_names_them_all() {
    let app = feed_app().await;
    let ids = Vec::from_iter((0..1000).map(|n| format!("141803_5.0001.{n}")));
    let cell = |n: usize| square(21.0 + (n % 40) as f64 / 1024.0, 52.0 + (n / 40) as f64 / 1024.0, 1.0 / 1024.0);
    let (hook, watch, _) = app.watch(Value::from_iter(ids.iter().map(|id| place(id))), &[]).await;
    app.places(&Vec::from_iter(ids.iter().enumerate().map(|(n, id)| (id.as_str(), cell(n))))).await;
    app.detect("all", json!({"geometry": square(20.9, 51.9, 0.5)})).await;
    app.detect("one", json!({"geometry": cell(500)})).await;
    let matched = |body: &Value| each(&body["matched"], "parcel_id");
    assert_eq!(
        Vec::from_iter(bodies(&hook).iter().map(matched)),
        [each(&watch["items"], "parcel_id"), vec![json!(ids[500])]]
    );
}

#[tokio::test]
async fn a_deleted_workspace_leaves_nothing_filed_under_its_outlines() {
    let (app, recorder) = recorded_app().await;
    let app = with_feed(app).await;
    app.places(&outlines()).await;
    let (_, watch, _) = app.watch(json!([place(FIELD), place(GMINA)]), &[]).await;
    app.admin.delete("/v1/admin/workspaces/acme").await;
    app.advance(10 * MINUTE).await;
    assert_eq!(recorder.holding(&text(&watch["id"])).await, []);
}

/// Corners lie on a lattice that shares lines with the index's cells, so most shapes share a border with some parcel.
fn on_the_lattice(corners: &[[i32; 2]]) -> Value {
    let at = |[x, y]: &[i32; 2]| [21.09375 + f64::from(x - 3) / 512.0, 52.03125 + f64::from(y - 3) / 512.0];
    json!({"type": "Polygon", "coordinates": [Vec::from_iter(corners.iter().chain(&corners[..1]).map(at))]})
}

fn random_triangle(random: &mut StdRng) -> Value {
    loop {
        let [a, b, c] = [(); 3].map(|()| [random.random_range(-1..8), random.random_range(-1..8)]);
        if (b[0] - a[0]) * (c[1] - a[1]) != (b[1] - a[1]) * (c[0] - a[0]) {
            return on_the_lattice(&[a, b, c]);
        }
    }
}

fn relation(a: &Value, b: &Value) -> geo::relate::IntersectionMatrix {
    let plain =
        |json: &Value| geo::Geometry::<f64>::try_from(json.to_string().parse::<geojson::GeoJson>().unwrap()).unwrap();
    plain(a).relate(&plain(b))
}

#[tokio::test]
async fn deliveries_and_the_history_agree_with_testing_every_pair() {
    let mut random = StdRng::seed_from_u64(1);
    let app = feed_app().await;
    let halves = |x, y| [[[x, y], [x + 1, y], [x + 1, y + 1]], [[x, y], [x + 1, y + 1], [x, y + 1]]];
    let shapes = Vec::from_iter((0..36).flat_map(|n| halves(n % 6, n / 6)).map(|corners| on_the_lattice(&corners)));
    let ids = Vec::from_iter((0..shapes.len()).map(|n| format!("141803_4.0001.{n}")));
    app.places(&Vec::from_iter(ids.iter().map(String::as_str).zip(shapes.iter().cloned()))).await;
    let mut watches = Vec::new();
    for number in 0..24 {
        let parcel = (number % 2 == 0).then(|| random.random_range(0..ids.len()));
        let shape = parcel.map_or_else(|| random_triangle(&mut random), |parcel| shapes[parcel].clone());
        let item = parcel.map_or(json!({"polygon": shape}), |parcel| place(&ids[parcel]));
        watches.push((parcel, shape, app.watch(json!([item]), &[]).await));
    }
    let mut events = Vec::new();
    for number in 0..40 {
        let parcel = (number % 2 == 0).then(|| random.random_range(0..ids.len()));
        let shape = parcel.map_or_else(|| random_triangle(&mut random), |parcel| shapes[parcel].clone());
        let subject = parcel.map_or(json!({"geometry": shape}), |parcel| json!({"parcel_ids": [ids[parcel]]}));
        app.detect_with(json!({"data": number, "subject": subject})).await;
        events.push((number, parcel, shape));
    }
    for (watched, area, (hook, watch, _)) in &watches {
        let is_a_match = |(_, parcel, shape): &&(i32, Option<usize>, Value)| match (watched, parcel) {
            (None, None) => relation(area, shape).is_intersects(),
            _ => relation(area, shape).matches("T********").unwrap(),
        };
        let expected = Vec::from_iter(events.iter().filter(is_a_match).map(|(number, ..)| json!(number)));
        assert_eq!(hook.data(), expected, "{watch}");
        assert_eq!(history(&app, &format!("watch_id={}", text(&watch["id"]))).await, expected, "{watch}");
    }
    assert!(watches.iter().map(|(_, _, (hook, ..))| hook.data().len()).sum::<usize>() > 100);
}
