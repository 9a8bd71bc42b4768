//! Accepting one event. It is one row; the stream carries the work on.

use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::Audience;
use watchpost_domain::ids::{EventId, Mode, Tenant, WorkspaceUid};
use watchpost_domain::json::minified;
use watchpost_domain::limits::MAX_DATA_BYTES;
use watchpost_domain::matching::{Subject, SubjectInput};
use watchpost_domain::price::SourceTie;
use watchpost_domain::time::Moment;

use super::{Event, EventType, Recipients, Route, kept_until};
use crate::access::Caller;
use crate::cache::Memo;
use crate::command::Change;
use crate::ports::Key;
use crate::settings::Settings;
use crate::store::{Tx, keys};
use crate::{Answer, Error, Result, Service};

/// With the largest `data`, an event still fits in a page of the history.
const MAX_SUBJECT_BYTES: usize = 2 * 1024 * 1024;
const MAX_DEDUPE_KEY_BYTES: usize = 2048;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEvent {
    #[serde(rename = "type")]
    pub event_type: String,
    /// Any JSON value of up to 256 KiB. Receivers get these very bytes.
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
    /// `false` only loads a feed event into the history.
    pub notify: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceVersion {
    pub id: String,
    pub version: String,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Accepted {
    pub id: EventId,
}

/// The rows that the events of one request share.
#[derive(Default)]
pub(super) struct Lookups {
    types: Memo<String, EventType>,
    workspaces: Memo<String, WorkspaceUid>,
    sources: Memo<SourceVersion, SourceTie>,
}

/// An event that has passed every check.
pub(super) struct Draft<'a> {
    input: &'a NewEvent,
    destination: Destination,
    source: Option<SourceTie>,
    pub dedupe: Option<Key>,
}

enum Destination {
    Workspace(Tenant),
    Feed { subject: Bytes },
}

impl Service {
    pub async fn publish(&self, caller: &Caller, input: &NewEvent) -> Result<Answer<Accepted>> {
        caller.operator(Scope::Publish)?;
        let settings = self.settings().await?;
        let plan = || async {
            let draft = self.draft(input, &Lookups::default(), &settings).await?;
            let (tx, id) = self.accept(&draft, None, &settings).await?;
            Ok(Change::new(tx, Accepted { id }))
        };
        self.command(caller, plan).await.inspect(|answer| {
            self.stats.events.fetch_add(u64::from(!answer.replayed), Relaxed);
        })
    }

    pub(super) async fn draft<'a>(
        &self,
        input: &'a NewEvent,
        lookups: &Lookups,
        settings: &Settings,
    ) -> Result<Draft<'a>> {
        if input.data.get().len() > MAX_DATA_BYTES {
            return Err(Error::too_large("data: give at most 256 KiB; send a link to anything larger"));
        }
        let event_type = lookups.types.get(&input.event_type, || self.event_type("type", &input.event_type)).await?;
        self.check_schema(&event_type, input.data.get())?;
        let (mode, name) = (input.mode.unwrap_or_default(), &event_type.name);
        let misplaced = |field: &str, why: &str| Err(Error::invalid(format!("{field}: {name} {why}")));
        let destination = match (event_type.audience, &input.workspace_id, &input.subject) {
            (Audience::Workspace, None, _) => {
                return misplaced("workspace_id", "is a workspace type, so name the workspace");
            }
            (Audience::Workspace, _, Some(_)) => return misplaced("subject", "is a workspace type, so leave it out"),
            (Audience::Workspace, ..) if input.notify == Some(false) => {
                return misplaced("notify", "is a workspace type and has no history to load, so leave it out");
            }
            (Audience::Workspace, Some(id), None) => {
                let workspace = lookups.workspaces.get(id, || self.workspace_uid(id)).await;
                let workspace = workspace.map_err(|error| error.at("workspace_id"))?;
                Destination::Workspace(Tenant { workspace: (*workspace).clone(), mode })
            }
            (Audience::Feed, Some(_), _) => {
                return misplaced("workspace_id", "is a feed type and reaches all watches, so leave it out");
            }
            (Audience::Feed, _, None) => return misplaced("subject", "is a feed type, so say what the event is about"),
            (Audience::Feed, None, Some(subject)) => {
                Destination::Feed { subject: check_subject(subject, &event_type, settings)? }
            }
        };
        let source = match &input.source {
            Some(source) => Some((*lookups.sources.get(source, || self.tie_to(source)).await?).clone()),
            None => None,
        };
        let dedupe = match (input.dedupe_key.as_deref().map(str::trim), &destination) {
            (None, _) => None,
            (Some(key), _) if !(1..=MAX_DEDUPE_KEY_BYTES).contains(&key.len()) => {
                return Err(Error::invalid("dedupe_key: give 1 to 2048 bytes"));
            }
            (Some(key), Destination::Workspace(tenant)) => Some(keys::dedupe(&[&tenant.to_string(), name, key])),
            (Some(key), Destination::Feed { .. }) => Some(keys::dedupe(&[mode.as_str(), name, key])),
        };
        Ok(Draft { input, destination, source, dedupe })
    }

    /// The writes that accept a draft, which are none if it was accepted before. `resume` is a second, short-lived
    /// dedupe row, for an event without its own in a batch that may be sent again.
    pub(super) async fn accept(
        &self,
        draft: &Draft<'_>,
        resume: Option<&Key>,
        settings: &Settings,
    ) -> Result<(Tx, EventId)> {
        let (mut tx, input) = (self.store.tx(), draft.input);
        let mut dedupe = None;
        if let Some(key) = draft.dedupe.as_ref().or(resume) {
            match self.store.slot(key).await? {
                (Some(first), _) => return Ok((tx, first)),
                (None, seen) => dedupe = Some((key.clone(), seen)),
            }
        }
        self.store.check_room()?;
        let id = self.new_event_id();
        let until = kept_until(id.created_at(), matches!(draft.destination, Destination::Feed { .. }), settings);
        let route = match &draft.destination {
            Destination::Workspace(tenant) => Route::Workspace(tenant.clone(), Recipients::All),
            Destination::Feed { subject } => Route::Feed {
                mode: input.mode.unwrap_or_default(),
                subject: Box::pin(self.store.stage(keys::chunks(id.as_str()), "subject", subject.clone(), until))
                    .await?,
                notify: input.notify.unwrap_or(true),
            },
        };
        let mut event = Event::new(id, input.event_type.trim(), input.data.get().to_owned(), route);
        event.occurred_at = input.occurred_at.unwrap_or(event.occurred_at);
        event.source.clone_from(&draft.source);
        event.add_to(&mut tx, settings);
        if let Some((key, seen)) = dedupe {
            let resumable_until = Some(event.accepted_at() + watchpost_domain::time::DAY);
            tx.put_at(key, &event.id, seen, if draft.dedupe.is_some() { until } else { resumable_until });
        }
        Ok((tx, event.id))
    }
}

/// Returns it without the spacing that GIS tools add.
fn check_subject(subject: &RawValue, event_type: &EventType, settings: &Settings) -> Result<Bytes> {
    if !subject.get().starts_with('{') {
        return Err(Error::invalid("subject: give an object"));
    }
    Subject::parse(subject.get(), &event_type.subject_fields, &settings.coverage)?;
    let compact = minified(subject.get());
    if compact.len() > MAX_SUBJECT_BYTES {
        return Err(Error::too_large("subject: give at most 2 MiB; leave out the features' properties"));
    }
    Ok(compact.into())
}
