//! What goes into which queue, packs of wake-ups, and the deliveries that have only a list to keep them safe.

use watchpost_domain::endpoint::Endpoint;
use watchpost_store::ports::{Clock, Key, QueueName, Wake};
use watchpost_store::{Stored, decode};

use super::by_hand::Rig;
use super::support::*;

impl Rig {
    /// Takes the wake-ups for deliveries out of the queues.
    async fn take_sends(&self) -> Vec<(QueueName, Wake)> {
        self.run_stream().await;
        let mut queued = self.host.queued.lock();
        let sends = queued.extract_if(.., |message| message.wake.row.partition.starts_with("d#"));
        sends.map(|message| (message.queue, message.wake)).collect()
    }

    async fn publish_and_take_send(&self) -> (QueueName, Wake) {
        self.publish("acme", "a").await;
        self.take_sends().await.remove(0)
    }

    /// Publishes an event, and has its receiver take this long. Returns the queue that it went through.
    async fn deliver_in(&self, time: std::time::Duration) -> QueueName {
        let (queue, wake) = self.publish_and_take_send().await;
        let held = self.hook.hold().await;
        let arrived = self.hook.received().len() + 1;
        let answering = async {
            self.hook.wait_for(arrived).await;
            self.set_time(self.host.now() + time);
            drop(held);
        };
        let wakes = [wake];
        futures::join!(self.engine.wake(&wakes), answering);
        queue
    }

    /// Makes this many watches of `acme`, and publishes one event that matches them all.
    async fn publish_to_watches(&self, watches: usize) {
        self.admin.put("/v1/admin/event-types/thing.changed", json!({"audience": "feed"})).await;
        self.admin.patch("/v1/admin/workspaces/acme", json!({"plan": {"watch_item_limit": null}})).await;
        let customer = self.customer().await;
        for _ in 0..watches {
            let watch = customer.post("/v1/watches", json!({"items": [{"key": "k"}]})).await;
            customer.put(&format!("/v1/watches/{}/webhook", text(&watch["id"])), json!({"url": self.hook.url})).await;
        }
        self.settle().await;
        let event = json!({"type": "thing.changed", "subject": {"keys": ["k"]}, "data": "w"});
        self.admin.post("/v1/admin/events", event).await;
    }

    /// Runs the stream and the jobs that are due, and loses every wake-up for a delivery. Returns how many.
    async fn fan_out_and_lose_sends(&self) -> usize {
        let mut lost = 0;
        loop {
            // Twice, since a job that the dispatcher starts is in the stream only afterwards.
            self.run_stream().await;
            lost += self.take_sends().await.len();
            let now = self.host.now();
            let due: Vec<_> = self.host.queued.lock().extract_if(.., |job| job.not_before <= now).collect();
            if due.is_empty() {
                return lost;
            }
            self.engine.wake(&Vec::from_iter(due.into_iter().map(|job| job.wake))).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_moves_to_the_slow_queue_and_back_by_how_fast_it_answers() {
    use QueueName::{Sends, SlowSends};
    let rig = Rig::start().await;
    let mut queues = vec![rig.deliver_in(SECOND).await, rig.deliver_in(3 * SECOND).await, rig.deliver_in(SECOND).await];

    // The mark follows the row's fields, where a release that does not know it reads past it.
    let items = rig.host.table.0.lock().items.clone();
    let endpoints = items.values().filter(|item| item.key.partition.starts_with("sub#"));
    let marked: Vec<_> = endpoints.filter(|item| Stored::<Endpoint>::of(item).unwrap().slow_since.is_some()).collect();
    assert!(matches!(marked[..], [item] if decode::<Endpoint>(&item.body).unwrap().extras.is_empty()));

    rig.set_time(rig.host.now() + MINUTE);
    queues.extend([rig.deliver_in(SECOND).await, rig.deliver_in(SECOND).await]);
    assert_eq!(queues, [Sends, Sends, SlowSends, SlowSends, Sends]);
}

#[tokio::test(start_paused = true)]
async fn what_was_queued_before_an_endpoint_failed_is_passed_on_to_the_slow_queue() {
    let rig = Rig::start().await;
    let (_, first) = rig.publish_and_take_send().await;
    let (queue, second) = rig.publish_and_take_send().await;
    rig.hook.answer(&[503]);
    rig.engine.wake(&[first]).await;
    rig.engine.wake(&[second]).await;
    let queues: Vec<_> = rig.take_sends().await.into_iter().map(|(queue, _)| queue).collect();
    assert_eq!((queue, rig.hook.received().len(), queues), (QueueName::Sends, 1, vec![QueueName::SlowSends; 2]));
}

#[tokio::test(start_paused = true)]
async fn a_wake_up_that_fails_leaves_its_pack_and_is_handed_back_only_when_it_is_alone() {
    let rig = Rig::start().await;
    let (_, good) = rig.publish_and_take_send().await;
    let bad = Wake::new(Key::new("nonsense", "-"), None);
    let failed = rig.engine.wake_packs(&[vec![bad.clone()], vec![good, bad.clone()]]).await;
    let sent_again: Vec<_> = rig.host.queued.lock().iter().map(|message| message.wake.row.clone()).collect();
    assert_eq!((failed, rig.hook.received().len()), (vec![0], 1));
    assert_eq!(sent_again.iter().filter(|row| **row == bad.row).count(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_result_that_the_table_refuses_is_recorded_later_with_its_retry_after() {
    let rig = Rig::start().await;
    rig.hook.reply([watchpost_domain::attempt::Reply::Answered { status: 429, retry_after: Some("600".into()) }]);
    let (_, wake) = rig.publish_and_take_send().await;
    *rig.host.refusing.lock() = Some("");
    assert!(rig.engine.wake(&[wake]).await.is_empty());
    let customer = rig.customer().await;
    assert_eq!(customer.get("/v1/webhook-deliveries").await[0]["attempts"], 0);

    rig.set_time(rig.host.now() + 5 * MINUTE);
    rig.settle().await;
    let delivery = customer.get("/v1/webhook-deliveries").await[0].take();
    assert_has(&delivery, json!({"status": "pending", "attempts": 1, "last_error_code": "http_error"}));
    assert_eq!(rig.hook.received().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn lost_wake_ups_of_watches_are_replaced_for_a_fan_out_of_one_page_and_of_several() {
    for watches in [1, 450] {
        let rig = Rig::start().await;
        rig.publish_to_watches(watches).await;
        assert_eq!(rig.fan_out_and_lose_sends().await, watches);
        for _ in 0..4 {
            rig.set_time(rig.host.now() + MINUTE);
            rig.engine.repair().await.unwrap();
            rig.settle().await;
        }
        assert_eq!(rig.hook.received().len(), watches);
    }
}

#[tokio::test(start_paused = true)]
async fn a_restart_wakes_the_deliveries_of_watches_at_once() {
    for watches in [1, 450] {
        let rig = Rig::start().await;
        rig.publish_to_watches(watches).await;
        rig.fan_out_and_lose_sends().await;
        rig.engine.rebuild_queues().await.unwrap();
        rig.settle().await;
        assert_eq!(rig.hook.received().len(), watches);
    }
}

#[tokio::test(start_paused = true)]
async fn restarts_in_quick_succession_wake_a_delivery_once() {
    let rig = Rig::start().await;
    rig.publish("acme", "a").await;
    rig.fan_out_and_lose_sends().await;
    for _ in 0..3 {
        rig.run_stream().await;
        rig.host.queued.lock().clear();
        rig.set_time(rig.host.now() + SECOND);
        rig.engine.rebuild_queues().await.unwrap();
    }
    assert_eq!(rig.fan_out_and_lose_sends().await, 1);
}

#[tokio::test(start_paused = true)]
async fn a_limit_that_is_lifted_while_a_sender_fills_its_line_holds_nothing_back() {
    let rig = Rig::start().await;
    let customer = rig.customer().await;
    let endpoint = format!("/v1/webhooks/{}", text(&customer.get("/v1/webhooks").await[0]["id"]));
    customer.patch(&endpoint, json!({"rate_limit_per_second": 1})).await;
    for _ in 0..10 {
        rig.publish("acme", "a").await;
    }
    let wakes: Vec<_> = rig.take_sends().await.into_iter().map(|(_, wake)| wake).collect();
    let held = rig.hook.hold().await;
    let change = async {
        rig.hook.wait_for(1).await;
        customer.patch(&endpoint, json!({"rate_limit_per_second": null})).await;
        rig.settle().await;
        drop(held);
    };
    futures::join!(rig.engine.wake(&wakes), change);
    rig.settle().await;
    assert_eq!(rig.hook.received().len(), 10);
}
