//! Narrow queries over a long history.

use std::time::Duration;

use serde_json::json;

use super::{for_each, median_time, parcel, point, rest};
use crate::app::App;

const SAMPLES: usize = 300;

pub async fn run(events: usize) {
    let app = App::start().await;
    let mut stored = 0;
    app.admin.put("/v1/admin/event-types/land.changed", json!({"audience": "feed"})).await;
    app.plan(json!({"event_read_limit": null})).await;
    let event = |number: usize| {
        let geometry = json!({"type": "Point", "coordinates": point(number)});
        let subject = json!({"parcel_ids": [parcel(number)], "geometry": geometry});
        json!({"type": "land.changed", "subject": subject, "data": number, "notify": false})
    };
    for size in [events / 10, events] {
        for_each(stored / 100..size / 100, 4, async |batch| {
            let events: Vec<_> = (batch * 100..(batch + 1) * 100).map(event).collect();
            app.admin.post("/v1/admin/events/batch", json!({"events": events})).await;
        })
        .await;
        stored = size;
        app.advance(Duration::from_secs(300)).await;
        rest(std::process::id()).await;

        let by_parcel = |number| format!("parcel_ids={}", parcel(number));
        let by_area = |number| {
            let [x, y] = point(number);
            format!("area={},{},{},{}", x - 0.0005, y - 0.0005, x + 0.0005, y + 0.0005)
        };
        for (name, query) in [("a parcel", &by_parcel as &dyn Fn(usize) -> String), ("100 m square", &by_area)] {
            let ask = async |sample: usize| {
                let found = app.api.get(&format!("/v1/events?{}", query(sample * size / SAMPLES))).await;
                assert_eq!(found[0]["data"], sample * size / SAMPLES);
            };
            let time = median_time(SAMPLES, &ask).await;
            app.meter.start();
            median_time(SAMPLES, &ask).await;
            let reads = app.meter.stop().table_reads as f64 / SAMPLES as f64;
            println!("{size} events, by {name}: {time:.2?} and {reads:.1} reads");
        }
    }
}
