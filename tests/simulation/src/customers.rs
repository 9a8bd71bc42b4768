//! Customers who edit, pause, rotate, retry, recover, replay and delete while their receivers come and go. Each
//! looks after one endpoint at a time, so the order of its changes is known.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};
use watchpost_domain::delivery::Status;
use watchpost_domain::ids::{EndpointId, EventId, ItemId};
use watchpost_domain::profile::Profile;
use watchpost_domain::time::{DAY, MINUTE, Timestamp};
use watchpost_service::deliveries::DeliveryFilter;
use watchpost_service::endpoints::EndpointView;

use crate::api::text;
use crate::api::{Api, input};
use crate::memory::OPERATOR_KEY;
use crate::notes::{Replay, Setup};
use crate::operator::{PLACES, TARGET_PRICE, TYPES, Tenant, item_for};
use crate::receivers::{Mood, url};
use crate::svix;
use crate::world::World;

const STEPS: u32 = 8;
/// Only what is urgent, as every change of a record is.
const FILTER: &str = "event.type == 'zone.changed' || event.data.urgent";
pub const ALERTS: &str = "watchlist.triggered";

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Subscriber,
    Watcher,
    /// Hears price alerts and notices, and never edits its endpoint.
    Listener,
}

pub struct Customer {
    api: Api,
    tenant: usize,
    workspace: &'static str,
    role: Role,
    profile: Profile,
    host: String,
    urls: u32,
    endpoint: Option<EndpointId>,
    /// A watcher's items, by place.
    items: BTreeMap<&'static str, ItemId>,
}

impl Customer {
    fn new(world: &Arc<World>, tenants: &[Tenant], tenant: usize, role: Role, host: String) -> Self {
        let api = Api::new(world, &tenants[tenant].key);
        let Tenant { workspace, is_live, .. } = tenants[tenant];
        let is_svix = role == Role::Subscriber && is_live && world.chance(0.4);
        let profile = if is_svix { Profile::Svix } else { Profile::Native };
        Self { api, tenant, workspace, role, profile, host, urls: 0, endpoint: None, items: BTreeMap::new() }
    }

    /// A newcomer, who then leaves the watch alone.
    pub async fn watch_the_parcel(world: &Arc<World>, tenants: &[Tenant], tenant: usize) {
        let mut customer = Self::new(world, tenants, tenant, Role::Watcher, format!("new{tenant}.example"));
        if customer.create_watch(&["parcel"]).await {
            customer.put_webhook(world).await;
        }
    }

    pub async fn set_up(world: &Arc<World>, tenants: &[Tenant]) -> Vec<Self> {
        use Role::*;
        let cast = [(0, Subscriber), (0, Subscriber), (0, Watcher), (0, Listener), (1, Subscriber), (1, Watcher)];
        let mut customers = Vec::new();
        for (tenant, role) in cast.into_iter().chain([(2, world.pick(&[Subscriber, Watcher]))]) {
            let mut customer = Self::new(world, tenants, tenant, role, format!("r{}.example", customers.len()));
            customer.create().await;
            customers.push(customer);
        }
        customers
    }

    pub async fn act(&mut self) {
        let world = self.api.world.clone();
        // Some leave things alone, so that outages run their full course.
        let meddling = if self.role == Role::Listener { 0.0 } else { world.pick(&[0.0, 0.4, 1.0]) };
        let moodiness = world.pick(&[0.0, 0.2, 0.5]);
        self.set_mood(Mood::any(&world));
        for _ in 0..STEPS {
            world.pause(STEPS).await;
            if world.chance(moodiness) {
                self.set_mood(Mood::any(&world));
            }
            match self.endpoint.clone().filter(|_| self.setup().attached) {
                None => self.create().await,
                Some(id) if world.chance(meddling) => self.meddle(&world, id.as_str()).await,
                Some(_) => {}
            }
        }
    }

    /// The receiver recovers. Resuming is left to some, since it makes the backlog due and could hide a lost timer.
    pub async fn come_back(&mut self) {
        self.set_mood(Mood::Well);
        let id = self.endpoint.clone().filter(|_| self.setup().attached);
        if let Some(id) = id.filter(|_| self.setup().paused && self.api.world.chance(0.8)) {
            self.set_enabled(id.as_str(), true).await;
        }
    }

    pub async fn recover_all(&mut self) {
        if let Some(id) = self.endpoint.clone().filter(|_| self.setup().attached)
            && self.recover(id.as_str()).await
        {
            self.api.world.notes.lock().fully_recovered.insert(id, self.api.last_call.to);
        }
    }

    pub async fn replay_all(&mut self) {
        if self.role != Role::Listener && self.setup().attached {
            self.replay(BTreeSet::new(), self.api.world.now() - 6 * DAY, true).await;
        }
    }

    fn set_mood(&self, mood: Mood) {
        self.api.world.notes.lock().moods.insert(self.host.clone(), mood);
    }

    fn setup(&self) -> Setup {
        let notes = self.api.world.notes.lock();
        self.endpoint.as_ref().map(|id| notes.endpoints[id].1.latest().clone()).unwrap_or_default()
    }

    /// Notes what the last call changed.
    fn note(&self, what: &'static str, change: impl FnOnce(&mut Setup)) {
        let mut notes = self.api.world.notes.lock();
        let id = self.endpoint.clone().expect("it has an endpoint");
        notes.count(what);
        notes.endpoints.entry(id).or_insert((self.tenant, Default::default())).1.change(self.api.last_call, change);
    }

    /// For a change of its URL, topics or filter.
    fn note_change(&self, what: &'static str, change: impl FnOnce(&mut Setup)) {
        self.note(what, |setup| {
            change(setup);
            setup.cancellations += u32::from(setup.profile == Profile::Native);
        });
    }

    fn new_url(&mut self) -> String {
        self.urls += 1;
        url(&self.host, self.urls)
    }

    async fn meddle(&mut self, world: &World, id: &str) {
        match world.below(16) {
            0 | 1 => self.set_enabled(id, self.setup().paused || world.chance(0.2)).await,
            2 => self.move_to_new_url(id).await,
            3 => self.change_topics(world, id).await,
            4 => self.change_controls(world, id).await,
            5 | 6 => self.rotate(id).await,
            7 => drop(self.api.try_call(async |s, c| s.send_test(c, id, &input(json!({"confirm": true}))).await).await),
            8 | 12 => self.retry(id).await,
            9 | 10 => drop(self.recover(id).await),
            11 => self.delete(world, id).await,
            13 | 14 if self.profile == Profile::Native => self.replay_some(world).await,
            _ => self.set_enabled(id, true).await,
        }
    }

    async fn create(&mut self) {
        let world = self.api.world.clone();
        if self.role == Role::Watcher {
            if self.endpoint.is_some() || self.create_watch(&PLACES[world.below(PLACES.len())..]).await {
                self.put_webhook(&world).await;
            }
            return;
        }
        let topics = match self.role {
            Role::Listener => vec![ALERTS, "incident.*"],
            _ => world.pick(&[&TYPES[..], &TYPES[..], &TYPES[..1]]).to_vec(),
        };
        let url = self.new_url();
        let rate_limit = world.pick(&[None, None, None, Some(1), Some(3)]);
        let Some((id, secret)) = self.subscribe(&url, &topics, rate_limit).await else { return };
        self.endpoint = Some(id);
        let (profile, topics) = (self.profile, topics.into_iter().collect());
        self.note("creation", |s| {
            *s = Setup { profile, attached: true, url, secret, topics, rate_limit, ..Setup::default() }
        });
        if self.role == Role::Listener {
            let watchlist = json!({"canonical_product_id": "tea", "condition": "target_price",
                "target_price": TARGET_PRICE, "channel": "webhook"});
            self.api.call(async |s, c| s.create_watchlist(c, &input(watchlist.clone())).await).await;
        }
    }

    /// Returns the endpoint and its secret.
    async fn subscribe(&mut self, url: &str, topics: &[&str], rate_limit: Option<u32>) -> Option<(EndpointId, String)> {
        if self.profile == Profile::Svix {
            let mut operator = Api::new(&self.api.world, OPERATOR_KEY);
            let fields = json!({"url": url, "eventTypes": topics, "throttleRate": rate_limit});
            let created = svix::create_endpoint(&mut operator, self.workspace, fields).await;
            self.api.last_call = operator.last_call;
            return created;
        }
        let body = json!({"url": url, "events": topics, "rate_limit_per_second": rate_limit});
        let created =
            self.api.try_call(async |s, c| s.create_subscription(c, &input(body.clone())).await).await.ok()?;
        Some((created.value.id.clone(), secret_of(&created.value)))
    }

    async fn create_watch(&mut self, places: &[&'static str]) -> bool {
        let body = json!({"items": places.iter().map(|place| item_for(place)).collect::<Vec<_>>()});
        let Ok(watch) = self.api.try_call(async |s, c| s.create_watch(c, &input(body.clone())).await).await else {
            return false;
        };
        self.items = places.iter().copied().zip(watch.value.items.into_iter().map(|item| item.id)).collect();
        self.endpoint = Some(watch.value.id.webhook());
        self.note("creation", |setup| setup.topics = places.iter().copied().collect());
        true
    }

    fn watch(&self) -> String {
        self.endpoint.as_ref().and_then(EndpointId::watch).expect("it has a watch").to_string()
    }

    async fn put_webhook(&mut self, world: &World) {
        let watch = self.watch();
        let url = self.new_url();
        let rate_limit = world.pick(&[None, None, Some(2)]);
        let body = json!({"url": url, "rate_limit_per_second": rate_limit});
        let endpoint = self.api.call(async |s, c| s.put_watch_webhook(c, &watch, &input(body.clone())).await).await;
        self.note("new URL", |setup| {
            setup.attached = true;
            setup.url = url;
            setup.secret = secret_of(&endpoint.value);
            setup.rate_limit = rate_limit;
            setup.cancellations += 1;
        });
    }

    async fn patch(&mut self, id: &str, body: Value) {
        self.api.call(async |s, c| s.update_endpoint(c, id, &input(body.clone())).await).await;
    }

    async fn set_enabled(&mut self, id: &str, enabled: bool) {
        self.patch(id, json!({"enabled": enabled})).await;
        self.note(if enabled { "resumption" } else { "pause" }, |setup| setup.paused = !enabled);
    }

    async fn move_to_new_url(&mut self, id: &str) {
        if self.role == Role::Watcher {
            return self.put_webhook(&self.api.world.clone()).await;
        }
        let url = self.new_url();
        self.patch(id, json!({"url": url})).await;
        self.note_change("new URL", |setup| setup.url = url);
    }

    /// Adds a topic or takes one away, leaving at least one.
    async fn change_topics(&mut self, world: &World, id: &str) {
        let mut topics = self.setup().topics;
        let topic = world.pick(if self.role == Role::Watcher { &PLACES[..] } else { &TYPES[..] });
        let adds = topics.insert(topic);
        if !adds && (topics.len() == 1 || !topics.remove(topic)) {
            return;
        }
        if self.role == Role::Subscriber {
            self.patch(id, json!({"events": topics})).await;
            return self.note_change("new topics", |setup| setup.topics = topics);
        }
        let (watch, body) = match adds {
            true => (self.watch(), json!({"add_items": [item_for(topic)]})),
            false => (self.watch(), json!({"remove_items": [self.items[topic]]})),
        };
        if let Ok(watch) = self.api.try_call(async |s, c| s.update_watch(c, &watch, &input(body.clone())).await).await {
            let added = watch.items.into_iter().find(|item| !self.items.values().any(|known| *known == item.id));
            self.items.remove(topic);
            self.items.extend(added.map(|item| (topic, item.id)));
            self.note("new topics", |setup| setup.topics = topics);
        }
    }

    async fn change_controls(&mut self, world: &World, id: &str) {
        let only_urgent = world.chance(0.3);
        let rate_limit = world.pick(&[None, Some(1), Some(2)]);
        self.patch(id, json!({"filter": only_urgent.then_some(FILTER), "rate_limit_per_second": rate_limit})).await;
        self.note("new controls", |setup| {
            setup.cancellations += u32::from(setup.only_urgent != only_urgent && setup.profile == Profile::Native);
            setup.only_urgent = only_urgent;
            setup.rate_limit = rate_limit;
        });
    }

    async fn rotate(&mut self, id: &str) {
        if let Some(id) = self.endpoint.as_ref().filter(|_| self.profile == Profile::Svix) {
            let secret = svix::rotate(&mut self.api, self.workspace, id).await;
            return self.note("rotation", |setup| setup.secret = secret);
        }
        let staged = self.api.call(async |s, c| s.stage_rotation(c, id).await).await.value;
        let body = json!({"rotation_id": staged.rotation_id, "confirm": true});
        match self.api.try_call(async |s, c| s.activate_rotation(c, id, &input(body.clone())).await).await {
            Ok(_) => self.note("rotation", |setup| setup.secret = text(&json!(staged.secret))),
            Err(refusal) => assert!(staged.expires_at < self.api.world.now(), "no downtime explains {refusal:?}"),
        }
    }

    async fn retry(&mut self, id: &str) {
        let failed =
            DeliveryFilter { subscription_id: Some(id.into()), status: Some(Status::Failed), ..Default::default() };
        for delivery in self.api.deliveries(failed).await.iter().take(2) {
            if self.api.try_call(async |s, c| s.retry_delivery(c, delivery.id.as_str()).await).await.is_ok() {
                self.api.world.notes.lock().count("manual retry");
            }
        }
    }

    async fn recover(&mut self, id: &str) -> bool {
        let body = json!({"since": self.api.world.now() - 7 * DAY, "include": ["failed", "missed"], "confirm": true});
        self.api.try_call(async |s, c| s.recover(c, id, &input(body.clone())).await).await.is_ok()
    }

    /// The events that it names may be anyone's.
    async fn replay_some(&mut self, world: &World) {
        let published = Vec::from_iter(world.notes.lock().published.keys().cloned());
        let share = world.pick(&[0.0, 0.3]);
        let events = published.into_iter().filter(|_| world.chance(share)).collect();
        self.replay(events, world.now() - MINUTE - world.up_to(4 * world.weather.length), false).await;
    }

    async fn replay(&mut self, events: BTreeSet<EventId>, since: Timestamp, was_last: bool) {
        let endpoint = self.endpoint.clone().expect("it has an endpoint");
        let mut body = if events.is_empty() { json!({"since": since}) } else { json!({"event_ids": events}) };
        body["confirm"] = json!(true);
        let answer = self.api.try_call(async |s, c| s.replay(c, endpoint.as_str(), &input(body.clone())).await).await;
        let Ok(answer) = answer else { return };
        let replay = Replay { job: answer.value.job_id, endpoint, events, since, asked: self.api.last_call, was_last };
        self.api.world.notes.lock().replays.push(replay);
    }

    /// A refusal only says that an earlier sending has deleted it.
    async fn delete(&mut self, world: &World, id: &str) {
        let keeps_watch = self.role == Role::Watcher && world.chance(0.5);
        if self.role == Role::Watcher && !keeps_watch {
            let watch = self.watch();
            let _ = self.api.try_call(async |s, c| s.delete_watch(c, &watch).await).await;
        } else {
            let _ = self.api.try_call(async |s, c| s.delete_endpoint(c, id).await).await;
        }
        self.note("deletion", |setup| {
            setup.attached = false;
            setup.only_urgent = false;
            setup.rate_limit = None;
            setup.cancellations += 1;
            setup.deletions += 1;
        });
        self.endpoint.take_if(|_| !keeps_watch);
    }
}

fn secret_of(endpoint: &EndpointView) -> String {
    text(&json!(endpoint.secret))
}
