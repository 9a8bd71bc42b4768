//! Registering, reading and retiring event types.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::{self, Audience};
use watchpost_domain::extras::Extras;
use watchpost_domain::json::minified;
use watchpost_domain::matching::SubjectField;
use watchpost_domain::time::Timestamp;
use watchpost_domain::{Invalid, text};
use watchpost_store::records::event_type::{
    EventType, EventTypeExtras, Schema, event_type_key, event_types_after, load_event_type, save_event_type,
};
use watchpost_store::records::type_summary::TypeSummary;
use watchpost_store::{Seen, Store, Stored, unless_unreadable};

use super::schema;
use crate::command::{Change, command};
use crate::input::read_type_pattern;
use crate::listing::{Listing, Pager, Paging};
use crate::{Answer, Caller, Error, Result, Service};

pub const MAX_EXAMPLES: usize = 10;
/// Of all of a type's. With its schema they must fit in one row.
pub const MAX_EXAMPLE_BYTES: usize = 128 * 1024;

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EventTypeInput {
    pub audience: Audience,
    /// `false` announces a type that nobody can subscribe to or watch yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_producer: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A JSON Schema for `data`, with no references outside itself.
    #[schema(value_type = Option<Object>)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// Up to 10 values of `data`, each of which must satisfy the schema. A test event sends the first.
    #[schema(value_type = Option<Vec<Value>>)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub examples: Option<Vec<Box<RawValue>>>,
    /// The fields of `subject` that every event of this feed type carries.
    #[serde(skip_serializing_if = "Option::is_none")]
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
    #[serde(default)]
    #[schema(value_type = Vec<Value>)]
    pub examples: Vec<Box<RawValue>>,
    pub subject_fields: Vec<SubjectField>,
    pub built_in: bool,
    pub retired_at: Option<Timestamp>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EventTypeFilter {
    /// Lists the retired types too.
    pub include_retired: Option<bool>,
}

impl From<EventType> for EventTypeView {
    fn from(event_type: EventType) -> Self {
        let EventType { name, audience, has_producer, description, schema, subject_fields, extras } = event_type;
        Self {
            built_in: event_type::is_built_in(&name),
            name,
            audience,
            has_producer,
            description,
            schema: schema.and_then(|schema| schema.json.parse().ok()),
            examples: extras.examples.iter().filter_map(|json| RawValue::from_string(json.clone()).ok()).collect(),
            subject_fields,
            retired_at: extras.retired_at,
        }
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
        self.check_fields()
    }

    pub fn check_fields(&self) -> Result<(), Invalid> {
        if self.audience == Audience::Workspace && self.subject_fields.iter().flatten().next().is_some() {
            return Err(Invalid::field("subject_fields", "only a feed type has a subject"));
        }
        text::description(self.description.clone())?;
        let examples = self.compact_examples();
        if examples.len() > MAX_EXAMPLES || examples.iter().map(String::len).sum::<usize>() > MAX_EXAMPLE_BYTES {
            return Err(Invalid::field("examples", format!("give at most {MAX_EXAMPLES}, of 128 KiB in all")));
        }
        let Some(json) = &self.schema else { return Ok(()) };
        let schema = schema::CompiledSchema::of(&json.to_string())?;
        let mut examples = examples.iter().enumerate();
        examples.try_for_each(|(position, example)| schema.check(&format!("examples/{position}"), example))
    }

    /// Only their spacing is dropped: key order and digits stay as they were given.
    fn compact_examples(&self) -> Vec<String> {
        let examples = self.examples.iter().flatten();
        examples.map(|json| minified(json.get())).collect()
    }

    fn to_row(&self, name: &str, revision: u64) -> EventType {
        let mut subject_fields = Vec::new();
        for field in self.subject_fields.iter().flatten() {
            if !subject_fields.contains(field) {
                subject_fields.push(*field);
            }
        }
        let mut event_type = EventType {
            name: name.to_owned(),
            audience: self.audience,
            has_producer: self.has_producer.unwrap_or(true),
            description: self.description.clone(),
            schema: self.schema.as_ref().map(|schema| Schema { json: schema.to_string(), revision }),
            subject_fields,
            extras: Extras::default(),
        };
        event_type.extras.examples = self.compact_examples();
        event_type
    }
}

impl Service {
    /// It also brings a retired type back.
    pub async fn put_event_type(
        &self,
        caller: &Caller,
        name: &str,
        input: &EventTypeInput,
    ) -> Result<Answer<EventTypeView>> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let name = name.trim();
        let change = || async {
            input.check(name)?;
            let mut event_type = input.to_row(name, store.random().number());
            if let Some(before) = unless_unreadable(load_event_type(store, name).await)?.flatten() {
                // This API cannot give these, and without its flags every customer would see the type.
                let EventTypeExtras { deprecated, feature_flags, group_name, created_at, .. } =
                    (*before.extras).clone();
                let examples = std::mem::take(&mut event_type.extras.examples);
                *event_type.extras = EventTypeExtras {
                    examples,
                    deprecated,
                    feature_flags,
                    group_name,
                    created_at,
                    ..Default::default()
                };
            }
            let mut tx = store.tx();
            save_event_type(&mut tx, &event_type, Seen::ANYTHING);
            Ok(Change::new(tx, event_type.into()).audited("event_type.saved", name))
        };
        let answer = command(store, caller, change).await;
        store.forget_event_type(name);
        answer
    }

    /// Nothing new may name it from now on. What was published or subscribed to before is left as it is.
    pub async fn retire_event_type(&self, caller: &Caller, name: &str) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let name = event_type::check_name(name).map_err(|_| Error::not_found("event type"))?;
        if event_type::is_built_in(name) {
            return Err(Error::invalid(format!("{name} is built in, and cannot be retired")));
        }
        let change = || async {
            let stored = store.load::<EventType>(&event_type_key(name)).await?;
            let Stored { row: mut event_type, seen } = stored.ok_or_else(|| Error::not_found("event type"))?;
            let mut tx = store.tx();
            if event_type.extras.retired_at.is_some() {
                return Ok(Change::new(tx, ()));
            }
            event_type.extras.retired_at = Some(store.now());
            save_event_type(&mut tx, &event_type, seen);
            Ok(Change::new(tx, ()).audited("event_type.retired", name))
        };
        let answer = command(store, caller, change).await;
        store.forget_event_type(name);
        answer.map(drop)
    }

    /// For anyone with a key. A retired type is found too.
    pub async fn get_event_type(&self, caller: &Caller, name: &str) -> Result<EventTypeView> {
        let name = event_type::check_name(name).map_err(|_| Error::not_found("event type"))?;
        let event_type = load_event_type(&self.store, name).await?;
        let visible = event_type.filter(|event_type| caller.may_see_flagged(&event_type.extras.feature_flags));
        visible.map(Into::into).ok_or_else(|| Error::not_found("event type"))
    }

    /// In order of name, for anyone with a key.
    pub async fn list_event_types(
        &self,
        caller: &Caller,
        filter: &EventTypeFilter,
        paging: &Paging,
    ) -> Result<Listing<EventTypeView>> {
        let mut pager = Pager::new(paging)?;
        let types = event_types_after(&self.store, pager.after(), pager.limit + 1).await?;
        let may_have_more = types.len() > pager.limit;
        for event_type in types {
            let is_left_out = event_type.extras.retired_at.is_some() && filter.include_retired != Some(true);
            if is_left_out || !caller.may_see_flagged(&event_type.extras.feature_flags) {
                pager.pass(&event_type.name);
            } else if !pager.offer(&event_type.name.clone(), event_type.into()) {
                return Ok(pager.finish(true));
            }
        }
        Ok(pager.finish(may_have_more))
    }
}

/// The type of this name, even a retired one, or the refusal of a request that names it.
pub async fn registered_type(store: &Store, name: &str) -> Result<EventType> {
    let name = event_type::check_name(name).map_err(|_| unknown_type(name))?;
    Ok(load_event_type(store, name).await?.ok_or_else(|| unknown_type(name))?)
}

/// The same for a request that would make events of it.
pub async fn current_type(store: &Store, name: &str) -> Result<EventType> {
    let event_type = registered_type(store, name).await?;
    match event_type.extras.retired_at {
        Some(_) => Err(retired_type(&event_type.name).into()),
        None => Ok(event_type),
    }
}

/// A name or `prefix.*`. A mistyped one would otherwise select nothing, and look like an answer.
pub fn known_type_pattern(field: &str, text: &str, known: &[TypeSummary]) -> Result<String> {
    let pattern = read_type_pattern(field, text)?;
    if !known.iter().any(|known| event_type::pattern_matches(&pattern, &known.name)) {
        return Err(Error::from(unknown_type(&pattern)).at(field));
    }
    Ok(pattern)
}

pub fn unknown_type(name: &str) -> Invalid {
    let reason = format!("{} is not registered; GET /v1/event-types lists those that are", text::quoted(name));
    Invalid::new("unknown_event_type", reason)
}

fn retired_type(name: &str) -> Invalid {
    Invalid::new("event_type_retired", format!("{name} has been retired, and has no new events"))
}

/// For a subscription or a watch item that is about to name the type.
pub fn check_is_published(event_type: &TypeSummary) -> Result<(), Invalid> {
    if event_type.is_retired {
        return Err(retired_type(&event_type.name));
    }
    if !event_type.has_producer {
        let reason = format!("nothing publishes {} yet, so it would stay silent; leave it out", event_type.name);
        return Err(Invalid::new("event_type_has_no_producer", reason));
    }
    Ok(())
}
