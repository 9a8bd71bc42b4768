//! Copying an application, with its endpoints.

use anyhow::Result;
use reqwest::Method;
use serde_json::{Value, json};

use super::report::{Kind, Outcome, Subject};
use super::server::{if_there, refusal_in};
use super::{Import, either};
use crate::client::commands::text;

impl Import<'_> {
    pub(super) async fn copy_application(&self, theirs: &Value) -> Result<()> {
        let id = text(theirs, "id");
        let name = theirs["uid"].as_str().unwrap_or(id);
        let subject = Subject { kind: Kind::Applications, application: Some(name), id };
        let endpoints = match refusal_in(self.svix.list(&["app", id, "endpoint"], &[]).await)? {
            Ok(endpoints) => endpoints,
            Err(reason) => {
                self.report.not_copied(subject, format!("Svix did not list its endpoints: {reason}"));
                return Ok(());
            }
        };
        let ours = if_there(self.here.get(&["app", id]).await)?;
        if ours.is_none()
            && name != id
            && let Some(other) = if_there(self.here.get(&["app", name]).await)?
        {
            let reason = format!("{} has its uid here; delete that one, or change a uid", text(&other, "id"));
            self.report.not_copied(subject, reason);
            return Ok(());
        }
        if self.report.record(subject, self.save_application(theirs, ours.as_ref()).await)? {
            self.copy_endpoints(Some((id, name)), &["app", id, "endpoint"], endpoints).await?;
            self.list_other_destinations(subject).await?;
        }
        Ok(())
    }

    async fn save_application(&self, theirs: &Value, ours: Option<&Value>) -> Result<Outcome> {
        let mut wanted = fields(theirs);
        let outcome = ours.map_or(Outcome::Created, |ours| self.settle(theirs, ours, wanted != fields(ours)));
        if matches!(outcome, Outcome::Created | Outcome::Updated) && !self.options.dry_run {
            wanted["importedId"] = theirs["id"].clone();
            self.here.send(Method::PUT, &["app", text(theirs, "id")], &wanted).await?;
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
        self.copy_endpoints(None, path, self.svix.list_if_offered(path).await?).await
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
