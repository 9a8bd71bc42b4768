//! Lambda's pollers and the schedule. With no batching window, a poller invokes with whatever it has.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_local;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use watchpost_domain::time::DAY;
use watchpost_store::ports::Wake;

use super::assumed::{POLLERS, SCALING_STEP, STREAM_POLL};
use super::cloud::{Cloud, QUEUES};
use super::lambda::Function;
use super::sqs::SqsMessage;
use super::template::{QueueSettings, Template};

pub fn start(cloud: &Arc<Cloud>, template: &Template) {
    let functions: BTreeMap<_, _> =
        ["Dispatcher", "Sender", "Worker"].map(|name| (name, Function::new(cloud, template, name))).into();
    let (batch, _) = template.stream();
    for shard in 0..cloud.table.shards.len() {
        spawn_local(poll_shard(cloud.clone(), shard, batch, functions["Dispatcher"].clone()));
    }
    for (queue, name) in QUEUES.into_iter().enumerate() {
        let settings = template.queue(name);
        let function = functions[&settings.function[..]].clone();
        spawn_local(
            Rc::new(QueueTrigger { cloud: cloud.clone(), queue, settings, function, running: 0.into() }).poll(),
        );
    }
    spawn_local(keep_schedule(cloud.clone(), template.repair_interval(), functions["Worker"].clone()));
}

async fn poll_shard(cloud: Arc<Cloud>, shard: usize, batch: usize, dispatcher: Rc<Function>) {
    let shard = &cloud.table.shards[shard];
    loop {
        if shard.records.lock().is_empty() {
            // The polls of an empty shard change nothing but when the next one comes.
            shard.written.notified().await;
            sleep(STREAM_POLL.mul_f64(cloud.fraction())).await;
        }
        let polled_at = Instant::now();
        let readable = || shard.records.lock().pop_front_if(|(from, _)| *from <= polled_at).map(|(_, item)| item);
        let items: Vec<_> = std::iter::from_fn(readable).take(batch).collect();
        cloud.usage.lock().stream_records += items.len() as u64;
        let mut rest = &items[..];
        // Everything from the first record that failed is given again.
        while !rest.is_empty() {
            let failed =
                dispatcher.invoke(rest.len(), async |process| process.engine().dispatch_shard(rest).await).await;
            rest = &rest[failed.map_or(0, |failed| failed.first().copied().unwrap_or(rest.len()))..];
        }
        if items.len() < batch {
            sleep_until(polled_at + STREAM_POLL).await;
        }
    }
}

struct QueueTrigger {
    cloud: Arc<Cloud>,
    queue: usize,
    settings: QueueSettings,
    function: Rc<Function>,
    running: Cell<usize>,
}

impl QueueTrigger {
    async fn poll(self: Rc<Self>) {
        let queue = &self.cloud.queues[self.queue];
        let mut scale = POLLERS as f64;
        let mut was_behind = false;
        let mut looked_at = Instant::now();
        loop {
            let steps = looked_at.elapsed().div_duration_f64(SCALING_STEP);
            looked_at = Instant::now();
            scale =
                if was_behind { scale + steps } else { (scale - steps).max(self.running.get().max(POLLERS) as f64) };
            scale = scale.min(self.settings.concurrency as f64);
            while self.running.get() < scale as usize && queue.has_visible() {
                self.running.update(|running| running + 1);
                spawn_local(self.clone().handle(queue.receive(self.settings.batch)));
            }
            was_behind = queue.has_visible();
            let next_look = if was_behind { Some(looked_at + SCALING_STEP) } else { queue.next_shows_at() };
            let _ = timeout_at(next_look.unwrap_or(looked_at + DAY), queue.changed.notified()).await;
        }
    }

    async fn handle(self: Rc<Self>, messages: Vec<SqsMessage>) {
        let queue = &self.cloud.queues[self.queue];
        let shows_again_at = Instant::now() + self.settings.visibility;
        let as_received = |message: &SqsMessage| {
            let wake = |wake: &Wake| Wake { is_repeat: wake.is_repeat || message.receives > 1, ..wake.clone() };
            message.wakes.iter().map(wake).collect()
        };
        let packs: Vec<Vec<Wake>> = messages.iter().map(as_received).collect();
        let wakes = packs.iter().map(Vec::len).sum();
        let failed = self.function.invoke(wakes, async |process| process.engine().wake_packs(&packs).await).await;

        let mut usage = self.cloud.usage.lock();
        usage.queue_requests += 2;
        for (position, message) in messages.into_iter().enumerate() {
            queue.end_flight(&message);
            if failed.as_ref().is_none_or(|failed| failed.contains(&position)) {
                tracing::error!(row = message.wakes[0].row.partition, "a message is handed back");
                if message.receives < self.settings.most_receives {
                    queue.send(message, shows_again_at);
                } else {
                    usage.dead_letters += 1;
                }
            }
        }
        self.running.update(|running| running - 1);
    }
}

async fn keep_schedule(cloud: Arc<Cloud>, interval: Duration, worker: Rc<Function>) {
    loop {
        sleep(interval).await;
        let cloud = cloud.clone();
        let worker = worker.clone();
        spawn_local(async move {
            let result = worker.invoke(0, async |process| process.engine().repair().await).await;
            cloud.usage.lock().errors_logged += u64::from(matches!(result, Some(Err(_))));
        });
    }
}
