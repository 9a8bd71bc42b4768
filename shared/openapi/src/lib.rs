//! The `webhooks` of an OpenAPI document, as event types.

mod document;
mod envelope;
mod examples;
mod schema;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use watchpost_domain::event_type::{Audience, RESERVED_PREFIX, is_built_in};
use watchpost_domain::matching::SubjectField;
use watchpost_domain::text::{MAX_DESCRIPTION_CHARACTERS, abridged, quoted};
use watchpost_service::events::{CompiledSchema, EventTypeInput, MAX_EXAMPLE_BYTES, MAX_EXAMPLES, MAX_SCHEMA_BYTES};

pub use self::document::Document;
use self::document::{Node, entries, has_rounded_number, items};
use self::envelope::Envelope;
use self::schema::{Annotations, bundle};

const EXTENSION: &str = "x-watchpost";

pub struct Options {
    /// Takes each body as an event's data, even if it has a `type` and a `data` of its own.
    pub whole_body: bool,
    pub skip_bad_examples: bool,
    /// For Svix's API, where the names of our built-in types are free.
    pub takes_built_in_names: bool,
}

/// What only Svix's API has a place for.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct SvixExtensions {
    pub deprecated: bool,
    #[serde(rename = "x-svix-feature-flag")]
    pub feature_flag: Option<String>,
    #[serde(rename = "x-svix-feature-flags")]
    pub feature_flags: Option<Vec<String>>,
    #[serde(rename = "x-svix-group-name")]
    pub group_name: Option<String>,
}

/// What OpenAPI has no words for.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Extension {
    name: Option<String>,
    audience: Option<Audience>,
    has_producer: Option<bool>,
    subject_fields: Option<Vec<SubjectField>>,
}

#[derive(Default)]
pub struct Webhooks {
    pub event_types: BTreeMap<String, EventTypeInput>,
    /// By type. They are read only when asked for, so that a slip in them stops nothing else.
    operations: BTreeMap<String, Node>,
    /// Where the types differ from the document.
    pub notes: Vec<String>,
    /// With any of these, nothing may be applied.
    pub faults: Vec<String>,
}

impl Webhooks {
    pub fn svix_extensions(&self, event_type: &str) -> Result<SvixExtensions, String> {
        let operation = self.operations.get(event_type).map(SvixExtensions::deserialize);
        Ok(operation.transpose().map_err(|error| format!("{event_type}: {error}"))?.unwrap_or_default())
    }
}

pub fn read(document: &Document, options: &Options) -> Result<Webhooks, String> {
    let webhooks = ["webhooks", "x-webhooks"].map(|name| &document.0[name]);
    // Some write `x-webhooks` as a list of such objects.
    let objects = webhooks.into_iter().flat_map(|node| items(node).chain([node]));
    let mut reader = Reader { document, options, read: Webhooks::default(), envelopes: 0, unsent: BTreeSet::new() };
    let mut found = 0;
    for (key, path_item) in objects.flat_map(entries) {
        found += 1;
        if let Err(why) = reader.add_webhook(key, path_item) {
            reader.read.faults.push(format!("the webhook {}: {why}", quoted(key)));
        }
    }
    if found == 0 {
        return Err("it has no `webhooks` or `x-webhooks`; `paths` and `callbacks` are not read".to_owned());
    }
    Ok(reader.finish())
}

struct Reader<'a> {
    document: &'a Document,
    options: &'a Options,
    read: Webhooks,
    envelopes: usize,
    /// The envelopes' foreign fields.
    unsent: BTreeSet<&'a str>,
}

/// What one type is made from.
struct Payload<'a> {
    operation: &'a Node,
    body: Option<&'a Node>,
    envelope: Option<Envelope<'a>>,
    /// Of the whole body.
    examples: Vec<(&'a str, &'a Node)>,
    description: Option<&'a str>,
}

impl<'a> Payload<'a> {
    fn data_schemas(&self) -> Vec<&'a Node> {
        self.envelope.as_ref().map_or(Vec::from_iter(self.body), |envelope| envelope.data.clone())
    }
}

impl<'a> Reader<'a> {
    fn add_webhook(&mut self, key: &str, path_item: &'a Node) -> Result<(), String> {
        let document = self.document;
        let path_item = document.follow(path_item)?;
        let operation = ["post", "put", "patch", "get", "delete"].iter().find_map(|method| path_item.get(method));
        let operation = document.follow(operation.ok_or("it has no `post`")?)?;
        let extension = operation.get(EXTENSION).or(path_item.get(EXTENSION)).map(Extension::deserialize);
        let extension = extension.transpose().map_err(|error| format!("{EXTENSION}: {error}"))?.unwrap_or_default();
        let request = document.follow(&operation["requestBody"])?;
        let media = json_media(request, operation)?;
        let body = media.and_then(|media| media.get("schema"));
        let examples = media.map_or(Ok(Vec::new()), |media| examples::of_media(document, media))?;
        let description = [operation, path_item, request].into_iter().find_map(prose);

        let variants = self.variants(body)?;
        if !variants.is_empty() {
            return variants.into_iter().try_for_each(|(body, envelope)| {
                let name = envelope.types[0];
                let examples = examples.iter().copied().filter(|(_, example)| example["type"] == name).collect();
                let description = prose(document.follow(body)?).or(description);
                self.add_type(
                    name,
                    &extension,
                    &Payload { operation, body: Some(body), envelope: Some(envelope), examples, description },
                )
            });
        }
        let envelope = body.map(|body| self.envelope(body)).transpose()?.flatten();
        let name = extension.name.as_deref().or(envelope.as_ref().and_then(|it| it.type_for(key))).unwrap_or(key);
        self.add_type(name, &extension, &Payload { operation, body, envelope, examples, description })
    }

    fn envelope(&self, body: &'a Node) -> Result<Option<Envelope<'a>>, String> {
        if self.options.whole_body { Ok(None) } else { Envelope::of(self.document, body) }
    }

    /// For one webhook that stands for many types: its body is a choice of envelopes, each with one `type`.
    fn variants(&self, body: Option<&'a Node>) -> Result<Vec<(&'a Node, Envelope<'a>)>, String> {
        let mut variants = Vec::new();
        for alternative in self.document.parts(body.as_slice())?.alternatives() {
            match self.envelope(alternative)? {
                Some(envelope) if envelope.types.len() == 1 => variants.push((alternative, envelope)),
                _ => return Ok(Vec::new()),
            }
        }
        Ok(variants)
    }

    fn add_type(&mut self, given_name: &str, extension: &Extension, payload: &Payload<'a>) -> Result<(), String> {
        let name = type_name(given_name);
        if !self.options.takes_built_in_names && (is_built_in(&name) || name.starts_with(RESERVED_PREFIX)) {
            self.read.notes.push(format!("{name} is left out, since Watchpost has a type of its own by that name"));
            return Ok(());
        }
        if self.read.event_types.contains_key(&name) {
            return Err(format!("an earlier one is named {name} too; rename one with `{EXTENSION}: {{name: …}}`"));
        }
        if name != given_name {
            self.read.notes.push(format!("{} is named {name}", quoted(given_name)));
        }
        if let Some(envelope) = &payload.envelope {
            self.envelopes += 1;
            self.unsent.extend(&envelope.foreign_fields);
        }
        let schema = self.schema(&name, &payload.data_schemas())?;
        let description = payload.description.or(self.document.parts(payload.body.as_slice())?.description());
        let mut event_type = EventTypeInput {
            audience: extension.audience.unwrap_or(Audience::Workspace),
            has_producer: extension.has_producer,
            description: description.map(|text| abridged(text.trim(), MAX_DESCRIPTION_CHARACTERS)),
            schema,
            examples: None,
            subject_fields: extension.subject_fields.clone(),
        };
        let checked =
            if self.options.takes_built_in_names { event_type.check_fields() } else { event_type.check(&name) };
        checked.map_err(|why| why.to_string())?;
        let examples = self.examples(&name, payload, event_type.schema.as_ref())?;
        event_type.examples = Some(examples).filter(|examples| !examples.is_empty());
        self.read.operations.insert(name.clone(), payload.operation.clone());
        self.read.event_types.insert(name, event_type);
        Ok(())
    }

    fn schema(&mut self, name: &str, schemas: &[&Node]) -> Result<Option<Value>, String> {
        if schemas.is_empty() {
            return Ok(None);
        }
        let schema = bundle(self.document, schemas, Annotations::Kept)?;
        if schema.to_string().len() <= MAX_SCHEMA_BYTES {
            return Ok(Some(schema));
        }
        self.read.notes.push(format!("{name}: its schema is over 128 KiB, so its fields' descriptions are left out"));
        bundle(self.document, schemas, Annotations::Dropped).map(Some)
    }

    /// As many as a type takes.
    fn examples(
        &mut self,
        name: &str,
        payload: &Payload<'a>,
        schema: Option<&Value>,
    ) -> Result<Vec<Box<RawValue>>, String> {
        let schema =
            schema.map(|json| CompiledSchema::of(&json.to_string())).transpose().map_err(|why| why.to_string())?;
        let check = |json: &RawValue| schema.as_ref().map_or(Ok(()), |schema| schema.check("data", json.get()));
        let to_json = |node: &Node| to_raw_value(node).expect("its names are all text");
        let given = self.given_examples(payload)?;
        let composed = if given.is_empty() { examples::composed(self.document, &payload.data_schemas()) } else { None };
        if given.iter().map(|(_, data)| data).chain(&composed).any(has_rounded_number) {
            self.read.notes.push(format!("{name}: a number beyond 64 bits in its examples is rounded to 17 digits"));
        }
        let mut kept = Vec::<Box<RawValue>>::new();
        let mut room = MAX_EXAMPLE_BYTES;
        for (label, json) in given.iter().map(|(label, data)| (quoted(label), to_json(data))) {
            match check(&json) {
                Err(why) if self.options.skip_bad_examples => {
                    self.read.notes.push(format!("{name}: the example {label} is left out: {why}"));
                }
                Err(why) => self.read.faults.push(format!(
                    "{name}: the example {label} does not satisfy the schema: {why}; correct it, or give --skip-bad-examples"
                )),
                Ok(()) if kept.iter().any(|earlier| earlier.get() == json.get()) => {}
                Ok(()) if kept.len() == MAX_EXAMPLES || json.get().len() > room => {
                    self.read.notes.push(format!("{name}: the example {label} is left out, for lack of room"));
                }
                Ok(()) => {
                    room -= json.get().len();
                    kept.push(json);
                }
            }
        }
        kept.extend(composed.as_ref().map(to_json).filter(|json| json.get().len() <= room && check(json).is_ok()));
        Ok(kept)
    }

    /// Each as an event's `data`. Those of the request come before those of its schema, which others may share.
    fn given_examples(&self, payload: &Payload<'a>) -> Result<Vec<(&'a str, Node)>, String> {
        let of_schemas = |schemas: &[&'a Node]| -> Result<Vec<_>, String> {
            Ok(self.document.parts(schemas)?.examples().map(|example| ("in its schema", example)).collect())
        };
        let mut bodies = payload.examples.clone();
        if bodies.is_empty() {
            bodies = of_schemas(payload.body.as_slice())?;
        }
        if bodies.is_empty() {
            let of_data = of_schemas(&payload.data_schemas())?;
            return Ok(of_data.into_iter().map(|(label, data)| (label, unquoted(data))).collect());
        }
        let data_of = |body: Node| if payload.envelope.is_some() { body["data"].clone() } else { body };
        Ok(bodies.into_iter().map(|(label, body)| (label, data_of(unquoted(body)))).collect())
    }

    fn finish(mut self) -> Webhooks {
        if self.envelopes > 0 {
            let all = self.read.event_types.len();
            let note = format!(
                "{} of {all} bodies have a `type` and a `data`, and only their `data` is taken",
                self.envelopes
            );
            self.read.notes.push(note);
        }
        if !self.unsent.is_empty() {
            let fields = Vec::from_iter(self.unsent).join(", ");
            self.read
                .notes
                .push(format!("Watchpost sends no {fields} beside `data`; --whole-body keeps them, inside it"));
        }
        self.read
    }
}

/// What has the body's `schema` and examples, if there is a body.
fn json_media<'a>(request: &'a Node, operation: &'a Node) -> Result<Option<&'a Node>, String> {
    let content: Vec<_> = entries(&request["content"]).collect();
    let is_json = |media_type: &str| media_type.to_lowercase().contains("json") || media_type == "*/*";
    match (content.iter().find(|(media_type, _)| is_json(media_type)), content.first()) {
        (Some((_, media)), _) => Ok(Some(media)),
        (None, Some((other, _))) => Err(format!("its body is {}, and Watchpost sends JSON", quoted(other))),
        // As Swagger 2.0 has it.
        (None, None) => Ok(items(&operation["parameters"]).find(|parameter| parameter["in"] == "body")),
    }
}

fn prose(node: &Node) -> Option<&str> {
    ["description", "summary"].iter().filter_map(|name| node[name].as_str()).find(|text| !text.trim().is_empty())
}

/// `orders/create` is `orders.create`, and `Order Paid` is `Order_Paid`.
fn type_name(given: &str) -> String {
    let dotted = given.trim().trim_matches('/').replace(['/', ':'], ".");
    Vec::from_iter(dotted.split_whitespace()).join("_")
}

/// Generators that take examples from code comments write an object as a string of JSON.
fn unquoted(example: &Node) -> Node {
    let json = example.as_str().filter(|text| text.trim_start().starts_with(['{', '[']));
    json.and_then(|json| serde_json::from_str(json).ok()).map_or_else(|| example.clone(), |Document(node)| node)
}
