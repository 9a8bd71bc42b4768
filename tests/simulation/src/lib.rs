//! The real service on a virtual clock, with several workers, under seeded faults. One seed replays a run exactly.
//!
//! Customers, an operator and receivers act while the faults last, and note what they did and saw. Then the faults
//! stop, the work must end by itself, and `checks` holds the outcome against those notes and the contract.

pub mod memory;
pub mod received;

mod api;
mod checks;
mod customers;
mod layer;
mod mailbox;
mod market;
mod notes;
mod operator;
mod places;
mod platform;
mod process;
mod receivers;
mod svix;
mod time;
mod world;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use watchpost_domain::time::{HOUR, MINUTE};

use self::customers::Customer;
pub use self::notes::Tally;
use self::operator::Operator;
use self::world::World;

/// Longer than a round, so everything has ended by then even behind a paused endpoint.
const LONGEST_CALM: std::time::Duration = HOUR.saturating_mul(76);

pub struct Run {
    /// Of every write and its time. The same seed gives the same.
    pub fingerprint: u64,
    pub tally: Tally,
    pub violations: Vec<String>,
}

pub fn run(seed: u64) -> Run {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.expect("a runtime").block_on(async {
        let world = Arc::new(World::new(seed));
        let operator = tokio::select! {
            biased;
            operator = live_through(&world) => operator,
            () = platform::run(&world) => unreachable!("the workers never stop"),
        };
        let violations = checks::all(&world, &operator).await;
        let notes = world.notes.lock();
        Run { fingerprint: notes.fingerprint, tally: notes.tally.clone(), violations }
    })
}

/// Runs these seeds on every core. Returns what happened in all, and the violations by seed.
pub fn run_many(seeds: std::ops::Range<u64>) -> (Tally, Vec<(u64, Vec<String>)>) {
    let next = AtomicU64::new(seeds.start);
    let outcome = parking_lot::Mutex::new((Tally::default(), Vec::new()));
    let work = || {
        while let Some(seed) = Some(next.fetch_add(1, Relaxed)).filter(|seed| seeds.contains(seed)) {
            let run = std::panic::catch_unwind(|| run(seed));
            let (tally, violations) = run.map_or((Tally::new(), vec!["panicked".into()]), |r| (r.tally, r.violations));
            let (total, failures) = &mut *outcome.lock();
            tally.into_iter().for_each(|(name, count)| *total.entry(name).or_default() += count);
            failures.extend((!violations.is_empty()).then_some((seed, violations)));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let (tally, mut failures) = outcome.into_inner();
    failures.sort();
    (tally, failures)
}

async fn live_through(world: &Arc<World>) -> Operator {
    let operator = Operator::set_up(world).await;
    let mut customers = Customer::set_up(world, &operator.tenants).await;
    // So that every clock agrees that all this came first.
    tokio::time::sleep(2 * world.weather.skew).await;

    let actors: FuturesUnordered<_> = customers.iter_mut().map(|customer| customer.act().boxed_local()).collect();
    world.set_stormy(true);
    futures::join!(actors.count(), operator.act(world), time::step_the_clock(world), time::go_down(world));
    world.set_stormy(false);

    for customer in &mut customers {
        customer.come_back().await;
    }
    calm_down(world).await;
    if world.chance(0.3) {
        for customer in &mut customers {
            customer.recover_all().await;
        }
        calm_down(world).await;
    }
    if world.chance(0.2) {
        for customer in &mut customers {
            customer.replay_all().await;
        }
        calm_down(world).await;
    }
    operator
}

/// Waits until no job is due, no delivery is unfinished, and nothing has happened lately. Nothing here helps the work
/// along.
async fn calm_down(world: &World) {
    let began = world.now();
    let mut step = 6 * MINUTE;
    loop {
        tokio::time::sleep(step).await;
        let waited = world.now().since(began);
        let unchanged = world.now().since(world.notes.lock().last_activity);
        let is_caught_up =
            !world.has_overdue_job() && !world.has_unchecked_event() && world.unpublished_versions() == 0;
        let ended = is_caught_up && world.deliveries().iter().all(|delivery| delivery.ended_at().is_some());
        if waited > LONGEST_CALM || ended && waited.min(unchanged) > 5 * MINUTE + world.weather.repair_interval {
            return;
        }
        step = (step * 5 / 4).min(3 * HOUR);
    }
}
