//! The operational webhooks of Svix's that follow from attempts and jobs.

use serde_json::json;
use watchpost_domain::delivery::{Delivery, Status};
use watchpost_domain::endpoint::Endpoint;
use watchpost_domain::policy::Policy;
use watchpost_domain::profile::Profile;
use watchpost_domain::svix::{ATTEMPT_PREFIX, HasSvixId, Operational, SvixId};
use watchpost_store::records::event::load_event;
use watchpost_store::records::job::Job;
use watchpost_store::records::operational::{about_endpoint, add_operational, is_reported};
use watchpost_store::{Result, Store, Tx};

/// After this many failures a message is reported as failing.
const FAILURES_REPORTED: u32 = 4;

/// Whether its success would be reported.
pub fn has_been_failing(delivery: &Delivery) -> bool {
    delivery.extras.profile == Profile::Svix && delivery.round_attempts >= FAILURES_REPORTED
}

fn webhook_for(before: &Delivery, after: &Delivery, policy: &Policy) -> Option<Operational> {
    match after.status() {
        Status::Delivered if has_been_failing(before) => Some(Operational::ATTEMPT_RECOVERED),
        Status::Failed if before.status() != Status::Failed && after.ran_out(policy) => {
            Some(Operational::ATTEMPT_EXHAUSTED)
        }
        Status::Pending if has_been_failing(after) && !has_been_failing(before) => Some(Operational::ATTEMPT_FAILING),
        _ => None,
    }
}

/// Adds what a delivery's new state calls for to the commit of that state.
pub async fn report_delivery(
    store: &Store,
    tx: &mut Tx,
    endpoint: &Endpoint,
    before: &Delivery,
    after: &Delivery,
) -> Result<()> {
    let kind = webhook_for(before, after, store.settings().await?.policy_of(after));
    let Some(kind) = kind.filter(|_| is_reported(endpoint)) else { return Ok(()) };
    let data = async {
        // A delivery that a cooldown held to its end has had no attempt.
        let last = after.numbered_attempts().next_back();
        let id =
            last.map_or(SvixId::first_at(store.now()), |(number, attempt)| SvixId::of_attempt(after, number, attempt));
        let last_attempt = json!({
            "id": id.with_prefix(ATTEMPT_PREFIX),
            "responseStatusCode": last.and_then(|(_, attempt)| attempt.http_status).unwrap_or(0),
            "timestamp": last.map_or(id.time, |(_, attempt)| attempt.started_at),
        });
        let uid = load_event(store, &after.event.id).await?.and_then(|event| event.labels.uid.clone());
        let fields = json!({"msgId": after.event.id.svix_id(), "msgEventId": uid, "lastAttempt": last_attempt});
        about_endpoint(store, endpoint, fields).await
    };
    add_operational(store, tx, kind, data).await
}

/// For a job that has just finished.
pub async fn report_job(store: &Store, tx: &mut Tx, job: &Job) -> Result<()> {
    let Some((id, task)) = job.task() else { return Ok(()) };
    let sent = json!({"messagesSent": job.counts.queued});
    let data = json!({"taskId": id.svix_id(), "task": task.name(), "status": "finished", "data": sent});
    add_operational(store, tx, Operational::TASK_FINISHED, async { Ok(Some(data)) }).await
}
