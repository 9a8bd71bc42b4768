use geo::Intersects;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::*;
use crate::Invalid;

const POLAND: Bounds = Bounds([14.0, 49.0, 24.2, 55.0]);

/// Whether it matches, having checked that both indexes would find it if it does.
fn found(selector: &Selector, subject: &Subject, matches: bool) -> bool {
    let places = terms::item_slots(selector);
    let lookups = terms::item_lookups(std::slice::from_ref(subject));
    let in_items =
        places.iter().any(|p| lookups.iter().any(|l| l.partition == p.partition && p.slot.starts_with(&l.slot)));
    let in_history = terms::event_terms("a.b", std::slice::from_ref(subject))
        .iter()
        .any(|term| terms::history_lookups([selector]).contains(term));
    assert!(!matches || in_items && in_history, "{selector:?} misses {subject:?}: {in_items} {in_history}");
    matches
}

fn matches(item: &str, subject: Value) -> bool {
    let selector = Parcel::parse(item).map_or_else(|_| Selector::Gmina(Gmina::parse(item).unwrap()), Selector::Parcel);
    let subject = Subject::parse_stored(&subject.to_string()).unwrap();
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
fn a_parcel_keeps_its_watch_when_its_kind_changes_and_needs_no_sheet() {
    for (item, listed, expected) in [
        ("141803_2.0001.7", "141803_5.0001.7", true),
        ("141803_4.0001.7", "141803_3.0001.7", true),
        ("141803_4.0001.7", "141803_5.0001.7", false),
        ("066301_1.0021.5/1", "066301_1.0021.AR_10.5/1", true),
        ("066301_1.0021.AR_10.5/1", "066301_1.0021.5/1", true),
        ("066301_1.0021.AR_07.5/1", "066301_1.0021.AR_7.5/1", true),
        ("066301_1.0021.AR_10.5/1", "066301_1.0021.AR_1.5/1", false),
        ("141803_2.0001.7", "141803_2.0002.7", false),
        ("141803_2.0001.7", "141803_2.0001.7/1", false),
    ] {
        assert_eq!(matches(item, json!({"parcel_ids": [listed]})), expected, "{item} {listed}");
    }
}

#[test]
fn a_district_belongs_to_its_city_and_only_the_whole_city_reaches_down() {
    let parcel = "146510_8.0502.1/3";
    let city = json!({"gmina_teryts": ["1465011"]});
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
                .to_string()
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
fn a_new_code_that_would_match_the_wrong_place_is_refused_and_a_stored_one_still_matches() {
    for (code, cause) in [
        ("201011", "leading zero of \"0201011\""),
        ("264011", "leading zero of \"0264011\""),
        ("226101", "seven digits"),
        ("1450011", "no county"),
        ("0699012", "no county"),
        ("0602068", "no city"),
        ("1465101", "8 or 9"),
    ] {
        let subject = json!({"gmina_teryts": ["1465011", code]});
        let refusal = Subject::parse(&subject.to_string(), &POLAND).unwrap_err().to_string();
        assert!(refusal.starts_with("subject.gmina_teryts[1]: ") && refusal.contains(cause), "{refusal}");
        assert!(Gmina::from_json(&code.into()).is_err() && matches(code, subject), "{code}");
    }
    for code in ["0201011", "2010112", "2261011", "246901", "201010", "146501", "146510", "1261059", "2479011"] {
        assert_eq!(Gmina::from_json(&code.into()).map(|gmina| gmina.to_string()), Ok(code.to_owned()));
    }
}

#[test]
fn words_ignore_case_and_diacritics_however_they_are_encoded() {
    assert_eq!(words("ŁÓDZKA 5, Warszawa"), words("Ło\u{301}dzka  warszawa (5)"));
}

fn area(geojson: &Value) -> Result<Shape, Invalid> {
    Shape::parse_area(&geojson.to_string(), &POLAND)
}

fn polygon(ring: Value) -> Value {
    json!({"type": "Polygon", "coordinates": [ring]})
}

#[test]
fn exports_of_one_shape_read_the_same() {
    let clean = polygon(json!([[21, 52], [22, 52], [22, 53], [21, 52]]));
    let crs = json!({"type": "name", "properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}});
    for export in [
        polygon(json!([[21, 52, 100], [22, 52, 100, null], [22, 53, 100]])),
        json!({"type": "MultiPolygon", "coordinates": [clean["coordinates"]]}),
        json!({"type": "Feature", "geometry": clean}),
        json!({"type": "FeatureCollection", "crs": crs, "features": [{"type": "Feature", "properties": {}, "geometry": clean}]}),
    ] {
        assert_eq!(area(&export), area(&clean), "{export}");
    }
    assert_eq!(Shape::parse_stored(&area(&clean).unwrap().area_as_geojson()), area(&clean));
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
        assert!(refusal.code == "invalid_geometry" && refusal.to_string().contains(cause), "{cause}: {refusal}");
    }
    assert!(area(&polygon(json!(circle[..20_000]))).is_ok());
}

fn square(west: f64, south: f64, side: f64) -> Value {
    json!([[west, south], [west + side, south], [west + side, south + side], [west, south + side]])
}

/// Whether it matches, with each of the two as the watch and as the event.
fn touch(a: &Value, b: &Value) -> bool {
    let [one_way, other_way] = [(a, b), (b, a)].map(|(item, event)| {
        let shape = Shape::parse_stored(&item.to_string()).unwrap();
        let subject = Subject::parse_stored(&json!({"geometry": event}).to_string()).unwrap();
        let selector = Selector::Area(shape.bounds());
        found(&selector, &subject, selector.matches(&subject) && subject.touches(&shape))
    });
    assert_eq!(one_way, other_way, "{a} {b}");
    one_way
}

#[test]
fn a_polygon_matches_what_a_map_fills_whatever_its_rings_are() {
    let shell = square(20.0, 50.0, 4.0);
    let lake = square(21.0, 51.0, 2.0);
    for (rings, filled, blank) in [
        (json!([square(17.0, 50.0, 1.0), square(21.0, 52.0, 1.0)]), [21.5, 52.5], [19.0, 51.0]),
        (json!([lake, shell]), [20.5, 50.5], [22.0, 52.0]),
        (json!([shell, lake, square(21.5, 51.5, 1.0)]), [22.0, 52.0], [21.2, 51.2]),
        (json!([shell, lake, square(22.5, 52.5, 1.0)]), [22.7, 52.7], [23.2, 53.2]),
        (json!([shell, square(19.0, 51.0, 2.0)]), [19.5, 52.0], [20.5, 52.0]),
        (json!([[], shell, [], lake]), [20.5, 50.5], [22.0, 52.0]),
    ] {
        let shape = json!({"type": "Polygon", "coordinates": rings});
        assert_eq!(Shape::parse_stored(&area(&shape).unwrap().area_as_geojson()), area(&shape));
        for ([x, y], expected) in [(filled, true), (blank, false)] {
            assert_eq!(touch(&shape, &json!({"type": "Point", "coordinates": [x, y]})), expected, "{shape} {x} {y}");
            assert_eq!(touch(&shape, &polygon(square(x, y, 0.01))), expected, "{shape} {x} {y}");
        }
    }
    let two_shells = json!({"type": "Polygon", "coordinates": [square(15.0, 50.0, 1.0), lake]});
    assert!(touch(&two_shells, &polygon(shell.clone())));
    let overlapping = json!({"type": "MultiPolygon", "coordinates": [[shell], [lake]]});
    assert!(touch(&overlapping, &polygon(square(22.0, 52.0, 0.01))));
    assert!(
        area(&json!({"type": "Polygon", "coordinates": [shell, shell]})).unwrap_err().to_string().contains("no area")
    );
}

#[test]
fn an_edge_across_the_antimeridian_is_refused_unless_it_was_stored() {
    let new = |shape: &Value| Shape::parse(&shape.to_string(), &Bounds::WORLD);
    let fiji = polygon(json!([[177, -19], [-178, -19], [-178, -16], [177, -16]]));
    for shape in [
        fiji.clone(),
        polygon(json!([[177, -19], [182, -19], [182, -16], [177, -16]])),
        polygon(json!([[177, -19], [-180, -19], [-180, -16], [177, -16]])),
        polygon(json!([[177, -19], [180, -19], [-180, -19], [-178, -17], [-180, -16], [180, -16]])),
        json!({"type": "LineString", "coordinates": [[179, 0], [-179, 0]]}),
    ] {
        assert!(new(&shape).unwrap_err().to_string().contains("antimeridian"), "{shape}");
    }
    assert!(touch(&fiji, &json!({"type": "Point", "coordinates": [0, -18]})));

    let cut =
        json!({"type": "MultiPolygon", "coordinates": [[square(177.0, -19.0, 3.0)], [square(-180.0, -19.0, 3.0)]]});
    let band = polygon(json!([[-180, -20], [180, -20], [180, -10], [-180, -10]]));
    for shape in [&cut, &band] {
        assert!(new(shape).is_ok(), "{shape}");
        assert!([178.4, -179.0].iter().all(|x| touch(shape, &json!({"type": "Point", "coordinates": [x, -18]}))));
    }
    assert!(!touch(&cut, &json!({"type": "Point", "coordinates": [0, -18]})));
}

#[test]
fn a_watch_drops_what_a_repair_left_beside_a_polygon_but_not_a_feature_that_is_a_line() {
    let field = polygon(square(21.0, 52.0, 1.0));
    let line = json!({"type": "LineString", "coordinates": [[22, 53], [23, 54]]});
    let collection = |members: Value| json!({"type": "GeometryCollection", "geometries": members});
    let empty = json!({"type": "Point", "coordinates": []});
    assert_eq!(area(&collection(json!([line, field, empty]))), area(&field));
    assert!(
        area(&collection(json!([line, polygon(square(52.0, 21.0, 1.0))]))).unwrap_err().to_string().contains("swapped")
    );
    let features = [field, line].map(|geometry| json!({"type": "Feature", "geometry": geometry}));
    assert!(
        area(&json!({"type": "FeatureCollection", "features": features})).unwrap_err().to_string().contains("buffer")
    );
}

#[test]
fn one_page_of_a_layer_is_no_area() {
    let next = json!([{"rel": "self"}, {"rel": "next", "href": "?offset=1"}]);
    for (mut layer, is_cut_short) in [
        (json!({"exceededTransferLimit": true}), true),
        (json!({"properties": {"exceededTransferLimit": true}}), true),
        (json!({"metadata": {"exceededTransferLimit": true}}), true),
        (json!({"totalFeatures": 2}), true),
        (json!({"numberMatched": "2", "numberReturned": 1}), true),
        (json!({"numberMatched": "unknown", "links": next}), true),
        (json!({"exceededTransferLimit": false, "properties": {"exceededTransferLimit": false}}), false),
        (json!({"totalFeatures": "unknown", "links": [{"rel": "self"}]}), false),
        (json!({"numberMatched": 1, "links": next}), false),
    ] {
        layer["type"] = json!("FeatureCollection");
        layer["features"] = json!([{"type": "Feature", "geometry": polygon(square(21.0, 52.0, 1.0))}]);
        assert_eq!(
            area(&layer).err().map(|refusal| refusal.to_string().contains("cut short")),
            is_cut_short.then_some(true)
        );
        assert!(Shape::parse_stored(&layer.to_string()).is_ok());
    }
}

/// Shapes from a few metres to a whole country, near one another and often with a corner exactly on a cell's edge.
fn neighbours() -> impl Strategy<Value = (Value, Value)> {
    let shape = || (-4.5..1.0_f64, -1.0..1.0_f64, -1.0..1.0_f64, any::<bool>(), 0..4_u8);
    (14.0..24.0_f64, 49.0..55.0_f64, 2..10_i32, shape(), shape()).prop_map(|(x, y, level, item, event)| {
        let cell = 360.0 / 4_f64.powi(level);
        let x = (x / cell).round() * cell;
        let y = (y / cell).round() * cell;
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
        let shape = Shape::parse_stored(&item.to_string()).unwrap();
        let subject = Subject::parse_stored(&json!({"geometry": event}).to_string()).unwrap();
        let selector = Selector::Area(shape.bounds());
        prop_assert_eq!(found(&selector, &subject, selector.matches(&subject) && subject.touches(&shape)), expected);
    }
}
