//! Polygons as GIS tools export them, and what they match.

use super::support::*;

fn polygon(rings: Value) -> Value {
    json!({"type": "Polygon", "coordinates": rings})
}

fn feature(geometry: Value) -> Value {
    json!({"type": "Feature", "id": 7, "properties": {"nazwa": "Łąka", "crs": "ignored"}, "geometry": geometry})
}

fn in_crs(name: &str, geojson: Value) -> Value {
    merged(geojson, json!({"crs": {"type": "name", "properties": {"name": name}}}))
}

fn circle(vertices: u32) -> Value {
    let angles = (0..vertices).map(|n| f64::from(n) / f64::from(vertices) * std::f64::consts::TAU);
    polygon(json!([angles.map(|angle| [21.0 + angle.cos(), 52.0 + angle.sin()]).collect::<Vec<_>>()]))
}

#[tokio::test]
async fn every_export_of_a_shape_matches_the_same_events() {
    let app = feed_app().await;
    let clean = square(21.0, 52.0, 1.0);
    let collection = json!({"type": "FeatureCollection", "name": "layer", "bbox": [21, 52, 22, 53],
        "features": [feature(Value::Null), feature(clean.clone())]});
    let items = [
        feature(clean.clone()),
        json!({"type": "Feature", "geometry": clean}),
        in_crs("urn:ogc:def:crs:OGC:1.3:CRS84", collection),
        in_crs("EPSG:4326", clean.clone()),
        in_crs("urn:ogc:def:crs:EPSG::4258", clean.clone()),
        merged(clean.clone(), json!({"crs": null})),
        json!({"type": "GeometryCollection", "geometries": [clean, {"type": "LineString", "coordinates": [[20, 52.5], [21, 52.5]]}]}),
        json!({"type": "MultiPolygon", "coordinates": [square(15.0, 50.0, 0.1)["coordinates"], clean["coordinates"]]}),
        polygon(json!([[[21, 52], [21, 53], [22, 53], [22, 52]]])),
        polygon(json!([[[21, 52, 90.5], [22, 52, 0], [22, 52, 0, null], [22, 53, 0], [21, 53, 0], [21, 52, 90.5]]])),
    ];
    let (hook, watch, _) = app.watch(json!(items.map(|shape| json!({"polygon": shape}))), &[]).await;
    app.detect("inside", json!({"geometry": feature(point(21.5, 52.5))})).await;
    app.detect("outside", json!({"geometry": point(20.5, 52.5)})).await;
    assert_eq!(hook.data(), ["inside"]);
    assert_eq!(each(&bodies(&hook)[0]["matched"], "id"), each(&watch["items"], "id"));
    assert_eq!(watch["items"][0]["polygon"], clean);
}

#[tokio::test]
async fn a_boundary_is_part_of_a_polygon_and_a_hole_is_not() {
    let app = feed_app().await;
    let rings = [square(21.0, 52.0, 1.0), square(21.25, 52.25, 0.5)].map(|ring| ring["coordinates"][0].clone());
    let (hook, _, _) = app.watch(json!([{"polygon": polygon(json!(rings))}]), &[]).await;
    let hits = [
        point(22.0, 52.5),
        point(21.25, 52.5),
        square(22.0, 53.0, 0.5),
        square(14.0, 49.0, 10.0),
        json!({"type": "LineString", "coordinates": [[15, 52.1], [24, 52.1]]}),
        json!({"type": "GeometryCollection", "geometries": [point(15.0, 50.0), point(21.1, 52.1)]}),
    ];
    let misses = [
        point(22.000_001, 52.5),
        square(21.4, 52.4, 0.1),
        json!({"type": "MultiPoint", "coordinates": [[20, 51], [23, 54]]}),
    ];
    for geometry in hits.iter().chain(&misses) {
        app.detect_with(json!({"subject": {"geometry": geometry}, "data": geometry})).await;
    }
    assert_eq!(hook.data(), hits);
}

#[tokio::test]
async fn a_second_shell_counts_in_a_watch_an_event_and_a_query() {
    let app = feed_app().await;
    let rings = [square(17.0, 50.0, 1.0), square(21.0, 52.0, 1.0)].map(|ring| ring["coordinates"][0].clone());
    let two_shells = polygon(json!(rings));
    let (wide, _, _) = app.watch(json!([{"polygon": two_shells}]), &[]).await;
    let (narrow, _, _) = app.watch(json!([{"polygon": square(21.1, 52.1, 0.01)}]), &[]).await;
    app.detect("in the second", json!({"geometry": point(21.5, 52.5)})).await;
    app.detect("between them", json!({"geometry": point(19.5, 51.5)})).await;
    app.detect("both", json!({"geometry": two_shells})).await;
    assert_eq!(wide.data(), ["in the second", "both"]);
    assert_eq!(narrow.data(), ["both"]);
    assert_eq!(
        each(&app.api.post("/v1/events/query", json!({"area": two_shells})).await, "data"),
        ["both", "in the second"]
    );
    assert_eq!(each(&app.api.get("/v1/events?point=21.9,52.9").await, "data"), ["both"]);
}

#[tokio::test]
async fn six_digits_that_may_have_lost_a_zero_are_refused_in_a_watch_an_event_and_a_query() {
    let app = feed_app().await;
    let event = json!({"type": "flood.changed", "data": 1, "subject": {"gmina_teryts": ["201011"]}});
    for (client, route, body) in [
        (&app.api, "/v1/watches", json!({"items": [{"gmina_teryt": "201011"}]})),
        (&app.api, "/v1/events/query", json!({"gmina_teryt": "201011"})),
        (&app.admin, "/v1/admin/events", event),
    ] {
        client.call("POST", route, body).await.assert_invalid("leading zero of \"0201011\"");
    }
}

#[tokio::test]
async fn a_bad_shape_is_refused_with_its_cause_in_a_watch_an_event_and_a_query() {
    let app = feed_app().await;
    for (shape, cause) in [
        (square(637_000.0, 486_000.0, 100.0), "projected"),
        (in_crs("urn:ogc:def:crs:EPSG::2180", square(637_000.0, 486_000.0, 100.0)), "projected"),
        (feature(in_crs("EPSG:3857", square(21.0, 52.0, 0.1))), "crs"),
        (square(52.0, 21.0, 0.1), "swapped"),
        (polygon(json!([[[21, 52], [22, 53], [22, 52], [21, 54]]])), "crosses itself"),
        (polygon(json!([[[20, 51], [21, 52], [23, 54], [23, 50], [21, 52], [20, 53]]])), "crosses itself"),
        (polygon(json!([[[20, 51], [23, 54], [23, 50], [21, 52], [20, 53]]])), "crosses itself"),
        (polygon(json!([[21, 52], [22, 52], [22, 53]])), "GeoJSON"),
        (polygon(json!([[["21", "52"], ["22", "52"], ["22", "53"]]])), "GeoJSON"),
        (json!("POLYGON((21 52, 22 52, 22 53, 21 52))"), "GeoJSON"),
        (json!({"type": "FeatureCollection", "features": []}), "empty"),
        (polygon(json!([[[177, -19], [-178, -19], [-178, -16], [177, -16]]])), "antimeridian"),
        (
            json!({"type": "FeatureCollection", "features": [feature(square(21.0, 52.0, 0.1))], "numberMatched": 9}),
            "1 of 9",
        ),
        (circle(20_001), "20000 vertices"),
    ] {
        for (client, route, body) in [
            (&app.api, "/v1/watches", json!({"items": [{"polygon": shape}]})),
            (&app.api, "/v1/events/query", json!({"area": shape})),
            (
                &app.admin,
                "/v1/admin/events",
                json!({"type": "flood.changed", "data": 1, "subject": {"geometry": shape}}),
            ),
        ] {
            let detail = client.call("POST", route, body).await.assert_refused(400, "invalid_geometry");
            assert!(detail.contains(cause), "{cause}: {detail}");
        }
    }
    let flat = json!({"items": [{"polygon": point(21.0, 52.0)}]});
    assert!(
        app.api.call("POST", "/v1/watches", flat).await.assert_refused(400, "invalid_geometry").contains("Polygon")
    );
}

#[tokio::test]
async fn a_ring_may_touch_itself_as_some_tools_write_holes() {
    let app = feed_app().await;
    let at_a_vertex = json!([[20, 50], [21, 50], [20.5, 51], [21.5, 51], [21, 50], [22, 50], [22, 52], [20, 52]]);
    let on_an_edge = json!([[20, 50], [22, 50], [22, 52], [21, 50], [20, 52]]);
    let along_a_cut = json!([
        [20, 50],
        [21, 50],
        [21, 50.2],
        [20.5, 51],
        [21.5, 51],
        [21, 50.2],
        [21, 50],
        [22, 50],
        [22, 52],
        [20, 52]
    ]);
    let items = [at_a_vertex, on_an_edge, along_a_cut].map(|ring| json!({"polygon": polygon(json!([ring]))}));
    let (hook, _, _) = app.watch(json!(items), &[]).await;
    app.detect("in the gap", json!({"geometry": point(21.0, 50.7)})).await;
    app.detect("inside", json!({"geometry": point(20.1, 50.1)})).await;
    assert_eq!((hook.data(), each(&bodies(&hook)[0]["matched"], "id").len()), (vec![json!("inside")], 3));
}

#[tokio::test]
async fn the_largest_polygon_takes_one_slot_and_matches_exactly() {
    let app = feed_app().await;
    app.plan(json!({"watch_item_limit": 1})).await;
    let (hook, _, _) = app.watch(json!([{"polygon": circle(20_000)}]), &[]).await;
    app.advance(HOUR).await;
    app.advance(40 * DAY).await;
    app.detect("in the corner of its bounds", json!({"geometry": point(21.71, 52.71)})).await;
    app.detect("just inside", json!({"geometry": point(21.7, 52.7)})).await;
    assert_eq!(hook.data(), ["just inside"]);
}

#[tokio::test]
async fn the_spikiest_ring_is_checked_too() {
    let app = feed_app().await;
    let vertex = |n: u32| {
        let radius = [1.0, 0.001][n as usize % 2];
        let angle = f64::from(n) / 20_000.0 * std::f64::consts::TAU;
        [21.0 + radius * angle.cos(), 52.0 + radius * angle.sin()]
    };
    let mut star: Vec<_> = (0..20_000).map(vertex).collect();
    app.api.post("/v1/events/query", json!({"area": polygon(json!([star]))})).await;
    star.swap(3000, 3002);
    let crossed = app.api.call("POST", "/v1/events/query", json!({"area": polygon(json!([star]))})).await;
    assert!(crossed.assert_refused(400, "invalid_geometry").contains("crosses itself"));
}
