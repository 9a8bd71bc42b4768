//! The catalogue of event types: the operator's, which are rows, and the built-in ones.

use serde::{Deserialize, Serialize};
use watchpost_domain::event_type::{Audience, BUILT_IN};
use watchpost_domain::extras::Extras;
use watchpost_domain::matching::SubjectField;

use crate::ports::Key;
use crate::row::stored;
use crate::{Range, Result, Row, Store, keys};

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
    pub extras: Extras,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schema {
    pub json: String,
    /// Changes with it. Compiled schemas are cached by this.
    pub revision: u64,
}

impl Row for EventType {
    fn key(&self) -> Key {
        Key::new(keys::EVENT_TYPES, &self.name)
    }
}

fn built_in_types() -> impl Iterator<Item = EventType> {
    BUILT_IN.iter().map(|(name, description)| built_in(name, description))
}

fn built_in(name: &str, description: &str) -> EventType {
    EventType {
        name: name.to_owned(),
        audience: Audience::Workspace,
        has_producer: true,
        description: Some(description.to_owned()),
        schema: None,
        subject_fields: Vec::new(),
        extras: Extras::default(),
    }
}

/// Read afresh each time, since a change of a type is in force when it is answered.
pub async fn load_event_type(store: &Store, name: &str) -> Result<Option<EventType>> {
    if let Some((name, description)) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
        return Ok(Some(built_in(name, description)));
    }
    Ok(store.load(&Key::new(keys::EVENT_TYPES, name)).await?.map(|stored| stored.row))
}

/// In order of name.
pub async fn all_event_types(store: &Store) -> Result<Vec<EventType>> {
    let items = store.scan(vec![keys::EVENT_TYPES.into()], Range::all(), 200).take(usize::MAX).await?;
    let mut types: Vec<EventType> = store.readable(&items).map(|stored| stored.row).chain(built_in_types()).collect();
    types.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(types)
}
