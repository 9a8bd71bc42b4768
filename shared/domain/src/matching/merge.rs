//! The subject that is shown for a record that has moved. It is only shown: the old and the new are each matched alone,
//! since one's ids would keep the other's geometry from being judged.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Shape, Subject};

/// As JSON, with all the ids and geometry of both.
pub fn merged_subject(before: &Subject, after: &Subject) -> String {
    let both = [before, after];
    let list = |ids: BTreeSet<String>| (!ids.is_empty()).then(|| json!(ids));
    let parcels = both.iter().flat_map(|side| &side.parcels).map(|parcel| parcel.as_str().to_owned());
    let gminas = both.iter().flat_map(|side| &side.named_gminas).map(ToString::to_string);
    let is_whole = |side: &&Subject| side.whole_gmina == Some(true);
    let are_whole = both.iter().any(is_whole) && both.iter().all(|side| is_whole(side) || side.named_gminas.is_empty());
    let mut shapes: Vec<&Shape> = both.iter().flat_map(|side| &side.shape).collect();
    shapes.dedup();
    let fields = [
        ("parcel_ids", list(parcels.collect())),
        ("gmina_teryts", list(gminas.collect())),
        ("whole_gmina", are_whole.then_some(json!(true))),
        ("geometry", (!shapes.is_empty()).then(|| json!(Shape::geometry_of(&shapes)))),
        ("keys", list(both.iter().flat_map(|side| side.keys.clone()).collect())),
        ("label", after.label.as_ref().or(before.label.as_ref()).map(|label| json!(label))),
    ];
    Value::from_iter(fields.into_iter().filter_map(|(name, value)| Some((name, value?)))).to_string()
}
