//! One request's search of the history: its criteria, and the work that testing events against them has taken.

use watchpost_domain::ids::Mode;
use watchpost_domain::time::DAY;
use watchpost_store::matching::{Allowance, Outlines};
use watchpost_store::ports::Item;
use watchpost_store::records::event::Event;
use watchpost_store::records::subject::load_subject;
use watchpost_store::{Range, Store, keys, unless_unreadable};

use super::criteria::Criteria;
use super::query::HistoryQuery;
use super::search::Search;
use crate::{Caller, Result};

pub struct Finder<'a> {
    store: &'a Store,
    mode: Mode,
    pub criteria: Criteria,
    outlines: Outlines<'a>,
    work: Allowance,
}

impl<'a> Finder<'a> {
    pub async fn new(store: &'a Store, caller: &Caller, query: &HistoryQuery) -> Result<Self> {
        let outlines = Outlines::new(store);
        let criteria = Criteria::read(store, caller, query, &outlines).await?;
        Ok(Self { store, mode: caller.any_customer()?.mode, criteria, outlines, work: Allowance::unlimited() })
    }

    pub async fn range(&self) -> Result<Range> {
        let oldest = self.store.settings().await?.retention.history_days.map(|days| self.store.now() - DAY * days);
        Ok(self.criteria.range(oldest))
    }

    /// `expected` is about how many ids will be taken, and it gives up after `most_steps`.
    pub fn search(&self, range: &Range, expected: usize, most_steps: usize) -> Search<'a> {
        Search::new(self.store, self.mode, &self.criteria.lookups(), range, expected, most_steps)
    }

    pub async fn rows_of(&self, ids: &[String]) -> Result<Vec<Option<Item>>> {
        let keys: Vec<_> = ids.iter().map(|id| keys::events().key(id)).collect();
        // An event changes only by an erasure, which may take a moment to show.
        Ok(self.store.items_cheaply(&keys, |_| true).await?)
    }

    /// How many bytes of events and shapes its tests have read.
    pub fn bytes_read(&self) -> usize {
        self.work.spent()
    }

    /// The event of this row, if it is there, can be read and matches.
    pub async fn if_wanted(&self, row: Option<Item>) -> Result<Option<Event>> {
        Ok(unless_unreadable(self.test(row).await)?.flatten())
    }

    async fn test(&self, row: Option<Item>) -> Result<Option<Event>> {
        let row_bytes = row.as_ref().map_or(0, Item::size);
        self.work.spend(row_bytes);
        let event = self.store.open::<Event>(row.as_ref())?.map(|stored| stored.row);
        let Some(event) = event.filter(|event| self.criteria.takes(event)) else { return Ok(None) };
        if !self.criteria.needs_subject() {
            return Ok(Some(event));
        }
        let Some(subject) = load_subject(self.store, &event).await? else { return Ok(None) };
        // A small subject came with the row.
        self.work.spend(subject.bytes.saturating_sub(row_bytes));
        Ok(self.criteria.matches(&subject, &self.outlines, &self.work).await?.then_some(event))
    }
}
