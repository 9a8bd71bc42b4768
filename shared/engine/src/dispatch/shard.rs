//! Sharing a shard of DynamoDB's stream, where everyone's events wait in one line.
//!
//! The sources that have little in a batch go first. The others take turns, in steps, while time lasts, and the rest
//! becomes their own jobs. So a burst moves to the queue of jobs, which is fair, and the shard keeps moving.

use std::collections::BTreeMap;
use std::time::Duration;

use watchpost_domain::time::Timestamp;
use watchpost_store::ROWS_PER_STEP;
use watchpost_store::tasks::concurrently;

use super::{EVENTS_AT_ONCE, NewEvent, Stream, fan_out_together};
use crate::fan_out::{EventRouter, HANDOVER_SPAN, hand_over};

/// A source whose events in a batch come to no more rows than this has them all done here.
const TOO_FEW_FOR_A_JOB: usize = 100;
/// No further step begins after this.
const BATCH_TIME: Duration = Duration::from_millis(400);
/// Nor once the batch's oldest event has waited this long, since the shard is then falling behind.
const LONGEST_WAIT: Duration = Duration::from_millis(1000);
const ROWS_PER_JOB: usize = 1000;

struct Waiting<'a> {
    new: &'a NewEvent,
    source: String,
    rows: usize,
    /// Those of its source's earlier events in this batch.
    rows_before: usize,
    may_become_a_job: bool,
}

/// Returns the positions that failed.
pub async fn fan_out_fairly(router: &EventRouter<'_>, events: &[NewEvent], oldest: Timestamp) -> Vec<usize> {
    let store = &router.engine.store;
    let stop_at = (store.now() + BATCH_TIME).min(oldest + LONGEST_WAIT);
    let mut line = in_fair_order(router, events).await;
    let mut rest = &line[..];
    let mut failed = Vec::new();
    loop {
        let has_time = store.now() < stop_at;
        let step = split_off_rows(&mut rest, ROWS_PER_STEP, |waiting| has_time || !waiting.may_become_a_job);
        if step.is_empty() {
            break;
        }
        let step: Vec<_> = step.iter().map(|waiting| waiting.new).collect();
        failed.extend(fan_out_together(router, &step, Stream::Shared).await);
    }
    let done = line.len() - rest.len();
    failed.extend(leave_to_jobs(router, &mut line[done..]).await);
    failed
}

/// Sources take turns, by the rows that their events make.
async fn in_fair_order<'a>(router: &EventRouter<'_>, events: &'a [NewEvent]) -> Vec<Waiting<'a>> {
    let widths = concurrently(EVENTS_AT_ONCE, events.iter().map(|new| router.width(&new.event)));
    let (widths, ()) = futures::join!(widths, router.preload_workspaces(events.iter().map(|new| &*new.event)));
    let mut rows_by_source = BTreeMap::<String, usize>::new();
    let mut line = Vec::new();
    for (new, width) in events.iter().zip(widths) {
        let source = new.event.stream_source();
        // The fan-out meets the same error, and deals with it.
        let rows = width.unwrap_or(1);
        let rows_so_far = rows_by_source.entry(source.clone()).or_default();
        line.push(Waiting { new, source, rows, rows_before: *rows_so_far, may_become_a_job: false });
        *rows_so_far += rows;
    }
    for waiting in &mut line {
        waiting.may_become_a_job = rows_by_source[&waiting.source] > TOO_FEW_FOR_A_JOB;
    }
    line.sort_by_key(|waiting| (waiting.may_become_a_job, waiting.rows_before));
    line
}

/// Takes events from the front until they come to `rows`, or the next one does not belong with them.
fn split_off_rows<'a, 'b>(
    line: &mut &'a [Waiting<'b>],
    rows: usize,
    belongs: impl Fn(&Waiting) -> bool,
) -> &'a [Waiting<'b>] {
    let mut taken = 0;
    let fits = |waiting: &&Waiting| {
        let has_room = taken < rows;
        taken += waiting.rows;
        has_room && belongs(waiting)
    };
    let front;
    (front, *line) = line.split_at(line.iter().take_while(fits).count());
    front
}

/// Returns the positions that failed.
async fn leave_to_jobs(router: &EventRouter<'_>, events: &mut [Waiting<'_>]) -> Vec<usize> {
    events.sort_by(|a, b| (&a.source, &a.new.event.id).cmp(&(&b.source, &b.new.event.id)));
    let mut rest = &events[..];
    let mut handovers = Vec::new();
    while let Some(first) = rest.first() {
        let until = first.new.event.accepted_at() + HANDOVER_SPAN;
        let belongs = |other: &Waiting| other.source == first.source && other.new.event.accepted_at() <= until;
        let job = split_off_rows(&mut rest, ROWS_PER_JOB, belongs);
        handovers.push(async move {
            let ids = job.iter().map(|waiting| waiting.new.event.id.clone()).collect();
            let Err(error) = hand_over(&router.engine.store, &first.source, ids).await else { return Vec::new() };
            tracing::warn!(%error, "a stream record failed and will be tried again");
            job.iter().map(|waiting| waiting.new.position).collect()
        });
    }
    concurrently(EVENTS_AT_ONCE, handovers).await.concat()
}
