//! Handing a fan-out, or a part of it, over to a job.

use watchpost_domain::ids::{EndpointId, EventId, Tenant, WatchId, digest};
use watchpost_store::records::cursors::FanOutCursor;
use watchpost_store::records::job::{Job, Work, ensure_job};
use watchpost_store::{Result, Store};

pub fn fan_out_job_name(event: &EventId) -> String {
    format!("fan#{event}")
}

/// With no `rest`, the job is finished from the start.
pub async fn leave_to_job(store: &Store, event: &EventId, rest: Option<FanOutCursor>) -> Result<()> {
    let is_finished = rest.is_none();
    let work = Work::FanOut(event.clone(), rest.unwrap_or_default());
    let mut job = Job::new(fan_out_job_name(event), work, store.now());
    if is_finished {
        job.finish(store.now());
    }
    ensure_job(store, &job).await
}

/// Gives an endpoint whose rows cannot be read a job of its own, so that the event goes on to the others.
pub async fn put_off(store: &Store, event: &EventId, tenant: &Tenant, endpoint: &EndpointId) -> Result<()> {
    let work = Work::FanOutTo(event.clone(), tenant.clone(), endpoint.clone());
    ensure_job(store, &Job::new(format!("later#{tenant}#{event}#{endpoint}"), work, event.created_at())).await
}

/// Leaves a tenant's costly watches to a job in its own line, so that they delay nobody else's.
pub async fn put_off_watches(store: &Store, event: &EventId, tenant: &Tenant, watches: Vec<WatchId>) -> Result<()> {
    // Another run of the same page may put off others, so the name follows the list.
    let list = digest(&Vec::from_iter(watches.iter().map(|watch| watch.as_str().as_bytes())));
    let name = format!("match#{tenant}#{event}#{}", hex::encode(&list[..16]));
    let work = Work::MatchWatches(event.clone(), tenant.clone(), watches);
    ensure_job(store, &Job::new(name, work, event.created_at())).await
}
