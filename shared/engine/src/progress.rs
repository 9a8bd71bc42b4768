//! What a page of long work reports.

use watchpost_domain::skip::SkipReason;
use watchpost_domain::time::Timestamp;
use watchpost_store::records::job::Counts;
use watchpost_store::{Result, unless_unreadable};

pub enum Progress {
    More,
    /// There is more to do, at this time.
    Until(Timestamp),
    /// Nothing has changed, and the same wake-up is to come back at this time.
    Again(Timestamp),
    Done,
}

impl Progress {
    pub fn more_if(more: bool) -> Self {
        if more { Self::More } else { Self::Done }
    }

    /// Moves a cursor to where a scan said to go on, if it did.
    pub fn advance(cursor: &mut String, after: Option<String>) -> Self {
        let progress = Self::more_if(after.is_some());
        *cursor = after.unwrap_or_default();
        progress
    }
}

/// What a job did with one row.
#[derive(Clone, Copy)]
pub enum RowOutcome {
    Queued,
    Skipped(SkipReason),
    NothingToDo,
}

pub fn skip_if_unreadable(result: Result<RowOutcome>) -> Result<RowOutcome> {
    Ok(unless_unreadable(result)?.unwrap_or(RowOutcome::Skipped(SkipReason::Unreadable)))
}

pub fn count(counts: &mut Counts, outcomes: Vec<RowOutcome>) {
    for outcome in outcomes {
        match outcome {
            RowOutcome::Queued => counts.queued += 1,
            RowOutcome::Skipped(reason) => {
                counts.skipped += 1;
                *counts.skipped_by_reason.entry(reason).or_default() += 1;
            }
            RowOutcome::NothingToDo => {}
        }
    }
}
