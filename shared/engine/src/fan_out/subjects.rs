//! Feed events' subjects, read once for all the pages and jobs of a fan-out.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use watchpost_domain::ids::EventId;
use watchpost_domain::matching::terms::{self, IndexSlot};
use watchpost_store::records::event::Event;
use watchpost_store::records::subject::{EventSubject, load_subject};
use watchpost_store::tasks::compute;
use watchpost_store::{Error, Result, Store};

const CACHE_BYTES: u64 = 16 * 1024 * 1024;
/// So few that the cache stays in one piece, in which the largest subject fits.
const EXPECTED_SUBJECTS: usize = 32;

pub struct FeedSubject {
    pub subject: Arc<EventSubject>,
    /// What the event enters the history under.
    pub terms: Vec<String>,
    /// Where the watch items that it may match are filed.
    pub lookups: Vec<IndexSlot>,
}

pub struct Subjects(Cache<EventId, Arc<FeedSubject>, SubjectBytes>);

impl Default for Subjects {
    fn default() -> Self {
        Self(Cache::with_weighter(EXPECTED_SUBJECTS, CACHE_BYTES, SubjectBytes))
    }
}

#[derive(Clone)]
struct SubjectBytes;

impl Weighter<EventId, Arc<FeedSubject>> for SubjectBytes {
    /// Roughly.
    fn weight(&self, _: &EventId, feed: &Arc<FeedSubject>) -> u64 {
        (1024 + 5 * feed.subject.bytes + 128 * (feed.terms.len() + feed.lookups.len())) as u64
    }
}

impl Subjects {
    /// For a feed event.
    pub async fn of(&self, store: &Store, event: &Event) -> Result<Arc<FeedSubject>> {
        let read = async {
            let subject = load_subject(store, event).await?;
            let subject = subject.ok_or_else(|| Error::Unreadable(format!("{} has no subject", event.id)))?;
            Ok(compute(subject.bytes, move || Arc::new(FeedSubject::of(subject))).await)
        };
        self.0.get_or_insert_async(&event.id, read).await
    }
}

impl FeedSubject {
    fn of(subject: Arc<EventSubject>) -> Self {
        let terms = terms::event_terms(&subject.event_type, &subject.sides);
        Self { terms, lookups: terms::item_lookups(&subject.sides), subject }
    }
}
