//! The queues on SQS.

use async_trait::async_trait;
use aws_sdk_sqs::Client;
use aws_sdk_sqs::types::SendMessageBatchRequestEntry;
use futures::future::try_join_all;
use watchpost_domain::limits::MAX_QUEUE_DELAY;
use watchpost_domain::time::Timestamp;
use watchpost_store::ports::{Clock, Message, Queue, QueueName, SystemClock, Unavailable};

use crate::errors::describe;
use crate::turns::{QUEUE_CALLS, Turns};

const MAX_BATCH_ENTRIES: usize = 10;

pub struct QueueUrls {
    pub sends: String,
    pub jobs: String,
}

pub struct SqsQueue {
    client: Client,
    urls: QueueUrls,
    fair: bool,
    turns: Turns,
}

impl SqsQueue {
    /// With `fair`, messages name their workspace, and SQS serves quiet workspaces ahead of a noisy one.
    pub fn new(client: Client, urls: QueueUrls, fair: bool) -> Self {
        Self { client, urls, fair, turns: Turns::new(QUEUE_CALLS) }
    }

    async fn send_batch(&self, messages: &[Message]) -> Result<(), Unavailable> {
        let url = match messages[0].queue {
            QueueName::Sends => &self.urls.sends,
            QueueName::Jobs => &self.urls.jobs,
        };
        let entries = messages.iter().enumerate().map(|(position, message)| self.entry(position, message));
        let request = self.client.send_message_batch().queue_url(url).set_entries(Some(entries.collect()));
        let reply = request.send().await.map_err(|error| Unavailable(format!("SQS: {}", describe(&error))))?;
        // A batch is answered with 200 even when some of its entries were not taken.
        match reply.failed().first() {
            Some(failed) => Err(Unavailable(format!("SQS: {}: {}", failed.code(), failed.message().unwrap_or("")))),
            None => Ok(()),
        }
    }

    fn entry(&self, position: usize, message: &Message) -> SendMessageBatchRequestEntry {
        SendMessageBatchRequestEntry::builder()
            .id(position.to_string())
            .message_body(serde_json::to_string(&message.wake).expect("a wake-up is plain data"))
            .delay_seconds(delay_seconds(message.not_before, SystemClock.now()))
            .set_message_group_id((self.fair && !message.group.is_empty()).then(|| message.group.clone()))
            .build()
            .expect("the id and the body are set")
    }
}

#[async_trait]
impl Queue for SqsQueue {
    async fn send(&self, mut messages: Vec<Message>) -> Result<(), Unavailable> {
        messages.sort_by_key(|message| message.queue);
        let batches = messages.chunk_by(|a, b| a.queue == b.queue).flat_map(|queue| queue.chunks(MAX_BATCH_ENTRIES));
        let sends: Vec<_> = batches.map(|batch| self.turns.take(move || self.send_batch(batch))).collect();
        try_join_all(sends).await.map(drop)
    }
}

/// Rounded up: a message that came a fraction early would have to go round again.
fn delay_seconds(not_before: Timestamp, now: Timestamp) -> i32 {
    not_before.since(now).min(MAX_QUEUE_DELAY).as_secs_f64().ceil() as i32
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::json;
    use watchpost_domain::time::HOUR;
    use watchpost_store::ports::{Key, Wake};

    use super::*;
    use crate::fake::Fake;

    fn queue(fake: &Fake, fair: bool) -> SqsQueue {
        SqsQueue::new(fake.clients().sqs, QueueUrls { sends: "sends".into(), jobs: "jobs".into() }, fair)
    }

    fn message(queue: QueueName) -> Message {
        let wake = Wake::new(Key::new("p", "s"), None);
        Message { queue, wake, not_before: Timestamp::EPOCH, group: "acme".into(), lane: String::new() }
    }

    #[test]
    fn a_delay_is_whole_seconds_rounded_up_within_what_sqs_takes() {
        let now = Timestamp::from_secs(10_000);
        let delays = [now - HOUR, now, now + Duration::from_millis(1001), now + HOUR].map(|at| delay_seconds(at, now));
        assert_eq!(delays, [0, 0, 2, 900]);
    }

    #[tokio::test]
    async fn messages_go_to_their_own_queues_ten_at_a_time() {
        let fake = Fake::answering(vec![(200, json!({"Successful": [], "Failed": []})); 3]).await;
        let mut messages = vec![message(QueueName::Sends); 12];
        messages.insert(5, message(QueueName::Jobs));
        queue(&fake, true).send(messages).await.unwrap();

        let requests = fake.requests();
        let mut batches: Vec<_> = (requests.iter())
            .map(|request| (request["QueueUrl"].as_str().unwrap(), request["Entries"].as_array().unwrap().len()))
            .collect();
        batches.sort();
        assert_eq!(batches, [("jobs", 1), ("sends", 2), ("sends", 10)]);
        assert_eq!(requests[0]["Entries"][0]["MessageGroupId"], "acme");
    }

    #[tokio::test]
    async fn a_failed_entry_in_a_successful_reply_is_an_error() {
        let failed = json!({"Id": "0", "SenderFault": false, "Code": "InternalError", "Message": "try again"});
        let fake = Fake::answering([(200, json!({"Successful": [], "Failed": [failed]}))]).await;
        let error = queue(&fake, false).send(vec![message(QueueName::Sends)]).await.unwrap_err();
        assert_eq!(error.0, "SQS: InternalError: try again");
        assert_eq!(fake.requests()[0]["Entries"][0].get("MessageGroupId"), None);
    }
}
