//! What Lambda's triggers do: feed batches to several instances, and bring back what failed.

use std::sync::Arc;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use watchpost_domain::ids::time_at_start;
use watchpost_domain::limits::{SEND_BATCH, VISIBILITY_TIMEOUT};
use watchpost_domain::time::SECOND;
use watchpost_store::ports::{QueueName, Wake};

use crate::mailbox::Mailbox;
use crate::process::Process;
use crate::time::ClockError;
use crate::world::World;

pub async fn run(world: &Arc<World>) {
    let workers = FuturesUnordered::new();
    (0..2).for_each(|_| workers.push(dispatch(world).boxed_local()));
    for (queue, batch) in [(QueueName::Sends, SEND_BATCH), (QueueName::SlowSends, SEND_BATCH), (QueueName::Jobs, 1)] {
        (0..2).for_each(|_| workers.push(consume(world, &world.queues[queue as usize], batch).boxed_local()));
    }
    if world.weather.loses {
        workers.push(repair(world).boxed_local());
    }
    workers.count().await;
}

/// The stream replays everything from the first record that failed.
async fn dispatch(world: &Arc<World>) {
    let mut process = Process::start(world);
    loop {
        let mut items = world.stream.take(world, world.pick(&[1, 100])).await;
        let is_shared = world.chance(0.8);
        let dispatch = async |Process { engine, .. }: &Process| {
            if is_shared { engine.dispatch_shard(&items).await } else { engine.dispatch(&items).await }
        };
        let failed = process.invoke(dispatch).await;
        let first = failed.map_or(Some(0), |failed| failed.into_iter().min());
        let first = first.or_else(|| world.strikes("replayed batch", 2.0).then_some(0));
        let at = world.now() + SECOND + world.up_to(60 * SECOND);
        items.drain(first.unwrap_or(items.len())..).for_each(|item| world.stream.push(at, item));
    }
}

async fn consume(world: &Arc<World>, queue: &Mailbox<Vec<Wake>>, batch: usize) {
    let mut process = Process::start(world);
    loop {
        let packs = queue.take(world, batch).await;
        for wake in packs.iter().flatten().filter(|wake| wake.is_first()) {
            let is_for_creation =
                wake.alarm.is_none_or(|alarm| alarm == time_at_start(&wake.row.sort.replace("wd_", "")));
            *world.notes.lock().first_wake_ups.entry(wake.row.sort.clone()).or_default() +=
                usize::from(is_for_creation);
        }
        let visible_at = world.now() + VISIBILITY_TIMEOUT;
        let failed = process.invoke(async |process| process.engine.wake_packs(&packs).await).await;
        for position in failed.unwrap_or_else(|| (0..packs.len()).collect()) {
            if !(world.weather.loses && world.strikes("dead letter", 2.0)) {
                let repeats = packs[position].iter().map(|wake| Wake { is_repeat: true, ..wake.clone() });
                queue.push(visible_at, repeats.collect());
            }
        }
    }
}

async fn repair(world: &Arc<World>) {
    let mut process = Process::start(world);
    let mut interval = world.weather.repair_interval;
    for runs in 0.. {
        tokio::time::sleep(interval).await;
        // This clock alone, which nothing keeps steady.
        let is_wrong = world.strikes("repair with a wrong clock", 2.0);
        process.set_clock(if is_wrong { ClockError::of_hours(world) } else { ClockError::None });
        process.invoke(async |process| process.engine.repair().await).await;
        // After the faults only long waits are left, and a run a minute for three days would be most of the cost.
        if !world.is_stormy() && runs > 60 {
            interval = (interval * 11 / 10).min(7200 * SECOND);
        }
    }
}
