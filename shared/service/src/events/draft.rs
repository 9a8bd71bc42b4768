//! Checking an event as its publisher sent it.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::event_type::Audience;
use watchpost_domain::ids::{Mode, Tenant, WorkspaceUid};
use watchpost_domain::json::{minified, optional_at_most};
use watchpost_domain::limits::{MAX_DATA_BYTES, MAX_TAGS};
use watchpost_domain::matching::{Subject, SubjectInput};
use watchpost_domain::price::SourceTie;
use watchpost_domain::text;
use watchpost_domain::time::Moment;
use watchpost_store::cache::Memo;
use watchpost_store::keys;
use watchpost_store::matching::Outlines;
use watchpost_store::ports::Key;
use watchpost_store::records::event::{EventExtras, Labels, stream_source};
use watchpost_store::records::event_data::LARGEST_INLINE_DATA;
use watchpost_store::records::event_type::EventType;
use watchpost_store::records::settings::Settings;
use watchpost_store::records::subject::NewSubject;
use watchpost_store::tasks::rare;

use super::subject::{check_carries, check_not_empty};
use super::types::current_type;
use crate::sources::tie_to_version;
use crate::workspaces::workspace_uid;
use crate::{Caller, Error, Result, Service};

/// With the largest `data`, an event still fits in a page of the history.
const MAX_SUBJECT_BYTES: usize = 2 * 1024 * 1024;
const MAX_DEDUPE_KEY_BYTES: usize = 2048;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEvent {
    #[serde(rename = "type")]
    pub event_type: String,
    /// Any JSON value of up to 1 MiB. Receivers get these very bytes.
    #[schema(value_type = Value)]
    pub data: Box<RawValue>,
    /// Needed for a workspace type.
    pub workspace_id: Option<String>,
    pub mode: Option<Mode>,
    pub occurred_at: Option<Moment>,
    /// Needed for a feed type.
    #[schema(value_type = Option<SubjectInput>)]
    pub subject: Option<Box<RawValue>>,
    /// Cancels unsent deliveries when this version is replaced or expires.
    pub source: Option<SourceVersion>,
    /// An event with the same key, workspace, type and mode is accepted only once.
    pub dedupe_key: Option<String>,
    /// Up to five of up to 128 characters, such as `order:1234`, by which the event and its deliveries are found.
    #[schema(max_items = 5)]
    #[serde(default, deserialize_with = "optional_at_most::<MAX_TAGS, _, _>")]
    pub tags: Option<Vec<String>>,
    /// `false` only loads a feed event into the history.
    pub notify: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceVersion {
    pub id: String,
    pub version: String,
}

/// An event that has passed every check.
pub struct Draft<'a> {
    pub event_type: &'a str,
    /// JSON.
    pub data: Cow<'a, str>,
    /// Set if the data is to be kept for less time than the event.
    pub data_lifetime: Option<Duration>,
    pub occurred_at: Option<Moment>,
    pub addressee: Addressee,
    pub source: Option<SourceTie>,
    /// The row of its `dedupe_key`.
    pub dedupe: Option<Key>,
    pub labels: Labels,
    pub extras: EventExtras,
}

pub enum Addressee {
    Workspace(Tenant),
    Feed { subject: NewSubject, mode: Mode, notify: bool },
}

impl Draft<'_> {
    /// The line that it joins in the stream.
    pub fn stream_source(&self) -> String {
        match &self.addressee {
            Addressee::Workspace(tenant) => stream_source(Some(tenant), tenant.mode),
            Addressee::Feed { mode, .. } => stream_source(None, *mode),
        }
    }

    pub fn bytes(&self) -> usize {
        self.data.len() + self.subject().map_or(0, NewSubject::size)
    }

    /// Data that expires before the event needs rows of its own, as large data does.
    pub fn stages_data(&self) -> bool {
        self.data.len() > LARGEST_INLINE_DATA || self.data_lifetime.is_some()
    }

    /// Whether some of it is written apart from the event's row, and before it.
    pub fn needs_staging(&self) -> bool {
        self.stages_data() || self.subject().is_some_and(NewSubject::needs_staging)
    }

    fn subject(&self) -> Option<&NewSubject> {
        if let Addressee::Feed { subject, .. } = &self.addressee { Some(subject) } else { None }
    }

    fn tenant(&self) -> Option<&Tenant> {
        if let Addressee::Workspace(tenant) = &self.addressee { Some(tenant) } else { None }
    }
}

/// Checks the events of one request, reading each row that they share once.
pub struct Drafter<'a> {
    service: &'a Service,
    caller: &'a Caller,
    settings: &'a Settings,
    types: Memo<String, Arc<EventType>>,
    workspaces: Memo<String, WorkspaceUid>,
    sources: Memo<SourceVersion, SourceTie>,
    outlines: Outlines<'a>,
}

impl<'a> Drafter<'a> {
    pub fn new(service: &'a Service, caller: &'a Caller, settings: &'a Settings) -> Self {
        let outlines = Outlines::new(&service.store);
        Self {
            service,
            caller,
            settings,
            types: Memo::default(),
            workspaces: Memo::default(),
            sources: Memo::default(),
            outlines,
        }
    }

    pub async fn draft<'i>(&self, input: &'i NewEvent) -> Result<Draft<'i>> {
        let store = &self.service.store;
        check_size("data", input.data.get())?;
        let load_type = || store.recent_event_type(&input.event_type, || current_type(store, &input.event_type));
        let event_type = self.types.get(&input.event_type, load_type).await.map_err(|error| error.at("type"))?;
        self.service.schemas.check(&event_type, input.data.get())?;
        let addressee = match event_type.audience {
            Audience::Workspace => self.workspace_addressee(input, &event_type).await?,
            Audience::Feed => rare(self.feed_addressee(input, &event_type)).await?,
        };
        let source = match &input.source {
            Some(source) => {
                Some(self.sources.get(source, || tie_to_version(store, &source.id, &source.version)).await?)
            }
            None => None,
        };
        let labels = Labels {
            tags: text::tags(input.tags.as_deref().unwrap_or_default())?,
            dedupe_key: read_dedupe_key(&input.dedupe_key)?,
            uid: None,
            traceparent: self.caller.traceparent.clone(),
        };
        let mut draft = Draft {
            event_type: input.event_type.trim(),
            data: input.data.get().into(),
            data_lifetime: None,
            occurred_at: input.occurred_at,
            addressee,
            source,
            dedupe: None,
            labels,
            extras: EventExtras::default(),
        };
        let row_of = |key| keys::dedupe_key(draft.tenant(), input.mode.unwrap_or_default(), &event_type.name, key);
        draft.dedupe = draft.labels.dedupe_key.as_deref().map(row_of);
        Ok(draft)
    }

    async fn workspace_addressee(&self, input: &NewEvent, event_type: &EventType) -> Result<Addressee> {
        let refuse =
            |field, remedy| Error::invalid_field(field, format!("{} is a workspace type{remedy}", event_type.name));
        let id = input.workspace_id.as_ref().ok_or_else(|| refuse("workspace_id", ", so name the workspace"))?;
        if input.subject.is_some() {
            return Err(refuse("subject", ", so leave it out"));
        }
        if input.notify == Some(false) {
            return Err(refuse("notify", " and has no history to load, so leave it out"));
        }
        let store = &self.service.store;
        let workspace = self.workspaces.get(id, || store.recent_workspace_uid(id, || workspace_uid(store, id))).await;
        let workspace = workspace.map_err(|error| error.at("workspace_id"))?;
        Ok(Addressee::Workspace(Tenant { workspace, mode: input.mode.unwrap_or_default() }))
    }

    async fn feed_addressee(&self, input: &NewEvent, event_type: &EventType) -> Result<Addressee> {
        let refuse = |field, remedy| Error::invalid_field(field, format!("{} is a feed type{remedy}", event_type.name));
        if input.workspace_id.is_some() {
            return Err(refuse("workspace_id", " and reaches all watches, so leave it out"));
        }
        let json = input.subject.as_ref().ok_or_else(|| refuse("subject", ", so say what the event is about"))?;
        let subject = Subject::parse(json.get(), &self.settings.coverage)?;
        // GIS tools add much spacing.
        let compact = minified(json.get());
        if compact.len() > MAX_SUBJECT_BYTES {
            return Err(Error::too_large("give at most 2 MiB; leave out the features' properties").at("subject"));
        }
        let stand_ins = self.outlines.stand_ins(&subject).await?;
        check_carries(&self.outlines, event_type, &subject, &stand_ins).await?;
        if input.notify != Some(false) {
            check_not_empty(&subject)?;
        }
        let subject = NewSubject::plain(compact.into(), stand_ins);
        Ok(Addressee::Feed { subject, mode: input.mode.unwrap_or_default(), notify: input.notify != Some(false) })
    }
}

pub fn check_size(field: &str, data: &str) -> Result<()> {
    if data.len() > MAX_DATA_BYTES {
        return Err(Error::too_large("give at most 1 MiB; send a link to anything larger").at(field));
    }
    Ok(())
}

pub fn read_dedupe_key(given: &Option<String>) -> Result<Option<String>> {
    let Some(key) = given.as_deref().map(str::trim) else { return Ok(None) };
    if !(1..=MAX_DEDUPE_KEY_BYTES).contains(&key.len()) {
        return Err(Error::invalid_field("dedupe_key", "give 1 to 2048 bytes"));
    }
    Ok(Some(key.to_owned()))
}
