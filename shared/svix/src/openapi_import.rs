//! Event types from the `webhooks` of an OpenAPI document.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use utoipa::ToSchema;
use watchpost_domain::access::Scope;
use watchpost_domain::limits::MAX_REQUEST_BYTES;
use watchpost_openapi::{Document, Options, Webhooks};
use watchpost_service::events::EventTypeInput;
use watchpost_service::svix::EventTypeFields;
use watchpost_service::{Error, Result, compute};

use crate::call::{Answer, Call, ok};

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportIn {
    #[schema(value_type = Option<Object>)]
    spec: Option<Box<RawValue>>,
    /// YAML or JSON.
    spec_raw: Option<String>,
    dry_run: Option<bool>,
    /// Archives the types that the document does not have.
    replace_all: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ReadType {
    name: String,
    description: String,
    schemas: Option<BTreeMap<String, Box<RawValue>>>,
    deprecated: bool,
    feature_flags: Option<Vec<String>>,
    group_name: Option<String>,
}

impl ReadType {
    fn of(name: &str, event_type: &EventTypeInput, webhooks: &Webhooks) -> Result<Self, String> {
        let extensions = webhooks.svix_extensions(name)?;
        let mut schema = event_type.schema.clone();
        if let Some(examples) = &event_type.examples
            && let Value::Object(fields) = schema.get_or_insert(json!({}))
        {
            fields.insert("examples".into(), json!(examples));
        }
        let schema = schema.map(|schema| to_raw_value(&schema)).transpose().map_err(|error| error.to_string())?;
        Ok(Self {
            name: name.to_owned(),
            description: event_type.description.clone().unwrap_or_default(),
            schemas: schema.map(|schema| [("1".to_owned(), schema)].into()),
            deprecated: extensions.deprecated,
            feature_flags: extensions.feature_flags.or(extensions.feature_flag.map(|flag| vec![flag])),
            group_name: extensions.group_name,
        })
    }

    fn fields(&self) -> (String, EventTypeFields) {
        let fields = EventTypeFields {
            description: Some(Some(self.description.clone())),
            schemas: Some(self.schemas.clone()),
            deprecated: Some(Some(self.deprecated)),
            feature_flags: Some(self.feature_flags.clone()),
            group_name: Some(self.group_name.clone()),
            ..EventTypeFields::default()
        };
        (self.name.clone(), fields)
    }
}

fn read(text: &str) -> Result<Vec<ReadType>, String> {
    let text = text.trim_start_matches('\u{feff}');
    let document = serde_json::from_str(text).or_else(|_| Document::of_yaml(text))?;
    // A `svix` endpoint gets the payload and no envelope.
    let options = Options { whole_body: true, skip_bad_examples: true, takes_built_in_names: true };
    let webhooks = watchpost_openapi::read(&document, &options)?;
    if !webhooks.faults.is_empty() {
        return Err(webhooks.faults.join("; "));
    }
    webhooks.event_types.iter().map(|(name, event_type)| ReadType::of(name, event_type, &webhooks)).collect()
}

pub async fn import(call: Call) -> Answer {
    call.caller.operator(Scope::Admin)?;
    let input: ImportIn = call.json_of_up_to(MAX_REQUEST_BYTES).await?;
    let (field, text) = match (input.spec, input.spec_raw) {
        (Some(json), None) => ("spec", json.get().to_owned()),
        (None, Some(text)) => ("specRaw", text),
        _ => return Err(Error::invalid_field("spec", "give either this or specRaw").into()),
    };
    let types = compute(text.len(), move || read(&text)).await.map_err(|why| Error::invalid_field(field, why))?;
    let fields: Vec<_> = types.iter().map(ReadType::fields).collect();
    let dry_run = input.dry_run == Some(true);
    call.service.import_svix_event_types(&call.caller, &fields, input.replace_all == Some(true), dry_run).await?;
    let names = Vec::from_iter(types.iter().map(|event_type| &event_type.name));
    ok(json!({"data": {"modified": names, "to_modify": dry_run.then_some(&types)}}))
}
