//! What must hold for any JSON, shape, subject or filter, beyond not panicking.

use std::sync::LazyLock;

use serde_json::Value;
use serde_json::value::RawValue;
use watchpost_domain::filter::{Budget, Facts, Filter, Verdict};
use watchpost_domain::json::{check_nesting, fingerprint, merge, minified};
use watchpost_domain::limits::MAX_NESTING;
use watchpost_domain::matching::{Bounds, Selector, Shape, Subject, terms};

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(values) => 1 + values.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn fingerprint_of(json: &str) -> [u8; 32] {
    fingerprint(serde_json::from_str(json).unwrap())
}

pub fn json(text: &str) {
    if check_nesting(text.as_bytes()).is_err() {
        assert!(text.matches(['[', '{']).count() > MAX_NESTING);
        return;
    }
    let Ok(raw) = serde_json::from_str::<&RawValue>(text) else { return };
    assert_ne!(fingerprint(raw), fingerprint_of(&format!("[{text}]")));
    assert_eq!(fingerprint(raw), fingerprint_of(&minified(text)));
    let Ok(value) = serde_json::from_str::<Value>(text) else { return };
    assert!(depth(&value) <= MAX_NESTING);
    assert_eq!(fingerprint_of(&format!("{value}")), fingerprint_of(&format!("{value:#}")));
    // Only a long number, or one with an exponent, can change on its way through an `f64`.
    let is_exact = |number: &str| number.len() < 16 && !number.contains(['e', 'E']);
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    let repeats_no_name = text.matches(':').count() == value.to_string().matches(':').count() && !text.contains("u003");
    if repeats_no_name && words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).all(is_exact) {
        assert_eq!(fingerprint(raw), fingerprint_of(&value.to_string()));
    }
    let mut merged = value.clone();
    merge(&mut merged, value.clone());
    assert_eq!(merged, value);
}

/// An item that matches must also be found through the index.
fn assert_found(selector: &Selector, subject: &Subject) {
    let places = terms::item_slots(selector);
    let lookups = terms::item_lookups(std::slice::from_ref(subject));
    let is_found = |place: &terms::IndexSlot| {
        lookups.iter().any(|lookup| lookup.partition == place.partition && place.slot.starts_with(&lookup.slot))
    };
    assert!(selector.matches(subject) && places.iter().any(is_found), "{selector:?}");
}

pub fn shape(text: &str) {
    let Ok(shape) = Shape::parse(text, &Bounds::WORLD) else { return };
    assert!(shape.intersects(&shape));
    let mut subject = Subject::default();
    subject.shape = Some(shape.clone());
    assert_found(&Selector::Area(shape.bounds()), &subject);
    if let Ok(area) = Shape::parse_area(text, &Bounds::WORLD) {
        assert_eq!(Shape::parse_stored(&area.area_as_geojson()), Ok(area));
    }
}

pub fn subject(text: &str) {
    let Ok(subject) = Subject::parse_stored(text) else { return };
    if Subject::parse(text, &Bounds::WORLD).is_ok() {
        let parcels = subject.parcels.iter().cloned().map(Selector::Parcel);
        let gminas = subject.gminas.iter().copied().map(Selector::Gmina);
        let keys = subject.keys.iter().cloned().map(Selector::Key);
        parcels.chain(gminas).chain(keys).take(8).for_each(|selector| assert_found(&selector, &subject));
    }
}

pub fn filter(text: &str) {
    static FACTS: LazyLock<[Facts; 2]> = LazyLock::new(|| {
        let data = r#"{"n": 100, "min": -9223372036854775808, "big": 18446744073709551615, "rate": 0.5, "no": null,
            "name": "Łódź", "tags": ["a", "b"], "lines": [{"n": 1, "tags": ["x"]}, {"n": 0, "tags": []}]}"#;
        [data, "[1, 2.5, \"é\", [], {}]"].map(|data| Facts::new("invoice.paid", data.as_bytes()))
    });
    match Filter::compile(text) {
        Ok(filter) => {
            for facts in FACTS.iter() {
                let among = |filters| filter.judge(facts, &mut Budget::share(0, filters));
                assert!([among(1), Verdict::Undecided].contains(&among(Budget::MOST_SHARES)));
            }
        }
        Err(invalid) => assert_eq!(invalid.detail.field(), Some("filter")),
    }
}
