//! Copying event types, archived ones too.

use std::collections::HashMap;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Import;
use super::report::{Kind, Outcome, Subject};
use crate::client::commands::text;
use crate::client::output;

const WHOLE: &[(&str, &str)] = &[("include_archived", "true"), ("with_content", "true")];

impl Import<'_> {
    pub(super) async fn copy_event_types(&self) -> Result<()> {
        // As text, so that a schema keeps the order of its properties and the digits of its numbers.
        let theirs: Vec<Box<RawValue>> = self.svix.list(&["event-type"], WHOLE).await?;
        let ours: Vec<Value> = self.here.list(&["event-type"], WHOLE).await?;
        let ours = HashMap::<_, _>::from_iter(ours.iter().map(|event_type| (text(event_type, "name"), event_type)));
        let bar = output::progress("Copying {wide_bar} {pos}/{len} event types", Some(theirs.len() as u64));
        let copies = stream::iter(&theirs).then(async |json| {
            let theirs: Value = serde_json::from_str(json.get())?;
            let name = text(&theirs, "name");
            let subject = Subject { kind: Kind::EventTypes, application: None, id: name };
            self.report
                .record(subject, self.copy_event_type(subject, json, &theirs, ours.get(name).copied()).await)
                .map(drop)
        });
        copies.inspect(|_| bar.inc(1)).try_collect().await
    }

    async fn copy_event_type(
        &self,
        subject: Subject<'_>,
        json: &RawValue,
        theirs: &Value,
        ours: Option<&Value>,
    ) -> Result<Outcome> {
        let outcome =
            ours.map_or(Outcome::Created, |ours| self.settle(subject, theirs, ours, fields(theirs) != fields(ours)));
        match outcome {
            Outcome::Unchanged | Outcome::Kept => {}
            _ if self.options.dry_run => self.here.send(Method::POST, &["import", "check-event-type"], &json).await?,
            _ => self.here.send(Method::PUT, &["event-type", subject.id], &json).await?,
        }
        Ok(outcome)
    }
}

fn fields(event_type: &Value) -> Value {
    let flags = match event_type["featureFlags"].as_array() {
        Some(flags) if !flags.is_empty() => flags.clone(),
        _ => Vec::from_iter(event_type["featureFlag"].as_str().map(Value::from)),
    };
    let marks = ["archived", "deprecated"].map(|name| event_type[name] == true);
    json!([event_type["description"], event_type["schemas"], event_type["groupName"], flags, marks])
}
