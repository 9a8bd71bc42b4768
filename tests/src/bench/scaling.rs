//! Work that should take ten times as long, or no longer at all, when its input is ten times as large.

use std::time::{Duration, Instant};

use serde_json::json;

use super::{for_each, median_time, parcel};
use crate::app::App;

pub async fn run(scale: f64) {
    for share in [0.1 * scale, scale] {
        let of = |count: usize| (count as f64 * share) as usize;
        let parcels = of(10_000).min(10_000);
        println!("an event with {parcels} parcels: {:.1?}", match_parcels(parcels).await);
        println!("erasing {} deliveries: {:.1?}", of(500_000), erase(of(500_000)).await);
        println!("listing one of {} event types: {:.1?}", of(5000), list_one_type(of(5000)).await);
    }
}

async fn match_parcels(count: usize) -> Duration {
    let app = App::start().await;
    app.admin.put("/v1/admin/event-types/flood.changed", json!({"audience": "feed"})).await;
    let subject = json!({"parcel_ids": Vec::from_iter((0..count).map(parcel))});
    let event = json!({"type": "flood.changed", "workspace_id": null, "subject": subject});
    median_time(5, async |_| drop(app.publish_with(event.clone()).await)).await
}

async fn erase(deliveries: usize) -> Duration {
    const ENDPOINTS: usize = 50;
    let app = App::start().await;
    let sandbox = app.client("acme", json!({"mode": "test"})).await;
    for _ in 0..ENDPOINTS {
        app.subscribe_with(&sandbox, json!({}), &[]).await;
    }
    let event = json!({"type": "invoice.paid", "workspace_id": "acme", "mode": "test", "data": 1});
    for _ in 0..deliveries / ENDPOINTS / 100 {
        app.admin.post("/v1/admin/events/batch", json!({"events": vec![&event; 100]})).await;
    }
    app.settle().await;
    let began = Instant::now();
    app.admin.delete("/v1/admin/workspaces/acme").await;
    app.settle().await;
    began.elapsed()
}

async fn list_one_type(types: usize) -> Duration {
    let app = App::start().await;
    let register = async |number| {
        app.admin.put(&format!("/v1/admin/event-types/type.n{number}"), json!({"audience": "workspace"})).await;
    };
    for_each(0..types, 32, register).await;
    median_time(301, async |_| drop(app.api.get("/v1/event-types?limit=1").await)).await
}
