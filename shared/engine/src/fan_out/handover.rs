//! Handing a fan-out, or a part of it, over to a job.

use std::collections::BTreeSet;
use std::time::Duration;

use watchpost_domain::ids::{EndpointId, EventId, Tenant, WatchId, digest};
use watchpost_store::records::cursors::FanOutCursor;
use watchpost_store::records::event_deliveries::fan_out_job_name;
use watchpost_store::records::job::{Job, Work, ensure_job};
use watchpost_store::{Range, Result, Seen, Store, keys};

/// The events of one job were accepted within this time, which lets repair find the job of an event.
pub const HANDOVER_SPAN: Duration = Duration::from_secs(2);

/// For a job that repeats a whole fan-out, which creates what is missing and wakes what exists.
pub fn repeat_job_name(event: &EventId) -> String {
    format!("check#{event}")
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

/// For an event whose fan-out has failed, so that it holds up no others.
pub async fn repeat_in_a_job(store: &Store, event: &EventId) -> Result<()> {
    let work = Work::FanOut(event.clone(), FanOutCursor::default());
    ensure_job(store, &Job::new(repeat_job_name(event), work, store.now())).await
}

/// Leaves a stream source's events to a job in its own line. They are in order, and within [`HANDOVER_SPAN`].
pub async fn hand_over(store: &Store, source: &str, events: Vec<EventId>) -> Result<()> {
    let name = format!("{}#{:08x}", events[0], store.random().number() as u32);
    store.put(&Job::new(name, Work::FanOutMany(source.to_owned(), events), store.now()), Seen::ABSENT).await.map(drop)
}

/// A source's events that jobs have yet to fan out, with all of those from `first` to `last` among them.
pub async fn handed_over(store: &Store, source: &str, first: &EventId, last: &EventId) -> Result<BTreeSet<EventId>> {
    let range = Range::all().from(&EventId::first_at(first.created_at() - HANDOVER_SPAN)).to(&format!("{last}$"));
    let mut jobs = store.scan(vec![keys::handed_over(source)], range, 20);
    let mut waiting = BTreeSet::new();
    while let Some((_, job)) = jobs.next_row::<Job>().await? {
        if let Work::FanOutMany(_, events) = job.row.work {
            waiting.extend(events);
        }
    }
    Ok(waiting)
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
