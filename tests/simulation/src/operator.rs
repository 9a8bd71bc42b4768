//! The operator: publishes in bursts, erases payloads, replaces sources, and lets plans lapse.

use std::sync::Arc;

use serde_json::{Value, json};
use watchpost_domain::ids::EventId;
use watchpost_domain::svix::HasSvixId;
use watchpost_domain::time::{DAY, MINUTE, SECOND};

use crate::api::{Api, input, text};
use crate::layer::{CHANGES, load_versions};
use crate::market::{PRICE_CHANGES, trade};
use crate::memory::OPERATOR_KEY;
use crate::notes::{Published, Span, Version};
use crate::places::load_an_outline;
use crate::world::World;

pub const TYPES: [&str; 2] = ["order.paid", "order.sent"];
pub const PLACES: [&str; 3] = ["key", "parcel", "area"];
pub const TARGET_PRICE: u32 = 10;
pub const PARCEL: &str = "146510_8.0502.1/3";
pub const TAGS: [&str; 2] = ["order:1", "order:2"];
const WORKSPACES: [&str; 2] = ["north", "south"];

pub struct Tenant {
    pub workspace: &'static str,
    pub is_live: bool,
    pub key: String,
}

pub struct Operator {
    pub tenants: Vec<Tenant>,
}

pub fn contact_of(workspace: &str) -> Option<&'static str> {
    (workspace == "south").then_some("owner@south.example")
}

pub fn square(west: f64, east: f64) -> Value {
    let ring = [[west, 52.0], [east, 52.0], [east, 52.01], [west, 52.01], [west, 52.0]];
    json!({"type": "Polygon", "coordinates": [ring]})
}

/// The watch item for a place.
pub fn item_for(place: &str) -> Value {
    match place {
        "key" => json!({"key": "k"}),
        "parcel" => json!({"parcel_id": PARCEL}),
        _ => json!({"polygon": square(21.0, 21.01)}),
    }
}

pub fn subject_for(places: &[&str]) -> Value {
    let mut subject = json!({"keys": [if places.contains(&"key") { "k" } else { "other" }]});
    if places.contains(&"parcel") {
        subject["parcel_ids"] = json!([PARCEL]);
    }
    if places.contains(&"area") {
        subject["geometry"] = json!({"type": "Point", "coordinates": [21.005, 52.005]});
    }
    subject
}

impl Operator {
    pub async fn set_up(world: &Arc<World>) -> Self {
        let mut api = Api::new(world, OPERATOR_KEY);
        let mut tenants = Vec::new();
        let feed = ["land.changed", CHANGES, PRICE_CHANGES].map(|name| (name, "feed"));
        for (name, audience) in TYPES.map(|name| (name, "workspace")).into_iter().chain(feed) {
            api.call(async |s, c| s.put_event_type(c, name, &input(json!({"audience": audience}))).await).await;
        }
        for id in WORKSPACES {
            let workspace =
                json!({"id": id, "name": id, "contact_email": contact_of(id), "plan": {"watch_item_limit": 100}});
            api.call(async |s, c| s.create_workspace(c, input(workspace.clone())).await).await;
            world.notes.lock().standings.entry(id).or_default();
        }
        for (workspace, mode) in [("north", "live"), ("south", "live"), ("north", "test")] {
            let key = api.call(async |s, c| s.create_workspace_key(c, workspace, &input(json!({"mode": mode}))).await);
            let key = text(&json!(key.await.value)["key"]);
            tenants.push(Tenant { workspace, is_live: mode == "live", key });
        }
        activate_version(&mut api, false).await;
        Self { tenants }
    }

    pub async fn act(&self, world: &Arc<World>) {
        let versions = async {
            let mut api = Api::new(world, OPERATOR_KEY);
            for _ in 0..world.below(5) {
                world.pause(3).await;
                activate_version(&mut api, world.chance(0.7)).await;
            }
        };
        let land = async { futures::join!(load_versions(world), load_an_outline(world, &self.tenants)) };
        let prices = Box::pin(async { futures::join!(versions, trade(world, &self.tenants[0])) });
        let events =
            Box::pin(async { futures::join!(self.publish(world, 0), self.publish(world, 1000), erase(world)) });
        futures::join!(events, prices, lapse(world), Box::pin(land));
    }

    async fn publish(&self, world: &Arc<World>, mut number: u32) {
        let mut api = Api::new(world, OPERATOR_KEY);
        for _ in 0..7 {
            world.pause(7).await;
            let tenant = world.pick(&[Some(0), Some(0), Some(0), Some(1), Some(2), None, None]);
            let numbers = number..number + world.pick(&[1, 1, 1, 2, 7]);
            number = numbers.end;
            let (events, mut notes): (Vec<_>, Vec<_>) = numbers.map(|number| self.draft(world, number, tenant)).unzip();
            let could_be_message = events.len() == 1 && events[0]["mode"] == "live" && notes[0].version.is_none();
            let ids = if could_be_message && world.chance(0.5) {
                vec![send_message(&mut api, &events[0], &mut notes[0]).await]
            } else if let [event] = &events[..] {
                vec![Some(api.call(async |s, c| s.publish(c, &input(event.clone())).await).await.value.id)]
            } else {
                let entries = api.call(async |s, c| s.publish_batch(c, input(json!({"events": events}))).await).await;
                entries.value.into_iter().map(|entry| entry.id.as_deref().and_then(EventId::parse)).collect()
            };
            world.notes.lock().published.extend(ids.into_iter().map(|id| id.expect("it is accepted")).zip(notes));
        }
    }

    fn draft(&self, world: &World, number: u32, tenant: Option<usize>) -> (Value, Published) {
        let urgent = world.chance(0.6);
        let current = world.notes.lock().versions.latest().number;
        let version = world.chance(0.15).then_some(current);
        let tag = world.chance(0.3).then(|| world.pick(&TAGS));
        let mut event = json!({"data": {"number": number, "urgent": urgent}, "tags": Vec::from_iter(tag)});
        let topics = match tenant.map(|position| &self.tenants[position]) {
            Some(Tenant { workspace, is_live, .. }) => {
                let name = world.pick(&TYPES);
                event["type"] = json!(name);
                event["workspace_id"] = json!(workspace);
                event["mode"] = json!(if *is_live { "live" } else { "test" });
                vec![name]
            }
            None => {
                let places: Vec<_> = PLACES.into_iter().filter(|_| world.chance(0.6)).collect();
                event["type"] = json!("land.changed");
                event["subject"] = subject_for(&places);
                places
            }
        };
        if let Some(version) = version {
            event["source"] = json!({"id": "shop", "version": version.to_string()});
        }
        let data = event["data"].clone();
        (event, Published { data, tenant, topics, urgent, version, tag, data_lifetime: None })
    }
}

/// The same event, through Svix's API.
async fn send_message(api: &mut Api, event: &Value, note: &mut Published) -> Option<EventId> {
    let days = api.world.pick(&[90, 90, 5]);
    note.data_lifetime = (days == 5).then_some(days * DAY);
    // The larger is staged before its event, and the smaller with it.
    note.data["padding"] = json!("x".repeat(api.world.pick(&[0, 9000])));
    let event_id = api.world.chance(0.5).then(|| format!("order-{}", event["data"]["number"]));
    let message = json!({"eventType": event["type"], "payload": note.data, "tags": event["tags"],
        "eventId": event_id, "payloadRetentionPeriod": days});
    let app = text(&event["workspace_id"]);
    let sent = api.call(async |s, c| s.create_message(c, &app, &input(message.clone()), false).await).await;
    api.world.notes.lock().count("message");
    EventId::from_svix_id(&text(&json!(sent)["id"]))
}

/// It mostly takes the newest event, whose fan-out and attempts may be under way.
async fn erase(world: &Arc<World>) {
    let mut api = Api::new(world, OPERATOR_KEY);
    for _ in 0..world.pick(&[0, 3, 6]) {
        world.pause(6).await;
        let intact = {
            let notes = world.notes.lock();
            Vec::from_iter(notes.published.keys().filter(|id| !notes.erasures.contains_key(*id)).cloned())
        };
        let Some(id) = intact.iter().rev().nth(world.pick(&[0, 0, 1, 5])) else { continue };
        api.call(async |s, c| s.erase_payload(c, id.as_str()).await).await;
        world.notes.lock().erasures.insert(id.clone(), api.last_call);
    }
}

async fn activate_version(api: &mut Api, is_cheap: bool) {
    let world = api.world.clone();
    let number = world.notes.lock().versions.latest().number + 1;
    let name = number.to_string();
    let price = TARGET_PRICE - u32::from(is_cheap);
    let prices = json!({"observations": [{"canonical_product_id": "tea", "price": price, "currency": "EUR"}]});
    api.call(async |s, c| s.load_observations(c, "shop", &name, &input(prices.clone())).await).await;
    let expires_soon = number > 1 && world.chance(0.3);
    let valid_for = if expires_soon { 600 * SECOND + world.up_to(world.weather.length) } else { 30 * DAY };
    let expires_at = loop {
        let expires_at = world.now() + valid_for;
        let body = json!({"expires_at": expires_at});
        match api.try_call(async |s, c| s.activate_version(c, "shop", &name, &input(body.clone())).await).await {
            Ok(_) => break expires_at,
            Err(refusal) => assert!(expires_at < world.now() + MINUTE, "no leap of the clock explains {refusal:?}"),
        }
    };
    world.notes.lock().versions.0.push((api.last_call, Version { number, is_cheap, expires_at }));
}

/// Suspends a workspace's endpoints, or its watches alone, and mostly lifts that again.
async fn lapse(world: &Arc<World>) {
    let mut api = Api::new(world, OPERATOR_KEY);
    let workspace = world.pick(&WORKSPACES);
    for step in 0..world.pick(&[0, 0, 0, 2, 2, 2, 4, 4, 1]) {
        world.pause(4).await;
        let lapses = step % 2 == 0;
        let by_time = world.chance(0.6);
        let expires_at = (lapses && by_time).then(|| world.now() + world.up_to(20 * SECOND));
        let over_watch_limit = lapses && !by_time;
        let plan =
            json!({"plan": {"expires_at": expires_at, "watch_item_limit": if over_watch_limit { 0 } else { 100 }}});
        api.call(async |s, c| s.update_workspace(c, workspace, &input(plan.clone())).await).await;
        let call = api.last_call;
        let expiry = expires_at.unwrap_or_default();
        world.sleep_until(expiry).await;
        let during = Span { from: call.from.max(expiry), to: call.to.max(expiry) };
        let mut notes = world.notes.lock();
        notes.count("change of plan");
        notes.standings.entry(workspace).or_default().change(during, |standing| {
            standing.expired = expires_at.is_some();
            standing.over_watch_limit = over_watch_limit;
        });
    }
}
