//! A bound on the calls in flight. Each takes a connection, a Lambda has 1,024 file descriptors, and the service may
//! start thousands of calls at once.

use tokio::sync::Semaphore;

pub const TABLE_CALLS: usize = 64;
pub const QUEUE_CALLS: usize = 16;
pub const SECRET_CALLS: usize = 8;

pub struct Turns(Semaphore);

impl Turns {
    pub fn new(at_once: usize) -> Self {
        Self(Semaphore::new(at_once))
    }

    /// A call's timeouts start with its turn, so waiting here never makes a write's outcome unknown.
    pub async fn take<F: Future>(&self, call: impl FnOnce() -> F) -> F::Output {
        let _turn = self.0.acquire().await.expect("the semaphore is never closed");
        // The SDK's futures take kilobytes, which a waiting call should not hold.
        Box::pin(call()).await
    }
}

#[cfg(test)]
mod tests {
    use futures::future::try_join_all;
    use serde_json::json;
    use watchpost_domain::time::Timestamp;
    use watchpost_store::ports::{Expect, Key, Message, Queue, QueueName, SecretName, Secrets, Table, Wake, Write};

    use super::*;
    use crate::fake::Fake;
    use crate::{DynamoTable, QueueUrls, SecretIds, SecretsManager, SqsQueue};

    const CALLS: usize = 400;

    async fn fake() -> Fake {
        Fake::answering(vec![(200, json!({"Successful": [], "Failed": [], "SecretString": "s"})); CALLS]).await
    }

    /// The client may dial for a call that an idle connection then takes, so a few more than `at_once` are opened.
    fn assert_few_connections(fake: &Fake, at_once: usize) {
        assert_eq!(fake.requests().len(), CALLS);
        assert!(fake.connections() <= 3 * at_once, "{} connections", fake.connections());
    }

    #[tokio::test]
    async fn a_burst_of_table_calls_shares_a_few_connections() {
        let fake = fake().await;
        let table = DynamoTable::new(fake.clients().dynamodb, "t".into());
        let keys = [Key::new("p", "s")];
        let writes = [Write::Delete(Key::new("p", "s"), Expect::Anything)];
        let reads = try_join_all((0..CALLS / 2).map(|_| table.get(&keys)));
        futures::try_join!(reads, try_join_all((0..CALLS / 2).map(|_| table.write(&writes)))).unwrap();
        assert_few_connections(&fake, TABLE_CALLS);
    }

    #[tokio::test]
    async fn a_burst_of_queue_calls_shares_a_few_connections() {
        let fake = fake().await;
        let queue = SqsQueue::new(
            fake.clients().sqs,
            QueueUrls { sends: "sends".into(), slow_sends: "slow".into(), jobs: "jobs".into() },
            false,
        );
        let wake = Wake::new(Key::new("p", "s"), None);
        let (group, lane) = Default::default();
        let message = Message { queue: QueueName::Sends, wake, not_before: Timestamp::EPOCH, group, lane };
        try_join_all((0..CALLS).map(|_| queue.send(vec![message.clone()]))).await.unwrap();
        assert_few_connections(&fake, QUEUE_CALLS);
    }

    #[tokio::test]
    async fn a_burst_of_secret_reads_shares_a_few_connections() {
        let fake = fake().await;
        let ids = SecretIds { keyring: Some("keyring".into()), operator_key: None, stripe: None };
        let secrets = SecretsManager::new(fake.clients().secrets, ids);
        try_join_all((0..CALLS).map(|_| secrets.read(SecretName::Keyring))).await.unwrap();
        assert_few_connections(&fake, SECRET_CALLS);
    }
}
