//! Shops whose prices for one product change at the same time, in rounds. Each round is left to settle, so that what
//! the watchlists should then show is known, however its versions were interleaved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use futures::future::join_all;
use serde_json::{Value, json};
use watchpost_domain::ids::EventId;
use watchpost_domain::time::{DAY, MINUTE, SECOND};
use watchpost_service::jobs::{JobStatus, JobView};
use watchpost_service::prices::WatchlistView;

use crate::api::{Api, input, text};
use crate::memory::OPERATOR_KEY;
use crate::notes::Timeline;
use crate::operator::{TARGET_PRICE, Tenant};
use crate::world::World;

pub const PRODUCT: &str = "coffee";
pub const PRICE_CHANGES: &str = "price.changed";
/// The first one's changes may be published.
pub const SHOPS: [&str; 3] = ["east", "middle", "west"];
const ROUNDS: u32 = 4;

/// What a shop's version has for the product.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stock {
    #[default]
    Unlisted,
    SoldOut,
    At(u32),
}

impl Stock {
    pub fn price(self) -> Option<u32> {
        if let Self::At(price) = self { Some(price) } else { None }
    }
}

#[derive(Debug)]
pub struct Round {
    /// By shop, once it had settled.
    pub stocks: [Stock; 3],
    /// The shops that got a new version.
    pub changed: Vec<usize>,
    /// Whether they did so in that order, and not at once.
    pub was_in_order: bool,
    pub watchlists: Vec<WatchlistView>,
    /// Every crossing so far, with its watchlist.
    pub crossings: BTreeSet<(String, String)>,
}

#[derive(Default)]
pub struct MarketNotes {
    /// A version is named by its position.
    pub versions: BTreeMap<&'static str, Timeline<(usize, Stock)>>,
    pub rounds: Vec<Round>,
    /// The data of each alert about the product.
    pub triggers: BTreeMap<EventId, Value>,
    pub publishes_changes: bool,
}

pub async fn trade(world: &Arc<World>, tenant: &Tenant) {
    if world.chance(0.5) {
        return;
    }
    world.notes.lock().market.publishes_changes = world.chance(0.3);
    let mut operator = Api::new(world, OPERATOR_KEY);
    let mut customer = Api::new(world, &tenant.key);
    let mut stocks = [Stock::At(TARGET_PRICE), Stock::Unlisted, Stock::Unlisted];
    activate(world, 0, stocks[0]).await;
    let mut watchlists = Vec::new();
    for round in 0..ROUNDS {
        let (changed, was_in_order) = plan_round(world, &mut stocks, round == 0);
        let versions = activate_all(world, changed.iter().map(|shop| (*shop, stocks[*shop])), was_in_order);
        // The watchlists are made while the first round's versions come in.
        let (jobs, new) = futures::join!(versions, create_watchlists(&mut customer, round == 0));
        watchlists.extend(new);
        for job in jobs {
            let mut wait = SECOND;
            // After a leap of the clock, a finished job may be gone.
            let is_running = |job: JobView| job.status == JobStatus::Running;
            while operator.try_call(async |s, c| s.get_job(c, &job).await).await.is_ok_and(is_running) {
                tokio::time::sleep(wait).await;
                wait = (wait * 2).min(10 * MINUTE);
            }
        }
        let mut views = Vec::new();
        for id in &watchlists {
            views.push(customer.call(async |s, c| s.get_watchlist(c, id).await).await);
        }
        {
            let mut notes = world.notes.lock();
            notes.count(if was_in_order { "product moved" } else { "shops changed at once" });
            let triggers = notes.market.triggers.values();
            let crossings = triggers.map(|it| (text(&it["watchlist_id"]), text(&it["crossing_id"]))).collect();
            notes.market.rounds.push(Round { stocks, changed, was_in_order, watchlists: views, crossings });
        }
        world.pause(2 * ROUNDS).await;
    }
}

/// Changes `stocks`. Returns the shops that it changed, and whether they are to go in that order.
fn plan_round(world: &World, stocks: &mut [Stock; 3], is_first: bool) -> (Vec<usize>, bool) {
    let from = stocks.iter().position(|stock| stock.price().is_some());
    let to = stocks.iter().position(|stock| *stock == Stock::Unlisted);
    if let Some((from, to)) = from.zip(to).filter(|_| !is_first && world.chance(0.3)) {
        stocks.swap(from, to);
        return (vec![to, from], true);
    }
    // The first shop goes on listing the product until it is watched.
    let changed: Vec<_> = (usize::from(is_first)..SHOPS.len()).filter(|_| world.chance(0.8)).collect();
    for shop in &changed {
        let price = Stock::At(TARGET_PRICE - 2 + world.below(4) as u32);
        stocks[*shop] = world.pick(&[Stock::Unlisted, Stock::SoldOut, price, price]);
    }
    (changed, false)
}

async fn activate_all(
    world: &Arc<World>,
    versions: impl Iterator<Item = (usize, Stock)>,
    in_order: bool,
) -> Vec<String> {
    let activations = versions.map(|(shop, stock)| activate(world, shop, stock));
    if !in_order {
        return join_all(activations).await;
    }
    let mut jobs = Vec::new();
    for activation in activations {
        jobs.push(activation.await);
    }
    jobs
}

/// Returns its job.
async fn activate(world: &Arc<World>, shop: usize, stock: Stock) -> String {
    let (mut api, id) = (Api::new(world, OPERATOR_KEY), SHOPS[shop]);
    let (number, has_type) = {
        let market = &mut world.notes.lock().market;
        (market.versions.entry(id).or_default().0.len(), market.publishes_changes && shop == 0)
    };
    let name = number.to_string();
    let product = if stock == Stock::Unlisted { "milk" } else { PRODUCT };
    // A price of 1 would fire, if being sold out or the shipping were overlooked.
    let offer = json!({"canonical_product_id": product, "price": 1, "currency": "EUR", "seller": id,
        "shipping": stock.price().map(|total| total - 1), "available": stock.price().is_some()});
    api.call(async |s, c| s.load_observations(c, id, &name, &input(json!({"observations": [offer]}))).await).await;
    let body = json!({"expires_at": world.now() + 300 * DAY, "type": has_type.then_some(PRICE_CHANGES)});
    let job = api.call(async |s, c| s.activate_version(c, id, &name, &input(body.clone())).await).await;
    world.notes.lock().market.versions.entry(id).or_default().0.push((api.last_call, (number, stock)));
    job.value.job_id.to_string()
}

async fn create_watchlists(customer: &mut Api, is_due: bool) -> Vec<String> {
    if !is_due {
        return Vec::new();
    }
    let of = |condition: &str, target: Option<u32>| json!({"canonical_product_id": PRODUCT, "condition": condition, "target_price": target, "channel": "webhook"});
    let batch = json!({"watchlists": [of("target_price", Some(TARGET_PRICE)), of("back_in_stock", None)]});
    let entries = customer.call(async |s, c| s.create_watchlists(c, input(batch.clone())).await).await;
    entries.value.into_iter().map(|entry| entry.id.expect("it is created")).collect()
}
