//! The catalogue of event types.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::{self, Audience, BUILT_IN};
use watchpost_domain::extras::Extras;
use watchpost_domain::matching::SubjectField;
use watchpost_domain::{Invalid, text};

use super::schema;
use crate::access::Caller;
use crate::command::Change;
use crate::listing::{Listing, Pager, Paging};
use crate::ports::Key;
use crate::store::{Range, Row, Seen, keys};
use crate::{Answer, Result, Service};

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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EventType {
    pub name: String,
    pub audience: Audience,
    pub has_producer: bool,
    description: Option<String>,
    /// As JSON, and a number that changes with it, which compiled schemas are cached by.
    schema: Option<(String, u64)>,
    pub subject_fields: Vec<SubjectField>,
    #[serde(default, skip_serializing_if = "Extras::is_empty")]
    extras: Extras,
}

impl Row for EventType {
    fn key(&self) -> Key {
        Key::new(keys::EVENT_TYPES, &self.name)
    }
}

impl EventType {
    fn built_in(&(name, description): &(&str, &str)) -> Self {
        let (name, description) = (name.to_owned(), Some(description.to_owned()));
        Self {
            name,
            audience: Audience::Workspace,
            has_producer: true,
            description,
            schema: None,
            subject_fields: Vec::new(),
            extras: Extras::default(),
        }
    }

    pub fn check_has_producer(&self) -> Result<(), Invalid> {
        let detail = || format!("nothing publishes {} yet, so it would stay silent; leave it out", self.name);
        if self.has_producer { Ok(()) } else { Err(Invalid::new("event_type_has_no_producer", detail())) }
    }

    fn view(self) -> EventTypeView {
        let Self { name, audience, has_producer, description, schema, subject_fields, .. } = self;
        let (built_in, schema) = (event_type::is_built_in(&name), schema.and_then(|(json, _)| json.parse().ok()));
        EventTypeView { name, audience, has_producer, description, schema, subject_fields, built_in }
    }
}

pub(crate) fn unknown_type(field: &str, name: &str) -> Invalid {
    let detail = format!("{field}: {} is not registered; GET /v1/event-types lists those that are", text::quoted(name));
    Invalid::new("unknown_event_type", detail)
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
            return Err(Invalid::request("subject_fields: only a feed type has a subject"));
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
        let plan = || async {
            input.check(name)?;
            let name = event_type::check_name(name)?.to_owned();
            let mut subject_fields = Vec::new();
            for field in input.subject_fields.iter().flatten() {
                subject_fields.extend(Some(*field).filter(|field| !subject_fields.contains(field)));
            }
            let (audience, has_producer) = (input.audience, input.has_producer.unwrap_or(true));
            let description = input.description.clone();
            let schema = input.schema.as_ref().map(|schema| (schema.to_string(), self.random()));
            let row = EventType {
                name,
                audience,
                has_producer,
                description,
                schema,
                subject_fields,
                extras: Extras::default(),
            };
            let mut tx = self.store.tx();
            tx.put(&row, Seen::ANYTHING);
            Ok(Change::new(tx, row.view()))
        };
        self.command(caller, plan).await
    }

    /// In order of name, for anyone with a key.
    pub async fn list_event_types(&self, _: &Caller, paging: &Paging) -> Result<Listing<EventTypeView>> {
        let mut pager = Pager::new(paging)?;
        let start = pager.after().to_owned();
        for row in self.all_event_types().await?.into_iter().filter(|row| row.name > start) {
            if !pager.offer(&row.name.clone(), row.view()) {
                return Ok(pager.finish(true));
            }
        }
        Ok(pager.finish(false))
    }

    pub(crate) async fn all_event_types(&self) -> Result<Vec<EventType>> {
        let items = self.store.scan(vec![keys::EVENT_TYPES.into()], Range::all(), 200).take(usize::MAX).await?;
        let mut types: Vec<_> = self
            .store
            .readable(&items)
            .map(|stored| stored.row)
            .chain(BUILT_IN.iter().map(EventType::built_in))
            .collect();
        types.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(types)
    }

    /// Read afresh each time, since a change of a type is in force when it is answered.
    pub(crate) async fn event_type(&self, field: &str, name: &str) -> Result<EventType> {
        let name = event_type::check_name(name).map_err(|_| unknown_type(field, name))?;
        if let Some(built_in) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
            return Ok(EventType::built_in(built_in));
        }
        Ok(self.store.load(&Key::new(keys::EVENT_TYPES, name)).await?.ok_or_else(|| unknown_type(field, name))?.row)
    }

    pub(super) fn check_schema(&self, event_type: &EventType, data: &str) -> Result<()> {
        let Some((schema, revision)) = &event_type.schema else { return Ok(()) };
        let validator = self.caches.schemas.get_or_insert_with(revision, || schema::compile(schema).map(Arc::new))?;
        let violation = |why: String| Invalid::new("schema_violation", why.chars().take(600).collect::<String>());
        let data: Value = data.parse().map_err(|error| violation(format!("data: it cannot be checked: {error}")))?;
        let fault =
            validator.validate(&data).err().map(|error| format!("data{}: {}", error.instance_path(), error.masked()));
        fault.map_or(Ok(()), |fault| Err(violation(fault).into()))
    }
}
