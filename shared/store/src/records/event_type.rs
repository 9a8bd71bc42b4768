//! The catalogue of event types: the operator's, which are rows, and the built-in ones.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use watchpost_domain::event_type::{Audience, BUILT_IN, TEST, TEST_DATA, is_built_in};
use watchpost_domain::extras::Extras;
use watchpost_domain::limits::PUBLISHING_CACHE;
use watchpost_domain::matching::SubjectField;
use watchpost_domain::time::Timestamp;

use super::type_summary::TypeSummary;
use crate::cache::Expiring;
use crate::ports::Key;
use crate::row::stored;
use crate::{Mark, Range, Result, Row, Seen, Store, Stored, Tx, keys};

stored!(EventType);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EventType {
    pub name: String,
    pub audience: Audience,
    pub has_producer: bool,
    pub description: Option<String>,
    pub schema: Option<Schema>,
    pub subject_fields: Vec<SubjectField>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    pub extras: Extras<EventTypeExtras>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EventTypeExtras {
    /// Each is the JSON of an event's `data`.
    pub examples: Vec<String>,
    /// The row stays, since subscriptions, watches and the history may still name the type.
    pub retired_at: Option<Timestamp>,
    // Only Svix's API sets the rest.
    /// The JSON of its schemas by version. `schema` is the last of them.
    pub schemas: Option<String>,
    pub deprecated: bool,
    /// If it has any, customers see it only with a portal token that has one of them.
    pub feature_flags: Vec<String>,
    pub group_name: Option<String>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schema {
    pub json: String,
    /// Changes with it. Compiled schemas are cached by this.
    pub revision: u64,
}

impl Row for EventType {
    fn key(&self) -> Key {
        event_type_key(&self.name)
    }
}

pub fn event_type_key(name: &str) -> Key {
    Key::new(keys::EVENT_TYPES, name)
}

pub(super) fn built_in_types() -> impl Iterator<Item = EventType> {
    BUILT_IN.iter().map(|(name, description)| built_in(name, description))
}

fn built_in(name: &str, description: &str) -> EventType {
    let mut extras = Extras::<EventTypeExtras>::default();
    if name == TEST {
        extras.examples.push(TEST_DATA.to_owned());
    }
    EventType {
        name: name.to_owned(),
        audience: Audience::Workspace,
        has_producer: true,
        description: Some(description.to_owned()),
        schema: None,
        subject_fields: Vec::new(),
        extras,
    }
}

pub fn save_event_type(tx: &mut Tx, event_type: &EventType, seen: Seen) {
    tx.put(event_type, seen);
    tx.put(&TypeSummary::of(event_type), Seen::ANYTHING);
    tx.put_at(keys::types_changed(), &Mark, Seen::ANYTHING, None);
}

pub fn remove_event_type(tx: &mut Tx, event_type: &Stored<EventType>) {
    tx.delete(event_type.key(), event_type.seen);
    tx.delete(TypeSummary::of(event_type).key(), Seen::ANYTHING);
    tx.put_at(keys::types_changed(), &Mark, Seen::ANYTHING, None);
}

/// Svix's API may register the name of a built-in type. That row is seen only there.
pub async fn load_event_type(store: &Store, name: &str) -> Result<Option<EventType>> {
    if let Some((name, description)) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
        return Ok(Some(built_in(name, description)));
    }
    Ok(store.load(&event_type_key(name)).await?.map(|stored| stored.row))
}

/// The first `count` whose names come after `after`, in order of name.
pub async fn event_types_after(store: &Store, after: &str, count: usize) -> Result<Vec<EventType>> {
    let mut types = Vec::new();
    let mut scan = store.scan(vec![keys::EVENT_TYPES.into()], Range::all().after(after), count.min(200));
    while types.len() < count
        && let Some((_, stored)) = scan.next_row::<EventType>().await?
    {
        types.extend(Some(stored.row).filter(|event_type| !is_built_in(&event_type.name)));
    }
    types.extend(built_in_types().filter(|built_in| *built_in.name > *after));
    types.sort_by(|a, b| a.name.cmp(&b.name));
    types.truncate(count);
    Ok(types)
}

pub(crate) struct TypeCache(Expiring<String, Arc<EventType>>);

impl Default for TypeCache {
    fn default() -> Self {
        Self(Expiring::new(512, PUBLISHING_CACHE))
    }
}

impl Store {
    /// For publishing: what `load` gave for this name within the last moments, or gives now.
    pub async fn recent_event_type<E, F>(&self, name: &str, load: impl FnOnce() -> F) -> Result<Arc<EventType>, E>
    where
        F: Future<Output = Result<EventType, E>>,
    {
        self.type_cache.0.get(name.trim().to_owned(), self.now(), || async { load().await.map(Arc::new) }).await
    }

    /// Makes this process see a change of it at once.
    pub fn forget_event_type(&self, name: &str) {
        self.type_cache.0.forget(&name.trim().to_owned());
    }
}
