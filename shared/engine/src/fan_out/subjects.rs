//! Feed events' subjects, read once for all the pages and jobs of a fan-out.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use watchpost_domain::ids::EventId;
use watchpost_domain::matching::Subject;
use watchpost_domain::matching::terms::{self, Place};
use watchpost_domain::stored::Blob;
use watchpost_store::records::event::{Event, parse_subject};
use watchpost_store::tasks::compute;
use watchpost_store::{Result, Store};

const CACHE_BYTES: u64 = 16 * 1024 * 1024;
/// So few that the cache stays in one piece, in which the largest subject fits.
const EXPECTED_SUBJECTS: usize = 32;

pub struct FeedSubject {
    pub subject: Subject,
    /// What the event enters the history under.
    pub terms: Vec<String>,
    /// Where the watch items that it may match are filed.
    pub lookups: Vec<Place>,
    json_bytes: usize,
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
        (1024 + 5 * feed.json_bytes + 128 * (feed.terms.len() + feed.lookups.len())) as u64
    }
}

impl Subjects {
    pub async fn of(&self, store: &Store, event: &Event, stored: &Blob) -> Result<Arc<FeedSubject>> {
        let read = async {
            let json = store.fetch_text(stored).await?;
            let event_type = event.event_type.clone();
            compute(json.len(), move || FeedSubject::read(&event_type, &json).map(Arc::new)).await
        };
        self.0.get_or_insert_async(&event.id, read).await
    }
}

impl FeedSubject {
    fn read(event_type: &str, json: &str) -> Result<Self> {
        let subject = parse_subject(json)?;
        let terms = terms::event_terms(event_type, &subject).into_iter().collect();
        Ok(Self { terms, lookups: terms::item_lookups(&subject), subject, json_bytes: json.len() })
    }
}
