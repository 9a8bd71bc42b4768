//! What lists and forms need of an event type. It has a row of its own, so that they read no schemas.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use watchpost_domain::event_type::{Audience, is_built_in};
use watchpost_domain::extras::Extras;
use watchpost_domain::matching::SubjectField;
use watchpost_domain::text;
use watchpost_domain::time::MINUTE;

use super::event_type::{EventType, built_in_types, load_event_type};
use crate::cache::Expiring;
use crate::ports::Key;
use crate::row::stored;
use crate::{PAGE, Range, Record, Result, Row, Store, keys};

const MAX_DESCRIPTION_CHARACTERS: usize = 200;

stored!(TypeSummary);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TypeSummary {
    pub name: String,
    pub audience: Audience,
    pub has_producer: bool,
    /// Its start, on one line. It may be empty.
    pub description: String,
    pub subject_fields: Vec<SubjectField>,
    pub has_example: bool,
    pub is_retired: bool,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<SummaryExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SummaryExtras {
    pub feature_flags: Vec<String>,
}

impl Row for TypeSummary {
    fn key(&self) -> Key {
        Key::new(keys::TYPE_SUMMARIES, &self.name)
    }
}

impl TypeSummary {
    pub fn of(event_type: &EventType) -> Self {
        let words: Vec<_> = event_type.description.iter().flat_map(|text| text.split_whitespace()).collect();
        let mut extras = Extras::<SummaryExtras>::default();
        extras.feature_flags.clone_from(&event_type.extras.feature_flags);
        Self {
            name: event_type.name.clone(),
            audience: event_type.audience,
            has_producer: event_type.has_producer,
            description: text::abridged(&words.join(" "), MAX_DESCRIPTION_CHARACTERS),
            subject_fields: event_type.subject_fields.clone(),
            has_example: !event_type.extras.examples.is_empty(),
            is_retired: event_type.extras.retired_at.is_some(),
            extras,
        }
    }

    /// Whether events of it may be published now.
    pub fn is_published(&self) -> bool {
        self.has_producer && !self.is_retired
    }
}

/// By the version of [`keys::types_changed`]. An earlier release does not write that row, hence the expiry.
pub(crate) struct SummariesCache(Expiring<Option<u64>, Arc<[TypeSummary]>>);

impl Default for SummariesCache {
    fn default() -> Self {
        Self(Expiring::new(4, MINUTE))
    }
}

impl Store {
    /// Of every type, built-in and retired ones too, in order of name. One small read, unless a type has changed.
    pub async fn type_summaries(&self) -> Result<Arc<[TypeSummary]>> {
        let version = self.item(&keys::types_changed()).await?.map(|item| item.version);
        self.type_summaries.0.get(version, self.now(), || load_summaries(self)).await
    }
}

async fn load_summaries(store: &Store) -> Result<Arc<[TypeSummary]>> {
    let mut summaries = match store.item(&keys::upgraded()).await? {
        Some(_) => read_all(store, keys::TYPE_SUMMARIES, |summary| summary).await?,
        None => read_all(store, keys::EVENT_TYPES, |event_type| TypeSummary::of(&event_type)).await?,
    };
    summaries.retain(|summary| !is_built_in(&summary.name));
    summaries.extend(built_in_types().map(|built_in| TypeSummary::of(&built_in)));
    summaries.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(summaries.into())
}

async fn read_all<R: Record>(store: &Store, partition: &str, keep: fn(R) -> TypeSummary) -> Result<Vec<TypeSummary>> {
    let mut summaries = Vec::new();
    let mut scan = store.scan(vec![partition.into()], Range::all(), PAGE);
    while let Some((_, stored)) = scan.next_row().await? {
        summaries.push(keep(stored.row));
    }
    Ok(summaries)
}

/// For a type that an earlier release may have saved. The summary is read first, so a save in between loses nothing.
pub async fn refresh_summary(store: &Store, name: &str) -> Result<()> {
    let (stored, seen) = store.load_for_write::<TypeSummary>(&Key::new(keys::TYPE_SUMMARIES, name)).await?;
    let Some(summary) = load_event_type(store, name).await?.as_ref().map(TypeSummary::of) else { return Ok(()) };
    let mut tx = store.tx();
    if stored.as_ref() != Some(&summary) {
        tx.put(&summary, seen);
    }
    store.commit_unless_present(tx).await
}

/// Of the operator's own types, even one that has the name of a built-in one.
pub async fn load_summaries_of(store: &Store, names: &[&str]) -> Result<Vec<Option<TypeSummary>>> {
    let keys: Vec<_> = names.iter().map(|name| Key::new(keys::TYPE_SUMMARIES, *name)).collect();
    Ok(store.load_many(&keys).await?.into_iter().map(|stored| stored.map(|stored| stored.row)).collect())
}
