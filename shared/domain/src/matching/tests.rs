use geo::Intersects;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::Invalid;

const POLAND: Bounds = Bounds([14.0, 49.0, 24.2, 55.0]);

/// Whether it matches, having checked that both indexes would find it if it does.
fn found(selector: &Selector, subject: &Subject, matches: bool) -> bool {
    let (places, lookups) = (terms::item_places(selector), terms::item_lookups(subject));
    let in_items = places.iter().any(|p| lookups.iter().any(|l| l.shelf == p.shelf && p.slot.starts_with(&l.slot)));
    let in_history = !terms::history_lookups(selector).is_disjoint(&terms::event_terms("a.b", subject));
    assert!(!matches || in_items && in_history, "{selector:?} misses {subject:?}: {in_items} {in_history}");
    matches
}

fn matches(item: &str, subject: Value) -> bool {
    let selector = Parcel::parse(item).map_or_else(|_| Selector::Gmina(Gmina::parse(item).unwrap()), Selector::Parcel);
    let subject = Subject::parse(&subject.to_string()).unwrap();
    found(&selector, &subject, selector.matches(&subject))
}

#[test]
fn a_municipality_matches_on_six_digits_but_not_across_its_two_parts() {
    let named = |code: &str| json!({"gmina_teryts": [code]});
    assert!(matches("0602062", named("0602063")) && matches(" 060206_3 ", named("060206")));
    assert!(matches("0602063", named("0602064")) && matches("0602064", named("0602063")));
    assert!(!matches("0602064", named("0602065")) && !matches("0602062", named("0602072")));
}

#[test]
fn a_district_belongs_to_its_city_and_only_the_whole_city_reaches_down() {
    let (parcel, city) = ("146510_8.0502.1/3", json!({"gmina_teryts": ["1465011"]}));
    let whole = |code: &str| json!({"gmina_teryts": [code], "whole_gmina": true});
    assert!(
        matches("1465011", json!({"parcel_ids": [parcel]})) && matches("146501", json!({"gmina_teryts": ["146510"]}))
    );
    assert!(!matches("1465108", city.clone()) && !matches(parcel, city));
    assert!(
        matches("1465108", whole("1465011")) && matches(parcel, whole("1465011")) && matches(parcel, whole("1465108"))
    );
    assert!(!matches(parcel, whole("1465028")) && matches("060206_2.0001.7", whole("0602063")));
}

#[test]
fn codes_that_could_never_match_are_refused() {
    for code in [json!(1_465_011), json!("602062"), json!("3402011"), json!("1502011"), json!("60206")] {
        assert!(
            Gmina::from_json(&serde_json::from_str(&code.to_string()).unwrap())
                .unwrap_err()
                .detail
                .contains("leading zero"),
            "{code}"
        );
    }
    assert_eq!(Parcel::parse(" 066301_1.0021.ar_10.5/1 ").unwrap().as_str(), "066301_1.0021.AR_10.5/1");
    for id in ["1/3", "146510_8.0502", "146510_8.502.1", "1465108.0502.1", "146510_8.0502.AR_1", "146510_8.0502.1/"] {
        assert!(Parcel::parse(id).is_err(), "{id}");
    }
}

#[test]
fn words_ignore_case_and_diacritics_however_they_are_encoded() {
    assert_eq!(words("ŁÓDZKA 5, Warszawa"), words("Ło\u{301}dzka  warszawa (5)"));
}

fn area(geojson: &Value) -> Result<Shape, Invalid> {
    Shape::parse(&geojson.to_string())?.check(&POLAND)?.check_is_area()
}

fn polygon(ring: Value) -> Value {
    json!({"type": "Polygon", "coordinates": [ring]})
}

#[test]
fn exports_of_one_shape_read_the_same() {
    let clean = polygon(json!([[21, 52], [22, 52], [22, 53], [21, 52]]));
    let crs = json!({"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}});
    for export in [
        polygon(json!([[21, 52, 100], [22, 52, 100], [22, 53, 100]])),
        json!({"type": "MultiPolygon", "coordinates": [clean["coordinates"]]}),
        json!({"type": "Feature", "geometry": clean}),
        json!({"type": "FeatureCollection", "crs": crs, "features": [{"type": "Feature", "properties": {}, "geometry": clean}]}),
    ] {
        assert_eq!(area(&export), area(&clean), "{export}");
    }
    assert_eq!(Shape::parse(&area(&clean).unwrap().area_as_geojson()), area(&clean));
}

#[test]
fn a_bad_shape_is_refused_with_its_cause() {
    let mut in_puwg = polygon(json!([[21, 52], [22, 52], [22, 53]]));
    in_puwg["crs"] = json!({"type": "name", "properties": {"name": "EPSG:2180"}});
    let circle: Vec<_> = (0..20_001).map(|n| f64::from(n) * 3.1e-4).map(|a| [21.0 + a.cos(), 52.0 + a.sin()]).collect();
    for (shape, cause) in [
        (polygon(json!([[637_000, 486_000], [638_000, 486_000], [638_000, 487_000]])), "projected"),
        (polygon(json!([[52, 21], [53, 21], [53, 22]])), "swapped"),
        (polygon(json!([[21, 52], [22, 53], [22, 52], [21, 54]])), "crosses itself"),
        (polygon(json!([[21, 52], [22, 52], [23, 52]])), "no area"),
        (polygon(json!([[21, 52], [22, 52]])), "three distinct"),
        (polygon(json!([[21], [22], [23]])), "GeoJSON"),
        (polygon(json!([])), "empty"),
        (polygon(json!(circle)), "vertices"),
        (json!({"type": "Point", "coordinates": [21, 52]}), "Polygon"),
        (in_puwg, "crs"),
    ] {
        let refusal = area(&shape).unwrap_err();
        assert!(refusal.code == "invalid_geometry" && refusal.detail.contains(cause), "{cause}: {refusal}");
    }
    assert!(area(&polygon(json!(circle[..20_000]))).is_ok());
}

/// Shapes from a few metres to a whole country, near one another and often with a corner exactly on a cell's edge.
fn neighbours() -> impl Strategy<Value = (Value, Value)> {
    let shape = || (-4.5..1.0_f64, -1.0..1.0_f64, -1.0..1.0_f64, any::<bool>(), 0..4_u8);
    (14.0..24.0_f64, 49.0..55.0_f64, 2..10_i32, shape(), shape()).prop_map(|(x, y, level, item, event)| {
        let cell = 360.0 / 4_f64.powi(level);
        let (x, y) = ((x / cell).round() * cell, (y / cell).round() * cell);
        let draw = |(scale, dx, dy, on_edge, kind): (f64, f64, f64, bool, u8)| {
            let size = 10_f64.powf(scale);
            let (x, y) = if on_edge { (x, y) } else { (x + dx * size, y + dy * size) };
            let corner = |across: f64, up: f64| json!([x + across * size * dx.signum(), y + up * size * dy.signum()]);
            let triangle = [corner(0.0, 0.0), corner(1.0, 0.0), corner(0.3, 1.0)];
            let hole = [corner(0.2, 0.1), corner(0.7, 0.1), corner(0.3, 0.7)];
            match kind {
                0 => json!({"type": "Polygon", "coordinates": [triangle]}),
                1 => json!({"type": "Polygon", "coordinates": [triangle, hole]}),
                2 => json!({"type": "LineString", "coordinates": [corner(0.0, 0.0), corner(1.0, 1.0)]}),
                _ => json!({"type": "Point", "coordinates": corner(0.0, 0.0)}),
            }
        };
        (draw((item.0, item.1, item.2, item.3, item.4 % 2)), draw(event))
    })
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_grid_finds_what_a_brute_force_scan_does((item, event) in neighbours()) {
        let plain = |json: &Value| geo::Geometry::<f64>::try_from(json.to_string().parse::<geojson::GeoJson>().unwrap()).unwrap();
        let expected = plain(&item).intersects(&plain(&event));
        let shape = Shape::parse(&item.to_string()).unwrap();
        let subject = Subject::parse(&json!({"geometry": event}).to_string()).unwrap();
        let selector = Selector::Area(shape.bounds());
        prop_assert_eq!(found(&selector, &subject, selector.matches(&subject) && subject.touches(&shape)), expected);
    }
}
