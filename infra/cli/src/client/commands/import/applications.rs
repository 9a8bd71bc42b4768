//! Copying applications, with their endpoints.

use std::collections::BTreeSet;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};
use watchpost_service::workspaces::OPERATOR;

use super::report::{Kind, Outcome, Subject};
use super::server::refusal_in;
use super::uids::is_imported;
use super::{Import, either, pair_by_id};
use crate::client::commands::text;
use crate::client::failure::Failure;
use crate::client::output;

const AT_ONCE: usize = 8;

/// With the token of another environment, every application here would seem deleted, and its endpoints be paused.
pub fn check_is_the_same_environment(theirs: &[Value], ours: &[Value]) -> Result<()> {
    let imported = BTreeSet::from_iter(ours.iter().filter(|app| is_imported(app)).map(|app| text(app, "id")));
    if imported.is_empty() || theirs.iter().any(|app| imported.contains(text(app, "id"))) {
        return Ok(());
    }
    Err(Failure::usage(
        "Svix has none of the applications that were imported here before; check the token's environment, or delete them first",
    ))
}

fn subject_of(app: &Value) -> Subject<'_> {
    let id = text(app, "id");
    Subject { kind: Kind::Applications, application: Some(app["uid"].as_str().unwrap_or(id)), id }
}

impl Import<'_> {
    pub(super) async fn copy_applications(&self, theirs: &[Value], ours: &[Value]) -> Result<()> {
        let mut obstacles = self.free_uids(&["app"], theirs, ours).await?;
        let reserved = theirs.iter().filter(|app| app["uid"] == OPERATOR);
        obstacles.extend(
            reserved.map(|app| (text(app, "id").to_owned(), "its uid is reserved here; give it another".to_owned())),
        );
        let (pairs, ours) = pair_by_id(theirs, ours);
        for deleted in ours.into_values().filter(|app| is_imported(app)) {
            let Subject { id, application, .. } = subject_of(deleted);
            self.copy_endpoints(application.map(|name| (id, name)), &["app", id, "endpoint"], &[]).await?;
        }
        let bar = output::progress("Copying {wide_bar} {pos}/{len} applications, {eta}", Some(pairs.len() as u64));
        let copies = stream::iter(pairs).map(async |(theirs, ours)| match obstacles.get(text(theirs, "id")) {
            Some(reason) => {
                self.report.not_copied(subject_of(theirs), reason.clone());
                Ok(())
            }
            None => self.copy_application(theirs, ours).await,
        });
        copies.buffer_unordered(AT_ONCE).inspect(|_| bar.inc(1)).try_collect().await
    }

    async fn copy_application(&self, theirs: &Value, ours: Option<&Value>) -> Result<()> {
        let subject @ Subject { id, application, .. } = subject_of(theirs);
        let all = &["app", id, "endpoint"];
        match refusal_in(self.svix.list(all, &[]).await)? {
            Err(reason) => self.report.not_copied(subject, format!("Svix did not list its endpoints: {reason}")),
            Ok(endpoints) => {
                if self.report.record(subject, self.save_application(subject, theirs, ours).await)? {
                    self.copy_endpoints(application.map(|name| (id, name)), all, &endpoints).await?;
                    self.list_other_destinations(subject).await?;
                }
            }
        }
        Ok(())
    }

    async fn save_application(&self, subject: Subject<'_>, theirs: &Value, ours: Option<&Value>) -> Result<Outcome> {
        let mut wanted = fields(theirs);
        let outcome = ours.map_or(Outcome::Created, |ours| self.settle(subject, theirs, ours, wanted != fields(ours)));
        wanted["importedId"] = subject.id.into();
        match outcome {
            _ if self.options.dry_run => {}
            Outcome::Created => self.create(&["app"], &wanted).await?,
            Outcome::Updated => self.here.send(Method::PUT, &["app", subject.id], &wanted).await?,
            Outcome::Unchanged | Outcome::Kept => {}
        }
        Ok(outcome)
    }

    /// The cloud's queues, pollers and other sinks, which its list of endpoints leaves out.
    async fn list_other_destinations(&self, app: Subject<'_>) -> Result<()> {
        let destinations = self.svix.list_if_offered(&["app", app.id, "destination"]).await?;
        for destination in &destinations {
            let subject = Subject { kind: Kind::Endpoints, id: text(destination, "id"), ..app };
            self.report.not_copied(subject, format!("its type is {}, not a webhook", text(destination, "type")));
        }
        Ok(())
    }

    pub(super) async fn copy_operational_endpoints(&self) -> Result<()> {
        let path = &["operational-webhook", "endpoint"];
        self.copy_endpoints(None, path, &self.svix.list_if_offered(path).await?).await
    }
}

fn fields(app: &Value) -> Value {
    json!({
        "name": app["name"],
        "uid": app["uid"],
        "throttleRate": either(app, "throttleRate", "rateLimit"),
        "metadata": app["metadata"].as_object().cloned().unwrap_or_default(),
    })
}
