//! A made-up corner of Warsaw: its places, what Acme watches there, and two days of a flood layer.

use serde_json::{Value, json};

const WATCHED_PARCEL: &str = "146510_8.0502.1";

fn polygon(corners: &[[f64; 2]]) -> Value {
    let ring = [corners, &corners[..1]].concat();
    json!({"type": "Polygon", "coordinates": [ring]})
}

pub fn places() -> Value {
    let district = polygon(&[[20.97, 52.22], [21.02, 52.19], [21.08, 52.21], [21.07, 52.26], [21.0, 52.28]]);
    let parcel = |west, east| polygon(&[[west, 52.236], [east, 52.236], [east, 52.24], [west, 52.24]]);
    json!([
        {"gmina_teryt": "1465108", "name": "Śródmieście", "geometry": district},
        {"parcel_id": WATCHED_PARCEL, "geometry": parcel(21.026, 21.032)},
        {"parcel_id": "146510_8.0502.2", "geometry": parcel(21.02, 21.026)},
    ])
}

pub fn watch_items() -> Value {
    let area = polygon(&[[20.99, 52.22], [21.01, 52.215], [21.015, 52.235], [20.995, 52.24]]);
    json!([{"parcel_id": WATCHED_PARCEL, "label": "The riverside plot"}, {"polygon": area, "label": "Around the office"}])
}

/// Each day's records. On Tuesday one zone has spread west, over the watched parcel.
pub fn flood_exports() -> [(&'static str, Value); 2] {
    let export = |west: f64, depth: f64| {
        let riverside = polygon(&[[west, 52.23], [21.045, 52.228], [21.04, 52.25], [west, 52.248]]);
        let lowland = polygon(&[[21.05, 52.21], [21.065, 52.212], [21.06, 52.222]]);
        json!([
            {"id": "1", "subject": {"geometry": riverside, "label": "Powiśle, Warszawa"}, "data": {"depth": depth}},
            {"id": "2", "subject": {"geometry": lowland, "label": "Siekierki, Warszawa"}, "data": {"depth": 0.3}},
        ])
    };
    [("monday", export(21.035, 0.5)), ("tuesday", export(21.029, 0.8))]
}
