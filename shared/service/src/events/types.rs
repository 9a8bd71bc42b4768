//! The catalogue of event types.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::{self, Audience};
use watchpost_domain::extras::Extras;
use watchpost_domain::matching::SubjectField;
use watchpost_domain::{Invalid, text};
use watchpost_store::records::event_type::{EventType, Schema, event_types_after, load_event_type};
use watchpost_store::{Seen, Store};

use super::schema;
use crate::command::{Change, command};
use crate::listing::{Listing, Pager, Paging};
use crate::{Answer, Caller, Result, Service};

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EventTypeInput {
    pub audience: Audience,
    /// `false` announces a type that nobody can subscribe to or watch yet.
    pub has_producer: Option<bool>,
    pub description: Option<String>,
    /// A JSON Schema for `data`, with no references outside itself.
    #[schema(value_type = Option<Object>)]
    pub schema: Option<Value>,
    /// The fields of `subject` that every event of this feed type carries.
    pub subject_fields: Option<Vec<SubjectField>>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = EventType)]
pub struct EventTypeView {
    pub name: String,
    pub audience: Audience,
    pub has_producer: bool,
    pub description: Option<String>,
    pub schema: Option<Value>,
    pub subject_fields: Vec<SubjectField>,
    pub built_in: bool,
}

impl From<EventType> for EventTypeView {
    fn from(event_type: EventType) -> Self {
        let EventType { name, audience, has_producer, description, schema, subject_fields, .. } = event_type;
        let built_in = event_type::is_built_in(&name);
        let schema = schema.and_then(|schema| schema.json.parse().ok());
        Self { name, audience, has_producer, description, schema, subject_fields, built_in }
    }
}

impl EventTypeInput {
    /// All that can be told without a deployment, so that `apply` can check a whole file before it changes anything.
    pub fn check(&self, name: &str) -> Result<(), Invalid> {
        let name = event_type::check_name(name)?;
        if event_type::is_built_in(name) {
            return Err(Invalid::request(format!("{name} is built in; choose another name")));
        }
        if name.starts_with(event_type::RESERVED_PREFIX) {
            return Err(Invalid::request(format!(
                "{name}: this prefix is for built-in notices, which * leaves out; choose another"
            )));
        }
        if self.audience == Audience::Workspace && self.subject_fields.iter().flatten().next().is_some() {
            return Err(Invalid::field("subject_fields", "only a feed type has a subject"));
        }
        text::description(self.description.clone())?;
        self.schema.iter().try_for_each(|json| schema::compile(&json.to_string()).map(drop))
    }
}

impl Service {
    pub async fn put_event_type(
        &self,
        caller: &Caller,
        name: &str,
        input: &EventTypeInput,
    ) -> Result<Answer<EventTypeView>> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            input.check(name)?;
            let mut subject_fields = Vec::new();
            for field in input.subject_fields.iter().flatten() {
                if !subject_fields.contains(field) {
                    subject_fields.push(*field);
                }
            }
            let revision = store.random().number();
            let event_type = EventType {
                name: event_type::check_name(name)?.to_owned(),
                audience: input.audience,
                has_producer: input.has_producer.unwrap_or(true),
                description: input.description.clone(),
                schema: input.schema.as_ref().map(|schema| Schema { json: schema.to_string(), revision }),
                subject_fields,
                extras: Extras::default(),
            };
            let mut tx = store.tx();
            tx.put(&event_type, Seen::ANYTHING);
            Ok(Change::new(tx, event_type.into()).audited("event_type.saved", name.trim()))
        };
        let answer = command(store, caller, change).await;
        store.forget_event_type(name);
        answer
    }

    /// In order of name, for anyone with a key.
    pub async fn list_event_types(&self, _: &Caller, paging: &Paging) -> Result<Listing<EventTypeView>> {
        let mut pager = Pager::new(paging)?;
        for event_type in event_types_after(&self.store, pager.after(), pager.limit + 1).await? {
            if !pager.offer(&event_type.name.clone(), event_type.into()) {
                return Ok(pager.finish(true));
            }
        }
        Ok(pager.finish(false))
    }
}

/// The type of this name, or the refusal of a request that names it.
pub async fn registered_type(store: &Store, name: &str) -> Result<EventType> {
    let name = event_type::check_name(name).map_err(|_| unknown_type(name))?;
    Ok(load_event_type(store, name).await?.ok_or_else(|| unknown_type(name))?)
}

pub fn unknown_type(name: &str) -> Invalid {
    let reason = format!("{} is not registered; GET /v1/event-types lists those that are", text::quoted(name));
    Invalid::new("unknown_event_type", reason)
}

pub fn check_has_producer(event_type: &EventType) -> Result<(), Invalid> {
    if event_type.has_producer {
        return Ok(());
    }
    let reason = format!("nothing publishes {} yet, so it would stay silent; leave it out", event_type.name);
    Err(Invalid::new("event_type_has_no_producer", reason))
}
