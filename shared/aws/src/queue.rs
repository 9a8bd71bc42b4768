//! The queues on SQS.

use async_trait::async_trait;
use aws_sdk_sqs::Client;
use aws_sdk_sqs::types::SendMessageBatchRequestEntry;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use watchpost_store::ports::{Clock, Message, Pack, Queue, QueueName, SystemClock, Unavailable, Wake, pack};

use crate::errors::describe;
use crate::turns::{QUEUE_CALLS, Turns};

const MAX_BATCH_ENTRIES: usize = 10;

/// A message's body, as JSON.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Body {
    Many(Vec<Wake>),
    One(Wake),
}

/// `None` for a body that is not ours.
pub fn wakes_in(body: &str) -> Option<Vec<Wake>> {
    Some(match serde_json::from_str(body).ok()? {
        Body::Many(wakes) => wakes,
        Body::One(wake) => vec![wake],
    })
}

pub struct QueueUrls {
    pub sends: String,
    pub slow_sends: String,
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

    async fn send_batch(&self, packs: &[Pack]) -> Result<(), Unavailable> {
        let url = match packs[0].queue {
            QueueName::Sends => &self.urls.sends,
            QueueName::SlowSends => &self.urls.slow_sends,
            QueueName::Jobs => &self.urls.jobs,
        };
        let entries = packs.iter().enumerate().map(|(position, pack)| self.entry(position, pack));
        let request = self.client.send_message_batch().queue_url(url).set_entries(Some(entries.collect()));
        let reply = request.send().await.map_err(|error| Unavailable(format!("SQS: {}", describe(&error))))?;
        // A batch is answered with 200 even when some of its entries were not taken.
        match reply.failed().first() {
            Some(failed) => Err(Unavailable(format!("SQS: {}: {}", failed.code(), failed.message().unwrap_or("")))),
            None => Ok(()),
        }
    }

    fn entry(&self, position: usize, pack: &Pack) -> SendMessageBatchRequestEntry {
        let body = match &pack.wakes[..] {
            [wake] => Body::One(wake.clone()),
            wakes => Body::Many(wakes.to_vec()),
        };
        SendMessageBatchRequestEntry::builder()
            .id(position.to_string())
            .message_body(serde_json::to_string(&body).expect("a wake-up is plain data"))
            .delay_seconds(pack.delay_seconds as i32)
            .set_message_group_id((self.fair && !pack.group.is_empty()).then(|| pack.group.clone()))
            .build()
            .expect("the id and the body are set")
    }
}

#[async_trait]
impl Queue for SqsQueue {
    async fn send(&self, messages: Vec<Message>) -> Result<(), Unavailable> {
        let packs = pack(messages, SystemClock.now());
        let batches = packs.chunk_by(|a, b| a.queue == b.queue).flat_map(|queue| queue.chunks(MAX_BATCH_ENTRIES));
        let sends: Vec<_> = batches.map(|batch| self.turns.take(move || self.send_batch(batch))).collect();
        try_join_all(sends).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use watchpost_domain::time::Timestamp;
    use watchpost_store::ports::Key;

    use super::*;
    use crate::fake::Fake;

    fn queue(fake: &Fake, fair: bool) -> SqsQueue {
        SqsQueue::new(
            fake.clients().sqs,
            QueueUrls { sends: "sends".into(), slow_sends: "slow".into(), jobs: "jobs".into() },
            fair,
        )
    }

    fn message(queue: QueueName) -> Message {
        let wake = Wake::new(Key::new("p", "s"), None);
        Message { queue, wake, not_before: Timestamp::EPOCH, group: "acme".into(), lane: String::new() }
    }

    #[tokio::test]
    async fn a_pack_is_a_list_and_a_lone_wake_up_an_object_and_both_read_back() {
        let fake = Fake::answering([(200, json!({"Successful": [], "Failed": []}))]).await;
        let delivery = Message { wake: Wake::new(Key::new("d#acme", "s"), None), ..message(QueueName::SlowSends) };
        queue(&fake, true).send(vec![delivery.clone(); 26]).await.unwrap();

        let request = &fake.requests()[0];
        let bodies = [0, 1].map(|entry| request["Entries"][entry]["MessageBody"].as_str().unwrap());
        assert_eq!((request["QueueUrl"].as_str(), bodies.map(|body| &body[..1])), (Some("slow"), ["[", "{"]));
        assert_eq!(bodies.map(wakes_in), [25, 1].map(|count| Some(vec![delivery.wake.clone(); count])));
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
