//! Batches from the stream and the queues. Failures go back per record, so one never repeats the work of the rest.

use aws_lambda_events::dynamodb::Event as StreamEvent;
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent, SqsMessage};
use aws_lambda_events::streams::{DynamoDbBatchItemFailure, DynamoDbEventResponse};
use lambda_runtime::{Error, LambdaEvent};
use serde::Deserialize;
use watchpost_aws::{signalled_item, wakes_in};
use watchpost_engine::Engine;
use watchpost_store::ports::Wake;

pub async fn on_stream(engine: &Engine, event: LambdaEvent<StreamEvent>) -> Result<DynamoDbEventResponse, Error> {
    let mut items = Vec::new();
    let mut sequence_numbers = Vec::new();
    for change in event.payload.records.into_iter().map(|record| record.change) {
        match signalled_item(change.new_image) {
            Some(Ok(item)) => {
                items.push(item);
                sequence_numbers.push(change.sequence_number);
            }
            // Handing it back would hold up its whole shard, and it will never read any better.
            Some(Err(_)) => tracing::error!(sequence_number = change.sequence_number, "skipped an unreadable record"),
            None => {}
        }
    }
    let mut response = DynamoDbEventResponse::default();
    for position in engine.dispatch_shard(&items).await {
        let mut failure = DynamoDbBatchItemFailure::default();
        failure.item_identifier = sequence_numbers[position].clone();
        response.batch_item_failures.push(failure);
    }
    note_failures(response.batch_item_failures.len());
    Ok(response)
}

pub async fn on_queue(engine: &Engine, event: LambdaEvent<SqsEvent>) -> Result<SqsBatchResponse, Error> {
    let mut response = SqsBatchResponse::default();
    let mut packs = Vec::new();
    let mut message_ids = Vec::new();
    for message in event.payload.records {
        let message_id = message.message_id.clone().unwrap_or_default();
        if let Some(wakes) = wakes_of(&message) {
            packs.push(wakes);
            message_ids.push(message_id);
        } else {
            // It holds up nothing, and ends among the dead letters, where someone can look at it.
            tracing::error!(message_id, "cannot read a message");
            response.add_failure(message_id);
        }
    }
    let failed = engine.wake_packs(&packs).await;
    note_failures(failed.len());
    failed.into_iter().for_each(|position| response.add_failure(&message_ids[position]));
    if let Some(lateness) = engine.take_lateness() {
        crate::logs::report_lateness(lateness);
    }
    Ok(response)
}

/// One that SQS has handed out before is a repeat: its first holder may have sent it, and died.
fn wakes_of(message: &SqsMessage) -> Option<Vec<Wake>> {
    let mut wakes = wakes_in(message.body.as_deref()?)?;
    let is_repeat = message.attributes.get("ApproximateReceiveCount").is_none_or(|count| count != "1");
    wakes.iter_mut().for_each(|wake| wake.is_repeat |= is_repeat);
    Some(wakes)
}

/// The worker has two triggers: its queue, and the schedule of the repair job.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum WorkerEvent {
    Queue(SqsEvent),
    Schedule { source: ScheduleSource },
}

#[derive(Deserialize)]
pub enum ScheduleSource {
    #[serde(rename = "aws.events")]
    EventBridge,
}

pub async fn on_worker_event(engine: &Engine, event: LambdaEvent<WorkerEvent>) -> Result<SqsBatchResponse, Error> {
    match event.payload {
        WorkerEvent::Queue(batch) => on_queue(engine, LambdaEvent::new(batch, event.context)).await,
        WorkerEvent::Schedule { .. } => {
            engine.repair().await?;
            Ok(SqsBatchResponse::default())
        }
    }
}

/// Lambda's own error count leaves out records that are handed back, so the alarm needs this line.
fn note_failures(records: usize) {
    if records > 0 {
        tracing::error!(records, "handed records back to be tried again");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wake_up_is_the_first_only_if_sqs_says_so() {
        let is_first = |receive_count: Option<&str>| {
            let mut message = SqsMessage::default();
            message.body = Some(r#"{"row": {"partition": "p", "sort": "s"}, "alarm": null, "hops": 0}"#.into());
            message.attributes.extend(receive_count.map(|count| ("ApproximateReceiveCount".into(), count.into())));
            wakes_of(&message).unwrap()[0].is_first()
        };
        assert_eq!([Some("1"), Some("2"), None].map(is_first), [true, false, false]);
    }
}
