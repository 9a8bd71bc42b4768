//! Copying endpoints, with their secrets and headers.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};

use super::losses::{as_parts, storable};
use super::parts::{LOSS, Note, Parts, SECRET};
use super::report::{Kind, Outcome, Subject};
use super::server::if_there;
use super::uids::is_imported;
use super::{Import, pair_by_id};
use crate::client::commands::text;

/// For each application. Creations in one application take turns, so more would gain little.
const AT_ONCE: usize = 2;
const GONE: &str = "It has been deleted in Svix.";

impl Import<'_> {
    /// `app` is the application's id and name, unless they are the operational webhooks' endpoints.
    pub(super) async fn copy_endpoints(&self, app: Option<(&str, &str)>, all: &[&str], theirs: &[Value]) -> Result<()> {
        let ours: Vec<Value> = if_there(self.here.list(all, &[]).await)?.unwrap_or_default();
        let obstacles = self.free_uids(all, theirs, &ours).await?;
        let (pairs, ours) = pair_by_id(theirs, &ours);
        let subject = |id| Subject { kind: Kind::Endpoints, application: app.map(|(_, name)| name), id };
        for (id, endpoint) in ours.iter().filter(|(_, endpoint)| is_imported(endpoint)) {
            if self.is_gone_from_svix(&[all, &[*id]].concat()).await? {
                self.report.record(subject(id), self.pause_deleted(all, subject(id), endpoint).await)?;
            }
        }
        if let Some((id, _)) = app.filter(|_| pairs.iter().any(|(_, ours)| ours.is_none()) && !self.options.dry_run) {
            self.make_room(id, pairs.len() + ours.len()).await?;
        }
        // Svix lists the newest first, and ours are listed in the order of their creation.
        let copies = stream::iter(pairs.into_iter().rev()).map(async |(theirs, ours)| {
            let subject = subject(text(theirs, "id"));
            if let Some(reason) = obstacles.get(subject.id).filter(|_| ours.is_none()) {
                self.report.not_copied(subject, reason.clone());
                return Ok(());
            }
            self.report.record(subject, self.copy_endpoint(all, subject, theirs, ours).await).map(drop)
        });
        copies.buffered(AT_ONCE).try_collect().await
    }

    /// Svix has no plans, and none of its endpoints is to be left behind for the default one's limit.
    async fn make_room(&self, app: &str, endpoints: usize) -> Result<()> {
        let path = ["admin", "workspaces", app];
        let limit = self.session.api.get(&path).await?["plan"]["endpoint_limit"].as_u64();
        if limit.is_some_and(|limit| limit < endpoints as u64) {
            self.session.api.patch(&path, &json!({"plan": {"endpoint_limit": 2 * endpoints}})).await?;
        }
        Ok(())
    }

    /// Its owner wants nothing more sent there. Deleting it is left to a person, since that cannot be undone.
    async fn pause_deleted(&self, all: &[&str], subject: Subject<'_>, ours: &Value) -> Result<Outcome> {
        self.report.paused(subject, GONE.to_owned());
        if ours["pausedReason"] == GONE {
            return Ok(Outcome::Unchanged);
        }
        if !self.options.dry_run {
            let pause = json!({"disabled": true, "pausedReason": GONE});
            self.here.send(Method::PATCH, &[all, &[subject.id]].concat(), &pause).await?;
        }
        Ok(Outcome::Updated)
    }

    async fn copy_endpoint(
        &self,
        all: &[&str],
        subject: Subject<'_>,
        theirs: &Value,
        listed: Option<&Value>,
    ) -> Result<Outcome> {
        let path = &[all, &[subject.id]].concat();
        let whole = Parts::read(&self.svix, path, theirs).await?;
        let ours = match listed {
            Some(listed) => Some(Parts::read(&self.here, path, listed).await?),
            None => None,
        };
        let theirs = storable(&whole, ours.as_ref());
        let (ours, listed) = (ours.unwrap_or_default(), listed.unwrap_or(&Value::Null));

        let mut note = Note::of(listed);
        let mut noted_losses = note.split_off_losses();
        let mut merged = ours.clone();
        let paused_reason = text(listed, "pausedReason");
        // A pause that an import made is no change of ours.
        if !paused_reason.is_empty() {
            merged.set("disabled", theirs.get("disabled").clone());
        }
        let conflicts = merged.merge(&theirs, &mut note, self.options.overwrite);
        // One that someone has accepted, by enabling the endpoint, does not pause it again.
        let mut losses = as_parts(noted_losses.losses().filter(|sentence| paused_reason.contains(sentence)));
        losses.merge(&self.losses(path, &whole, &theirs, &merged, &ours).await?, &mut noted_losses, false);
        note.join(noted_losses);

        let mut fields = merged.fields();
        fields["importedId"] = subject.id.into();
        fields["importNote"] = note.to_text().into();
        let reason = Vec::from_iter(losses.under(LOSS).map(|(sentence, _)| sentence)).join(" ");
        if !reason.is_empty() {
            (fields["disabled"], fields["pausedReason"]) = (true.into(), reason.as_str().into());
            self.report.paused(subject, reason.clone());
        }
        if !conflicts.is_empty() {
            self.report.kept(subject, &format!("both sides have changed its {}", conflicts.join(", ")));
        }
        merged.set("disabled", fields["disabled"].clone());
        let is_the_same = merged == ours && reason == paused_reason;
        if listed.is_null() {
            (fields["secret"], fields["headers"]) = (merged.get(SECRET).clone(), merged.header_changes(&ours).into());
            return if self.options.dry_run { Ok(()) } else { self.create(all, &fields).await }
                .map(|()| Outcome::Created);
        }
        if !(self.options.dry_run || is_the_same && note == Note::of(listed)) {
            self.update_endpoint(path, &merged, &ours, &fields).await?;
        }
        Ok(match (conflicts.is_empty(), is_the_same) {
            (false, _) => Outcome::Kept,
            (true, false) => Outcome::Updated,
            (true, true) => Outcome::Unchanged,
        })
    }

    /// The steps are ordered so that it is resumed last, with all else in place.
    async fn update_endpoint(&self, path: &[&str], merged: &Parts, ours: &Parts, fields: &Value) -> Result<()> {
        if merged.get(SECRET) != ours.get(SECRET) {
            let rotation = json!({"key": merged.get(SECRET)});
            self.here.send(Method::POST, &[path, &["secret", "rotate"]].concat(), &rotation).await?;
        }
        let headers = merged.header_changes(ours);
        if !headers.is_empty() {
            self.here.send(Method::PATCH, &[path, &["headers"]].concat(), &json!({"headers": headers})).await?;
        }
        self.here.send(Method::PUT, path, fields).await
    }
}
