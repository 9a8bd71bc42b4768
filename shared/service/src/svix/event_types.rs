//! Event types as Svix's API has them: the operator's own workspace types. Archiving one retires it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::event_type::Audience;
use watchpost_domain::extras::Extras;
use watchpost_domain::json::{minified, present};
use watchpost_domain::svix::{check_name, check_text};
use watchpost_domain::time::Timestamp;
use watchpost_store::records::event_type::{EventType, Schema, event_type_key, remove_event_type, save_event_type};
use watchpost_store::{PAGE, Range, Seen, Store, Stored, keys};

use super::page::{Order, Page, PageFiller, PageQuery};
use super::{Edit, Saved, unless_empty};
use crate::command::{Change, command};
use crate::events::CompiledSchema;
use crate::{Caller, Error, Result, Service};

/// With a copy of the last schema and of the examples, they must fit in one row.
const MAX_SCHEMAS_BYTES: usize = 112 * 1024;
const MAX_FEATURE_FLAGS: usize = 20;
/// Its `examples` are the ones that are sent.
const FIRST_VERSION: &str = "1";

type Schemas = BTreeMap<String, Box<RawValue>>;

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct EventTypeFields {
    /// Only `POST` reads it.
    pub name: Option<String>,
    #[serde(deserialize_with = "present")]
    pub description: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    pub archived: Option<Option<bool>>,
    #[serde(deserialize_with = "present")]
    pub deprecated: Option<Option<bool>>,
    /// By version.
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Object>)]
    pub schemas: Option<Option<Schemas>>,
    #[serde(deserialize_with = "present")]
    pub feature_flag: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    pub feature_flags: Option<Option<Vec<String>>>,
    #[serde(deserialize_with = "present")]
    pub group_name: Option<Option<String>>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct EventTypeOut {
    name: String,
    description: String,
    archived: bool,
    deprecated: bool,
    #[schema(value_type = Option<Object>)]
    schemas: Option<Box<RawValue>>,
    feature_flag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    feature_flags: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    group_name: Option<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

pub struct EventTypeFilter {
    pub include_archived: bool,
    pub with_content: bool,
}

impl EventTypeOut {
    fn of(event_type: &EventType, with_content: bool) -> Self {
        let extras = &event_type.extras;
        // The native API keeps no times.
        let created_at = extras.created_at.unwrap_or_default();
        Self {
            name: event_type.name.clone(),
            description: event_type.description.clone().unwrap_or_default(),
            archived: extras.retired_at.is_some(),
            deprecated: extras.deprecated,
            schemas: if with_content { schemas_of(event_type) } else { None },
            feature_flag: extras.feature_flags.first().cloned(),
            feature_flags: unless_empty(&extras.feature_flags),
            group_name: extras.group_name.clone(),
            created_at,
            updated_at: extras.updated_at.unwrap_or(created_at),
        }
    }
}

/// A native type's schema and examples are shown as its first version.
fn schemas_of(event_type: &EventType) -> Option<Box<RawValue>> {
    if let Some(json) = &event_type.extras.schemas {
        return RawValue::from_string(json.clone()).ok();
    }
    let schema = event_type.schema.as_ref().and_then(|schema| serde_json::from_str(&schema.json).ok());
    let mut schema: Map<String, Value> = schema.unwrap_or_default();
    let examples: Vec<Value> = event_type.extras.examples.iter().filter_map(|json| json.parse().ok()).collect();
    schema.extend(unless_empty(&examples).map(|examples| ("examples".to_owned(), examples.into())));
    if schema.is_empty() { None } else { to_raw_value(&BTreeMap::from([(FIRST_VERSION, schema)])).ok() }
}

/// The native API and the dashboard get the last version as the type's schema.
fn set_schemas(event_type: &mut EventType, schemas: Option<&Schemas>, revision: u64) -> Result<()> {
    #[derive(Deserialize)]
    struct WithExamples {
        examples: Vec<Box<RawValue>>,
    }

    let json = schemas.map(|schemas| minified(&serde_json::to_string(schemas).unwrap_or_default()));
    if json.as_ref().is_some_and(|json| json.len() > MAX_SCHEMAS_BYTES) {
        return Err(Error::invalid_field("schemas", "give at most 112 KiB in all"));
    }
    for schema in schemas.into_iter().flat_map(Schemas::values) {
        CompiledSchema::of(&minified(schema.get())).map_err(|invalid| invalid.at("schemas"))?;
    }
    let last = schemas.into_iter().flatten().max_by_key(|(version, _)| (version.len(), *version));
    let first =
        schemas.and_then(|schemas| serde_json::from_str::<WithExamples>(schemas.get(FIRST_VERSION)?.get()).ok());
    event_type.schema = last.map(|(_, schema)| Schema { json: minified(schema.get()), revision });
    event_type.extras.examples = first.iter().flat_map(|it| &it.examples).map(|json| minified(json.get())).collect();
    event_type.extras.schemas = json;
    Ok(())
}

impl EventTypeFields {
    fn apply(&self, store: &Store, edit: Edit, event_type: &mut EventType) -> Result<()> {
        let now = store.now();
        if let Some(description) = edit.required("description", &self.description)? {
            event_type.description = Some(check_text("description", description)?.to_owned());
        }
        if let Some(schemas) = edit.of(&self.schemas) {
            set_schemas(event_type, schemas, store.random().number())?;
        }
        let extras = &mut event_type.extras;
        if let Some(archived) = edit.of(&self.archived) {
            extras.retired_at = (archived == Some(&true)).then(|| extras.retired_at.unwrap_or(now));
        }
        if let Some(deprecated) = edit.of(&self.deprecated) {
            extras.deprecated = deprecated == Some(&true);
        }
        let single = self.feature_flag.clone().map(|flag| flag.map(|flag| vec![flag]));
        if let Some(flags) = edit.of_either(&self.feature_flags, &single) {
            extras.feature_flags = read_feature_flags(flags.map_or(&[], Vec::as_slice), MAX_FEATURE_FLAGS)?;
        }
        if let Some(group) = edit.of(&self.group_name) {
            extras.group_name = group.map(|name| check_name("groupName", name).map(str::to_owned)).transpose()?;
        }
        extras.created_at.get_or_insert(now);
        extras.updated_at = Some(now);
        Ok(())
    }
}

pub(crate) fn read_feature_flags(flags: &[String], most: usize) -> Result<Vec<String>> {
    if flags.len() > most {
        return Err(Error::invalid_field("featureFlags", format!("give at most {most}")));
    }
    flags.iter().map(|flag| Ok(check_name("featureFlags", flag)?.to_owned())).collect()
}

fn new_type(name: &str) -> EventType {
    EventType {
        name: name.to_owned(),
        audience: Audience::Workspace,
        has_producer: true,
        description: None,
        schema: None,
        subject_fields: Vec::new(),
        extras: Extras::default(),
    }
}

fn is_shown(event_type: &EventType, caller: &Caller) -> bool {
    event_type.audience == Audience::Workspace && caller.may_see_flagged(&event_type.extras.feature_flags)
}

/// The operator's own by this name, even if a built-in type has it too.
pub(super) async fn stored_type(store: &Store, name: &str) -> Result<Option<Stored<EventType>>> {
    let Ok(name) = check_name("name", name) else { return Ok(None) };
    Ok(store.load(&event_type_key(name)).await?)
}

async fn shown_type(store: &Store, caller: &Caller, name: &str) -> Result<Stored<EventType>> {
    stored_type(store, name).await?.filter(|it| is_shown(it, caller)).ok_or_else(|| Error::not_found("event type"))
}

impl Service {
    /// It also brings an archived type back, with the new fields.
    pub async fn create_svix_event_type(&self, caller: &Caller, fields: &EventTypeFields) -> Result<EventTypeOut> {
        caller.operator(Scope::Admin)?;
        let name = fields.name.as_deref().ok_or_else(|| Error::invalid_field("name", "it is required"))?;
        let check = |before: Option<&EventType>| match before {
            Some(before) if before.extras.retired_at.is_none() => {
                Err(Error::conflict("event_type_exists", format!("there is an event type {name} already")))
            }
            _ => Ok(()),
        };
        Ok(self.save_svix_event_type(caller, name, fields, Edit::Replace, check).await?.value)
    }

    pub async fn edit_svix_event_type(
        &self,
        caller: &Caller,
        name: &str,
        fields: &EventTypeFields,
        edit: Edit,
    ) -> Result<Saved<EventTypeOut>> {
        caller.operator(Scope::Admin)?;
        let check = |before: Option<&EventType>| match before {
            None if edit == Edit::Merge => Err(Error::not_found("event type")),
            _ => Ok(()),
        };
        self.save_svix_event_type(caller, name, fields, edit, check).await
    }

    /// `check` is given what is stored by that name.
    async fn save_svix_event_type(
        &self,
        caller: &Caller,
        name: &str,
        fields: &EventTypeFields,
        edit: Edit,
        check: impl Fn(Option<&EventType>) -> Result<()>,
    ) -> Result<Saved<EventTypeOut>> {
        let store = &self.store;
        let change = || async {
            let before = stored_type(store, check_name("name", name)?).await?;
            let mut after = before.as_deref().cloned().unwrap_or_else(|| new_type(name));
            fields.apply(store, edit, &mut after)?;
            check(before.as_deref())?;
            if after.audience == Audience::Feed {
                return Err(Error::conflict("event_type_exists", format!("{name} is a feed type of the native API")));
            }
            let mut tx = store.tx();
            save_event_type(&mut tx, &after, before.as_ref().map_or(Seen::ABSENT, |before| before.seen));
            let saved = Saved { value: EventTypeOut::of(&after, true), is_new: before.is_none() };
            Ok(Change::new(tx, saved).audited("event_type.saved", name))
        };
        let answer = command(store, caller, change).await;
        store.forget_event_type(name);
        Ok(answer?.value)
    }

    /// All are checked before any is saved. Each is saved on its own, so a repeat of the request finishes it.
    pub async fn import_svix_event_types(
        &self,
        caller: &Caller,
        types: &[(String, EventTypeFields)],
        archives_the_rest: bool,
        is_dry_run: bool,
    ) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let caller = &Caller { idempotency: None, ..caller.clone() };
        for (name, fields) in types {
            let mut trial = new_type(check_name(name, name)?);
            fields.apply(&self.store, Edit::Replace, &mut trial).map_err(|error| error.at(name))?;
        }
        if is_dry_run {
            return Ok(());
        }
        for (name, fields) in types {
            self.edit_svix_event_type(caller, name, fields, Edit::Replace).await?;
        }
        if archives_the_rest {
            let named: BTreeSet<_> = types.iter().map(|(name, _)| name).collect();
            let mut scan = self.store.scan(vec![keys::EVENT_TYPES.into()], Range::all(), PAGE);
            while let Some((name, event_type)) = scan.next_row::<EventType>().await? {
                if !named.contains(&name) && is_shown(&event_type, caller) && event_type.extras.retired_at.is_none() {
                    self.delete_svix_event_type(caller, &name, false).await?;
                }
            }
        }
        Ok(())
    }

    /// Endpoints keep it either way.
    pub async fn delete_svix_event_type(&self, caller: &Caller, name: &str, expunge: bool) -> Result<()> {
        caller.operator(Scope::Admin)?;
        let store = &self.store;
        let change = || async {
            let mut event_type = shown_type(store, caller, name).await?;
            let mut tx = store.tx();
            if expunge {
                remove_event_type(&mut tx, &event_type);
            } else {
                event_type.row.extras.retired_at.get_or_insert(store.now());
                event_type.row.extras.updated_at = Some(store.now());
                save_event_type(&mut tx, &event_type, event_type.seen);
            }
            Ok(Change::new(tx, ()).audited("event_type.retired", name))
        };
        let answer = command(store, caller, change).await;
        store.forget_event_type(name);
        answer.map(drop)
    }

    pub async fn get_svix_event_type(&self, caller: &Caller, name: &str) -> Result<EventTypeOut> {
        Ok(EventTypeOut::of(&shown_type(&self.store, caller, name).await?.row, true))
    }

    pub async fn list_svix_event_types(
        &self,
        caller: &Caller,
        filter: &EventTypeFilter,
        query: &PageQuery,
    ) -> Result<Page<EventTypeOut>> {
        let mut page = PageFiller::ordered(query, Order::Ascending)?;
        let start = page.start.as_deref().map(|name| check_name("iterator", name)).transpose()?;
        let mut scan = self.store.scan(vec![keys::EVENT_TYPES.into()], page.rest_of(Range::all(), start), page.limit);
        while let Some((name, event_type)) = scan.next_row::<EventType>().await? {
            let is_wanted = filter.include_archived || event_type.extras.retired_at.is_none();
            if is_wanted
                && is_shown(&event_type, caller)
                && !page.offer(name, EventTypeOut::of(&event_type, filter.with_content))
            {
                return Ok(page.finish(false));
            }
        }
        Ok(page.finish(true))
    }
}
