//! The operator loads a parcel's outline while customers begin to watch it, and then publishes shapes with no ids.

use std::sync::Arc;

use futures::future::join_all;
use serde_json::json;
use watchpost_domain::ids::JobId;
use watchpost_domain::time::{HOUR, SECOND};
use watchpost_service::jobs::JobStatus;

use crate::api::{Api, input};
use crate::customers::Customer;
use crate::memory::OPERATOR_KEY;
use crate::notes::Published;
use crate::operator::{PARCEL, Tenant, square};
use crate::world::World;

/// The outline's west and east. It is far from the watched area, so it changes whom no other event reaches.
const WEST: f64 = 19.0;
const EAST: f64 = 19.01;

pub async fn load_an_outline(world: &Arc<World>, tenants: &[Tenant]) {
    if !world.chance(0.25) {
        return;
    }
    world.pause(5).await;
    // About as long as either request takes, so each may come first, or fall between two steps of the other.
    let jitter = || tokio::time::sleep(world.up_to(20 * world.weather.latency));
    let mut api = Api::new(world, OPERATOR_KEY);
    let load = async {
        jitter().await;
        let places = json!({"places": [{"parcel_id": PARCEL, "geometry": square(WEST, EAST)}]});
        api.call(async |s, c| s.load_places(c, input(places.clone())).await).await.value.job_id
    };
    let watches = (0..2).map(async |tenant| {
        jitter().await;
        Customer::watch_the_parcel(world, tenants, tenant).await;
    });
    let (job, _) = futures::join!(load, join_all(watches));
    if !ends_soon(&mut api, &job).await {
        return;
    }
    world.outwait_skew().await;
    world.notes.lock().count("shape on an outline");
    publish(&mut api, WEST + 0.005, vec!["parcel"]).await;
    // The neighbour, which shares only a border.
    publish(&mut api, EAST, Vec::new()).await;
}

/// A job whose message was lost can take hours, and the faults should not last for that.
async fn ends_soon(api: &mut Api, job: &JobId) -> bool {
    let mut wait = SECOND / 10;
    while wait < HOUR / 10 {
        tokio::time::sleep(wait).await;
        // It is forgotten only after it has ended.
        let view = api.try_call(async |s, c| s.get_job(c, job.as_str()).await).await;
        if !view.is_ok_and(|view| view.status == JobStatus::Running) {
            return true;
        }
        wait *= 2;
    }
    false
}

async fn publish(api: &mut Api, west: f64, topics: Vec<&'static str>) {
    let data = json!({"west": west, "urgent": true});
    let event = json!({"type": "land.changed", "data": data, "subject": {"geometry": square(west, west + 0.01)}});
    let id = api.call(async |s, c| s.publish(c, &input(event.clone())).await).await.value.id;
    api.world.notes.lock().published.insert(
        id,
        Published { data, tenant: None, topics, urgent: true, version: None, tag: None, data_lifetime: None },
    );
}
